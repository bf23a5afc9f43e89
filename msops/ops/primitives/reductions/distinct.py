"""The distinct values of a tensor."""

from typing import Any

import numpy as np

from ....core.operands import Array, normal_axis, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.settings import differences
from ....core.tensor import Tensor, tensors_in
from ....core.tensor import dtype as mstype
from .ordering import IndexType


def _positions_like(x: Array, positions: Array) -> Array:
    return positions.astype(np.int64 if x.dtype == np.int64 else np.int32)


def _distinct(x: Array) -> tuple[Array, Array]:
    """The distinct values of a vector, and the position of each element among them."""
    _, first, inverse = np.unique(x, return_index=True, return_inverse=True)
    order = np.arange(len(first)) if differences.UNIQUE_SORTS else np.argsort(first)
    return x[first[order]], _positions_like(x, np.argsort(order)[inverse])


def _to_first_appearances(dy: Tensor, idx: Tensor) -> Tensor:
    first = np.unique(idx.frozen(), return_index=True)[1]
    require_shape("dy", dy, first.shape)
    return op.unsorted_segment_sum(dy, Tensor(first), len(idx))


class Unique(Primitive):
    """The distinct values of a vector as they first appear, or on the GPU rising; and each element's place in them."""

    outputs = ("y", "idx")
    widens = False
    surrogate_gradient = True  # it goes to the first of equal elements

    def kernel(self, x: Array) -> tuple[Array, Array]:
        require_rank("x", x, 1)
        return _distinct(x)

    def grad(self, dy: Tensor, idx: Tensor) -> Tensor:
        return _to_first_appearances(dy, idx)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.numbers([draw.side(1, usual=8)]))


class UniqueGrad(Primitive):
    """The gradient of Unique's input, from the gradients of its two results, and those results."""

    def kernel(self, dout: Any, out: Any) -> Array:
        if not len(tensors_in(dout)) == len(tensors_in(out)) == 2:
            raise TypeError("'dout' and 'out' must each be a pair of tensors, as Unique gives")
        return _to_first_appearances(dout[0], out[1]).frozen()

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        y, idx = _distinct(draw.ints(draw.shape(1, 1, 1, 6), 0, 3))
        return Call((draw.floats(y.shape), 0 * idx), (y, idx))


class UniqueWithPad(Primitive, functions=["unique_with_pad"]):
    """`Unique`, with the distinct values filled up to the length of x by `pad_num`."""

    outputs = ("y", "idx")
    widens = False

    def kernel(self, x: Array, pad_num: float) -> tuple[Array, Array]:
        require_rank("x", x, 1)
        y, idx = _distinct(x)
        return np.append(y, np.full(len(x) - len(y), pad_num).astype(x.dtype)), idx

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.numbers([draw.side(1, usual=8)]), draw.integer(0, 9))


@attributes
class UniqueConsecutive(Primitive):
    """One slice from each run of equal ones. On request also the run of each slice, and the length of each run."""

    outputs = ("y", "idx", "counts")
    widens = False

    return_idx: bool = False
    return_counts: bool = False
    axis: int | None = None

    def kernel(self, x: Array) -> tuple[Array, Array, Array]:
        axis = 0 if self.axis is None else normal_axis(self.axis, x.ndim)
        slices = x.ravel() if self.axis is None else np.moveaxis(x, axis, 0)
        starts_run = np.ones(len(slices), bool)
        starts_run[1:] = (slices[1:] != slices[:-1]).any(tuple(range(1, slices.ndim)))
        runs = starts_run.cumsum() - 1
        idx, counts, nothing = runs.reshape(x.shape if self.axis is None else -1), np.bincount(runs), np.zeros(0)
        return (
            np.moveaxis(slices[starts_run], 0, axis),
            _positions_like(x, idx if self.return_idx else nothing),
            _positions_like(x, counts if self.return_counts else nothing),
        )

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.ints(draw.shape(1, 2, 1), 0, 1)
        return Call(x, return_idx=True, return_counts=True, axis=draw.choice(None, 0))


@attributes
class ListDiff(Primitive):
    """The elements of x that are not in y, and their positions."""

    outputs = ("out", "idx")
    widens = False

    out_idx: IndexType = mstype.int32

    def kernel(self, x: Array, y: Array) -> tuple[Any, Array]:
        require_rank("x", x, 1)
        require_rank("y", y, 1)
        idx = np.flatnonzero(~np.isin(x, y))
        return x[idx], idx.astype(self.out_idx.numpy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.numbers(draw.shape(1, 1, 1, 6)), draw.numbers(draw.shape(1, 1, 1)))
