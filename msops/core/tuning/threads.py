"""Running the pieces of one kernel on all cores. NumPy releases the GIL in its loops, so threads will do.

BLAS's own threads keep spinning after a product, and would take the cores from ours. So BLAS is held to one thread
while pieces run, and large products are cut into pieces too.
"""

from __future__ import annotations

import functools
import operator
import threading
from collections import deque
from collections.abc import Callable, Sequence
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

import numpy as np

from ..forks import after_fork
from .blas import one_blas_thread
from .cores import usable_cores

Piece = TypeVar("Piece")


class _Thread(threading.local):
    #: Whether it is working on one of several pieces. Whatever that piece calls must not be shared out again.
    is_in_a_piece = False


this_thread = _Thread()


class Team:
    """The calling thread and its assistants."""

    def __init__(self) -> None:
        self.start_afresh()

    @property
    def size(self) -> int:
        """As many threads in all as BLAS is allowed just now, if there are cores for them."""
        return min(one_blas_thread.limit(), usable_cores())

    def start_afresh(self) -> None:
        self.busy = threading.Lock()
        self.offers: SimpleQueue[tuple[Callable[[], None], SimpleQueue[None]]] = SimpleQueue()
        self.assistants = 0

    def run(self, work: Callable[[], None], threads: int) -> None:
        """Call `work` here, and offer it to assistants meanwhile, unless another caller has them. It must not raise."""
        if threads < 2 or not self.busy.acquire(blocking=False):
            return work()
        try:
            finished = self._offer(work, threads - 1)
            work()
            for _ in range(threads - 1):
                try:
                    self.offers.get_nowait()  # on a busy machine nobody may have taken it yet
                except Empty:
                    finished.get()
        finally:
            self.busy.release()

    def _offer(self, work: Callable[[], None], count: int) -> SimpleQueue[None]:
        while self.assistants < count:
            threading.Thread(target=self._assist, name="msops kernels", daemon=True).start()
            self.assistants += 1
        finished: SimpleQueue[None] = SimpleQueue()
        for _ in range(count):
            self.offers.put((work, finished))
        return finished

    def _assist(self) -> None:
        np.seterr(all="ignore")
        while True:
            work, finished = self.offers.get()
            work()
            del work  # an array that it still held would be copied by the next write: see `Tensor.writable`
            finished.put(None)


team = Team()
after_fork(team.start_afresh)
after_fork(one_blas_thread.start_afresh)


def each(function: Callable[[Piece], Any], pieces: Sequence[Piece]) -> list[Any]:
    """`[function(piece) for piece in pieces]`, in any order. A lone piece may itself share out its work."""
    if len(pieces) < 2 or this_thread.is_in_a_piece:
        return [*map(function, pieces)]
    waiting = deque(enumerate(pieces))
    results: list[Any] = [None] * len(pieces)
    errors: list[BaseException] = []

    def work() -> None:
        try:
            this_thread.is_in_a_piece = True
            while job := _taken(waiting):
                number, piece = job
                results[number] = function(piece)
        except BaseException as error:  # noqa: BLE001  (it is raised again below, once every thread has stopped)
            errors.append(error)
            waiting.clear()
        finally:
            this_thread.is_in_a_piece = False

    with one_blas_thread:
        team.run(work, min(team.size, len(pieces)))
    if errors:
        raise errors.pop(0)
    return results


def _taken(waiting: deque[Piece]) -> Piece | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def total(function: Callable[[Piece], np.ndarray], pieces: Sequence[Piece]) -> np.ndarray:
    """The sum of the new arrays that `function` gives. They are added in a fixed order, so that runs repeat exactly."""
    if len(pieces) == 1:
        return function(pieces[0])

    def subtotal(some: Sequence[Piece]) -> np.ndarray:
        return functools.reduce(operator.iadd, map(function, some))

    threads = min(team.size, len(pieces))
    shares = [pieces[first::threads] for first in range(threads)]
    return functools.reduce(operator.iadd, each(subtotal, shares))
