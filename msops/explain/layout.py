"""A layered drawing of a graph: which row each box is in, and in what order.

It knows no sizes, so a box may open and close without another layout. Every edge joins two neighbouring rows: a
longer one is cut into pieces, and has a narrow box of its own, a lane, in each row that it passes. So no edge crosses
a box. An edge that would pass many rows is not drawn: a port with the value's name stands above its reader instead.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .records import Value

SWEEPS = 3
MOST_LANES = 12  # for one edge; without a limit, the drawing of a loop would grow with the square of its steps
ABREAST = 2  # an operator's further weights go a row up, which keeps a BatchNorm narrow


class Box:
    """Anything in a drawing. A cell's box has rows and edges of its own."""

    def __init__(self, kind: str, title: str = "") -> None:
        self.kind, self.title = kind, title
        self.lines: list[Line] = []
        self.rows: list[list[Box]] = []
        self.edges: list[Edge] = []
        self.figure: Value | None = None  # drawn as a matrix or a heat map
        self.is_open = self.is_backward = False


class Line(NamedTuple):
    role: str  # "type", "value", "gradient", "origin" or "source"
    text: str
    value: str = ""  # the name of the value that it describes


class Edge(NamedTuple):
    source: Box
    target: Box
    values: tuple[str, ...]
    readers: list[Box]  # where it ends at last
    entry: float = 0.5  # how far along the target's top it arrives


Link = tuple[Box, Box, tuple[str, ...]]


def arrange(parent: Box, boxes: list[Box], links: list[Link]) -> None:
    """Give `parent` rows and edges. A link is (source, target, values), with the source first in `boxes`."""
    levels = _levels(boxes, links)
    parent.rows = [[] for _ in range(max(levels.values(), default=-1) + 1)]
    for box in boxes:
        parent.rows[levels[box]].append(box)

    lanes: dict[tuple[tuple[str, ...], int], Box] = {}
    pieces: dict[Link, list[Box]] = defaultdict(list)
    for source, target, values in links:
        path, passed = [source], range(levels[source] + 1, levels[target])
        if len(passed) > MOST_LANES:
            path, passed = [Box("port", ", ".join(values))], range(0)
            parent.rows[levels[target] - 1].append(path[0])
        for level in passed:
            if (values, level) not in lanes:
                lanes[values, level] = Box("lane")
                parent.rows[level].append(lanes[values, level])
            path.append(lanes[values, level])
        for upper, lower in zip(path, [*path[1:], target]):
            pieces[upper, lower, values].append(target)
    edges = [Edge(*piece, readers) for piece, readers in pieces.items()]
    parent.edges = _with_entries(edges, _untangle(parent.rows, edges))


def _levels(boxes: list[Box], links: list[Link]) -> dict[Box, int]:
    """Each box lies below all that it reads, and then as near to its first reader as it can. Ports go on top."""
    readers: dict[Box, list[Box]] = defaultdict(list)
    for source, target, _ in links:
        readers[source].append(target)
    levels = dict.fromkeys(boxes, 0)
    deepest = floor = 0
    was_backward = False
    for box in boxes:
        if box.kind in ("operator", "cell", "loop"):  # a backward pass starts below the forward pass that it follows
            floor = deepest + 1 if box.is_backward and not was_backward else floor
            levels[box] = max(levels[box], floor)
            deepest, was_backward = max(deepest, levels[box]), box.is_backward
        for reader in readers[box]:
            levels[reader] = max(levels[reader], levels[box] + 1)
    for box in reversed(boxes):
        if readers[box]:
            levels[box] = min(levels[reader] for reader in readers[box]) - 1

    crowds: Counter[Box] = Counter()
    for box in boxes:
        if box.kind in ("parameter", "constant") and readers[box]:
            levels[box] -= crowds[readers[box][0]] // ABREAST
            crowds[readers[box][0]] += 1
    top = min(levels.values(), default=0)
    return {box: 0 if box.kind == "port" and readers[box] else level - top for box, level in levels.items()}


def _untangle(rows: list[list[Box]], edges: list[Edge]) -> dict[Box, float]:
    """Sort each row by where its neighbours are, sweeping up and down. Returns each box's distance from the middle."""
    above: dict[Box, list[Box]] = defaultdict(list)
    below: dict[Box, list[Box]] = defaultdict(list)
    for edge in edges:
        above[edge.target].append(edge.source)
        below[edge.source].append(edge.target)

    def offsets(row: list[Box]) -> dict[Box, float]:
        return {box: index - (len(row) - 1) / 2 for index, box in enumerate(row)}

    places = {box: offset for row in rows for box, offset in offsets(row).items()}
    for order, neighbours in [(rows, above), (rows[::-1], below)] * SWEEPS:
        for row in order:
            wishes = {box: fmean(places[other] for other in neighbours[box] or [box]) for box in row}
            row.sort(key=wishes.__getitem__)
            places.update(offsets(row))
    return places


def _with_entries(edges: list[Edge], places: dict[Box, float]) -> list[Edge]:
    """Spread the edges into a box along its top, in the order of their sources."""
    arriving: dict[Box, list[Edge]] = defaultdict(list)
    for edge in sorted(edges, key=lambda edge: places[edge.source]):
        arriving[edge.target].append(edge)
    return [
        edge._replace(entry=(index + 1) / (len(siblings) + 1))
        for siblings in arriving.values()
        for index, edge in enumerate(siblings)
    ]
