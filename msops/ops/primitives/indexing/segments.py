"""Reducing the slices of a tensor that share a segment id."""

from typing import Any

import numpy as np

from ....core.checks import NonNegativeInt
from ....core.operands import Array, Ints, IntTensor, Numbers, require_min_rank, require_shape
from ....core.primitive import Primitive
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ._rows import inside, merged, put


def _spread(rows: Tensor, segment_ids: Tensor) -> Tensor:
    """For each id its segment's row, or zeros if it has none."""
    ids, zeros = segment_ids.frozen(), Tensor(np.zeros((1, *rows.shape[1:])), rows.dtype)
    chosen = np.where(inside(ids, len(rows)), ids, np.int64(len(rows)))
    return op.gather(op.Concat(0)([rows, zeros]), Tensor(chosen), 0)


class Unsorted(Primitive, family=True):
    """An id that is out of range drops its slice."""

    ufunc: np.ufunc

    def kernel(self, x: Numbers, segment_ids: Ints, num_segments: NonNegativeInt) -> Array:
        if x.shape[: segment_ids.ndim] != segment_ids.shape:
            raise ValueError("the shape of 'segment_ids' must be the start of that of 'x'")
        ids = segment_ids.reshape(-1)
        slices = x.reshape(ids.size, *x.shape[segment_ids.ndim :])
        if not (kept := inside(ids, num_segments)).all():
            ids, slices = ids[kept], slices[kept]
        segments, reduced = merged(self.ufunc, ids, slices)
        out = self.empty((num_segments, *slices.shape[1:]), x.dtype)
        put(out, segments, reduced)
        return out

    def empty(self, shape: tuple[int, ...], dtype: np.dtype) -> Array:
        return np.zeros(shape, dtype)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, count = draw.numbers(draw.shape(min_rank=1, min_side=1)), draw.integer(1, 4)
        return Call(
            x, draw.ints(x.shape[: draw.integer(1, x.ndim) if cls.ufunc is np.add else 1], -1, count - 1), count
        )


class UnsortedSegmentSum(Unsorted, functions=["unsorted_segment_sum"]):
    """Row s is the sum of the slices of x whose id is s. An id that is out of range drops its slice."""

    ufunc = np.add

    def grad(self, dout: Tensor, segment_ids: Tensor) -> Tensor:
        return _spread(dout, segment_ids)


class UnsortedSegmentProd(Unsorted, functions=["unsorted_segment_prod"]):
    """Row s is the product of the slices of x whose id is s."""

    ufunc = np.multiply

    def empty(self, shape: tuple[int, ...], dtype: np.dtype) -> Array:
        return np.ones(shape, dtype)

    def grad(self, dout: Tensor, x: Tensor, segment_ids: Tensor) -> Tensor:
        """The product of the others. Zeros are kept out of the division; two other zeros make the slope 0."""
        is_zero = x == 0
        nonzero = op.select(is_zero, 1, x)

        def per_segment(reduce: Any, values: Tensor) -> Tensor:
            return _spread(reduce(values, segment_ids, len(dout)), segment_ids)

        def among_others(values: Tensor) -> Tensor:
            return per_segment(op.unsorted_segment_sum, values) - values

        other_zeros = among_others(op.cast(is_zero, x.dtype))
        lone_zero = op.keep_where(other_zeros == 1, among_others(op.keep_where(is_zero, x)))
        zero_factor = op.select(other_zeros == 0, 1, lone_zero)
        return _spread(dout, segment_ids) * zero_factor * per_segment(self, nonzero) / nonzero


class UnsortedExtremum(Unsorted, family=True):
    widens = False

    def empty(self, shape: tuple[int, ...], dtype: np.dtype) -> Array:
        limits: Any = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
        return np.full(shape, limits.min if self.ufunc is np.maximum else limits.max, dtype)

    def grad(self, dout: Tensor, x: Tensor, segment_ids: Tensor, out: Tensor) -> Tensor:
        winners = op.cast(x == _spread(out, segment_ids), dout.dtype)
        ties = op.maximum(op.unsorted_segment_sum(winners, segment_ids, len(out)), 1)
        return winners * _spread(dout / ties, segment_ids)


class UnsortedSegmentMax(UnsortedExtremum, functions=["unsorted_segment_max"]):
    """Row s is the maximum of the slices of x whose id is s. Without any, it is the dtype's lowest number."""

    ufunc = np.maximum


class UnsortedSegmentMin(UnsortedExtremum, functions=["unsorted_segment_min"]):
    """Row s is the minimum of the slices of x whose id is s. Without any, it is the dtype's highest number."""

    ufunc = np.minimum


class Sorted(Primitive, family=True):
    """The ids ascend, and the last of them sets the number of rows."""

    def compose(self, x: Tensor, segment_ids: IntTensor) -> Tensor:
        require_min_rank("x", x, 1)
        require_shape("segment_ids", segment_ids, x.shape[:1])
        ids = segment_ids.frozen().astype(np.int64)
        if (np.diff(ids, prepend=0) < 0).any():
            raise ValueError("'segment_ids' must ascend, from 0 or more")
        sizes = np.bincount(ids).reshape(-1, *[1] * (x.ndim - 1))
        return self.reduce(x, segment_ids, Tensor(sizes))

    def reduce(self, x: Tensor, segment_ids: Tensor, sizes: Tensor) -> Tensor:
        raise NotImplementedError

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(min_rank=1, min_side=1))
        return Call(x, np.sort(draw.indices(3, x.shape[:1])))


class SegmentSum(Sorted):
    """The sum of each run of rows with one id."""

    def reduce(self, x: Tensor, segment_ids: Tensor, sizes: Tensor) -> Tensor:
        return op.unsorted_segment_sum(x, segment_ids, len(sizes))


class SegmentMean(SegmentSum):
    """The mean of each run of rows with one id; 0 for an id that is skipped."""

    def reduce(self, x: Tensor, segment_ids: Tensor, sizes: Tensor) -> Tensor:
        return super().reduce(x, segment_ids, sizes) / op.cast(op.maximum(sizes, 1), x.dtype)


class SegmentProd(Sorted):
    """The product of each run of rows with one id."""

    def reduce(self, x: Tensor, segment_ids: Tensor, sizes: Tensor) -> Tensor:
        return op.unsorted_segment_prod(x, segment_ids, len(sizes))


class SegmentMax(Sorted):
    """The maximum of each run of rows with one id; 0 for an id that is skipped."""

    def reduce(self, x: Tensor, segment_ids: Tensor, sizes: Tensor) -> Tensor:
        return op.keep_where(sizes > 0, op.unsorted_segment_max(x, segment_ids, len(sizes)))


class SegmentMin(Sorted):
    """The minimum of each run of rows with one id; 0 for an id that is skipped."""

    def reduce(self, x: Tensor, segment_ids: Tensor, sizes: Tensor) -> Tensor:
        return op.keep_where(sizes > 0, op.unsorted_segment_min(x, segment_ids, len(sizes)))
