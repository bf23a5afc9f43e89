"""The gradients that MindSpore offered as operators of their own. Each runs the rule of its forward primitive."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....core.checks import PositiveInt
from ....core.operands import FloatTensor, NumberTensor, Shape, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ..reductions.norms import Order


class UnaryGrad(Primitive, family=True):
    """`x` is whichever of the forward input and result the rule reads. Unlike an activation's, it comes first."""

    def compose(self, x: NumberTensor, dy: NumberTensor) -> Tensor:
        require_shape("dy", dy, x.shape)
        if x.array.dtype.kind in "iu":
            self.forward()()(x)  # which may refuse integers
        return self.forward()().grad(dy, x)

    @classmethod
    def forward(cls) -> Any:
        return getattr(op, cls.name.removesuffix("Grad"))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape()
        return Call(draw.floats(shape, *cls.forward().domain), draw.floats(shape))


class AbsGrad(UnaryGrad):
    """dy · sign(x)."""


class SqrtGrad(UnaryGrad):
    """dy / 2y, where y is the root."""


class RsqrtGrad(UnaryGrad):
    """-dy · y³ / 2, where y is the result of Rsqrt."""


class ReciprocalGrad(UnaryGrad):
    """-dy · y², where y is the reciprocal."""


class InvGrad(UnaryGrad):
    """-dy · y², where y is the reciprocal."""


class AsinGrad(UnaryGrad):
    """dy / √(1 - x²)."""


class ACosGrad(UnaryGrad):
    """-dy / √(1 - x²)."""


class AtanGrad(UnaryGrad):
    """dy / (1 + x²)."""


class AsinhGrad(UnaryGrad):
    """dy / cosh(y), where y is the result of Asinh."""


class AcoshGrad(UnaryGrad):
    """dy / sinh(y), where y is the result of Acosh."""


@attributes
class LogitGrad(Primitive):
    """dy / (x (1 - x)), and 0 where Logit clamped x."""

    eps: float = -1.0

    def compose(self, dy: FloatTensor, x: FloatTensor) -> Tensor:
        return op.Logit(self.eps).grad(dy, x)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape()
        return Call(draw.floats(shape), draw.floats(shape, 0.1, 0.9))


@attributes
class MvlgammaGrad(Primitive):
    """dy · Σ digamma(x - i / 2), for i below p."""

    p: PositiveInt

    def compose(self, dy: FloatTensor, x: FloatTensor) -> Tensor:
        return op.Mvlgamma(self.p).grad(dy, x)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape()
        return Call(draw.floats(shape), draw.floats(shape, 1.5, 4), p=draw.integer(1, 3))


def _summed_to(shape: tuple[int, ...], gradient: Tensor) -> Tensor:
    """Undo broadcasting."""
    padded = (1,) * (gradient.ndim - len(shape)) + shape
    axes = [axis for axis, side in enumerate(padded) if side != gradient.shape[axis]]
    return op.reshape(op.reduce_sum(gradient, axes), shape) if axes else op.reshape(gradient, shape)


class ExtremumGrad(Primitive, family=True):
    outputs: tuple[str, ...] = ("dx", "dy")
    forward: str

    def __init__(self, grad_x: bool = True, grad_y: bool = True) -> None:
        self.gives_x, self.gives_y = grad_x, grad_y

    def shares(self, x: Tensor, y: Tensor, for_x: Tensor, for_y: Tensor) -> tuple[Tensor, Tensor]:
        """`for_x` where x wins, and `for_y` where y does."""
        forward = getattr(op, self.forward)()
        return forward.grad_x(for_x, x, y) * self.gives_x, forward.grad_y(for_y, x, y) * self.gives_y

    def compose(self, x: NumberTensor, y: NumberTensor, grads: NumberTensor) -> Any:
        dx, dy = self.shares(x, y, grads, grads)
        return _summed_to(x.shape, dx), _summed_to(y.shape, dy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape()
        return Call(draw.numbers(shape), draw.numbers(draw.broadcastable_to(shape)), draw.numbers(shape))


class MaximumGrad(ExtremumGrad):
    """The gradients of both operands of Maximum. One that is not asked for is zeros."""

    forward = "Maximum"


class MinimumGrad(ExtremumGrad):
    """The gradients of both operands of Minimum. One that is not asked for is zeros."""

    forward = "Minimum"


class ExtremumGradGrad(ExtremumGrad, family=True):
    outputs = ("dx", "dy", "dgrads")

    def compose(self, x: NumberTensor, y: NumberTensor, ddx: NumberTensor, ddy: NumberTensor) -> Any:  # type: ignore[override]
        return op.zeros_like(x), op.zeros_like(y), op.add(*self.shares(x, y, ddx, ddy))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*map(draw.numbers, draw.broadcastable() * 2))


class MaximumGradGrad(ExtremumGradGrad):
    """The gradients of the three inputs of MaximumGrad."""

    forward = "Maximum"


class MinimumGradGrad(ExtremumGradGrad):
    """The gradients of the three inputs of MinimumGrad."""

    forward = "Minimum"


class TraceGrad(Primitive):
    """A matrix of that shape with dy on its diagonal."""

    def compose(self, dy: NumberTensor, shape: Shape) -> Tensor:
        return op.Trace().grad(dy, tuple(shape))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.numbers(()), np.array(draw.shape(2, 2), np.int32))


@attributes
class CdistGrad(Primitive):
    """The gradient of x in Cdist(x, y), given the distances."""

    p: Order = 2.0

    def compose(self, dy: FloatTensor, x: FloatTensor, y: FloatTensor, distances: FloatTensor) -> Tensor:
        apart = op.expand_dims(x, -2) - op.expand_dims(y, -3)
        shares = op.DivNoNan()(abs(apart), op.expand_dims(distances, -1))
        slopes = op.cast(shares == 1, x.dtype) if self.p == math.inf else shares ** (self.p - 1)
        slopes = op.keep_where((shares != 0) & (self.p != 0), op.sign(apart) * slopes)
        return op.reduce_sum(op.expand_dims(dy, -1) * slopes, -2)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, y = op.Cdist.sample(draw).inputs
        shape = (*x.shape[:-1], y.shape[-2])
        return Call(draw.floats(shape), x, y, draw.floats(shape, 1, 3))


@attributes
class ConfusionMulGrad(Primitive):
    """x0 · x1, and the sum of x1 · x2 over `axis`: both gradients of a product with a broadcast factor."""

    outputs = ("product", "total")

    axis: int | Sequence[int] = ()
    keep_dims: bool = False

    def compose(self, x0: NumberTensor, x1: NumberTensor, x2: NumberTensor) -> tuple[Tensor, Tensor]:
        return x0 * x1, op.ReduceSum(self.keep_dims)(x1 * x2, self.axis)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(min_rank=1)
        return Call(*(draw.floats(shape) for _ in range(3)), axis=draw.axis(len(shape)))
