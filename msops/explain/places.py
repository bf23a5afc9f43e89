"""Where a call comes from. It is read off Python's stack, so neither cells nor primitives keep track of it."""

from __future__ import annotations

import linecache
import os
import sys
from types import FrameType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ..core.state import state
from ..core.tape import backward
from ..nn.cell import Cell

PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


class Place(NamedTuple):
    """The user's line, and the cells around it, outermost first."""

    file: str
    line: int
    names: tuple[str, ...]  # what each cell is called in the one before it
    kinds: tuple[str, ...]  # their classes
    is_backward: bool = False

    @property
    def cell(self) -> str:
        """Such as "LeNet.fc1 (Dense)"; empty outside any cell."""
        return ".".join(self.names) + (f" ({self.kinds[-1]})" if len(self.names) > 1 else "")

    @property
    def source(self) -> str:
        return linecache.getline(self.file, self.line).strip()

    @property
    def brief(self) -> str:
        return f"{os.path.basename(self.file)}:{self.line}"


def here() -> Place:
    return look_around()[0]


def look_around() -> tuple[Place, list[FrameType]]:
    """The caller's place, and the frames of the running cells, which tell two calls of one cell apart."""
    calls: dict[Cell, FrameType] = {}
    user, is_backward = None, False
    frame: FrameType | None = sys._getframe(1)
    while frame:
        code = frame.f_code
        if code is Cell.__call__.__code__:
            calls[_original(frame.f_locals["self"])] = frame
        elif code is backward.__code__ and not is_backward:
            is_backward = True
            if user and isinstance(owner := user.f_locals.get("self"), Cell):  # its `bprop` or its hook is running
                calls.setdefault(_original(owner), user)
        elif user is None and not code.co_filename.startswith(PACKAGE):
            user = frame
        frame = frame.f_back

    cells = list(reversed(calls))
    names = tuple(map(_name_within, [None, *cells], cells))
    kinds = tuple(cell.cls_name for cell in cells)
    file, line = (user.f_code.co_filename, user.f_lineno) if user else ("msops", 0)
    return Place(file, line, names, kinds, is_backward), [calls[cell] for cell in cells]


def _original(cell: Cell) -> Cell:
    """A graph runs on twins of the user's cells."""
    return state.graph.memory.original(cell) if state.graph else cell


_paths: WeakKeyDictionary[Cell, WeakKeyDictionary[Cell, str]] = WeakKeyDictionary()


def _name_within(parent: Any, cell: Cell) -> str:
    """The attribute that leads to the cell, such as "blocks.0"; or its class, if none does."""
    if parent is None:
        return cell.cls_name
    if cell not in _paths.get(parent, ()):
        _paths[parent] = WeakKeyDictionary({child: path for path, child in parent.cells_and_names()})
    return _paths[parent].setdefault(cell, cell.cls_name)
