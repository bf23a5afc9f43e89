"""Sums, means, extremes and norms over axes. Most are Tensor's methods, and each `nan...` form leaves NaN out."""

import math
from typing import Any

from ..core.checks import checked
from ..core.registry import op
from ..core.tensor import Tensor
from ..core.tensor import dtype as mstype
from ..ops.methods.shaping import with_axis
from ._arguments import Axis, as_tensor, at_least_float32, axes_of, cast, floating, lying_along, promoted
from .shapes import broadcast_to

__all__ = """
    amax amin argmax argmin average count_nonzero cumprod cumsum max mean min nancumsum nanmax nanmean nanmin nanstd
    nansum nanvar norm ptp std sum var
""".split()  # noqa: SIM905

Flag = bool | int


def sum(a: Any, axis: Axis = None, dtype: Any = None, keepdims: Flag = False, initial: Any = None) -> Tensor:
    """The sum along the axes, plus `initial`."""
    return as_tensor(a).sum(axis, dtype, keepdims, initial)


def amax(a: Any, axis: Axis = None, keepdims: bool = False, initial: Any = None, where: Any = True) -> Tensor:
    """The largest value along the axes. `where` leaves places out, and needs `initial`."""
    return as_tensor(a).max(axis, keepdims, initial, where)


def amin(a: Any, axis: Axis = None, keepdims: bool = False, initial: Any = None, where: Any = True) -> Tensor:
    """The smallest value along the axes. `where` leaves places out, and needs `initial`."""
    return as_tensor(a).min(axis, keepdims, initial, where)


max, min = amax, amin


def ptp(x: Any, axis: Axis = None, keepdims: bool = False) -> Tensor:
    """From peak to peak: the largest value minus the smallest."""
    return as_tensor(x).ptp(axis, keepdims)


def argmax(a: Any, axis: int | None = None) -> Tensor:
    """The index of the largest value along an axis; with none, in the flattened tensor."""
    return as_tensor(a).argmax(axis)


def argmin(a: Any, axis: int | None = None) -> Tensor:
    """The index of the smallest value along an axis; with none, in the flattened tensor."""
    return as_tensor(a).argmin(axis)


def var(x: Any, axis: Axis = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """Σ (x − mean)² / (n − ddof) along the axes."""
    return as_tensor(x).var(axis, ddof, keepdims)


def std(x: Any, axis: Axis = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The standard deviation: √`var`."""
    return as_tensor(x).std(axis, ddof, keepdims)


def cumsum(a: Any, axis: int | None = None, dtype: Any = None) -> Tensor:
    """The running sum along an axis; with none, through the flattened tensor."""
    return as_tensor(a).cumsum(axis, dtype)


@checked
def cumprod(a: Any, axis: int | None = None, dtype: Any = None) -> Tensor:
    """Bools and short integers are multiplied in 32 bits."""
    a, axis = with_axis(as_tensor(a), axis)
    if a.dtype not in mstype.float_type and a.itemsize < 4:
        a = cast(a, mstype.uint32 if a.dtype in mstype.uint_type else mstype.int32)
    return cast(op.cumprod(a, axis), dtype)


def count_nonzero(x: Any, axis: Axis = None, keepdims: bool = False) -> Tensor:
    """How many values along the axes are not zero."""
    return sum(as_tensor(x, mstype.bool_), axis, keepdims=keepdims)


@checked
def mean(a: Any, axis: Axis = None, keepdims: bool = False, dtype: Any = None) -> Tensor:
    """As with ReduceMean, the mean of integers is rounded towards zero, whatever `dtype` it is then cast to."""
    a = as_tensor(a)
    return cast(op.ReduceMean(keepdims)(a, axes_of(axis, a.ndim)), dtype)


def average(x: Any, axis: Axis = None, weights: Any = None, returned: bool = False) -> Any:
    """sum(x · weights) / sum(weights), and if `returned` that divisor too. A vector of weights lies along `axis`."""
    x = as_tensor(x)
    axes = axes_of(axis, x.ndim)
    if weights is None:
        out = mean(x, axes)
        total = as_tensor(math.prod(x.shape[axis] for axis in axes), x.dtype)
    else:
        x, weights = promoted(x, weights)
        if weights.shape != x.shape:
            if weights.ndim != 1 or len(axes) != 1:
                raise TypeError(f"For 'average', 'weights' must have shape {x.shape}, or be a vector for one axis")
            weights = broadcast_to(lying_along(weights, axes[0], x.ndim), x.shape)
        total = sum(weights, axes)
        out = sum(x * weights, axes) / total
    return (out, broadcast_to(total, out.shape)) if returned else out


def _without_nan(a: Tensor, instead: float = 0) -> Tensor:
    return op.select(op.isnan(a), instead, a) if a.dtype in mstype.float_type else a


def _count(a: Tensor, axis: Axis, keepdims: Flag) -> Tensor:
    return sum(~op.isnan(a), axis, keepdims=keepdims)


def nansum(a: Any, axis: Axis = None, dtype: Any = None, keepdims: Flag = False) -> Tensor:
    """The sum of the values that are not NaN."""
    return sum(_without_nan(as_tensor(a)), axis, dtype, keepdims)


def nancumsum(a: Any, axis: int | None = None, dtype: Any = None) -> Tensor:
    """`cumsum`, with each NaN taken for 0."""
    return cumsum(_without_nan(as_tensor(a)), axis, dtype)


def _nan_extremum(reduction: Any, worst: float, a: Tensor, axis: Axis, keepdims: Flag) -> Tensor:
    out = reduction(_without_nan(a, worst), axis, bool(keepdims))
    return op.select(_count(a, axis, keepdims) > 0, out, math.nan) if a.dtype in mstype.float_type else out


@checked
def nanmax(a: Any, axis: Axis = None, dtype: Any = None, keepdims: Flag = False) -> Tensor:
    """The largest value that is not NaN."""
    return cast(_nan_extremum(amax, -math.inf, as_tensor(a), axis, keepdims), dtype)


@checked
def nanmin(a: Any, axis: Axis = None, dtype: Any = None, keepdims: Flag = False) -> Tensor:
    """The smallest value that is not NaN."""
    return cast(_nan_extremum(amin, math.inf, as_tensor(a), axis, keepdims), dtype)


def nanmean(a: Any, axis: Axis = None, dtype: Any = None, keepdims: Flag = False) -> Tensor:
    """The mean of the values that are not NaN."""
    a = at_least_float32(a)
    return cast(nansum(a, axis, keepdims=keepdims) / _count(a, axis, keepdims), dtype)


def nanvar(a: Any, axis: Axis = None, dtype: Any = None, ddof: int = 0, keepdims: Flag = False) -> Tensor:
    """`var` of the values that are not NaN."""
    a = at_least_float32(a)
    deviations = op.select(op.isnan(a), 0, a - nanmean(a, axis, keepdims=True))
    freedom = op.maximum(_count(a, axis, keepdims) - ddof, 0)
    return cast(sum(op.square(deviations), axis, keepdims=keepdims) / freedom, dtype or mstype.float32)


def nanstd(a: Any, axis: Axis = None, dtype: Any = None, ddof: int = 0, keepdims: Flag = False) -> Tensor:
    """√`nanvar`."""
    return cast(op.sqrt(nanvar(a, axis, at_least_float32(a).dtype, ddof, keepdims)), dtype or mstype.float32)


def _vector_norm(x: Tensor, order: Any, axes: tuple[int, ...]) -> Tensor:
    if isinstance(order, str):
        raise ValueError(f"For 'norm', a vector has no norm of order {order!r}")
    if order in (None, 2):
        return op.sqrt(sum(op.square(x), axes, keepdims=True))
    if order in (math.inf, -math.inf):
        return (amax if order > 0 else amin)(abs(x), axes, keepdims=True)
    if order == 0:
        return sum(x != 0, axes, x.dtype, keepdims=True)
    return sum(abs(x) ** order, axes, keepdims=True) ** (1 / order)


def _matrix_norm(x: Tensor, order: Any, axes: tuple[int, ...]) -> Tensor:
    if order in (None, "fro"):
        return _vector_norm(x, 2, axes)
    if order in ("nuc", 2, -2):
        raise NotImplementedError(f"For 'norm', MindSpore has no matrix norm of order {order!r}; use ops.svd")
    if order not in (1, -1, math.inf, -math.inf):
        raise ValueError(f"For 'norm', a matrix has no norm of order {order!r}")
    summed, compared = axes if abs(order) == 1 else reversed(axes)
    return (amax if order > 0 else amin)(sum(abs(x), summed, keepdims=True), compared, keepdims=True)


def norm(x: Any, ord: Any = None, axis: Axis = None, keepdims: bool = False) -> Tensor:
    """A vector norm over one axis, or a matrix norm over two. By default, the root of the sum of all squares."""
    x = floating(x)
    axes = axes_of(axis, x.ndim)
    if len(axes) == 1 or (axis is None and ord is None):
        out = _vector_norm(x if ord in (math.inf, -math.inf) else at_least_float32(x), ord, axes)
    elif len(axes) == 2:
        out = _matrix_norm(x, ord, axes)
    else:
        raise ValueError(f"For 'norm', there must be one or two axes to reduce, but there are {len(axes)}")
    return out if keepdims else op.reshape(out, [side for axis, side in enumerate(x.shape) if axis not in axes])
