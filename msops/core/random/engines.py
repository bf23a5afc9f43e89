"""The generators of C++'s standard library, and GCC 7's ways of drawing from them, as in MindSpore's Linux builds.

The standard fixes the words that an engine gives, but not how they become numbers. Those rules are here, each with
its precision, since one word more or less changes every later draw.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

Item = TypeVar("Item")

single = np.float32
_BATCH = 128
_PRIME = 2**31 - 1


class Engine:
    """A stream of words from 0 to `largest`. Draw from it either singly or in arrays: single draws read ahead."""

    largest: int
    _spare: float | None = None

    def words(self, count: int) -> np.ndarray:
        raise NotImplementedError

    # Arrays

    def floats(self, count: int) -> np.ndarray:
        """float32 from 0 up to 1, a word each."""
        return np.minimum(self.words(count).astype(single) / single(self.largest + 1), single(1 - 2**-24))

    def doubles(self, count: int) -> np.ndarray:
        """float64 from 0 up to 1, two words each."""
        words, span = self.words(2 * count), float(self.largest + 1)
        return (words[::2] + words[1::2] * span) / span**2

    def integers(self, bound: int, count: int) -> np.ndarray:
        """What `count` calls of `below` give."""
        if bound > self.largest:  # no kernel drew from so wide a range
            return np.random.default_rng(self.words(4)).integers(bound, size=count)
        found = np.zeros(0, np.int64)
        while len(found) < count:
            drawn = self.words(count - len(found)) // (self.largest // bound)
            found = np.append(found, drawn[drawn < bound].astype(np.int64))
        return found

    def normals(self, count: int, dtype: Any = single) -> np.ndarray:
        """Marsaglia's polar method: a random point in the unit disc gives two values. An odd count is rounded up."""
        found, fractions = np.zeros(0, dtype), self.floats if dtype == single else self.doubles
        while (lacking := count - len(found)) > 0:
            x, y = 2 * fractions(lacking + lacking % 2).reshape(-1, 2).T - 1
            square = x * x + y * y
            is_inside = (square <= 1) & (square > 0)
            square = square[is_inside]
            scale = np.sqrt(-2 * np.log(square) / square)
            found = np.append(found, np.stack([y[is_inside] * scale, x[is_inside] * scale], 1))
        return found

    def permutation(self, count: int) -> np.ndarray:
        """The numbers below `count`, as `shuffle` orders them."""
        return np.array(self.shuffle(list(range(count))), np.int64)

    # Single draws

    @functools.cached_property
    def _ahead(self) -> list[int]:
        return []

    def word(self) -> int:
        while True:
            try:
                return self._ahead.pop()
            except IndexError:
                self._ahead[:] = self.words(_BATCH)[::-1].tolist()

    def below(self, bound: int) -> int:
        """Cut the words' range into `bound` equal parts, and draw until a word falls in one."""
        part = self.largest // bound
        while (drawn := self.word() // part) >= bound:
            pass
        return drawn

    def randint(self, low: int, high: int) -> int:
        """Both ends are included."""
        return low + self.below(high - low + 1)

    def random(self) -> float:
        """One of `doubles`."""
        span = float(self.largest + 1)
        return (self.word() + self.word() * span) / span**2

    def uniform(self, low: float, high: float) -> float:
        """One of `floats`, stretched over a range."""
        fraction = min(single(self.word()) / single(self.largest + 1), single(1 - 2**-24))
        return float((single(high) - single(low)) * fraction + single(low))

    def normal(self) -> float:
        """One of `normals`."""
        value, self._spare = self._spare, None
        while value is None:
            x, y = self.uniform(-1, 1), self.uniform(-1, 1)
            if 0 < (square := x * x + y * y) <= 1:
                scale = math.sqrt(-2 * math.log(square) / square)
                value, self._spare = y * scale, x * scale
        return value

    def gammas(self, alpha: float) -> Iterator[float]:
        """The gamma distribution of scale 1."""
        self._spare = None
        while True:
            yield marsaglia_tsang(alpha, self.normal, lambda: self.uniform(0, 1))

    def shuffle(self, items: list[Item]) -> list[Item]:
        """Swap each item with one at or before it, in place."""
        for here, there in enumerate(self._partners(len(items)), start=1):
            items[here], items[there] = items[there], items[here]
        return items

    def _partners(self, count: int) -> Iterator[int]:
        if count * count > self.largest:
            yield from map(self.below, range(2, count + 1))
            return
        # One word is enough for two swaps.
        if count and count % 2 == 0:
            yield self.below(2)
        for bound in range(3 - count % 2, count, 2):
            yield from divmod(self.below(bound * (bound + 1)), bound + 1)

    def sample(self, items: Sequence[Item], count: int) -> list[Item]:
        """`count` of the items, in their order. Each in turn gets the chance that the rest leave it."""
        chosen: list[Item] = []
        lots: list[int] = []
        for left, item in zip(range(len(items), 0, -1), items):
            if len(chosen) == count:
                break
            if not lots:  # again, one word serves two items
                lots = [*divmod(self.below(left * (left - 1)), left - 1)] if left > 1 else [self.below(1)]
            if lots.pop(0) < count - len(chosen):
                chosen.append(item)
        return chosen


def marsaglia_tsang(alpha: float, next_normal: Callable[[], float], next_fraction: Callable[[], float]) -> float:
    """A value from the gamma distribution of scale 1."""
    middle = alpha + (alpha < 1) - 1 / 3
    while True:
        normal = next_normal()
        if (cube := (1 + normal / math.sqrt(9 * middle)) ** 3) <= 0:
            continue
        chance, limit = next_fraction(), normal**2 / 2 + middle * (1 - cube + math.log(cube))
        if chance <= 1 - 0.0331 * normal**4 or chance <= math.exp(limit):
            return middle * cube * (next_fraction() ** (1 / alpha) if alpha < 1 else 1)


class Twister(Engine):
    """`std::mt19937`, which NumPy's legacy generator shares."""

    largest = 2**32 - 1

    def __init__(self, seed: int) -> None:
        self._state = np.random.RandomState(seed % 2**32)

    def words(self, count: int) -> np.ndarray:
        return self._state.randint(2**32, size=count, dtype=np.uint32)


class Minimal(Engine):
    """`std::minstd_rand0`, the default engine, shifted to start at 0. It passes over its first `skip` words."""

    largest = _PRIME - 2

    def __init__(self, seed: int, skip: int = 0) -> None:
        self._state = (seed % _PRIME or 1) * pow(16807, skip, _PRIME) % _PRIME

    def words(self, count: int) -> np.ndarray:
        # Each state is 16807 times the last, so a run of n states, times 16807ⁿ, is the next run.
        states = np.array([self._state], np.uint64)
        while len(states) <= count:
            leap = np.uint64(pow(16807, len(states), _PRIME))
            states = np.append(states, states[: count + 1 - len(states)] * leap % np.uint64(_PRIME))
        self._state = int(states[-1])
        return states[1:].astype(np.uint32) - np.uint32(1)


class SplitMinimal(Minimal):
    """A kernel cut a large array among its threads, with a seed each. These are the cuts of a machine with eight."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._seed = seed

    def _joined(self, count: int, draw: Callable[[Minimal, int], np.ndarray]) -> np.ndarray:
        length = math.ceil(count / min(math.ceil(count / 128), 8))
        lengths = [min(length, count - start) for start in range(0, count, length)]
        return np.concatenate([draw(Minimal(self._seed + run), n)[:n] for run, n in enumerate(lengths)])

    def floats(self, count: int) -> np.ndarray:
        return self._joined(count, Minimal.floats)

    def normals(self, count: int, dtype: Any = single) -> np.ndarray:
        return self._joined(count, lambda engine, length: engine.normals(length, dtype))


class Unmatched(Engine):
    """NumPy's generator in an engine's place, for where there are no numbers of MindSpore's to match."""

    largest = 2**32 - 1

    def __init__(self, generator: np.random.Generator) -> None:
        self.generator = generator

    def words(self, count: int) -> np.ndarray:
        return self.generator.integers(2**32, size=count, dtype=np.uint32)

    def doubles(self, count: int) -> np.ndarray:
        return self.generator.random(count)

    def integers(self, bound: int, count: int) -> np.ndarray:
        return self.generator.integers(bound, size=count)

    def normals(self, count: int, dtype: Any = single) -> np.ndarray:
        return self.generator.standard_normal(count, dtype)

    def permutation(self, count: int) -> np.ndarray:
        return self.generator.permutation(count)


def wide_words(seed: int) -> Iterator[int]:
    """`std::mt19937_64`. The constants are the standard's."""
    state = [seed]
    for index in range(1, 312):
        state.append((6364136223846793005 * (state[-1] ^ state[-1] >> 62) + index) % 2**64)
    while True:
        for index in range(312):
            joined = state[index] >> 31 << 31 | state[(index + 1) % 312] % 2**31
            word = state[index] = state[(index + 156) % 312] ^ joined >> 1 ^ joined % 2 * 0xB5026F5AA96619E9
            word ^= word >> 29 & 0x5555555555555555
            word ^= word << 17 & 0x71D67FFFEDA60000
            word ^= word << 37 & 0xFFF7EEE000000000
            yield word ^ word >> 43
