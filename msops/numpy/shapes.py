"""The same values in another shape or order."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..core.checks import checked
from ..core.operands import as_axes, normal_axes, normal_axis
from ..core.registry import op
from ..core.tensor import Tensor
from ._arguments import Axis, as_shape, as_tensor, axes_of, by_numpy, common_shape, part, rearranged, stand_in

__all__ = """
    atleast_1d atleast_2d atleast_3d broadcast_arrays broadcast_to expand_dims flip fliplr flipud moveaxis ravel repeat
    reshape roll rollaxis rot90 size squeeze swapaxes tile transpose
""".split()  # noqa: SIM905


@checked
def size(a: Any, axis: int | None = None) -> int:
    """The number of elements, or the length of one axis."""
    a = as_tensor(a)
    return int(a.size) if axis is None else a.shape[normal_axis(axis, a.ndim)]


@checked
def reshape(x: Tensor, new_shape: Any) -> Tensor:
    """The same elements in another shape, of which one side may be −1."""
    return x.reshape(new_shape)


@checked
def ravel(x: Tensor) -> Tensor:
    """All elements as one vector, row by row."""
    return x.ravel()


@checked
def squeeze(a: Tensor, axis: Axis = None) -> Tensor:
    """Drop these axes of length 1, or all such."""
    return a.squeeze(axis)


def _reshaped(function: Callable[..., Any], x: Tensor, *args: Any) -> Tensor:
    return op.reshape(x, by_numpy(function, stand_in(x), *args).shape)


@checked
def expand_dims(a: Tensor, axis: int | Sequence[int]) -> Tensor:
    """Insert an axis of length 1 at each of these places in the result."""
    return _reshaped(np.expand_dims, a, as_axes(axis))


def with_rank(x: Tensor, rank: int) -> Tensor:
    """x with axes of length 1 in front, if it has too few."""
    return x if x.ndim >= rank else op.reshape(x, (1,) * (rank - x.ndim) + x.shape)


def _at_least(function: Callable[..., Any]) -> Callable[..., Any]:
    def at_least(*arys: Any) -> Any:
        """Each tensor with enough axes: one alone, or several in a list."""
        results = [_reshaped(function, as_tensor(x)) for x in arys]
        return results[0] if len(results) == 1 else results

    at_least.__name__ = at_least.__qualname__ = function.__name__
    return at_least


atleast_1d, atleast_2d, atleast_3d = map(_at_least, (np.atleast_1d, np.atleast_2d, np.atleast_3d))


def broadcast_to(array: Any, shape: Any) -> Tensor:
    """Repeat along new axes and those of length 1, to fill `shape`."""
    x, shape = as_tensor(array), as_shape(shape)
    if common_shape(x.shape, shape) != shape:
        raise ValueError(f"For 'broadcast_to', the shape {x.shape} cannot grow to {shape}")
    return op.BroadcastTo(shape)(x)


def broadcast_arrays(*args: Any) -> list[Tensor]:
    """Each tensor, broadcast to their common shape."""
    tensors = [as_tensor(x) for x in args]
    shape = common_shape(*(x.shape for x in tensors))
    return [broadcast_to(x, shape) for x in tensors]


@checked
def transpose(a: Tensor, axes: Axis = None) -> Tensor:
    """Put the axes in this order; by default, in reverse."""
    return a.transpose(axes)


@checked
def swapaxes(x: Tensor, axis1: int, axis2: int) -> Tensor:
    """Exchange two axes."""
    return x.swapaxes(axis1, axis2)


@checked
def moveaxis(a: Tensor, source: Any, destination: Any) -> Tensor:
    """Axes go to new places, and the others keep their order."""
    numbered = np.empty(tuple(range(a.ndim)))  # each side is the number of its axis
    order = by_numpy(np.moveaxis, numbered, axes_of(source, a.ndim), axes_of(destination, a.ndim)).shape
    return op.transpose(a, order)


@checked
def rollaxis(x: Tensor, axis: int, start: int = 0) -> Tensor:
    """Move an axis in front of the one that is now at `start`."""
    axis = normal_axis(axis, x.ndim)
    start = start if start == x.ndim else normal_axis(start, x.ndim)
    return moveaxis(x, axis, start - 1 if start > axis else start)


@checked
def flip(m: Tensor, axis: Axis = None) -> Tensor:
    """Reverse these axes, or all."""
    axes = axes_of(axis, m.ndim)
    return op.getitem(m, tuple(slice(None, None, -1 if axis in axes else 1) for axis in range(m.ndim)))


def flipud(m: Tensor) -> Tensor:
    """Reverse the order of the rows."""
    return flip(m, 0)


def fliplr(m: Tensor) -> Tensor:
    """Reverse the order of the columns."""
    return flip(m, 1)


@checked
def rot90(a: Tensor, k: int = 1, axes: Sequence[int] = (0, 1)) -> Tensor:
    """k quarter turns, from the first of two axes towards the second."""
    return rearranged(np.rot90, a, k, normal_axes(axes, a.ndim))


@checked
def roll(a: Tensor, shift: int | Sequence[int], axis: Axis = None) -> Tensor:
    """Values move `shift` places on, and those that fall off the end come back at the start."""
    if axis is None:
        return op.reshape(roll(a.ravel(), shift, 0), a.shape)
    shifts, axes = as_axes(shift), normal_axes(as_axes(axis), a.ndim)
    if len(shifts) != len(axes) and 1 not in (len(shifts), len(axes)):
        raise ValueError(f"For 'roll', the shifts {shift} do not pair up with the axes {axis}")
    for places, along in np.transpose(np.broadcast_arrays(shifts, axes)).tolist():
        cut = -places % max(a.shape[along], 1)
        a = op.Concat(along)([part(a, along, cut), part(a, along, 0, cut)])
    return a


@checked
def tile(a: Tensor, reps: int | Sequence[int]) -> Tensor:
    """The whole tensor, so many times along each of the last axes."""
    counts = as_shape(reps)
    if 0 in counts:
        return rearranged(np.tile, a, counts)
    return op.tile(a, (1,) * (a.ndim - len(counts)) + counts)


def repeat(a: Any, repeats: int | Sequence[int], axis: int | None = None) -> Tensor:
    """Each slice along an axis, `repeats` times in a row. With no axis, each element."""
    return as_tensor(a).repeat(repeats, axis)
