"""Tensors put together, cut apart, or handed to a function piece by piece."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..core.checks import PositiveInt, checked
from ..core.operands import as_axes, normal_axis
from ..core.registry import op
from ..core.tensor import Tensor
from ._arguments import as_tensor, part, promoted
from .shapes import atleast_1d, atleast_2d, atleast_3d, moveaxis

__all__ = """
    append apply_along_axis apply_over_axes array_split column_stack concatenate dsplit dstack hsplit hstack split stack
    vsplit vstack
""".split()  # noqa: SIM905

Tensors = Tensor | tuple | list
Sections = PositiveInt | Sequence[int]
_FLAT_AXIS = 32  # from here up, an axis meant None, as it did in NumPy 1


def _pieces(arrays: Tensors) -> list[Tensor]:
    if not len(arrays):
        raise ValueError("there must be at least one tensor to join")
    return promoted(*arrays)


@checked
def concatenate(arrays: Tensors, axis: int | None = 0) -> Tensor:
    """The tensors end to end along an axis, in their common dtype. Without an axis they are flattened first."""
    pieces = _pieces(arrays)
    if axis is None or axis >= _FLAT_AXIS:
        return op.Concat(0)([x.ravel() for x in pieces])
    return op.Concat(normal_axis(axis, pieces[0].ndim))(pieces)


def append(arr: Any, values: Any, axis: int | None = None) -> Tensor:
    """`values` after `arr` along an axis. With none, both are flattened first."""
    return concatenate((arr, values), axis)


@checked
def stack(arrays: Tensors, axis: int = 0) -> Tensor:
    """The tensors side by side along a new axis."""
    return op.Stack(axis)(_pieces(arrays))


def _stacked(tup: Tensors, shaped: Callable[[Tensor], Tensor], axis: int) -> Tensor:
    """Unlike NumPy, MindSpore took a lone tensor to be stacked already."""
    if isinstance(tup, Tensor):
        return tup
    pieces = [shaped(x) for x in _pieces(tup)]
    return concatenate(pieces, min(axis, pieces[0].ndim - 1))


@checked
def vstack(tup: Tensors) -> Tensor:
    """Join along the first axis. A vector counts as one row."""
    return _stacked(tup, atleast_2d, 0)


@checked
def hstack(tup: Tensors) -> Tensor:
    """Join along the second axis; vectors, end to end."""
    return _stacked(tup, atleast_1d, 1)


@checked
def dstack(tup: Tensors) -> Tensor:
    """Join along the third axis, after `atleast_3d`."""
    return _stacked(tup, atleast_3d, 2)


@checked
def column_stack(tup: Tensors) -> Tensor:
    """Put matrices side by side. A vector counts as one column."""
    return _stacked(tup, lambda x: x if x.ndim > 1 else op.reshape(x, (x.size, 1)), 1)


@checked
def array_split(x: Tensor, indices_or_sections: Sections, axis: int = 0) -> Sequence[Tensor]:
    """A list of the parts between the given places, or a tuple of so many parts, the longer ones first."""
    length = x.shape[normal_axis(axis, x.ndim)]
    if isinstance(indices_or_sections, Sequence):
        cuts = [0, *indices_or_sections, length]
        return [part(x, axis, start, stop) for start, stop in zip(cuts, cuts[1:])]
    short, longer = divmod(length, indices_or_sections)
    return tuple(array_split(x, [n * short + min(n, longer) for n in range(1, indices_or_sections)], axis))


@checked
def split(x: Tensor, indices_or_sections: Sections, axis: int = 0) -> Sequence[Tensor]:
    """`array_split`, but a number of parts must divide the axis."""
    length = x.shape[normal_axis(axis, x.ndim)]
    if isinstance(indices_or_sections, (int, np.integer)) and length % indices_or_sections:
        raise ValueError(f"For 'split', an axis of {length} does not fall into {indices_or_sections} equal parts")
    return array_split(x, indices_or_sections, axis)


def vsplit(x: Tensor, indices_or_sections: Sections) -> Sequence[Tensor]:
    """`split` along the first axis."""
    return split(x, indices_or_sections, 0)


def hsplit(x: Tensor, indices_or_sections: Sections) -> Sequence[Tensor]:
    """`split` along the second axis."""
    return split(x, indices_or_sections, 1)


def dsplit(x: Tensor, indices_or_sections: Sections) -> Sequence[Tensor]:
    """`split` along the third axis."""
    return split(x, indices_or_sections, 2)


@checked
def apply_along_axis(func1d: Any, axis: int, arr: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    """Call a function on each vector along `axis`. The axes of its result take the place of that one."""
    axis = normal_axis(axis, arr.ndim)
    moved = moveaxis(arr, axis, -1)
    *others, length = moved.shape
    results = stack([func1d(row, *args, **kwargs) for row in op.reshape(moved, (math.prod(others), length))])
    out = op.reshape(results, (*others, *results.shape[1:]))
    new_axes = list(range(len(others), out.ndim))
    return moveaxis(out, new_axes, list(range(axis, axis + len(new_axes))))


def apply_over_axes(func: Callable[..., Tensor], a: Any, axes: int | Sequence[int]) -> Tensor:
    """Call `func(a, axis=axis)` for each axis in turn, and put back an axis that it drops."""
    a = as_tensor(a)
    for axis in as_axes(axes):
        result = func(a, axis=axis)
        if result.ndim not in (a.ndim, a.ndim - 1):
            raise ValueError(f"For 'apply_over_axes', 'func' may drop one axis, but made {result.shape} of {a.shape}")
        a = result if result.ndim == a.ndim else op.expand_dims(result, axis)
    return a
