"""Callback, what it is told, and the list that calls several in turn."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partialmethod
from typing import Any

import numpy as np

from ...core.checks import checked, describe
from ...core.tensor import Tensor
from ...dataset.callbacks import DSCallback

__all__ = ["Callback", "LambdaCallback", "RunContext"]

_MOMENTS = ("epoch_begin", "epoch_end", "step_begin", "step_end", "begin", "end")
#: Each method that Model calls, and the older one that serves both training and evaluation.
_GENERAL_METHODS = {f"on_{mode}_{moment}": moment for mode in ("train", "eval") for moment in _MOMENTS}


class _NotSet(AttributeError, KeyError):
    """MindSpore raised the second, and `hasattr` needs the first."""


class RunState(dict[str, Any]):
    """What a run tells its callbacks, as keys and as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise _NotSet(f"this run has no {name}; it has {', '.join(self)}")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


class RunContext:
    """The argument of every method of a callback."""

    @checked
    def __init__(self, original_args: dict) -> None:
        self._original_args, self._stop_requested = original_args, False

    def original_args(self) -> Any:
        """The state of the run: its network, epoch, step, last outputs and more."""
        return self._original_args

    def request_stop(self) -> None:
        """End training after this step; in sink mode, after this epoch."""
        self._stop_requested = True

    def get_stop_requested(self) -> bool:
        """Whether a callback has asked to stop."""
        return self._stop_requested


class Callback:
    """Override the moments of interest. `on_train_step_end`, `on_eval_begin` and so on serve one kind of run only.

    A callback is also a context manager, which is open for the whole run.
    """

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *error: Any) -> Any:
        """After the run, even one that failed."""

    def begin(self, run_context: RunContext) -> None:
        """Before the first epoch."""

    def epoch_begin(self, run_context: RunContext) -> None:
        """Before an epoch's first step."""

    def step_begin(self, run_context: RunContext) -> None:
        """Before each call of the network."""

    def step_end(self, run_context: RunContext) -> None:
        """After each call of the network."""

    def epoch_end(self, run_context: RunContext) -> None:
        """After an epoch's last step."""

    def end(self, run_context: RunContext) -> None:
        """After the last epoch."""

    def _pass_on(self, method: str, run_context: RunContext) -> None:
        getattr(self, method)(run_context)


class LambdaCallback(Callback):
    """Calls the functions given as `on_train_epoch_begin=...` and so on, each with the RunContext."""

    def __init__(self, *in_order: Callable[..., Any] | None, **named: Callable[..., Any] | None) -> None:
        for name, function in {**dict(zip(_GENERAL_METHODS, in_order)), **named}.items():
            method = _GENERAL_METHODS.get(name, name)  # 1.6 and 1.7 had only the general names
            if method not in _MOMENTS or not (function is None or callable(function)):
                raise TypeError(f"LambdaCallback takes functions as {', '.join(_GENERAL_METHODS)}, not {name}")
            if function is not None:
                setattr(self, name, function)


class CallbackList(Callback):
    """Has every method of a callback, and calls it on each of its members."""

    #: Surrounds each round of calls, so that a progress bar can make way for what they print.
    making_way: Callable[[], AbstractContextManager[Any]] = nullcontext

    def __init__(self, callbacks: Any) -> None:
        self._callbacks = as_list(callbacks)
        for callback in self._callbacks:
            is_shared_with_a_pipeline = isinstance(callback, DSCallback) and hasattr(callback, "step_end")
            if not (isinstance(callback, Callback) or is_shared_with_a_pipeline):
                raise TypeError(f"'callbacks' must be a Callback or a list of them, but has {describe(callback)}")

    def __enter__(self) -> CallbackList:
        with ExitStack() as stack:
            for position, callback in enumerate(self._callbacks):
                if isinstance(callback, Callback) and isinstance(target := stack.enter_context(callback), Callback):
                    self._callbacks[position] = target
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> Any:
        return self._stack.__exit__(*error)

    def call(self, method: str, run_context: RunContext) -> None:
        with self.making_way():
            for callback in self._callbacks:
                getattr(callback, method if hasattr(callback, method) else _GENERAL_METHODS[method])(run_context)


for _method, _general in _GENERAL_METHODS.items():
    setattr(Callback, _method, partialmethod(Callback._pass_on, _general))
for _method in (*_MOMENTS, *_GENERAL_METHODS):
    setattr(CallbackList, _method, partialmethod(CallbackList.call, _method))


def as_list(callbacks: Any) -> list[Any]:
    if callbacks is None:
        return []
    return list(callbacks) if isinstance(callbacks, list) else [callbacks]


def mean_loss(outputs: Any) -> Any:
    """The mean of a step's first output, as a NumPy scalar. Outputs of any other form are returned as they are."""
    first = outputs[0] if isinstance(outputs, (tuple, list)) and outputs else outputs
    return np.mean(first.frozen()) if isinstance(first, Tensor) else outputs


def step_in_epoch(run: RunState) -> int:
    return int((run.cur_step_num - 1) % run.batch_num + 1)
