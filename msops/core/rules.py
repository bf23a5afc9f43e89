"""Gradient rules, and the tape's step for a primitive call.

A rule's parameters are its declaration of what it reads, and the tape keeps nothing else:

    x, axis     an input of the kernel        out     the result, or each name in `outputs`
    x_shape     only its shape                dout    the gradient of that result
    x_dtype     only its dtype

`grad_x` gives the gradient of input `x`, and runs only if that is wanted. `grad` gives those of the first inputs
at once. A rule need not undo broadcasting or promotion: that is done here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .autodiff import dense, fitted, gradients_of, linked, nodes_of
from .dtype import FROM_NUMPY
from .registry import op
from .state import changed
from .tape import Node, Step, recording
from .tensor import Tensor, map_tensors, tensors_in, wrap

if TYPE_CHECKING:
    from .primitive import Primitive

# Takes an input or an output, and the dtype to which the call promoted its inputs.
Reader = Callable[[Any, Any], Any]


def _value(value: Any, _: Any) -> Any:
    return value.snapshot() if isinstance(value, Tensor) else map_tensors(Tensor.snapshot, value)


def _promoted_value(value: Any, common: np.dtype) -> Any:
    if not isinstance(value, Tensor):
        return None if value is None else wrap(np.asarray(value).astype(common))
    return value.snapshot() if value.array.dtype == common else op.cast(value, FROM_NUMPY[common])


def _shape(value: Any, _: Any) -> Any:
    return map_tensors(lambda x: x.array.shape, value) if isinstance(value, (Tensor, tuple, list)) else ()


def _dtype(value: Any, _: Any) -> Any:
    return map_tensors(lambda x: x.dtype, value)


class Rule:
    def __init__(self, function: Callable[..., Any], parameters: Sequence[str], targets: list[int]) -> None:
        self.function, self.parameters = function, parameters
        self.targets = targets  # the positions of the inputs whose gradients it gives
        self.reads: list[tuple[str, int, Reader]] = []


class Gradient:
    """The rules of one class of primitive."""

    def __init__(self, cls: type[Primitive]) -> None:
        signature = cls.signature()
        self.is_tensor = [slot.elements is not None for slot in signature.inputs]
        self.incoming = [f"d{name}" for name in cls.outputs]
        readable: dict[str, tuple[int, Reader]] = {}
        for position, name in enumerate([*signature.positions, *cls.outputs]):
            readable.setdefault(f"{name}_shape", (position, _shape))
            readable.setdefault(f"{name}_dtype", (position, _dtype))
            readable[name] = position, _promoted_value if name in cls.promotes else _value
        self.rules = self._declared(cls)
        for rule in self.rules:
            if unknown := set(rule.parameters) - {*readable, *self.incoming}:
                raise TypeError(f"{rule.function.__qualname__} reads {unknown}, which {cls.name} does not have")
            rule.reads = [(name, *readable[name]) for name in rule.parameters if name in readable]

    def _declared(self, cls: type[Primitive]) -> list[Rule]:
        positions = cls.signature().positions
        everything = [position for name, position in positions.items() if name not in cls.constants]
        methods = {"grad": everything, **{f"grad_{name}": [position] for name, position in positions.items()}}
        rules = [
            Rule(function, function.__code__.co_varnames[1 : function.__code__.co_argcount], targets)
            for name, targets in methods.items()
            if (function := getattr(cls, name, None))
        ]
        if not rules and hasattr(cls, "compose"):
            return [Rule(_through_composition, [*positions, *self.incoming], everything)]
        return rules

    def record(self, primitive: Primitive, inputs: tuple[Any, ...], output: Any, common: np.dtype | None) -> Step:
        values = inputs + (output if len(self.incoming) > 1 else (output,))
        nodes = [_nodes(x) if is_tensor else [] for x, is_tensor in zip(inputs, self.is_tensor)]
        saved = {}
        for rule in self.rules:
            if len(rule.targets) != 1 or nodes[rule.targets[0]]:  # a Python number needs no gradient
                for name, position, read in rule.reads:
                    saved[name] = read(values[position], common)
        layout = output.node if isinstance(output, Tensor) else nodes_of(output)
        return Step(sum(nodes, []), _nodes(output), partial(self._pull_back, primitive, saved, nodes, layout))

    def _pull_back(
        self,
        primitive: Primitive,
        saved: dict[str, Any],
        nodes: list[list[Node]],
        layout: Any,
        arrived: list[Any],
        wanted: set[Node],
    ) -> Iterator[tuple[Node, Any]]:
        if not self.rules:
            raise RuntimeError(f"{primitive.name} has no gradient; if none should pass through it, use stop_gradient")
        readable = saved | self._incoming(layout, arrived)
        for rule in self.rules:
            if wanted.isdisjoint([node for position in rule.targets for node in nodes[position]]):
                continue
            result = rule.function(primitive, *map(readable.__getitem__, rule.parameters))
            is_joint = len(rule.targets) > 1 and isinstance(result, tuple)
            for position, gradient in enumerate(result) if is_joint else [(rule.targets[0], result)]:
                parts = gradient if isinstance(gradient, (tuple, list)) else [gradient]
                for node, part in zip(nodes[position] if position in rule.targets else (), parts):
                    if part is not None and node in wanted:
                        yield node, fitted(part, node)

    def _incoming(self, layout: Any, arrived: list[Any]) -> dict[str, Any]:
        """The gradient of each named output, with zeros where none arrived."""
        if isinstance(layout, Node):
            return {self.incoming[0]: dense(arrived[0], layout)}
        filled = _filled(layout, iter(arrived))
        return dict(zip(self.incoming, filled if len(self.incoming) > 1 else [filled]))


def _nodes(value: Any) -> list[Node]:
    return [value.node] if isinstance(value, Tensor) else [tensor.node for tensor in tensors_in(value)]


def _filled(layout: Any, arrived: Iterator[Any]) -> Any:
    if isinstance(layout, Node):
        return dense(next(arrived), layout)
    return tuple([_filled(part, arrived) for part in layout]) if isinstance(layout, tuple) else None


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
