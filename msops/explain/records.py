"""What is written down of a pass: its values, its operations, and what each gradient rule did."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from ..core.primitive import Primitive
from ..core.tape import Step
from ..core.tensor import Tensor
from .formulas import formula_of
from .places import Place
from .sketches import Sketch


class Value:
    """A tensor. Its kind is "input", "parameter", "constant" or "result"."""

    def __init__(self, name: str, kind: str, tensor: Tensor) -> None:
        self.name, self.kind, self.node = name, kind, tensor.node
        self.sketch = Sketch(tensor.array)
        self.gradient: Sketch | None = None
        self.gradient_of: Value | None = None  # if the function itself computed it as a gradient


class CellCall(NamedTuple):
    number: int  # one cell may be called many times
    title: str


class Operation:
    """One call of an operator."""

    def __init__(self, primitive: Primitive, place: Place, cells: tuple[CellCall, ...]) -> None:
        self.name, self.place, self.cells = primitive.name, place, cells
        self.attributes = repr(primitive).partition("<")[2].removesuffix(">")
        self.summary, self.formula = summary_of(primitive), formula_of(primitive)
        self.kernel = getattr(type(primitive), "kernel", None) or getattr(type(primitive), "compose", None)
        self.arguments: list[tuple[str, Value | str]] = []
        self.outputs: list[Value] = []
        self.output_names = primitive.outputs
        self.steps: list[Step] = []
        self.rules: list[tuple[Callable[..., Any], set[Value]]] = []  # each with the values that it gives a gradient
        self.origin: Operation | None = None  # whose gradient it helps to compute, if the function takes one itself

    @property
    def inputs(self) -> list[Value]:
        return list(dict.fromkeys(value for _, value in self.arguments if isinstance(value, Value)))

    @property
    def equation(self) -> str:
        return f"{', '.join(value.name for value in self.outputs)} = {self}".removeprefix(" = ")

    def __str__(self) -> str:
        names = [x.name if isinstance(x, Value) else x for _, x in self.arguments]
        return f"{self.name}({', '.join(names if len(names) < 9 else [names[0], '...', names[-1]])})"


class Stretch(NamedTuple):
    """The gradient of an input that was broadcast, before it was summed over `axes`."""

    gradient: Sketch
    axes: tuple[int, ...]


class Share(NamedTuple):
    """What one rule gave to a value, and that value's gradient so far."""

    given: Sketch
    total: Sketch
    is_first: bool
    stretch: Stretch | None


class Pull:
    """An operation's part in the backward pass."""

    def __init__(self) -> None:
        self.shares: dict[Value, Share] = {}
        self.helpers: dict[str, str] = {}  # the operators that exist for its rules' sake, and what each does


def summary_of(primitive: Primitive) -> str:
    """The first paragraph of its own docstring, which is mostly its formula."""
    return " ".join(inspect.cleandoc(type(primitive).__doc__ or "").partition("\n\n")[0].split())
