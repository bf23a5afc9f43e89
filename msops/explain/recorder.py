"""Running one forward and one backward pass, and writing down what happened. Only glimpses of arrays are kept."""

from __future__ import annotations

import functools
import inspect
import itertools
from collections import Counter
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from ..core.checks import describe
from ..core.primitive import Primitive
from ..core.state import observing, state
from ..core.tape import Node, Step, recording
from ..core.tape.gradients import dense, gradients_of
from ..core.tensor import Tensor, map_tensors, tensors_in, wrap
from ..core.weights.parameter import Parameter
from ..graph.following import in_dialect
from .places import Place, look_around
from .text import Glimpse
from .watching import Gradients, intercept, named_inputs, recording_steps


class Value:
    """A tensor. Its kind is "input", "parameter", "constant" or "result"."""

    def __init__(self, name: str, kind: str, tensor: Tensor) -> None:
        self.name, self.kind, self.node = name, kind, tensor.node
        self.glimpse = Glimpse(tensor.array)
        self.gradient: Glimpse | None = None


class CellCall(NamedTuple):
    number: int  # one cell may be called many times
    name: str
    kind: str


class Operation:
    """One call of an operator."""

    def __init__(self, primitive: Primitive, place: Place, cells: tuple[CellCall, ...]) -> None:
        self.name, self.place, self.cells = primitive.name, place, cells
        self.attributes = repr(primitive).partition("<")[2].removesuffix(">")
        self.arguments: list[tuple[str, Value | str]] = []
        self.outputs: list[Value] = []
        self.output_names = primitive.outputs
        self.steps: list[Step] = []
        self.rules: list[tuple[Callable[..., Any], set[Node]]] = []  # each with the nodes that it gives a gradient

    @property
    def inputs(self) -> list[Value]:
        return list(dict.fromkeys(value for _, value in self.arguments if isinstance(value, Value)))

    def __str__(self) -> str:
        return f"{self.name}({', '.join(x.name if isinstance(x, Value) else x for _, x in self.arguments)})"


class Share(NamedTuple):
    """What one rule gave to a value, and that value's gradient so far."""

    given: Glimpse
    total: Glimpse
    is_first: bool


class Recorder:
    """An observer for the forward pass, which then stands around each pullback."""

    def __init__(self) -> None:
        self.values: dict[Node, Value] = {}
        self.operations: list[Operation] = []
        self.outputs: list[Value] = []
        self.seeds: dict[Value, Glimpse] = {}
        self.backward: dict[Operation, dict[Value, Share]] = {}  # in the order in which their rules ran
        self._leaves: dict[Node, None] = {}
        self._names: Counter[str] = Counter()
        self._open_cells: dict[FrameType, CellCall] = {}
        self._numbers = itertools.count()
        self._is_busy = False
        self._given: dict[Node, np.ndarray] = {}  # by the running operation
        self._totals: dict[Node, np.ndarray] = {}

    def run(self, function: Callable[..., Any], sens: Any, *inputs: Any) -> None:
        for name, argument in zip(_parameter_names(function), inputs):
            for index, x in enumerate(tensors_in(argument)):
                self._add(x, name if x is argument else f"{name}[{index}]", "input")
                if x.array.dtype.kind in "fc":
                    self._leaves[x.node] = None
        with recording() as steps, observing(self):
            output = in_dialect(function)(*inputs)
        self._open_cells = {}
        if not tensors_in(output):
            raise TypeError(f"explain needs a function that gives a tensor, but it gave {describe(output)}")
        self.outputs = [self._value_of(x) for x in tensors_in(output)]
        self._adopt_own_gradients(steps)
        self._name_results()
        self._differentiate(steps, output, sens)

    def __call__(self, primitive: Primitive, inputs: tuple[Any, ...], proceed: Callable[[], Any]) -> Any:
        if self._is_busy or hasattr(primitive, "run"):  # a cast of what the tape saves, or a statement such as Depend
            return proceed()
        place, frames = look_around()
        operation = Operation(primitive, place, self._cell_calls(place, frames))
        for name, x in named_inputs(primitive, inputs):
            operation.arguments.append((name, self._value_of(x) if isinstance(x, Tensor) else describe(x)))
            if isinstance(x, Parameter) and x.requires_grad and state.tape is not None:
                self._leaves[x.node] = None
        operation.rules = _rules(primitive, inputs)
        self._is_busy = True
        try:
            output, operation.steps = recording_steps(proceed)
        finally:
            self._is_busy = False
        operation.outputs = [self._add(x, "", "result") for x in tensors_in(output) if x.node not in self.values]
        self.operations.append(operation)
        return output

    def _cell_calls(self, place: Place, frames: list[FrameType]) -> tuple[CellCall, ...]:
        self._open_cells = {
            frame: self._open_cells.get(frame) or CellCall(next(self._numbers), name, kind)
            for frame, name, kind in zip(frames, place.names, place.kinds)
        }
        return tuple(self._open_cells.values())

    def _value_of(self, x: Tensor) -> Value:
        if x.node in self.values:
            return self.values[x.node]
        return self._add(x, x.name, "parameter") if isinstance(x, Parameter) else self._add(x, "", "constant")

    def _add(self, x: Tensor, name: str, kind: str) -> Value:
        """A name that is taken, as by a parameter before it was assigned to, gets a prime, and later a number."""
        taken = self._names[name]
        self._names[name] += 1
        self.values[x.node] = Value(name and name + ("'" * taken if taken <= 3 else f"'{taken}"), kind, x)
        return self.values[x.node]

    def _name_results(self) -> None:
        free = {
            kind: (name for name in map(pattern.format, itertools.count(1)) if name not in self._names)
            for kind, pattern in [("result", "v{}"), ("constant", "c{}")]
        }
        used = {*self.outputs, *(value for operation in self.operations for value in operation.inputs)}
        for operation in self.operations:  # BatchNorm has five results, of which a layer uses one
            if len(operation.outputs) == len(operation.output_names):
                names = dict(zip(operation.outputs, operation.output_names))
            else:
                names = {value: f"out[{index}]" for index, value in enumerate(operation.outputs)}
            operation.outputs = [value for value in operation.outputs if value in used] or operation.outputs[:1]
            operation.output_names = tuple(names[value] for value in operation.outputs)
        shown = used.union(*(operation.outputs for operation in self.operations))
        self.values = {node: value for node, value in self.values.items() if value in shown or value.name}
        for value in self.values.values():
            value.name = value.name or next(free[value.kind])

    def _adopt_own_gradients(self, steps: list[Step]) -> None:
        """A hook or a `bprop` makes its step in `with_gradient`, where an observer sees only an Identity for each
        output. Those become one operation, whose rule is the user's function."""
        known = {step for operation in self.operations for step in operation.steps}
        makers = {value.node: operation for operation in self.operations for value in operation.outputs}
        merged: set[Operation] = set()
        for step in dict.fromkeys(steps):
            if step in known or not step.pullback or not step.outputs or step.outputs[0] not in makers:
                continue
            *others, operation = [makers[node] for node in step.outputs]
            held = inspect.getclosurevars(step.pullback).nonlocals
            operation.name = held["name"].removeprefix("the bprop of ").removesuffix("'s function")
            operation.steps = [step]
            operation.rules = [(_users_function(held["bprop"]), set(step.inputs))]
            computed = [value for maker in [*others, operation] for value in maker.inputs]
            inputs = dict.fromkeys([*map(self._value_of, tensors_in(held["inputs"])), *computed])
            operation.arguments = [(f"input {index}", value) for index, value in enumerate(inputs)]
            operation.outputs = [self.values[node] for node in step.outputs]
            merged.update(others)
        self.operations = [operation for operation in self.operations if operation not in merged]

    def _differentiate(self, steps: list[Step], output: Any, sens: Any) -> None:
        nodes = [value.node for value in self.outputs]
        seeds = gradients_of(nodes, [], output, sens)  # on an empty tape, a gradient is its seed
        for value, seed in zip(self.outputs, seeds):
            self._totals[value.node] = seed.array
            self.seeds[value] = value.gradient = Glimpse(seed.array)
        for operation in self.operations:
            for step in operation.steps:
                intercept(step, functools.partial(self._around_rule, operation))
        gradients_of(list(self._leaves), steps, output, sens)
        self._totals, self._given = {}, {}

    def _around_rule(self, operation: Operation, _: list[Any], proceed: Callable[[], Gradients]) -> Gradients:
        if operation not in self.backward:  # a recurrent operator has many steps
            self.backward[operation], self._given = {}, {}
            for value in operation.outputs:
                self._totals.pop(value.node, None)
        gradients, shares, inputs = proceed(), self.backward[operation], set(operation.inputs)
        for node, gradient in gradients:
            if self.values.get(node) in inputs:
                value = self.values[node]
                is_first = shares[value].is_first if value in shares else node not in self._totals
                array = dense(gradient, node).array
                for sums in self._given, self._totals:
                    sums[node] = np.asarray(sums[node] + array) if node in sums else array
                value.gradient = Glimpse(self._totals[node])
                shares[value] = Share(Glimpse(self._given[node]), value.gradient, is_first)
        return gradients


def as_arguments(inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    """Tensors for NumPy's arrays, and a node of its own for each tensor."""
    tensors = [Tensor(x) if isinstance(x, (np.ndarray, np.generic)) else x for x in inputs]
    return map_tensors(lambda x: wrap(x.frozen()), tuple(tensors))


def _parameter_names(function: Any) -> itertools.chain[str]:
    try:
        parameters = list(inspect.signature(getattr(function, "construct", function)).parameters.values())
    except ValueError:  # a built-in function
        parameters = []
    names = [parameter.name for parameter in parameters if parameter.kind < parameter.VAR_POSITIONAL]
    return itertools.chain(names, map("input{}".format, itertools.count(len(names))))


def _rules(primitive: Primitive, inputs: tuple[Any, ...]) -> list[tuple[Callable[..., Any], set[Node]]]:
    rules = []
    for rule in primitive.gradient().rules:
        targets = [x for position, x in enumerate(inputs) if position in rule.targets]
        is_declared = rule.function.__name__ != "_through_composition"
        rules.append((rule.function if is_declared else type(primitive).compose, {x.node for x in tensors_in(targets)}))
    return rules


def _users_function(bprop: Callable[..., Any]) -> Callable[..., Any]:
    """A hook arrives inside a function of ours."""
    return inspect.getclosurevars(bprop).nonlocals.get("hook", bprop) if inspect.isfunction(bprop) else bprop
