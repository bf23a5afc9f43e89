"""From a network to a file, in the encoding of 1.10."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ...core.tensor.dynamic import UNKNOWN
from ...core.weights.parameter import Parameter
from ..atomic import replacing
from ..protobuf import bytes_field
from ..tracing import traced
from ..tracing.sizes import require_none
from .graph import Graph
from .messages import (
    ATTRIBUTE,
    CODES,
    EXTERNAL,
    GRAPH,
    MODEL,
    NODE,
    NONE,
    PRIMITIVE,
    PRODUCER,
    TENSOR,
    TENSORS,
    TUPLE,
    VALUE_INFO,
    encoded,
)
from .values import attribute_message, content_of, tensor_message

MOST_INSIDE = 2**30  # bytes of weights in the graph's own file, as in MindSpore
_MOST_BYTES = 2**31 - 1  # of a protocol buffer
_ALIGNMENT = 64
_MAIN = "main"


def write(
    path: Path, function: Callable[..., Any], inputs: Sequence[Any], parameters: Iterable[Parameter], name: str
) -> None:
    """With large weights, `net.mindir` becomes `net_graph.mindir` and `net_variables/data_0`."""
    graph = traced(Graph, function, inputs, list(parameters), name)
    table: dict[tuple[Any, ...], str] = {}
    parts: list[Any] = [encoded(GRAPH, node=list(_nodes(graph, table)), name=_MAIN, **_ends(graph))]
    is_split = sum(array.nbytes for array in graph.weights.values()) > MOST_INSIDE
    if len(parts[0]) > _MOST_BYTES - (0 if is_split else MOST_INSIDE):
        require_none(["constants that are too large for one file; make them Parameters"], name)
    location = f"{path.stem}_variables/data_0"
    (path.parent / location if is_split else path).parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as files:
        file = files.enter_context(replacing(path.with_name(f"{path.stem}_graph.mindir") if is_split else path))
        if is_split:
            parts += _stored_outside(graph, files.enter_context(replacing(path.parent / location)), location)
        else:
            for key, array in graph.weights.items():
                head = _weight(key, array) + bytes_field(TENSOR["raw_data"], b"", array.nbytes)
                parts += [bytes_field(GRAPH["parameter"], head, array.nbytes), content_of(array)]
        file.write(encoded(MODEL, ir_version="0.1.1", producer_name=PRODUCER, model_version="1.10.0"))
        file.write(bytes_field(MODEL["graph"], b"", sum(map(len, parts))))
        file.writelines(parts)
        entries = [encoded(PRIMITIVE, name=key, op_type=row[0], attribute=list(row[1:])) for row, key in table.items()]
        file.write(encoded(MODEL, little_endian=True, primitives=entries, mind_ir_version=1))


def _weight(key: str, array: np.ndarray, **more: Any) -> bytes:
    return tensor_message(array, name=f"{_MAIN}:{key}", ref_key=key, **more)


def _stored_outside(graph: Graph, data: BinaryIO, location: str) -> Iterator[bytes]:
    data.write(b"\1")  # little-endian
    for key, array in graph.weights.items():
        data.write(bytes(-data.tell() % _ALIGNMENT))
        place = encoded(EXTERNAL, location=location, offset=data.tell(), length=array.nbytes)
        data.write(content_of(array))
        yield encoded(GRAPH, parameter=_weight(key, array, external_data=place))
    data.write(bytes(-data.tell() % _ALIGNMENT))


def _ends(graph: Graph) -> dict[str, Any]:
    inputs = [encoded(VALUE_INFO, name=x.name, tensor=_layout(x.dtype, x.shape)) for x in graph.inputs]
    return {"input": inputs, "output": encoded(VALUE_INFO, name=graph.result)}


def _layout(dtype: np.dtype, shape: Sequence[Any]) -> bytes:
    return encoded(TENSOR, dims=[n if isinstance(n, int) else UNKNOWN for n in shape], data_type=CODES[dtype.name])


def _shape(layout: Any) -> dict[str, Any]:
    if isinstance(layout, list):
        return {"type": TUPLE, "values": [encoded(ATTRIBUTE, **_shape(item)) for item in layout]}
    return {"type": TENSORS, "tensors": _layout(*layout)} if layout else {"type": NONE}


def _nodes(graph: Graph, table: dict[tuple[Any, ...], str]) -> Iterator[bytes]:
    """This fills the table of primitives, whose keys are an operator and its attributes."""
    names, first_of = {key: f"{_MAIN}:{key}" for key in graph.weights}, dict[bytes, str]()
    for key, value in graph.constants.items():
        content = attribute_message(value, "value")
        names[key] = first_of.setdefault(content, key)  # equal constants are stored once
        if names[key] == key:
            yield encoded(NODE, output=key, name=key, op_type="Constant", attribute=content)
    is_fixed = all(isinstance(side, int) for x in graph.inputs for side in x.shape)
    for operator, inputs, (output,), attributes in graph.nodes:
        row = operator, *(attribute_message(value, key) for key, value in attributes.items())
        entry = table.setdefault(row, f"{operator}:{len(table)}")
        sources = [names.get(key, key) for key in inputs]
        shape = [encoded(ATTRIBUTE, name="shape", **_shape(graph.layouts[output]))] if is_fixed else []
        yield encoded(NODE, input=sources, output=output, name=output, op_type=f"REF::{entry}", attribute=shape)
