"""Polynomials, each a vector of coefficients with the highest power first."""

from typing import Any

from ..core.checks import NonNegativeInt, checked
from ..core.operands import require_rank
from ..core.registry import op
from ..core.tensor import Tensor
from ._arguments import as_tensor, floating, promoted, vector
from .joining import concatenate
from .padding import pad
from .products import convolve
from .ranges import arange

__all__ = ["polyadd", "polyder", "polyint", "polymul", "polysub", "polyval", "vander"]


def polyadd(a1: Any, a2: Any) -> Tensor:
    """The sum of two polynomials, whose coefficients start at the highest power."""
    shorter, longer = sorted(promoted(vector("a1", a1), vector("a2", a2)), key=len)
    return longer + pad(shorter, (len(longer) - len(shorter), 0))


def polysub(a1: Any, a2: Any) -> Tensor:
    """a1 − a2 for two polynomials, whose coefficients start at the highest power."""
    a1, a2 = promoted(a1, a2)
    return polyadd(a1, -a2)


def polymul(a1: Any, a2: Any) -> Tensor:
    """The product of two polynomials, whose coefficients start at the highest power."""
    return convolve(a1, a2)


def polyval(p: Any, x: Any) -> Tensor:
    """The polynomial at x, by Horner's rule."""
    p, x = map(floating, promoted(vector("p", p), x))
    out = op.zeros_like(x)
    for coefficient in p:
        out = out * x + coefficient
    return out


@checked
def polyder(p: Any, m: NonNegativeInt = 1) -> Tensor:
    """The m-th derivative."""
    p = vector("p", p)
    for _ in range(m):
        p = p[:-1] * arange(len(p) - 1, 0, -1)
    return p


@checked
def polyint(p: Any, m: NonNegativeInt = 1, k: Any = None) -> Tensor:
    """The m-th antiderivative. k is the constant of every integration, or of each in turn."""
    p, constants = vector("p", p), vector("k", 0 if k is None else k)
    if len(constants) != 1 and len(constants) < m:
        raise ValueError(f"For 'polyint', 'k' must hold 1 or {m} constants, but holds {len(constants)}")
    for turn in range(m):
        p = concatenate([floating(p) / arange(len(p), 0, -1), constants[turn % len(constants)]], None)
    return p


@checked
def vander(x: Any, N: NonNegativeInt | None = None, increasing: bool = False) -> Tensor:
    """A row for each value, of its first N powers. None or 0 gives a square matrix."""
    x = as_tensor(x)
    require_rank("x", x, 1)
    exponents = arange(N or len(x), dtype=x.dtype)
    return op.expand_dims(x, 1) ** (exponents if increasing else exponents[::-1])
