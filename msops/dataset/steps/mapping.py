"""The step that transforms columns."""

from __future__ import annotations

import collections
import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.checks import PositiveInt, checked
from ...core.settings import differences
from .. import config
from ..base import Dataset
from ..callbacks import Caller, DSCallback
from ..kinds import UnionBaseDataset
from ..rows import Names, Row, failure, from_user, listed, positions, unique
from ..transforms.base import any_is_random, are_self_contained, drawing_for, fused, run_in_turn, started
from .selection import RowForRow

__all__ = ["MapDataset"]

_SEED_GAP = 1_000_003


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


class Turn(NamedTuple):
    """Whose operations a row gets. If they draw, that row must wait until the worker's last is `done`."""

    worker: int
    before: threading.Event | None = None
    done: threading.Event | None = None


class Workers:
    """MindSpore's workers, which took the rows in turn, each with its own copies of the random transforms.

    They decide which numbers a row gets. Which of our threads does the work makes no difference.
    """

    def __init__(self, operations: list[Callable[..., Any]], count: int, seed: int | None) -> None:
        self._is_ordered = seed is not None and any_is_random(operations)
        # Where workers raced for one generator no order was right, so each gets a seed of its own.
        gap = _SEED_GAP if differences.WORKERS_SHARE_A_GENERATOR else 0
        seeds = [seed + gap * worker for worker in range(count)] if seed is not None and self._is_ordered else [None]
        self.operations = [fused([started(one, own) for one in operations]) for own in seeds]
        self._last = collections.deque(map(Turn, range(len(seeds))))

    def next_turn(self) -> Turn:
        turn = self._last.popleft()
        if self._is_ordered:
            turn = Turn(turn.worker, turn.done, threading.Event())
        self._last.append(turn)
        return turn

    def pass_over_one(self) -> None:
        self._last.rotate(-1)


class Transformer:
    """What it takes to transform a row, here or in a worker process."""

    operations: list[list[Callable[..., Any]]]  # of each worker

    def __init__(self, wiring: Rewiring, operations: list[Callable[..., Any]], is_builtin: bool) -> None:
        self.wiring, self.seed, self._as_column = wiring, config.draw_seed(), np.asarray if is_builtin else from_user
        self._title = ", ".join(getattr(one, "__name__", type(one).__name__) for one in operations)

    def __call__(self, job: tuple[int, int, int, Row]) -> Row:
        passes, number, worker, row = job
        try:
            with drawing_for(self.seed, passes, number):
                results = run_in_turn(self.operations[worker], [row[column] for column in self.wiring.inputs])
            return self.wiring.merge(row, list(map(self._as_column, results)))
        except Exception as error:
            raise failure(f"map({self._title}), at row {number},", error) from error


class MapDataset(RowForRow, UnionBaseDataset):
    """Passes `input_columns` through the operations in turn, and names the results `output_columns`."""

    _workers: Workers
    _wiring: Rewiring | None = None  # kept once it is opened, or each map of a chain would ask all below it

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
        self.column_order, self.python_multiprocessing = listed(column_order), python_multiprocessing

    def _rewiring(self) -> Rewiring:
        return Rewiring(super().get_col_names(), self.input_columns, self.output_columns, self.column_order)

    def get_col_names(self) -> list[str]:
        return list((self._wiring or self._rewiring()).names)

    def needs_lockstep(self) -> bool:
        return bool(self.callbacks) or super().needs_lockstep()

    def start(self) -> None:
        self._wiring, self._passes = self._rewiring(), 0
        self._is_builtin = are_self_contained(self.operations) and not self.callbacks
        self._is_seeded, self._is_between_passes = config.is_seeded(), False
        self._caller = Caller(self.callbacks if self.run.has_epochs else [])
        self.run.listeners.append(self._caller)
        self._transform = Transformer(self._wiring, self.operations, self._is_builtin)
        self._crew = self.crew_for(self._transform) if self.python_multiprocessing and not self._is_builtin else None

    def rows(self) -> Iterator[Row]:
        if not self._is_builtin:
            dealt = _dealt([self], super().rows())
            jobs = ((self._passes, number, turn.worker, row) for number, row, [turn] in dealt)
            return self._crew.map(jobs) if self._crew else self._one_by_one(jobs)
        # Neighbouring maps make one task, so that a row stays on one thread.
        maps = [self]
        while isinstance(below := maps[-1].children[0], MapDataset) and below._is_builtin:
            maps.append(below)
        maps.reverse()
        workers = max(step.worker_count() for step in maps)
        return map(_raised, self.run.spread(functools.partial(_through, maps), _dealt(maps, below.rows()), workers))

    def _begin_pass(self) -> None:
        if self._is_between_passes:
            self._workers.pass_over_one()  # the end of a pass went to a worker too
        else:  # the first pass; or the last was cut short, at a row that depends on how far we had read ahead
            seed = self._transform.seed + self._passes if self._is_seeded else None
            self._workers = Workers(self.operations, self.worker_count(), seed)
            self._transform.operations = self._workers.operations
        self._passes, self._is_between_passes = self._passes + 1, False

    def _one_by_one(self, jobs: Iterator[tuple[int, int, int, Row]]) -> Iterator[Row]:
        for job in jobs:
            self._caller.step_begin()
            transformed = self._transform(job)
            self._caller.step_end()
            yield transformed


def _dealt(maps: list[MapDataset], rows: Iterator[Row]) -> Iterator[tuple[int, Row, list[Turn]]]:
    """One pass of rows, each with its number and its turn at every map."""
    for step in maps:
        step._begin_pass()
    for number, row in enumerate(rows):
        yield number, row, [step._workers.next_turn() for step in maps]
    for step in maps:
        step._is_between_passes = True


def _through(maps: list[MapDataset], dealt: tuple[int, Row, list[Turn]]) -> Row | Exception:
    """An error is returned, so that the thread goes on to its other rows, for which later ones may be waiting."""
    number, row, turns = dealt
    try:
        for step, turn in zip(maps, turns):
            if turn.before:
                turn.before.wait()
            row = step._transform((step._passes, number, turn.worker, row))
            if turn.done:
                turn.done.set()
    except Exception as error:  # noqa: BLE001
        for turn in turns:
            if turn.done:
                turn.done.set()
        return error
    return row


def _raised(result: Row | Exception) -> Row:
    if isinstance(result, Exception):
        raise result
    return result
