"""The forms in which an optimizer keeps a learning rate and a weight decay."""

from __future__ import annotations

import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np

from ...core.checks import NonNegative, describe, requirement
from ...core.operands import Array, Ints
from ...core.settings import log
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.parameter import Parameter
from ...ops.primitives.indexing.gather import Gather
from ..cell import Cell
from .schedules import LearningRateSchedule


class _RateAt(Gather, family=True):
    def kernel(self, params: Array, indices: Ints, axis: int) -> Array:
        if (indices == len(params)).any():
            log.warning("all %d learning rates are used up, so from here on the rate is 0", len(params))
        return super().kernel(params, indices, axis)


_RateAt.name = Gather.name


class StoredRate(LearningRateSchedule):
    """A parameter that holds one rate for all steps, or a rate for each. Past the last of those the rate is 0."""

    def __init__(self, rates: Parameter) -> None:
        super().__init__()
        self.learning_rate = rates

    def construct(self, global_step: Tensor) -> Tensor:
        if not self.learning_rate.ndim:
            return self.learning_rate
        return _RateAt()(self.learning_rate, global_step, 0)


def kept_rate(rate: Any, name: str) -> Parameter | Cell:
    """A parameter if the rate is fixed, and otherwise a cell that is given the step."""
    if isinstance(rate, Cell):
        return rate
    if isinstance(rate, Tensor):
        rate = rate.asnumpy()
    elif isinstance(rate, Iterable) and not isinstance(rate, (str, np.ndarray)):
        rate = [item.asnumpy() if isinstance(item, Tensor) else item for item in rate]
    elif not (isinstance(rate, np.ndarray) and rate.ndim):
        requirement(NonNegative).enforce("learning_rate", rate)
    values = np.array(rate)
    if values.dtype.kind not in "iuf":
        raise TypeError(f"learning rates must be numbers, but got {describe(rate)}")
    if values.ndim > 1 and not (isinstance(rate, list) and values.size == len(values)):
        raise ValueError(f"learning rates must have rank 0 or 1, but have shape {values.shape}")
    parameter = Parameter(Tensor(values.ravel() if values.ndim else values, mstype.float32), name)
    return StoredRate(parameter) if values.ndim else parameter


@numbers.Number.register
class FixedDecay(Tensor):
    """It was a Python number to 1.6 and then a tensor, so a subclass's MultitypeFuncGraph may ask for either."""


class ScheduledDecay(Cell):
    def __init__(self, weight_decay: Cell, loss_scale: float) -> None:
        super().__init__()
        self.weight_decay, self.loss_scale = weight_decay, loss_scale

    def construct(self, global_step: Tensor) -> Tensor:
        return self.weight_decay(global_step) * self.loss_scale


def kept_decay(decay: Any, loss_scale: float) -> Tensor | Cell:
    """Decay is added before the loss scale is divided out, so it is scaled too."""
    if isinstance(decay, Cell):
        return ScheduledDecay(decay, loss_scale)
    return FixedDecay(requirement(NonNegative).enforce("weight_decay", decay) * loss_scale, mstype.float32)
