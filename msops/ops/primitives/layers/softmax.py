"""Softmax, its logarithm, and their fused gradients."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ....core.operands import Array, Floats, as_axes, normal_axes, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ....core.tuning import buffers
from ....core.tuning.blocks import BLOCK, runs_of_rows
from ....core.tuning.threads import each


@attributes
class AlongAxis(Primitive, family=True):
    axis: int | tuple[int, ...] = -1

    def axes(self, x: Array) -> tuple[int, ...]:
        return normal_axes(as_axes(self.axis), x.ndim)

    def in_parts(self, fill: Callable[..., Any], *arrays: Array) -> Array:
        """The result of `fill(*parts, out)`, for parts that are cut along another axis."""
        out, axes = buffers.empty_like(arrays[0]), self.axes(arrays[0])
        others = [axis for axis in range(out.ndim) if axis not in axes]
        if out.size <= BLOCK or not others:
            fill(*arrays, out)
            return out
        cut = next((axis for axis in others if out.shape[axis] >= 4), others[0])
        parts = [(slice(None),) * cut + (run,) for run in runs_of_rows(out.swapaxes(0, cut))]
        each(lambda part: fill(*[x[part] for x in arrays], out[part]), parts)
        return out

    def shifted(self, x: Array, out: Array) -> Array:
        """x minus its maximum, which exp cannot overflow."""
        return np.subtract(x, x.max(self.axes(x), keepdims=True, initial=-np.inf), out=out)

    def total(self, *factors: Array) -> Array:
        """The sum of a product along the axis. `einsum` needs no temporary, and is quick on short rows too."""
        axes, every = self.axes(factors[0]), list(range(factors[0].ndim))
        kept = [1 if axis in axes else side for axis, side in enumerate(factors[0].shape)]
        operands = [item for x in factors for item in (x, every)]
        return np.einsum(*operands, [axis for axis in every if axis not in axes]).reshape(kept)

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
        def fill(x: Array, out: Array) -> None:
            np.exp(self.shifted(x, out), out=out)
            out /= self.total(out)

        return self.in_parts(fill, logits)

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return SoftmaxGrad(self.axis)(out, dout)


class SoftmaxGrad(AlongAxis):
    """y · (dy - Σ dy · y), where y is the result of Softmax."""

    def kernel(self, y: Floats, dy: Floats) -> Array:
        require_shape("dy", dy, y.shape)

        def fill(y: Array, dy: Array, out: Array) -> None:
            np.subtract(dy, self.total(dy, y), out=out)
            out *= y

        return self.in_parts(fill, y, dy)

    def compose(self, y: Tensor, dy: Tensor) -> Tensor:
        return y * (dy - self.summed(dy * y))


class LogSoftmax(AlongAxis):
    """x - log Σ exp(x), along an axis."""

    def kernel(self, logits: Floats) -> Array:
        def fill(x: Array, out: Array) -> None:
            self.shifted(x, out)
            out -= np.log(self.total(np.exp(out)))

        return self.in_parts(fill, logits)

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return LogSoftmaxGrad(self.axis)(out, dout)


class LogSoftmaxGrad(AlongAxis):
    """dy - exp(y) · Σ dy, where y is the result of LogSoftmax."""

    def kernel(self, y: Floats, dy: Floats) -> Array:
        require_shape("dy", dy, y.shape)

        def fill(y: Array, dy: Array, out: Array) -> None:
            np.exp(y, out=out)
            out *= self.total(dy)
            np.subtract(dy, out, out=out)

        return self.in_parts(fill, y, dy)

    def compose(self, y: Tensor, dy: Tensor) -> Tensor:
        return dy - op.exp(y) * self.summed(dy)
