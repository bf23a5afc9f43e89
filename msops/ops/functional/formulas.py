"""Elementwise functions that are short formulas in primitives, or a primitive with its attributes as arguments."""

import math
from collections.abc import Callable
from typing import Any

from ...core.checks import checked, describe
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype

__all__ = [
    "approximate_equal",
    "deg2rad",
    "exp2",
    "frac",
    "isclose",
    "isreal",
    "ldexp",
    "log2",
    "log10",
    "logaddexp",
    "logaddexp2",
    "logit",
    "rad2deg",
    "remainder",
]


def _scaled(name: str, x: Tensor, factor: float) -> Tensor:
    if not isinstance(x, Tensor) or x.array.dtype.kind != "f":
        raise TypeError(f"For '{name}', 'x' must be a float tensor, but got {describe(x)}")
    return x * factor


def deg2rad(x: Tensor) -> Tensor:
    """x · π / 180."""
    return _scaled("deg2rad", x, math.pi / 180)


def rad2deg(x: Tensor) -> Tensor:
    """x · 180 / π."""
    return _scaled("rad2deg", x, 180 / math.pi)


def log2(x: Tensor) -> Tensor:
    """log(x) / log(2)."""
    return _scaled("log2", op.log(x), 1 / math.log(2))


def log10(x: Tensor) -> Tensor:
    """log(x) / log(10)."""
    return _scaled("log10", op.log(x), 1 / math.log(10))


def exp2(x: Tensor) -> Tensor:
    """2 to the power of x."""
    return op.pow(2.0, x)


def ldexp(x: Tensor, other: Tensor) -> Tensor:
    """x · 2 to the power `other`."""
    return op.mul(x, exp2(other))


def log_of_sum(x1: Tensor, x2: Tensor, power: Callable[..., Tensor], logarithm: Callable[..., Tensor]) -> Tensor:
    """logarithm(power(x1) + power(x2)). The larger exponent is taken out first, so that no power overflows."""
    top = op.stop_gradient(op.maximum(x1, x2))
    top = op.keep_where(op.isfinite(top), top)
    return logarithm(power(x1 - top) + power(x2 - top)) + top


@checked
def logaddexp(x1: Tensor, x2: Tensor) -> Tensor:
    """log(exp(x1) + exp(x2)), without overflow."""
    return log_of_sum(x1, x2, op.exp, op.log)


@checked
def logaddexp2(x1: Tensor, x2: Tensor) -> Tensor:
    """The same as `logaddexp`, to base 2."""
    return logaddexp(x1 * math.log(2), x2 * math.log(2)) / math.log(2)


def log_beta(a: Tensor, b: Tensor) -> Tensor:
    """log Γ(a) + log Γ(b) - log Γ(a + b). It works in float64, since for large arguments the terms nearly cancel."""
    wide_a, wide_b = op.cast(a, mstype.float64), op.cast(b, mstype.float64)
    return op.cast(op.lgamma(wide_a) + op.lgamma(wide_b) - op.lgamma(wide_a + wide_b), a.dtype)


def frac(x: Tensor) -> Tensor:
    """The fraction of x, with its sign."""
    return op.truncate_mod(x, 1)


def remainder(x: Any, y: Any) -> Tensor:
    """The remainder of x / y, with the sign of y."""
    return op.floor_mod(x, y)


def logit(x: Tensor, eps: float | None = None) -> Tensor:
    """log(x / (1 − x)). With `eps`, x is first clipped to [eps, 1 − eps]."""
    return op.Logit(-1.0 if eps is None else eps)(x)


def approximate_equal(x: Tensor, y: Tensor, tolerance: float = 1e-5) -> Tensor:
    """|x − y| < tolerance."""
    return op.ApproximateEqual(tolerance)(x, y)


def isclose(x1: Tensor, x2: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Tensor:
    """|x1 − x2| ≤ atol + rtol · |x2|."""
    return op.IsClose(rtol, atol, equal_nan)(x1, x2)


@checked
def isreal(x: Tensor) -> Tensor:
    """Whether the imaginary part is 0."""
    return op.Imag()(x + 0) == 0
