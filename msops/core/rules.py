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
from itertools import accumulate
from operator import attrgetter, itemgetter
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

Reader = Callable[[Any], Any]
_node_of = attrgetter("node")


class Rule:
    def __init__(self, function: Callable[..., Any], parameters: Sequence[str], targets: list[int]) -> None:
        self.function, self.parameters = function, parameters
        self.targets = targets  # the positions of the inputs whose gradients it gives
        self.is_joint = len(targets) > 1
        self.arguments = itemgetter("self", *parameters)


class Gradient:
    """The rules of one class of primitive, and what they read."""

    def __init__(self, cls: type[Primitive]) -> None:
        self.cls = cls
        self.incoming = [f"d{name}" for name in cls.outputs]
        #: For each name that a rule may read, a position among the inputs and the outputs, and the aspect of it.
        self.readable: dict[str, tuple[int, str]] = {}
        for position, name in enumerate([*cls.signature().positions, *cls.outputs]):
            self.readable.setdefault(f"{name}_shape", (position, "shape"))
            self.readable.setdefault(f"{name}_dtype", (position, "dtype"))
            self.readable[name] = position, "promoted" if name in cls.promotes else "value"
        self.rules = self._declared(cls)
        for rule in self.rules:
            if unknown := set(rule.parameters) - {*self.readable, *self.incoming}:
                known = ", ".join([*self.incoming, *cls.signature().positions, *cls.outputs])
                problem = f"{rule.function.__qualname__} reads {unknown}, which {cls.name} does not have"
                raise TypeError(f"{problem}; a rule may read {known}")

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


class Recorder:
    """Makes the tape's steps for calls that share a plan. What follows from the types alone is worked out here, once.

    A step has a *place* for each input, or for each item of an input that is a sequence of tensors.
    """

    def __init__(self, gradient: Gradient, inputs: tuple[Any, ...], common: np.dtype | None) -> None:
        self.incoming, self.has_rules = gradient.incoming, bool(gradient.rules)
        slots = gradient.cls.signature().inputs
        targets = {position for rule in gradient.rules for position in rule.targets} or range(len(slots))
        tensors = [len(tensors_in(x)) if slot.elements else 0 for x, slot in zip(inputs, slots)]
        self.lengths = [count if slot.is_sequence else 0 for count, slot in zip(tensors, slots)]
        varies = [count > 0 and position in targets for position, count in enumerate(tensors)]
        self.has_node = [flag for flag, length in zip(varies, self.lengths) for _ in range(length or 1)]
        self.has_sequences = any(self.lengths)
        self.is_plain = all(self.has_node) and not self.has_sequences

        starts = [0, *accumulate(length or 1 for length in self.lengths)]
        needed = [rule for rule in gradient.rules if any(varies[position] for position in rule.targets)]
        #: Each rule, with the places to which its results go.
        self.routes = [
            (rule, slice(None) if rule.is_joint else slice(*starts[rule.targets[0] :][:2])) for rule in needed
        ]
        read = {name: gradient.readable[name] for rule in needed for name in {*rule.parameters} - {*self.incoming}}
        self.reads = [(name, at, _reader(aspect, inputs[at : at + 1], common)) for name, (at, aspect) in read.items()]

    def step(self, primitive: Primitive, inputs: tuple[Any, ...], output: Any) -> Step:
        saved = {"self": primitive}
        if self.reads:
            values = inputs + (output if len(self.incoming) > 1 else (output,))
            for name, position, read in self.reads:
                saved[name] = read(values[position])
        if self.is_plain:
            nodes = places = [*map(_node_of, inputs)]
        else:
            places = [x.node if has_node else None for x, has_node in zip(self._spread(inputs), self.has_node)]
            nodes = [*filter(None, places)]
        if type(output) is Tensor:
            layout = output.node
            return Step(nodes, (layout,), partial(self._pull_back, saved, places, layout))
        outputs = [*map(_node_of, tensors_in(output))]
        return Step(nodes, outputs, partial(self._pull_back, saved, places, nodes_of(output)))

    def _pull_back(
        self, saved: dict[str, Any], places: list[Any], layout: Any, arrived: list[Any], wanted: set[Node]
    ) -> list[tuple[Node, Any]]:
        if not self.has_rules:
            name = saved["self"].name
            raise RuntimeError(f"{name} has no gradient; if none should pass through it, use stop_gradient")
        if type(layout) is Node and type(arrived[0]) is Tensor:
            readable = {**saved, self.incoming[0]: arrived[0]}
        else:
            filled = _filled(layout, iter(arrived))
            readable = saved | dict(zip(self.incoming, filled if len(self.incoming) > 1 else [filled]))
        found = []
        for rule, span in self.routes:
            nodes = places[span]
            if not wanted.isdisjoint(nodes):
                result = rule.function(*rule.arguments(readable))
                if not isinstance(result, (tuple, list)):
                    result = (result,)
                elif rule.is_joint and isinstance(result, tuple):
                    result = self._spread(result)
                for node, gradient in zip(nodes, result):
                    if node in wanted and gradient is not None:
                        found.append((node, fitted(gradient, node)))
        return found

    def _spread(self, values: Sequence[Any]) -> Sequence[Any]:
        """Inputs or their gradients, with an item for each place."""
        if not self.has_sequences:
            return values
        parts = [(x or [None] * length) if length else [x] for x, length in zip(values, self.lengths)]
        return [item for part in parts for item in part]


def _reader(aspect: str, example: tuple[Any, ...], common: Any) -> Reader:
    """What takes an aspect of a value. `example` holds one such value, or nothing if it is an output."""
    if aspect == "shape":
        return _shape
    if aspect == "dtype":
        return partial(map_tensors, attrgetter("dtype"))
    if not example or (aspect == "value" and not isinstance(example[0], Tensor)) or example[0] is None:
        return _snapshot
    if not isinstance(example[0], Tensor):
        return lambda number: wrap(np.asarray(number).astype(common))
    if aspect == "promoted" and example[0].array.dtype != common:
        return lambda x: op.cast(x, FROM_NUMPY[common])
    return Tensor.snapshot


def _snapshot(value: Any) -> Any:
    return value.snapshot() if isinstance(value, Tensor) else map_tensors(Tensor.snapshot, value)


def _shape(value: Any) -> Any:
    if isinstance(value, Tensor):
        return value.array.shape
    return map_tensors(_shape, value) if isinstance(value, (tuple, list)) else ()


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
