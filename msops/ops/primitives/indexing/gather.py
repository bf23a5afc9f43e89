"""Picking slices by index."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....core.operands import Array, Ints, IntTensor, Numbers, normal_axis, require_min_rank
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.settings import differences
from ....core.sparse.rows import RowTensor
from ....core.tape.parts import Part, Scattered
from ....core.tensor import Tensor
from ._rows import along_axis, inside, require_inside, row_numbers, sample_coordinates


def take_or_zero(params: Array, indices: Array, axis: int) -> Array:
    """`np.take`, with zeros for an index below 0 or past the end."""
    if not params.shape[axis]:
        return np.zeros((*params.shape[:axis], *indices.shape, *params.shape[axis + 1 :]), params.dtype)
    out = np.asarray(np.take(params, indices, axis, mode="clip"))
    outside = ~inside(indices, params.shape[axis])
    if outside.any():
        out[(slice(None),) * axis + (outside,)] = 0
    return out


class Gather(Primitive, aliases=["GatherV2"], functions=["gather"]):
    """The slices of `params` along `axis` that `indices` selects. An index out of range gives zeros.

    Even where a negative index counts from the end, it passes no gradient, as in MindSpore.
    """

    widens = False

    def kernel(self, params: Array, indices: Ints, axis: int) -> Array:
        axis = normal_axis(axis, params.ndim)
        length = params.shape[axis]
        if differences.GATHER_CHECKS_INDICES:
            require_inside(indices, length, 0 if differences.NEGATIVE_GATHER_IS_ZERO else -length)
        if not differences.NEGATIVE_GATHER_IS_ZERO:
            indices = np.where(indices < 0, indices + np.int64(length), indices)
        return take_or_zero(params, indices, axis)

    def grad(self, dout: Tensor, params_shape: tuple[int, ...], indices: Tensor, axis: int) -> Any:
        axis = int(axis) % len(params_shape)
        length, others = params_shape[axis], [i for i in range(len(params_shape)) if i != axis]
        rows = op.reshape(indices, (-1,))
        picked = op.reshape(dout, (*params_shape[:axis], rows.size, *params_shape[axis + 1 :]))

        def summed(ids: Tensor = rows, count: int = length) -> Tensor:
            sums = op.unsorted_segment_sum(op.transpose(picked, [axis, *others]), ids, count)
            return op.transpose(sums, np.argsort([axis, *others]).tolist())

        def part() -> Part:
            if not inside(rows.frozen(), length).all():
                return Part(summed(), ..., params_shape)
            distinct, ids = np.unique(rows.frozen(), return_inverse=True)
            return Part(summed(Tensor(ids), len(distinct)), (*[slice(None)] * axis, distinct), params_shape)

        return Scattered(picked, params_shape, summed, part) if 0 < 8 * rows.size <= length else summed()

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        params = draw.array(draw.shape(min_rank=1, min_side=1))
        axis = draw.axis(params.ndim)
        return Call(params, draw.indices(below=params.shape[axis]), axis)


def _row_gradient(rows: Tensor, dout: Tensor, shape: tuple[int, ...]) -> RowTensor:
    return RowTensor(op.reshape(rows, (-1,)), op.reshape(dout, (rows.size, *shape[1:])), shape)


class SparseGatherV2(Gather):
    """`Gather`, whose gradient along axis 0 is a RowTensor."""

    def grad(self, dout: Tensor, params_shape: tuple[int, ...], indices: Tensor, axis: int) -> Any:
        if int(axis):
            return super().grad(dout, params_shape, indices, axis)
        return _row_gradient(indices, dout, params_shape)


class EmbeddingLookup(Primitive):
    """Rows `indices - offset` of a table, or zeros where it has none. The gradient is a RowTensor."""

    widens = False

    def kernel(self, params: Array, indices: Ints, offset: int) -> Array:
        require_min_rank("params", params, 1)
        return take_or_zero(params, indices.astype(np.int64) - offset, 0)

    def grad(self, dout: Tensor, params_shape: tuple[int, ...], indices: Tensor, offset: int) -> RowTensor:
        return _row_gradient(indices - int(offset), dout, params_shape)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        params = draw.array(draw.shape(2, 2, 1))
        return Call(params, draw.indices(len(params) + 2, draw.shape(1, 2, 1, 3)), draw.integer(0, 2))


class GatherNd(Primitive, functions=["gather_nd"]):
    """The slices of x at the coordinates on the last axis of `indices`. Coordinates outside x give zeros."""

    widens = False

    def kernel(self, x: Array, indices: Ints) -> Array:
        rows, depth = row_numbers(indices, x.shape), indices.shape[-1]
        return take_or_zero(x.reshape(math.prod(x.shape[:depth]), *x.shape[depth:]), rows, 0)

    def grad(self, dout: Tensor, x_shape: tuple[int, ...], indices: Tensor) -> Tensor:
        return op.scatter_nd(indices, dout, x_shape)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape(min_rank=1, min_side=1))
        return Call(x, sample_coordinates(draw, x.shape)[0])


class GatherD(Primitive, functions=["gather_d", "gather_elements"]):
    """Each element comes from its own place in x, except that `index` gives the position along `dim`."""

    widens = False

    def kernel(self, x: Array, dim: int, index: Ints) -> Array:
        return x[along_axis(index, dim, x.shape)]

    def grad(self, dout: Tensor, x_shape: tuple[int, ...], dim: int, index: Tensor) -> Tensor:
        return GatherDGrad(int(dim), x_shape)(index, dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape(min_rank=1, min_side=1))
        dim, shape = draw.axis(x.ndim), list(x.shape)
        shape[dim] = draw.side(1)
        return Call(x, dim, draw.indices(x.shape[dim], shape))


@attributes
class GatherDGrad(Primitive):
    """Zeros of `shape`, to which each element of dy is added where `GatherD` took it from."""

    dim: int = 0
    shape: Sequence[int] | None = None

    def kernel(self, index: Ints, dy: Numbers) -> Array:
        if index.shape != dy.shape:
            raise ValueError("'index' and 'dy' must have one shape")
        shape = dy.shape if self.shape is None else self.shape
        dx = np.zeros(math.prod(shape), dy.dtype)
        places = np.ravel_multi_index(along_axis(index, self.dim, shape), shape, mode="wrap")
        np.add.at(dx, places.ravel(), dy.ravel())  # which is quick only on vectors
        return dx.reshape(shape)

    def grad_dy(self, dout: Tensor, index: Tensor) -> Tensor:
        return op.gather_d(dout, self.dim, index)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, dim, index = GatherD.sample(draw).inputs
        return Call(index, draw.floats(index.shape), dim=dim, shape=x.shape)


@attributes
class GatherDGradV2(Primitive):
    """`GatherDGrad`, with the shape of x."""

    constants = ("x",)

    dim: int = 0

    def compose(self, x: Tensor, index: IntTensor, dy: Tensor) -> Tensor:
        return GatherDGrad(self.dim, x.shape)(index, dy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, dim, index = GatherD.sample(draw).inputs
        return Call(draw.floats(x.shape), index, draw.floats(index.shape), dim=dim)
