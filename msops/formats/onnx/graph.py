"""A graph under construction, and the table of how each primitive enters it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import count
from typing import Any

import numpy as np

from ...core.namespaces import optional
from ...core.tensor import Tensor, wrap

OPSET, IR_VERSION = 17, 8
UNSUPPORTED = "Unsupported"  # a node that stands for a value which cannot be exported; it is a fault only if used

#: `converter(graph, primitive, output, *inputs)` gives the output, or its first parts. Each is the name of an ONNX
#: value, or a tensor that the converter computed with other primitives, which are traced in their turn.
Converter = Callable[..., Any]
CONVERTERS: dict[str, Converter] = {}


class Unsupported(Exception):
    """This use of a primitive has no faithful form. The message says what sets it apart."""


def converts(names: str) -> Callable[[Converter], Converter]:
    def enter(converter: Converter) -> Converter:
        CONVERTERS.update(dict.fromkeys(names.split(), converter))
        return converter

    return enter


class Graph:
    """`graph.Add(x, y, **attributes)` adds a node, and gives its output's name.

    Values are known by the identity of their arrays, which snapshots and copies of a tensor share.
    """

    def __init__(self, parameter_names: dict[int, str]) -> None:
        self.onnx = optional("onnx", "onnx")
        self.nodes: list[Any] = []
        self.constants: dict[str, np.ndarray] = {}
        self._variables: dict[int, tuple[np.ndarray, str]] = {}  # the array is kept, so that its id stays its own
        self._constant_names: dict[int, str] = {}
        self._parameter_names, self._numbers = parameter_names, count()

    def is_variable(self, value: Any) -> bool:
        """Whether it was computed from the inputs."""
        return isinstance(value, Tensor) and id(value.array) in self._variables

    def declare(self, tensor: Tensor, name: str) -> Tensor:
        self._variables[id(tensor.array)] = tensor.array, name
        return tensor

    def bind(self, array: np.ndarray, name: str) -> Tensor:
        """A new variable with these values."""
        return self.declare(wrap(array.view()), name)

    def name(self, value: Any) -> str:
        """Of a tensor, an array, or Python ints."""
        if isinstance(value, str):
            return value
        if self.is_variable(value):
            return self._variables[id(value.array)][1]
        array = value.array if isinstance(value, Tensor) else np.asarray(value, getattr(value, "dtype", np.int64))
        if id(array) not in self._constant_names:
            name = self._parameter_names.get(id(array))
            name = self.fresh("constant") if name is None or name in self.constants else name
            self._constant_names[id(array)], self.constants[name] = name, array
        return self._constant_names[id(array)]

    def fresh(self, stem: str) -> str:
        return f"{stem}_{next(self._numbers)}"

    def node(self, op_type: str, inputs: Iterable[Any], outputs: int = 1, **attributes: Any) -> list[str]:
        names = [self.fresh(op_type) for _ in range(outputs)]
        self.nodes.append(self.onnx.helper.make_node(op_type, [*map(self.name, inputs)], names, **attributes))
        return names

    def __getattr__(self, op_type: str) -> Callable[..., str]:
        return lambda *inputs, **attributes: self.node(op_type, inputs, **attributes)[0]

    def cast(self, value: Any, dtype: Any) -> str:
        return self.Cast(value, to=self.onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def reshaped(self, value: Any, shape: Iterable[int]) -> str:
        return self.Reshape(value, list(shape), allowzero=1)

    def described(self, name: str, like: Tensor) -> Any:
        element = self.onnx.helper.np_dtype_to_tensor_dtype(like.array.dtype)
        return self.onnx.helper.make_tensor_value_info(name, element, list(like.shape))
