"""In `x[i][j] = value`, the assignment to the slice `x[i]` must reach x too."""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from . import Tensor

#: For each axis a position or a range of them, and None for each new axis.
Region = list[int | range | None]
_PLAIN = {int, slice, type(None), type(...)}


def is_plain(index: Any) -> bool:
    """Whether NumPy would give a view for it."""
    if isinstance(index, tuple):
        return all(type(part) in _PLAIN or isinstance(part, np.integer) for part in index)
    return type(index) in _PLAIN or isinstance(index, np.integer)


class Origin:
    """Where a slice was cut from. It keeps no tensor alive, and so a write skips those that are gone."""

    __slots__ = ("above", "index", "parent", "shape")

    def __init__(self, parent: Tensor, index: Any) -> None:
        self.parent, self.above = weakref.ref(parent), parent._origin
        self.index, self.shape = index, parent.array.shape

    def upwards(self) -> Iterator[tuple[Tensor, Any]]:
        """Each living ancestor, nearest first, and the index in it of the one before."""
        origin: Origin | None = self
        while origin:
            while (parent := origin.parent()) is None and origin.above:
                origin._skip(origin.above)
            if parent is not None:
                yield parent, origin.index
            origin = origin.above

    def _skip(self, above: Origin) -> None:
        inner, outer = _region(self.index, self.shape), _region(above.index, above.shape)
        self.parent, self.above, self.shape = above.parent, above.above, above.shape
        self.index = tuple(map(_as_index, _within(outer, inner)))


def _region(index: Any, shape: tuple[int, ...]) -> Region:
    parts = list(index) if isinstance(index, tuple) else [index]
    rest = [slice(None)] * (len(shape) - sum(part is not None and part is not ... for part in parts))
    at = parts.index(...) if ... in parts else len(parts)
    parts[at : at + 1], lengths = rest, iter(shape)
    return [None if part is None else range(next(lengths))[part] for part in parts]


def _within(outer: Region, inner: Region) -> Region:
    """The region `inner` of the region `outer`."""
    picks = iter(inner)
    found: Region = []
    for part in outer:
        if isinstance(part, int):
            found.append(part)
            continue
        while (pick := next(picks)) is None:
            found.append(None)
        if part is not None:
            found.append(part[_as_index(pick)])
        elif isinstance(pick, range):
            found.append(None)
    return [*found, *picks]


def _as_index(part: int | range | None) -> Any:
    return slice(part.start, None if part.stop < 0 else part.stop, part.step) if isinstance(part, range) else part
