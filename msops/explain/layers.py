"""A summary of a network: its layers, their output shapes, and their parameter counts."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any, NamedTuple

from ..core.checks import describe
from ..core.state import changed
from ..core.tensor import tensors_in
from ..core.weights.parameter import Parameter
from ..graph.following import in_dialect
from ..graph.trials import effects_undone
from ..nn.cell import Cell
from .recorder import as_arguments
from .text import table

__all__ = ["summary"]


class Layer(NamedTuple):
    path: str
    kind: str
    shapes: list[tuple[int, ...]]  # of the outputs of each call, without repeats
    parameters: int  # with those of the layers inside it


class Summary(NamedTuple):
    layers: list[Layer]
    parameters: int
    trainable: int

    def __repr__(self) -> str:
        rows = [
            [layer.path or "(whole)", layer.kind, ", ".join(map(str, layer.shapes)), f"{layer.parameters:,}"]
            for layer in self.layers
        ]
        listing = table(["layer", "class", "output shapes", "parameters"], rows, to_the_right=[3])
        return f"{listing}\n\n{self.parameters:,} parameters, of which {self.trainable:,} are trainable"


def summary(network: Cell, *inputs: Any, depth: int | None = None) -> Summary:
    """The layers, down to `depth`. With inputs the network runs once, for the shapes, and is left as it was."""
    if not isinstance(network, Cell):
        raise TypeError(f"summary needs a Cell, but got {describe(network)}")
    cells = {
        path: cell for path, cell in network.cells_and_names() if depth is None or not path or path.count(".") < depth
    }
    shapes: dict[str, list[tuple[int, ...]]] = {path: [] for path in cells}
    if inputs:
        with effects_undone(network), changed(remembers=False), ExitStack() as restoring:
            for path, cell in cells.items():
                _listen(cell, shapes[path], restoring)
            network(*as_arguments(inputs))
    layers = [
        Layer(path, cell.cls_name, list(dict.fromkeys(shapes[path])), _count(cell.get_parameters()))
        for path, cell in cells.items()
    ]
    return Summary(layers, _count(network.get_parameters()), _count(network.trainable_params()))


def _listen(cell: Cell, shapes: list[tuple[int, ...]], restoring: ExitStack) -> None:
    """Stand in for the cell's `construct`, since graph mode calls no hooks."""
    construct: Callable[..., Any] = cell.construct

    @functools.wraps(construct)
    def noting_shapes(*args: Any, **kwargs: Any) -> Any:
        output = in_dialect(construct)(*args, **kwargs)
        shapes.extend(x.array.shape for x in tensors_in(output))
        return output

    if "construct" in vars(cell):
        restoring.callback(vars(cell).update, construct=construct)
    else:
        restoring.callback(vars(cell).pop, "construct")
    vars(cell)["construct"] = noting_shapes


def _count(parameters: Iterable[Parameter]) -> int:
    return sum(parameter.array.size for parameter in parameters)
