"""Two settings of the libraries under NumPy, which it does not offer itself. They change speed and no result."""

from __future__ import annotations

import ctypes
import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # of glibc's mallopt


class BlasThreads:
    """How many threads NumPy's OpenBLAS uses. Another BLAS counts as having one, and is left to itself."""

    def __init__(self) -> None:
        self.get: Callable[[], int] = lambda: 1
        self.set: Callable[[int], None] = lambda count: None
        for library in _libraries_of_numpy():
            for name in ("scipy_openblas_{}64_", "openblas_{}64_", "scipy_openblas_{}", "openblas_{}"):
                if hasattr(library, name.format("set_num_threads")):
                    self.get, self.set = (library[name.format(f"{verb}_num_threads")] for verb in ("get", "set"))
                    return


def _libraries_of_numpy() -> Iterator[ctypes.PyDLL]:
    """A symbol is found through the module that links it, except on Windows, where the wheel's DLL must be named."""
    bundled = Path(np.__file__).parent.with_suffix(".libs").glob("*openblas*.dll")
    for path in (np.linalg._umath_linalg.__file__, *bundled):  # type: ignore[attr-defined]
        with suppress(OSError):
            yield ctypes.PyDLL(str(path))


@functools.cache
def keep_freed_memory() -> None:
    """glibc hands large arrays back to the system when they are freed, and the next step faults every page in again."""
    allocator = ctypes.CDLL(None) if sys.platform == "linux" else None
    if allocator and hasattr(allocator, "gnu_get_libc_version"):
        allocator.mallopt(_MMAP_THRESHOLD, 1 << 25)
        allocator.mallopt(_TRIM_THRESHOLD, 1 << 30)
