"""Fake quantisation whose range is a weight, trained with the rest.

These ran only on Ascend or the GPU. They are derived from upstream's source, and were not compared with hardware.
"""

from typing import Any, Literal

import numpy as np

from ....core.checks import NonNegativeInt
from ....core.operands import Array, Bools, Floats, require_shape
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from .fake import Ranged, with_incoming


class LearnedScale(Ranged, family=True):
    neg_trunc = False

    def levels(self, x: Array, alpha: Array, quant_max: Array) -> tuple[Array, Array]:
        """x / alpha, before and after clipping and rounding."""
        require_shape("quant_max", quant_max, [1])
        ratio = x / self.along(x, "alpha", alpha)
        return ratio, np.floor(ratio.clip(0 if self.neg_trunc else -1, 1) * quant_max + 0.5) / quant_max

    def gradients(self, dy: Array, x: Array, alpha: Array, quant_max: Array) -> tuple[Array, Array]:
        """That of x, and each element's share in that of alpha."""
        require_shape("dy", dy, x.shape)
        ratio, level = self.levels(x, alpha, quant_max)
        is_outside = (ratio > 1) | (ratio < (0 if self.neg_trunc else -1))
        return np.where(is_outside, 0, dy), dy * np.where(is_outside, np.sign(ratio), level - ratio)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = super().sample(draw)
        x, _, alpha = call.inputs
        return Call(x, alpha, np.array([7], x.dtype), neg_trunc=draw.boolean(), **call.attributes)


@attributes
class FakeLearnedScaleQuantPerLayer(LearnedScale):
    """x clipped to ±alpha, or with `neg_trunc` to [0, alpha], and rounded to a multiple of alpha / `quant_max`."""

    surrogate_gradient = True
    constants = ("quant_max",)

    quant_delay: NonNegativeInt = 0
    neg_trunc: bool = False
    training: bool = True

    def _apply(self, inputs: tuple[Any, ...]) -> Any:
        return inputs[0] if self.is_waiting() else super()._apply(inputs)

    def kernel(self, x: Floats, alpha: Floats, quant_max: Floats) -> Array:
        return self.levels(x, alpha, quant_max)[1] * self.along(x, "alpha", alpha)

    def grad(self, dout: Tensor, x: Tensor, alpha: Tensor, quant_max: Tensor) -> tuple[Tensor, Tensor]:
        if self.channel_axis is None:
            return FakeLearnedScaleQuantPerLayerGrad(0, self.neg_trunc)(dout, x, alpha, quant_max)
        return FakeLearnedScaleQuantPerChannelGrad(0, self.neg_trunc, self.channel_axis)(dout, x, alpha, quant_max)


class FakeLearnedScaleQuantPerChannel(FakeLearnedScaleQuantPerLayer):
    """FakeLearnedScaleQuantPerLayer with an alpha for each channel."""

    channel_axis = 1

    def __init__(
        self, quant_delay: int = 0, neg_trunc: bool = False, training: bool = True, channel_axis: NonNegativeInt = 1
    ) -> None:
        super().__init__(quant_delay, neg_trunc, training)
        self.channel_axis = channel_axis


@attributes
class FakeLearnedScaleQuantPerLayerGradD(LearnedScale):
    """The gradient of x, and each element's share in that of alpha: its rounding error, or ±1 if it was clipped."""

    outputs = ("dx", "dalpha")

    neg_trunc: bool = False

    def kernel(self, dy: Floats, x: Floats, alpha: Floats, quant_max: Floats) -> tuple[Array, Array]:
        return self.gradients(dy, x, alpha, quant_max)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return with_incoming(draw, super().sample(draw))


@attributes
class FakeLearnedScaleQuantPerChannelGradD(FakeLearnedScaleQuantPerLayerGradD):
    """FakeLearnedScaleQuantPerLayerGradD with an alpha for each channel."""

    channel_axis: NonNegativeInt = 1


class FakeLearnedScaleQuantPerLayerGrad(FakeLearnedScaleQuantPerLayerGradD):
    """The gradients of FakeLearnedScaleQuantPerLayer, for x and alpha."""

    def __init__(self, quant_delay: NonNegativeInt = 0, neg_trunc: bool = False) -> None:
        self.quant_delay, self.neg_trunc = quant_delay, neg_trunc

    def kernel(self, dy: Floats, x: Floats, alpha: Floats, quant_max: Floats) -> tuple[Array, Array]:
        if self.is_waiting():
            return dy, np.zeros_like(alpha)
        dx, shares = self.gradients(dy, x, alpha, quant_max)
        return dx, self.reduced(np.sum, shares)


class FakeLearnedScaleQuantPerChannelGrad(FakeLearnedScaleQuantPerLayerGrad):
    """The gradients of FakeLearnedScaleQuantPerChannel, for x and alpha."""

    channel_axis = 1

    def __init__(self, quant_delay: int = 0, neg_trunc: bool = False, channel_axis: NonNegativeInt = 1) -> None:
        super().__init__(quant_delay, neg_trunc)
        self.channel_axis = channel_axis


class FakeLearnedScaleQuantPerLayerGradDReduce(Ranged):
    """The sum of the shares in alpha's gradient."""

    def kernel(self, shares: Floats) -> Array:
        return self.reduced(np.sum, shares)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = super().sample(draw)
        return Call(call.inputs[0], **call.attributes)


@attributes
class FakeLearnedScaleQuantPerChannelGradDReduce(FakeLearnedScaleQuantPerLayerGradDReduce):
    """The sum of the shares in each channel."""

    channel_axis: NonNegativeInt = 1


@attributes
class ActsULQ(Primitive):
    """x rounded to 256 levels between two learned bounds; whether it is within each; and its rounding error in ranges.

    Ascend's kernel is closed, so the formula is inferred from the operator's description and its gradient.
    """

    outputs = ("y", "clamp_min_mask", "clamp_max_mask", "x_clamped_loss")
    surrogate_gradient = True

    fixed_min: bool = False
    num_bits: Literal[8] = 8

    def kernel(self, x: Floats, clamp_min: Floats, clamp_max: Floats) -> tuple[Array, Array, Array, Array]:
        require_shape("clamp_min", clamp_min, [1] * x.ndim)
        require_shape("clamp_max", clamp_max, [1] * x.ndim)
        steps = 2**self.num_bits - 1
        low = np.zeros_like(clamp_min) if self.fixed_min else np.minimum(clamp_min, 0)
        step = (np.maximum(clamp_max, steps * np.finfo(np.float32).eps) - low) / steps
        first, position = np.rint(low / step), x / step
        clipped = position.clip(first, first + steps)
        level = np.rint(clipped)
        return level * step, position >= first, position <= first + steps, (level - clipped) / steps

    def grad(
        self, dy: Tensor, clamp_min_mask: Tensor, clamp_max_mask: Tensor, x_clamped_loss: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        return (
            ActsULQInputGrad()(dy, clamp_min_mask, clamp_max_mask),
            ActULQClampMinGrad()(dy, clamp_min_mask, x_clamped_loss),
            ActULQClampMaxGrad()(dy, clamp_max_mask, x_clamped_loss),
        )

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(min_rank=1))
        low, high = draw.floats([1] * x.ndim, -2.0137, -0.0171), draw.floats([1] * x.ndim, 0.1093, 2.0519)
        return Call(x, low, high, fixed_min=draw.boolean())


class ActsULQInputGrad(Primitive):
    """The gradient of ActsULQ for x: `y_grad` where x was within both bounds."""

    def kernel(self, y_grad: Floats, clamp_min_mask: Bools, clamp_max_mask: Bools) -> Array:
        require_shape("clamp_min_mask", clamp_min_mask, y_grad.shape)
        require_shape("clamp_max_mask", clamp_max_mask, y_grad.shape)
        return np.where(clamp_min_mask & clamp_max_mask, y_grad, 0)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(min_rank=1)
        return Call(draw.floats(shape), draw.bools(shape), draw.bools(shape))


class ActULQClampMaxGrad(Primitive):
    """The gradient of ActsULQ for its upper bound, which moves the clipped values and stretches the rounding errors."""

    stretch = 1

    def kernel(self, y_grad: Floats, mask: Bools, x_clamped_loss: Floats) -> Array:
        require_shape("mask", mask, y_grad.shape)
        require_shape("x_clamped_loss", x_clamped_loss, y_grad.shape)
        return np.sum(y_grad * (~mask + self.stretch * x_clamped_loss), keepdims=True)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(min_rank=1)
        return Call(draw.floats(shape), draw.bools(shape), draw.floats(shape))


class ActULQClampMinGrad(ActULQClampMaxGrad):
    """The same for the lower bound, which shrinks the rounding errors as it rises."""

    stretch = -1
