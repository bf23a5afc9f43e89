"""Gradient rules.

A rule's parameters are its declaration of what it reads, and the tape keeps nothing else:

    x, axis     an input of the kernel        out     the result, or each name in `outputs`
    x_shape     only its shape                dout    the gradient of that result
    x_dtype     only its dtype

`grad_x` gives the gradient of input `x`, and runs only if that is wanted. `grad` gives those of the first inputs
at once. A rule need not undo broadcasting or promotion: `recorder` does that.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from ..registry import op
from ..state import changed
from ..tensor import Tensor, map_tensors
from ..tensor.dtype import FROM_NUMPY
from . import recording
from .gradients import gradients_of, linked

if TYPE_CHECKING:
    from ..primitive import Primitive


class Rule:
    def __init__(self, function: Callable[..., Any], parameters: Sequence[str], targets: list[int]) -> None:
        self.function, self.parameters = function, parameters
        self.targets = targets  # the positions of the inputs whose gradients it gives
        self._arguments = itemgetter("self", *parameters)

    def by_input(self, readable: dict[str, Any]) -> Iterable[tuple[int, Any]]:
        """Call the rule, and pair what it gives with the positions of the inputs."""
        result = self.function(*self._arguments(readable))
        if len(self.targets) == 1 and self.function is not _through_composition:
            return [(self.targets[0], result)]
        return enumerate(result if isinstance(result, tuple) else [result])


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


def _through_composition(primitive: Primitive, *arguments: Any) -> Any:
    """The gradient of a primitive that has no rules: run `compose` again, and differentiate that."""
    count = len(primitive.outputs)
    inputs, incoming = linked(arguments[:-count]), arguments[-count:]
    with changed(precision=None), recording() as steps:
        output = primitive.compose(*map_tensors(_widened, inputs))
    return gradients_of(inputs, steps, output, incoming if count > 1 else incoming[0])


def _widened(x: Tensor) -> Tensor:
    return op.cast(x, FROM_NUMPY[np.dtype(np.float32)]) if x.array.dtype == np.float16 else x
