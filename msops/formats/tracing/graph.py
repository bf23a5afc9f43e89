"""A graph under construction, and the table of formulas by which any format does without an operator."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from ...core.primitive import Primitive
from ...core.registry import op
from ...core.tensor import Tensor
from .hidden import Hidden

UNSUPPORTED = "Unsupported"  # a node that stands for a value which cannot be exported; it is a fault only if used

#: `converter(graph, primitive, output, *inputs)` gives the output, or its first parts. Each is the name of a value in
#: the graph, or a tensor that the converter computed with other primitives, which are traced in their turn.
Converter = Callable[..., Any]


class ExportError(RuntimeError):
    """The file would not compute what the network does. The message lists every cause."""


class Unsupported(Exception):
    """This use of a primitive has no faithful form. The message says what sets it apart."""


class Converters(dict[str, Converter]):
    def __call__(self, names: str) -> Callable[[Converter], Converter]:
        """A decorator, which enters a converter for each of these primitives."""

        def enter(converter: Converter) -> Converter:
            self.update(dict.fromkeys(names.split(), converter))
            return converter

        return enter


#: Converters that use nothing but other primitives. They serve where a format has no converter of its own.
formula = Converters()


def are_equal(a: Any, b: Any) -> bool:
    """Of two constants; arrays bit for bit."""
    if isinstance(a, np.ndarray):
        return a is b or (a.shape == b.shape and a.tobytes() == b.tobytes())
    return bool(a == b)


class Node(NamedTuple):
    operator: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    attributes: dict[str, Any]

    def reads(self) -> list[str]:
        """Its inputs, and those of the nodes in its body, if it is a loop."""
        inner = getattr(self.attributes.get("body"), "nodes", ())
        return [*self.inputs, *(name for node in inner for name in node.reads())]


class Layout(NamedTuple):
    """Of an input or an output. A side that may vary is the name of an input's side, or else None."""

    name: str
    dtype: np.dtype
    shape: tuple[Any, ...]


class Graph:
    """Nodes in the order of use, and the constants that they read. Each format has a subclass."""

    converters: Converters
    #: Whether what is computed from weights alone is traced too. Otherwise it becomes a constant.
    follows_weights = False
    #: Whether a file can ask for random numbers as MindSpore drew them.
    draws = False
    declare: Callable[[np.ndarray, str], Tensor]  # the tracer's: a new variable of this name, with these values

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.constants: dict[str, Any] = {}
        self.dtypes: dict[str, np.dtype] = {}
        self.inputs: list[Layout] = []
        self.outputs: list[Layout] = []
        self.weights: dict[str, np.ndarray] = {}
        self.known: dict[Any, str] = {}  # weights and what follows from them, by their nodes on the tape
        self._constant_names: dict[Any, list[str]] = {}
        self._numbers = count()

    def converter(self, primitive: Primitive) -> Converter | None:
        return self.converters.get(primitive.name) or formula.get(primitive.name)

    def computes_in_half(self, primitive: Primitive) -> bool:
        """Whether the format's own operator is to get float16 as it is, and not as float32."""
        return False

    def name(self, value: Any) -> str:
        """Of a tensor or an array."""
        if isinstance(value, Tensor):
            if isinstance(value.array, Hidden):
                return value.array.name
            if name := self.known.get(value.node):
                return name
            value = value.frozen()
        # A loop may cast or transpose one weight at each pass, so large constants are known by their values.
        key = (value.dtype, value.shape, value.flat[:: value.size // 16].tobytes()) if value.size > 4096 else id(value)
        alike = self._constant_names.setdefault(key, [])
        for name in alike:
            if are_equal(self.constants[name], value):
                return name
        alike.append(name := self.constant(value))
        self.dtypes[name] = value.dtype
        return name

    def constant(self, value: Any) -> str:
        name = self.fresh("constant")
        self.constants[name] = value
        return name

    def fresh(self, stem: str) -> str:
        while (name := f"{stem}_{next(self._numbers)}") in self.weights:
            pass
        return name

    def add(self, operator: str, inputs: Iterable[str], outputs: int = 1, /, **attributes: Any) -> tuple[str, ...]:
        names = tuple(self.fresh(operator) for _ in range(outputs))
        self.nodes.append(Node(operator, tuple(inputs), names, attributes))
        return names

    def sliced(self, x: Tensor, spans: Sequence[slice]) -> Tensor:
        """x, with a slice of Python ints for each axis."""
        raise NotImplementedError

    def scan(self, step: Callable[..., Any], first: Sequence[Tensor], *sequences: Tensor) -> list[Tensor]:
        """`step(*states, *items)` gives the next states. The result is each state at every step; here, unrolled."""
        states, history = first, []
        for items in zip(*[op.Unstack()(sequence) for sequence in sequences]):
            history.append(states := step(*states, *items))
        return [op.Stack()(column) for column in zip(*history)]

    def finish(self, result: Any) -> list[str]:
        """Add what the format needs to give this result, and return the names that it gives."""
        raise NotImplementedError

    def vary(self, name: str, core: np.ndarray | None, terms: Sequence[Any]) -> None:
        """Compute a constant from the inputs' sides, since it differs with those: see `sizes`."""
        raise NotImplementedError

    def prune(self, needed: Iterable[str]) -> None:
        needed, kept = set(needed), []
        for node in reversed(self.nodes):
            if not needed.isdisjoint(node.outputs):
                kept.append(node)
                needed.update(node.reads())
        self.nodes = kept[::-1]
        self.constants = {name: value for name, value in self.constants.items() if name in needed}
        self.weights = {name: array for name, array in self.weights.items() if name in needed}
        self._constant_names.clear()
