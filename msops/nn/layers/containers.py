"""Cells that hold a sequence of cells."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from ...core.checks import describe
from ...core.settings import differences
from ..cell import Cell
from ..tree import Children

__all__ = ["CellList", "SequentialCell"]


class Container(Cell):
    """Children are keyed by position, or by name if they came with one."""

    def __len__(self) -> int:
        return len(self._cells)

    def __iter__(self) -> Iterator[Cell]:
        return iter(list(self._cells.values()))

    def __setitem__(self, index: int, cell: Cell) -> None:
        self._place(list(self._cells)[index], cell, self._prefix())
        self._edited()

    def __delitem__(self, index: int | slice) -> None:
        items = list(self._cells.items())
        del items[index]
        self._renumber(items)
        self._edited()

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("_cells", ()):
            return self._cells[name]
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def append(self, cell: Cell) -> Any:
        """Add a cell at the end."""
        has_weights = isinstance(cell, Cell) and any(cell.parameters_and_names())  # else the prefix need not be sought
        self._place(str(len(self)), cell, self._prefix() if has_weights else "")
        self._edited()
        return self

    def set_grad(self, requires_grad: bool = True, *, mode: bool | None = None) -> Any:
        for cell in self:
            cell.set_grad(requires_grad if mode is None else mode)
        return super().set_grad(requires_grad, mode=mode)

    def _listed(self) -> list[Cell]:
        return self._cells.listed() if isinstance(self._cells, Children) else list(self._cells.values())

    def _edited(self) -> None:
        """Called after an item was set, deleted or appended."""

    def _place(self, key: str, cell: Cell, prefix: str) -> None:
        if not isinstance(cell, Cell):
            raise TypeError(f"{self.cls_name} holds cells, but got {describe(cell)}")
        if self._auto_prefix and not differences.UNINDEXED_CHILDREN:
            cell.update_parameters_name(f"{prefix}{key}.")
        self._cells[key] = cell
        vars(self).pop(key, None)  # `__getattr__` finds it, for as long as it is a child

    def _renumber(self, items: list[tuple[str, Cell]]) -> None:
        prefix = self._prefix()
        self._cells.clear()
        for position, (key, cell) in enumerate(items):
            self._place(str(position) if key.isdigit() else key, cell, prefix)

    def _prefix(self) -> str:
        """What attaching this container put before its children's names. Only those names still tell."""
        below = (
            found for key, cell in self._cells.items() if cell is not None for found in cell.parameters_and_names(key)
        )
        path, parameter = next(chain(self.parameters_and_names(expand=False), below), ("", None))
        return parameter.name.removesuffix(path) if parameter is not None and parameter.name.endswith(path) else ""


class SequentialCell(Container):
    """Calls the cells of `cell_list` in turn, each on the result of the one before.

    Editing an item makes that list anew from the children. Setting an attribute makes a child, but no step.
    """

    def __init__(self, *args: Any) -> None:
        super().__init__()
        cells = args[0] if len(args) == 1 and isinstance(args[0], (list, OrderedDict)) else args
        keyed = cells.items() if isinstance(cells, OrderedDict) else enumerate(cells)
        for key, cell in keyed:
            self._place(str(key), cell, prefix="")
        self._edited()

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return SequentialCell(OrderedDict(list(self._cells.items())[index]))
        return self._listed()[index]

    def _edited(self) -> None:
        vars(self)["cell_list"] = self._listed().copy()

    def construct(self, input_data: Any) -> Any:
        for cell in self.cell_list:
            input_data = cell(input_data)
        return input_data


def replace_child(parent: Cell, name: str, child: Cell) -> None:
    """What a conversion does. As in MindSpore, a sequence then runs each of its children once."""
    parent.insert_child_to_cell(name, child)
    if isinstance(parent, SequentialCell):
        parent.cell_list = list(parent.cells())


class CellList(Container):
    """A list whose cells count as children. A plain list would hide their parameters."""

    def __init__(self, cells: Iterable[Cell] = (), auto_prefix: bool = True) -> None:
        super().__init__(auto_prefix)
        self.extend(cells)

    def __getitem__(self, index: int | slice) -> Any:
        return CellList(list(self)[index]) if isinstance(index, slice) else self._listed()[index]

    def extend(self, cells: Iterable[Cell]) -> CellList:
        """Add cells at the end."""
        prefix = self._prefix()
        for cell in cells:
            self._place(str(len(self)), cell, prefix)
        return self

    __iadd__ = extend

    def insert(self, index: int, cell: Cell) -> None:
        """Add a cell before position `index`."""
        items = list(self._cells.items())
        items.insert(index, (str(len(self)), cell))
        self._renumber(items)
