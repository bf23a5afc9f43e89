"""The tape's step for a primitive call: it saves what the rules read, and later hands that to them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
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
_node_of = attrgetter("node")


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
        spans = [*map(slice, starts, starts[1:])]
        #: Each rule, with the places to which its results go.
        self.routes = [(rule, slice(None) if rule.is_joint else spans[rule.targets[0]]) for rule in needed]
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
