"""The user's code and all that it holds, as a pickle: to send to a new interpreter, or to see whether it changed."""

from __future__ import annotations

import functools
import hashlib
import importlib
import io
import itertools
import os
import sys
import threading
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np

_MOST_BYTES = 2**28  # each worker would need a copy
_LONG, _SAMPLE, _LARGE_ARRAY = 1000, 4, 2**20
_LIBRARY_FOLDERS = os.path.dirname(os.__file__) + os.sep, "site-packages", "dist-packages"
_registry_lock = threading.Lock()


class _Whole(cloudpickle.Pickler):
    """It takes the script's own modules by value, so that none is imported again and their globals come along."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []
        self.size = 0
        super().__init__(self)

    def write(self, piece: Any) -> None:
        self.pieces.append(bytes(piece))
        self.size += len(self.pieces[-1])
        self._require_room(0)

    def _require_room(self, size: int) -> None:
        if self.size + size > _MOST_BYTES:
            raise TypeError("it holds too much data to copy")

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, io.IOBase) and thing not in (sys.stdout, sys.stderr):
            raise TypeError("it holds an open file, whose position the workers would share")
        if isinstance(thing, ModuleType) and type(thing) is not ModuleType:  # such as those of `mindspore`
            return importlib.import_module, (thing.__name__,)
        if isinstance(thing, np.ndarray):
            self._require_room(thing.nbytes)
        return super().reducer_override(thing)

    def of(self, thing: Any) -> bytes:
        with _registry_lock:
            registered = cloudpickle.list_registry_pickle_by_value()
            added = [module for module in _own_modules(len(sys.modules)) if module.__name__ not in registered]
            try:
                for module in added:
                    cloudpickle.register_pickle_by_value(module)
                self.dump(thing)
            finally:
                for name in cloudpickle.list_registry_pickle_by_value() - registered:
                    cloudpickle.unregister_pickle_by_value(sys.modules[name])
        return b"".join(self.pieces)


class _Abridged(_Whole):
    """Of bulk data it takes only the size and a sample, so that a large data set costs no more than a small one."""

    def persistent_id(self, thing: Any) -> Any:
        if thing is sys.stdout or thing is sys.stderr:
            return "a standard stream"
        if isinstance(thing, np.ndarray) and thing.nbytes > _LARGE_ARRAY:
            return thing.shape
        if isinstance(thing, (list, tuple, dict, set, bytes, str)) and len(thing) > _LONG:
            items = thing.items() if isinstance(thing, dict) else thing
            return len(thing), *itertools.islice(items, _SAMPLE)
        return None


def packed(thing: Any) -> bytes:
    return _Whole().of(thing)


def fingerprint(thing: Any) -> bytes:
    """It raises for what belongs to this process alone, such as a file, a connection or a lock."""
    return hashlib.sha256(_Abridged().of(thing)).digest()


@functools.lru_cache(1)
def _own_modules(_count: int) -> list[ModuleType]:
    """Those that are no library's. They are listed again when the count of all modules changes."""
    found = []
    for name, module in list(sys.modules.items()):
        if type(module) is ModuleType and module.__name__ == name and name.split(".")[0] not in ("msops", "mindspore"):
            file = vars(module).get("__file__") or ""
            if file.endswith(".py") and not any(folder in file for folder in _LIBRARY_FOLDERS):
                found.append(module)
    return found
