"""Sums of chosen rows of x, in runs with one segment id: a lookup of embeddings, and their combination."""

from typing import Any

import numpy as np

from ....core.operands import FloatTensor, IntTensor, NumberTensor, require_min_rank, require_rank, require_shape
from ....core.primitive import Primitive
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from .._derived import transposed
from ..indexing._rows import inside


class Combining(Primitive, family=True):
    power = 0.0  # each sum is divided by the number of its rows, to this power

    def combined(self, x: Tensor, indices: Tensor, segment_ids: Tensor, count: Any = None) -> Tensor:
        require_min_rank("x", x, 1)
        if self.power % 1 and x.array.dtype.kind != "f":
            raise TypeError("'x' must be a float tensor")
        require_rank("indices", indices, 1)
        require_shape("segment_ids", segment_ids, indices.shape)
        ids = segment_ids.frozen().astype(np.int64)
        count = int(ids.max(initial=-1) + 1 if count is None else count)
        if not inside(indices.frozen(), len(x)).all():
            raise ValueError("'indices' must be rows of x")
        if (np.diff(ids) < 0).any() or not inside(ids, count).all():
            raise ValueError(f"'segment_ids' must ascend, from 0 or more to below {count}")
        sums = op.unsorted_segment_sum(op.gather(x, indices, 0), segment_ids, count)
        sizes = np.bincount(ids, minlength=count).clip(1).reshape(-1, *[1] * (x.ndim - 1))
        return sums / Tensor(sizes**self.power, x.dtype) if self.power else sums

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, length = draw.floats(draw.shape(1, 2, 3)), draw.integer(1, 5)
        inputs = (
            x,
            draw.ints([length], 0, 2),
            np.sort(draw.ints([length], 0, 2)),
            np.array(draw.integer(3, 4), np.int32),
        )
        return Call(*inputs[: len(cls.signature().positions)])


class SparseSegmentSum(Combining):
    """`SegmentSum` of the rows `indices` of x."""

    def compose(self, x: NumberTensor, indices: IntTensor, segment_ids: IntTensor) -> Tensor:
        return self.combined(x, indices, segment_ids)


class SparseSegmentMean(SparseSegmentSum, functions=["sparse_segment_mean"]):
    """`SegmentMean` of the rows `indices` of x."""

    power = 1


class SparseSegmentSqrtN(SparseSegmentSum):
    """SparseSegmentSum, with each sum divided by the square root of the number of its rows."""

    power = 0.5


class SparseSegmentSumWithNumSegments(Combining):
    """SparseSegmentSum, with `num_segments` rows in the result."""

    def compose(self, x: NumberTensor, indices: IntTensor, segment_ids: IntTensor, num_segments: IntTensor) -> Tensor:
        return self.combined(x, indices, segment_ids, num_segments.frozen().item())


class SparseSegmentMeanWithNumSegments(SparseSegmentSumWithNumSegments):
    """SparseSegmentMean, with `num_segments` rows in the result."""

    power = 1


class SparseSegmentSqrtNWithNumSegments(SparseSegmentSumWithNumSegments):
    """SparseSegmentSqrtN, with `num_segments` rows in the result."""

    power = 0.5


class SparseSegmentSumGrad(Combining):
    """The gradient of SparseSegmentSum's x, which has `output_dim0` rows."""

    def compose(self, dy: FloatTensor, indices: IntTensor, segment_ids: IntTensor, output_dim0: IntTensor) -> Tensor:
        require_min_rank("dy", dy, 1)
        shape = (output_dim0.frozen().item(), *dy.shape[1:])
        return transposed(lambda x: self.combined(x, indices, segment_ids, len(dy)), shape, dy)


class SparseSegmentMeanGrad(SparseSegmentSumGrad):
    """The gradient of SparseSegmentMean's x, which has `output_dim0` rows."""

    power = 1


class SparseSegmentSqrtNGrad(SparseSegmentSumGrad):
    """The gradient of SparseSegmentSqrtN's x, which has `output_dim0` rows."""

    power = 0.5
