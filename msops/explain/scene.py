"""What a picture shows: a box for each value and operation, nested as the cells' calls and the loops were."""

from __future__ import annotations

from collections import Counter, defaultdict

from ..core.checks import describe
from .folding import Path, paths_of
from .layout import Box, Line, arrange
from .recorder import Recorder
from .records import Operation, Value

READABLE = 16  # boxes; cells open, a level at a time, until there would be more


class Scene:
    def __init__(self, title: str, recorder: Recorder, depth: int | None = None) -> None:
        if depth is not None and (type(depth) is not int or depth < 0):
            raise ValueError(f"'depth' must be an int of at least 0, but got {describe(depth)}")
        self.title, self.recorder = title, recorder
        self.root = Box("cell", title)
        self.boxes: dict[Operation, Box] = {}
        self._groups: dict[Path, Box] = {(): self.root}
        self._children: dict[Path, list[Box]] = defaultdict(list)
        self._links: dict[Path, dict[tuple[Box, Box], list[str]]] = defaultdict(dict)
        self._ports: dict[tuple[Path, Value], Box] = {}
        self._origins: dict[Value, tuple[Path, Box]] = {}
        self._leaving: dict[Path, dict[Value, None]] = defaultdict(dict)

        paths = paths_of(recorder.operations)
        self._add_leaves(paths)
        for operation, path in paths.items():
            self._add_operation(operation, path)
        for value in recorder.outputs:
            self._link(value, (), self._place(Box("port", f"output {value.name}"), ()))
        for path, group in self._groups.items():
            _summarise(group, list(self._leaving[path]))
            if group.kind == "loop":  # one turn shows at a time, so no edge joins them
                group.rows = [[turn] for turn in self._children[path]]
            else:
                links = [(*ends, tuple(names)) for ends, names in self._links[path].items()]
                arrange(group, self._children[path], links)
        self._open(depth)

    def _add_leaves(self, paths: dict[Operation, Path]) -> None:
        """A weight or a constant stands in the innermost cell or turn that holds all its readers."""
        readers: dict[Value, list[Path]] = defaultdict(list, {value: [()] for value in self.recorder.outputs})
        for operation, path in paths.items():
            for value in operation.inputs:
                readers[value].append(path)
        for value in self.recorder.shown:
            if value.kind != "result":
                path = () if value.kind == "input" else _shared(readers[value])
                path = path[:-1] if _ends_in_loop(path) else path
                box = self._place(Box(value.kind, value.name), path)
                _describe(box, value)
                self._origins[value] = path, box

    def _add_operation(self, operation: Operation, path: Path) -> None:
        for depth, group in enumerate(path, 1):
            if path[:depth] not in self._groups:
                self._groups[path[:depth]] = self._place(Box(group.kind, group.title), path[: depth - 1])
                self._groups[path[:depth]].is_backward = True
            self._groups[path[:depth]].is_backward &= operation.place.is_backward
        box = self.boxes[operation] = self._place(Box("operator", operation.equation), path)
        box.is_backward = operation.place.is_backward
        if len(operation.outputs) == 1:
            _describe(box, operation.outputs[0])
        else:
            _summarise(box, operation.outputs)
        if operation.origin:
            box.lines.append(Line("origin", f"backward of {operation.origin.equation}"))
        box.lines.append(Line("source", f"{operation.place.line}: {operation.place.source or operation.place.file}"))
        self._origins.update(dict.fromkeys(operation.outputs, (path, box)))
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
            if not _ends_in_loop(path):
                if (path, value) not in self._ports:
                    self._ports[path, value] = Box("port", value.name)
                    self._children[path].insert(0, self._ports[path, value])
                self._links[path][self._ports[path, value], reader] = [value.name]
            path, reader = path[:-1], self._groups[path]
        while origin != shared:
            self._leaving[origin][value] = None
            origin, source = origin[:-1], self._groups[origin]
        names = self._links[shared].setdefault((source, reader), [])
        if names[-1:] != [value.name]:
            names.append(value.name)

    def _open(self, depth: int | None) -> None:
        """A loop is open along with the cell around it, and only its first turn takes up room."""
        levels = {path: sum(group.kind == "cell" for group in path) for path in self._groups}
        if depth is None:
            shown: Counter[int] = Counter()
            for path, level in levels.items():
                turns = [(loop, turn) for loop, turn in zip(path, path[1:]) if loop.kind == "loop"]
                if not _ends_in_loop(path) and all(loop.items[0].content is turn for loop, turn in turns):
                    shown[level] += sum(box.kind != "port" for box in self._children[path])
            fitting = [level for level in shown if sum(shown[above] for above in range(level + 1)) <= READABLE]
            depth = max(fitting, default=0)
        for path, group in self._groups.items():
            group.is_open = group.kind != "cell" or levels[path] <= depth


def _shared(paths: list[Path]) -> Path:
    """The groups that all the paths begin with."""
    return tuple(groups[0] for groups in zip(*paths) if len(set(groups)) == 1)


def _ends_in_loop(path: Path) -> bool:
    return bool(path) and path[-1].kind == "loop"


def _describe(box: Box, value: Value) -> None:
    kind = "" if value.kind == "result" else f"{value.kind} "
    box.lines, box.figure = [Line("type", kind + value.sketch.type)], value
    if value.sketch.form != "numbers":
        box.lines += _numbers(value)


def _summarise(box: Box, results: list[Value]) -> None:
    """A closed cell says little, so that a whole network fits on a screen."""
    for value in results if len(results) <= 3 else results[-1:]:
        box.lines.append(Line("type", f"{value.name}: {value.sketch.type}"))
        box.lines += _numbers(value) if value.sketch.form == "text" or len(results) > 1 else []
    if len(results) > 3:
        box.lines.append(Line("type", f"and {len(results) - 1} more"))
    box.figure = results[-1] if len(results) == 1 or (results and box.kind == "turn") else None


def _numbers(value: Value) -> list[Line]:
    lines = [Line("value", f"value {value.sketch.values}", value.name)]
    return lines + ([Line("gradient", f"grad  {value.gradient.values}", value.name)] if value.gradient else [])
