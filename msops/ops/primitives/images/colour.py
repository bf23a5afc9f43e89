"""Colour spaces. The channels are on the last axis, and hue, saturation and value go from 0 to 1."""

import numpy as np

from ....core.operands import Array, Floats, FloatTensor, require_min_rank, require_rank, require_shape
from ....core.primitive import Primitive
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor, wrap


def _require_colours(x: Array | Tensor, rank: int) -> None:
    require_min_rank("x", x, rank)
    require_shape("x", x, (*x.shape[:-1], 3))


def _to_rgb(hue: Array, saturation: Array, value: Array) -> Array:
    sector = (6 * hue + np.array([5, 3, 1], hue.dtype)) % 6
    return value * (1 - saturation * np.minimum(sector, 4 - sector).clip(0, 1))


def _or_one(x: Tensor) -> Tensor:
    return x + op.cast(x == 0, x.dtype)


class HSVToRGB(Primitive):
    """Red, green and blue from hue, saturation and value, for a batch of images."""

    def kernel(self, x: Floats) -> Array:
        require_rank("x", x, 4)
        _require_colours(x, 4)
        return _to_rgb(*np.split(x, 3, -1))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats((*draw.shape(3, 3, 1, 2), 3), 0, 1))


class RGBToHSV(Primitive):
    """Hue, saturation and value from red, green and blue."""

    def compose(self, x: FloatTensor) -> Tensor:
        _require_colours(x, 1)
        strongest = x.frozen().argmax(-1)[..., None]
        value, following, last = (op.GatherD()(x, -1, wrap((strongest + turn) % 3)) for turn in range(3))
        spread = value - op.minimum(following, last)
        hue = ((following - last) / _or_one(spread) + Tensor(2 * strongest, x.dtype)) / 6
        saturation = op.keep_where(value > 0, spread / _or_one(value))
        return op.Concat(-1)((hue + op.cast(hue < 0, x.dtype), saturation, value))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats((*draw.shape(3, 3, 1, 2), 3), 0.1, 0.2)
        return Call(x + np.array(draw.permutation(3), x.dtype) / 3)  # the hue jumps where two channels meet


class Adjustment(Primitive, family=True):
    mixes = ("amount",)

    def kernel(self, x: Floats, amount: Floats) -> Array:
        require_min_rank("x", x, 3)
        require_rank("amount", amount, 0)
        return self.adjusted(x, amount.item())

    def adjusted(self, x: Array, amount: float) -> Array:
        raise NotImplementedError

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats((*draw.shape(2, 3, 1, 2), 3), 0, 1), np.array(draw.number(0, 2), np.float32))


class AdjustHue(Adjustment):
    """RGB images, with `amount` of a full turn added to their hue."""

    def adjusted(self, x: Array, amount: float) -> Array:
        lowest = x.min(-1, keepdims=True, initial=np.inf)  # without it, negative colours would have no saturation
        hue, saturation, value = np.split(RGBToHSV()(wrap(x - lowest)).frozen(), 3, -1)
        return lowest + _to_rgb(hue + amount, saturation, value)


class AdjustSaturation(Adjustment):
    """RGB images, with their saturation multiplied by `amount` and kept from 0 to 1."""

    def adjusted(self, x: Array, amount: float) -> Array:
        hue, saturation, value = np.split(RGBToHSV()(wrap(x)).frozen(), 3, -1)
        return _to_rgb(hue, (saturation * amount).clip(0, 1), value)


class AdjustContrastv2(Adjustment):
    """Multiplies by `amount` how far each pixel is from the mean of its image and channel."""

    def adjusted(self, x: Array, amount: float) -> Array:
        mean = x.mean((-3, -2), keepdims=True)
        return mean + (x - mean) * amount
