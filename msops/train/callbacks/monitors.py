"""Callbacks that report on a run. Scripts parse their lines, so those are MindSpore's to the letter."""

from __future__ import annotations

import math
import time
from typing import Any

import numpy as np

from ...core.checks import PositiveInt, requirement
from ...core.settings import differences
from ...core.tensor import Tensor
from .base import Callback, RunContext, mean_loss, step_in_epoch

__all__ = ["History", "LossMonitor", "TimeMonitor"]


class LossMonitor(Callback):
    """Prints the loss every `per_print_times` steps, or with 0 never. A loss that is not finite ends the run.

    The `lr_init` of 0.5 is kept for subclasses, and is not printed.
    """

    def __init__(self, per_print_times: int = 1, lr_init: Any = None) -> None:
        if not isinstance(per_print_times, int) or per_print_times < 0:
            raise ValueError(f"'per_print_times' must be an int that is 0 or more, but got {per_print_times!r}")
        self._per_print_times = per_print_times
        self._last_print_time, self.lr_init = 0, lr_init
        self._losses: list[Any] = []
        self._epoch_start = time.time()

    def epoch_begin(self, run_context: RunContext) -> None:
        self._losses, self._epoch_start = [], time.time()

    def step_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        epoch, step, loss = run.get("cur_epoch_num", 1), step_in_epoch(run), mean_loss(run.net_outputs)
        # A scaled step gives a tuple, and may overflow without harm.
        if isinstance(run.net_outputs, Tensor) and not differences.LOSS_MONITOR_IS_LENIENT:
            loss = float(loss)
        if isinstance(loss, float) and not math.isfinite(loss):
            hint = differences.LOSS_MONITOR_IS_LENIENT.hint()
            raise ValueError(f"epoch: {epoch} step: {step}. Invalid loss ({loss}), so training stops.{hint}")
        if differences.LOSS_MONITOR_SUMS_UP:
            self._losses.append(loss)
        if self._is_due(run.cur_step_num):
            colon = "" if differences.LOSS_MONITOR_SUMS_UP else ":"
            print(f"epoch: {epoch} step{colon} {step}, loss is {loss!s}", flush=True)

    def _is_due(self, step: int) -> bool:
        if not self._per_print_times:
            return False
        if differences.LOSS_MONITOR_IS_LENIENT:
            return step % self._per_print_times == 0
        if step <= self._last_print_time:  # another run has begun
            self._last_print_time = 0
        if step - self._last_print_time < self._per_print_times:
            return False
        self._last_print_time = step
        return True

    def epoch_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        if self._losses:
            print(f"{_timing(self._epoch_start, run.batch_num, run)}, avg loss: {np.mean(self._losses):5.3f}")
            print("*" * 60)
        if run.get("metrics"):
            print(f"Eval result: epoch {run.cur_epoch_num}, metrics: {run.metrics}")


class TimeMonitor(Callback):
    """Prints how long each epoch took. `data_size` is its number of steps, if the run does not say."""

    def __init__(self, data_size: int | None = None) -> None:
        self.data_size, self.epoch_time = data_size, time.time()

    def epoch_begin(self, run_context: RunContext) -> None:
        self.epoch_time = time.time()

    def epoch_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        steps = run.get("batch_num") or requirement(PositiveInt).enforce("data_size", self.data_size)
        print(_timing(self.epoch_time, steps, run), flush=True)


def _timing(start: float, steps: int, run: dict[str, Any]) -> str:
    spent = (time.time() - start) * 1000
    if differences.TIMES_LACK_UNITS:
        return f"Epoch time: {spent:5.3f}, per step time: {spent / steps:5.3f}"
    mode = "" if differences.TIMES_LACK_MODE else f"{run.get('mode', '').title()} "
    return f"{mode}epoch time: {spent:5.3f} ms, per step time: {spent / steps:5.3f} ms"


class History(Callback):
    """Keeps each epoch's number in `epoch["epoch"]`, and its last loss and its metrics in `history`."""

    def __init__(self) -> None:
        self.history: dict[str, list[Any]] = {}
        self.epoch: Any = None

    def begin(self, run_context: RunContext) -> None:
        self.epoch = {"epoch": []}

    def epoch_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        self.epoch["epoch"].append(run.get("cur_epoch_num", 1))
        for name, value in {"net_output": mean_loss(run.net_outputs), **(run.get("metrics") or {})}.items():
            self.history.setdefault(name, []).append(value)
