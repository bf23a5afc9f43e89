"""The global seed, and the random streams that follow from it."""

from __future__ import annotations

import copy
import os
import random
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..checks import NonNegativeInt, checked
from ..settings import differences
from ..state import note_effect, state

_SEED_FOR_ZERO = 87654321  # to a kernel, 0 meant no seed
_SEED_STEP = 0xD2511F53 ^ 0xCD9E8D57
_SEED_LIMIT = 2**31 - 1


@dataclass
class _Progress:
    """How far every stream has come since `set_seed`."""

    streams: dict[object, np.random.Generator] = field(default_factory=dict)
    counts: dict[object, int] = field(default_factory=dict)
    #: What lasts as long as an operator or a graph does.
    notes: weakref.WeakKeyDictionary[Any, dict[object, Any]] = field(default_factory=weakref.WeakKeyDictionary)
    #: Which child of which child this process is.
    ancestry: tuple[int, ...] = ()


class _Trial(threading.local):
    progress: _Progress | None = None


_seed: int | None = None
_data_seed: int | None = None
_data_streams: dict[str, np.random.Generator] = {}
_shared, _trial, _lock = _Progress(), _Trial(), threading.RLock()


def _progress() -> _Progress:
    note_effect()
    return _trial.progress or _shared


@checked
def set_seed(seed: NonNegativeInt) -> None:
    """Make initial weights, random operators, data sets, `random` and `np.random` repeatable."""
    global _seed, _shared
    _seed, _shared = seed, _Progress(notes=_shared.notes)
    _trial.progress = _trial.progress and _Progress()
    set_data_seed(seed)


def get_seed() -> int | None:
    """The seed that `set_seed` was last given, or None."""
    return _seed


def stream(purpose: str, *seeds: int | None) -> np.random.Generator:
    """The generator for one purpose, such as an operator's name, and that operator's own seeds.

    It is repeatable if there is a global seed or one of `seeds` is not 0, and `set_seed` starts it again. It serves
    where MindSpore's own numbers cannot be had.
    """
    own = [abs(seed or 0) for seed in seeds]
    key, progress = (purpose, *own), _progress()
    with _lock:
        if key not in progress.streams:
            is_seeded = _seed is not None or any(own)
            entropy = [*purpose.encode(), *own, _seed or 0, *progress.ancestry] if is_seeded else None
            progress.streams[key] = np.random.default_rng(entropy)
        return progress.streams[key]


def ancestry() -> tuple[int, ...]:
    """What tells this process from the others that were forked since `set_seed`."""
    return _progress().ancestry


def marks() -> object:
    """In a new process under a seed, this changes when any stream is first used."""
    is_seeded = _seed is not None or _data_seed is not None
    return is_seeded and (list(_shared.streams), dict(_shared.counts), list(_data_streams))


def counted(key: object, owner: Any = None, step: int = 1) -> int:
    """The value of a counter that starts at 0, before it goes up by `step`. It ends with its `owner`, if it has one."""
    with _lock:
        counts = _progress().counts if owner is None else _progress().notes.setdefault(owner, {})
        before = counts.get(key, 0)
        counts[key] = before + step
        return before


def next_seeds(purpose: str, own_seed: int | None) -> tuple[int, int]:
    """A kernel's two seeds: the global one, and its own, moved on by each request. Without either, both are 0."""
    if _seed is None and not own_seed:
        return 0, 0
    first = _SEED_FOR_ZERO if _seed == 0 else _seed or 0
    second = (own_seed or 0) + counted((purpose, own_seed or 0), step=_SEED_STEP)
    return first % _SEED_LIMIT, second % _SEED_LIMIT


def compiled_seeds(purpose: str, own_seed: int | None) -> tuple[int, int]:
    """`next_seeds`, except that a graph took its seeds once, when it was compiled, and kept them for every run."""
    if state.graph is None or (_seed is None and not own_seed):
        return next_seeds(purpose, own_seed)
    key = purpose, own_seed or 0
    place = 0 if differences.ONE_SEED_FOR_A_GRAPH else counted(key, state.graph)
    with _lock:
        taken = _progress().notes.setdefault(state.graph.compiled, {})
        if (key, place) not in taken:
            taken[key, place] = next_seeds(purpose, own_seed)
        return taken[key, place]


@contextmanager
def streams_kept() -> Iterator[None]:
    """Whatever this thread draws in the block is drawn again after it. Other threads go on undisturbed."""
    outer = _trial.progress
    with _lock:
        _trial.progress = copy.deepcopy(_progress())
    try:
        yield
    finally:
        _trial.progress = outer


def set_data_seed(seed: int) -> None:
    """Seed only the data sets, `random` and `np.random`."""
    global _data_seed
    np.random.seed(seed)
    random.seed(int(seed))
    _data_seed = int(seed)
    _data_streams.clear()


def get_data_seed() -> int | None:
    return _data_seed


def data_stream(purpose: str, seed: int) -> np.random.Generator:
    """The generator for a user's transform that is called outside a pipeline. Only its first use reads `seed`."""
    if purpose not in _data_streams:
        _data_streams.setdefault(purpose, np.random.default_rng([seed, *purpose.encode()]))
    return _data_streams[purpose]


@contextmanager
def preserved() -> Iterator[None]:
    """The block may call `set_seed`: afterwards every seed and stream goes on as if it had not."""
    global _seed, _shared, _data_seed, _data_streams
    ours = _seed, _shared, _data_seed, _data_streams
    numpy_state, python_state = np.random.get_state(), random.getstate()
    _shared, _data_streams = _Progress(), {}
    try:
        yield
    finally:
        _seed, _shared, _data_seed, _data_streams = ours
        np.random.set_state(numpy_state)
        random.setstate(python_state)


def _part_from_parent() -> None:
    """A forked worker draws noise of its own, which under a seed follows from its place among the forks."""
    global _lock
    _lock = threading.RLock()  # a thread that no longer exists may hold the old one
    _shared.ancestry += (counted("forks", step=0),)
    _shared.streams.clear()
    _data_streams.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=lambda: counted("forks"), after_in_child=_part_from_parent)
