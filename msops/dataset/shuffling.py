"""Shuffling a stream of rows, as MindSpore did."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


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
