"""One call of one operator, held as arrays and Python values, so that it can be run again and again."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.extremes import LAYOUTS
from ..core.primitive import Primitive
from ..core.random import seed
from ..core.sampling import Call, Draw
from ..core.tape import recording
from ..core.tensor import Tensor, tensors_in, wrap
from ..core.weights.parameter import Parameter
from ..ops.custom import PrimitiveWithInfer, get_bprop_fn
from .reproduction import layout_of, literal
from .worker import flattened, is_float, map_arrays

__all__ = ["Call", "Case", "Draw"]


class Case:
    """`inputs` has arrays for tensors, and `attributes` are the keywords that build the primitive."""

    def __init__(self, cls: Any, call: Call) -> None:
        self.cls, self.attributes = cls, call.attributes
        self.inputs = map_arrays(np.asarray, call.inputs)
        self.leaves = flattened(self.inputs)
        self.arrays = [x for x in self.leaves if isinstance(x, np.ndarray)]
        self.size = sum((x.size or 2) + x.ndim for x in self.arrays)  # one element is simpler than none
        self.has_kernel = hasattr(cls, "kernel") or hasattr(cls, "compose")
        self.names = list(cls.signature().positions) if self.has_kernel else _parameters_of(cls)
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
        return type(self)(self.cls, Call(*inputs, **self.attributes))

    def copied(self) -> Case:
        """Each array keeps its order in memory, in which a fault may lie."""
        return self.with_inputs(map_arrays(lambda x: LAYOUTS.get(layout_of(x), np.asarray)(x.copy()), self.inputs))

    def widened(self) -> Case:
        return self.with_inputs(map_arrays(widened, self.inputs))

    def magnitudes(self) -> tuple[float, float]:
        """The least and the greatest among the float inputs, zeros apart. A NaN counts as infinite."""
        sizes = np.concatenate([[1.0], *(np.abs(x[x != 0], dtype=float) for x in self.arrays if is_float(x))])
        return (1.0, np.inf) if np.isnan(sizes).any() else (sizes.min(), sizes.max())

    def written_positions(self) -> list[int]:
        writes = self.primitive().writes
        return [position for position, name in enumerate(self.names[: len(self.inputs)]) if name in writes]

    def is_differentiable(self) -> bool:
        return self.has_kernel and not self.cls.blocks_gradient and bool(self.cls.gradient().rules)

    def differentiable_outputs(self, output: Any) -> Any:
        """The outputs whose gradient some rule reads. A gradient that arrives at another is dropped."""
        if len(self.cls.outputs) == 1 or not (self.has_kernel and self.is_differentiable()):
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


class LegacyCase(Case):
    """Of a `PrimitiveWithInfer`. Its gradient is a bprop, or that of the operators which its `__call__` uses."""

    def is_differentiable(self) -> bool:
        if self.cls.blocks_gradient:
            return False
        if get_bprop_fn(self.primitive()):
            return True
        with recording() as steps:
            inspect.unwrap(self.cls.__call__)(self.primitive(), *self.tensors())
        return bool(steps)


def case_of(cls: Any, call: Call) -> Case:
    if hasattr(cls, "cell"):
        return cls.case(cls, call)
    is_legacy = issubclass(cls, PrimitiveWithInfer) and not hasattr(cls, "kernel")
    return (LegacyCase if is_legacy else Case)(cls, call)


def _parameters_of(cls: Any) -> list[str]:
    method = getattr(cls, "vm_impl", None) or getattr(cls, "construct", cls.__call__)
    return [p.name for p in inspect.signature(method).parameters.values() if p.kind < p.VAR_POSITIONAL][1:]


def widened(x: np.ndarray) -> np.ndarray:
    return x.astype({"f": np.float64, "c": np.complex128}.get(x.dtype.kind, x.dtype))


def named_floats(names: Sequence[str], values: Sequence[Any]) -> dict[str, Tensor]:
    """The float tensors among the values, those within a sequence too."""
    return {
        name if isinstance(value, Tensor) else f"{name}[{position}]": x
        for name, value in zip(names, values)
        for position, x in enumerate(tensors_in(value))
        if x.array.dtype.kind == "f"
    }
