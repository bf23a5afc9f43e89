"""One call of one primitive, held as arrays and Python values, so that it can be run again and again."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.primitive import Primitive
from ..core.random import seed
from ..core.sampling import Call, Draw
from ..core.tensor import Tensor, tensors_in, wrap
from ..core.weights.parameter import Parameter
from .source import literal
from .worker import map_arrays

__all__ = ["Call", "Case", "Draw"]


class Case:
    """`inputs` has arrays for tensors, and `attributes` are the keywords that build the primitive."""

    def __init__(self, cls: type[Primitive], call: Call) -> None:
        self.cls, self.attributes = cls, call.attributes
        self.inputs = map_arrays(np.asarray, call.inputs)
        self.has_kernel = hasattr(cls, "kernel") or hasattr(cls, "compose")
        self.names = list(cls.signature().positions) if self.has_kernel else []
        self.names += [f"x{position}" for position in range(len(self.names), len(self.inputs))]

    def primitive(self) -> Primitive:
        return self.cls(**self.attributes)

    def tensors(self) -> list[Any]:
        """The inputs, over the case's own arrays: a primitive must not write to those. Written ones are Parameters."""
        writes = self.primitive().writes
        return [
            map_arrays(lambda array: Parameter(wrap(array), name) if name in writes else wrap(array), value)  # noqa: B023
            for name, value in zip(self.names, self.inputs)
        ]

    def with_inputs(self, inputs: Sequence[Any]) -> Case:
        return Case(self.cls, Call(*inputs, **self.attributes))

    def written_positions(self) -> list[int]:
        writes = self.primitive().writes
        return [position for position, name in enumerate(self.names[: len(self.inputs)]) if name in writes]

    def is_differentiable(self) -> bool:
        return self.has_kernel and not self.cls.blocks_gradient and bool(self.cls.gradient().rules)

    def differentiable_outputs(self, output: Any) -> Any:
        """The outputs whose gradient some rule reads. A gradient that arrives at another is dropped."""
        if len(self.cls.outputs) == 1 or not self.is_differentiable():
            return output
        read = {name for rule in self.cls.gradient().rules for name in rule.parameters}
        return [y for name, y in zip(self.cls.outputs, output) if f"d{name}" in read]

    def run(self, tensors: Sequence[Any] | None = None) -> Any:
        """The output. A random primitive draws the same numbers every time."""
        if self.cls.random:
            seed.set_seed(1)
        return self.primitive()(*(self.tensors() if tensors is None else tensors))

    def __repr__(self) -> str:
        attributes = ", ".join(f"{name}={literal(value)}" for name, value in self.attributes.items())
        inputs = [
            literal(value, "Parameter(Tensor({}))" if position in self.written_positions() else "Tensor({})")
            for position, value in enumerate(self.inputs)
        ]
        return f"ops.{self.cls.name}({attributes})({', '.join(inputs)})"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """How Hypothesis shows it."""
        printer.text(repr(self))


def strided(array: np.ndarray) -> np.ndarray:
    """A copy that is contiguous in neither order."""
    return np.repeat(array.T, 2, 0)[::2].T


def named_floats(names: Sequence[str], values: Sequence[Any]) -> dict[str, Tensor]:
    """The float tensors among the values, those within a sequence too."""
    return {
        name if isinstance(value, Tensor) else f"{name}[{position}]": x
        for name, value in zip(names, values)
        for position, x in enumerate(tensors_in(value))
        if x.array.dtype.kind == "f"
    }
