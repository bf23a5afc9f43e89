"""Smooth activation functions."""

import math
from typing import Annotated, Any

import numpy as np

from ....core.checks import Must
from ....core.operands import Array, Floats, FloatTensor, Reals
from ....core.primitive import attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ..elementwise._base import Backward, Unary


class Sigmoid(Unary, functions=["sigmoid"]):
    """1 / (1 + exp(-x))."""

    def kernel(self, x: Floats) -> Array:
        return 1 / (1 + np.exp(-x))

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return dout * out * (1 - out)


class SigmoidGrad(Backward):
    """dy · y · (1 - y), where y is the result of Sigmoid."""

    def kernel(self, y: Floats, dy: Floats) -> Array:
        return dy * y * (1 - y)

    def compose(self, y: Tensor, dy: Tensor) -> Tensor:
        return dy * y * (1 - y)


class Tanh(Unary, functions=["tanh"]):
    """The hyperbolic tangent."""

    function = np.tanh

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return dout * (1 - out * out)


class TanhGrad(Backward):
    """dy · (1 - y²), where y is the result of Tanh."""

    def kernel(self, y: Floats, dy: Floats) -> Array:
        return dy * (1 - y * y)

    def compose(self, y: Tensor, dy: Tensor) -> Tensor:
        return dy * (1 - y * y)


class Softplus(Unary):
    """log(1 + exp(x)), without overflow for large x."""

    def kernel(self, x: Floats) -> Array:
        return np.logaddexp(x, 0)

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout * op.sigmoid(x)


class SoftplusGrad(Backward):
    """dy · sigmoid(x)."""

    def compose(self, dy: FloatTensor, x: FloatTensor) -> Tensor:
        return dy * op.sigmoid(x)


class Softsign(Unary, functions=["softsign"]):
    """x / (1 + |x|)."""

    def kernel(self, x: Floats) -> Array:
        return x / (1 + abs(x))

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout / op.square(1 + op.abs(x))


class Mish(Unary, functions=["mish"]):
    """x · tanh(softplus(x))."""

    def kernel(self, x: Floats) -> Array:
        return x * np.tanh(np.logaddexp(x, 0))

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        gate = op.tanh(Softplus()(x))
        return dout * (gate + x * (1 - gate * gate) * op.sigmoid(x))


@attributes
class Elu(Unary):
    """x where it is positive, and exp(x) - 1 elsewhere."""

    alpha: Annotated[float, Must("1.0; CeLU takes others", lambda a: a == 1)] = 1.0

    def kernel(self, x: Floats) -> Array:
        return np.maximum(x, 0) + np.expm1(np.minimum(x, 0))

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return dout * (op.minimum(out, 0) + 1)


class EluGrad(Backward):
    """dy where y, the result of Elu, is positive, and dy · (y + 1) elsewhere."""

    def compose(self, dy: FloatTensor, y: FloatTensor) -> Tensor:
        return dy * (op.minimum(y, 0) + 1)


@attributes
class CeLU(Unary):
    """x where it is positive, and alpha · (exp(x / alpha) - 1) elsewhere."""

    alpha: Annotated[float, Must("not 0", lambda a: a != 0)] = 1.0

    def kernel(self, x: Floats) -> Array:
        return np.maximum(x, 0) + self.alpha * np.expm1(np.minimum(x, 0) / self.alpha)

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return dout * (op.minimum(out, 0) / self.alpha + 1)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape()), alpha=draw.choice(1.0, 0.5, -2.0))


_SELU_SCALE, _SELU_ALPHA = 1.0507009873554805, 1.6732632423543772


class SeLU(Unary, functions=["selu"]):
    """1.0507 x where x is positive, and 1.7581 (exp(x) - 1) elsewhere, which keeps mean 0 and variance 1.

    Models were trained with MindSpore's gradient, 1.0507 times that of Elu, which below 0 is not the derivative.
    """

    surrogate_gradient = True

    def kernel(self, x: Reals) -> Array:
        return (_SELU_SCALE * (np.maximum(x, 0) + _SELU_ALPHA * np.expm1(np.minimum(x, 0)))).astype(x.dtype, copy=False)

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return EluGrad()(dout, out) * _SELU_SCALE


GELU_LINEAR = math.sqrt(2 / math.pi)
GELU_CUBIC = 0.044715 * GELU_LINEAR


def _gelu_slope(x: Any, tanh: Any) -> Any:
    gate = (1 + tanh(x * (GELU_LINEAR + GELU_CUBIC * x * x))) / 2
    return gate * (1 + (1 - gate) * x * (2 * GELU_LINEAR + 6 * GELU_CUBIC * x * x))


class GeLU(Unary, aliases=["Gelu"]):
    """x / 2 · (1 + tanh(√(2 / π) · (x + 0.044715 x³)))."""

    def kernel(self, x: Floats) -> Array:
        return x * (1 + np.tanh(x * (GELU_LINEAR + GELU_CUBIC * x * x))) / 2

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout * _gelu_slope(x, op.tanh)


class GeLUGrad(Backward, aliases=["GeluGrad"]):
    """dy times the slope of GeLU at x. MindSpore also passed the result y, which is not needed."""

    constants = ("y",)

    def kernel(self, dy: Floats, x: Floats, y: Floats | None = None) -> Array:
        return dy * _gelu_slope(x, np.tanh)

    def compose(self, dy: Tensor, x: Tensor, y: Tensor | None) -> Tensor:
        return dy * _gelu_slope(x, op.tanh)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        dy, x = super().sample(draw).inputs
        return Call(dy, x, np.asarray(GeLU().kernel(x)))


FAST_GELU_SCALE = 1.702


class FastGeLU(Unary, aliases=["FastGelu"], functions=["fast_gelu"]):
    """x · sigmoid(1.702 x)."""

    def kernel(self, x: Floats) -> Array:
        return x / (1 + np.exp(-FAST_GELU_SCALE * x))

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return FastGeLUGrad()(dout, x)


class FastGeLUGrad(Backward, aliases=["FastGeluGrad"]):
    """dy times the slope of FastGeLU at x."""

    def compose(self, dy: FloatTensor, x: FloatTensor) -> Tensor:
        scaled = FAST_GELU_SCALE * x
        gate = op.sigmoid(scaled)
        return dy * (gate + SigmoidGrad()(gate, scaled))
