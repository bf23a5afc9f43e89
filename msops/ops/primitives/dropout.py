"""Zeroing elements at random."""

from typing import Annotated

import numpy as np

from ...core.checks import Must
from ...core.operands import Array, Floats
from ...core.primitive import Primitive
from ...core.sampling import Call, Draw
from ...core.seed import stream
from ...core.tensor import Tensor
from ._elementwise import Backward

KeepProbability = Annotated[float, Must("above 0 and at most 1", lambda p: 0 < p <= 1)]


class Dropout(Primitive):
    """Keeps each element with probability `keep_prob`, divided by that. Also gives the mask, as ones and zeros."""

    outputs = ("out", "mask")
    random = True

    def __init__(self, keep_prob: KeepProbability = 0.5, Seed0: int = 0, Seed1: int = 0) -> None:
        self.keep_prob, self.Seed0, self.Seed1 = keep_prob, Seed0, Seed1

    def kernel(self, x: Floats) -> tuple[Array, Array]:
        chances = stream(self.name, self.Seed0, self.Seed1).random(x.shape, np.float32)
        mask = np.asarray(chances < self.keep_prob, x.dtype)
        return x * mask / self.keep_prob, mask

    def grad(self, dout: Tensor, mask: Tensor) -> Tensor:
        return DropoutGrad(self.keep_prob)(dout, mask)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape()), keep_prob=draw.number(0.2, 1))


class DropoutGrad(Backward):
    """dy · mask / keep_prob."""

    constants = ("mask",)

    def __init__(self, keep_prob: KeepProbability = 0.5) -> None:
        self.keep_prob = keep_prob

    def kernel(self, dy: Floats, mask: Floats) -> Array:
        return dy * mask / self.keep_prob

    def grad(self, dout: Tensor, mask: Tensor) -> Tensor:
        return self(dout, mask)
