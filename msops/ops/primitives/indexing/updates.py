"""Updating the slices or the elements at some positions along one axis."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from ....core.operands import (
    Array,
    Axes,
    Ints,
    IntTensor,
    as_axes,
    normal_axis,
    require_min_rank,
    require_rank,
    require_shape,
)
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ._rows import along_axis, inside, require_inside
from .gather import GatherD
from .scatter import ADD, scatter


class RowUpdate(Primitive, family=True):
    """In spite of their names, these leave x as it was."""

    scatter: str

    def __init__(self, indices: int | tuple[int, ...]) -> None:
        self.indices = as_axes(indices)

    def compose(self, x: Tensor, v: Tensor) -> Tensor:
        require_min_rank("x", x, 1)
        require_shape("v", v, (len(self.indices), *x.shape[1:]))
        rows = np.array(self.indices, np.int64)
        if not inside(rows, len(x)).all():
            raise ValueError(f"'indices' must be rows of x, but are {self.indices}")
        return getattr(op, self.scatter)(x, Tensor(rows[:, None]), v)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.numbers(draw.shape(min_rank=1, min_side=1))
        rows = draw.indices(len(x), unique=True)
        return Call(x, draw.numbers(x[rows].shape), indices=tuple(rows.tolist()))


class InplaceUpdate(RowUpdate):
    """A copy of x, with its rows `indices` replaced by v."""

    scatter = "tensor_scatter_update"


class InplaceAdd(RowUpdate):
    """A copy of x, with v added to its rows `indices`."""

    scatter = "tensor_scatter_add"


class InplaceSub(RowUpdate):
    """A copy of x, with v subtracted from its rows `indices`."""

    scatter = "tensor_scatter_sub"


@attributes
class IndexAdd(Primitive):
    """Adds slice i of y along `axis` to slice `indices[i]` of x, in place.

    An index outside x is skipped, whatever `check_index_bound` says.
    """

    promotes = ("x", "y")
    writes = ("x",)
    widens = False

    axis: int
    use_lock: bool = True
    check_index_bound: bool = True

    def kernel(self, x: Array, indices: Ints, y: Array) -> Array:
        axis = normal_axis(self.axis, x.ndim)
        require_rank("indices", indices, 1)
        require_shape("y", y, (*x.shape[:axis], len(indices), *x.shape[axis + 1 :]))
        rows = np.where(inside(indices, x.shape[axis]), indices.astype(np.int64), -1)  # the others are skipped
        scatter(np.moveaxis(x, axis, 0), 1, rows, np.moveaxis(y, axis, 0), ADD)
        return x

    def grad(self, dout: Tensor, indices: Tensor) -> tuple[Any, ...]:
        return dout, None, op.gather(dout, indices, self.axis)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.numbers(draw.shape(min_rank=1, min_side=1))
        axis = draw.axis(x.ndim)
        indices = draw.ints([draw.side(1)], 0, x.shape[axis] - 1)
        return Call(x, indices, draw.numbers(x.take(indices, axis).shape), axis=axis)


class IndexFill(Primitive):
    """A copy of x, with `value` in the slices `index` along `dim`."""

    widens = False

    def compose(self, x: Tensor, dim: int, index: IntTensor, value: Tensor) -> Tensor:
        axis = normal_axis(int(dim), x.ndim)
        require_inside(index.frozen(), x.shape[axis], -x.shape[axis])
        chosen = np.zeros((x.shape[axis], *[1] * (x.ndim - 1 - axis)), bool)
        chosen[index.frozen()] = True
        return op.MaskedFill()(x, Tensor(chosen), value)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(min_rank=1, min_side=1))
        dim = draw.axis(x.ndim)
        return Call(x, np.array(dim, np.int32), draw.ints([draw.side(1)], 0, x.shape[dim] - 1), draw.floats(()))


@attributes
class TensorScatterElements(Primitive, aliases=["ScatterElements"]):
    """A copy of x, in which each update replaces, or is added to, the element that `GatherD` would have read."""

    axis: int = 0
    reduction: Literal["none", "add"] = "none"

    def compose(self, x: Tensor, indices: IntTensor, updates: Tensor) -> Tensor:
        require_shape("updates", updates, indices.shape)
        if self.reduction == "add":
            return x + op.GatherDGrad(self.axis, x.shape)(indices, updates)
        return op.setitem(x, along_axis(indices.frozen(), self.axis, x.shape), updates)

    def grad_x(self, dout: Tensor, indices: Tensor) -> Tensor:
        return dout if self.reduction == "add" else self(dout, indices, op.zeros(indices.shape, dout.dtype))

    def grad_updates(self, dout: Tensor, indices: Tensor) -> Tensor:
        return op.gather_d(dout, self.axis, indices)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(min_rank=1, min_side=1))
        axis = draw.axis(x.ndim)
        distinct = draw.floats(x.shape).argsort(axis).take(np.arange(draw.integer(1, x.shape[axis])), axis)
        return Call(x, distinct, draw.floats(distinct.shape), axis=axis, reduction=draw.choice("none", "add"))


class ScatterAddWithAxis(TensorScatterElements):
    """`TensorScatterElements` that adds."""

    def __init__(self, axis: int = 0) -> None:
        super().__init__(axis, "add")

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, axis, indices = GatherD.sample(draw).inputs
        return Call(draw.floats(x.shape), indices, draw.floats(indices.shape), axis=axis)


class DynamicStitch(Primitive):
    """Row `indices[m][i]` of the result is `data[m][i]`. Of several for one row, the last stays."""

    widens = False

    def kernel(self, indices: Sequence[Ints], data: Sequence[Array]) -> Array:
        if len(indices) != len(data):
            raise ValueError("'indices' and 'data' must hold equally many tensors")
        every_row = np.concatenate([rows.ravel() for rows in indices])
        if (every_row < 0).any():
            raise ValueError("an index cannot be negative")
        out = np.zeros((every_row.max(initial=-1) + 1, *data[0].shape[indices[0].ndim :]), data[0].dtype)
        for rows, values in zip(indices, data):
            require_shape("data", values, rows.shape + out.shape[1:])
            out[rows] = values
        return out

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        row = draw.shape(max_rank=1, min_side=1)
        indices = [draw.ints([n], 0, 4) for n in draw.shape(1, 3, 1)]
        return Call(indices, [draw.array(rows.shape + row) for rows in indices])


class InplaceUpdateV2(Primitive):
    """InplaceUpdate, with the indices as an input."""

    def compose(self, x: Tensor, indices: Axes, v: Tensor) -> Tensor:
        return InplaceUpdate(as_axes(indices)).compose(x, v)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = InplaceUpdate.sample(draw)
        return Call(call.inputs[0], np.array(call.attributes["indices"], np.int32), call.inputs[1])
