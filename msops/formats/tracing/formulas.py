"""Elementwise operators in terms of simpler ones. Where a result is tiny, its formula keeps its digits."""

# ruff: noqa: ARG001  (every converter has the same first three parameters)

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.registry import op
from ...core.tensor import Tensor
from .graph import Graph, Unsupported, formula

_SELU_ALPHA, _SELU_SCALE = 1.6732632423543772, 1.0507009873554805


def like(x: Tensor, values: Any) -> Tensor:
    return Tensor(np.asarray(values), x.dtype)


def is_float(x: Tensor) -> bool:
    return x.array.dtype.kind == "f"


def clipped(x: Tensor, low: Any, high: Any) -> Tensor:
    return op.minimum(op.maximum(x, low), high)


def _elu(x: Tensor, alpha: float, width: float = 1) -> Tensor:
    return op.select(x > 0, x, alpha * op.expm1(op.minimum(x, 0) / width))


def _log1p(x: Tensor) -> Tensor:
    """The quotient undoes the rounding of 1 + x."""
    rounded = 1 + x
    return op.select(rounded == 1, x, op.log(rounded) * op.select(x > 1, like(x, 1), x / (rounded - 1)))


def _expm1(x: Tensor) -> Tensor:
    """The quotient undoes the rounding of exp(x)."""
    rounded = op.exp(x)
    return op.select(rounded == 1, x, (rounded - 1) * op.select(abs(x) > 1, like(x, 1), x / op.log(rounded)))


@functools.cache
def _tail_polynomial(degree: int) -> list[float]:
    """erfc(x) · exp(x²) / t as a polynomial in 2t - 1, where t = 2 / (2 + x). The highest power comes first."""
    from scipy.special import erfcx

    series = np.polynomial.chebyshev.chebinterpolate(lambda u: erfcx(4 / (u + 1) - 2) * 2 / (u + 1), degree)
    return np.polynomial.chebyshev.cheb2poly(series)[::-1].tolist()


def _erfc(x: Tensor) -> Tensor:
    t = 2 / (2 + abs(x))
    u, coefficients = 2 * t - 1, _tail_polynomial(24 if x.itemsize == 8 else 11)
    total = like(x, 0)
    for coefficient in coefficients:
        total = total * u + coefficient
    tail = total * t * op.exp(-x * x)
    return op.select(x < 0, 2 - tail, tail)


def _atan2(y: Tensor, x: Tensor) -> Tensor:
    angle = op.atan(op.select(y == 0, like(y, 0), y / x))
    is_left, is_below = ((v < 0) | (1 / v < 0) for v in (x, y))  # of -0 too
    return op.select(is_left, angle + op.select(is_below, like(y, -math.pi), like(y, math.pi)), angle)


def _logical(function: str) -> Callable[[Tensor, Tensor], Tensor]:
    def on_bools(x: Tensor, y: Tensor) -> Tensor:
        if x.array.dtype != bool:
            raise Unsupported("on integers")
        return getattr(op, function)(x, y)

    return on_bools


_OF_INPUTS: dict[str, Callable[..., Any]] = {
    "AddN": lambda xs: sum(xs[1:], xs[0]),
    "Atan2": _atan2,
    "BitwiseAnd": _logical("logical_and"),
    "BitwiseOr": _logical("logical_or"),
    "BitwiseXor": _logical("not_equal"),
    "DivNoNan": lambda x, y: op.keep_where(y != 0, x / y),
    "Erfc": _erfc,
    "Expm1": _expm1,
    "FastGeLU": lambda x: x * op.sigmoid(1.702 * x),
    "GeLU": lambda x: x * op.sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x * x * x)),
    "HSigmoid": lambda x: clipped(x + 3, 0, 6) / 6,
    "Heaviside": lambda x, y: op.select(x == 0, y, op.cast(x > 0, x.dtype)),
    "Inv": lambda x: 1 / x,
    "IsFinite": lambda x: abs(x) < math.inf if is_float(x) else x == x,
    "IsInf": lambda x: abs(x) == math.inf if is_float(x) else x != x,
    "IsNan": lambda x: x != x,
    "KeepWhere": lambda condition, x: op.select(condition, x, like(x, 0)),
    "L2Loss": lambda x: op.reduce_sum(x * x) / 2,
    "Log1p": _log1p,
    "LogicalXor": lambda x, y: (x | y) & ~(x & y),
    "MaskedFill": lambda x, mask, value: op.select(mask, value.reshape(()), x),
    "Mish": lambda x: x * op.tanh(op.Softplus()(x)),
    "MulNoNan": lambda x, y: op.keep_where(y != 0, x * y),
    "NotEqual": lambda x, y: ~(x == y),
    "PReLU": lambda x, w: op.select(x > 0, x, x * w.reshape([-1, *[1] * (x.ndim - 2)][: x.ndim])),
    "ReLU6": lambda x: clipped(x, 0, 6),
    "Reciprocal": lambda x: 1 / x,
    "ReluGrad": lambda dy, x: op.keep_where(x > 0, dy),
    "Rsqrt": lambda x: 1 / op.sqrt(x),
    "SeLU": lambda x: _SELU_SCALE * _elu(x, _SELU_ALPHA),
    "Sigmoid": lambda x: 1 / (1 + op.exp(-x)),
    "Sinc": lambda x: op.select(x == 0, like(x, 1), op.sin(math.pi * x) / (math.pi * x)),
    "Softplus": lambda x: op.relu(x) + op.log1p(op.exp(-abs(x))),
    "Softsign": lambda x: x / (1 + abs(x)),
    "Square": lambda x: x * x,
    "SquaredDifference": lambda x, y: op.square(x - y),
    "Trunc": lambda x: op.select(x < 0, -op.floor(-x), op.floor(x)) if is_float(x) else x,
    "TruncateDiv": lambda x, y: x / y,
    "Xdivy": lambda x, y: op.keep_where(x != 0, x / y),
    "Xlogy": lambda x, y: op.keep_where(x != 0, x * op.log(y)),
}
_OF_ATTRIBUTES: dict[str, Callable[..., Any]] = {
    "ApproximateEqual": lambda p, x, y: abs(x - y) < p.tolerance,
    "CeLU": lambda p, x: _elu(x, p.alpha, p.alpha),
    "Elu": lambda p, x: _elu(x, p.alpha),
    "HShrink": lambda p, x: op.keep_where(~(abs(x) <= p.lambd), x),
    "LeakyReLU": lambda p, x: op.maximum(x * p.alpha, x) if p.alpha <= 1 else op.minimum(x * p.alpha, x),
    "SoftShrink": lambda p, x: x - clipped(x, -p.lambd, p.lambd),
}
for _name, _function in _OF_INPUTS.items():
    formula[_name] = lambda graph, p, out, *inputs, function=_function: function(*inputs)
for _name, _function in _OF_ATTRIBUTES.items():
    formula[_name] = lambda graph, p, out, *inputs, function=_function: function(p, *inputs)


@formula("Identity StopGradient GpuConvertToDynamicShape ConvertToDynamic ErrorOnDynamicShapeInput")
def _unchanged(graph: Graph, p: Any, out: Tensor, x: Tensor) -> Tensor:
    return x


@formula("Fill FillV2")
def _fill(graph: Graph, p: Any, out: Tensor, *inputs: Any) -> Tensor:
    value = inputs[-1] if isinstance(inputs[-1], Tensor) else Tensor(inputs[-1])
    return op.BroadcastTo(tuple(out.shape))(op.cast(value, out.dtype).reshape((1,) * out.ndim))
