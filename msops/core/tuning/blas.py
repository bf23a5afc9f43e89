"""The threads of NumPy's OpenBLAS. Another BLAS counts as having one thread, and is left to itself."""

from __future__ import annotations

import functools
import os
import threading
from typing import Any

import numpy as np


@functools.cache
def _libraries() -> list[Any]:
    """The wheels of SciPy and OpenCV bring an OpenBLAS each, so NumPy's is told by its folder, if it has its own."""
    from threadpoolctl import ThreadpoolController

    loaded = ThreadpoolController().select(internal_api="openblas").lib_controllers
    folder = os.path.dirname(os.path.realpath(np.__file__))  # or beside it, "numpy.libs"
    return [library for library in loaded if library.filepath.startswith(folder)] or loaded


def _counts() -> list[int]:
    return [library.num_threads for library in _libraries()]


def _set(counts: list[int]) -> None:
    for library, count in zip(_libraries(), counts):
        library.set_num_threads(count)
        # Later releases of threadpoolctl would ignore the limits of every other thread from here on.
        getattr(library, "clear_controlling_thread", lambda: None)()


class OneBlasThread:
    """A `with` block that holds BLAS to one thread. Several threads may be in it at once."""

    def __init__(self) -> None:
        self.lock, self.depth = threading.Lock(), 0
        self.lowered_from: list[int] = []

    def limit(self) -> int:
        """How many threads the user allows BLAS just now, by the environment or through threadpoolctl."""
        _libraries()  # its import must not happen under the lock
        with self.lock:
            return min(self.lowered_from or _counts(), default=1)

    def __enter__(self) -> None:
        _libraries()
        with self.lock:
            if not self.depth and max(counts := _counts(), default=1) > 1:
                self.lowered_from = counts
                _set([1] * len(counts))
            self.depth += 1

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.depth -= 1
            if not self.depth:
                self._restore()

    def _restore(self) -> None:
        if self.lowered_from:
            _set(self.lowered_from)
            self.lowered_from = []

    def start_afresh(self) -> None:
        """In a forked child, where the threads that were in the block will never leave it."""
        self.lock, self.depth = threading.Lock(), 0
        self._restore()


one_blas_thread = OneBlasThread()
