"""`random` and `np.random`, of which each of MindSpore's worker processes had its own."""

from __future__ import annotations

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from ...core.random import seed as seeds
from .. import config


class Generators(NamedTuple):
    """The states of both."""

    python: Any
    numpy: Any

    @staticmethod
    def now() -> Generators:
        return Generators(random.getstate(), _plain(np.random.get_state(legacy=False)))

    def install(self) -> None:
        random.setstate(self.python)
        np.random.set_state(self.numpy)


def _plain(state: Any) -> Any:
    """Lists can be compared, and NumPy reads them faster than arrays."""
    if isinstance(state, dict):
        return {name: _plain(part) for name, part in state.items()}
    return state.tolist() if isinstance(state, np.ndarray) else state


def entropy() -> np.random.Generator:
    """Without a seed of ours it comes from the two generators, which the script may have seeded itself."""
    if config.is_seeded():
        return seeds.data_stream("workers", config.get_seed())
    return np.random.default_rng([random.getrandbits(64), *np.random.bytes(8)])


def for_workers(count: int, inherit_numpy: bool) -> list[Generators]:
    """A fork kept the state of `np.random`, so a source's workers all drew alike. We follow that only under a seed."""
    pairs, inherited, made = entropy().integers(2**32, size=(count, 2)).tolist(), Generators.now().numpy, []
    with kept():
        for python_seed, numpy_seed in pairs:
            random.seed(python_seed)
            np.random.seed(numpy_seed)
            own = Generators.now()
            made.append(own._replace(numpy=inherited) if inherit_numpy and config.is_seeded() else own)
    return made


@contextmanager
def kept() -> Iterator[None]:
    """Whatever the block does to them is undone."""
    before = Generators.now()
    try:
        yield
    finally:
        before.install()
