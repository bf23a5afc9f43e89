"""Metric, and the simplest kind of it: a running mean."""

from __future__ import annotations

import abc
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.checks import describe
from ...core.tensor import Tensor

__all__ = ["Loss", "Metric", "rearrange_inputs"]


def rearrange_inputs(func: Callable[..., Any]) -> Callable[..., Any]:
    """Make an `update` take the inputs that `set_indexes` chose, in that order."""

    @functools.wraps(func)
    def rearranging(self: Any, *inputs: Any) -> Any:
        return func(self, *([inputs[index] for index in self.indexes] if self.indexes else inputs))

    return rearranging


class Metric(abc.ABC):
    """`clear` it, `update` it with each batch, then `eval` it."""

    _indexes: list[int] | None = None

    @abc.abstractmethod
    def clear(self) -> None:
        """Forget the batches so far."""

    @abc.abstractmethod
    def update(self, *inputs: Any) -> None:
        """Take in one batch."""

    @abc.abstractmethod
    def eval(self) -> Any:
        """The figure for the batches since `clear`."""

    def __call__(self, *inputs: Any) -> Any:
        self.clear()
        self.update(*inputs)
        return self.eval()

    @property
    def indexes(self) -> list[int] | None:
        """The order that `set_indexes` gave, or None."""
        return self._indexes

    def set_indexes(self, indexes: list[int]) -> Any:
        """Choose which inputs `update` takes, and in what order."""
        if not isinstance(indexes, list) or not all(isinstance(index, int) for index in indexes):
            raise ValueError(f"'indexes' must be a list of ints, but got {describe(indexes)}")
        self._indexes = indexes
        return self

    def _convert_data(self, data: Any) -> np.ndarray:
        if not isinstance(data, (Tensor, list, np.ndarray)):
            raise TypeError(f"{type(self).__name__} takes tensors, lists or arrays, but got {describe(data)}")
        return data.asnumpy() if isinstance(data, Tensor) else np.asarray(data)

    def _check_onehot_data(self, data: np.ndarray) -> bool:
        return data.ndim > 1 and bool(np.isin(data, (0, 1)).all() and (data.sum(axis=1) == 1).all())


class OnArrays(Metric):
    """The base of our own metrics. `_measure` sums up a batch of arrays, and `_result` joins those."""

    #: What `update` takes.
    _takes: tuple[str, ...] = ("prediction", "label")
    #: Whether earlier batches still count.
    _is_cumulative = True
    #: The fields that add up a total and a count. Subclasses with an `update` of their own add to them too.
    _sums: tuple[str, ...] = ()

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._batches: list[Any] = []
        vars(self).update(dict.fromkeys(self._sums, 0))

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        if len(inputs) != len(self._takes):
            raise ValueError(f"{type(self).__name__} takes ({', '.join(self._takes)}), but got {len(inputs)} inputs")
        measured = self._measure(*self._converted(inputs))
        if not self._is_cumulative:
            self._batches.clear()
        self._batches.append(measured)
        for name, part in zip(self._sums, measured if self._sums else ()):
            vars(self)[name] += part

    def _converted(self, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(map(self._convert_data, inputs))

    def eval(self) -> Any:
        self._require_batches()
        return self._result()

    def _require_batches(self) -> None:
        if not (self._batches or any(vars(self)[name] for name in self._sums)):
            raise RuntimeError(f"{type(self).__name__} has seen no data; call update before eval")

    _measure: Callable[..., Any]

    def _result(self) -> Any:
        """Unless a subclass says otherwise, each batch gave a total and a count, and this is their ratio."""
        total, count = map(vars(self).__getitem__, self._sums) if self._sums else map(sum, zip(*self._batches))
        if count == 0:
            raise RuntimeError(f"{type(self).__name__} has seen only empty batches")
        return plain(total / count)


def plain(value: Any) -> Any:
    """A number that prints in a dict as it did before NumPy 2, which scripts parse. An array stays as it is."""
    return Figure(value) if np.ndim(value) == 0 else value


class Figure(np.float64):
    """Has the methods of a NumPy scalar, and the `repr` of a float."""

    def __repr__(self) -> str:
        return repr(float(self))


class Loss(OnArrays):
    """The mean of the batches' mean losses."""

    _takes, _sums = ("loss",), ("_sum_loss", "_total_num")

    def _measure(self, loss: np.ndarray) -> tuple[float, int]:
        if loss.ndim > 1:
            raise ValueError(f"a loss is a number or a vector, but got the shape {loss.shape}")
        return float(loss.mean()), 1
