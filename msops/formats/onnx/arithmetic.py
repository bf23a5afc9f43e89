"""Converters for elementwise operators, reductions and products."""

# ruff: noqa: ARG001  (every converter has the same first three parameters)

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.operands import as_axes
from ...core.registry import op
from ...core.tensor import Tensor
from ...ops.primitives.reductions.totals import reduced_axes
from .graph import CONVERTERS, Graph, Unsupported, converts

_SAME_NAME = "Add Sub Div Pow Neg Abs Sign Sqrt Exp Log Floor Ceil Round Reciprocal Erf Sigmoid Tanh Softsign"
_SAME_NAME += " Sin Cos Tan Asin Atan Sinh Cosh Asinh Acosh Atanh Equal Less Greater Identity"
_NODES = {name: name for name in _SAME_NAME.split()} | {
    "ACos": "Acos",
    "GreaterEqual": "GreaterOrEqual",
    "HSwish": "HardSwish",
    "Inv": "Reciprocal",
    "IsNan": "IsNaN",
    "LessEqual": "LessOrEqual",
    "LogicalAnd": "And",
    "LogicalNot": "Not",
    "LogicalOr": "Or",
    "LogicalXor": "Xor",
    "Maximum": "Max",
    "Minimum": "Min",
    "ReLU": "Relu",
    "RealDiv": "Div",
    "SeLU": "Selu",
    "StopGradient": "Identity",
}
# Those that ONNX lacks, in primitives that it has.
_FORMULAS: dict[str, Callable[..., Any]] = {
    "AddN": lambda xs: sum(xs[1:], xs[0]),
    "DivNoNan": lambda x, y: op.keep_where(y != 0, x / y),
    "Erfc": lambda x: 1 - op.erf(x),
    "Expm1": lambda x: op.exp(x) - 1,
    "FastGeLU": lambda x: x * op.sigmoid(1.702 * x),
    "GeLU": lambda x: x / 2 * (1 + op.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x))),
    "HSigmoid": lambda x: op.ReLU6()(x + 3) / 6,
    "IsFinite": lambda x: abs(x) < math.inf,
    "IsInf": lambda x: abs(x) == math.inf,
    "KeepWhere": lambda condition, x: op.select(condition, x, Tensor(0, x.dtype)),
    "L2Loss": lambda x: op.reduce_sum(x * x) / 2,
    "Log1p": lambda x: op.log(1 + x),
    "MaskedFill": lambda x, mask, value: op.select(mask, op.cast(value, x.dtype), x),
    "Mish": lambda x: x * op.tanh(op.Softplus()(x)),
    "NotEqual": lambda x, y: ~(x == y),
    "OnesLike": lambda x: op.fill(x.dtype, x.shape, 1),
    "PReLU": lambda x, w: op.select(x > 0, x, x * w.reshape([-1, *[1] * (x.ndim - 2)][: x.ndim])),
    "ReLU6": lambda x: op.minimum(op.relu(x), 6),
    "ReluGrad": lambda dy, x: op.keep_where(x > 0, dy),
    "Rsqrt": lambda x: 1 / op.sqrt(x),
    "Softplus": lambda x: op.relu(x) + op.log(1 + op.exp(-abs(x))),
    "Square": lambda x: x * x,
    "SquaredDifference": lambda x, y: op.square(x - y),
    "ZerosLike": lambda x: op.fill(x.dtype, x.shape, 0),
}
for _name, _node in _NODES.items():
    CONVERTERS[_name] = lambda graph, p, y, *inputs, node=_node: graph.node(node, inputs)
for _name, _formula in _FORMULAS.items():
    CONVERTERS[_name] = lambda graph, p, y, *inputs, formula=_formula: formula(*inputs)


def _is_bool(x: Tensor) -> bool:
    return x.array.dtype == bool


@converts("Mul")
def _mul(graph: Graph, p: Any, out: Tensor, x: Tensor, y: Tensor) -> str:
    return graph.And(x, y) if _is_bool(x) else graph.Mul(x, y)


@converts("FloorDiv")
def _floor_div(graph: Graph, p: Any, out: Tensor, x: Tensor, y: Tensor) -> Tensor:
    return op.floor(x / y) if x.array.dtype.kind == "f" else (x - x % y) / y


@converts("FloorMod")
def _floor_mod(graph: Graph, p: Any, out: Tensor, x: Tensor, y: Tensor) -> Any:
    if x.array.dtype.kind != "f":
        return graph.Mod(x, y)
    rest = op.Mod()(x, y)
    return op.select(rest * y < 0, rest + y, rest)


@converts("Mod TruncateMod")
def _mod(graph: Graph, p: Any, out: Tensor, x: Tensor, y: Tensor) -> str:
    return graph.Mod(x, y, fmod=1)


@converts("Cast")
def _cast(graph: Graph, p: Any, out: Tensor, x: Tensor, dtype: Any) -> str:
    return graph.name(x) if x.dtype is dtype else graph.cast(x, dtype.numpy)


@converts("Select")
def _select(graph: Graph, p: Any, out: Tensor, condition: Tensor, x: Tensor, y: Tensor) -> str:
    if _is_bool(x):
        return graph.Or(graph.And(condition, x), graph.And(graph.Not(condition), y))
    return graph.Where(condition, x, y)


@converts("Elu LeakyReLU")
def _leaky(graph: Graph, p: Any, out: Tensor, x: Tensor) -> Any:
    return graph.node("Elu" if p.name == "Elu" else "LeakyRelu", [x], alpha=float(p.alpha))


@converts("Softmax LogSoftmax")
def _softmax(graph: Graph, p: Any, out: Tensor, x: Tensor) -> Any:
    if len(axes := as_axes(p.axis)) > 1:
        raise Unsupported("over several axes")
    return graph.node(p.name, [x], axis=axes[0])


@converts("ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd")
def _reduce(graph: Graph, p: Any, out: Tensor, x: Tensor, axis: Any) -> Any:
    axes = sorted(reduced_axes(axis, x.ndim))
    if _is_bool(x):
        return p(x.astype(np.int32), axis) > 0
    if not axes:
        return x
    if p.name == "ReduceSum":
        return graph.ReduceSum(x, axes, keepdims=p.keep_dims)
    return graph.node(p.name, [x], axes=axes, keepdims=p.keep_dims)


@converts("ReduceAll ReduceAny")
def _quantify(graph: Graph, p: Any, out: Tensor, x: Tensor, axis: Any) -> Tensor:
    return (op.ReduceMin if p.name == "ReduceAll" else op.ReduceMax)(p.keep_dims)(x, axis)


@converts("CumSum")
def _cumsum(graph: Graph, p: Any, out: Tensor, x: Tensor, axis: int) -> str:
    return graph.CumSum(x, axis, exclusive=p.exclusive, reverse=p.reverse)


@converts("MatMul BatchMatMul")
def _matmul(graph: Graph, p: Any, out: Tensor, a: Tensor, b: Tensor) -> str:
    def oriented(x: Tensor, flip: bool) -> Any:
        return graph.Transpose(x, perm=[*range(x.ndim - 2), x.ndim - 1, x.ndim - 2]) if flip else x

    return graph.MatMul(oriented(a, p.transpose_a), oriented(b, p.transpose_b))


@converts("BiasAdd")
def _bias_add(graph: Graph, p: Any, out: Tensor, x: Tensor, bias: Tensor) -> str:
    return graph.Add(x, graph.reshaped(bias, p.channel_shape(x.shape)))


@converts("SoftmaxCrossEntropyWithLogits")
def _cross_entropy(graph: Graph, p: Any, out: Any, logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    log_probabilities = op.LogSoftmax()(logits)
    return -op.keep_where(labels != 0, labels * log_probabilities).sum(1), op.exp(log_probabilities) - labels


@converts("SparseSoftmaxCrossEntropyWithLogits")
def _sparse_cross_entropy(graph: Graph, p: Any, out: Tensor, logits: Tensor, labels: Tensor) -> str:
    if p.is_grad:
        raise Unsupported("with is_grad")
    return graph.SoftmaxCrossEntropyLoss(logits, graph.cast(labels, np.int64))
