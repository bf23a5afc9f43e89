"""From a function and example inputs to a checked model."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ...core.state import changed, observing
from ...core.tensor import Tensor, map_tensors, tensors_in
from ...core.weights.parameter import Parameter
from .graph import IR_VERSION, OPSET, UNSUPPORTED, Graph
from .tracer import Tracer

_MOST_BYTES = 2**31 - 2**24  # a protocol buffer's limit, less room for the nodes


class ExportError(RuntimeError):
    """The model would not compute what the network does. The message lists every cause."""


def model_of(function: Callable[..., Any], inputs: Sequence[Any], parameters: Iterable[Parameter], name: str) -> Any:
    """The ONNX model of `function` at inputs of these shapes and dtypes."""
    names = {id(parameter.frozen()): parameter.name for parameter in parameters}
    trace = _Trace(function, inputs, names)
    # Code can reach a tensor's values in ways that no observer sees. Other values then give another graph.
    if not trace.faults and not trace.equals(_Trace(function, map_tensors(_varied, inputs), names)):
        trace.faults.append("something outside the operators that depends on the inputs' values, or is random")
    if sum(array.nbytes for array in trace.constants.values()) > _MOST_BYTES:
        trace.faults.append("weights of over 2 GiB, which one ONNX file cannot hold")
    if trace.faults:
        listing = "".join(f"\n  - {fault}" for fault in dict.fromkeys(trace.faults))
        raise ExportError(f"{name} cannot be exported faithfully. It has:{listing}")

    onnx = trace.onnx
    constants = [
        onnx.numpy_helper.from_array(np.asarray(array, order="C"), key) for key, array in trace.constants.items()
    ]
    graph = onnx.helper.make_graph(trace.nodes, name, trace.inputs, trace.outputs, constants)
    opsets = [onnx.helper.make_opsetid("", OPSET)]
    return onnx.helper.make_model(graph, producer_name="msops", opset_imports=opsets, ir_version=IR_VERSION)


class _Trace:
    """One call: the nodes and the constants that its outputs need, and whatever stands in the way."""

    def __init__(self, function: Callable[..., Any], inputs: Sequence[Any], names: dict[int, str]) -> None:
        graph = Graph(names)
        tracer, self.onnx = Tracer(graph), graph.onnx
        numbers = iter(range(len(tensors_in(inputs))))
        inputs = map_tensors(lambda x: graph.bind(x.frozen(), f"input{next(numbers)}"), inputs)
        self.inputs = [graph.described(graph.name(x), x) for x in tensors_in(inputs)]
        with observing(tracer), changed(on_read=tracer.on_read, compiling=True, remembers=False):
            outputs = tensors_in(function(*inputs))
        self.outputs = [graph.described(f"output{number}", y) for number, y in enumerate(outputs)]
        for y, described in zip(outputs, self.outputs):
            graph.nodes.append(self.onnx.helper.make_node("Identity", [graph.name(y)], [described.name]))

        needed, self.nodes = {output.name for output in self.outputs}, []
        for node in reversed(graph.nodes):
            if not needed.isdisjoint(node.output):
                self.nodes.append(node)
                needed.update(_reads(node))
        self.nodes.reverse()
        self.constants = {name: array for name, array in graph.constants.items() if name in needed}
        lacking = [f"the operator {node.doc_string}" for node in self.nodes if node.op_type == UNSUPPORTED]
        self.faults = lacking + tracer.faults
        if not outputs:
            self.faults.append("no tensor among its outputs")

    def equals(self, other: _Trace) -> bool:
        return self.nodes == other.nodes and all(
            array is other.constants[name] or array.tobytes() == other.constants[name].tobytes()
            for name, array in self.constants.items()
        )


def _reads(node: Any) -> list[str]:
    inner = [name for attribute in node.attribute for child in attribute.g.node for name in _reads(child)]
    return [*node.input, *inner]


def _varied(x: Tensor) -> Tensor:
    """Other values that are as likely to be valid: floats change a little, and indices change places."""
    if x.array.dtype.kind == "f":
        return Tensor(x.array * 0.99 + np.random.default_rng(0).uniform(0, 0.01, x.shape), x.dtype)
    return Tensor(np.roll(x.array, 1))
