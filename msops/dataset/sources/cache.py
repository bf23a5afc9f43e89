"""DatasetCache: where rows are kept."""

from __future__ import annotations

import pickle
import tempfile
import threading
import weakref
from types import SimpleNamespace
from typing import Any

from ...core.checks import NonNegativeInt, checked
from ..recorded import Recorded
from ..rows import Row

__all__ = ["DatasetCache"]


class DatasetCache(Recorded):
    """Keeps rows: up to `size` MiB in memory, or all for 0, and past that in a temporary file.

    There is no server, so the arguments that addressed and tuned one change nothing.
    """

    @checked
    def __init__(
        self, session_id: int | None = None, size: NonNegativeInt = 0, spilling: bool = False, *_: Any, **__: Any
    ) -> None:
        self.session_id, self.size, self.spilling = session_id, size, spilling
        self._file = tempfile.SpooledTemporaryFile(size * 2**20)  # noqa: SIM115
        self._lock, self._rows, self._bytes = threading.Lock(), 0, 0
        weakref.finalize(self, self._file.close)

    def put(self, row: Row) -> int:
        """Keep a copy of the row, and return the place at which `get` finds it."""
        with self._lock:
            place = self._file.seek(self._bytes)
            pickle.dump(row, self._file)
            self._rows, self._bytes = self._rows + 1, self._file.tell()
            return place

    def get(self, place: int) -> Row:
        with self._lock:
            self._file.seek(place)
            return pickle.load(self._file)

    def get_stat(self) -> SimpleNamespace:
        """The rows in memory and on disk, and their average size in bytes."""
        on_disk = self._rows if 0 < self.size * 2**20 < self._bytes else 0
        average = self._bytes // max(self._rows, 1)
        return SimpleNamespace(num_mem_cached=self._rows - on_disk, num_disk_cached=on_disk, avg_cache_sz=average)

    GetStat = get_stat

    def __deepcopy__(self, memo: Any) -> DatasetCache:
        return self
