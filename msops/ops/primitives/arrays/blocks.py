"""Moving blocks of an image between its spatial axes and its channels or its batch."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

from ....core.checks import Must, PositiveInt
from ....core.operands import Array, require_min_rank, require_rank
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from .padding import Pairs, as_pairs, interior

BlockSize = Annotated[int, Must("2 or more", lambda size: size >= 2)]


@attributes
class SpaceToDepth(Primitive):
    """Each square of `block_size` pixels of an NCHW image becomes one pixel, with their channels one after another."""

    widens = False

    block_size: BlockSize

    def kernel(self, x: Array) -> Array:
        require_rank("x", x, 4)
        (n, c, h, w), size = x.shape, self.block_size
        if h % size or w % size:
            raise ValueError(f"the height and the width must be multiples of {size}")
        squares = x.reshape(n, c, h // size, size, w // size, size)
        return squares.transpose(0, 3, 5, 1, 2, 4).reshape(n, size * size * c, h // size, w // size)

    def grad(self, dout: Tensor) -> Tensor:
        return DepthToSpace(self.block_size)(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        (n, c, h, w), size = draw.shape(4, 4, 1, 2), draw.integer(2, 3)
        return Call(draw.array((n, c, h * size, w * size)), block_size=size)


class DepthToSpace(SpaceToDepth):
    """The inverse of `SpaceToDepth`."""

    def kernel(self, x: Array) -> Array:
        require_rank("x", x, 4)
        (n, c, h, w), size = x.shape, self.block_size
        if c % size**2:
            raise ValueError(f"the number of channels must be a multiple of {size**2}")
        squares = x.reshape(n, size, size, c // size**2, h, w)
        return squares.transpose(0, 3, 4, 1, 5, 2).reshape(n, c // size**2, h * size, w * size)

    def grad(self, dout: Tensor) -> Tensor:
        return SpaceToDepth(self.block_size)(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        (n, c, h, w), size = draw.shape(4, 4, 1, 2), draw.integer(2, 3)
        return Call(draw.array((n, c * size**2, h, w)), block_size=size)


class Batching(Primitive, family=True):
    """The blocks cover the last axes. `margins` are added before cutting them out, or removed after joining them."""

    widens = False

    def set_blocks(self, block_shape: int | Sequence[int], margins: Sequence[Any]) -> Pairs:
        pairs = as_pairs(margins)
        self.block_shape = tuple(block_shape) if isinstance(block_shape, Sequence) else (block_shape,) * len(pairs)
        interior(self.block_shape, pairs)
        return pairs

    def leading_axes(self, x: Array | Tensor) -> int:
        require_min_rank("x", x, len(self.block_shape) + 1)
        return x.ndim - len(self.block_shape)

    @staticmethod
    def sample_blocks(draw: Draw, square: bool) -> tuple[dict[str, Any], list[list[int]]]:
        blocks = {"block_size": 2} if square else {"block_shape": list(draw.shape(2, 2, 1, 2))}
        return blocks, [[draw.integer(0, 1), 0], [0, draw.integer(0, 1)]]


class SpaceToBatchND(Batching):
    """Pads the last axes with zeros, then makes a batch of its own from the elements at each offset within a block."""

    def __init__(self, block_shape: PositiveInt | Sequence[PositiveInt], paddings: list | tuple) -> None:
        self.paddings = self.set_blocks(block_shape, paddings)

    def kernel(self, x: Array) -> Array:
        lead = self.leading_axes(x)
        x = op.Pad(((0, 0),) * lead + self.paddings).kernel(x)
        if any(n % block for n, block in zip(x.shape[lead:], self.block_shape)):
            raise ValueError(f"the padded sides {x.shape[lead:]} must be multiples of {self.block_shape}")
        sides = [n // block for n, block in zip(x.shape[lead:], self.block_shape)]
        cut = x.reshape(*x.shape[:lead], *(n for pair in zip(sides, self.block_shape) for n in pair))
        offsets_first = cut.transpose(*range(lead + 1, cut.ndim, 2), *range(lead), *range(lead, cut.ndim, 2))
        return offsets_first.reshape(math.prod(self.block_shape) * len(x), *x.shape[1:lead], *sides)

    def grad(self, dout: Tensor) -> Tensor:
        return BatchToSpaceND(self.block_shape, self.paddings)(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        blocks, paddings = cls.sample_blocks(draw, square=cls is SpaceToBatch)
        sides = [2 * draw.integer(1, 2) - sum(pair) for pair in paddings]
        return Call(draw.array((*draw.shape(2, 2, 1, 2), *sides)), paddings=paddings, **blocks)


class BatchToSpaceND(Batching):
    """The inverse of `SpaceToBatchND`: interleaves the batches, then removes `crops`."""

    def __init__(self, block_shape: PositiveInt | Sequence[PositiveInt], crops: list | tuple) -> None:
        self.crops = self.set_blocks(block_shape, crops)

    def kernel(self, x: Array) -> Array:
        lead, rank = self.leading_axes(x), len(self.block_shape)
        batch, rest = divmod(len(x), math.prod(self.block_shape))
        if rest:
            raise ValueError(f"the batch size must be a multiple of {math.prod(self.block_shape)}")
        sides = [n * block for n, block in zip(x.shape[lead:], self.block_shape)]
        cropped = [n - sum(pair) for n, pair in zip(sides, self.crops)]
        if min(cropped) <= 0:
            raise ValueError(f"the crops {self.crops} leave nothing of the sides {sides}")
        cut = x.reshape(*self.block_shape, batch, *x.shape[1:])
        interleaved = [axis for i in range(rank) for axis in (rank + lead + i, i)]
        joined = cut.transpose(*range(rank, rank + lead), *interleaved).reshape(batch, *x.shape[1:lead], *sides)
        return joined[(slice(None),) * lead + interior(cropped, self.crops)]

    def grad(self, dout: Tensor) -> Tensor:
        return SpaceToBatchND(self.block_shape, self.crops)(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        blocks, crops = cls.sample_blocks(draw, square=cls is BatchToSpace)
        return Call(draw.array((4 * draw.integer(1, 2), 1, *draw.shape(2, 2, 2, 3))), crops=crops, **blocks)


class SpaceToBatch(SpaceToBatchND):
    """`SpaceToBatchND` with square blocks."""

    def __init__(self, block_size: BlockSize, paddings: list | tuple) -> None:
        self.block_size, self.paddings = block_size, self.set_blocks([block_size] * 2, paddings)


class BatchToSpace(BatchToSpaceND):
    """`BatchToSpaceND` with square blocks."""

    def __init__(self, block_size: BlockSize, crops: list | tuple) -> None:
        self.block_size, self.crops = block_size, self.set_blocks([block_size] * 2, crops)
