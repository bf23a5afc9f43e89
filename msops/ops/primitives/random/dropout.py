"""Zeroing elements at random."""

import math
from typing import Annotated, Any

import numpy as np

from ....core.checks import Must, Probability, describe
from ....core.operands import Array, Floats, Ints, Reals, Shape, require_rank
from ....core.primitive import Primitive, attributes
from ....core.random.seed import stream
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ..elementwise._base import Backward
from ..elementwise.comparison import kept_where

KeepProbability = Annotated[float, Must("above 0 and at most 1", lambda p: 0 < p <= 1)]


def masked(x: Array, mask: Array, keep_prob: float) -> Array:
    return x * mask / keep_prob


@attributes
class Dropout(Primitive):
    """Keeps each element with probability `keep_prob`, divided by that. Also gives the mask, as ones and zeros."""

    outputs = ("out", "mask")
    random = True

    keep_prob: KeepProbability = 0.5
    Seed0: int = 0
    Seed1: int = 0

    def kernel(self, x: Floats) -> tuple[Array, Array]:
        chances = stream(self.name, self.Seed0, self.Seed1).random(x.shape, np.float32)
        mask = np.asarray(chances < self.keep_prob, x.dtype)
        return masked(x, mask, self.keep_prob), mask

    def grad(self, dout: Tensor, mask: Tensor) -> Tensor:
        return DropoutGrad(self.keep_prob)(dout, mask)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape()), keep_prob=draw.number(0.2, 1))


@attributes
class DropoutGrad(Backward):
    """dy · mask / keep_prob."""

    constants = ("mask",)

    keep_prob: KeepProbability = 0.5

    def kernel(self, dy: Floats, mask: Floats) -> Array:
        return masked(dy, mask, self.keep_prob)

    def grad(self, dout: Tensor, mask: Tensor) -> Tensor:
        return self(dout, mask)


@attributes
class Dropout2D(Primitive):
    """Keeps each whole channel of each image with probability `keep_prob`, divided by that. Also gives a bool mask."""

    outputs = ("out", "mask")
    random = True
    widens = False
    rank = 4

    keep_prob: Probability = 0.5

    def kernel(self, x: Reals) -> tuple[Array, Array]:
        require_rank("x", x, self.rank)
        chances = stream(self.name).random(x.shape[:2] + (1,) * (x.ndim - 2))
        mask = np.broadcast_to(chances < self.keep_prob, x.shape)
        return _kept(mask, x, self.keep_prob), mask

    def grad(self, dout: Tensor, mask: Tensor) -> Tensor:
        return op.keep_where(mask, dout / (self.keep_prob or 1))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape(cls.rank, cls.rank, max_side=2)), keep_prob=draw.number(0, 1))


class Dropout3D(Dropout2D):
    """Dropout2D for a batch of volumes."""

    rank = 5


def _kept(mask: Array, x: Array, keep_prob: float) -> Array:
    return kept_where(mask, np.asarray(x / (keep_prob or 1)).astype(x.dtype, copy=False))


def _probability(keep_prob: Any) -> float:
    """From a Python number, or a float array of one element."""
    if not isinstance(keep_prob, (float, np.ndarray)) or np.asarray(keep_prob).dtype.kind != "f":
        raise TypeError(f"'keep_prob' must be a float or a float tensor, but got {describe(keep_prob)}")
    if np.size(keep_prob) != 1 or not 0 <= keep_prob <= 1:
        raise ValueError(f"'keep_prob' must be one number from 0 to 1, but got {keep_prob}")
    return np.asarray(keep_prob).item()


@attributes
class DropoutGenMask(Primitive):
    """A bit for each element of `shape`, set with probability `keep_prob`, in whole blocks of 16 bytes.

    It ran only on Ascend. This was derived from upstream's source, and not compared with hardware.
    """

    random = blocks_gradient = True

    Seed0: int = 0
    Seed1: int = 0

    def kernel(self, shape: Shape, keep_prob: Any) -> Array:
        if min(shape, default=1) < 1:
            raise ValueError(f"every side of 'shape' must be above 0, but got {shape}")
        chances = stream(self.name, self.Seed0, self.Seed1).random(-(-math.prod(shape) // 128) * 128, np.float32)
        return np.packbits(chances < _probability(keep_prob), bitorder="little")

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.shape(min_side=1, max_side=9), draw.floats((), 0, 1))


class DropoutDoMask(Primitive):
    """x / keep_prob where the mask from DropoutGenMask has its bit set, and 0 elsewhere.

    It ran only on Ascend. This was derived from upstream's source, and not compared with hardware; that a byte's
    lowest bit comes first is a guess.
    """

    def kernel(self, x: Reals, mask: Ints, keep_prob: Any) -> Array:
        if mask.dtype != np.uint8:
            raise TypeError(f"'mask' must be uint8, but is {mask.dtype}")
        if mask.ndim != 1 or 8 * mask.size < x.size:
            raise ValueError(f"'mask' must be a vector of at least {x.size} bits, but has shape {mask.shape}")
        bits = np.unpackbits(mask, count=x.size, bitorder="little")
        return _kept(bits.view(bool).reshape(x.shape), x, _probability(keep_prob))

    def grad_x(self, dout: Tensor, mask: Tensor, keep_prob: Any) -> Tensor:
        return self(dout, mask, keep_prob)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape(0, 3, 0, 4)), draw.ints([16], 0, 255, np.uint8), draw.number(0.2, 1))
