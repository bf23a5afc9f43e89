"""`x[index]` and `x[index] = value`, by NumPy's rules."""

import math
from typing import Annotated, Any

import numpy as np

from ....core.operands import Array, Converted, Numbers
from ....core.primitive import Primitive
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tape.parts import AllBut, Part
from ....core.tensor import Tensor, map_tensors, tensors_in

_SMALL = 8  # a part is small if so many fit in the whole


def _numpy_index(index: Any) -> tuple[Any, ...]:
    """A tuple that holds an Ellipsis, so that even a single element is a view."""
    parts = map_tensors(Tensor.frozen, index if isinstance(index, tuple) else (index,))
    return parts if any(part is ... for part in parts) else (*parts, ...)


Index = Annotated[tuple[Any, ...], Converted(_numpy_index)]


def _may_repeat(index: tuple[Any, ...]) -> bool:
    arrays = [np.asarray(part) for part in index if isinstance(part, (np.ndarray, list, tuple))]
    return any(array.size > 1 and array.dtype != bool for array in arrays)


def cut(x: Array, index: tuple[Any, ...]) -> Array:
    """x[index]. A small part is a copy: a view would keep all of x alive, and make the next write to x copy it all."""
    part = x[index]
    return part.copy(order="K") if part.base is not None and _SMALL * part.size <= x.size else part


def _sample_index(draw: Draw, shape: tuple[int, ...]) -> tuple[Any, ...]:
    parts = [
        draw.choice(slice(None), slice(draw.integer(0, n), None, draw.choice(1, 2, -1)), draw.axis(n), [0, n - 1, 0])
        for n in shape[: draw.integer(0, len(shape))]
    ]
    return (*parts, *draw.choice((), (None,), (..., None)))


class GetItem(Primitive, functions=["getitem"]):
    """x[index]."""

    widens = False

    def kernel(self, x: Array, index: Index) -> Array:
        return cut(x, index)

    def grad(self, dout: Tensor, x_shape: tuple[int, ...], index: Any) -> Tensor | Part:
        parts = _numpy_index(index)
        if not _may_repeat(parts):
            return Part(dout, index, x_shape)
        if _SMALL**2 * dout.size > math.prod(x_shape):
            return op.getitem_grad(dout, index, x_shape)
        # Few places were read. Those that were read twice are summed first.
        coordinates = [np.broadcast_to(axis, x_shape)[parts].ravel() for axis in np.indices(x_shape, sparse=True)]
        places, ids = np.unique(np.ravel_multi_index(coordinates, x_shape), return_inverse=True)
        sums = op.unsorted_segment_sum(op.reshape(dout, (-1,)), Tensor(ids), len(places))
        return Part(sums, np.unravel_index(places, x_shape), x_shape)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape(min_side=1))
        return Call(x, _sample_index(draw, x.shape))


class GetItemGrad(Primitive, functions=["getitem_grad"]):
    """Zeros of `shape`, with dy added at `index`."""

    def kernel(self, dy: Numbers, index: Index, shape: tuple[int, ...]) -> Array:
        dx = np.zeros(shape, dy.dtype)
        if _may_repeat(index):
            np.add.at(dx, index, dy)
        else:
            dx[index] = dy
        return dx

    def grad(self, dout: Tensor, index: Any) -> Tensor:
        return op.getitem(dout, index)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(min_side=1)
        index = _sample_index(draw, shape)
        return Call(draw.floats(np.empty(shape)[index].shape), index, shape)


class SetItem(Primitive, functions=["setitem"]):
    """A copy of x with `value`, cast and broadcast, at `index`. Under a mask, a value shaped like x is masked too."""

    widens = False
    mixes = ("value",)
    own_dtype = True

    def kernel(self, x: Array, index: Index, value: Array) -> Array:
        return _put(x.copy(order="K"), index, value)

    def reusing(self, x: Tensor, index: Any, value: Tensor) -> Tensor:
        """The same, for a caller that is done with x. If nothing else can see x's array, the result takes it over."""
        is_spare = x.owns_array() and not any(x is other for other in tensors_in((index, value)))
        return (_OVERWRITE if is_spare else self)(x, index, value)

    def grad_x(self, dout: Tensor, index: Any) -> AllBut:
        return AllBut(dout, index)

    def grad_value(self, dout: Tensor, index: Any, value_shape: tuple[int, ...]) -> Tensor:
        parts = _numpy_index(index)
        if _masks_value(parts, dout.shape, value_shape):
            return op.keep_where(Tensor(parts[0]), dout)
        picked = op.getitem(dout, index)
        if _may_repeat(parts):  # of several values for one place, only the last stays
            order = np.arange(picked.size).reshape(picked.shape)
            last = np.empty(dout.shape, order.dtype)
            last[parts] = order
            picked = op.keep_where(Tensor(last[parts] == order), picked)
        return picked

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape(min_side=1))
        index = _sample_index(draw, x.shape)
        return Call(x, index, draw.array(draw.broadcastable_to(np.shape(x[index]))))


class _Overwrite(SetItem, family=True):
    overwrites = "x"

    def kernel(self, x: Array, index: Index, value: Array) -> Array:
        return _put(x, index, value)


_OVERWRITE = _Overwrite()
_OVERWRITE.name = SetItem.name


def _put(out: Array, index: tuple[Any, ...], value: Array) -> Array:
    if _masks_value(index, out.shape, value.shape):
        np.copyto(out, value, "unsafe", index[0])
    else:
        out[index] = value.reshape(()) if value.size == 1 else value  # NumPy puts no vector in one place
    return out


def _masks_value(index: tuple[Any, ...], shape: tuple[int, ...], value_shape: tuple[int, ...]) -> bool:
    mask = index[0]
    return isinstance(mask, np.ndarray) and mask.dtype == bool and mask.shape == shape == value_shape
