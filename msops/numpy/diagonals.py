"""Diagonals and triangles of matrices, and their indices."""

import math
from typing import Any

import numpy as np

from ..core.checks import NonNegativeInt, checked
from ..core.operands import require_min_rank, require_rank
from ..core.registry import op
from ..core.tensor import Tensor, wrap
from ..core.tensor import dtype as mstype
from ._arguments import as_tensor, rearranged
from .ranges import arange

__all__ = """
    diag diag_indices diagflat diagonal trace tril tril_indices tril_indices_from triu triu_indices triu_indices_from
""".split()  # noqa: SIM905

Number = float | bool


def diagonal(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """The elements [i, i + offset] over two axes, which give way to a last one."""
    return as_tensor(a).diagonal(offset, axis1, axis2)


def trace(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None) -> Tensor:
    """The sum of `diagonal`."""
    return as_tensor(a).trace(offset, axis1, axis2, dtype)


@checked
def diagflat(v: Any, k: int = 0) -> Tensor:
    """A square matrix with the values on the diagonal that lies k above the main one."""
    return rearranged(np.diagflat, as_tensor(v), k)


def diag(v: Any, k: int = 0) -> Tensor:
    """A matrix from a vector, or a diagonal from a matrix."""
    v = as_tensor(v)
    require_rank("v", v, 1, 2)
    return diagflat(v, k) if v.ndim == 1 else diagonal(v, k)


def _triangle(function: Any, m: Tensor, k: int) -> Tensor:
    require_min_rank("m", m, 1)
    return op.select(wrap(function(np.ones(m.shape[-2:], bool), k)), m, op.zeros((), m.dtype))


@checked
def tril(m: Any, k: int = 0) -> Tensor:
    """Zeros above the diagonal that lies k above the main one."""
    return _triangle(np.tril, as_tensor(m), k)


@checked
def triu(m: Any, k: int = 0) -> Tensor:
    """Zeros below the diagonal that lies k above the main one."""
    return _triangle(np.triu, as_tensor(m), k)


@checked
def diag_indices(n: NonNegativeInt, ndim: NonNegativeInt = 2) -> tuple[Tensor, ...]:
    """The indices of the main diagonal, for `ndim` axes of length n."""
    return tuple(arange(n) for _ in range(ndim))


def _heights(n: Number, m: Number | None) -> np.ndarray:
    """How far each element of an n × m matrix lies above the main diagonal."""
    return np.arange(math.ceil(n if m is None else m)) - np.arange(math.ceil(n))[:, None]


def _places(mask: np.ndarray) -> tuple[Tensor, ...]:
    return tuple(Tensor(coordinates, mstype.int32) for coordinates in mask.nonzero())


@checked
def tril_indices(n: Number, k: Number = 0, m: Number | None = None) -> tuple[Tensor, ...]:
    """The rows and the columns of what `tril` keeps of an n × m matrix."""
    return _places(_heights(n, m) <= k)


@checked
def triu_indices(n: Number, k: Number = 0, m: Number | None = None) -> tuple[Tensor, ...]:
    """The rows and the columns of what `triu` keeps of an n × m matrix."""
    return _places(_heights(n, m) >= k)


def _sides(arr: Any) -> tuple[int, ...]:
    arr = as_tensor(arr)
    require_rank("arr", arr, 2)
    return arr.shape


def tril_indices_from(arr: Any, k: Number = 0) -> tuple[Tensor, ...]:
    """The rows and columns of a matrix's elements on and below diagonal k."""
    rows, columns = _sides(arr)
    return tril_indices(rows, k, columns)


def triu_indices_from(arr: Any, k: Number = 0) -> tuple[Tensor, ...]:
    """The rows and columns of a matrix's elements on and above diagonal k."""
    rows, columns = _sides(arr)
    return triu_indices(rows, k, columns)
