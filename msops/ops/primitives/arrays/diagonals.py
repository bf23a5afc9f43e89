"""Diagonals and triangles of matrices. Diagonal k lies k places above the main one."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from ....core.operands import Array, Axes, as_axes, require_min_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ..elementwise.comparison import kept_where

Alignment = Literal["RIGHT_LEFT", "LEFT_RIGHT", "LEFT_LEFT", "RIGHT_RIGHT"]


class Diag(Primitive, functions=["diag"]):
    """Zeros of shape x.shape + x.shape, with x[i] at [i, i]."""

    widens = False

    def kernel(self, x: Array) -> Array:
        require_min_rank("x", x, 1)
        return np.diag(x.ravel()).reshape(x.shape * 2)

    def grad(self, dout: Tensor) -> Tensor:
        return DiagPart()(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array(draw.shape(1, 2, 1, 3)))


class DiagPart(Primitive):
    """The inverse of `Diag`: x[i, i], where i runs over half of the axes."""

    widens = False

    def kernel(self, x: Array) -> Array:
        half = x.shape[: x.ndim // 2]
        if not half or x.shape != half * 2:
            raise ValueError("the two halves of the shape must be equal")
        return x[np.indices(half, sparse=True) * 2]

    def grad(self, dout: Tensor) -> Tensor:
        return op.diag(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array(draw.shape(1, 2, 1, 3) * 2))


def _diagonal_numbers(x: Array) -> Array:
    require_min_rank("x", x, 2)
    return np.arange(x.shape[-1]) - np.arange(x.shape[-2])[:, None]


@attributes
class Tril(Primitive):
    """Each matrix, with zeros above `diagonal`."""

    widens = False

    diagonal: int = 0

    def kernel(self, x: Array) -> Array:
        return kept_where(_diagonal_numbers(x) <= self.diagonal, x)

    def grad(self, dout: Tensor) -> Tensor:
        return self(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array(draw.shape(min_rank=2, min_side=1)), diagonal=draw.integer(-2, 2))


class Triu(Tril):
    """Each matrix, with zeros below `diagonal`."""

    def kernel(self, x: Array) -> Array:
        return kept_where(_diagonal_numbers(x) >= self.diagonal, x)


class MatrixBandPart(Primitive, functions=["matrix_band_part"]):
    """Keeps `lower` diagonals below the main one and `upper` above it. A negative count keeps all."""

    widens = False

    def kernel(self, x: Array, lower: int, upper: int) -> Array:
        k = _diagonal_numbers(x)
        return kept_where(((lower < 0) | (k >= -lower)) & ((upper < 0) | (k <= upper)), x)

    def grad(self, dout: Tensor, lower: int, upper: int) -> Tensor:
        return self(dout, lower, upper)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array(draw.shape(min_rank=2, min_side=1)), draw.integer(-1, 1), draw.integer(-1, 1))


@attributes
class FillDiagonal(Primitive):
    """A copy of x with `fill_value` on its diagonal, which with `wrap` starts again in a tall matrix."""

    widens = False

    fill_value: float
    wrap: bool = False

    def kernel(self, x: Array) -> Array:
        require_min_rank("x", x, 2)
        out = x.copy()
        np.fill_diagonal(out, self.fill_value, self.wrap)
        return out

    def grad(self, dout: Tensor) -> Tensor:
        return FillDiagonal(0, self.wrap)(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape(2, 2, 1, 5)), fill_value=draw.number(-2, 2), wrap=draw.boolean())


@attributes
class Band(Primitive, family=True):
    """Diagonals `k` = (lowest, highest), packed as rows from the highest down; a lone diagonal is just a vector.

    `align` says to which side the shorter ones are pushed: first those above the main diagonal, then those below.
    """

    widens = False

    align: Alignment = "RIGHT_LEFT"

    @staticmethod
    def bounds(k: Any) -> tuple[int, int]:
        k = as_axes(k)
        if len(k) not in (1, 2) or k[0] > k[-1]:
            raise ValueError(f"'k' must be a diagonal, or the lowest and the highest of a band, but is {k}")
        return k[0], k[-1]

    def places(self, k: Any, shape: Sequence[int]) -> tuple[Array, tuple[Any, ...]]:
        """Which packed entries exist, and the index of those in matrices of `shape`."""
        (lowest, highest), (height, width) = self.bounds(k), shape[-2:]
        if lowest <= -max(height, 1) or highest >= max(width, 1):
            raise ValueError(f"a matrix of shape {(height, width)} lacks some of diagonals {lowest} to {highest}")
        diagonals = np.arange(highest, lowest - 1, -1)[:, None]
        lengths = np.minimum(height + np.minimum(diagonals, 0), width - np.maximum(diagonals, 0))
        to_right = np.where(diagonals >= 0, self.align.startswith("RIGHT"), self.align.endswith("RIGHT"))
        steps = np.arange(lengths.max()) - to_right * (lengths.max() - lengths)
        exists = (steps >= 0) & (steps < lengths)
        rows, columns = steps + np.maximum(-diagonals, 0), steps + np.maximum(diagonals, 0)
        return exists[0] if lowest == highest else exists, (..., rows[exists], columns[exists])

    def with_band(self, x: Tensor, packed: Tensor, k: Any) -> Tensor:
        require_min_rank("x", x, 2)
        exists, index = self.places(k, x.shape)
        require_shape("diagonal", packed, x.shape[:-2] + exists.shape)
        return op.setitem(x, index, op.getitem(packed, (..., *np.nonzero(exists))))

    @classmethod
    def sample_band(cls, draw: Draw) -> tuple[Array, Array, Array, Any]:
        x = draw.floats(draw.shape(2, 3, 2, 3))
        align: Alignment = draw.choice("RIGHT_LEFT", "LEFT_RIGHT")
        k = np.array(sorted([draw.integer(-1, 1), draw.integer(-1, 1)]), np.int32)
        return x, draw.floats(x.shape[:-2] + cls(align).places(k, x.shape)[0].shape), k, align


def _filled(shape: Sequence[int], value: Tensor) -> Tensor:
    if value.size != 1:
        raise ValueError("'padding_value' must have one element")
    return op.BroadcastTo(tuple(shape))(op.reshape(value, ()))


class MatrixDiagV3(Band):
    """Matrices with the packed diagonals x, and `padding_value` elsewhere. A side of -1 is as short as can be."""

    constants = ("padding_value",)

    def compose(self, x: Tensor, k: Axes, num_rows: int, num_cols: int, padding_value: Tensor) -> Tensor:
        lowest, highest = self.bounds(k)
        packed_rank = 1 if lowest == highest else 2
        require_min_rank("x", x, packed_rank)
        least = x.shape[-1] - min(highest, 0), x.shape[-1] + max(lowest, 0)
        given = int(num_rows), int(num_cols)
        sides = [max(least)] * 2 if given == (-1, -1) else [n if n != -1 else m for n, m in zip(given, least)]
        return self.with_band(_filled([*x.shape[:-packed_rank], *sides], padding_value), x, k)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, packed, k, align = cls.sample_band(draw)
        return Call(packed, k, *(np.array(n, np.int32) for n in x.shape[-2:]), draw.floats(()), align=align)


class MatrixDiagPartV3(Band):
    """Diagonals k of each matrix, packed, with `padding_value` beside the shorter ones."""

    constants = ("padding_value",)

    def compose(self, x: Tensor, k: Axes, padding_value: Tensor) -> Tensor:
        require_min_rank("x", x, 2)
        exists, index = self.places(k, x.shape)
        packed = _filled(x.shape[:-2] + exists.shape, padding_value)
        return op.setitem(packed, (..., *np.nonzero(exists)), op.getitem(x, index))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, _, k, align = cls.sample_band(draw)
        return Call(x, k, draw.floats(()), align=align)


class MatrixSetDiagV3(Band):
    """A copy of x, with diagonals k replaced by the packed `diagonal`."""

    def compose(self, x: Tensor, diagonal: Tensor, k: Axes) -> Tensor:
        return self.with_band(x, diagonal, k)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, packed, k, align = cls.sample_band(draw)
        return Call(x, packed, k, align=align)


class Assisted(Primitive, family=True):
    """Ascend's forms, which are given identity matrices as `assist`."""

    constants = ("assist",)

    @staticmethod
    def sample_assist(draw: Draw, shape: tuple[int, ...]) -> Array:
        return np.broadcast_to(np.eye(*shape[-2:], dtype=draw.dtype()), shape)


class MatrixDiag(Assisted):
    """Matrices with the rows of x as their diagonals."""

    def compose(self, x: Tensor, assist: Tensor) -> Tensor:
        require_min_rank("assist", assist, x.ndim + 1)
        return op.expand_dims(x, -1) * assist

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(1, 2, 1))
        return Call(x, cls.sample_assist(draw, (*x.shape, x.shape[-1])))


class MatrixDiagPart(Assisted):
    """The main diagonal of each matrix."""

    def compose(self, x: Tensor, assist: Tensor) -> Tensor:
        require_shape("assist", assist, x.shape)
        return MatrixDiagPartV3()(x * assist, 0, Tensor(0, x.dtype))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(2, 3, 1))
        return Call(x, cls.sample_assist(draw, x.shape))


class MatrixSetDiag(Assisted):
    """A copy of x, with the main diagonal of each matrix replaced."""

    def compose(self, x: Tensor, diagonal: Tensor, assist: Tensor) -> Tensor:
        require_shape("assist", assist, x.shape)
        return op.select(assist != 0, MatrixSetDiagV3()(x, diagonal, 0), x)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, assist = MatrixDiagPart.sample(draw).inputs
        return Call(x, draw.floats((*x.shape[:-2], min(x.shape[-2:]))), assist)
