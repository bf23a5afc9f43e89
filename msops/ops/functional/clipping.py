"""Keeping values, or the length of a gradient, within bounds."""

from typing import Any

from ...core.checks import Positive, checked
from ...core.registry import op
from ...core.tensor import Tensor, map_tensors, tensors_in
from ...core.tensor import dtype as mstype

__all__ = ["clip_by_global_norm", "clip_by_value"]


def clip_by_value(x: Tensor, clip_value_min: Any = None, clip_value_max: Any = None) -> Tensor:
    """max(min(x, clip_value_max), clip_value_min). Either bound may be left out."""
    if clip_value_min is None and clip_value_max is None:
        raise ValueError("For 'clip_by_value', give 'clip_value_min', 'clip_value_max' or both")
    out = x if clip_value_max is None else op.minimum(x, clip_value_max)
    out = out if clip_value_min is None else op.maximum(out, clip_value_min)
    if isinstance(x, Tensor) and out.shape != x.shape:
        raise ValueError(f"For 'clip_by_value', the bounds must broadcast to {x.shape}, but make it {out.shape}")
    return out


@checked
def clip_by_global_norm(x: Any, clip_norm: Positive = 1.0, use_norm: Any = None) -> Any:
    """Scale all the tensors of x by one factor, so that the norm of them together is at most `clip_norm`."""
    if use_norm is not None:
        raise ValueError("For 'clip_by_global_norm', 'use_norm' must be None")
    squares = [op.reduce_sum(op.square(op.cast(part, mstype.float32))) for part in tensors_in(x)]
    norm = op.sqrt(op.maximum(op.addn(squares), clip_norm**2))
    factor = op.reshape(clip_norm / norm, (1,))
    return map_tensors(lambda part: op.cast(part * factor, part.dtype), x)
