"""The products with which THOR turns a gradient into G⁻¹ · gradient · A⁻¹.

These ran only on Ascend (the Cus operators) or the GPU, and there on a few fixed shapes. They are derived from
upstream's source, and were not compared with hardware.
"""

from collections.abc import Sequence

import numpy as np

from ....core.checks import NonNegativeInt
from ....core.operands import Array, Floats, require_rank, require_shape, require_square
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor.half import HALF, SINGLE, converted
from ....core.tuning.blocks import matmul

TILE = 16  # Ascend multiplies tiles of 16 by 16, and keeps channels in groups of 16


def in_channel_groups(x: Array) -> Array:
    """From (rows, kh, kw, C) to a matrix whose columns run over (C // 16, kh, kw, C % 16). Zeros fill a short group."""
    rows, height, width, channels = x.shape
    x = np.pad(x, [(0, 0), (0, 0), (0, 0), (0, -channels % TILE)])
    return x.reshape(rows, height * width, -1, TILE).swapaxes(1, 2).reshape(rows, -1)


def _untiled(name: str, tiles: Array, side: int) -> Array:
    """The top left corner of a matrix that is stored as (column of tiles, row of tiles, 16, 16)."""
    if tiles.ndim != 4 or tiles.shape[2:] != (TILE, TILE) or min(tiles.shape[:2]) * TILE < side:
        raise ValueError(f"'{name}' must hold tiles of 16 by 16 that cover {side} by {side}, but is {tiles.shape}")
    return tiles.transpose(1, 2, 0, 3).reshape(-1, len(tiles) * TILE)[:side, :side]


def _widened(x: Array) -> Array:
    return converted(x, np.promote_types(x.dtype, SINGLE))


def _sample_tiles(draw: Draw, side: int) -> Array:
    count = -(-side // TILE)
    return draw.floats((count, count, TILE, TILE), -1, 1).astype(np.float16)


def _sample_gradient(draw: Draw, rank: int) -> Array:
    return draw.floats((draw.choice(2, 17), draw.choice(3, 18), 2, 1)[:rank], -1, 1).astype(np.float16)


@attributes
class CusMatMulCube(Primitive):
    """MatMul whose result is float32 even for float16 operands."""

    own_dtype = True
    mixes = ("b",)
    widens = False  # the kernel does, once for xᵀ · x: BLAS halves that work only if it sees one array

    transpose_a: bool = False
    transpose_b: bool = False

    def kernel(self, a: Floats, b: Floats) -> Array:
        wide_a = _widened(a)
        wide_b = wide_a if b is a else _widened(b)
        return op.MatMul(self.transpose_a, self.transpose_b).kernel(wide_a, wide_b)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = op.MatMul.sample(draw)
        return Call(*[draw.floats(x.shape) for x in call.inputs], **call.attributes)


class CusBatchMatMul(Primitive):
    """a · bᵀ for each pair of square blocks."""

    def kernel(self, a: Floats, b: Floats) -> Array:
        require_square("a", a)
        require_shape("b", b, a.shape)
        return matmul(a, b.swapaxes(-1, -2))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        blocks = CusMatrixCombine.sample(draw).inputs[0]
        return Call(blocks, draw.floats(blocks.shape))


class CusMatrixCombine(Primitive):
    """The matrix that has these blocks along its diagonal."""

    widens = False

    def kernel(self, blocks: Floats) -> Array:
        require_rank("blocks", blocks, 3)
        require_square("blocks", blocks)
        count, side, _ = blocks.shape
        out = np.zeros((count, side, count, side), blocks.dtype)
        out[range(count), :, range(count)] = blocks
        return out.reshape(count * side, count * side)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats((draw.side(1), *[draw.side(1)] * 2)))


@attributes
class CusFusedAbsMax1(Primitive):
    """The largest absolute value, in two stages: blocks give it in an array of (32, 64), and a matrix in one of (1,).

    `origin_shape` is that of the block-diagonal matrix before it was padded. The padding is left out.
    """

    origin_shape: Sequence[int] = (-1, -1)

    def kernel(self, x: Floats) -> Array:
        x = np.abs(x)
        if x.ndim == 3 and self.origin_shape[0] > 0:
            require_square("x", x)
            is_real = np.arange(len(x) * x.shape[1]).reshape(len(x), -1, 1) < self.origin_shape[0]
            x = np.where(is_real & is_real.swapaxes(1, 2), x, 0)
        return np.full(1 if x.ndim == 2 else (32, 64), x.max())

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        blocks, side = CusMatrixCombine.sample(draw).inputs[0], draw.choice(-1, 1, 3)
        return Call(draw.choice(blocks, blocks[0]), origin_shape=(side, side))


class CusTranspose02314(Primitive):
    """NCHW images as a matrix with a row for each pixel."""

    widens = False

    def kernel(self, x: Floats) -> Array:
        require_rank("x", x, 4)
        return x.transpose(0, 2, 3, 1).reshape(-1, x.shape[1])

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape(4, 4, min_side=1)))


class CusMatMulCubeDenseLeft(Primitive):
    """g · gradient in float16, for a tiled g."""

    mixes = ("gradient",)
    own_dtype = True
    rank = 2

    def kernel(self, g: Floats, gradient: Floats) -> Array:
        require_rank("gradient", gradient, 2, self.rank)
        rows = converted(converted(gradient, HALF), g.dtype).reshape(len(gradient), -1)
        return converted(matmul(_untiled("g", g, len(rows)), rows), HALF).reshape(gradient.shape)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        gradient = _sample_gradient(draw, cls.rank)
        return Call(_sample_tiles(draw, len(gradient)), gradient)


class CusMatMulCubeFraczLeftCast(CusMatMulCubeDenseLeft):
    """CusMatMulCubeDenseLeft for a convolution's gradient, which keeps its shape."""

    rank = 4


class CusMatMulCubeDenseRight(Primitive):
    """gradient · a · scale in float32, for a tiled a."""

    mixes = ("a", "scale")
    own_dtype = True
    rank = 2

    def kernel(self, gradient: Floats, a: Floats, scale: Floats) -> Array:
        require_rank("gradient", gradient, 2, self.rank)
        if scale.size != 1:
            raise ValueError("'scale' must hold one value")
        if gradient.ndim == 2:
            return matmul(gradient, _untiled("a", a, gradient.shape[1])) * scale.item()
        rows, channels, height, width = gradient.shape
        grouped = in_channel_groups(gradient.transpose(0, 2, 3, 1))
        product = matmul(grouped, _untiled("a", a, grouped.shape[1])) * scale.item()
        by_channel = product.reshape(rows, -1, height * width, TILE).swapaxes(2, 3)
        return by_channel.reshape(rows, -1, height, width)[:, :channels]

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(_sample_gradient(draw, cls.rank), _sample_tiles(draw, 64), draw.floats([1]).astype(np.float32))


class CusMatMulCubeFraczRightMul(CusMatMulCubeDenseRight):
    """CusMatMulCubeDenseRight for a convolution's gradient. The rows of a are in the order of CusImg2Col's columns."""

    rank = 4


@attributes
class UpdateThorGradient(Primitive):
    """G · gradient · A for block-diagonal G and A. The blocks of A are repeated for each block of G.

    `split_dim` only repeats the side of the blocks.
    """

    split_dim: NonNegativeInt = 1

    def kernel(self, g: Floats, gradient: Floats, a: Floats) -> Array:
        require_rank("g", g, 3)
        require_rank("gradient", gradient, 2)
        require_rank("a", a, 4)
        (height, width), tall, wide = gradient.shape, g.shape[-1], a.shape[-1]
        down, across = -(-height // tall), -(-width // wide)
        require_shape("g", g, [down, tall, tall])
        require_shape("a", a, [down, across, wide, wide])
        padded = np.pad(gradient, [(0, -height % tall), (0, -width % wide)])
        blocks = padded.reshape(down, tall, across, wide).swapaxes(1, 2)
        blocks = matmul(matmul(g[:, None], blocks), a)
        return blocks.swapaxes(1, 2).reshape(padded.shape)[:height, :width]

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        gradient = draw.floats(draw.shape(2, 2, min_side=2, max_side=5), -1, 1)
        down, across = ((side + 1) // 2 for side in gradient.shape)
        return Call(draw.floats((down, 2, 2), -1, 1), gradient, draw.floats((down, across, 2, 2), -1, 1), split_dim=2)
