"""Learning rates as cells, which an optimizer calls with its count of steps."""

import math

from ...core.checks import NonNegative, NonNegativeInt, Positive, PositiveInt, checked
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ..cell import Cell

__all__ = [
    "CosineDecayLR",
    "ExponentialDecayLR",
    "InverseDecayLR",
    "LearningRateSchedule",
    "NaturalExpDecayLR",
    "PolynomialDecayLR",
    "WarmUpLR",
]


class LearningRateSchedule(Cell):
    """A subclass's `construct` takes the number of steps made so far, as a tensor, and gives the rate."""


def _counted(global_step: Tensor) -> Tensor:
    return op.cast(global_step, mstype.float32)


class Decay(LearningRateSchedule):
    """Time is counted in periods of `decay_steps`; with `is_stair`, in whole ones."""

    @checked
    def __init__(
        self, learning_rate: Positive, decay_rate: Positive, decay_steps: PositiveInt, is_stair: bool = False
    ) -> None:
        super().__init__()
        self.learning_rate, self.decay_rate = learning_rate, decay_rate
        self.decay_steps, self.is_stair = decay_steps, is_stair

    def _periods(self, global_step: Tensor) -> Tensor:
        periods = _counted(global_step) / self.decay_steps
        return op.floor(periods) if self.is_stair else periods


class ExponentialDecayLR(Decay):
    """learning_rate · decay_rate^periods."""

    def construct(self, global_step: Tensor) -> Tensor:
        return self.learning_rate * self.decay_rate ** self._periods(global_step)


class NaturalExpDecayLR(Decay):
    """learning_rate · exp(-decay_rate · step)."""

    def construct(self, global_step: Tensor) -> Tensor:
        return self.learning_rate * op.exp(-self.decay_rate * self.decay_steps * self._periods(global_step))


class InverseDecayLR(Decay):
    """learning_rate / (1 + decay_rate · periods)."""

    def construct(self, global_step: Tensor) -> Tensor:
        return self.learning_rate / (1 + self.decay_rate * self._periods(global_step))


class CosineDecayLR(LearningRateSchedule):
    """Half a cosine wave from `max_lr` down to `min_lr`, where it stays."""

    @checked
    def __init__(self, min_lr: NonNegative, max_lr: Positive, decay_steps: PositiveInt) -> None:
        super().__init__()
        if min_lr >= max_lr:
            raise ValueError(f"For 'CosineDecayLR', 'min_lr' must be below 'max_lr', but got {min_lr} and {max_lr}")
        self.min_lr, self.max_lr, self.decay_steps = min_lr, max_lr, decay_steps
        self.delta = (max_lr - min_lr) / 2

    def construct(self, global_step: Tensor) -> Tensor:
        angle = math.pi * op.minimum(_counted(global_step), self.decay_steps) / self.decay_steps
        return self.min_lr + self.delta * (1 + op.cos(angle))


class PolynomialDecayLR(LearningRateSchedule):
    """end + (start - end) · (1 - step / decay_steps)^power.

    Then it stays at the end; or with `update_decay_steps` the horizon moves on by another `decay_steps`.
    """

    @checked
    def __init__(
        self,
        learning_rate: Positive,
        end_learning_rate: NonNegative,
        decay_steps: PositiveInt,
        power: Positive,
        update_decay_steps: bool = False,
    ) -> None:
        super().__init__()
        self.start_learning_rate, self.end_learning_rate = learning_rate, end_learning_rate
        self.diff_learning_rate = learning_rate - end_learning_rate
        self.decay_steps, self.power, self.update_decay_steps = decay_steps, power, update_decay_steps

    def construct(self, global_step: Tensor) -> Tensor:
        periods = _counted(global_step) / self.decay_steps
        done = periods / op.maximum(op.ceil(periods), 1) if self.update_decay_steps else op.minimum(periods, 1)
        return self.diff_learning_rate * (1 - done) ** self.power + self.end_learning_rate


class WarmUpLR(LearningRateSchedule):
    """A straight line from 0 up to `learning_rate`, where it stays."""

    @checked
    def __init__(self, learning_rate: NonNegative, warmup_steps: PositiveInt) -> None:
        super().__init__()
        self.learning_rate, self.warmup_steps = learning_rate, warmup_steps

    def construct(self, global_step: Tensor) -> Tensor:
        return self.learning_rate * op.minimum(_counted(global_step) / self.warmup_steps, 1)


class WarmUpThenPolynomial(PolynomialDecayLR):
    """The schedule that optimizers of 0.5 had built in. The decay's clock runs during the warm-up too."""

    @checked
    def __init__(self, start: float, end: float, decay_steps: int, power: float, warmup_steps: NonNegativeInt) -> None:
        super().__init__(start, end, decay_steps, power)
        self.warmup_steps = warmup_steps

    def construct(self, global_step: Tensor) -> Tensor:
        if int(global_step) < self.warmup_steps:
            return self.start_learning_rate * _counted(global_step) / self.warmup_steps
        return super().construct(global_step)
