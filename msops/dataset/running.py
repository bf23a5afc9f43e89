"""The threads of one iterator.

One thread pulls rows through the whole pipeline, ahead of training, so the user's code sees them singly and in
order. It hands the heavy work of msops's own readers and transforms to a pool. The user's goes to `workers`.
"""

from __future__ import annotations

import collections
import functools
import itertools
import os
import pickle
import random
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from ..core.tuning.cores import usable_cores
from . import config

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_A_THREAD = 3e-4  # seconds for a row; below this, threads only fight over the GIL
_TASK_SECONDS = 5e-3
_ROWS_TIMED = 4
STEADY_CHUNK = 2  # rows, where timing must not decide how far a step reads ahead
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
        self.closers: list[Callable[[], None]] = []  # called at the end of each epoch, however it ends
        self.swaps_generators = False  # whether a step puts its own states into `random` and `np.random`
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
        (items, must_be_steady), seconds = peeked(items), _TASK_SECONDS
        for item in itertools.islice(items, _ROWS_TIMED):
            start = _clock()
            result = work(item)
            seconds = min(seconds, _clock() - start)
            yield result
        workers = workers or config.get_num_parallel_workers()
        threads = 1 if seconds < _WORTH_A_THREAD else min(workers, usable_cores())
        if self.lockstep or workers == 1 or (threads == 1 and not must_be_steady):
            yield from map(work, items)
        elif must_be_steady:
            yield from self._on_pool(work, chunks(items, STEADY_CHUNK), 2 * workers, is_inline=threads == 1)
        else:
            yield from self._on_pool(work, chunks(items, round(_TASK_SECONDS / seconds)), 2 * threads)

    def _on_pool(
        self,
        work: Callable[[Item], Result],
        pieces: Iterator[tuple[list[Item], Exception | None]],
        ahead: int,
        is_inline: bool = False,
    ) -> Iterator[Result]:
        def attempt(chunk: list[Item], error: Exception | None) -> tuple[list[Result], Exception | None]:
            results, own_error = next(chunks(map(work, chunk), len(chunk) + 1), ([], None))
            return results, own_error or error

        def finished(task: Callable[[], tuple[list[Result], Exception | None]]) -> Iterator[Result]:
            self.require_own_threads()
            results, error = task()
            yield from results
            if error:
                raise error

        tasks: collections.deque[Callable[[], Any]] = collections.deque()
        for chunk, error in pieces:
            if is_inline:
                tasks.append(functools.partial(attempt, chunk, error))
            else:
                pool = self._pool = self._pool or ThreadPoolExecutor(usable_cores(), "msops-dataset")
                tasks.append(pool.submit(attempt, chunk, error).result)
            if len(tasks) > ahead:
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
            first = collections.deque(itertools.islice(rows, 1))
            if not (self.lockstep or self.swaps_generators) and first and before == _global_random_state():
                yield from self._from_thread(first, rows)
            else:
                yield from itertools.chain(first, rows)
        finally:
            self._release_workers()

    def is_reading_ahead(self) -> bool:
        """Whether this thread runs beside the training loop, for this iterator or for one that reads it."""
        return threading.current_thread().name.startswith("msops-dataset")

    def _from_thread(self, ready: collections.deque[Any], rows: Iterator[Any]) -> Iterator[Any]:
        """`ready` has the first row, and gets the others, then None or an error.

        No variable may still hold a row that was given, or `asnumpy` would have to copy it.
        """
        row_bytes = sum(column.nbytes for column in ready[0])
        room = max(1, min(config.get_prefetch_size(), _MOST_BYTES_AHEAD // max(row_bytes, 1)))

        def put(item: Any) -> bool:
            with self._changed:
                while len(ready) >= room and not self.stopped:
                    self._changed.wait()
                ready.append(item)
                self._changed.notify_all()
            return item is not None

        def produce() -> None:
            try:
                while put(next(rows, None)):
                    if self.stopped:
                        raise Stopped
            except BaseException as error:  # noqa: BLE001
                put(error)

        def take() -> Any:
            self.require_own_threads()
            with self._changed:
                while not ready:
                    self._changed.wait(0.1)  # on Windows, only a timed wait lets Ctrl-C in
                item = ready.popleft()
                if len(ready) <= room // 2:  # waking the other thread costs more than a small row
                    self._changed.notify_all()
            if isinstance(item, BaseException):
                raise item
            return item

        self._thread = threading.Thread(target=produce, name="msops-dataset", daemon=True)
        self._thread.start()
        yield from iter(take, None)
        self._thread.join()

    def require_own_threads(self) -> None:
        if os.getpid() != self._process:
            raise RuntimeError("this iterator's threads stayed behind at a fork; make a new iterator in the child")

    def _release_workers(self) -> None:
        pool, self._pool = self._pool, None
        if os.getpid() != self._process:
            return
        for close in self.closers:
            close()
        if pool:  # no task is cancelled, since another may be waiting for its rows
            pool.shutdown(wait=not self.is_reading_ahead())

    def stop(self) -> None:
        """End the threads. One that is stuck in the user's code is not waited for; it ends when that returns."""
        if os.getpid() != self._process:  # a fork has none of them, but may have a lock that one of them held
            return
        with self._changed:
            self.stopped = True
            self._changed.notify_all()
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join(0.25)
        self._release_workers()


def chunks(items: Iterator[Item], size: int) -> Iterator[tuple[list[Item], Exception | None]]:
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


def peeked(items: Iterable[Item]) -> tuple[Iterator[Item], bool]:
    """The items, and whether the first drew from `random` or `np.random` under a seed.

    If so, how far they are read ahead decides which numbers they leave to later steps and to training.
    """
    items, before = iter(items), _global_random_state()
    first = list(itertools.islice(items, 1))
    return itertools.chain(first, items), before != _global_random_state()


def _global_random_state() -> bytes | None:
    return pickle.dumps((random.getstate(), np.random.get_state())) if config.is_seeded() else None
