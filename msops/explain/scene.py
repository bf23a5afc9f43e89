"""What a picture shows: a box for each value and operation, nested as the cells' calls were."""

from __future__ import annotations

from collections import defaultdict

from ..core.checks import describe
from .layout import Box, Line, arrange
from .recorder import CellCall, Operation, Recorder, Value

READABLE = 24  # boxes; cells open, a level at a time, until there would be more

Path = tuple[CellCall, ...]


class Scene:
    def __init__(self, title: str, recorder: Recorder, depth: int | None = None) -> None:
        if depth is not None and (type(depth) is not int or depth < 0):
            raise ValueError(f"'depth' must be an int of at least 0, but got {describe(depth)}")
        self.title, self.recorder = title, recorder
        self.root = Box("cell", title)
        self.boxes: dict[Operation, Box] = {}
        self._cells: dict[Path, Box] = {(): self.root}
        self._children: dict[Path, list[Box]] = defaultdict(list)
        self._links: dict[Path, dict[tuple[Box, Box, str], None]] = defaultdict(dict)
        self._ports: dict[tuple[Path, Value], Box] = {}
        self._origins: dict[Value, tuple[Path, Box]] = {}
        self._leaving: dict[Path, dict[Value, None]] = defaultdict(dict)

        # The cell that was explained is the picture itself.
        outer = len(_shared([operation.cells for operation in recorder.operations])[:1])
        paths = {operation: operation.cells[outer:] for operation in recorder.operations}
        self._add_leaves(paths)
        for operation, path in paths.items():
            self._add_operation(operation, path)
        for value in recorder.outputs:
            self._link(value, (), self._place(Box("port", f"output {value.name}"), ()))
        for path, cell in self._cells.items():
            cell.lines[:0] = [line for value in self._leaving[path] for line in _lines(value, named=True)]
            arrange(cell, self._children[path], list(self._links[path]))
        self._open(depth)

    def _add_leaves(self, paths: dict[Operation, Path]) -> None:
        """A weight or a constant stands in the innermost cell that holds all its readers."""
        readers: dict[Value, list[Path]] = defaultdict(list, {value: [()] for value in self.recorder.outputs})
        for operation, path in paths.items():
            for value in operation.inputs:
                readers[value].append(path)
        for value in self.recorder.values.values():
            if value.kind != "result":
                path = () if value.kind == "input" else _shared(readers[value])
                box = Box(value.kind, value.name)
                box.lines = _lines(value)
                self._children[path].append(box)
                self._origins[value] = path, box

    def _add_operation(self, operation: Operation, path: Path) -> None:
        for depth in range(1, len(path) + 1):
            if path[:depth] not in self._cells:
                call = path[depth - 1]
                title = call.kind if call.name == call.kind else f"{call.name}: {call.kind}"
                self._cells[path[:depth]] = self._place(Box("cell", title), path[: depth - 1])
        names = ", ".join(value.name for value in operation.outputs)
        box = self.boxes[operation] = self._place(Box("operator", f"{names} = {operation}".removeprefix(" = ")), path)
        for value in operation.outputs:
            box.lines += _lines(value, named=len(operation.outputs) > 1)
            self._origins[value] = path, box
        box.lines.append(Line("source", f"{operation.place.brief} {operation.place.source}"))
        for value in operation.inputs:
            self._link(value, path, box)

    def _place(self, box: Box, path: Path) -> Box:
        self._children[path].append(box)
        return box

    def _link(self, value: Value, path: Path, reader: Box) -> None:
        """Edges join siblings: one ends at a cell's border, and goes on inside from a port with the value's name."""
        origin, source = self._origins[value]
        shared = _shared([origin, path])
        while path != shared:
            if (path, value) not in self._ports:
                self._ports[path, value] = Box("port", value.name)
                self._children[path].insert(0, self._ports[path, value])
            self._links[path][self._ports[path, value], reader, value.name] = None
            path, reader = path[:-1], self._cells[path]
        while origin != shared:
            self._leaving[origin][value] = None
            origin, source = origin[:-1], self._cells[origin]
        self._links[shared][source, reader, value.name] = None

    def _open(self, depth: int | None) -> None:
        if depth is None:
            shown = [len(path) for path, boxes in self._children.items() for box in boxes if box.kind != "port"]
            fitting = [level for level in set(shown) if sum(other <= level for other in shown) <= READABLE]
            depth = max(fitting, default=0)
        for path, cell in self._cells.items():
            cell.is_open = len(path) <= depth


def _shared(paths: list[Path]) -> Path:
    """The cells that all the paths begin with."""
    return tuple(calls[0] for calls in zip(*paths) if len(set(calls)) == 1)


def _lines(value: Value, named: bool = False) -> list[Line]:
    kind = "" if value.kind == "result" else f"{value.kind} "
    lines = [Line("type", (f"{value.name}: " if named else kind) + value.glimpse.type)]
    lines.append(Line("value", f"value {value.glimpse.values}"))
    return lines + ([Line("gradient", f"grad  {value.gradient.values}", value.name)] if value.gradient else [])
