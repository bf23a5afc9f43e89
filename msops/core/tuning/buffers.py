"""Large arrays, made in memory that an earlier step has left.

The C library hands a step's memory back to the system as the step ends, and the next one faults every page in again.
So the kernels' large results are views of buffers that are kept here. A buffer is free once nothing else refers to it.
"""

from __future__ import annotations

import bisect
import math
import sys
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..forks import after_fork

#: Bytes. The C library reuses smaller blocks by itself, and for larger ones NumPy's huge pages make faults few.
SMALLEST, LARGEST = 1 << 18, 1 << 25
MOST_BYTES = 1 << 28


class _Pool:
    def __init__(self) -> None:
        self.start_afresh()

    def start_afresh(self) -> None:
        self.lock = threading.Lock()
        self.buffers: list[np.ndarray] = []  # by size
        self.size = 0

    def take(self, size: int) -> np.ndarray:
        """So many bytes, from a free buffer of at most twice that."""
        if not self.lock.acquire(blocking=False):
            return np.empty(size, np.uint8)
        try:
            first, last = (bisect.bisect(self.buffers, limit, key=len) for limit in (size - 1, 2 * size))
            for index in range(first, last):
                if self._is_free(index):
                    return self.buffers[index][:size]
            if self.size + size > MOST_BYTES:  # the sizes in use have changed, or they are too many
                self.buffers = [self.buffers[index] for index in range(len(self.buffers)) if not self._is_free(index)]
                self.size = sum(map(len, self.buffers))
            buffer = np.empty(size, np.uint8)
            if self.size + size <= MOST_BYTES:
                bisect.insort(self.buffers, buffer, key=len)
                self.size += size
            return buffer
        finally:
            self.lock.release()

    def _is_free(self, index: int) -> bool:
        return sys.getrefcount(self.buffers[index]) == _ONLY_LISTED


_pool = _Pool()
after_fork(_pool.start_afresh)
_sample = [np.empty(0)]
_ONLY_LISTED = sys.getrefcount(_sample[0])  # measured, since the interpreter's own references vary


def empty(shape: Sequence[int], dtype: Any) -> np.ndarray:
    """`np.empty`."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    return _pool.take(size).view(dtype).reshape(shape) if SMALLEST <= size <= LARGEST else np.empty(shape, dtype)


def empty_like(x: np.ndarray, dtype: Any = None) -> np.ndarray:
    """`np.empty_like`, which keeps the order of the axes in memory."""
    if x.nbytes < SMALLEST:
        return np.empty_like(x, dtype)
    order = sorted(range(x.ndim), key=lambda axis: -abs(x.strides[axis]))
    return empty([x.shape[axis] for axis in order], dtype or x.dtype).transpose(np.argsort(order))
