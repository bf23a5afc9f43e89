"""Roots, exponentials, logarithms and angles, element by element."""

import math
from typing import Any

from ..core.registry import op
from ..core.tensor import Tensor
from ..core.tensor import dtype as mstype
from ..ops.functional.formulas import log_of_sum
from ._arguments import as_tensor, at_least_float32, cast, floating
from ._ufuncs import Unary, binary, primitive, unary

__all__ = """
    arccos arccosh arcsin arcsinh arctan arctan2 arctanh cbrt cos cosh deg2rad exp exp2 expm1 hypot log log1p log2 log10
    logaddexp logaddexp2 rad2deg radians sin sinh sqrt tan tanh
""".split()  # noqa: SIM905


def _angle(value: Any) -> Tensor:
    """Bytes and bools become float16, and longer integers float32."""
    x = as_tensor(value)
    return cast(x, mstype.float16) if x.itemsize == 1 else floating(x)


def _trigonometric(name: str, meaning: str) -> Unary:
    return unary(primitive(name, meaning, name.replace("arc", "a")), _angle)


sin = _trigonometric("sin", "The sine of x, which is in radians.")
cos = _trigonometric("cos", "The cosine of x, which is in radians.")
tan = _trigonometric("tan", "sin(x) / cos(x).")
sinh = _trigonometric("sinh", "(exp(x) − exp(−x)) / 2.")
cosh = _trigonometric("cosh", "(exp(x) + exp(−x)) / 2.")
tanh = _trigonometric("tanh", "sinh(x) / cosh(x).")
arcsin = _trigonometric("arcsin", "The inverse sine, from −π/2 to π/2.")
arccos = _trigonometric("arccos", "The inverse cosine, from 0 to π.")
arctan = _trigonometric("arctan", "The inverse tangent, between −π/2 and π/2.")
arcsinh = _trigonometric("arcsinh", "log(x + √(x² + 1)).")
arccosh = _trigonometric("arccosh", "log(x + √(x² − 1)), of x from 1 up.")
arctanh = _trigonometric("arctanh", "log((1 + x) / (1 − x)) / 2.")
arctan2 = binary(primitive("arctan2", "The angle of the point (x2, x1), from −π to π.", "atan2"), _angle)
sqrt = unary(primitive("sqrt", "√x."))
exp = unary(primitive("exp", "e to the power of x."))
expm1 = unary(primitive("expm1", "exp(x) − 1, exact near 0."))
log = unary(primitive("log", "The natural logarithm."))
log1p = unary(primitive("log1p", "log(1 + x), exact near 0."))


@unary
def deg2rad(x: Tensor) -> Tensor:
    """x · π / 180."""
    return x * math.pi / 180


radians = deg2rad


@unary
def rad2deg(x: Tensor) -> Tensor:
    """x · 180 / π."""
    return x * 180.0 / math.pi


@binary
def hypot(x1: Tensor, x2: Tensor) -> Tensor:
    """√(x1² + x2²)."""
    return op.hypot(floating(x1), floating(x2))


@unary
def cbrt(x: Tensor) -> Tensor:
    """The real cube root, which has the sign of x."""
    wide = cast(x, mstype.float64)  # so that the root of a cube rounds to a whole number
    return cast(op.sign(wide) * op.abs(wide) ** (1 / 3), at_least_float32(x).dtype)


@unary
def exp2(x: Tensor) -> Tensor:
    """2 to the power of x."""
    return 2**x


def _logarithm(x: Tensor, base: float) -> Tensor:
    """Through float64, so that a power of the base gives a whole number."""
    return cast(op.log(cast(x, mstype.float64)) / math.log(base), floating(x).dtype)


@unary
def log2(x: Tensor) -> Tensor:
    """log(x) / log(2)."""
    return _logarithm(x, 2)


@unary
def log10(x: Tensor) -> Tensor:
    """log(x) / log(10)."""
    return _logarithm(x, 10)


@binary
def logaddexp(x1: Tensor, x2: Tensor) -> Tensor:
    """log(exp(x1) + exp(x2))."""
    return log_of_sum(floating(x1), floating(x2), exp, log)


@binary
def logaddexp2(x1: Tensor, x2: Tensor) -> Tensor:
    """log2(exp2(x1) + exp2(x2))."""
    return log_of_sum(floating(x1), floating(x2), exp2, log2)
