"""From a function and example inputs to a checked model, and to its files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...core.weights.parameter import Parameter
from ..atomic import replacing
from ..tracing import Node, traced
from ..tracing.graph import Layout
from ..tracing.sizes import require_none
from .graph import IR_VERSION, OPSET, Graph

MOST_BYTES = 2**31 - 2**26  # a protocol buffer's limit, less room for the nodes
_SMALL, _PAGE = (
    1024,
    4096,
)  # bytes: a small constant stays in the model, and the others start where a runtime can map them


def model_of(function: Callable[..., Any], inputs: Sequence[Any], parameters: Iterable[Parameter], name: str) -> Any:
    """The ONNX model of `function` at inputs of these shapes and dtypes, with all its weights inside."""
    model, large = _checked(traced(Graph, function, inputs, list(parameters), name), name)
    model.graph.initializer.extend(_tensor(key, array) for key, array in large.items())
    return model


def write(
    path: Path,
    function: Any,
    inputs: Sequence[Any],
    parameters: Iterable[Parameter],
    name: str,
    source: Path | None = None,
) -> None:
    """Weights that one file cannot hold go into a second, whose name has `.data` added.

    New files are no more open to other users than `source`.
    """
    graph = traced(Graph, function, inputs, list(parameters), name)
    model, large = _checked(graph, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path, source) as file:
        if sum(array.nbytes for array in large.values()) <= MOST_BYTES:
            model.graph.initializer.extend(_tensor(key, array) for key, array in large.items())
        else:
            with replacing(path.with_name(f"{path.name}.data"), source) as data:
                for key, array in large.items():
                    data.write(bytes(-data.tell() % _PAGE))
                    place = {"location": f"{path.name}.data", "offset": data.tell(), "length": array.nbytes}
                    data.write(np.ascontiguousarray(array, array.dtype.newbyteorder("<")).data)
                    element = graph.onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
                    tensor = model.graph.initializer.add(name=key, dims=array.shape, data_type=element)
                    tensor.data_location = tensor.EXTERNAL
                    for field, value in place.items():
                        tensor.external_data.add(key=field, value=str(value))
        file.write(model.SerializeToString())


def _checked(graph: Graph, name: str) -> tuple[Any, dict[str, np.ndarray]]:
    """The model without its large constants, and those. The checker sees them as inputs, which spares it a copy."""
    helper, arrays = graph.onnx.helper, graph.weights | graph.constants
    large = {key: array for key, array in arrays.items() if array.nbytes > _SMALL}
    inputs = [*graph.inputs, *(Layout(key, array.dtype, array.shape) for key, array in large.items())]
    content = helper.make_graph(
        [_node(graph, node) for node in graph.nodes],
        name,
        [*map(graph.described, inputs)],
        [*map(graph.described, graph.outputs)],
        [_tensor(key, array) for key, array in arrays.items() if key not in large],
    )
    opsets = [helper.make_opsetid("", OPSET)]
    model = helper.make_model(content, producer_name="msops", opset_imports=opsets, ir_version=IR_VERSION)
    try:
        graph.onnx.checker.check_model(model, full_check=True)
    except (graph.onnx.checker.ValidationError, graph.onnx.shape_inference.InferenceError) as error:
        require_none([f"a step that ONNX does not allow: {str(error).strip()}"], name)
    del model.graph.input[len(graph.inputs) :]
    return model, large


def _node(graph: Graph, node: Node) -> Any:
    helper, attributes = graph.onnx.helper, dict(node.attributes)
    if body := attributes.get("body"):
        untold: Any = None  # their shapes follow from the loop's inputs
        ends = [[graph.described(Layout(name, graph.dtypes[name], untold)) for name in names] for names in body[1:]]
        attributes["body"] = helper.make_graph([_node(graph, inner) for inner in body.nodes], node.outputs[0], *ends)
    return helper.make_node(node.operator, node.inputs, node.outputs, **attributes)


def _tensor(name: str, array: np.ndarray) -> Any:
    from onnx.numpy_helper import from_array

    return from_array(np.asarray(array, order="C"), name)
