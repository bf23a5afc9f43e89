"""Methods that reduce axes. They take NumPy's arguments, which are not those of the functions in `functional`."""

import math
from collections.abc import Sequence
from typing import Any

from ...core.checks import checked
from ...core.operands import as_axes, normal_axes
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from .picking import diagonal
from .shaping import astype, with_axis

__all__ = ["argmax", "argmin", "cumsum", "max", "min", "ptp", "std", "sum", "trace", "var"]

Axis = int | Sequence[int] | None
Scalar = bool | float | Tensor | None


def _axes(x: Tensor, axis: Axis) -> tuple[int, ...]:
    axes = () if axis is None else normal_axes(as_axes(axis), x.ndim)
    if len(set(axes)) < len(axes):
        raise ValueError(f"'axis' names an axis twice: {axis}")
    return axes or tuple(range(x.ndim))


@checked
def sum(
    x: Tensor, axis: Axis = None, dtype: Any = None, keepdims: bool | int = False, initial: Scalar = None
) -> Tensor:
    """The sum along the axes, plus `initial`. Bools are summed as int32."""
    x = op.cast(x, mstype.int32) if x.dtype is mstype.bool_ else x
    dtype = dtype or x.dtype
    wide = op.cast(x, mstype.int64) if x.array.dtype.kind in "iu" else x  # `dtype` may hold more than x's own
    total = op.ReduceSum(bool(keepdims))(wide, _axes(x, axis))
    return astype(total if initial is None else total + initial, dtype, copy=False)


@checked
def cumsum(x: Tensor, axis: int | None = None, dtype: Any = None) -> Tensor:
    """Bools and short integers are summed as int32."""
    if x.array.dtype.kind in "biu" and x.itemsize < 4:
        x = op.cast(x, mstype.int32)
    return astype(op.cumsum(*with_axis(x, axis)), dtype or x.dtype, copy=False)


def _extremum(reduction: Any, better: Any, x: Tensor, axis: Axis, initial: Scalar, where: Any) -> Tensor:
    axes = [axis - x.ndim for axis in _axes(x, axis)]  # from the end, since `where` may add axes in front
    if not x.size:
        raise ValueError("an empty tensor has no largest or smallest value")
    if initial is None:
        if where is not True:
            raise ValueError("'where' needs an 'initial' value for the places that it leaves out")
        return reduction(x, axes)
    start = op.cast(initial, x.dtype)
    if start.ndim:
        raise TypeError(f"'initial' must be one number, but has shape {start.shape}")
    return reduction(op.select(op.cast(where, mstype.bool_), better(x, start), start), axes)


@checked
def max(x: Tensor, axis: Axis = None, keepdims: bool = False, initial: Scalar = None, where: Any = True) -> Tensor:
    """The largest value along the axes. `where` leaves places out, and needs `initial`."""
    return _extremum(op.ReduceMax(keepdims), op.maximum, x, axis, initial, where)


@checked
def min(x: Tensor, axis: Axis = None, keepdims: bool = False, initial: Scalar = None, where: Any = True) -> Tensor:
    """The smallest value along the axes. `where` leaves places out, and needs `initial`."""
    return _extremum(op.ReduceMin(keepdims), op.minimum, x, axis, initial, where)


def ptp(x: Tensor, axis: Axis = None, keepdims: bool = False) -> Tensor:
    """From peak to peak: the largest value minus the smallest."""
    return max(x, axis, keepdims) - min(x, axis, keepdims)


def _place(primitive: Any, x: Tensor, axis: int | None) -> Tensor:
    x, axis = with_axis(op.cast(x, mstype.int32) if x.dtype is mstype.bool_ else x, axis)
    return primitive(axis)(x)


@checked
def argmax(x: Tensor, axis: int | None = None) -> Tensor:
    """The index of the largest value along an axis; with none, in the flattened tensor."""
    return _place(op.Argmax, x, axis)


@checked
def argmin(x: Tensor, axis: int | None = None) -> Tensor:
    """The index of the smallest value along an axis; with none, in the flattened tensor."""
    return _place(op.Argmin, x, axis)


@checked
def var(x: Tensor, axis: Axis = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The sum of squared deviations from the mean, divided by their number less `ddof`."""
    axes = _axes(x, axis)
    count = math.prod(x.shape[axis] for axis in axes)
    wide = op.cast(x, mstype.float32) if x.dtype is mstype.float16 else x
    squares = op.square(wide - op.ReduceMean(keep_dims=True)(wide, axes))
    return astype(op.ReduceSum(keepdims)(squares, axes) / (count - ddof), x.dtype, copy=False)


def std(x: Tensor, axis: Axis = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The standard deviation: √`var`."""
    return var(x, axis, ddof, keepdims) ** 0.5


def trace(x: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None) -> Tensor:
    """The sum of `diagonal`."""
    return sum(diagonal(x, offset, axis1, axis2), -1, dtype or (None if x.array.dtype == bool else x.dtype))
