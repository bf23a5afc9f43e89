"""The primitives of `mindspore.scipy`. Matrices are the last two axes; the others are a batch.

They were never part of `ops`, where two of their names mean something else, so `family` keeps them out of the registry.
"""

from typing import Literal

import numpy as np
import scipy.linalg

from ..core.operands import Array, Bools, Floats, Inexact, Ints, require_min_rank, require_rank, require_square
from ..core.primitive import Primitive, attributes
from ..core.registry import op
from ..core.tensor import Tensor, wrap
from ..ops.primitives.linalg.cholesky import lower_factors

__all__ = ["LU", "Cholesky", "Eig", "Eigh", "LinearSumAssignment", "SolveTriangular"]


def transposed(x: Tensor) -> Tensor:
    return x.swapaxes(-1, -2)


def _product(a: Tensor, b: Tensor) -> Tensor:
    return op.BatchMatMul()(a, b)


def _triangle(x: Tensor, lower: bool, diagonal: float) -> Tensor:
    """One triangle of x, with the diagonal scaled."""
    weights = np.tri(x.shape[-1], k=-1) + diagonal * np.eye(x.shape[-1])
    return x * wrap((weights if lower else weights.T).astype(x.array.dtype))


@attributes
class SolveTriangular(Primitive, family=True):
    """The solution of a · out = b, or unless `trans` is "N" of aᵀ · out = b. Only one triangle of a is read."""

    lower: bool = False
    unit_diagonal: bool = False
    trans: Literal["N", "T", "C"] = "N"

    def kernel(self, a: Floats, b: Floats) -> Array:
        require_square("a", a)
        if a.shape[:-1] not in (b.shape, b.shape[:-1]):
            raise ValueError(f"'b' must hold a vector or a matrix of {a.shape[-1]} rows for each matrix of 'a'")
        out = np.empty(b.shape, b.dtype)
        for index in np.ndindex(a.shape[:-2]):
            try:
                out[index] = scipy.linalg.solve_triangular(
                    a[index], b[index], self.trans, self.lower, self.unit_diagonal, check_finite=False
                )
            except np.linalg.LinAlgError:
                out[index] = np.nan  # MindSpore divided by the zero
        return out

    def grad(self, dout: Tensor, a: Tensor, out: Tensor) -> tuple[Tensor, Tensor]:
        db = SolveTriangular(self.lower, self.unit_diagonal, "T" if self.trans == "N" else "N")(a, dout)
        columns = (*a.shape[:-1], -1)
        da = -_product(db.reshape(columns), transposed(out.reshape(columns)))
        return _triangle(da if self.trans == "N" else transposed(da), self.lower, not self.unit_diagonal), db


@attributes
class Cholesky(Primitive, family=True):
    """The lower factor L with L · Lᵀ = a. Without `clean` the upper triangle is a's. The gradient is symmetric."""

    clean: bool = True

    def kernel(self, a: Floats) -> Array:
        require_square("a", a)
        return lower_factors(a, inverted=False) + (0 if self.clean else np.triu(a, 1))

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        factor, solve = _triangle(out, True, 1), SolveTriangular(lower=True, trans="T")
        middle = _triangle(_product(transposed(factor), dout), True, 0.5)
        half = solve(factor, transposed(solve(factor, middle)))
        return (half + transposed(half)) / 2


@attributes
class Eigh(Primitive, family=True):
    """The rising eigenvalues of a Hermitian matrix, of which one triangle is read, and its eigenvectors as columns."""

    compute_eigenvectors: bool = True
    lower: bool = True

    def kernel(self, a: Inexact) -> Array | tuple[Array, Array]:
        require_square("a", a)
        values, vectors = np.linalg.eigh(a, "L" if self.lower else "U")
        return (values.astype(a.dtype), vectors) if self.compute_eigenvectors else values.astype(a.dtype)

    def grad(self, dout: Tensor | tuple[Tensor, Tensor], a: Tensor) -> Tensor:
        if a.array.dtype.kind == "c":
            raise TypeError("Eigh has no gradient for a complex matrix")
        values, vectors = Eigh(True, self.lower)(a)
        dvalues, dvectors = (dout, None) if isinstance(dout, Tensor) else dout
        middle = op.expand_dims(dvalues, -1) * wrap(np.eye(a.shape[-1], dtype=a.array.dtype))
        if dvectors is not None:
            gaps = op.expand_dims(values, -2) - op.expand_dims(values, -1)
            is_tie = wrap((gaps.frozen() == 0).astype(a.array.dtype))  # equal eigenvalues add nothing, rather than NaN
            middle += (1 - is_tie) / (gaps + is_tie) * _product(transposed(vectors), dvectors)
        da = _product(vectors, _product(middle, transposed(vectors)))
        return _triangle(da + transposed(da), self.lower, 0.5)


@attributes
class Eig(Primitive, family=True):
    """The complex eigenvalues of any square matrix, and if `compute_v` its eigenvectors as columns."""

    own_dtype = True

    compute_v: bool = True

    def kernel(self, a: Inexact) -> Array | tuple[Array, Array]:
        require_square("a", a)
        values, vectors = (x.astype(np.result_type(a, np.complex64)) for x in np.linalg.eig(a))
        return (values, vectors) if self.compute_v else values


def row_order(pivots: np.ndarray, rows: int) -> np.ndarray:
    """The order of the rows once row i has been swapped with row `pivots[i]`, for each i in turn."""
    order = np.arange(rows)
    for row, other in enumerate(pivots):
        order[[row, other]] = order[[other, row]]
    return order


class LU(Primitive, family=True):
    """a = P · L · U, as L and U in one matrix, the row with which each row was swapped, and P."""

    outputs = ("lu", "pivots", "permutation")

    def kernel(self, a: Floats) -> tuple[Array, Array, Array]:
        require_min_rank("a", a, 2)
        *batch, rows, columns = a.shape
        packed, pivots = np.empty(a.shape, a.dtype), np.empty((*batch, min(rows, columns)), np.int32)
        permutation = np.zeros((*batch, rows, rows), np.int32)
        for index in np.ndindex(*batch):
            packed[index], pivots[index], _ = scipy.linalg.get_lapack_funcs("getrf", [a])(a[index])
            permutation[index][row_order(pivots[index], rows), np.arange(rows)] = 1
        return packed, pivots, permutation


class LinearSumAssignment(Primitive, family=True):
    """The rows and the columns of the cheapest matching among the first `dimension_limit` columns, padded with -1."""

    outputs = ("rows", "columns")
    blocks_gradient = True

    def kernel(self, cost_matrix: Floats, dimension_limit: Ints, maximize: Bools) -> tuple[Array, Array]:
        from scipy.optimize import linear_sum_assignment

        require_rank("cost_matrix", cost_matrix, 2, 3)
        costs = cost_matrix.reshape(-1, *cost_matrix.shape[-2:]) if cost_matrix.ndim == 3 else cost_matrix[None]
        if (dimension_limit < 0).any():
            raise ValueError(f"'dimension_limit' must be 0 or more, but is {dimension_limit}")
        out = np.full((2, len(costs), min(costs.shape[1:])), -1, np.int64)
        for number, limit in enumerate(np.broadcast_to(dimension_limit, len(costs))):
            pairs = linear_sum_assignment(costs[number, :, :limit], bool(maximize))
            out[:, number, : len(pairs[0])] = pairs
        return out[0], out[1]
