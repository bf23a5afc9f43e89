"""Callbacks that follow the rows through a `map`."""

from typing import Any, NamedTuple

from ..core.checks import PositiveInt, checked

__all__ = ["DSCallback", "WaitedDSCallback"]


class Progress(NamedTuple):
    """A step is one row. All three count from 1."""

    cur_epoch_num: int
    cur_step_num_in_epoch: int
    cur_step_num: int


class DSCallback:
    """Override the moments of interest. The step methods are called for every `step_size`-th row."""

    step_size = 1

    @checked
    def __init__(self, step_size: PositiveInt = 1) -> None:
        self.step_size = step_size

    def ds_begin(self, ds_run_context: Any) -> None:
        """Before the first epoch."""

    def ds_epoch_begin(self, ds_run_context: Any) -> None:
        """Before an epoch's first row."""

    def ds_epoch_end(self, ds_run_context: Any) -> None:
        """After an epoch's last row."""

    def ds_step_begin(self, ds_run_context: Any) -> None:
        """Before a row is transformed."""

    def ds_step_end(self, ds_run_context: Any) -> None:
        """After a row is transformed."""


class WaitedDSCallback(DSCallback):
    """Given to both `map` and `Model.train`, it lets the pipeline see how the last step or epoch of training went.

    A pipeline with callbacks makes no row early, so that step has always ended, and nothing has to wait.
    """

    step_run_context: Any = None
    epoch_run_context: Any = None

    def sync_epoch_begin(self, train_run_context: Any, ds_run_context: Any) -> None:
        """Between two epochs."""

    def sync_step_begin(self, train_run_context: Any, ds_run_context: Any) -> None:
        """Between two steps."""

    def ds_epoch_begin(self, ds_run_context: Any) -> None:
        if ds_run_context.cur_epoch_num > 1:
            self.sync_epoch_begin(self.epoch_run_context, ds_run_context)

    def ds_step_begin(self, ds_run_context: Any) -> None:
        if ds_run_context.cur_step_num > self.step_size:
            self.sync_step_begin(self.step_run_context, ds_run_context)

    def epoch_end(self, run_context: Any) -> None:
        self.epoch_run_context = run_context

    def step_end(self, run_context: Any) -> None:
        self.step_run_context = run_context

    def begin(self, run_context: Any) -> None:
        """The other moments of training are of no interest to a pipeline."""

    epoch_begin = step_begin = end = begin


class Caller:
    """Counts epochs and steps for the callbacks of one `map`."""

    def __init__(self, callbacks: list[DSCallback]) -> None:
        self.callbacks = callbacks
        self.epoch = self.step_in_epoch = self.step = 0

    def _call(self, method: str, stepwise: bool = False) -> None:
        for callback in self.callbacks:
            if not stepwise or (self.step_in_epoch - 1) % callback.step_size == 0:
                getattr(callback, method)(Progress(self.epoch, self.step_in_epoch, self.step))

    def epoch_begin(self) -> None:
        if self.epoch == 0:
            self._call("ds_begin")
        self.epoch, self.step_in_epoch = self.epoch + 1, 0
        self._call("ds_epoch_begin")

    def epoch_end(self) -> None:
        self._call("ds_epoch_end")

    def step_begin(self) -> None:
        self.step_in_epoch, self.step = self.step_in_epoch + 1, self.step + 1
        self._call("ds_step_begin", stepwise=True)

    def step_end(self) -> None:
        self._call("ds_step_end", stepwise=True)
