"""A graph of MindSpore's own operators."""

# ruff: noqa: ARG001  (every converter has the same first three parameters)

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...core.primitive import Primitive
from ...core.registry import op
from ...core.tensor import Tensor, map_tensors, tensors_in, wrap
from ..tracing import graph as tracing
from ..tracing.graph import Converter, Converters, Unsupported, formula
from ..tracing.hidden import is_variable, revealed
from ..tracing.indexing import WHOLE, reshaped
from .messages import CODES
from .operators import WRITTEN, held

converts = Converters()

#: Attributes that the CPU's kernels refused or ignored. A formula is right on every device.
_BEYOND_THE_CPU: dict[str, Callable[[Any], bool]] = {
    "BiasAdd": lambda p: p.data_format == "NHWC",
    "LayerNorm": lambda p: p.epsilon > 1e-7,
    "ResizeBilinear": lambda p: p.half_pixel_centers,
}


class Graph(tracing.Graph):
    converters = converts
    follows_weights = draws = True

    def __init__(self) -> None:
        super().__init__()
        #: Of each node's result: a dtype and a shape, or a list of such. A loader infers only some of them itself.
        self.layouts: dict[str, Any] = {}
        self.result = ""

    def converter(self, primitive: Primitive) -> Converter | None:
        if primitive.name in _BEYOND_THE_CPU and _BEYOND_THE_CPU[primitive.name](primitive):
            return formula[primitive.name]
        return super().converter(primitive)

    def computes_in_half(self, primitive: Primitive) -> bool:
        return primitive.name in converts and self.converter(primitive) is converts[primitive.name]

    def node(self, operator: str, inputs: Sequence[Any], like: Any, attributes: dict[str, Any]) -> str:
        [name] = self.add(operator, [*map(self.operand, inputs)], **attributes)
        self.layouts[name] = _layout(like)
        return name

    def operand(self, value: Any) -> str:
        if isinstance(value, _Name):
            return str(value)
        if isinstance(value, Tensor):
            if value.array.dtype.name not in CODES:
                raise Unsupported(f"on {value.dtype}")
            return self.name(value)
        if tensors_in(value):
            return self.node("MakeTuple", list(value.values() if isinstance(value, dict) else value), value, {})
        return self.constant(value)

    def sliced(self, x: Tensor, spans: Sequence[slice]) -> Tensor:
        """A whole axis has its mask, so that its length may vary. Other bounds are spelled out."""
        mask = sum((span == WHOLE) << axis for axis, span in enumerate(spans))
        bounds = zip(*map(_bounds, spans, x.shape))
        part = wrap(revealed(x).array[tuple(spans)])
        name = _itself(self, op.StridedSlice(mask, mask), part, x, *bounds)
        if is_variable(x):
            return self.declare(part.array, name)
        self.known[part.node] = name
        return part

    def finish(self, result: Any) -> list[str]:
        if isinstance(result, Tensor) and self.name(result) not in self.layouts:  # a graph must end in an operator
            self.result = self.node("Reshape", [result, tuple(result.shape)], result, {})
        else:
            self.result = self.operand(result)
        return [self.result]

    def vary(self, name: str, core: np.ndarray | None, terms: Sequence[Any]) -> None:
        """Only the -1 of a `Reshape` can follow a side."""
        readers = {node.operator for node in self.nodes if name in node.inputs}
        if core is not None or readers != {"Reshape"} or sum(bool(term.sides) or term.offset < 0 for term in terms) > 1:
            raise Unsupported(f"a constant of {', '.join(sorted(readers))} that changes")
        self.constants[name] = tuple(-1 if term.sides else term.offset for term in terms)


class _Name(str):
    """Of a node, as opposed to a string that is a constant."""


def _bounds(span: slice, side: int) -> tuple[int, int, int]:
    taken = range(0 if span == WHOLE else side)[span]
    return taken.start, taken.stop if taken.stop >= 0 else -side - 1, taken.step  # -1 would count from the end


def _layout(value: Any) -> Any:
    if isinstance(value, (tuple, list, dict)):
        return [*map(_layout, value.values() if isinstance(value, dict) else value)]
    if not isinstance(value, (Tensor, int, float)):
        return None
    array = (
        value.array if isinstance(value, Tensor) else np.array([value], np.float32 if type(value) is float else None)
    )
    return array.dtype, tuple(map(int, array.shape))


@converts(WRITTEN)
def _itself(graph: Graph, p: Any, out: Any, *inputs: Any) -> Any:
    name = graph.node(p.name, inputs, out, held(p, inputs, out))
    if isinstance(out, Tensor):
        return name
    return [graph.node("TupleGetItem", [_Name(name), number], y, {}) for number, y in enumerate(out)]


@converts("Select")
def _select(graph: Graph, p: Any, out: Tensor, *inputs: Tensor) -> Any:
    """It did not broadcast."""
    if not out.ndim:
        return reshaped(p(*[x.reshape(1) for x in inputs]), ())
    spread = op.BroadcastTo(tuple(out.shape))
    return _itself(graph, p, out, *[x if x.shape == out.shape else _spread(graph, spread, x) for x in inputs])


def _spread(graph: Graph, spread: Any, x: Tensor) -> Any:
    """By a node even if x is a constant, which would otherwise be stored at full size."""
    x = reshaped(x, (1,) * (len(spread.shape) - x.ndim) + x.shape)
    return _Name(_itself(graph, spread, spread(revealed(x)), x))


@converts("BroadcastTo")
def _broadcast(graph: Graph, p: Any, out: Tensor, x: Tensor) -> Any:
    return x if x.shape == out.shape else str(_spread(graph, op.BroadcastTo(tuple(map(int, out.shape))), x))


@converts("Cast")
def _cast(graph: Graph, p: Any, out: Tensor, x: Tensor, dtype: Any) -> Any:
    return x if x.dtype is dtype else _itself(graph, p, out, x, dtype)


@converts("Transpose Stack")
def _with_axes(graph: Graph, p: Any, out: Tensor, *inputs: Any) -> Any:
    """Neither took scalars."""
    if tensors_in(inputs)[0].ndim:
        return _itself(graph, p, out, *inputs)
    return formula["Stack"](graph, p, out, *inputs) if p.name == "Stack" else inputs[0]


@converts("MirrorPad")
def _mirror(graph: Graph, p: Any, out: Tensor, x: Tensor, paddings: Any) -> Any:
    return _itself(graph, p, out, x, Tensor(np.array(paddings, np.int64))) if x.ndim else x


@converts("Conv2D Conv2DTranspose Conv2DBackpropInput AvgPool MaxPool MaxPoolWithArgmax")
def _windowed(graph: Graph, p: Any, out: Any, *inputs: Any) -> Any:
    """Only the GPU had NHWC, and the positions of maxima were each device's own."""
    if p.name == "MaxPoolWithArgmax":
        return p.relative(op.MaxPool)(*inputs)
    if p.data_format == "NHWC":
        turned = [x.transpose(0, 3, 1, 2) if isinstance(x, Tensor) else (x[0], x[3], *x[1:3]) for x in inputs]
        return copy.copy(p).add_prim_attr("data_format", "NCHW")(*turned).transpose(0, 2, 3, 1)
    if len(inputs) == 3:
        p = p.fitted_to(inputs[1].shape).relative("BackpropInput")
    return _itself(graph, p, out, *inputs)


@converts("BatchNorm")
def _batch_norm(graph: Graph, p: Any, out: Any, x: Tensor, *parameters: Any) -> Any:
    if p.is_training or p.data_format != "NCHW" or x.ndim not in (2, 4):
        return formula["BatchNorm"](graph, p, out, *map_tensors(_in_single, (x, *parameters)))
    return _itself(graph, p, out, x, *parameters)[:1]


def _in_single(x: Tensor) -> Tensor:
    return x.astype(np.float32) if x.array.dtype == np.float16 else x
