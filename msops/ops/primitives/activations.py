"""Activation functions."""

import math
from typing import Any

import numpy as np

from ...core.operands import Array, Floats, Reals, as_axes, normal_axes
from ...core.primitive import Primitive
from ...core.registry import op
from ...core.sampling import Call, Draw
from ...core.tensor import Tensor
from ._elementwise import Backward, NumericUnary, Unary
from .comparison import kept_where


class ReLU(NumericUnary, functions=["relu"]):
    """max(x, 0), with slope 0 at 0."""

    def kernel(self, x: Reals) -> Array:
        return np.maximum(x, x.dtype.type(0))

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return op.relu_grad(dout, out)


class ReluGrad(Backward, functions=["relu_grad"]):
    """dy where x is positive, and 0 elsewhere."""

    def kernel(self, dy: Reals, x: Reals) -> Array:
        return kept_where(x > 0, dy)

    def grad_dy(self, dout: Tensor, x: Tensor) -> Tensor:
        return self(dout, x)


class Sigmoid(Unary, functions=["sigmoid"]):
    """1 / (1 + exp(-x))."""

    def kernel(self, x: Floats) -> Array:
        return 1 / (1 + np.exp(-x))

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return dout * out * (1 - out)


class Tanh(Unary, functions=["tanh"]):
    """The hyperbolic tangent."""

    function = np.tanh

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return dout * (1 - out * out)


class AlongAxis(Primitive, family=True):
    def __init__(self, axis: int | tuple[int, ...] = -1) -> None:
        self.axis = axis

    def shifted(self, x: Array) -> tuple[Array, tuple[int, ...]]:
        """x minus its maximum, which exp cannot overflow; and the axes."""
        axes = normal_axes(as_axes(self.axis), x.ndim)
        return x - x.max(axes, keepdims=True, initial=-np.inf), axes

    def summed(self, x: Tensor) -> Tensor:
        return op.ReduceSum(keep_dims=True)(x, self.axis)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(min_rank=1))
        return Call(x, axis=draw.axis(x.ndim))


class Softmax(AlongAxis):
    """exp(x) / Σ exp(x), along an axis."""

    def kernel(self, logits: Floats) -> Array:
        out, axes = self.shifted(logits)
        np.exp(out, out=out)
        out /= out.sum(axes, keepdims=True)
        return out

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return out * (dout - self.summed(dout * out))


class LogSoftmax(AlongAxis):
    """x - log Σ exp(x), along an axis."""

    def kernel(self, logits: Floats) -> Array:
        out, axes = self.shifted(logits)
        out -= np.log(np.exp(out).sum(axes, keepdims=True))
        return out

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return dout - op.exp(out) * self.summed(dout)


_GELU_SCALE, _GELU_CUBIC = math.sqrt(2 / math.pi), 0.044715


def _gelu_tanh(x: Array) -> Array:
    return np.tanh(x * (_GELU_SCALE + _GELU_SCALE * _GELU_CUBIC * x * x))


class GeLU(Unary, aliases=["Gelu"]):
    """x / 2 · (1 + tanh(√(2 / π) · (x + 0.044715 x³)))."""

    def kernel(self, x: Floats) -> Array:
        return 0.5 * x * (1 + _gelu_tanh(x))

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return GeLUGrad()(dout, x)


class GeLUGrad(Backward, aliases=["GeluGrad"]):
    """dy times the slope of GeLU at x. MindSpore also passed the result y, which is not needed."""

    constants = ("y",)

    def kernel(self, dy: Floats, x: Floats, y: Floats | None = None) -> Array:
        return dy * self._slope(x, _gelu_tanh(x))

    def compose(self, dy: Tensor, x: Tensor, y: Tensor | None) -> Tensor:
        return dy * self._slope(x, op.tanh(_GELU_SCALE * (x + _GELU_CUBIC * x * x * x)))

    @staticmethod
    def _slope(x: Any, tanh: Any) -> Any:
        return 0.5 * (1 + tanh + x * (1 - tanh * tanh) * (_GELU_SCALE + 3 * _GELU_SCALE * _GELU_CUBIC * x * x))
