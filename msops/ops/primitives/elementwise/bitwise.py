"""Operators on the bits of integers, and on their divisors."""

from typing import Annotated

import numpy as np

from ....core.operands import Array, Elements, Ints, require_min_rank, require_rank
from ....core.primitive import Primitive
from ....core.sampling import Call, Draw
from ._base import Binary

Bits = Annotated[np.ndarray, Elements("biu", "an integer or bool tensor")]


def _integers(draw: Draw, shape: tuple[int, ...]) -> Array:
    return draw.ints(shape, -11, 11, draw.dtype("iu"))


class Bitwise(Binary, family=True):
    blocks_gradient = True

    def kernel(self, x: Bits, y: Bits) -> Array:
        return type(self).function(x, y)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*(_integers(draw, shape) for shape in draw.broadcastable()))


class BitwiseAnd(Bitwise, functions=["bitwise_and"]):
    """The bits that are set in both x and y."""

    function = np.bitwise_and


class BitwiseOr(Bitwise, functions=["bitwise_or"]):
    """The bits that are set in x or y."""

    function = np.bitwise_or


class BitwiseXor(Bitwise, functions=["bitwise_xor"]):
    """The bits in which x and y differ."""

    function = np.bitwise_xor


class LeftShift(Bitwise):
    """x · 2ʸ, by moving the bits."""

    function: np.ufunc = np.left_shift

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(min_rank=1)
        return Call(_integers(draw, shape), draw.ints(shape, 0, 3, draw.dtype("iu")))


class RightShift(LeftShift):
    """x / 2ʸ rounded down, by moving the bits."""

    function = np.right_shift


class Gcd(Bitwise, functions=["gcd"]):
    """The greatest common divisor."""

    def kernel(self, x: Ints, y: Ints) -> Array:
        return np.gcd(x, y)


class Lcm(Bitwise, functions=["lcm"]):
    """The least common multiple."""

    def kernel(self, x: Ints, y: Ints) -> Array:
        return np.lcm(x, y)


class Invert(Primitive, functions=["invert"]):
    """x with every bit flipped."""

    blocks_gradient = True

    def kernel(self, x: Bits) -> Array:
        return ~x

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(_integers(draw, draw.shape()))


class PopulationCount(Invert, functions=["population_count"]):
    """The number of set bits in each element, as uint8."""

    def kernel(self, x: Ints) -> Array:
        return np.unpackbits(x[..., None].copy().view(np.uint8), axis=-1).sum(-1, np.uint8)


class CompareAndBitpack(Primitive):
    """x > threshold, with each eight results along the last axis packed into a uint8, the first in the highest bit."""

    blocks_gradient = True

    def kernel(self, x: Array, threshold: Array) -> Array:
        require_min_rank("x", x, 1)
        require_rank("threshold", threshold, 0)
        if x.shape[-1] % 8:
            raise ValueError(f"the last axis of 'x' must be a multiple of 8, but is {x.shape[-1]}")
        return np.packbits(x > threshold, axis=-1)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.numbers((*draw.shape(max_rank=1), draw.choice(8, 16))), draw.numbers(()))
