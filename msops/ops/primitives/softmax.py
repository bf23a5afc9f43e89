"""Softmax, its logarithm, and their fused gradients."""

import numpy as np

from ...core.operands import Array, Floats, as_axes, normal_axes, require_shape
from ...core.primitive import Primitive
from ...core.registry import op
from ...core.sampling import Call, Draw
from ...core.tensor import Tensor


class AlongAxis(Primitive, family=True):
    def __init__(self, axis: int | tuple[int, ...] = -1) -> None:
        self.axis = axis

    def axes(self, x: Array) -> tuple[int, ...]:
        return normal_axes(as_axes(self.axis), x.ndim)

    def shifted(self, x: Array) -> Array:
        """x minus its maximum, which exp cannot overflow."""
        return x - x.max(self.axes(x), keepdims=True, initial=-np.inf)

    def total(self, *factors: Array) -> Array:
        """The sum of a product along the axis. `einsum` needs no temporary, and is quick on short rows too."""
        axes, every = self.axes(factors[0]), list(range(factors[0].ndim))
        operands = [item for x in factors for item in (x, every)]
        return np.expand_dims(np.einsum(*operands, [axis for axis in every if axis not in axes]), axes)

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
        out = self.shifted(logits)
        np.exp(out, out=out)
        out /= self.total(out)
        return out

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return SoftmaxGrad(self.axis)(out, dout)


class SoftmaxGrad(AlongAxis):
    """y · (dy - Σ dy · y), where y is the result of Softmax."""

    def kernel(self, y: Floats, dy: Floats) -> Array:
        require_shape("dy", dy, y.shape)
        out = dy - self.total(dy, y)
        out *= y
        return out

    def compose(self, y: Tensor, dy: Tensor) -> Tensor:
        return y * (dy - self.summed(dy * y))


class LogSoftmax(AlongAxis):
    """x - log Σ exp(x), along an axis."""

    def kernel(self, logits: Floats) -> Array:
        out = self.shifted(logits)
        out -= np.log(self.total(np.exp(out)))
        return out

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return LogSoftmaxGrad(self.axis)(out, dout)


class LogSoftmaxGrad(AlongAxis):
    """dy - exp(y) · Σ dy, where y is the result of LogSoftmax."""

    def kernel(self, y: Floats, dy: Floats) -> Array:
        require_shape("dy", dy, y.shape)
        out = np.exp(y)
        out *= self.total(dy)
        return np.subtract(dy, out, out=out)

    def compose(self, y: Tensor, dy: Tensor) -> Tensor:
        return dy - op.exp(y) * self.summed(dy)
