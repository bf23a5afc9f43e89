"""What a compiler learned from the flow of values through a graph: which calls are equal, and which lead nowhere.

That changes a number in three ways. Equal dropouts were merged, and so shared a mask. A batch normalisation whose
result was dropped did not move its statistics. A `constexpr` got None for a tensor that was unknown before the run.
A fourth way is only warned of: parameters of one name were merged, and the order of parsing decided which one stayed.
"""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np

from ..core.primitive import Primitive
from ..core.random import seed
from ..core.settings import differences, log
from ..core.state import changed
from ..core.tensor import Tensor, map_tensors, tensors_in
from ..core.tensor.node import Node
from ..core.weights.parameter import UNNAMED, Parameter

_DROPOUTS = ("Dropout", "Dropout2D", "Dropout3D")
_STATISTICS = ("mean", "variance")


class Flow(NamedTuple):
    """What went into one call of a primitive, and what came out."""

    inputs: list[Node]
    outputs: list[Node]
    has_effect: bool


class Trace:
    """An observer of one run. If that turns out not to have `mattered`, the graph's later runs go without one."""

    def __init__(self, arguments: Any) -> None:
        self.mattered = False
        self._is_partial = False  # values flowed where no operator shows it, so that nothing is known to be dead
        self._calls: list[Flow] = []
        #: Tensors have one number if the same operators made them from the same sources.
        self._numbers: dict[Node, int] = {}
        self._recipes: dict[Hashable, int] = {}
        self._merged: dict[Hashable, Any] = {}
        self._varying = {x.node for x in tensors_in(arguments)}
        self._droppable: set[Node] = set()
        self._normalisations: list[tuple[Flow, Callable[[], Any]]] = []
        self._statistics: dict[Tensor, Any] = {}  # as they were at the start
        self._named: dict[Hashable, Parameter] = {}
        self._has_namesakes = False

    def __call__(self, primitive: Primitive, inputs: tuple[Any, ...], proceed: Callable[[], Any]) -> Any:
        tensors, normalises = tensors_in(inputs), primitive.writes == _STATISTICS
        self._compare_names(tensors)
        recipe: Any = type(primitive), repr(vars(primitive)), self._spelled(inputs)
        if primitive.random and seed.get_seed() is not None:  # a global seed gave each layer one of its own
            recipe += (id(primitive),)
        if recipe in self._merged and all(map(_are_equal, tensors[:1], self._merged[recipe][0])):
            self.mattered, proceed = True, functools.partial(_again, primitive, inputs, self._merged[recipe][1])
        written = [inputs[position] for position in primitive.written_positions(inputs)] if primitive.writes else []
        for x in written if normalises else ():
            self._statistics.setdefault(x, x.frozen())

        output = proceed()
        nodes = [x.node for x in tensors_in(output)]
        if nodes and {*nodes} <= {x.node for x in tensors}:  # as from Depend, which keeps its other input alive
            self._calls.append(Flow([x.node for x in tensors], nodes, has_effect=False))
            return output
        self._calls.append(Flow([x.node for x in tensors], nodes, not nodes or (bool(written) and not normalises)))
        if normalises:
            self._normalisations.append((self._calls[-1], proceed))
        if primitive.random or not all(map(self.is_constant, tensors)):
            self._varying.update(nodes)
        if _is_merged(primitive):
            self._merged[recipe] = [x.frozen() for x in tensors[:1]], map_tensors(Tensor.frozen, output)
        else:
            self._numbers.update({x.node: self._number(object()) for x in written})
            recipe = object() if primitive.random or written or not tensors else recipe
        for position, node in enumerate(nodes):
            same = primitive.name == "Identity"  # which stands at the start of every gradient
            self._numbers[node] = self._spelled(inputs[0]) if same else self._number((recipe, position))
        return output

    def _compare_names(self, tensors: Iterable[Tensor]) -> None:
        for x in tensors:
            if self._has_namesakes or not isinstance(x, Parameter) or x.name == UNNAMED:
                continue
            if self._named.setdefault((x.name, x.shape), x) is not x:
                self._has_namesakes = True
                _warn_of_namesakes(x.name)

    def _number(self, recipe: Hashable) -> int:
        return self._recipes.setdefault(recipe, len(self._recipes))

    def _spelled(self, value: Any) -> Any:
        if isinstance(value, Tensor):
            if value.node not in self._numbers:
                if self._normalisations and not (value.stored or value.node in self._varying):
                    may_seed_a_gradient = ((value.array == 0) | (value.array == 1)).all()
                    self._is_partial |= not may_seed_a_gradient
                is_literal = value.array.size == 1 and self.is_constant(value)
                self._numbers[value.node] = self._number(repr(value.array) if is_literal else object())
            return self._numbers[value.node]
        if isinstance(value, (tuple, list)):
            return tuple(map(self._spelled, value))
        return object() if hasattr(value, "__array__") and value.ndim else repr(value)

    def is_constant(self, x: Tensor) -> bool:
        return not isinstance(x, Parameter) and x.node not in self._varying

    def note_read(self, x: Tensor) -> None:
        """Python took a value out. If it branches on that, the compiler kept what either branch needs."""
        self._is_partial |= not self.is_constant(x)

    def may_drop(self, value: Any) -> None:
        """The user's code holds these, and lets them go unless an operator or the graph's result takes them."""
        self._droppable.update(x.node for x in tensors_in(value))

    def finish(self, result: Any) -> None:
        """Take back what the batch normalisations that led nowhere did to their statistics."""
        self._spelled(tensors_in(result))
        if not self._normalisations or self._is_partial:
            return
        if differences.STATISTICS_ARE_NO_EFFECT:
            self._droppable.update(node for call in self._calls for node in call.outputs)
        needed, dead = {x.node for x in tensors_in(result)}, set()
        for call in reversed(self._calls):
            if call.has_effect or not needed.isdisjoint(call.outputs) or self._droppable.isdisjoint(call.outputs):
                needed.update(call.inputs)
            else:
                dead.add(id(call))
                self._droppable.update(call.inputs)
        if any(id(call) in dead for call, _ in self._normalisations):
            self.mattered = True
            for statistic, array in self._statistics.items():
                statistic.rebind(array)
            with changed(tape=None, observers=()), np.errstate(all="ignore"):
                for call, run in self._normalisations:
                    if id(call) not in dead:
                        run()


@functools.cache  # so that a graph which is compiled at every call warns once
def _warn_of_namesakes(name: str) -> None:
    log.warning(
        f"two parameters of one graph are named {name!r}. msops keeps them apart. MindSpore used one of them for both, "
        "or refused the graph, so an old run gave other numbers. `cell.update_parameters_name(prefix)` renames them"
    )


def _are_equal(x: Tensor, earlier: np.ndarray) -> bool:
    """Equal recipes give other values if one of their steps has a state of its own, as a `PyFunc` may."""
    return np.array_equal(x.array, earlier, equal_nan=x.array.dtype.kind == "f")


def _again(primitive: Primitive, inputs: tuple[Any, ...], results: Any) -> Any:
    """The earlier results, as a call of their own on the tape."""
    repeating = copy.copy(primitive)
    repeating.kernel = lambda *_: results
    with changed(observers=()):
        return repeating(*inputs)


def _is_merged(primitive: Primitive) -> bool:
    if not hasattr(primitive, "kernel"):
        return False
    if primitive.writes:
        return primitive.writes == _STATISTICS and bool(differences.STATISTICS_ARE_NO_EFFECT)
    if primitive.name in _DROPOUTS:
        return bool(differences.EQUAL_DROPOUTS_ARE_MERGED)
    return primitive.random and primitive.name != "DropoutGenMask" and bool(differences.EQUAL_DRAWS_ARE_MERGED)
