"""Tracing a network, also at inputs whose sides may vary.

Shapes are Python ints, which flow where no observer follows. So such a network is traced at three sets of sizes. The
nodes must be the same each time, and a constant that differs must follow from the sizes by a simple rule. The last
trace also watches for what three sizes could miss: a comparison with a side, or a division that leaves a remainder.
"""

from __future__ import annotations

import itertools
import math
import operator
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...core.settings import context
from ...core.state import changed, state
from ...core.tensor import Tensor, map_tensors, tensors_in
from ...core.tensor.dynamic import UNKNOWN
from ...core.weights.parameter import Parameter
from .graph import ExportError, Graph, Unsupported, are_equal
from .tracer import PACKAGE, Tracer, users_line

AnyTracer = TypeVar("AnyTracer", bound=Tracer)
Place = tuple[int, int]  # an input's number, and an axis of it
_BATCHES = [(2, 3, 5), (3, 7, 4), (5, 4, 7), (7, 2, 3)]
_LENGTHS = [(32, 37, 43), (41, 34, 47), (37, 45, 38), (44, 31, 41)]


class Term(NamedTuple):
    """scale · (the product of these sides) + offset."""

    scale: int
    sides: tuple[Place, ...]
    offset: int


def traced(
    kind: type[Graph], function: Callable[..., Any], inputs: Sequence[Any], parameters: Sequence[Parameter], name: str
) -> Any:
    """The graph of `function` at inputs of these shapes and dtypes."""

    def trace(tracer: AnyTracer, examples: Any) -> AnyTracer:
        tracer.run(function, examples, parameters)
        require_none(tracer.faults, name)
        return tracer

    places = [(i, axis) for i, x in enumerate(tensors_in(inputs)) for axis, n in enumerate(x.shape) if n == UNKNOWN]
    if not places:
        before = _outside(function, parameters)
        graph = trace(Tracer(kind()), inputs).graph
        if _outside(function, parameters) != before and _differing(graph, trace(Tracer(kind()), inputs).graph) != []:
            require_none(["something outside the operators that changes from call to call, or is random"], name)
        return graph

    for leaders in (ties := list(_ties(places))):
        sizes = _sizes(leaders)
        try:
            first, second = (trace(_Noting(kind()), _examples(inputs, leaders, sizes, turn)) for turn in (0, 1))
            last = trace(_Watching(kind(), first, second), _examples(inputs, leaders, sizes, 2))
            break
        except (ValueError, IndexError) as error:  # some of the sides must be equal
            if leaders is ties[-1]:
                require_none([f"a step that fails when the sides that are None vary: {error}"], name)
    try:
        return _generalised([first.graph, second.graph, last.graph], sizes)
    except Unsupported as error:
        require_none([f"{error} in a way that the file cannot follow when a side that is None varies"], name)


def require_none(faults: Sequence[str], name: str) -> None:
    if faults:
        listing = "".join(f"\n  - {fault}" for fault in dict.fromkeys(faults))
        raise ExportError(f"{name} cannot be exported faithfully. It has:{listing}")


def _outside(function: Any, parameters: Sequence[Parameter]) -> Any:
    """The state that a call may keep for the next: in its cells' attributes, or in NumPy's random stream.

    A graph drew from that stream once, as it was compiled, so there a draw is a constant.
    """
    for parameter in parameters:
        parameter.frozen()  # it may have yet to be drawn
    cells = [cell for _, cell in function.cells_and_names()] if hasattr(function, "cells_and_names") else []
    values = [value for cell in cells for name, value in vars(cell).items() if not name.startswith("_")]
    plain = [repr(value) for value in values if isinstance(value, (int, float, type(None)))]
    stream = None if context.in_graph_mode() else pickle.dumps(np.random.get_state())
    return plain, [x.node for x in tensors_in(values) if UNKNOWN not in x.shape], stream


def _ties(places: list[Place]) -> Iterator[dict[Place, Place]]:
    """For each side, the first that it is taken to equal: at first none, then those of one axis, and then all."""
    for key in (lambda place: place), (lambda place: place[1] or place), operator.itemgetter(1), (lambda place: 0):
        yield {place: next(other for other in places if key(other) == key(place)) for place in places}


def _sizes(leaders: dict[Place, Place]) -> dict[Place, tuple[int, ...]]:
    free = list(dict.fromkeys(leaders.values()))
    if len(free) > len(_BATCHES):
        raise ValueError(f"more than {len(_BATCHES)} sides vary apart")
    return {place: (_LENGTHS if place[1] else _BATCHES)[number] for number, place in enumerate(free)}


def _examples(inputs: Sequence[Any], leaders: dict[Place, Place], sizes: dict[Place, Any], turn: int) -> Any:
    numbers = itertools.count()

    def example(x: Tensor) -> Tensor:
        number = next(numbers)
        shape = [sizes[leaders[number, axis]][turn] if n == UNKNOWN else n for axis, n in enumerate(x.shape)]
        return Tensor(np.zeros(shape), x.dtype) if UNKNOWN in x.shape else x

    return map_tensors(example, inputs)


def _differing(graph: Graph, other: Graph) -> list[str] | None:
    """The names of the constants that differ, or None if more does."""
    if repr(graph.nodes) != repr(other.nodes) or graph.constants.keys() != other.constants.keys():
        return None
    return [name for name, value in graph.constants.items() if not are_equal(value, other.constants[name])]


def _generalised(graphs: list[Graph], sizes: dict[Place, Any]) -> Graph:
    graph, names = graphs[0], []
    for other in graphs[1:]:
        if (differing := _differing(graph, other)) is None:
            raise Unsupported("operators or attributes that change")
        names += differing
    for name in dict.fromkeys(names):
        values = [np.asarray(each.constants[name]) for each in graphs]
        if len({value.ndim for value in values}) > 1:
            raise Unsupported("a constant whose rank changes")
        if len({value.shape for value in values}) == 1:
            graph.vary(name, None, [_term(column, sizes) for column in zip(*[v.ravel().tolist() for v in values])])
        else:
            graph.vary(name, _core(values), [_term(column, sizes) for column in zip(*[v.shape for v in values])])

    names_of = {column: "batch" if place == (0, 0) else "input{}_{}".format(*place) for place, column in sizes.items()}
    for layouts in zip(*[each.inputs for each in graphs]), zip(*[each.outputs for each in graphs]):
        for first, *others in list(layouts):
            columns = zip(first.shape, *[other.shape for other in others])
            shape = tuple(column[0] if len(set(column)) == 1 else names_of.get(column) for column in columns)
            own = graph.inputs if first in graph.inputs else graph.outputs
            own[own.index(first)] = first._replace(shape=shape)
    return graph


def _term(values: Sequence[Any], sizes: dict[Place, Any]) -> Term:
    """The rule that gives these values at the three sets of sizes."""
    if all(isinstance(value, (int, float)) and math.isfinite(value) and value == int(value) for value in values):
        first, second, third = map(int, values)
        if first == second == third:
            return Term(0, (), first)
        for degree in range(1, 5):
            for sides in itertools.combinations_with_replacement(sizes, degree):
                a, b, c = (math.prod(sizes[side][turn] for side in sides) for turn in range(3))
                scale = Fraction(second - first, b - a) if a != b else Fraction(1, 2)
                if scale.denominator == 1 and third - first == scale * (c - a):
                    return Term(int(scale), sides, first - int(scale) * a)
    raise Unsupported("a number that changes")


def _core(values: list[np.ndarray]) -> np.ndarray:
    """What each of the arrays repeats along the axes that vary; or an empty array, if each counts from 0."""
    index = tuple(slice(None if len(set(sides)) == 1 else 1) for sides in zip(*[value.shape for value in values]))
    core = values[0][index]
    if core.size and all((value == core).all() for value in values):
        return core
    if all((value.ravel() == np.arange(value.size)).all() for value in values):
        return np.zeros(0, core.dtype)
    raise Unsupported("a constant that changes")


class _Noting(Tracer):
    """A trace that keeps the numbers that the network's code compared."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self.compared: list[Any] = []

    def run(self, *call: Any) -> None:  # type: ignore[override]
        with changed(on_compare=self.note_compared):
            super().run(*call)

    def note_compared(self, value: Any) -> None:
        self.compared.append(value if isinstance(value, Real) else None)


class _Watching(_Noting):
    """The last trace, in which each side that varies is a `Side`."""

    def __init__(self, graph: Graph, *earlier: _Noting) -> None:
        super().__init__(graph)
        self._earlier = zip(*[trace.shapes for trace in earlier])
        self._compared_earlier = zip(*[trace.compared for trace in earlier])

    def note_compared(self, value: Any) -> None:
        """`0.5 * side` and `np.sqrt(side)` never ask the side. But their results differ from trace to trace."""
        earlier = next(self._compared_earlier, ())
        if isinstance(value, Real) and not isinstance(value, Side) and len({*map(repr, (value, *earlier))}) > 1:
            self.faults.append(f"a comparison with a number that follows from a side that may vary, at {users_line()}")

    def shown(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        earlier = next(self._earlier, ())
        if any(len(other) != len(shape) for other in earlier):
            return shape
        return tuple(Side.of(sizes, self.faults) for sizes in zip(*earlier, shape))

    def __call__(self, primitive: Any, inputs: tuple[Any, ...], proceed: Callable[[], Any]) -> Any:
        """A stride divides a side too. That can be followed if the padding is fixed, and the result still varies."""
        output = super().__call__(primitive, inputs, proceed)
        if hasattr(primitive, "windows") and max(getattr(primitive, "stride", None) or primitive.strides) > 1:
            x, y = (sum(isinstance(n, Side) for n in tensors_in(each)[0].shape[1:]) for each in (inputs, output))
            if x and (y < x or primitive.padding == "same" or getattr(primitive, "ceil_mode", False)):
                self.faults.append(f"{primitive.name}, whose stride runs along a side that may vary")
        return output


class Side(int):
    """An int that follows from the sides that vary. It knows its value in each of the traces."""

    sizes: tuple[int, ...]
    faults: list[str]

    @staticmethod
    def of(sizes: tuple[int, ...], faults: list[str]) -> int:
        if len(set(sizes)) == 1:
            return sizes[0]
        side = Side(sizes[-1])
        side.sizes, side.faults = sizes, faults
        return side

    def pairs(self, other: int) -> list[tuple[int, int]]:
        return list(zip(self.sizes, other.sizes if isinstance(other, Side) else [other] * len(self.sizes)))

    def complain(self, action: str) -> None:
        if state.observers:  # and so not within a kernel
            self.faults.append(f"{action} a side that may vary, at {users_line()}")

    def note_len(self) -> None:
        """`len` makes a plain int of it, which nobody could watch."""
        if not sys._getframe(3).f_code.co_filename.startswith(PACKAGE):
            self.complain("`len`, where `shape[0]` would do, of")

    def note_conversion(self, kind: str) -> None:
        """So does the user's `int`, `float`, or arithmetic with a float."""
        if not sys._getframe(2).f_code.co_filename.startswith(PACKAGE):
            self.complain(f"a plain {kind}, where the side itself would do, made of")

    def __int__(self) -> int:
        self.note_conversion("int")
        return self.sizes[-1]

    def __float__(self) -> float:
        self.note_conversion("float")
        return float(self.sizes[-1])

    __hash__ = int.__hash__


def _arithmetic(name: str, is_reflected: bool) -> Callable[[Side, Any], Any]:
    function: Any = getattr(operator, name, divmod)

    def method(self: Side, other: Any) -> Any:
        if not isinstance(other, int):
            if isinstance(other, float):
                self.note_conversion("float")
            return NotImplemented
        pairs = [pair[::-1] if is_reflected else pair for pair in self.pairs(other)]
        if name not in ("add", "sub", "mul") and any(not b or a % b for a, b in pairs):
            self.complain("an inexact division with")
        results = tuple(function(a, b) for a, b in pairs)
        return Side.of(results, self.faults) if isinstance(results[-1], int) else results[-1]

    return method


def _comparison(name: str) -> Callable[[Side, Any], Any]:
    def method(self: Side, other: Any) -> Any:
        if not isinstance(other, (int, float)):
            return NotImplemented
        compare = getattr(operator, name)
        is_settled = other < 1 if not isinstance(other, Side) else other.sizes == self.sizes
        is_settled |= not isinstance(other, Side) and other == 1 and name in ("ge", "lt")
        if not is_settled and not sys._getframe(1).f_code.co_filename.startswith(PACKAGE):  # ours only check shapes
            self.complain("a comparison with")
        return compare(int(self), int(other) if isinstance(other, Side) else other)

    return method


for _name in "add", "sub", "mul", "floordiv", "truediv", "mod", "divmod":
    setattr(Side, f"__{_name}__", _arithmetic(_name, False))
    setattr(Side, f"__r{_name}__", _arithmetic(_name, True))
for _name in "eq", "ne", "lt", "le", "gt", "ge":
    setattr(Side, f"__{_name}__", _comparison(_name))
