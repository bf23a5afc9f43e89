"""Softmax, its logarithm, and their fused gradients."""

import numpy as np

from ....core.operands import Array, Floats, as_axes, normal_axes, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor


@attributes
class AlongAxis(Primitive, family=True):
    axis: int | tuple[int, ...] = -1

    def axes(self, x: Array) -> tuple[int, ...]:
        return normal_axes(as_axes(self.axis), x.ndim)

    def shifted(self, x: Array) -> Array:
        """x minus its maximum, which exp cannot overflow."""
        return x - x.max(self.axes(x), keepdims=True, initial=-np.inf)

    def total(self, x: Array) -> Array:
        return x.sum(self.axes(x), keepdims=True)

    def summed(self, x: Tensor) -> Tensor:
        return op.ReduceSum(keep_dims=True)(x, self.axis)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(min_rank=1)
        return Call(*[draw.floats(shape) for _ in cls.signature().inputs], axis=draw.axis(len(shape)))


class Softmax(AlongAxis):
    """exp(x) / Σ exp(x), along an axis."""

    def __init__(self, axis: int | tuple[int, ...] = -1) -> None:
        self.axis = as_axes(axis)

    def kernel(self, logits: Floats) -> Array:
        powers = np.exp(self.shifted(logits))
        return powers / self.total(powers)

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return out * (dout - self.summed(dout * out))


class SoftmaxGrad(AlongAxis):
    """y · (dy - Σ dy · y), where y is the result of Softmax."""

    def kernel(self, y: Floats, dy: Floats) -> Array:
        require_shape("dy", dy, y.shape)
        return y * (dy - self.total(dy * y))

    def compose(self, y: Tensor, dy: Tensor) -> Tensor:
        return y * (dy - self.summed(dy * y))


class LogSoftmax(AlongAxis):
    """x - log Σ exp(x), along an axis."""

    def kernel(self, logits: Floats) -> Array:
        shifted = self.shifted(logits)
        return shifted - np.log(self.total(np.exp(shifted)))

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return dout - op.exp(out) * self.summed(dout)


class LogSoftmaxGrad(AlongAxis):
    """dy - exp(y) · Σ dy, where y is the result of LogSoftmax."""

    def kernel(self, y: Floats, dy: Floats) -> Array:
        require_shape("dy", dy, y.shape)
        return dy - np.exp(y) * self.total(dy)

    def compose(self, y: Tensor, dy: Tensor) -> Tensor:
        return dy - op.exp(y) * self.summed(dy)
