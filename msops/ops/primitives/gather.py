"""Picking slices by index."""

import numpy as np

from ...core import releases
from ...core.operands import Array, Ints, Numbers, normal_axis
from ...core.primitive import Primitive
from ...core.registry import op
from ...core.sampling import Call, Draw
from ...core.sparse import RowTensor
from ...core.tensor import Tensor


def take_or_zero(params: Array, indices: Array, axis: int) -> Array:
    """`np.take`, with zeros for an index below 0 or past the end."""
    out = np.asarray(np.take(params, indices, axis, mode="clip"))
    outside = (indices < 0) | (indices >= params.shape[axis])
    if outside.any():
        out[(slice(None),) * axis + (outside,)] = 0
    return out


class Gather(Primitive, aliases=["GatherV2"], functions=["gather"]):
    """The slices of `params` along `axis` that `indices` selects. An index past the end gives zeros."""

    widens = False

    def kernel(self, params: Array, indices: Ints, axis: int) -> Array:
        axis = normal_axis(axis, params.ndim)
        return take_or_zero(params, self.wrapped(indices, params.shape[axis]), axis)

    def wrapped(self, indices: Array, length: int) -> Array:
        return (
            indices if releases.NEGATIVE_GATHER_IS_ZERO else np.where(indices < 0, indices + np.int64(length), indices)
        )

    def grad(self, dout: Tensor, params_shape: tuple[int, ...], indices: Tensor, axis: int) -> Tensor | RowTensor:
        axis = int(axis) % len(params_shape)
        rows = Tensor(self.wrapped(indices.array, params_shape[axis]).reshape(-1))
        others = [i for i in range(len(params_shape)) if i != axis]
        picked = op.reshape(dout, (*params_shape[:axis], rows.size, *params_shape[axis + 1 :]))
        summed = op.unsorted_segment_sum(op.transpose(picked, [axis, *others]), rows, params_shape[axis])
        return op.transpose(summed, np.argsort([axis, *others]).tolist())

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        params = draw.array(draw.shape(min_rank=1, min_side=1))
        axis = draw.axis(params.ndim)
        return Call(params, draw.indices(below=params.shape[axis]), axis)


class UnsortedSegmentSum(Primitive, functions=["unsorted_segment_sum"]):
    """Row s is the sum of the slices of x whose id is s. An id that is out of range drops its slice."""

    def kernel(self, x: Numbers, segment_ids: Ints, num_segments: int) -> Array:
        if x.shape[: segment_ids.ndim] != segment_ids.shape:
            raise ValueError("the shape of 'segment_ids' must be the start of that of 'x'")
        row = x.shape[segment_ids.ndim :]
        ids = segment_ids.reshape(-1)
        order = np.argsort(ids, kind="stable")
        order = order[(ids[order] >= 0) & (ids[order] < num_segments)]
        segments, starts = np.unique(ids[order], return_index=True)
        out = np.zeros((num_segments, *row), x.dtype)
        out[segments] = np.add.reduceat(x.reshape(ids.size, *row)[order], starts)
        return out

    def grad(self, dout: Tensor, segment_ids: Tensor) -> Tensor:
        past_the_end = len(dout)
        return op.gather(dout, Tensor(np.where(segment_ids.array < 0, past_the_end, segment_ids.array)), 0)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, count = draw.numbers(draw.shape(min_rank=1)), draw.integer(1, 4)
        return Call(x, draw.ints(x.shape[: draw.integer(1, x.ndim)], -1, count - 1), count)
