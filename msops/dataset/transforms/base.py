"""The base of every transform, and its source of randomness."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...core.kinship import Kin
from ...core.random import seed as seeds
from .. import config
from ..recorded import Recorded
from ..rows import from_user, to_user

__all__ = ["PyTensorOperation", "TensorOperation", "not_random"]


class _Current(threading.local):
    row: drawing_for | None = None


_current = _Current()


class drawing_for:
    """Inside this block, random transforms draw from streams that depend on `key` alone, and on no thread's timing."""

    def __init__(self, *key: int) -> None:
        self.key = key
        self.streams: dict[str, np.random.Generator] = {}

    def __enter__(self) -> None:
        self.outer, _current.row = _current.row, self

    def __exit__(self, *error: Any) -> None:
        _current.row = self.outer


class Transform(Recorded, metaclass=Kin):
    """A function from columns to columns. A subclass defines `apply`, which may run on several threads at once."""

    @classmethod
    def _is_public(cls) -> bool:
        is_a_transform_of_ours = cls.__module__.startswith("msops.") and not cls.__name__.endswith("TensorOperation")
        return is_a_transform_of_ours and cls.__name__ in getattr(sys.modules[cls.__module__], "__all__", ())

    def apply(self, *columns: Any) -> Any:
        """One result, or a tuple of them. It must not write to its arguments."""
        raise NotImplementedError(f"{type(self).__name__} must define __call__")

    def run(self, *columns: Any) -> Any:
        """`apply`, as a pipeline or another transform calls it."""
        return self.apply(*columns)

    def __call__(self, *columns: Any) -> Any:
        return self.run(*columns)

    def parts(self) -> Sequence[Callable[..., Any]]:
        """The transforms or functions that this one calls."""
        return ()

    @property
    def rng(self) -> np.random.Generator:
        """The generator for this kind of transform and the present row.

        Under a seed, two maps of one kind draw alike, as in MindSpore, so an image and its mask get the same crop.
        """
        kind, row = type(self).__name__, _current.row
        if row is None:
            return seeds.data_stream(kind, config.draw_seed())
        if kind not in row.streams:
            row.streams[kind] = np.random.default_rng([*row.key, *kind.encode()])
        return row.streams[kind]


class TensorOperation(Transform):
    """A transform that MindSpore ran in C++: `apply` gets arrays, whatever it is called with."""

    def run(self, *columns: Any) -> Any:
        return self.apply(*(column if _is_ready(column) else from_user(column) for column in columns))

    def __call__(self, *columns: Any) -> Any:
        results = self.run(*map(from_user, columns))
        arrays = [np.array(result, order="C") for result in _as_tuple(results)]
        return arrays[0] if len(arrays) == 1 else tuple(arrays)


class PyTensorOperation(Transform):
    """A transform that MindSpore ran in Python: `apply` gets what it is called with, such as a Pillow image."""


def not_random(function: Any) -> Any:
    """Marked a function as safe to cache."""
    function.random = False
    return function


def _is_ready(column: Any) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind in "biufU"


def _as_tuple(results: Any) -> tuple[Any, ...]:
    return results if isinstance(results, tuple) else (results,)


def _is_ours(operation: Any) -> bool:
    return isinstance(operation, Transform) and type(operation).__module__.startswith("msops.")


def is_builtin(operation: Any) -> bool:
    """Whether it runs none of the user's code, and so may run on any thread, in any order."""
    return _is_ours(operation) and all(map(is_builtin, operation.parts()))


def run_in_turn(operations: Sequence[Callable[..., Any]], columns: Sequence[Any]) -> tuple[Any, ...]:
    """Give each operation the results of the one before."""
    for operation in operations:
        if _is_ours(operation):
            results = operation.run(*columns)  # type: ignore[attr-defined]
        else:
            results = operation(*(to_user(one) if isinstance(one, np.ndarray) else one for one in columns))
        columns = _as_tuple(results)
    return tuple(columns)
