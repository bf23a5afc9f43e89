"""The threads of one iterator.

One thread pulls rows through the whole pipeline, ahead of training, so the user's code sees them singly and in
order. It hands the heavy work of msops's own readers and transforms to a pool.
"""

from __future__ import annotations

import collections
import itertools
import os
import pickle
import random
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from ..core.tuning.cores import usable_cores
from . import config

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_A_THREAD = 3e-4  # seconds for a row; below this, threads only fight over the GIL
_TASK_SECONDS = 5e-3
_ROWS_TIMED = 4
_MOST_BYTES_AHEAD = 256 * 2**20
_clock = time.perf_counter if os.name == "nt" else time.thread_time  # Windows counts a thread's time in 16 ms ticks


class Stopped(BaseException):
    """Unwinds the thread of a pipeline whose iterator is gone."""


class Run:
    """What the steps of one iterator share. In `lockstep`, no row is made before it is asked for."""

    def __init__(self, lockstep: bool, has_epochs: bool = True) -> None:
        self.lockstep, self.has_epochs = lockstep, has_epochs  # a pass that answers a query is no epoch
        self.stopped = False
        self.listeners: list[Any] = []  # told of `epoch_begin` and `epoch_end`
        self._pool: ThreadPoolExecutor | None = None
        self._thread: threading.Thread | None = None
        self._changed, self._process = threading.Condition(), os.getpid()

    def watched(self, items: Iterable[Item]) -> Iterator[Item]:
        """Sources yield through this, so that even a step which is filling a large buffer stops at once."""
        for item in items:
            if self.stopped:
                raise Stopped
            yield item

    def spread(self, work: Callable[[Item], Result], items: Iterable[Item], workers: int | None) -> Iterator[Result]:
        """`map(work, items)`, on the pool if the first few items show that it pays."""
        items, seconds = iter(items), _TASK_SECONDS
        for item in itertools.islice(items, _ROWS_TIMED):
            start = _clock()
            result = work(item)
            seconds = min(seconds, _clock() - start)
            yield result
        workers = min(workers or config.get_num_parallel_workers(), usable_cores())
        if self.lockstep or workers == 1 or seconds < _WORTH_A_THREAD:
            yield from map(work, items)
        else:
            yield from self._on_pool(work, _chunks(items, round(_TASK_SECONDS / seconds)), workers)

    def _on_pool(
        self, work: Callable[[Item], Result], chunks: Iterator[tuple[list[Item], Exception | None]], workers: int
    ) -> Iterator[Result]:
        def attempt(chunk: list[Item], error: Exception | None) -> tuple[list[Result], Exception | None]:
            results, own_error = next(_chunks(map(work, chunk), len(chunk) + 1), ([], None))
            return results, own_error or error

        def finished(task: Future[tuple[list[Result], Exception | None]]) -> Iterator[Result]:
            self._require_own_threads()
            results, error = task.result()
            yield from results
            if error:
                raise error

        tasks: collections.deque[Future[Any]] = collections.deque()
        for chunk, error in chunks:
            pool = self._pool = self._pool or ThreadPoolExecutor(usable_cores(), "msops-dataset")
            tasks.append(pool.submit(attempt, chunk, error))
            if len(tasks) > 2 * workers:
                yield from finished(tasks.popleft())
        while tasks:
            yield from finished(tasks.popleft())

    def ahead(self, rows: Iterator[Any]) -> Generator[Any, None, None]:
        """The rows of one epoch, made on another thread.

        If the first row drew from `random` or `np.random` under a seed, they are made on this one: a race with the
        training loop for those generators would not be repeatable.
        """
        self._process = os.getpid()  # a fork may go on with the next epoch
        try:
            before = _global_random_state()
            first = list(itertools.islice(rows, 1))
            if not self.lockstep and first and before == _global_random_state():
                yield from self._from_thread(first.pop(), rows)
            else:
                yield from itertools.chain(first, rows)
        finally:
            self._release_pool()

    def _from_thread(self, first: Any, rows: Iterator[Any]) -> Iterator[Any]:
        ready = collections.deque([first])  # rows, then None or an error
        row_bytes = sum(column.nbytes for column in first)
        room = max(1, min(config.get_prefetch_size(), _MOST_BYTES_AHEAD // max(row_bytes, 1)))

        def put(item: Any) -> None:
            with self._changed:
                self._changed.wait_for(lambda: len(ready) < room or self.stopped)
                ready.append(item)
                self._changed.notify_all()

        def produce() -> None:
            try:
                for row in self.watched(rows):
                    put(row)
                put(None)
            except BaseException as error:  # noqa: BLE001
                put(error)

        self._thread = threading.Thread(target=produce, name="msops-dataset", daemon=True)
        self._thread.start()
        while True:
            self._require_own_threads()
            with self._changed:
                while not ready:
                    self._changed.wait(0.1)  # on Windows, only a timed wait lets Ctrl-C in
                item = ready.popleft()
                self._changed.notify_all()
            if item is None:
                self._thread.join()
                return
            if isinstance(item, BaseException):
                raise item
            yield item

    def _require_own_threads(self) -> None:
        if os.getpid() != self._process:
            raise RuntimeError("this iterator's threads stayed behind at a fork; make a new iterator in the child")

    def _release_pool(self) -> None:
        pool, self._pool = self._pool, None
        if pool and os.getpid() == self._process:  # no task is cancelled, since another may be waiting for its rows
            pool.shutdown(wait=not threading.current_thread().name.startswith("msops-dataset"))

    def stop(self) -> None:
        """End the threads. One that is stuck in the user's code is not waited for; it ends when that returns."""
        if os.getpid() != self._process:  # a fork has none of them, but may have a lock that one of them held
            return
        with self._changed:
            self.stopped = True
            self._changed.notify_all()
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join(0.25)
        self._release_pool()


def _chunks(items: Iterator[Item], size: int) -> Iterator[tuple[list[Item], Exception | None]]:
    """Lists of items. An error travels with the items before it, so that those are still delivered."""
    chunk: list[Item] = []
    try:
        for item in items:
            chunk.append(item)
            if len(chunk) == size:
                yield chunk, None
                chunk = []
    except Exception as error:  # noqa: BLE001
        yield chunk, error
    else:
        yield chunk, None


def _global_random_state() -> bytes | None:
    return pickle.dumps((random.getstate(), np.random.get_state())) if config.is_seeded() else None
