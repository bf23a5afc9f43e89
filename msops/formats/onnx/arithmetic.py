"""Converters for elementwise operators, reductions and products."""

# ruff: noqa: ARG001  (every converter has the same first three parameters)

import math
from typing import Any

import numpy as np

from ...core.operands import as_axes
from ...core.registry import op
from ...core.settings import differences
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...ops.primitives.reductions.totals import reduced_axes
from ..tracing.formulas import is_float, like
from ..tracing.hidden import is_variable
from .graph import Graph, converts

_SAME_NAME = "Add Sub Mul Neg Abs Sign Sqrt Exp Log Erf Tanh Sin Cos Tan Asin Atan Sinh Cosh Asinh Acosh Atanh"
_NODES = {name: name for name in f"{_SAME_NAME} Equal Less Greater".split()} | {
    "ACos": "Acos",
    "GreaterEqual": "GreaterOrEqual",
    "HSwish": "HardSwish",
    "LessEqual": "LessOrEqual",
    "LogicalAnd": "And",
    "LogicalNot": "Not",
    "LogicalOr": "Or",
    "Maximum": "Max",
    "Minimum": "Min",
    "Select": "Where",
}
for _name, _node in _NODES.items():
    converts[_name] = lambda graph, p, y, *inputs, node=_node: graph.node(node, inputs)


@converts("Floor Ceil Round")
def _rounded(graph: Graph, p: Any, out: Tensor, x: Tensor) -> Any:
    return graph.node(p.name, [x]) if is_float(x) else x


@converts("ReLU")
def _relu(graph: Graph, p: Any, out: Tensor, x: Tensor) -> Any:
    return graph.Relu(x) if is_float(x) else op.maximum(x, like(x, 0))


@converts("LeakyReLU")
def _leaky(graph: Graph, p: Any, out: Tensor, x: Tensor) -> Any:
    if x.dtype is mstype.float32:
        return graph.LeakyRelu(x, alpha=float(p.alpha))
    return op.select(x > 0, x, x * p.alpha)


@converts("RealDiv Div FloorDiv")
def _divide(graph: Graph, p: Any, out: Tensor, x: Tensor, y: Tensor) -> Any:
    if x.array.dtype.kind not in "iu":
        return graph.Floor(graph.Div(x, y)) if p.name == "FloorDiv" else graph.Div(x, y)
    # A runtime stops at an integer division by 0, and at the overflow of one by -1.
    flips = (y < 0) & (y + 1 == 0)
    divisor, limits = op.select((y == 0) | flips, like(y, 1), y), np.iinfo(x.array.dtype)
    quotient = graph.declare(out.array, graph.Div(x, divisor))
    if p.name == "FloorDiv" or (p.name == "Div" and differences.INTEGER_DIV_FLOORS):
        rest = x - quotient * divisor
        quotient -= op.cast((rest != 0) & ((rest < 0) != (divisor < 0)), x.dtype)
    if not is_variable(y) and (y.array > 0).all():
        return quotient
    saturated = op.select(x > 0, like(x, limits.max), op.keep_where(x < 0, like(x, limits.min)))
    return op.select(y == 0, saturated, op.select(flips, 0 - x, quotient))


@converts("Mod TruncateMod FloorMod")
def _remainder(graph: Graph, p: Any, out: Tensor, x: Tensor, y: Tensor) -> Any:
    if not is_float(x):
        if p.name == "FloorMod" and not is_variable(y) and (y.array > 0).all():
            return graph.Mod(x, y)
        return op.keep_where(y != 0, x - y * (x // y if p.name == "FloorMod" else x / y))
    rest = graph.declare(out.array, graph.Mod(x, y, fmod=1))
    return op.select((rest != 0) & ((rest < 0) != (y < 0)), rest + y, rest) if p.name == "FloorMod" else rest


@converts("Pow")
def _power(graph: Graph, p: Any, out: Tensor, x: Tensor, y: Tensor) -> Any:
    if is_float(x):
        return graph.Pow(x, y)
    # A runtime computes in floats, which lose digits. So square and multiply, for each bit of the exponent.
    bits = 8 * x.itemsize if is_variable(y) else int(abs(y.array).max(initial=0)).bit_length()
    power, square, rest = like(x, np.ones(out.shape)), x, abs(y)
    for _ in range(bits):
        power, square, rest = op.select(rest % 2 == 1, power * square, power), square * square, rest / 2
    return op.keep_where((y >= 0) | (abs(x) == 1), power)


@converts("Cast")
def _cast(graph: Graph, p: Any, out: Tensor, x: Tensor, dtype: Any) -> str:
    if dtype is mstype.float16 and x.dtype is not dtype and differences.HALF_SATURATES:
        x = x if is_float(x) else op.cast(x, mstype.float32)
        largest = float(np.finfo(np.float16).max)
        x = op.select(abs(x) < math.inf, op.minimum(op.maximum(x, -largest), largest), x)
    return graph.cast(x, dtype.numpy)


@converts("Softmax LogSoftmax")
def _softmax(graph: Graph, p: Any, out: Tensor, x: Tensor) -> Any:
    if len(axes := as_axes(p.axis)) == 1:
        return graph.node(p.name, [x], axis=axes[0])
    powers = op.exp(x - op.ReduceMax(True)(x, axes))
    return powers / op.ReduceSum(True)(powers, axes)


@converts("ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceAll ReduceAny")
def _reduce(graph: Graph, p: Any, out: Tensor, x: Tensor, axis: Any) -> Any:
    axes = sorted(reduced_axes(axis, x.ndim))
    if not axes:
        return x
    if not x.size:
        return out.snapshot()
    if p.name == "ReduceMean" and not is_float(x):
        return op.ReduceMean(p.keep_dims)(op.cast(x, mstype.float64), axis)
    if p.name == "ReduceSum":
        return graph.ReduceSum(x, axes, keepdims=p.keep_dims)
    operator = {"ReduceAll": "ReduceMin", "ReduceAny": "ReduceMax"}.get(p.name, p.name)
    return graph.node(operator, [x], axes=axes, keepdims=p.keep_dims)


@converts("CumSum")
def _cumsum(graph: Graph, p: Any, out: Tensor, x: Tensor, axis: int) -> str:
    return graph.CumSum(x, axis, exclusive=p.exclusive, reverse=p.reverse)


@converts("MatMul BatchMatMul")
def _matmul(graph: Graph, p: Any, out: Tensor, a: Tensor, b: Tensor) -> Any:
    def oriented(x: Tensor, flip: bool) -> str:
        name = graph.cast(x, out.array.dtype)  # a product of int8 is int32
        return graph.Transpose(name, perm=[*range(x.ndim - 2), x.ndim - 1, x.ndim - 2]) if flip else name

    return graph.MatMul(oriented(a, p.transpose_a), oriented(b, p.transpose_b)) if a.size else out.snapshot()


@converts("Einsum")
def _einsum(graph: Graph, p: Any, out: Tensor, operands: list[Tensor]) -> str:
    terms, result = p._spelled_out([x.ndim for x in operands])
    return graph.Einsum(*operands, equation=f"{','.join(terms)}->{result}")
