"""Differences, integrals and interpolation of sampled values."""

import math
from typing import Any

from ..core.checks import NonNegativeInt, checked
from ..core.operands import normal_axis, require_rank, require_shape
from ..core.registry import op
from ..core.tensor import Tensor
from ..core.tensor import dtype as mstype
from ._arguments import Axis, as_tensor, at_least_float32, axes_of, cast, floating, lying_along, part, promoted
from .joining import concatenate
from .picking import searchsorted
from .shapes import broadcast_to

__all__ = ["diff", "ediff1d", "gradient", "interp", "trapz", "unwrap"]


@checked
def diff(a: Any, n: NonNegativeInt = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Tensor:
    """Each value minus the one before it, n times over. `prepend` and `append` lengthen the axis first."""
    a = as_tensor(a)
    axis = normal_axis(axis, a.ndim)
    if n and (prepend is not None or append is not None):
        layer = (*a.shape[:axis], 1, *a.shape[axis + 1 :])
        pieces = [as_tensor(x) for x in (prepend, a, append) if x is not None]
        pieces = [x if x.ndim == a.ndim and x.shape[axis] != 1 else broadcast_to(x, layer) for x in pieces]
        a = concatenate(pieces, axis)
    subtract = op.not_equal if a.dtype is mstype.bool_ else op.sub
    for _ in range(n):
        a = subtract(part(a, axis, 1), part(a, axis, 0, -1))
    return a


def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> Tensor:
    """The differences of the flattened tensor, between any further values."""
    steps = diff(as_tensor(ary).ravel())
    return concatenate([as_tensor(x, steps.dtype) for x in (to_begin, steps, to_end) if x is not None], None)


def _slope(f: Tensor, spacing: Any, axis: int) -> Tensor:
    if as_tensor(spacing).ndim:
        raise NotImplementedError("For 'gradient', MindSpore takes only one number as the spacing of an axis")
    if f.shape[axis] < 2:
        raise ValueError(f"For 'gradient', axis {axis} needs at least 2 values, but the shape is {f.shape}")
    central = (part(f, axis, 2) - part(f, axis, 0, -2)) / 2
    first, last = diff(part(f, axis, 0, 2), axis=axis), diff(part(f, axis, -2), axis=axis)
    return concatenate([first, central, last], axis) / spacing


def gradient(f: Any, *varargs: Any, axis: Axis = None, edge_order: int = 1) -> Any:
    """Central differences, one-sided at the ends, divided by the spacings `varargs`. Several axes give a list."""
    if edge_order != 1:
        raise NotImplementedError(f"For 'gradient', MindSpore has only 'edge_order' 1, but got {edge_order}")
    f = at_least_float32(f)
    axes = sorted(axes_of(axis, f.ndim))  # MindSpore answered in this order, however they were listed
    spacings = varargs if len(varargs) > 1 else (varargs or (1,)) * len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"For 'gradient', there are {len(spacings)} spacings for {len(axes)} axes")
    slopes = [_slope(f, spacing, along) for spacing, along in zip(spacings, axes)]
    return slopes[0] if len(slopes) == 1 else slopes


@checked
def trapz(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Tensor:
    """The integral by trapezoids, of values at the places x or else `dx` apart."""
    y = floating(y)
    axis = normal_axis(axis, y.ndim)
    widths = as_tensor(dx, y.dtype) if x is None else diff(x, axis=axis if as_tensor(x).ndim == y.ndim else -1)
    if widths.ndim == 1:
        widths = lying_along(widths, axis, y.ndim)
    return op.reduce_sum((part(y, axis, 0, -1) + part(y, axis, 1)) * cast(widths, y.dtype) / 2, axis)


def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Tensor:
    """The broken line through the points (xp, fp), at x. Beyond them it is `left` and `right`, or the end values."""
    x, xp, fp = map(at_least_float32, promoted(x, xp, fp))
    require_rank("xp", xp, 1)
    require_shape("fp", fp, xp.shape)
    if not xp.size:
        raise ValueError("For 'interp', there must be at least one point")
    following = searchsorted(xp, x)
    before, after = (following - 1).clip(0, None), following.clip(None, len(xp) - 1)
    span = xp[after] - xp[before]
    share = op.select(span > 0, (x - xp[before]) / op.select(span > 0, span, 1), 0)
    out = op.select(op.isnan(x), x, fp[before] * (1 - share) + fp[after] * share)
    for beyond, value in (x < xp[0], left), (x > xp[-1], right):
        if value is not None:
            out = op.select(beyond, as_tensor(value, out.dtype), out)
    return out


@checked
def unwrap(p: Any, discont: float = math.pi, axis: int = -1) -> Tensor:
    """Angles, with whole turns added so that no jump of `discont` or more remains larger than π."""
    p = floating(p)
    jumps = diff(p, axis=axis)
    wrapped = (jumps + math.pi) % math.tau - math.pi
    wrapped = op.select(op.logical_and(wrapped == -math.pi, jumps > 0), math.pi, wrapped)
    corrections = op.select(abs(jumps) < discont, 0, wrapped - jumps)
    return concatenate([part(p, axis, 0, 1), part(p, axis, 1) + corrections.cumsum(axis)], axis)
