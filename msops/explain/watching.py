"""An observer that sees the backward pass too, by standing around the pullback of each step that a call records."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.primitive import Primitive
from ..core.sparse.rows import RowTensor
from ..core.state import state
from ..core.tape import Node, Pullback, Step
from ..core.tape.parts import Part
from ..core.tensor import Tensor

Gradients = list[tuple[Node, Any]]


def recording_steps(proceed: Callable[[], Any]) -> tuple[Any, list[Step]]:
    """The output of a call, and the steps that it put on the tape."""
    tape = state.tape if state.tape is not None else []
    start = len(tape)
    return proceed(), tape[start:]


def intercept(step: Step, around: Callable[[list[Any], Callable[[], Gradients]], Gradients]) -> None:
    """From now on the step's pullback is `around(arrived, proceed)`, which returns what `proceed()` gives."""
    pullback: Pullback | None = step.pullback
    if pullback:
        step.pullback = lambda arrived, wanted: around(arrived, lambda: list(pullback(arrived, wanted)))


def array_of(value: Tensor | RowTensor | Part) -> np.ndarray:
    return (value if isinstance(value, Tensor) else value.values).array


def named_inputs(primitive: Primitive, inputs: tuple[Any, ...]) -> list[tuple[str, Any]]:
    """Each input under its name in the kernel, and each member of a list of tensors on its own."""
    names = list(primitive.signature().positions)
    named: list[tuple[str, Any]] = []
    for position, value in enumerate(inputs):
        name = names[position] if len(inputs) <= len(names) else f"input {position}"
        if isinstance(value, (tuple, list)) and any(isinstance(item, Tensor) for item in value):
            named += [(f"{name}[{index}]", item) for index, item in enumerate(value)]
        else:
            named.append((name, value))
    return named


class Watcher:
    """Calls `forward` around each operator, and `backward` around its gradient rule.

    The operators that a rule calls count as part of that rule, and so do their own gradients.
    """

    def __init__(self) -> None:
        self.current: Any = None  # the note of the running operator or rule

    def note(self, primitive: Primitive, inputs: tuple[Any, ...]) -> Any:
        """What the two methods below need to know of a call. It lives as long as the call's step on the tape."""
        raise NotImplementedError

    def forward(self, note: Any, primitive: Primitive, inputs: tuple[Any, ...], proceed: Callable[[], Any]) -> Any:
        raise NotImplementedError

    def backward(self, note: Any, arrived: list[Any], proceed: Callable[[], Gradients]) -> Gradients:
        raise NotImplementedError

    def __call__(self, primitive: Primitive, inputs: tuple[Any, ...], proceed: Callable[[], Any]) -> Any:
        if self.current is not None or hasattr(primitive, "run"):  # a statement, such as Depend, computes nothing
            return proceed()
        note = self.note(primitive, inputs)
        return self.forward(note, primitive, inputs, functools.partial(self._on_behalf_of, note, proceed))

    def _on_behalf_of(self, note: Any, proceed: Callable[[], Any]) -> Any:
        self.current = note
        try:
            result, steps = recording_steps(proceed)
        finally:
            self.current = None
        for step in steps:
            intercept(step, functools.partial(self._around_rule, note))
        return result

    def _around_rule(self, note: Any, arrived: list[Any], proceed: Callable[[], Gradients]) -> Gradients:
        if self.current is not None or self not in state.observers:
            return proceed()
        return self.backward(note, arrived, functools.partial(self._on_behalf_of, note, proceed))
