"""Who works on which row, and when processes are worth starting."""

from __future__ import annotations

import collections
import contextlib
import copy
import itertools
import pickle
import queue
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ...core.random import seed as seeds
from ...core.settings import log
from ...core.tuning.cores import usable_cores
from .. import config
from ..running import STEADY_CHUNK, Run, chunks, peeked
from . import generators, snapshots
from .generators import Generators
from .process import Process, can_fork

# Seconds of work: in a row, and more for each byte that travels; in a pass, to pay for starting; and in a task.
_WORTH_SENDING, _FOR_A_BYTE = 2e-4, 3e-9
_WORTH_A_FORK, _WORTH_AN_INTERPRETER = 0.05, 2.0
_TASK_SECONDS = 0.02
_ROWS_TIMED, _BLOCKS_AHEAD = 3, 2
_PATIENCE_SECONDS = 20  # and a hundred times what the task should take

Dealt = tuple[int, Any]  # one of the script's workers, and an item


class Witness(NamedTuple):
    """An item as it was done in this process."""

    dealt: Dealt
    states: dict[int, Generators]
    result: Any


class Hands:
    """The script's workers in one process. If the work draws random numbers, each has its own `states`."""

    _witness: Witness | None = None

    def __init__(self, work: Callable[[Any], Any]) -> None:
        self.work = work
        self.states: dict[int, Generators] = {}
        self._next_check = 0.0

    def proven_by(self, witness: Witness) -> Hands:
        """A copy for a new interpreter, which lacks whatever the script has set in libraries."""
        twin = copy.copy(self)
        twin._witness = witness
        return twin

    def _repeat(self, witness: Witness) -> None:
        (worker, item), hands = witness.dealt, Hands(self.work)
        hands.states = witness.states
        with contextlib.redirect_stdout(None):
            np.testing.assert_equal(hands.do(worker, [item]), [witness.result])

    def do(self, worker: int, items: list[Any]) -> list[Any]:
        if not self.states:
            return [*map(self.work, items)]
        with generators.kept():
            self.states[worker].install()
            results = [*map(self.work, items)]
            self.states[worker] = Generators.now()
        return results

    def answer(self, task: dict[int, list[Any]]) -> tuple[dict[int, list[Any]], dict[int, Generators]]:
        """In a worker process. Work that leaves a trace there is refused, as often as there is time to look."""
        if self._witness:
            self._repeat(vars(self).pop("_witness"))
        start, before = time.perf_counter(), None
        if start >= self._next_check:
            before = snapshots.fingerprint(self.work)
            self._next_check = start + 100 * (time.perf_counter() - start)
        drawn = Generators.now(), seeds.marks()
        results = {worker: self.do(worker, items) for worker, items in task.items()}
        if drawn != (Generators.now(), seeds.marks()) or (before and before != snapshots.fingerprint(self.work)):
            raise RuntimeError("the work changed something that the parent would not see")
        return results, {worker: self.states[worker] for worker in task if self.states}


class Crew:
    """`map(work, items)` for one iterator, by `count` workers who take the items in turn.

    As with threads, `count` decides which random numbers an item gets, and the processes that we use do not.
    """

    def __init__(self, run: Run, work: Callable[[Any], Any], count: int, inherit_numpy: bool = False) -> None:
        self._run, self._hands, self._count, self._inherit_numpy = run, Hands(work), count, inherit_numpy
        self._processes: list[Process] = []
        self._has_begun = self._is_in_a_pass = False
        self._may_leave = usable_cores() > 1
        self._seconds = float("inf")  # of the quickest item so far
        self._items_in_a_pass = 0
        self._witness: Witness | None = None
        run.closers.append(self._dismiss)

    def map(self, items: Iterable[Any], length: int = 0) -> Iterator[Any]:
        """One pass, of `length` items if that is known."""
        if self._is_in_a_pass:  # the last was cut short, at an item that depends on how far we had read ahead
            self._dismiss()
            self._hands.states = self._hands.states and self._new_states(inherit_numpy=False)
        self._is_in_a_pass, self._items_in_a_pass = True, length or self._items_in_a_pass
        (items, must_be_steady), given = peeked(items), 0
        for result in self._results(zip(itertools.cycle(range(self._count)), items), must_be_steady):
            given += 1
            yield result
        self._is_in_a_pass, self._items_in_a_pass = False, given

    def _results(self, dealt: Iterator[Dealt], must_be_steady: bool) -> Iterator[Any]:
        # The trial ends before a row is given, while this is still the training thread and so may fork.
        tried, error = ([], None) if self._has_begun else next(chunks(self._trial(dealt), _ROWS_TIMED + 1))
        if not error:
            self._hire(0)
        yield from tried
        if error:
            raise error
        spent = 0.0
        while not (self._processes or must_be_steady) and (one := next(dealt, None)):
            yield self._here(one)
            spent += self._seconds
            self._hire(spent)
        if must_be_steady:
            yield from self._in_blocks(dealt, STEADY_CHUNK * self._count)
        elif self._processes:
            each = max(1, round(_TASK_SECONDS / self._seconds * len(self._processes) / self._count))
            yield from self._in_blocks(dealt, each * self._count)

    def _here(self, dealt: Dealt) -> Any:
        return self._hands.do(dealt[0], [dealt[1]])[0]

    def _new_states(self, inherit_numpy: bool) -> dict[int, Generators]:
        return dict(enumerate(generators.for_workers(self._count, inherit_numpy)))

    # Deciding

    def _trial(self, dealt: Iterator[Dealt]) -> Iterator[Any]:
        """The first items show whether the work draws, how long it takes, and whether it changes what it holds."""
        self._has_begun, before = True, None
        for number, one in enumerate(itertools.islice(dealt, _ROWS_TIMED)):
            given, start = (copy.deepcopy(one), dict(self._hands.states)), time.perf_counter()
            result = self._here(one) if number else self._first(one)
            self._seconds = min(self._seconds, time.perf_counter() - start)
            self._may_leave = self._may_leave and self._seconds >= _WORTH_SENDING
            if self._may_leave and number:  # the first may fill caches
                self._witness = Witness(*given, copy.deepcopy(result))
                before = self._look(self._witness, before)
            yield result

    def _first(self, one: Dealt) -> Any:
        if self._run.is_reading_ahead():  # training may draw at any moment, so the generators cannot be swapped
            return self._here(one)
        with generators.kept():
            states = self._hands.states = self._new_states(self._inherit_numpy)
            before = states[0]
            result = self._here(one)
        if states[0] == before:
            self._hands.states = {}
        else:
            self._run.swaps_generators = True
            if not config.is_seeded():
                generators.entropy()  # taken for good this time, so that the next iterator differs
        return result

    def _look(self, witness: Witness, before: bytes | None) -> bytes | None:
        try:
            if not before:
                snapshots.fingerprint(self._hands.work)  # the first pickling leaves notes on classes
            after = snapshots.fingerprint(self._hands.work)
            if before and before != after:
                self._stay("it changes what it holds")
            if self._seconds < _WORTH_SENDING + _FOR_A_BYTE * len(pickle.dumps((witness.dealt, witness.result))):
                self._stay("its rows are quicker to make than to send")
        except Exception as error:  # noqa: BLE001
            self._stay(error)
            return None
        return after

    def _stay(self, reason: object) -> None:
        log.info("a Python source or function runs without worker processes: %s", reason)
        self._may_leave = False
        self._dismiss()

    def _hire(self, spent: float) -> None:
        """Start the processes, if the pass is long enough to pay for them."""
        if self._processes or not self._may_leave or not self._witness:
            return
        seconds, size = max(spent, self._seconds * self._items_in_a_pass), min(self._count, usable_cores())
        try:
            # A fork beside the training thread could catch BLAS in the middle of a product.
            if can_fork() and not self._run.is_reading_ahead():
                if seconds >= _WORTH_A_FORK or not self._items_in_a_pass:
                    self._processes.extend(Process.forked(self._hands.answer) for _ in range(size))
            elif seconds >= _WORTH_AN_INTERPRETER:
                answer = snapshots.packed(self._hands.proven_by(self._witness).answer)
                self._processes.extend(Process.spawned(answer) for _ in range(size))
        except Exception as error:  # noqa: BLE001
            self._stay(error)
        if self._run.stopped:  # meanwhile, by another thread
            self._dismiss()

    def _dismiss(self) -> None:
        processes, self._processes = self._processes, []
        for process in processes:
            process.end()

    # Sharing out

    def _in_blocks(self, dealt: Iterator[Dealt], length: int) -> Iterator[Any]:
        processes = self._processes
        if processes and not self._hands.states:  # then any process may take any item
            dealt = zip(itertools.cycle(range(len(processes))), (item for _, item in dealt))
        sent: collections.deque[tuple[list[Dealt], Exception | None]] = collections.deque()
        for block, error in chunks(dealt, length):
            for number, process in enumerate(processes):
                task = collections.defaultdict(list)
                for worker, item in block:
                    if worker % len(processes) == number:
                        task[worker].append(item)
                process.send(task)
            sent.append((block, error))
            if len(sent) > _BLOCKS_AHEAD:
                yield from self._finished(processes, *sent.popleft())
        while sent:
            yield from self._finished(processes, *sent.popleft())

    def _finished(self, processes: list[Process], block: list[Dealt], error: Exception | None) -> Iterator[Any]:
        """The results of a block. Unless every process has done its part, all of it is done here."""
        replies = self._replies(processes, len(block)) if processes and processes is self._processes else []
        if replies:
            results = {}
            for (by_worker, states), printed in replies:
                results.update({worker: iter(own) for worker, own in by_worker.items()})
                self._hands.states.update(states)
                if printed:
                    sys.stdout.write(printed)
            yield from (next(results[worker]) for worker, _ in block)
        else:
            yield from map(self._here, self._run.watched(block))
        if error:
            raise error

    def _replies(self, processes: list[Process], length: int) -> list[Any]:
        self._run.require_own_threads()
        deadline = time.monotonic() + _PATIENCE_SECONDS + 100 * length * self._seconds
        replies: list[Any] = []
        while len(replies) < len(processes) and all(replies) and time.monotonic() < deadline:
            try:
                replies.append(processes[len(replies)].replies.get(timeout=0.1))  # Windows lets Ctrl-C in between
            except queue.Empty:
                continue
        if len(replies) == len(processes) and all(replies):
            return replies
        self._stay("a worker failed, hung or changed what it holds")
        return []
