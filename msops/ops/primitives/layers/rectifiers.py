"""Activation functions that are made of straight pieces, or nearly so."""

from typing import Any

import numpy as np

from ....core.checks import NonNegative
from ....core.operands import Array, Floats, Ints, Reals, require_min_rank, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.settings import differences
from ....core.tensor import Tensor
from ..elementwise._base import Backward, NumericUnary, Unary
from ..elementwise.comparison import kept_where


class Gate(Backward, family=True):
    """The gradient of a function whose slope is constant on each piece. So x has no part in a second derivative."""

    def grad_dy(self, dout: Tensor, x: Tensor) -> Tensor:
        return self(dout, x)


class ReLU(NumericUnary, aliases=["ReLUV3"], functions=["relu"]):
    """max(x, 0), with slope 0 at 0."""

    widens = False

    def kernel(self, x: Reals) -> Array:
        return np.maximum(x, x.dtype.type(0))

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return op.keep_where(out > 0, dout)


class ReluGrad(Gate, functions=["relu_grad"]):
    """dy where x is positive, and 0 elsewhere."""

    widens = False

    def kernel(self, dy: Reals, x: Reals) -> Array:
        return kept_where(x > 0, dy)


def _mask_shape(x: Array) -> tuple[int, ...]:
    """Channels go in groups of 16, or of 32 for elements of one byte, and a group's bits fill the last axis."""
    require_min_rank("x", x, 4)
    group = 32 if x.itemsize == 1 else 16
    return (len(x), -(-x.shape[1] // group), *x.shape[2:], group // 8)


class ReLUV2(Primitive):
    """max(x, 0) of a batch of images; and a mask of the positive elements, with a bit for each channel."""

    outputs = ("out", "mask")

    def kernel(self, x: Reals) -> tuple[Array, Array]:
        batch, groups, *image, width = _mask_shape(x)
        bits = np.zeros((batch, *image, groups * width * 8), bool)
        bits[..., : x.shape[1]] = np.moveaxis(x > 0, 1, -1)
        mask = np.packbits(bits, -1, bitorder="little").reshape(batch, *image, groups, width)
        return np.maximum(x, x.dtype.type(0)), np.moveaxis(mask, -2, 1)

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return op.relu_grad(dout, out)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.numbers((draw.side(1, 2), draw.choice(2, 17), 1, draw.side(1, 2))))


class ReluGradV2(Primitive):
    """dy where the mask of ReLUV2 has its bit set, and 0 elsewhere."""

    def kernel(self, dy: Reals, mask: Ints) -> Array:
        if mask.shape == dy.shape:  # the CPU's form, with a byte for each element
            return kept_where(mask != 0, dy)
        require_shape("mask", mask, _mask_shape(dy))
        bits = np.unpackbits(np.moveaxis(mask.astype(np.uint8), 1, -2), -1, bitorder="little")
        bits = bits.reshape(*bits.shape[:-2], -1)[..., : dy.shape[1]]
        return kept_where(np.moveaxis(bits, -1, 1) == 1, dy)

    def grad_dy(self, dout: Tensor, mask: Tensor) -> Tensor:
        return self(dout, mask)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        dy = draw.floats((draw.side(1, 2), draw.choice(2, 17), 1, draw.side(1, 2)))
        return Call(dy, draw.ints(_mask_shape(dy), 0, 255, np.uint8))


class ReLU6(NumericUnary, functions=["relu6"]):
    """min(max(x, 0), 6), with slope 0 at 0."""

    domain = (-3, 9)

    def kernel(self, x: Reals) -> Array:
        return x.clip(0, 6)

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return ReLU6Grad()(dout, x)


class ReLU6Grad(Gate):
    """dy between 0 and 6, and 0 elsewhere. Only the CPU included 6."""

    domain = (-3, 9)
    widens = False

    def kernel(self, dy: Reals, x: Reals) -> Array:
        return kept_where((x > 0) & (x < 6 if differences.RELU6_IS_FLAT_AT_SIX else x <= 6), dy)


def _leaky_slope(is_steep: Array, alpha: Array) -> Array:
    """1 or alpha, without the branches of `np.where`."""
    steep = is_steep.astype(alpha.dtype)
    return steep + (1 - steep) * alpha


@attributes
class LeakyReLU(NumericUnary):
    """x where it is positive, and alpha · x elsewhere: the kernel of `nn.LeakyReLU`."""

    alpha: float = 0.2

    def kernel(self, x: Reals) -> Array:
        choose = np.maximum if self.alpha <= 1 else np.minimum
        return choose(x * np.array(self.alpha).astype(x.dtype), x)

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return LeakyReLUGrad(self.alpha)(dout, x)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape()), alpha=draw.number(-1, 3))


@attributes
class LeakyReLUGrad(Gate):
    """dy where x is positive, and alpha · dy where it is negative. At 0, alpha · x and x tie in Maximum or Minimum."""

    alpha: float = 0.2

    def kernel(self, dy: Reals, x: Reals) -> Array:
        alpha = np.array(self.alpha).astype(x.dtype)
        x_wins_ties = differences.MAXIMUM_TIES_TO_SECOND if self.alpha <= 1 else differences.MINIMUM_TIES_TO_SECOND
        return dy * _leaky_slope(x >= 0 if x_wins_ties else x > 0, alpha)


def slopes_for(weight: Any, x: Any) -> Any:
    """The slopes, shaped to broadcast along axis 1 of x."""
    require_rank("weight", weight, 1)
    channels = x.shape[1] if x.ndim > 1 else 1
    if len(weight) not in (1, channels):
        raise ValueError(f"'weight' must hold one slope, or one for each of {channels} channels, but has {len(weight)}")
    return weight.reshape((len(weight),) + (1,) * (x.ndim - 2) if x.ndim else ())


class PReLU(Primitive, functions=["prelu"]):
    """x where it is positive, and elsewhere x times the weight of its channel."""

    mixes = ("weight",)

    def kernel(self, x: Floats, weight: Floats) -> Array:
        return np.maximum(x, 0) + np.minimum(x, 0) * slopes_for(weight, x)

    def grad(self, dout: Tensor, x: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
        return PReLUGrad()(dout, x, op.cast(weight, x.dtype))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(min_side=1))
        return Call(x, draw.floats([draw.choice(x.shape[1], 1) if x.ndim > 1 else 1]))


class PReLUGrad(Primitive):
    """The gradients of PReLU's input and of its weight."""

    outputs = ("dx", "dweight")
    mixes = ("weight",)

    def kernel(self, dy: Floats, x: Floats, weight: Floats) -> tuple[Array, Array]:
        dx = dy * _leaky_slope(x > 0, slopes_for(weight, x))
        return dx, np.sum(dy * np.minimum(x, 0), self._shared_axes(x, weight)).reshape(weight.shape)

    def compose(self, dy: Tensor, x: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
        leaked = op.keep_where(x <= 0, dy)
        dweight = op.reduce_sum(leaked * x, self._shared_axes(x, weight))
        return op.keep_where(x > 0, dy) + leaked * slopes_for(weight, x), op.reshape(dweight, weight.shape)

    @staticmethod
    def _shared_axes(x: Any, weight: Any) -> tuple[int, ...]:
        return tuple(axis for axis in range(x.ndim) if axis != 1 or len(weight) == 1)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, weight = PReLU.sample(draw).inputs
        return Call(draw.floats(x.shape), x, weight)


class HSigmoid(Unary):
    """relu6(x + 3) / 6."""

    domain = (-4.5, 4.5)

    def kernel(self, x: Floats) -> Array:
        return np.clip(x + 3, 0, 6) / 6

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return HSigmoidGrad()(dout, x)


class HSigmoidGrad(Gate):
    """dy / 6 where -3 < x < 3, and 0 elsewhere."""

    domain = (-4.5, 4.5)

    def kernel(self, dy: Floats, x: Floats) -> Array:
        return kept_where(abs(x) < 3, np.asarray(dy / 6))


class HSwish(Unary, functions=["hardswish"]):
    """x · relu6(x + 3) / 6."""

    domain = (-4.5, 4.5)

    def kernel(self, x: Floats) -> Array:
        return x * (np.clip(x + 3, 0, 6) / 6)

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return HSwishGrad()(dout, x)


class HSwishGrad(Backward):
    """dy times 0 up to -3, times 1 from 3, and times x / 3 + 1 / 2 in between."""

    domain = (-4.5, 4.5)

    def kernel(self, dy: Floats, x: Floats) -> Array:
        return dy * (kept_where(abs(x) < 3, np.asarray(x / 3 + 0.5)) + (x >= 3))

    def compose(self, dy: Tensor, x: Tensor) -> Tensor:
        return op.keep_where(op.abs(x) < 3, dy * (x / 3 + 0.5)) + op.keep_where(x >= 3, dy)


class Shrink(Unary, family=True):
    lambd: float

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return HShrinkGrad(self.lambd)(dout, x)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape()), lambd=draw.number(0.1, 2))


class HShrink(Shrink):
    """x where |x| > lambd, and 0 elsewhere."""

    def __init__(self, lambd: float = 0.5) -> None:
        self.lambd = max(lambd, 0.0)

    def kernel(self, x: Floats) -> Array:
        return kept_where(~(abs(x) <= self.lambd), x)


@attributes
class SoftShrink(Shrink):
    """x, moved towards 0 by lambd, but not past it."""

    lambd: NonNegative = 0.5

    def kernel(self, x: Floats) -> Array:
        return x - x.clip(-self.lambd, self.lambd)


class HShrinkGrad(Gate, aliases=["SoftShrinkGrad"]):
    """dy where |x| > lambd, and 0 elsewhere."""

    def __init__(self, lambd: float = 0.5) -> None:
        self.lambd = max(lambd, 0.0)

    def kernel(self, dy: Floats, x: Floats) -> Array:
        return kept_where(abs(x) > self.lambd, dy)
