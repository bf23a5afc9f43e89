"""Callbacks that change the course of a run: its learning rate, or when it ends."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np

from ...core.checks import Must, NonNegativeInt, checked
from ...core.registry import op
from ...core.settings import context, log
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.parameter import Parameter
from .base import Callback, RunContext, RunState, mean_loss

__all__ = ["EarlyStopping", "LearningRateScheduler", "ReduceLROnPlateau"]

Mode = Literal["auto", "min", "max"]
_ERRORS = {"loss", "eval_loss", "mae", "mse", "perplexity"}
_DISTANCES = {"hausdorff_distance", "mean_surface_distance", "root_mean_square_distance"}


def _rate(run: RunState) -> float:
    """The shortest decimal that the float32 stands for: 0.1, and not 0.10000000149."""
    rate = run.optimizer.learning_rate
    if not isinstance(rate, Parameter) or rate.size != 1:
        raise ValueError("a callback can change only one fixed learning rate, not a schedule or a rate for each group")
    return float(str(rate.frozen().reshape(())))


def _set_rate(run: RunState, rate: float) -> None:
    run.optimizer.learning_rate.set_data(Tensor(rate, mstype.float32))


class LearningRateScheduler(Callback):
    """After each step, the rate becomes `learning_rate_function(rate, step)`."""

    @checked
    def __init__(self, learning_rate_function: Callable[[float, int], float]) -> None:
        self.learning_rate_function = learning_rate_function

    def step_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        _set_rate(run, self.learning_rate_function(_rate(run), run.cur_step_num))


class Watching(Callback):
    """Follows one figure from epoch to epoch: "loss", or one of the evaluation in `Model.fit`."""

    def __init__(self, monitor: str, min_delta: float, patience: int, verbose: bool, mode: str) -> None:
        self.monitor, self.min_delta, self.patience = monitor, abs(min_delta), patience
        self.verbose, self.mode = verbose, mode
        self._sign = -1 if mode == "min" or (mode == "auto" and monitor in _ERRORS | _DISTANCES) else 1
        self._restart()

    def _restart(self) -> None:
        self.wait, self.best = 0, -self._sign * math.inf

    def on_train_begin(self, run_context: RunContext) -> None:
        self._restart()

    def is_improvement(self, value: float, over: float) -> bool:
        return self._sign * value > self._sign * over + self.min_delta

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        figures = {**run.get("eval_results", {}), "loss": mean_loss(run.get("net_outputs"))}
        if figures.get(self.monitor) is None:
            log.warning(f"{type(self).__name__} watches {self.monitor}, but this epoch has only {', '.join(figures)}")
            return
        if np.ndim(figures[self.monitor]):
            raise ValueError(f"{type(self).__name__} can watch only a single number, which {self.monitor} is not")
        value = float(figures[self.monitor])
        if context.get_auto_parallel_context("parallel_mode") != context.ParallelMode.STAND_ALONE:
            total, ranks = op.AllReduce()(Tensor([value, 1], mstype.float32)).frozen()
            value = float(total / ranks)
        self._react(value, run_context)

    def _react(self, value: float, run_context: RunContext) -> None:
        raise NotImplementedError


class EarlyStopping(Watching):
    """Stops training when `patience` epochs in a row have not improved on the best one.

    As in MindSpore, any `baseline` but 0 is taken to be `min_delta`, on which an epoch must then improve too.
    """

    @checked
    def __init__(
        self,
        monitor: str = "eval_loss",
        min_delta: float = 0,
        patience: NonNegativeInt = 0,
        verbose: bool = False,
        mode: Mode = "auto",
        baseline: float | None = None,
        restore_best_weights: bool = False,
    ) -> None:
        super().__init__(monitor, min_delta, patience, verbose, mode)
        if baseline and baseline != min_delta:
            log.warning(f"as in MindSpore, EarlyStopping takes min_delta, {min_delta}, in place of the baseline")
        self.baseline, self.restore_best_weights = min_delta if baseline else None, restore_best_weights

    def _restart(self) -> None:
        super()._restart()
        self.stopped_epoch = 0
        self._best_weights: dict[Parameter, Any] = {}

    def _react(self, value: float, run_context: RunContext) -> None:
        run, is_best = run_context.original_args(), self.is_improvement(value, self.best)
        if self.restore_best_weights and (is_best or not self._best_weights):
            self._best_weights = {weight: weight.snapshot() for weight in run.train_network.get_parameters()}
        self.wait += 1
        if is_best:
            self.best = value
            if self.baseline is None or self.is_improvement(value, self.baseline):
                self.wait = 0
        if self.wait >= self.patience:
            self.stopped_epoch = run.cur_epoch_num
            run_context.request_stop()
            if self._best_weights and self.verbose:
                print("Restoring model weights from the end of the best epoch.")
            for weight, best in self._best_weights.items():
                weight.set_data(best)

    def on_train_end(self, run_context: RunContext) -> None:
        if self.stopped_epoch and self.verbose:
            print(f"Epoch {self.stopped_epoch:05d}: early stopping")


class ReduceLROnPlateau(Watching):
    """Multiplies the rate by `factor` after `patience` epochs without improvement, then rests for `cooldown`."""

    @checked
    def __init__(
        self,
        monitor: str = "eval_loss",
        factor: Annotated[float, Must("between 0 and 1", lambda x: 0 < x < 1)] = 0.1,
        patience: NonNegativeInt = 10,
        verbose: bool = False,
        mode: Mode = "auto",
        min_delta: float = 1e-4,
        cooldown: NonNegativeInt = 0,
        min_lr: float = 0,
    ) -> None:
        super().__init__(monitor, min_delta, patience, verbose, mode)
        self.factor, self.cooldown, self.min_lr = factor, cooldown, min_lr

    def _restart(self) -> None:
        super()._restart()
        self.cooldown_counter = 0

    def _react(self, value: float, run_context: RunContext) -> None:
        run = run_context.original_args()
        rate = _rate(run)
        if self.cooldown_counter:
            self.cooldown_counter, self.wait = self.cooldown_counter - 1, 0
        if self.is_improvement(value, self.best):
            self.best, self.wait = value, 0
        elif not self.cooldown_counter:
            self.wait += 1
            if self.wait >= self.patience:
                self.cooldown_counter, self.wait = self.cooldown, 0
                self._reduce(run, rate)

    def _reduce(self, run: RunState, rate: float) -> None:
        if rate > self.min_lr:
            _set_rate(run, max(rate * self.factor, self.min_lr))
            if self.verbose:
                print(f"Epoch {run.cur_epoch_num:05d}: ReduceLROnPlateau reducing learning rate to {_rate(run)}.")
