"""An observer of the call path that turns each primitive call into nodes."""

from __future__ import annotations

import os
import traceback
import weakref
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...core.primitive import Primitive
from ...core.registry import op
from ...core.state import changed, observing, state
from ...core.tape.recorder import Recorder
from ...core.tensor import Tensor, map_tensors, tensors_in, wrap
from ...core.tensor import dtype as mstype
from ...core.weights.parameter import Parameter
from .graph import UNSUPPORTED, Graph, Layout, Unsupported
from .hidden import Hidden, is_variable, reveal_all, revealed

PACKAGE = str(Path(__file__).parents[2]) + os.sep
_READ_NO_VALUE = ("OnesLike", "ZerosLike", "TensorShape", "Eps")
_STATISTICS = ("mean", "variance")  # a normalisation that moves these does not read them


class Tracer:
    """What does not depend on an input is not traced: it enters the graph as a constant, whatever computed it."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.faults: list[str] = []
        self.shapes: list[tuple[int, ...]] = []  # of each variable in turn
        self._hidden: weakref.WeakValueDictionary[int, Hidden] = weakref.WeakValueDictionary()
        self._depth = 0  # of converters

    def run(self, function: Callable[..., Any], inputs: Sequence[Any], parameters: Iterable[Parameter]) -> None:
        """Trace one call, and leave the parameters as they were."""
        graph, before = self.graph, {parameter: parameter.frozen() for parameter in parameters}
        graph.declare = self.declare
        for parameter, array in before.items():
            name = parameter.name
            while name in graph.weights or name.rstrip("0123456789") in ("input", "output") and name[-1].isdigit():
                name += "_"
            graph.known[parameter.node], graph.weights[name], graph.dtypes[name] = name, array, array.dtype
        try:
            with observing(self), changed(on_read=self._note_loan, compiling=True, remembers=False):
                needed = self._call(function, inputs)
        finally:
            del graph.declare
            if self._hidden:
                reveal_all()
            for parameter, array in before.items():
                if parameter.array is not array and not np.array_equal(parameter.array, array):
                    self.faults.append(f"an assignment to the parameter {parameter.name}")
                    parameter.rebind(array)
        graph.prune(needed)
        self.faults[:0] = [node.attributes["cause"] for node in _all(graph.nodes) if node.operator == UNSUPPORTED]

    def _call(self, function: Callable[..., Any], inputs: Sequence[Any]) -> list[str]:
        graph = self.graph

        def given(x: Tensor) -> Tensor:
            graph.inputs.append(Layout(f"input{len(graph.inputs)}", x.array.dtype, x.array.shape))
            return self.declare(x.frozen(), graph.inputs[-1].name)

        result = function(*map_tensors(given, inputs))
        for y in tensors_in(result):
            graph.outputs.append(Layout(f"output{len(graph.outputs)}", y.array.dtype, tuple(map(int, y.shape))))
        if not graph.outputs:
            self.faults.append("no tensor among its outputs")
        return graph.finish(result)

    def declare(self, values: np.ndarray, name: str) -> Tensor:
        hidden = Hidden(values, name, self.shown(values.shape), self._note_read)
        self._hidden[len(self.shapes)], self.graph.dtypes[name] = hidden, values.dtype
        self.shapes.append(values.shape)
        return wrap(hidden)  # type: ignore[arg-type]

    def shown(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """The next variable's shape, as the network is to see it."""
        return shape

    def __call__(self, primitive: Primitive, inputs: tuple[Any, ...], proceed: Callable[[], Any]) -> Any:
        graph, tensors = self.graph, tensors_in(inputs)
        varies = bool(primitive.random or primitive.writes) or any(map(is_variable, tensors))
        if not varies and not (graph.follows_weights and any(x.node in graph.known for x in tensors)):
            return proceed()
        if not (hasattr(primitive, "kernel") or hasattr(primitive, "compose")):  # it hands values on, or reads them
            return proceed()
        if primitive.name == "SetItem":
            primitive = op.setitem  # and not the one that overwrites its input
        with changed(observers=(), tape=None, precision=None, on_read=None):
            output = Primitive.__call__(primitive, *map_tensors(revealed, inputs))
        if primitive.writes and primitive.writes != _STATISTICS:
            self.faults.append(f"{primitive.name}, which changes a parameter")
        inputs = primitive.signature().bind(inputs, {})
        if primitive.name == "Cast":  # it also takes a list, and the type of a tensor
            inputs = inputs[0] if isinstance(inputs[0], Tensor) else Tensor(inputs[0]), output.dtype
        if varies and output is not None and not tensors_in(output):
            self._note_read()
        elif primitive.name not in _READ_NO_VALUE:
            output = self._named(primitive, inputs, output, varies)
        if state.tape is not None and not primitive.blocks_gradient:
            common = primitive.signature().plan(inputs).common
            state.tape.append(Recorder(primitive.gradient(), inputs, common).step(primitive, inputs, output))
        return output

    def _named(self, primitive: Primitive, inputs: tuple[Any, ...], output: Any, varies: bool) -> Any:
        """The output, with each tensor tied to the nodes that compute it."""
        graph = self.graph
        self._depth += 1
        try:
            with changed(precision=None, tape=None, observers=(self,)):
                converted, lack = self._converted(primitive, inputs, output), "a further output"
                parts = converted if isinstance(converted, (tuple, list)) else [converted]
                names = [self._name_of(part, y) for part, y in zip(parts, tensors_in(output))]
        except Unsupported as error:
            names, lack = [], str(error)
        finally:
            self._depth -= 1
        remaining = iter(names)

        def tied(y: Tensor) -> Tensor:
            name = next(remaining, None)
            if name is None and varies:
                cause = f"the operator {primitive.name}" + f" ({lack})" * bool(lack)
                sources = [graph.name(x) for x in tensors_in(inputs) if is_variable(x)]
                [name] = graph.add(UNSUPPORTED, sources, cause=cause)
            if name and varies:
                return self.declare(y.array, name)
            if name:
                graph.known[y.node] = name
            return y

        return map_tensors(tied, output)

    def _name_of(self, part: Tensor | str, y: Tensor) -> str:
        if isinstance(part, str):
            return part
        return self.graph.name(part if part.dtype is y.dtype else op.cast(part, y.dtype))

    def _converted(self, primitive: Primitive, inputs: tuple[Any, ...], output: Any) -> Any:
        is_ours = type(primitive).__module__.startswith("msops.")  # a user's may have any name
        if primitive.name == "Dropout" and primitive.attrs["keep_prob"] == 1:
            return inputs[0], output[1]
        if primitive.random and not self.graph.draws:
            raise Unsupported("random")
        converter = self.graph.converter(primitive) if is_ours else None
        if not (converter or hasattr(primitive, "compose")):
            raise Unsupported
        inputs = self._prepared(primitive, inputs)
        if converter and not any(y.size for y in tensors_in(output)):
            return output
        widens = primitive.widens and not self.graph.computes_in_half(primitive)
        if widens and any(x.dtype is mstype.float16 for x in tensors_in(inputs)):
            return primitive(*map_tensors(_widened, inputs))  # as the call path does; `_name_of` rounds the result
        return converter(self.graph, primitive, output, *inputs) if converter else primitive.compose(*inputs)

    def _prepared(self, primitive: Primitive, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
        """All the inputs as the kernel would see them, but with tensors for arrays."""
        signature = primitive.signature()
        common, prepared = signature.plan(inputs).common, []
        for slot, value in zip(signature.inputs, inputs):
            if slot.name in primitive.promotes and common is not None and value is not None:
                dtype = mstype.FROM_NUMPY[common]
                value = value if getattr(value, "dtype", None) is dtype else op.cast(value, dtype)
            elif slot.elements is None and slot.name != "index":
                if not any(map(is_variable, tensors_in(value))):
                    value = slot.python_value(value.array if isinstance(value, Tensor) else value)
                elif slot.name != "value":
                    raise Unsupported(f"whose '{slot.name}' depends on an input")
            prepared.append(value)
        return tuple(prepared)

    def _note_read(self) -> None:
        if self._depth:
            raise Unsupported("whose steps depend on an input's values")
        self.faults.append(f"a branch or a Python value that depends on a tensor's values, at {users_line()}")

    def _note_loan(self, x: Tensor) -> None:
        """Whoever has the array may write to it, so its values no longer follow from the weights."""
        if not isinstance(x, Parameter):
            self.graph.known.pop(x.node, None)


def users_line() -> str:
    """The innermost line that is not ours; or a graph from a file, if that is what runs."""
    stack = traceback.extract_stack()
    if any(frame.filename == os.path.join(PACKAGE, "formats", "mindir", "program.py") for frame in stack):
        return "a `Switch` of the MindIR graph, or another step of it"
    frame = [frame for frame in stack if not frame.filename.startswith(PACKAGE)][-1]
    return f"{frame.filename}, line {frame.lineno}: {frame.line}"


def _all(nodes: Iterable[Any]) -> list[Any]:
    return [each for node in nodes for each in (node, *_all(getattr(node.attributes.get("body"), "nodes", ())))]


def _widened(x: Tensor) -> Tensor:
    return op.cast(x, mstype.float32) if x.dtype is mstype.float16 else x
