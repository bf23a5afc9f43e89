"""From a file to a `Program`. The file is data: it can name only primitives that compute, and weights beside it."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from .. import ckpt
from ..protobuf import WireError
from ..tracing.graph import Layout
from .messages import (
    ATTRIBUTE,
    EXTERNAL,
    GRAPH,
    MODEL,
    NODE,
    PRIMITIVE,
    PRODUCER,
    TENSOR,
    VALUE_INFO,
    Message,
    MindIRError,
)
from .operators import Unknown, built
from .program import Function, Program, Step
from .values import array_of, decoded, dtype_of

_REFERENCE = "REF::"  # then the name of an entry in the table of primitives, of a graph, or of a value to call


def read(path: Path) -> Program:
    with _blaming(path):
        model, graph = _opened(path)
        reader = _Reader(model, graph)
        keys, weights = _weights(graph, path)
        main, *_ = map(reader.function, [graph, *reader.functions])
        reader.require_defined({*keys.values()})
        if reader.unknown:
            raise ckpt.CheckpointError(f"a graph that msops cannot run: {'; '.join(reader.unknown)}")
        is_ours = model.text("producer_name") == PRODUCER
        inputs = [*map(_layout, graph.children("input", VALUE_INFO))]
    return Program(str(path), main, inputs, weights, keys, reader.constants, is_ours)


def read_weights(path: Path) -> dict[str, np.ndarray]:
    """These alone, whatever the operators are."""
    with _blaming(path):
        return _weights(_opened(path)[1], path)[1]


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        with ckpt.blaming(path):
            yield
    except ckpt.CheckpointError as error:
        raise MindIRError(str(error)) from None


def _opened(path: Path) -> tuple[Message, Message]:
    data = path.read_bytes()
    ckpt.refuse_foreign(data)
    model = Message(MODEL, data)
    graphs = model.children("graph", GRAPH)
    if len(graphs) != 1 or "output" not in graphs[0]:
        raise ckpt.CheckpointError("not MindIR, or not whole: it has no graph with an output")
    if "little_endian" in model and not model.number("little_endian"):
        raise ckpt.CheckpointError("big-endian, which msops cannot read")
    if model.number("mind_ir_version") > 1:
        raise ckpt.CheckpointError("too new: its MindIR version is above that of MindSpore 1.10")
    return model, graphs[0]


def _weights(graph: Message, path: Path) -> tuple[dict[str, str], dict[str, np.ndarray]]:
    """By its name in a checkpoint: each weight's name in the graph, and its values."""
    keys: dict[str, str] = {}
    sizes: dict[Path, int] = {}  # of the files beside it, which bound what all the weights together may take
    arrays, taken = {}, 0
    for tensor in _parameters(graph, path):
        content = None
        for place in tensor.children("external_data", EXTERNAL)[:1]:
            file, offset, length = _beside(path, place.text("location")), place.number("offset"), place.number("length")
            size, taken = sizes.setdefault(file, file.stat().st_size), taken + length
            if not 0 <= offset <= offset + length <= size or taken > sum(sizes.values()):
                raise WireError(f"its weights do not fit in {file}")
            content = np.fromfile(file, np.uint8, length, offset=offset).data
        key = tensor.text("name")
        name = key.partition(":")[2] or key
        name = key if name in keys else name
        ckpt.check_limits(count=len(keys), name_bytes=len(name))
        keys[name], arrays[name] = key, array_of(tensor, content)
    return keys, arrays


def _parameters(graph: Message, path: Path) -> Iterator[Message]:
    """Up to 1.5, a large network had none in its graph, and further graphs in `data_0`, `data_1`, ... held them."""
    yield from graph.children("parameter", TENSOR)
    if "parameter" not in graph and (match := re.fullmatch(r"(.*)_graph\.mindir", path.name, re.IGNORECASE)):
        for number in count():
            if not os.path.lexists(path.parent / (location := f"{match[1]}_variables/data_{number}")):
                return
            yield from Message(GRAPH, _beside(path, location).read_bytes()).children("parameter", TENSOR)


def _beside(path: Path, location: str) -> Path:
    folder = Path(os.path.realpath(path.parent))
    file = Path(os.path.realpath(folder / location.replace("\\", "/").replace("\0", "")))
    if folder not in file.parents:
        raise ckpt.CheckpointError(f"refused: it names weights outside its own folder, in {location!r}")
    if not os.path.isfile(file):
        raise ckpt.CheckpointError(f"incomplete: its weights are in {location!r}, which is not beside it")
    return file


def _layout(value: Message) -> Layout | None:
    tensors = value.children("tensor", TENSOR)
    if len(tensors) != 1 or value.text("denotation") not in ("", "Tensor", "RefTensor"):
        return None
    return Layout(value.text("name"), dtype_of(tensors[0]), tuple(tensors[0].ints("dims")))


class _Reader:
    def __init__(self, model: Message, main: Message) -> None:
        self.functions = model.children("functions", GRAPH)
        self.constants: dict[str, Any] = {graph.text("name"): Function() for graph in (main, *self.functions)}
        self.unknown: dict[str, None] = {}
        self._table = {entry.text("name"): entry for entry in model.children("primitives", PRIMITIVE)}
        self._entry = functools.cache(lambda name: self._operator(self._table[name]))
        self._graphs = dict(self.constants)

    def function(self, graph: Message) -> Function:
        function = self._graphs[graph.text("name")]
        outputs = [output.text("name") for output in graph.children("output", VALUE_INFO)]
        if len(outputs) != 1 or function.output:
            raise WireError(f"the graph {graph.text('name')!r} must appear once, and have one output")
        function.inputs, function.output = [x.text("name") for x in graph.children("input", VALUE_INFO)], outputs[0]
        own = set(function.inputs)
        for node in graph.children("node", NODE):
            kind, inputs, output = node.text("op_type"), node.texts("input"), node.text("output")
            if kind == "Constant":
                self.constants[output] = [None, *map(decoded, node.children("attribute", ATTRIBUTE)[:1])][-1]
                continue
            if not kind.startswith(_REFERENCE):
                operator = self._operator(node)
            elif (name := kind.removeprefix(_REFERENCE)) in self._table:
                operator = self._entry(name)
            else:
                operator, inputs = None, [name, *inputs]
            inputs = [name.removeprefix(_REFERENCE) for name in inputs]
            function.steps.append(Step(operator, tuple(inputs), output, []))
            own.add(output)
        later = {function.output}
        for step in reversed(function.steps):
            step.last_uses.extend(own.intersection(step.inputs) - later)
            later.update(step.inputs)
        return function

    def require_defined(self, weights: set[str]) -> None:
        """A graph reads its inputs and earlier steps, and the whole file's constants, weights and graphs."""
        for function in self._graphs.values():
            own = set(function.inputs)
            for step in [*function.steps, Step(None, (function.output,), "", [])]:
                for name in step.inputs:
                    if name not in own and name not in weights and name not in self.constants:
                        raise ckpt.CheckpointError(f"incomplete: it uses the weight or value {name!r}, and lacks it")
                own.add(step.output)

    def _operator(self, message: Message) -> Callable[..., Any]:
        """Of a node, or of an entry in the table."""
        listed = message.children("attribute", ATTRIBUTE)
        attributes = {each.text("name"): each for each in listed if not _is_a_shape(each)}
        try:
            return built(message.text("op_type"), attributes)
        except Unknown as error:
            self.unknown[str(error)] = None
            return str


def _is_a_shape(attribute: Message) -> bool:
    """That of the node's result. `BroadcastTo` has a `shape` of its own, which is a tuple of ints."""
    is_old = attribute.text("ref_attr_name").startswith("shape:")
    return is_old or (attribute.text("name") == "shape" and "tensors" in attribute)
