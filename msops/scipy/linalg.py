"""Dense linear algebra. Integers become float64.

The `overwrite_*`, `check_finite` and `turbo` arguments only mirror SciPy's signatures: they never had an effect.
"""

# ruff: noqa: ARG001

from typing import Any, Literal

import numpy as np

from ..core.checks import checked
from ..core.operands import require_rank, require_shape, require_square
from ..core.registry import op
from ..core.tensor import Tensor, wrap
from ..core.tensor.dtype import float64
from ..numpy.joining import concatenate
from .ops import LU, Cholesky, Eigh, SolveTriangular, row_order, transposed

__all__ = [
    *("block_diag", "cho_factor", "cho_solve", "cholesky", "det", "eigh", "inv"),
    *("lu", "lu_factor", "lu_solve", "solve_triangular"),
]


def floating(name: str, x: Tensor, kinds: str = "if") -> Tensor:
    if x.array.dtype.kind not in kinds or x.array.itemsize < 4:
        raise TypeError(f"'{name}' must have a signed dtype of 32 bits or more, but is {x.dtype}")
    return op.cast(x, float64) if x.array.dtype.kind == "i" else x


def _square(name: str, x: Tensor, kinds: str = "if") -> Tensor:
    x = floating(name, x, kinds)
    require_rank(name, x, 2)
    require_square(name, x)
    return x


def _system(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    matrix, side = _square("a", a), floating("b", b)
    require_rank("b", b, 1, 2)
    require_shape("b", b, (len(a), *b.shape[1:]))
    if a.dtype != b.dtype:
        raise TypeError(f"the matrix and 'b' must have one dtype, but are {a.dtype} and {b.dtype}")
    return matrix, side


def _refuse(**unsupported: object) -> None:
    for name, value in unsupported.items():
        if value is not None:
            raise ValueError(f"'{name}' must be None: MindSpore never implemented it")


def block_diag(*arrs: Tensor) -> Tensor:
    """A matrix with these along its diagonal, and zeros elsewhere. A vector counts as a row."""
    for block in arrs:
        require_rank("arrs", block, 0, 1, 2)
    blocks = [block if block.ndim == 2 else block.reshape(1, block.size) for block in arrs]
    if not blocks:
        return wrap(np.zeros((1, 0), np.float32))
    ends = np.cumsum([block.shape[1] for block in blocks]).tolist()
    rows = [op.Pad(((0, 0), (end - block.shape[1], ends[-1] - end)))(block) for block, end in zip(blocks, ends)]
    return concatenate(rows)


@checked
def solve_triangular(
    a: Tensor,
    b: Tensor,
    trans: Literal[0, 1, 2, "N", "T", "C"] = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    debug: object = None,
    check_finite: bool = True,
) -> Tensor:
    """The solution of a · x = b for a triangular a, or with `trans` of aᵀ · x = b."""
    _refuse(debug=debug)
    return SolveTriangular(lower, unit_diagonal, "N" if trans in (0, "N") else "T")(*_system(a, b))


@checked
def inv(a: Tensor, overwrite_a: bool = False, check_finite: bool = True) -> Tensor:
    """The inverse of a matrix."""
    return op.MatrixInverse()(_square("a", a))


@checked
def det(a: Tensor, overwrite_a: bool = False, check_finite: bool = True) -> Tensor:
    """The determinant of a matrix."""
    return op.matrix_determinant(_square("a", a))


@checked
def cholesky(a: Tensor, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True) -> Tensor:
    """U with Uᵀ · U = a, or if `lower` its transpose. Either way it is a's lower triangle that is read."""
    factor = Cholesky()(_square("a", a))
    return factor if lower else transposed(factor)


@checked
def cho_factor(
    a: Tensor, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Tensor, bool]:
    """What `cho_solve` takes: the Cholesky factor, whose other triangle is not cleared, and `lower`."""
    factor = Cholesky(clean=False)(_square("a", a))
    return factor if lower else transposed(factor), lower


@checked
def cho_solve(c_and_lower: Any, b: Tensor, overwrite_b: bool = False, check_finite: bool = True) -> Tensor:
    """The solution of a · x = b, given `cho_factor(a)`."""
    factor, lower = c_and_lower
    halfway = solve_triangular(factor, b, "N" if lower else "T", lower)
    return solve_triangular(floating("c", factor), halfway, "T" if lower else "N", lower)


@checked
def eigh(
    a: Tensor,
    b: object = None,
    lower: bool = True,
    eigvals_only: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    turbo: bool = True,
    eigvals: object = None,
    type: int = 1,
    check_finite: bool = True,
) -> Tensor | tuple[Tensor, Tensor]:
    """The rising eigenvalues of a Hermitian matrix and, unless `eigvals_only`, its eigenvectors as columns."""
    _refuse(b=b, eigvals=eigvals)
    return Eigh(not eigvals_only, lower)(_square("a", a, "ifc"))


@checked
def lu_factor(a: Tensor, overwrite_a: bool = False, check_finite: bool = True) -> tuple[Tensor, Tensor]:
    """What `lu_solve` takes: L and U in one matrix, and the row with which each row was swapped."""
    return LU()(_square("a", a))[:2]


@checked
def lu(a: Tensor, permute_l: bool = False, overwrite_a: bool = False, check_finite: bool = True) -> tuple[Tensor, ...]:
    """P, L and U with P · L · U = a; if `permute_l`, P · L and U."""
    a = floating("a", a)
    require_rank("a", a, 2)
    packed, pivots, permutation = LU()(a)
    swaps, lower, upper = op.LuUnpack()(packed, pivots + 1)
    return (op.MatMul()(swaps, lower), upper) if permute_l else (permutation, lower, upper)


@checked
def lu_solve(
    lu_and_piv: Any, b: Tensor, trans: Literal[0, 1, 2] = 0, overwrite_b: bool = False, check_finite: bool = True
) -> Tensor:
    """The solution of a · x = b, or with `trans` of aᵀ · x = b, given `lu_factor(a)`."""
    packed, pivots = lu_and_piv
    packed, b = _system(packed, b)
    require_shape("pivots", pivots, (len(b),))
    order = row_order(pivots.frozen(), len(b))
    if trans:
        return SolveTriangular(True, True, "T")(packed, SolveTriangular(trans="T")(packed, b))[wrap(order.argsort())]
    return SolveTriangular()(packed, SolveTriangular(True, True)(packed, b[wrap(order)]))
