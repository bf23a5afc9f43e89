"""A graph of ONNX's operators."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.namespaces import optional
from ...core.tensor import Tensor, tensors_in
from ..tracing import graph as tracing
from ..tracing.graph import Converters, Layout, Node, Unsupported
from ..tracing.hidden import revealed

OPSET, IR_VERSION = 17, 8
converts = Converters()

# The dtypes that both the specification and onnxruntime's CPU kernels allow. Other operators take every real dtype.
_TAKEN = {
    "float32": "Acos Acosh Asin Asinh Atan Atanh AveragePool Conv ConvTranspose Cosh Erf HardSwish LeakyRelu Resize "
    "RoiAlign Sinh Tan",
    "float32 float64": "BatchNormalization Ceil Cos Exp Floor Log LogSoftmax MaxPool Relu Round Sin Softmax Sqrt Tanh",
    "float32 float64 int32": "ArgMax ArgMin",
    "float32 int32 int64": "ReduceProd",
    "float32 float64 int32 int64": "Abs Add CumSum Div Einsum Equal Greater GreaterOrEqual Less LessOrEqual MatMul Max "
    "Min Mod Mul Neg Pad Pow ReduceMax ReduceMean ReduceMin ReduceSum ScatterND Sign Sub Tile TopK Where",
}
_DTYPES_OF = {operator: dtypes.split() for dtypes, operators in _TAKEN.items() for operator in operators.split()}
_WIDER = dict.fromkeys(["bool", "int8", "int16", "uint8", "uint16"], "int32")
_WIDER |= {"uint32": "int64", "int32": "float64", "float16": "float32"}
_GIVES: dict[str, type] = dict.fromkeys(["Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"], bool)
_GIVES |= dict.fromkeys(["ArgMax", "ArgMin", "Shape"], np.int64)


class Body(NamedTuple):
    """Of a loop."""

    nodes: list[Node]
    inputs: list[str]
    outputs: list[str]


class Graph(tracing.Graph):
    """`graph.Add(x, y, **attributes)` adds a node, and gives its output's name."""

    converters = converts

    def __init__(self) -> None:
        super().__init__()
        self.onnx = optional("onnx", "onnx")

    def name(self, value: Any) -> str:
        """Of a tensor, an array, or Python ints."""
        if isinstance(value, str):
            return value
        return super().name(value if isinstance(value, (Tensor, np.ndarray)) else np.array(value, np.int64))

    def node(self, operator: str, inputs: Iterable[Any], outputs: int = 1, **attributes: Any) -> list[str]:
        """An operator that lacks the dtype of its data computes in a wider one, which holds each value exactly."""
        names, first = [*map(self.name, inputs)], int(operator == "Where")
        dtype = working = self.dtypes[names[first]]
        while dtype.kind not in "biuf" or working.name not in _DTYPES_OF.get(operator, [working.name]):
            if working.name not in _WIDER:
                raise Unsupported(f"on {dtype}")
            working = np.dtype(_WIDER[working.name])
        if working != dtype:
            names[first:] = [self.cast(x, working) if x and self.dtypes[x] == dtype else x for x in names[first:]]
        results = list(self.add(operator, names, outputs, **attributes))
        self.dtypes.update(dict.fromkeys(results, np.dtype(_GIVES.get(operator, working))))
        if operator == "TopK":
            self.dtypes[results[1]] = np.dtype(np.int64)
        return [results[0] if operator in _GIVES else self.cast(results[0], dtype), *results[1:]]

    def __getattr__(self, operator: str) -> Callable[..., str]:
        if not operator[0].isupper():
            raise AttributeError(operator)
        return lambda *inputs, **attributes: self.node(operator, inputs, **attributes)[0]

    def cast(self, value: Any, dtype: Any) -> str:
        name, dtype = self.name(value), np.dtype(dtype)
        if self.dtypes[name] != dtype:
            if {dtype.kind, self.dtypes[name].kind} - set("biuf"):
                raise Unsupported(f"from {self.dtypes[name]} to {dtype}")
            [name] = self.add("Cast", [name], to=self.onnx.helper.np_dtype_to_tensor_dtype(dtype))
            self.dtypes[name] = dtype
        return name

    def reshaped(self, value: Any, shape: Iterable[int]) -> str:
        return self.Reshape(value, list(shape), allowzero=1)

    def sliced(self, x: Tensor, spans: Sequence[slice]) -> Tensor:
        rows = []
        for axis, (span, side) in enumerate(zip(spans, x.shape)):
            step = span.step or 1
            ends = (0, 2**62) if step > 0 else (2**62, -(2**62))
            start, stop = (end if bound is None else bound for bound, end in zip((span.start, span.stop), ends))
            if span != slice(None):  # backwards from before the start, Python gives nothing, and ONNX one element
                rows.append((0, 0, axis, 1) if step < 0 and start < -side else (start, stop, axis, step))
        return self.declare(revealed(x).array[tuple(spans)], self.Slice(x, *zip(*rows)))

    def scan(self, step: Callable[..., Any], first: Sequence[Tensor], *sequences: Tensor) -> list[Tensor]:
        """The step is traced once, as the body of a loop. The values that come with the results are zeros."""
        names = self.loop(step, first, sequences, keeps_history=True)[len(first) :]
        shapes = [(len(sequences[0]), *x.shape) for x in first]
        return [self.declare(np.zeros(shape, x.array.dtype), name) for name, x, shape in zip(names, first, shapes)]

    def loop(
        self, step: Callable[..., Any], first: Sequence[Any], sequences: Sequence[Any], keeps_history: bool = False
    ) -> tuple[str, ...]:
        """The names of the last states, and then of each state at every step."""
        examples = [revealed(x).array for x in first] + [revealed(x).array[0, ...] for x in sequences]
        arguments = [self.declare(example, self.fresh("carried")) for example in examples]
        outer, self.nodes = self.nodes, []
        try:
            results = [self.Identity(state) for state in list(step(*arguments)) * (1 + keeps_history)]
            body = Body(self.nodes, [*map(self.name, arguments)], results)
        finally:
            self.nodes = outer
        inputs = map(self.name, [*first, *sequences])
        names = self.add("Scan", inputs, len(results), body=body, num_scan_inputs=len(sequences))
        self.dtypes.update({name: self.dtypes[result] for name, result in zip(names, results)})
        return names

    def finish(self, result: Any) -> list[str]:
        for y, output in zip(tensors_in(result), self.outputs):
            self.nodes.append(Node("Identity", (self.name(y),), (output.name,), {}))
        return [output.name for output in self.outputs]

    def vary(self, name: str, core: np.ndarray | None, terms: Sequence[Any]) -> None:
        example, later, self.nodes = self.constants.pop(name), self.nodes, []
        numbers = self.Concat(*map(self._evaluated, terms), axis=0)
        if core is None:
            value = self.reshaped(numbers, example.shape)
        elif core.size:
            value = self.Expand(core, numbers)
        else:
            value = self.Reshape(self.Range(0, self.ReduceProd(numbers, keepdims=0), 1), numbers)
        self.nodes += [Node("Identity", (self.cast(value, example.dtype),), (name,), {}), *later]

    def _evaluated(self, term: Any) -> str:
        value = self.name([term.scale])
        for number, axis in term.sides:
            value = self.Mul(value, self.Shape(self.inputs[number].name, start=axis, end=axis + 1))
        return self.Add(value, [term.offset]) if term.sides else self.name([term.offset])

    def described(self, layout: Layout) -> Any:
        element = self.onnx.helper.np_dtype_to_tensor_dtype(layout.dtype)
        return self.onnx.helper.make_tensor_value_info(layout.name, element, layout.shape)
