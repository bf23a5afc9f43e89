"""The global seed, and the random streams that follow from it."""

from __future__ import annotations

import copy
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ..checks import NonNegativeInt, checked

_seed: int | None = None
_streams: dict[tuple[object, ...], np.random.Generator] = {}
_data_seed: int | None = None
_data_streams: dict[str, np.random.Generator] = {}


@checked
def set_seed(seed: NonNegativeInt) -> None:
    """Make initial weights, random operators, data sets, `random` and `np.random` repeatable."""
    global _seed
    _seed = seed
    _streams.clear()
    set_data_seed(seed)


def get_seed() -> int | None:
    return _seed


def stream(purpose: str, *seeds: int | None) -> np.random.Generator:
    """The generator for one purpose, such as an operator's name, and that operator's own seeds.

    It is repeatable if there is a global seed or one of `seeds` is not 0, and `set_seed` starts it again.
    """
    key = (purpose, *(abs(seed or 0) for seed in seeds))
    if key not in _streams:
        entropy = [*purpose.encode(), *key[1:], _seed or 0] if _seed is not None or any(seeds) else None
        _streams[key] = np.random.default_rng(entropy)  # type: ignore[arg-type]
    return _streams[key]


@contextmanager
def streams_kept() -> Iterator[None]:
    """Whatever the block draws is drawn again after it."""
    before = copy.deepcopy(_streams)
    try:
        yield
    finally:
        _streams.clear()
        _streams.update(before)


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
    """The generator for a transform that is called outside a pipeline. Only its first use reads `seed`."""
    if purpose not in _data_streams:
        _data_streams[purpose] = np.random.default_rng([seed, *purpose.encode()])
    return _data_streams[purpose]


@contextmanager
def preserved() -> Iterator[None]:
    """The block may call `set_seed`: afterwards every seed and stream goes on as if it had not."""
    global _seed, _streams, _data_seed, _data_streams
    ours = _seed, _streams, _data_seed, _data_streams
    numpy_state, python_state = np.random.get_state(), random.getstate()
    _streams, _data_streams = {}, {}
    try:
        yield
    finally:
        _seed, _streams, _data_seed, _data_streams = ours
        np.random.set_state(numpy_state)
        random.setstate(python_state)
