"""Iterators. Each epoch ends with StopIteration, and the same iterator then starts the next."""

from __future__ import annotations

import typing
import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.settings import differences
from ..core.tensor import Tensor, wrap
from .rows import HIDDEN, Row, to_user
from .running import Run

if TYPE_CHECKING:
    from .base import Dataset

__all__ = ["DictIterator", "Iterator", "TupleIterator"]


ITERATORS_LIST: list[weakref.ref[Iterator]] = []


class Iterator:
    """Reads a private copy of the pipeline. Its threads end with each epoch, and when it is stopped or dropped."""

    def __init__(self, dataset: Dataset, num_epochs: int = -1, output_numpy: bool = False) -> None:
        shown = [name for name in dataset.get_col_names() if not name.startswith(HIDDEN)]
        if shown != dataset.get_col_names():
            dataset = dataset.project(shown)
        self.num_epochs = num_epochs
        self._as_arrays = output_numpy or bool(differences.ITERATORS_GIVE_ARRAYS)
        self._names = dataset.get_col_names()
        self._run = Run(lockstep=dataset.needs_lockstep())
        self.dataset = dataset.opened(self._run)
        self._rows: typing.Iterator[Row] | None = None
        self._epochs_begun = 0
        weakref.finalize(self, self._run.stop)
        ITERATORS_LIST.append(weakref.ref(self, _forget))

    def __iter__(self) -> Iterator:
        return self

    def __next__(self) -> Any:
        if self._run.stopped:
            raise RuntimeError("this iterator was stopped, or met an error; create a new one")
        if self._rows is None:
            if self._epochs_begun == self.num_epochs:
                raise RuntimeError(f"this iterator has given its {self.num_epochs} epochs; raise 'num_epochs'")
            self._epochs_begun += 1
            self._rows = self._run.ahead(_epoch(self.dataset, self._run))
        try:
            row = next(self._rows)
        except StopIteration:
            self._rows = None
            raise
        except BaseException:
            self.stop()
            raise
        return self._present([to_user(column) if self._as_arrays else _as_tensor(column) for column in row])

    def _present(self, columns: list[Any]) -> Any:
        return columns

    def get_next(self) -> Any:
        """The next row."""
        return next(self)

    def get_col_names(self) -> list[str]:
        """The names of the columns, in order."""
        return list(self._names)

    def stop(self) -> None:
        """End the run of the pipeline."""
        self._run.stop()
        _forget(weakref.ref(self))

    release = stop

    def __deepcopy__(self, memo: Any) -> Iterator:
        return self


class TupleIterator(Iterator):
    """Gives each row as a list."""


class DictIterator(Iterator):
    """Gives each row as a dict by column name."""

    def _present(self, columns: list[Any]) -> dict[str, Any]:
        return dict(zip(self._names, columns))


def _forget(reference: weakref.ref[Iterator]) -> None:
    if reference in ITERATORS_LIST:
        ITERATORS_LIST.remove(reference)


def _cleanup() -> None:
    """Stop every iterator. Old scripts call this before they fork or exit."""
    for reference in list(ITERATORS_LIST):
        if iterator := reference():
            iterator.stop()


def _epoch(pipeline: Dataset, run: Run) -> typing.Iterator[Row]:
    for listener in run.listeners:
        listener.epoch_begin()
    yield from pipeline.rows()
    for listener in run.listeners:
        listener.epoch_end()


def _as_tensor(column: np.ndarray) -> Tensor:
    return wrap(np.char.decode(column, "utf-8") if column.dtype.kind == "S" else column)
