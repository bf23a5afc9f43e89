"""Running one forward and one backward pass, and writing down what happened. Only sketches of arrays are kept."""

from __future__ import annotations

import functools
import inspect
import itertools
import sys
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any

import numpy as np

from ..core.checks import describe
from ..core.primitive import Primitive
from ..core.state import observing, state
from ..core.tape import Node, Step, backward, recording
from ..core.tape.gradients import dense, fitted, gradients_of, linked
from ..core.tensor import Tensor, map_tensors, tensors_in, wrap
from ..core.weights.parameter import Parameter
from ..graph.following import in_dialect
from . import naming
from .places import PACKAGE, Place, look_around
from .records import CellCall, Operation, Pull, Share, Stretch, Value, summary_of
from .sketches import Sketch
from .watching import Gradients, intercept, named_inputs, recording_steps


class Recorder:
    """An observer for the forward pass, which may hold backward passes of the function's own."""

    def __init__(self) -> None:
        self.values: dict[Node, Value] = {}  # a copy that the tape made for itself shares its original's value
        self.operations: list[Operation] = []
        self.outputs: list[Value] = []
        self.seeds: dict[Value, Sketch] = {}
        self.backward: dict[Operation, Pull] = {}  # in the order in which their rules ran
        self._leaves: dict[Node, None] = {}
        self._open_cells: dict[FrameType, CellCall] = {}
        self._users_frames: list[FrameType] = []  # those around the latest call, outermost first
        self._numbers = itertools.count()
        self._is_busy, self._is_forward = False, True
        self._origin: Operation | None = None  # whose rule the function ran last
        self._latest_shares: Gradients = []  # and what that gave

    def run(self, function: Callable[..., Any], sens: Any, *inputs: Any) -> None:
        for name, argument in zip(naming.parameter_names(function), inputs):
            for index, x in enumerate(tensors_in(argument)):
                self._add(x, name if x is argument else f"{name}[{index}]", "input")
                if x.array.dtype.kind in "fc":
                    self._leaves[x.node] = None
        with recording() as steps, observing(self):
            output = in_dialect(function)(*inputs)
        if not tensors_in(output):
            raise TypeError(f"explain needs a function that gives a tensor, but it gave {describe(output)}")
        self.outputs = [self._value_of(x) for x in tensors_in(output)]
        self._notice_variables([])
        self._open_cells, self._latest_shares, self._is_forward = {}, [], False
        self._adopt_own_gradients(steps)
        self._drop_unused_results()
        naming.settle(self.shown)
        _BackwardPass(self).run(list(self._leaves), steps, output, sens)

    @property
    def shown(self) -> list[Value]:
        return list(dict.fromkeys(self.values.values()))

    def __call__(self, primitive: Primitive, inputs: tuple[Any, ...], proceed: Callable[[], Any]) -> Any:
        if self._is_busy or hasattr(primitive, "run"):  # a cast of what the tape saves, or a statement such as Depend
            return proceed()
        callers = _callers()
        if state.tape is not None and any(frame.f_code is linked.__code__ for frame in callers):
            copy = proceed()
            self._note_leaves(inputs)
            self.values[copy.node] = self._value_of(inputs[0])
            return copy
        operation = self._placed(primitive, callers)
        for name, x in named_inputs(primitive, inputs):
            operation.arguments.append((name, self._value_of(x) if isinstance(x, Tensor) else describe(x)))
        self._note_leaves(inputs)
        self._notice_variables([frame for frame in reversed(callers) if _is_users(frame)])
        operation.rules = self._rules(primitive, inputs)
        self._is_busy = True
        try:
            output, operation.steps = recording_steps(proceed)
        finally:
            self._is_busy = False
        operation.outputs = [self._add(x, "", "result") for x in tensors_in(output) if x.node not in self.values]
        if primitive.name == "Add" and operation.origin and isinstance(inputs[1], Tensor):
            self._notice_total(inputs[1], operation)
        for step in operation.steps:
            intercept(step, functools.partial(self._around_inner_rule, operation, step.outputs))
        self.operations.append(operation)
        return output

    def _placed(self, primitive: Primitive, callers: list[FrameType]) -> Operation:
        """A step of a backward pass stands at the line that it differentiates, unless the user wrote its rule."""
        place, frames = look_around()
        operation = Operation(primitive, place, self._cell_calls(place, frames))
        within = list(itertools.takewhile(lambda frame: frame.f_code is not backward.__code__, callers))
        if len(within) < len(callers) and self._origin and not any(map(_is_users, within)):
            origin = operation.origin = self._origin
            operation.place = origin.place._replace(is_backward=True)
            left = [call for call in origin.cells if call not in operation.cells]
            operation.cells += tuple(call._replace(title=f"backward of {call.title}") for call in left)
        return operation

    def _cell_calls(self, place: Place, frames: list[FrameType]) -> tuple[CellCall, ...]:
        titles = [kind if name == kind else f"{name}: {kind}" for name, kind in zip(place.names, place.kinds)]
        self._open_cells = {
            frame: self._open_cells.get(frame) or CellCall(next(self._numbers), title)
            for frame, title in zip(frames, titles)
        }
        return tuple(self._open_cells.values())

    def _note_leaves(self, inputs: tuple[Any, ...]) -> None:
        if state.tape is not None:
            self._leaves.update({x.node: None for x in tensors_in(inputs) if _is_trainable(x)})

    def _rules(self, primitive: Primitive, inputs: tuple[Any, ...]) -> list[tuple[Callable[..., Any], set[Value]]]:
        rules = []
        for rule in primitive.gradient().rules:
            targets = tensors_in([x for position, x in enumerate(inputs) if position in rule.targets])
            is_declared = rule.function.__name__ != "_through_composition"
            function = rule.function if is_declared else type(primitive).compose
            rules.append((function, {self.values[x.node] for x in targets if x.node in self.values}))
        return rules

    def _value_of(self, x: Tensor) -> Value:
        if x.node in self.values:
            return self.values[x.node]
        return self._add(x, x.name, "parameter") if isinstance(x, Parameter) else self._add(x, "", "constant")

    def _add(self, x: Tensor, name: str, kind: str) -> Value:
        self.values[x.node] = Value(name, kind, x)
        return self.values[x.node]

    def _notice_variables(self, frames: list[FrameType]) -> None:
        """A result is assigned after its call, so the next call looks for it: also in frames that have since ended."""
        for name, x in naming.variables(dict.fromkeys([*self._users_frames, *frames])):
            if (value := self.values.get(x.node)) and not value.name:
                value.name = name
        self._users_frames = frames

    def _around_inner_rule(
        self, operation: Operation, outputs: Sequence[Node], arrived: list[Any], proceed: Callable[[], Gradients]
    ) -> Gradients:
        if not self._is_forward or self._is_busy:
            return proceed()
        self._origin, self._latest_shares = operation, []
        self._latest_shares = proceed()
        for node, gradient in [*zip(outputs, arrived), *self._latest_shares]:
            if isinstance(gradient, Tensor) and (value := self.values.get(gradient.node)):
                value.gradient_of = value.gradient_of or self.values.get(node)
        return self._latest_shares

    def _notice_total(self, share: Tensor, addition: Operation) -> None:
        """Between two rules, the tape adds a share to the gradient so far."""
        owners = {self.values.get(node) for node, gradient in self._latest_shares if gradient is share}
        if len(owners) == 1:
            addition.outputs[0].gradient_of = owners.pop()

    def _drop_unused_results(self) -> None:
        used = {*self.outputs, *(value for operation in self.operations for value in operation.inputs)}
        for operation in self.operations:  # BatchNorm has five results, of which a layer uses one
            if len(operation.outputs) == len(operation.output_names):
                names = dict(zip(operation.outputs, operation.output_names))
            else:
                names = {value: f"out[{index}]" for index, value in enumerate(operation.outputs)}
            operation.outputs = [value for value in operation.outputs if value in used] or operation.outputs[:1]
            operation.output_names = tuple(names[value] for value in operation.outputs)
        shown = used.union(*(operation.outputs for operation in self.operations))
        self.values = {node: value for node, value in self.values.items() if value in shown or value.kind == "input"}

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
            operation.steps, operation.summary, operation.kernel = [step], "It has a gradient rule of your own.", None
            computed = [value for maker in [*others, operation] for value in maker.inputs]
            inputs = dict.fromkeys([*map(self._value_of, tensors_in(held["inputs"])), *computed])
            operation.rules = [(_users_function(held["bprop"]), set(inputs))]
            operation.arguments = [(f"input {index}", value) for index, value in enumerate(inputs)]
            operation.outputs = [self.values[node] for node in step.outputs]
            merged.update(others)
        self.operations = [operation for operation in self.operations if operation not in merged]


class _BackwardPass:
    """Stands around each pullback, and watches the operators that it calls."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.pull = Pull()  # of the running operation
        self.given: dict[Value, np.ndarray] = {}  # by that operation
        self.stretches: dict[Node, Stretch] = {}
        self.totals: dict[Value, np.ndarray] = {}

    def run(self, leaves: list[Node], steps: list[Step], output: Any, sens: Any) -> None:
        recorder = self.recorder
        nodes = [x.node for x in tensors_in(output)]
        seeds = gradients_of(nodes, [], output, sens)  # on an empty tape, a gradient is its seed
        for node, seed in dict(zip(nodes, seeds)).items():
            value = recorder.values[node]
            recorder.seeds[value] = value.gradient = _added(self.totals, value, seed.array)
        for operation in recorder.operations:
            for step in operation.steps:
                intercept(step, functools.partial(self._around_rule, operation))
        gradients_of(leaves, steps, output, sens)

    def _around_rule(self, operation: Operation, _: list[Any], proceed: Callable[[], Gradients]) -> Gradients:
        if operation not in self.recorder.backward:  # a recurrent operator has many steps
            self.pull = self.recorder.backward[operation] = Pull()
            self.given, self.stretches = {}, {}
            for result in operation.outputs:
                self.totals.pop(result, None)
        with observing(self._watch):
            gradients, shares, inputs = proceed(), self.pull.shares, set(operation.inputs)
        for node, gradient in gradients:
            if (value := self.recorder.values.get(node)) and value in inputs:
                is_first = shares[value].is_first if value in shares else value not in self.totals
                array = dense(gradient, node).array
                value.gradient = _added(self.totals, value, array)
                given = value.gradient if is_first else _added(self.given, value, array)
                shares[value] = Share(given, value.gradient, is_first, self.stretches.get(node))
        return gradients

    def _watch(self, primitive: Primitive, inputs: tuple[Any, ...], proceed: Callable[[], Any]) -> Any:
        if primitive.name == "ReduceSum":
            for frame in _callers():
                if frame.f_code is fitted.__code__:
                    self.stretches[frame.f_locals["node"]] = Stretch(Sketch(inputs[0].array), inputs[1])
        elif "Grad" in primitive.name or "Backprop" in primitive.name:
            self.pull.helpers[primitive.name] = summary_of(primitive)
        return proceed()


def as_arguments(inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    """Tensors for NumPy's arrays, and a node of its own for each tensor."""
    tensors = [Tensor(x) if isinstance(x, (np.ndarray, np.generic)) else x for x in inputs]
    return map_tensors(lambda x: wrap(x.frozen()), tuple(tensors))


def _added(sums: dict[Value, np.ndarray], value: Value, array: np.ndarray) -> Sketch:
    sums[value] = np.asarray(sums[value] + array) if value in sums else array
    return Sketch(sums[value])


def _callers() -> list[FrameType]:
    """The frames inside the function that is being explained, innermost first."""
    frames = []
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code is not Recorder.run.__code__:
        frames.append(frame)
        frame = frame.f_back
    return frames


def _is_users(frame: FrameType) -> bool:
    return not frame.f_code.co_filename.startswith(PACKAGE)


def _is_trainable(x: Tensor) -> bool:
    return isinstance(x, Parameter) and x.requires_grad


def _users_function(bprop: Callable[..., Any]) -> Callable[..., Any]:
    """A hook arrives inside a function of ours."""
    return inspect.getclosurevars(bprop).nonlocals.get("hook", bprop) if inspect.isfunction(bprop) else bprop
