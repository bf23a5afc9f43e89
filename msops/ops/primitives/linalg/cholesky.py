"""Cholesky factors, and their inverses, of a whole matrix or of the blocks along its diagonal.

Apart from Cholesky on a whole matrix these ran only on the GPU or Ascend. They are derived from upstream's source, and
were not compared with hardware. As there, a matrix that is not positive definite gives NaN.
"""

from typing import Literal

import numpy as np

from ....core.checks import NonNegativeInt
from ....core.operands import Array, Floats, require_rank, require_square
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw
from ....core.settings import differences, target

BLOCK = 128  # the side of the blocks that THOR inverts


def diagonal_blocks(matrix: Array, side: int) -> Array:
    """A short last block is completed with the identity."""
    require_rank("x", matrix, 2)
    side = min(side, len(matrix))
    blocks = np.tile(np.eye(side, dtype=matrix.dtype), (-(-len(matrix) // side), 1, 1))
    for block, start in zip(blocks, range(0, len(matrix), side)):
        part = matrix[start : start + side, start : start + side]
        block[: len(part), : len(part)] = part
    return blocks


def lower_factors(matrices: Array, inverted: bool) -> Array:
    """L with L · Lᵀ = the matrix, or L's inverse. Only the lower triangle is read."""
    from scipy.linalg import get_lapack_funcs

    factorise, invert = get_lapack_funcs(("potrf", "trtri"), [matrices])
    out = np.empty(matrices.shape, matrices.dtype)
    for index in np.ndindex(matrices.shape[:-2]):
        factor, failure = factorise(matrices[index], lower=True, clean=True)
        if failure:
            out[index] = np.nan
        else:
            out[index] = invert(factor, lower=True)[0] if inverted else factor
    return out


def sample_definite(draw: Draw, batch: tuple[int, ...] = ()) -> Array:
    root = draw.floats((*batch, *[draw.integer(1, 5)] * 2), -1, 1)
    return root @ root.swapaxes(-1, -2) + np.eye(root.shape[-1], dtype=root.dtype)


class Factorisation(Primitive, family=True):
    """CholeskyTrsm takes `lower` and `clean` too, as in 1.10, but its result does not depend on them."""

    def __init__(self, lower: bool | int | None = None, clean: bool = True, split_dim: NonNegativeInt = 0) -> None:
        if lower is not None and not isinstance(lower, bool):  # up to 1.5, `split_dim` was the only argument
            split_dim = lower
        self.lower = lower if isinstance(lower, bool) else bool(differences.CHOLESKY_IS_LOWER)
        self.clean, self.split_dim = clean, split_dim

    def blocks(self, x: Array) -> Array:
        require_square("x", x)
        return diagonal_blocks(x, self.split_dim) if self.split_dim else x


class CholeskyTrsm(Factorisation):
    """The inverse X of the lower factor, so that Xᵀ · X inverts x; with `split_dim`, that of each diagonal block."""

    def kernel(self, x: Floats) -> Array:
        return lower_factors(self.blocks(x), inverted=True)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        split_dim = draw.integer(0, 3)
        return Call(sample_definite(draw, () if split_dim else draw.shape(0, 1, 1, 2)), split_dim=split_dim)


class Cholesky(Factorisation):
    """The upper factor U with Uᵀ · U = x, or with `lower` its transpose. Without `clean` the other triangle is x's.

    Up to 1.5 it was the lower factor, and up to 1.0 CholeskyTrsm. Only code of that age set `split_dim`, so unless a
    release is chosen that argument brings back CholeskyTrsm's result.
    """

    def __init__(
        self,
        lower: bool | int | None = None,
        clean: bool = True,
        split_dim: NonNegativeInt = 0,
        *,
        upper: bool | None = None,
    ) -> None:
        super().__init__(lower if upper is None else not upper, clean, split_dim)

    def kernel(self, x: Floats) -> Array:
        x = self.blocks(x)
        if differences.CHOLESKY_INVERTS or (self.split_dim and not target.chosen_release()):
            return lower_factors(x, inverted=True)
        factor = lower_factors(x, inverted=False) + (0 if self.clean else np.triu(x, 1))
        return factor if self.lower else factor.swapaxes(-1, -2)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(sample_definite(draw), lower=draw.boolean(), clean=draw.boolean())


class CusCholeskyTrsm(Primitive):
    """For each whole diagonal block of 128, the inverse X of the upper factor, so that X · Xᵀ inverts the block."""

    def kernel(self, x: Floats) -> Array:
        require_square("x", x)
        blocks = diagonal_blocks(x.T, BLOCK)[: max(len(x) // BLOCK, 1)]
        return lower_factors(blocks, inverted=True).swapaxes(1, 2)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(sample_definite(draw))


@attributes
class DetTriangle(Primitive):
    """The determinant of a triangular matrix: lower if `fill_mode` is 0, and upper if it is 1."""

    fill_mode: Literal[0, 1] = 0

    def kernel(self, x: Floats) -> Array:
        require_square("x", x)
        if np.nan_to_num(np.tril(x, -1) if self.fill_mode else np.triu(x, 1)).any():
            raise RuntimeError(f"'x' must be {'upper' if self.fill_mode else 'lower'} triangular for this 'fill_mode'")
        return np.diagonal(x, 0, -2, -1).prod(-1)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, is_upper = sample_definite(draw, draw.shape(0, 1)), draw.integer(0, 1)
        return Call(np.triu(x) if is_upper else np.tril(x), fill_mode=is_upper)
