"""The random numbers of C++'s standard library, so that a seed orders and splits a data set as it did in MindSpore."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")


class Twister:
    """`std::mt19937`, which NumPy's legacy generator shares, with GCC's ways of drawing from it."""

    largest = 2**32 - 1

    def __init__(self, seed: int) -> None:
        self._words = self._generate(np.random.RandomState(seed % 2**32))

    @staticmethod
    def _generate(state: np.random.RandomState) -> Iterator[int]:
        while True:
            yield from state.randint(2**32, size=624, dtype=np.uint32).tolist()

    def below(self, bound: int) -> int:
        """Cut the words' range into `bound` equal parts, and draw until a word falls in one."""
        part = self.largest // bound
        while (drawn := next(self._words) // part) >= bound:
            pass
        return drawn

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


class Minimal(Twister):
    """`std::minstd_rand0`, which MindRecord used, shifted to start at 0."""

    largest = 2**31 - 3

    def __init__(self, seed: int) -> None:
        self._words = self._multiply(seed % (2**31 - 1) or 1)

    @staticmethod
    def _multiply(state: int) -> Iterator[int]:
        while True:
            state = state * 16807 % (2**31 - 1)
            yield state - 1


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


def through_buffer(items: Iterable[Item], size: int, words: Iterator[int]) -> Iterator[Item]:
    """Hold `size` items, and hand out a random one of them as each new one comes."""
    held: list[Item] = []

    def take_one() -> Item:
        slot = next(words) % len(held)
        held[slot], held[-1] = held[-1], held[slot]
        return held.pop()

    for item in items:
        held.append(item)
        if len(held) == size:
            yield take_one()
    while held:
        yield take_one()
