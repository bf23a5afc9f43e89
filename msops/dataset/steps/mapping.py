"""The step that transforms columns."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ...core.checks import PositiveInt, checked
from .. import config
from ..base import Dataset
from ..callbacks import Caller, DSCallback
from ..rows import Names, Row, failure, from_user, listed, positions, unique
from ..transforms.base import drawing_for, is_builtin, run_in_turn
from .selection import RowForRow

__all__ = ["MapDataset"]


class Rewiring:
    """Which columns a function gets, and where its results go: to the same places if as many, and else first."""

    def __init__(self, names: list[str], inputs: list[str], outputs: list[str], order: list[str]) -> None:
        self.inputs = positions(inputs or names[:1], names)
        self.outputs = outputs or inputs or names[:1]
        results = range(len(names), len(names) + len(self.outputs))  # their places, when put after the row
        if len(self.inputs) == len(self.outputs):
            replaced = dict(zip(self.inputs, results))
            layout = [replaced.get(column, column) for column in range(len(names))]
        else:
            layout = [*results, *sorted(set(range(len(names))) - set(self.inputs))]
        both = [*names, *self.outputs]
        every = unique([both[column] for column in layout])
        self.names = list(order or every)
        self._layout = [layout[position] for position in positions(self.names, every)]

    def merge(self, row: Sequence[Any], results: Sequence[Any]) -> tuple[Any, ...]:
        if len(results) != len(self.outputs):
            raise ValueError(f"it returned {len(results)} columns, but 'output_columns' is {self.outputs}")
        both = (*row, *results)
        return tuple(both[column] for column in self._layout)


class MapDataset(RowForRow):
    """Passes `input_columns` through the operations in turn, and names the results `output_columns`."""

    @checked
    def __init__(
        self,
        input_dataset: Dataset,
        operations: Callable[..., Any] | Sequence[Callable[..., Any]],
        input_columns: Names | None = None,
        output_columns: Names | None = None,
        column_order: Names | None = None,
        num_parallel_workers: PositiveInt | None = None,
        python_multiprocessing: bool = False,
        cache: Any = None,
        callbacks: DSCallback | Sequence[DSCallback] | None = None,
        max_rowsize: int = 16,
        offload: bool | None = None,
    ) -> None:
        super().__init__(input_dataset, num_parallel_workers, cache)
        self.operations, self.callbacks = listed(operations), listed(callbacks)
        self.input_columns, self.output_columns = listed(input_columns), listed(output_columns)
        self.column_order = listed(column_order)

    def _rewiring(self) -> Rewiring:
        return Rewiring(super().get_col_names(), self.input_columns, self.output_columns, self.column_order)

    def get_col_names(self) -> list[str]:
        return self._rewiring().names

    def needs_lockstep(self) -> bool:
        return bool(self.callbacks) or super().needs_lockstep()

    def start(self) -> None:
        self._wiring, self._seed, self._passes = self._rewiring(), config.draw_seed(), 0
        self._is_builtin = all(map(is_builtin, self.operations)) and not self.callbacks
        self._caller = Caller(self.callbacks if self.run.has_epochs else [])
        self.run.listeners.append(self._caller)

    def rows(self) -> Iterator[Row]:
        if not self._is_builtin:
            self._passes += 1
            return self._one_by_one()
        # Neighbouring maps make one task, so that a row stays on one thread.
        maps = [self]
        while isinstance(below := maps[0].children[0], MapDataset) and below._is_builtin:
            maps.insert(0, below)
        for step in maps:
            step._passes += 1
        workers = max(step.num_parallel_workers or config.get_num_parallel_workers() for step in maps)
        return self.run.spread(functools.partial(_through, maps), enumerate(below.rows()), workers)

    def _one_by_one(self) -> Iterator[Row]:
        for number, row in enumerate(super().rows()):
            self._caller.step_begin()
            transformed = self._transform(number, row)
            self._caller.step_end()
            yield transformed

    def _transform(self, number: int, row: Row) -> Row:
        try:
            with drawing_for(self._seed, self._passes, number):
                results = run_in_turn(self.operations, [row[column] for column in self._wiring.inputs])
            return self._wiring.merge(row, list(map(np.asarray if self._is_builtin else from_user, results)))
        except Exception as error:
            names = ", ".join(getattr(one, "__name__", type(one).__name__) for one in self.operations)
            raise failure(f"map({names}), at row {number},", error) from error


def _through(maps: list[MapDataset], numbered: tuple[int, Row]) -> Row:
    number, row = numbered
    for step in maps:
        row = step._transform(number, row)
    return row
