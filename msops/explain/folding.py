"""Finding loops. A tape has none: it shows one only as the same calls, from the same lines, again and again."""

from __future__ import annotations

import itertools
from collections.abc import Hashable
from typing import NamedTuple

from .records import Operation

FEWEST_TURNS, FEWEST_OPERATIONS = 3, 8  # a smaller loop is clearer written out
PERIODS_TRIED = 16  # a turn may call one operator from one line so many times


class Group:
    """A call of a "cell", a "loop", or one "turn" of a loop."""

    def __init__(self, kind: str, title: str, items: list[Item]) -> None:
        self.kind, self.title, self.items = kind, title, items


class Item(NamedTuple):
    content: Operation | Group
    looks: Hashable  # equal for the calls that one place in the source makes
    size: int  # in operations


Path = tuple[Group, ...]


def paths_of(operations: list[Operation]) -> dict[Operation, Path]:
    """The cells, loops and turns around each operation. A cell around them all is the picture itself."""
    outermost = {operation.cells[:1] for operation in operations}
    paths: dict[Operation, Path] = {}

    def walk(items: list[Item], path: Path) -> None:
        for content, *_ in items:
            if isinstance(content, Group):
                walk(content.items, (*path, content))
            else:
                paths[content] = path

    walk(_nested(operations, int(len(outermost) == 1)), ())
    return paths


def _nested(operations: list[Operation], depth: int) -> list[Item]:
    items = []
    for calls, members in itertools.groupby(operations, lambda operation: operation.cells[depth : depth + 1]):
        inside = list(members)
        if calls:
            cell = Group("cell", calls[0].title, _nested(inside, depth + 1))
            items.append(Item(cell, (cell.title, inside[0].place[:2]), len(inside)))
        else:
            items += [Item(each, (each.name, each.place[:2]), 1) for each in inside]
    return _folded(items)


def _folded(items: list[Item]) -> list[Item]:
    folded, start = [], 0
    following, latest = [len(items)] * len(items), dict[Hashable, int]()
    for position in reversed(range(len(items))):
        following[position] = latest.get(items[position].looks, len(items))
        latest[items[position].looks] = position
    while start < len(items):
        period, turns = _repeats(items, start, following)
        span = items[start : start + period * turns]
        is_loop = turns >= FEWEST_TURNS and sum(item.size for item in span) >= FEWEST_OPERATIONS
        folded.append(_loop(span, period) if is_loop else items[start])
        start += len(span) if is_loop else 1
    return _folded(folded) if len(folded) < len(items) else folded  # the loops may themselves repeat


def _repeats(items: list[Item], start: int, following: list[int]) -> tuple[int, int]:
    """The length of a turn and the number of turns, for the longest loop that begins at `start`."""
    best, again = (1, 1), following[start]
    for _ in range(PERIODS_TRIED):
        if again == len(items):
            break
        period, end = again - start, again
        while end < len(items) and items[end].looks == items[end - period].looks:
            end += 1
        turns = (end - start) // period
        if turns >= FEWEST_TURNS and period * turns > best[0] * best[1]:
            best = period, turns
        again = following[again]
    return best


def _loop(span: list[Item], period: int) -> Item:
    bodies = [_folded(span[start : start + period]) for start in range(0, len(span), period)]
    turns = [Item(Group("turn", f"turn {n} of {len(bodies)}", body), None, 0) for n, body in enumerate(bodies, 1)]
    looks = tuple(item.looks for item in span[:period])
    return Item(Group("loop", f"loop of {len(turns)} turns", turns), looks, sum(item.size for item in span))
