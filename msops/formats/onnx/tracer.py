"""An observer of the call path that turns each primitive call into nodes."""

from __future__ import annotations

import os
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...core.primitive import Primitive
from ...core.registry import op
from ...core.state import changed
from ...core.tensor import Tensor, map_tensors, tensors_in
from ...core.tensor import dtype as mstype
from .graph import CONVERTERS, UNSUPPORTED, Graph, Unsupported

_PACKAGE = str(Path(__file__).parents[2]) + os.sep


class Tracer:
    """What does not depend on an input is not traced: it enters the graph as a constant, whatever computed it."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.faults: list[str] = []

    def __call__(self, primitive: Primitive, inputs: tuple[Any, ...], proceed: Callable[[], Any]) -> Any:
        with changed(observers=(), on_read=None):
            output = proceed()
        if primitive.writes:
            self.faults.append(f"{primitive.name}, which changes a parameter")
        variables = list(filter(self.graph.is_variable, tensors_in(inputs)))
        hands_on = all(any(y.array is x.array for x in tensors_in(inputs)) for y in tensors_in(output))
        if (not primitive.random and not variables) or (hands_on and not hasattr(primitive, "kernel")):
            return output
        try:
            with changed(precision=None, on_read=None, tape=None):
                converted, lack = self._converted(primitive, inputs, output), "a further output"
        except Unsupported as error:
            converted, lack = (), str(error)
        parts = iter(converted if isinstance(converted, (tuple, list)) else [converted])

        def bound(y: Tensor) -> Tensor:
            part = next(parts, None)
            if part is None:
                cause = f"{primitive.name} ({lack})" if lack else primitive.name
                [part] = self.graph.node(UNSUPPORTED, variables, doc_string=cause)
            elif isinstance(part, Tensor):
                part = op.cast(part, y.dtype) if part.dtype is not y.dtype else part
            # The tape knows this tensor, and may have saved its array. But one that a kernel handed on has a name.
            is_handed_on = self.graph.is_variable(y) or any(y.array is x.array for x in tensors_in(inputs))
            y.array = y.array.view() if is_handed_on else y.array
            return self.graph.declare(y, self.graph.name(part))

        return map_tensors(bound, output)

    def _converted(self, primitive: Primitive, inputs: tuple[Any, ...], output: Any) -> Any:
        converter = CONVERTERS.get(primitive.name)
        if primitive.random or primitive.writes or not (converter or hasattr(primitive, "compose")):
            raise Unsupported("random" if primitive.random else "")
        inputs = self._prepared(primitive, inputs)
        if primitive.widens and any(x.dtype is mstype.float16 for x in tensors_in(inputs)):
            return primitive(*map_tensors(_widened, inputs))  # as the call path does; `bound` rounds the result
        return converter(self.graph, primitive, output, *inputs) if converter else primitive.compose(*inputs)

    def _prepared(self, primitive: Primitive, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
        """All the inputs as the kernel would see them, but with tensors for arrays."""
        signature = primitive.signature()
        common, prepared = signature.plan(inputs).common, []
        for slot, value in zip(signature.inputs, signature.bind(inputs, {})):
            if slot.name in primitive.promotes and common is not None and value is not None:
                dtype = mstype.FROM_NUMPY[common]
                value = value if getattr(value, "dtype", None) is dtype else op.cast(value, dtype)
            elif slot.elements is None and slot.name != "index":
                if any(map(self.graph.is_variable, tensors_in(value))):
                    raise Unsupported(f"whose '{slot.name}' depends on an input")
                value = slot.python_value(value.array if isinstance(value, Tensor) else value)
            prepared.append(value)
        return tuple(prepared)

    def on_read(self, tensor: Tensor) -> None:
        if self.graph.is_variable(tensor):
            frames = [frame for frame in traceback.extract_stack() if not frame.filename.startswith(_PACKAGE)]
            place = f"{frames[-1].filename}, line {frames[-1].lineno}: {frames[-1].line}"
            self.faults.append(f"a branch or a Python value that depends on a tensor's values, at {place}")


def _widened(x: Tensor) -> Tensor:
    return op.cast(x, mstype.float32) if x.dtype is mstype.float16 else x
