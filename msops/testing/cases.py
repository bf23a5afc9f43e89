"""One call of one primitive, held as arrays and Python values, so that it can be run again and again."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core import seed
from ..core.parameter import Parameter
from ..core.primitive import Primitive
from ..core.sampling import Call
from ..core.tensor import Tensor, wrap
from .worker import map_arrays


class Case:
    def __init__(self, cls: type[Primitive], call: Call) -> None:
        self.cls, self.attributes = cls, call.attributes
        self.inputs = map_arrays(np.asarray, call.inputs)
        self.has_kernel = hasattr(cls, "kernel") or hasattr(cls, "compose")
        self.names = list(cls.signature().positions) if self.has_kernel else [f"x{i}" for i in range(len(self.inputs))]

    def primitive(self) -> Primitive:
        return self.cls(**self.attributes)

    def tensors(self) -> list[Any]:
        """The inputs, over the case's own arrays: a primitive must not write to those. Written ones are Parameters."""
        writes = self.primitive().writes
        return [
            map_arrays(lambda array: Parameter(wrap(array), name) if name in writes else wrap(array), value)  # noqa: B023
            for name, value in zip(self.names, self.inputs)
        ]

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
        attributes = ", ".join(f"{name}={value!r}" for name, value in self.attributes.items())
        return f"ops.{self.cls.name}({attributes})({', '.join(map(_source, self.inputs))})"


def _source(value: Any) -> str:
    if isinstance(value, np.ndarray):
        values = value.tolist() if value.size else f"np.zeros({value.shape})"
        return f"{Tensor.__name__}(np.array({values}, np.{value.dtype.type.__name__}))"
    if isinstance(value, (tuple, list)):
        items = ", ".join(map(_source, value))
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    return repr(value)
