"""The tape's step for a primitive call: it saves what the rules read, and later hands that to them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from ..registry import op
from ..tensor import Tensor, map_tensors, tensors_in, wrap
from ..tensor.dtype import FROM_NUMPY
from . import Node, Step
from .gradients import dense, fitted, nodes_of
from .rules import Gradient

if TYPE_CHECKING:
    from ..primitive import Primitive

Reader = Callable[[Any], Any]


class Recorder:
    """Makes the steps of calls whose inputs have the same types. What follows from those is worked out once."""

    def __init__(self, gradient: Gradient, inputs: tuple[Any, ...], common: np.dtype | None) -> None:
        self.incoming, self.has_rules = gradient.incoming, bool(gradient.rules)
        slots = gradient.cls.signature().inputs
        targets = {position for rule in gradient.rules for position in rule.targets} or range(len(slots))
        #: The positions of the inputs that can get a gradient. A Python number or an axis cannot.
        self.varying = [position for position in targets if slots[position].elements and tensors_in(inputs[position])]
        self.rules = [rule for rule in gradient.rules if not set(self.varying).isdisjoint(rule.targets)]
        #: For each value that those rules read: its name, its position among inputs and outputs, and how to take it.
        self.reads = []
        for name in {name for rule in self.rules for name in rule.parameters} - {*self.incoming}:
            position, aspect = gradient.readable[name]
            self.reads.append((name, position, _reader(aspect, inputs[position : position + 1], common)))

    def step(self, primitive: Primitive, inputs: tuple[Any, ...], output: Any) -> Step:
        """On the way forward: note the nodes on both sides, and keep what the rules will read."""
        values = inputs + (output if len(self.incoming) > 1 else (output,))
        saved = {"self": primitive}
        for name, position, read in self.reads:
            saved[name] = read(values[position])
        sources = {position: _nodes_in(inputs[position]) for position in self.varying}
        pullback = partial(self._pull_back, saved, sources, nodes_of(output))
        return Step([*chain(*sources.values())], _nodes_in(output), pullback)

    def _pull_back(
        self, saved: dict[str, Any], sources: dict[int, list[Node]], results: Any, arrived: list[Any], wanted: set[Node]
    ) -> list[tuple[Node, Any]]:
        """On the way back: call each rule whose gradient is wanted, and give each input's node its share."""
        if not self.has_rules:
            name = saved["self"].name
            raise RuntimeError(f"{name} has no gradient; if none should pass through it, use stop_gradient")
        douts = _filled(results, iter(arrived))
        readable = saved | dict(zip(self.incoming, douts if len(self.incoming) > 1 else [douts]))
        found = []  # a generator would go on holding `douts`, which the tape could then not add to in place
        for rule in self.rules:
            if all(wanted.isdisjoint(sources.get(position, ())) for position in rule.targets):
                continue
            for position, gradients in rule.by_input(readable):
                each = gradients if isinstance(gradients, (tuple, list)) else [gradients]
                for node, gradient in zip(sources.get(position, ()), each):
                    if node in wanted and gradient is not None:
                        found.append((node, fitted(gradient, node)))
        return found


def _nodes_in(value: Any) -> list[Node]:
    return [value.node] if isinstance(value, Tensor) else [x.node for x in tensors_in(value)]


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
    """The gradients of the results, in their nesting, with zeros where none arrived."""
    if isinstance(layout, Node):
        if (gradient := next(arrived)) is None:  # one zero serves for all, and takes no memory
            return wrap(np.broadcast_to(np.zeros((), layout.dtype), layout.shape))
        return dense(gradient, layout)
    return tuple([_filled(part, arrived) for part in layout]) if isinstance(layout, tuple) else None
