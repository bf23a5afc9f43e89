"""A sharding strategy changes no number here, but one that no device could have followed is refused."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from ..core.primitive import Primitive
from ..core.settings import context
from ..core.tensor import Tensor, tensors_in
from ..core.weights.parameter import Parameter


def strategies_apply() -> bool:
    return context.parallel.given.get("parallel_mode") in ("semi_auto_parallel", "auto_parallel")


def check_strategy(primitive: Primitive, inputs: tuple[Any, ...], proceed: Callable[[], Any]) -> Any:
    """An observer of the call path."""
    if primitive.strategy:
        operands = [x for value in inputs for x in tensors_in(value) or [value]]
        faults = map(_fault, primitive.strategy, operands) if primitive.name != "OneHot" else ()  # it cuts its output
        fault = "it has more entries than there are inputs" if len(primitive.strategy) > len(operands) else None
        if fault := fault or next(filter(None, faults), None):
            raise RuntimeError(f"For '{primitive.name}', the strategy {primitive.strategy} is invalid: {fault}")
    return proceed()


def _fault(cuts: tuple[int, ...], x: Any) -> str | None:
    if not isinstance(x, Tensor):
        return None
    if len(cuts) != x.ndim:
        return f"{cuts} does not have an entry for each axis of shape {x.shape}"
    if (devices := context.parallel.get("device_num")) > 1 and devices % math.prod(cuts):
        return f"{math.prod(cuts)} parts cannot be spread over {devices} devices"
    # Otherwise the tensor holds one device's batch, and the strategy speaks of all of them together.
    is_whole = isinstance(x, Parameter) or context.has_full_batch()
    if is_whole and any(side % cut for side, cut in zip(x.shape, cuts)):
        return f"{cuts} does not divide shape {x.shape}"
    return None
