"""Reverse-mode differentiation. The tape is a list of steps; the backward pass reads it from the end.

It knows no operator. A step brings its own `pullback`, which turns the gradients of the step's outputs into those
of its inputs. Pullbacks call primitives, so while another recording is open the backward pass is itself recorded,
and that is all that second derivatives need.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..state import state
from ..tensor.node import Node
from .parts import Part

#: Takes the gradient of each output (None where none arrived) and the set of nodes whose gradient is wanted.
#: Yields (input node, gradient).
Pullback = Callable[[list[Any], set[Node]], Iterable[tuple[Node, Any]]]


class Step:
    """One recorded call. The values that its gradient reads live in the pullback, and die with it."""

    __slots__ = ("inputs", "is_hook", "outputs", "pullback")

    def __init__(
        self, inputs: Sequence[Node], outputs: Sequence[Node], pullback: Pullback, is_hook: bool = False
    ) -> None:
        self.inputs, self.outputs = inputs, outputs
        self.pullback: Pullback | None = pullback
        self.is_hook = is_hook  # it runs for its effect, even if no wanted gradient lies behind it


class recording:
    """`with recording() as steps:` lists the steps of the block. An enclosing recording gets them too."""

    def __enter__(self) -> list[Step]:
        self.outer = state.tape
        self.steps: list[Step] = []
        state.tape = self.steps
        return self.steps

    def __exit__(self, *error: object) -> None:
        state.tape = self.outer
        if self.outer is not None:
            self.outer += self.steps


def backward(
    steps: list[Step], seeds: Iterable[tuple[Node, Any]], leaves: Iterable[Node], keep: bool = False
) -> dict[Node, Any]:
    """Carry `seeds`, the gradients of some outputs, back through `steps`. Returns those that reach `leaves`."""
    steps = list(dict.fromkeys(steps))  # a reused forward pass is listed twice
    keep = keep or state.tape is not None  # an enclosing recording will walk these steps again
    wanted = _descendants(steps, leaves)
    gradients: dict[Node, Any] = {}

    def accumulate(contributions: Iterable[tuple[Node, Any]]) -> None:
        for node, gradient in contributions:
            if node not in wanted:
                continue
            if isinstance(gradient, Part):  # as of `x[t]`, which need not touch the rest of the sum
                gradient.add_to(gradients, node)
            else:
                gradients[node] = gradients[node] + gradient if node in gradients else gradient

    accumulate(seeds)
    for step in reversed(steps):
        if not gradients.keys().isdisjoint(step.outputs):
            assert step.pullback, "an earlier backward pass has used up this step"
            accumulate(step.pullback([gradients.pop(node, None) for node in step.outputs], wanted))
        if not keep:
            step.pullback = None
    return gradients


def _descendants(steps: list[Step], leaves: Iterable[Node]) -> set[Node]:
    """The nodes computed from a leaf or from a hook. No other gradient is worth computing."""
    found = set(leaves)
    for step in steps:
        if step.is_hook or not found.isdisjoint(step.inputs):
            found.update(step.outputs)
    return found
