"""A file's graphs, and how they run.

Control flow is made of functions: each branch and each loop body is a graph, which `Partial` binds, `Switch` picks,
and a step calls. A loop is a call in last place, once for each pass, so a call there takes over its caller's frame.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...core.checks import describe
from ...core.tensor import Tensor, tensors_in
from ...core.tensor.dtype import FROM_NUMPY
from ...core.tensor.dynamic import UNKNOWN
from ..tracing.graph import Layout
from .messages import MindIRError

MOST_CALLS = 1_000_000  # that have yet to return


class Senseless(Exception):
    """A step that no compiler would have written."""


class Step(NamedTuple):
    """Without an `operator` it is a call of its first input."""

    operator: Callable[..., Any] | None
    inputs: tuple[str, ...]
    output: str
    last_uses: list[str]


@dataclass(eq=False, repr=False)
class Function:
    inputs: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    output: str = ""


class Bound(NamedTuple):
    function: Any
    arguments: tuple[Any, ...]


@dataclass(eq=False, repr=False)
class Program:
    """What `load` gives, and `GraphCell` runs."""

    path: str
    main: Function
    inputs: list[Layout | None]  # None where the file does not describe a tensor
    weights: dict[str, np.ndarray]  # by their names in a checkpoint
    weight_keys: dict[str, str]  # their names in the graph
    constants: dict[str, Any]  # graphs too
    is_ours: bool  # msops wrote it, and may have worked out positions within a sample

    def __repr__(self) -> str:
        return f"<the MindIR graph of {self.path}>"

    def examples(self) -> list[Tensor]:
        """Inputs as the file declares them."""
        if None in self.inputs:
            raise MindIRError(f"{self.path} has an input that is no tensor")
        return [_example(layout) for layout in self.inputs if layout]

    def run(self, inputs: Sequence[Any], weights: Mapping[str, Tensor]) -> Any:
        inputs = inputs if len(inputs) == len(self.inputs) else tensors_in(inputs)
        self._check(inputs)
        shared = self.constants | {self.weight_keys[name]: weight for name, weight in weights.items()}
        try:
            return self._called(self.main, inputs, shared)
        except Senseless as error:
            raise MindIRError(f"{self.path} is corrupt: {error}") from None

    def _check(self, inputs: Sequence[Any]) -> None:
        """As in MindSpore, other shapes pass as far as the operators allow. Ours have more built in: see `is_ours`."""
        if len(inputs) != len(self.inputs):
            raise TypeError(f"the graph of {self.path} takes {len(self.inputs)} inputs, but got {len(inputs)}")
        for position, (x, layout) in enumerate(zip(inputs, self.inputs)):
            if layout is None:
                continue
            fits = isinstance(x, Tensor) and x.array.dtype == layout.dtype
            if fits and self.is_ours:
                sides = zip(x.shape[1:], layout.shape[1:])
                fits = x.ndim == len(layout.shape) and all(wanted in (UNKNOWN, side) for side, wanted in sides)
            if not fits:
                raise (ValueError if isinstance(x, Tensor) else TypeError)(
                    f"input {position} of {self.path} must be a tensor of {layout.dtype} and shape {layout.shape}, "
                    f"as when it was exported, but got {describe(x)}"
                )

    def _called(self, function: Function, arguments: Sequence[Any], shared: dict[str, Any]) -> Any:
        waiting: list[Any] = []
        values, steps = ChainMap(dict(zip(function.inputs, arguments)), shared), iter(function.steps)
        while True:
            step = next(steps, None)
            if step is None:
                result = values[function.output]
                if not waiting:
                    return result
                function, values, steps, name = waiting.pop()
                values[name] = result
                continue
            arguments = [values[name] for name in step.inputs]
            for name in step.last_uses:
                del values[name]
            if step.operator:
                values[step.output] = step.operator(*arguments)
                continue
            if step.output != function.output or step is not function.steps[-1]:
                waiting.append((function, values, steps, step.output))
            function, arguments = self._unbound(*arguments)
            if len(waiting) > MOST_CALLS:
                raise MindIRError(f"{self.path} is past the limit of {MOST_CALLS:,} calls within each other")
            values, steps = ChainMap(dict(zip(function.inputs, arguments)), shared), iter(function.steps)

    def _unbound(self, function: Any, *arguments: Any) -> tuple[Function, tuple[Any, ...]]:
        while isinstance(function, Bound):
            function, arguments = function.function, function.arguments + arguments
        if not isinstance(function, Function) or len(arguments) != len(function.inputs):
            raise Senseless(f"it calls what is no graph of {len(arguments)} inputs")
        return function, arguments


def _example(layout: Layout) -> Tensor:
    if UNKNOWN in layout.shape:
        return Tensor(
            shape=[None if side == UNKNOWN else side for side in layout.shape], dtype=FROM_NUMPY[layout.dtype]
        )
    return Tensor(np.zeros(layout.shape, layout.dtype))
