"""Learning rates as lists, with one for each step. Within an epoch the rate stays the same."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated

from ...core.checks import Must, NonNegative, Positive, PositiveInt, checked

__all__ = [
    "cosine_decay_lr",
    "exponential_decay_lr",
    "inverse_decay_lr",
    "natural_exp_decay_lr",
    "piecewise_constant_lr",
    "polynomial_decay_lr",
    "warmup_lr",
]


def _by_epoch(rate_in: Callable[[int], float], total_step: int, step_per_epoch: int) -> list[float]:
    return [rate_in(step // step_per_epoch) for step in range(total_step)]


def _periods(total_step: int, step_per_epoch: int, decay_epoch: int, is_stair: bool) -> list[float]:
    """For each step, how many times `decay_epoch` epochs have passed."""
    return _by_epoch(lambda n: n // decay_epoch if is_stair else n / decay_epoch, total_step, step_per_epoch)


@checked
def piecewise_constant_lr(
    milestone: Annotated[Sequence[PositiveInt], Must("in rising order", lambda steps: list(steps) == sorted(steps))],
    learning_rates: Sequence[Annotated[float, Must("finite", math.isfinite)]],
) -> list[float]:
    """learning_rates[i] for the steps before milestone[i]."""
    if len(milestone) != len(learning_rates):
        raise ValueError(f"each of {len(milestone)} milestones needs a rate, but there are {len(learning_rates)}")
    if any(isinstance(rate, int) for rate in learning_rates):
        raise TypeError(f"'learning_rates' must all be floats, but got {learning_rates}")
    rates: list[float] = []
    for end, rate in zip(milestone, learning_rates):
        rates += [rate] * (end - len(rates))
    return rates


@checked
def exponential_decay_lr(
    learning_rate: Positive,
    decay_rate: Positive,
    total_step: PositiveInt,
    step_per_epoch: PositiveInt,
    decay_epoch: PositiveInt,
    is_stair: bool = False,
) -> list[float]:
    """learning_rate · decay_rate^(epoch / decay_epoch)."""
    return [learning_rate * decay_rate**t for t in _periods(total_step, step_per_epoch, decay_epoch, is_stair)]


@checked
def natural_exp_decay_lr(
    learning_rate: Positive,
    decay_rate: Positive,
    total_step: PositiveInt,
    step_per_epoch: PositiveInt,
    decay_epoch: PositiveInt,
    is_stair: bool = False,
) -> list[float]:
    """learning_rate · exp(-decay_rate · epoch). With `is_stair` it changes every `decay_epoch` epochs."""
    stair = decay_epoch if is_stair else 1
    return _by_epoch(lambda n: learning_rate * math.e ** (-decay_rate * (n - n % stair)), total_step, step_per_epoch)


@checked
def inverse_decay_lr(
    learning_rate: Positive,
    decay_rate: Positive,
    total_step: PositiveInt,
    step_per_epoch: PositiveInt,
    decay_epoch: PositiveInt,
    is_stair: bool = False,
) -> list[float]:
    """learning_rate / (1 + decay_rate · epoch / decay_epoch)."""
    return [learning_rate / (1 + decay_rate * t) for t in _periods(total_step, step_per_epoch, decay_epoch, is_stair)]


@checked
def cosine_decay_lr(
    min_lr: NonNegative,
    max_lr: Positive,
    total_step: PositiveInt,
    step_per_epoch: PositiveInt,
    decay_epoch: PositiveInt,
) -> list[float]:
    """Half a cosine wave from `max_lr` down to `min_lr`, where it stays."""
    if min_lr >= max_lr:
        raise ValueError(f"For 'cosine_decay_lr', 'min_lr' must be below 'max_lr', but got {min_lr} and {max_lr}")
    periods = _periods(total_step, step_per_epoch, decay_epoch, is_stair=False)
    return [min_lr + (max_lr - min_lr) / 2 * (1 + math.cos(math.pi * min(t, 1))) for t in periods]


@checked
def polynomial_decay_lr(
    learning_rate: Positive,
    end_learning_rate: NonNegative,
    total_step: PositiveInt,
    step_per_epoch: PositiveInt,
    decay_epoch: PositiveInt,
    power: Positive,
    update_decay_epoch: bool = False,
) -> list[float]:
    """end + (start - end) · (1 - epoch / decay_epoch)^power, as in PolynomialDecayLR."""

    def rate_in(epoch: int) -> float:
        horizon = decay_epoch * max(math.ceil(epoch / decay_epoch), 1) if update_decay_epoch else decay_epoch
        return end_learning_rate + (learning_rate - end_learning_rate) * (1 - min(epoch / horizon, 1)) ** power

    return _by_epoch(rate_in, total_step, step_per_epoch)


@checked
def warmup_lr(
    learning_rate: NonNegative, total_step: PositiveInt, step_per_epoch: PositiveInt, warmup_epoch: PositiveInt
) -> list[float]:
    """A straight line from 0 up to `learning_rate`, where it stays."""
    return _by_epoch(lambda n: learning_rate * min(n, warmup_epoch) / warmup_epoch, total_step, step_per_epoch)
