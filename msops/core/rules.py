"""Gradient rules, and the tape's step for a primitive call.

A rule's parameters are its declaration of what it reads, and the tape keeps nothing else:

    x, axis     an input of the kernel        out     the result, or each name in `outputs`
    x_shape     only its shape                dout    the gradient of that result
    x_dtype     only its dtype

`grad_x` gives the gradient of input `x`, and runs only if that is wanted. `grad` gives those of the first inputs
at once. A rule need not undo broadcasting or promotion: that is done here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .autodiff import dense, fitted, gradients_of, linked
from .dtype import FROM_NUMPY
from .registry import op
from .state import changed
from .tape import Node, Step, recording
from .tensor import Tensor, map_tensors, tensors_in, wrap

if TYPE_CHECKING:
    from .primitive import Primitive
    from .signature import Plan

Reader = Callable[[Any, "Plan"], Any]


def _value(value: Any, plan: Plan) -> Any:  # noqa: ARG001
    return map_tensors(Tensor.snapshot, value)


def _promoted_value(value: Any, plan: Plan) -> Any:
    assert plan.common is not None
    if not isinstance(value, Tensor):
        return None if value is None else wrap(np.asarray(value).astype(plan.common))
    return value.snapshot() if value.array.dtype == plan.common else op.cast(value, FROM_NUMPY[plan.common])


def _shape(value: Any, plan: Plan) -> Any:  # noqa: ARG001
    return map_tensors(lambda x: x.array.shape, value) if isinstance(value, (Tensor, tuple, list)) else ()


def _dtype(value: Any, plan: Plan) -> Any:  # noqa: ARG001
    return map_tensors(lambda x: x.dtype, value)


class Rule:
    def __init__(self, function: Callable[..., Any], parameters: list[str], targets: list[int]) -> None:
        self.function, self.parameters = function, parameters
        self.targets = targets  # the positions of the inputs whose gradients it gives


class Gradient:
    """The rules of one class of primitive."""

    def __init__(self, cls: type[Primitive]) -> None:
        signature = cls.signature()
        self.incoming = [f"d{name}" for name in cls.outputs]
        self.tensor_inputs = [position for position, slot in enumerate(signature.inputs) if slot.elements]
        self.readers: dict[str, tuple[int, Reader]] = {}
        for position, name in enumerate([*signature.positions, *cls.outputs]):
            self.readers.setdefault(f"{name}_shape", (position, _shape))
            self.readers.setdefault(f"{name}_dtype", (position, _dtype))
            self.readers[name] = position, _promoted_value if name in cls.promotes else _value
        self.rules = list(self._rules(cls))
        for rule in self.rules:
            if unknown := set(rule.parameters) - {*self.readers, *self.incoming}:
                raise TypeError(f"{rule.function.__qualname__} reads {unknown}, which {cls.name} does not have")

    def _rules(self, cls: type[Primitive]) -> Iterator[Rule]:
        positions = cls.signature().positions
        everything = [position for name, position in positions.items() if name not in cls.constants]
        methods = {"grad": everything, **{f"grad_{name}": [position] for name, position in positions.items()}}
        declared = {getattr(cls, name): targets for name, targets in methods.items() if getattr(cls, name, None)}
        for name, targets in methods.items():
            if function := getattr(cls, name, None):
                yield Rule(function, list(function.__code__.co_varnames[1 : function.__code__.co_argcount]), targets)
        if not declared and hasattr(cls, "compose"):
            yield Rule(_through_composition, [*positions, *self.incoming], everything)

    def record(self, primitive: Primitive, inputs: tuple[Any, ...], output: Any, plan: Plan) -> Step:
        values = inputs + (output if len(self.incoming) > 1 else (output,))
        nodes = {position: _nodes(inputs[position]) for position in self.tensor_inputs}
        saved = {}
        for rule in self.rules:
            if any(map(nodes.get, rule.targets)):  # a Python number needs no gradient
                for name in rule.parameters:
                    if name not in saved and name in self.readers:
                        position, read = self.readers[name]
                        saved[name] = read(values[position], plan)
        layout = map_tensors(lambda x: x.node, values[len(inputs) :])
        pullback = partial(self._pull_back, primitive, saved, nodes, layout)
        return Step([node for group in nodes.values() for node in group], _nodes(output), pullback)

    def _pull_back(
        self,
        primitive: Primitive,
        saved: dict[str, Any],
        nodes: dict[int, list[Node]],
        layout: tuple[Any, ...],
        arrived: list[Any],
        wanted: set[Node],
    ) -> Iterator[tuple[Node, Any]]:
        if not self.rules:
            raise RuntimeError(f"{primitive.name} has no gradient; if none should pass through it, use stop_gradient")
        flat = iter(arrived)
        incoming = {name: _arrived_at(part, flat) for name, part in zip(self.incoming, layout)}
        for rule in self.rules:
            if all(wanted.isdisjoint(nodes.get(position, ())) for position in rule.targets):
                continue
            arguments = [saved[name] if name in saved else incoming[name]() for name in rule.parameters]
            result = rule.function(primitive, *arguments)
            is_joint = len(rule.targets) > 1 and isinstance(result, tuple)
            for position, gradient in enumerate(result) if is_joint else [(rule.targets[0], result)]:
                gradients = gradient if isinstance(gradient, (tuple, list)) else [gradient]
                for node, part in zip(nodes.get(position, ()) if position in rule.targets else (), gradients):
                    if part is not None and node in wanted:
                        yield node, fitted(part, node)


def _nodes(value: Any) -> list[Node]:
    return [value.node] if isinstance(value, Tensor) else [tensor.node for tensor in tensors_in(value)]


def _arrived_at(part: Any, arrived: Iterator[Any]) -> Callable[[], Any]:
    """The gradient of one named output, on demand: zeros for an unused output are made only if a rule reads them."""
    if isinstance(part, Node):
        return partial(dense, next(arrived), part)
    items = [_arrived_at(item, arrived) for item in part] if isinstance(part, tuple) else []
    return lambda: tuple([item() for item in items])


def _through_composition(primitive: Primitive, *arguments: Any) -> Any:
    """The gradient of a primitive that has no rules: run `compose` again, and differentiate that."""
    count = len(primitive.outputs)
    inputs, incoming = linked(arguments[:-count]), arguments[-count:]
    with changed(precision=None), recording() as steps:
        output = primitive.compose(*map_tensors(_widened, inputs))
    gradients = gradients_of(inputs, steps, output, incoming if count > 1 else incoming[0])
    return gradients if len(gradients) > 1 else gradients[0]


def _widened(x: Tensor) -> Tensor:
    return op.cast(x, FROM_NUMPY[np.dtype(np.float32)]) if x.array.dtype == np.float16 else x
