"""The base of every transform, and its source of randomness."""

from __future__ import annotations

import copy
import random
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ...core.kinship import Kin
from ...core.random import seed as seeds
from ...core.random.engines import Engine, Twister, Unmatched
from ...core.settings import differences
from .. import config
from ..recorded import Recorded
from ..rows import from_user, to_user
from .seams import ExecutesPython

__all__ = ["PyTensorOperation", "TensorOperation", "not_random"]


class _Current(threading.local):
    row: drawing_for | None = None


_current = _Current()


class drawing_for:
    """Inside this block, a transform's `rng` depends on `key` alone."""

    def __init__(self, *key: int) -> None:
        self.key = key
        self.streams: dict[str, np.random.Generator] = {}

    def __enter__(self) -> None:
        self.outer, _current.row = _current.row, self

    def __exit__(self, *error: Any) -> None:
        _current.row = self.outer


class Transform(Recorded, ExecutesPython, metaclass=Kin):
    """A function from columns to columns. A subclass defines `apply`, which may run on several threads at once."""

    is_random = False  # whether it calls `draws`
    #: Whether MindSpore ran it in Python, or else in C++. With None, it did so for a Pillow image.
    in_python: bool | None = False
    restarts = False  # whether each direct call starts from the seed again, in every release
    _is_started = False
    _seed: int | None = None
    _engine: Engine | None = None
    _for_direct_calls: Transform | None = None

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

    def replace_parts(self, parts: list[Callable[..., Any]]) -> None:
        """Take started copies in place of the `parts`, if C++ called those itself."""

    def joined(self, following: Any) -> Transform | None:
        """One transform that gives exactly what this and the `following` do, in less time; if there is one."""
        return None

    def started(self, seed: int | None) -> Any:
        """A copy with a generator of its own, like the object that MindSpore built in C++ to do the work."""
        twin = copy.copy(self)
        twin._is_started, twin._seed, twin._engine = True, seed, None
        twin.replace_parts([started(part, seed) for part in self.parts()])
        return twin

    def running(self) -> Any:
        """The started copy that serves this call."""
        if self._is_started:
            return self
        if not config.is_seeded():
            return self.started(None)
        if self.restarts or differences.DIRECT_CALLS_START_AGAIN:
            return self.started(config.get_seed())
        self._for_direct_calls = self._for_direct_calls or self.started(config.get_seed())
        return self._for_direct_calls

    def draws(self, column: Any = None) -> Any:
        """What MindSpore drew from for this call: the module `random`, or an Engine, whose methods are named alike."""
        if self.in_python or (self.in_python is None and hasattr(column, "getbands")):
            return random
        own = self.running()
        if own._engine is None:
            own._engine = Unmatched(seeds.stream("transforms")) if own._seed is None else Twister(own._seed)
        return own._engine

    @property
    def rng(self) -> np.random.Generator:
        """For a transform of the user's: a generator for this class and the present row.

        Under a seed, two maps of one class draw alike, so an image and its mask get the same crop.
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

    in_python: bool | None = True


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


def _with_parts(operations: Sequence[Any]) -> list[Any]:
    nested = (_with_parts(one.parts()) for one in operations if isinstance(one, Transform))
    return [*operations, *(part for parts in nested for part in parts)]


def any_is_random(operations: Sequence[Any]) -> bool:
    return any(isinstance(one, Transform) and one.is_random for one in _with_parts(operations))


def are_self_contained(operations: Sequence[Any]) -> bool:
    """Whether they run none of the user's code and draw from no global generator, and so may run on any thread."""
    every = _with_parts(operations)
    if not all(map(_is_ours, every)):
        return False
    meets_pictures = any(one.in_python for one in every)
    return not any(one.is_random and (one.in_python or (one.in_python is None and meets_pictures)) for one in every)


def started(operation: Any, seed: int | None) -> Any:
    """`Transform.started`, for an operation that draws. Any other, and whatever runs in Python, stays as it is."""
    is_in_cpp = isinstance(operation, Transform) and not operation.in_python
    return operation.started(seed) if is_in_cpp and any_is_random([operation]) else operation


def fused(operations: Sequence[Any]) -> list[Any]:
    """The same work, with neighbours `joined` where they can be."""
    steps: list[Any] = []
    for operation in operations:
        if steps and _is_ours(steps[-1]) and _is_ours(operation) and (both := steps[-1].joined(operation)):
            steps[-1] = both
        else:
            steps.append(operation)
    return steps


def run_in_turn(operations: Iterable[Callable[..., Any]], columns: Sequence[Any]) -> tuple[Any, ...]:
    """Give each operation the results of the one before."""
    for operation in operations:
        if _is_ours(operation):
            results = operation.run(*columns)  # type: ignore[attr-defined]
        else:
            results = operation(*(to_user(one) if isinstance(one, np.ndarray) else one for one in columns))
        columns = _as_tuple(results)
    return tuple(columns)
