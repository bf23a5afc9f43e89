"""Comparisons, tests and connectives."""

import math
from typing import Any

import numpy as np

from ..core.checks import checked
from ..core.registry import op
from ..core.tensor import Tensor
from ..core.tensor import dtype as mstype
from ._arguments import Axis, as_tensor, axes_of, cast, common_shape, floating, promoted
from ._ufuncs import binary, primitive, unary

__all__ = """
    array_equal array_equiv equal greater greater_equal in1d isclose isfinite isin isinf isnan isneginf isposinf
    isscalar less less_equal logical_and logical_not logical_or logical_xor not_equal signbit sometrue
""".split()  # noqa: SIM905

equal = binary(primitive("equal", "x1 == x2."))
not_equal = binary(primitive("not_equal", "x1 != x2."))
less = binary(primitive("less", "x1 < x2."))
less_equal = binary(primitive("less_equal", "x1 <= x2.", "le"))
greater = binary(primitive("greater", "x1 > x2.", "gt"))
greater_equal = binary(primitive("greater_equal", "x1 >= x2.", "ge"))
logical_and = binary(primitive("logical_and", "Whether both are true."))
logical_or = binary(primitive("logical_or", "Whether at least one is true."))
logical_xor = binary(primitive("logical_xor", "Whether exactly one is true."))
isfinite = unary(primitive("isfinite", "Whether x is neither infinite nor NaN."))
isinf = unary(primitive("isinf", "Whether x is infinite, with either sign."))
isnan = unary(primitive("isnan", "Whether x is NaN."))


def logical_not(a: Any, dtype: Any = None) -> Tensor:
    """Whether a is false."""
    return cast(op.logical_not(as_tensor(a)), dtype)


def isposinf(x: Any) -> Tensor:
    """x == +∞."""
    return op.equal(floating(x), math.inf)


def isneginf(x: Any) -> Tensor:
    """x == −∞."""
    return op.equal(floating(x), -math.inf)


def signbit(x: Any, dtype: Any = None) -> Tensor:
    """x < 0. Unlike NumPy's, it is false for -0.0."""
    if dtype not in (None, mstype.bool_):
        raise TypeError(f"For 'signbit', 'dtype' can only be bool_, but got {dtype}")
    return less(x, 0)


def isscalar(element: Any) -> bool:
    """Whether it is a number or a string. No tensor is."""
    return isinstance(element, (int, float, str, np.generic))


@checked
def isclose(a: Any, b: Any, rtol: float | bool = 1e-05, atol: float | bool = 1e-08, equal_nan: bool = False) -> Tensor:
    """|a - b| ≤ atol + rtol · |b|. An infinity is close only to itself."""
    a, b = map(floating, promoted(a, b))
    near = op.logical_and(abs(a - b) <= atol + rtol * abs(b), op.isfinite(b))
    close = op.logical_or(near, a == b)
    return op.logical_or(close, op.logical_and(op.isnan(a), op.isnan(b))) if equal_nan else close


@checked
def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> Tensor:
    """Whether both have one shape and the same values."""
    a1, a2 = promoted(a1, a2)
    if a1.shape != a2.shape:
        return Tensor(False)
    same = op.logical_or(a1 == a2, op.logical_and(op.isnan(a1), op.isnan(a2))) if equal_nan else a1 == a2
    return op.ReduceAll()(same)


def array_equiv(a1: Any, a2: Any) -> Tensor:
    """Whether the two are equal after broadcasting."""
    a1, a2 = promoted(a1, a2)
    try:
        common_shape(a1.shape, a2.shape)
    except ValueError:
        return Tensor(False)
    return op.ReduceAll()(a1 == a2)


def isin(element: Any, test_elements: Any, invert: bool = False) -> Tensor:
    """Whether each element is among the others."""
    found = op.ReduceAny()(equal(op.expand_dims(as_tensor(element), -1), as_tensor(test_elements).ravel()), -1)
    return ~found if invert else found


def in1d(ar1: Any, ar2: Any, invert: bool = False) -> Tensor:
    """`isin`, flattened."""
    return isin(ar1, ar2, invert).ravel()


@checked
def sometrue(a: Any, axis: Axis = None, keepdims: bool | int = False) -> Tensor:
    """Whether any value along the axes is not zero."""
    a = as_tensor(a, mstype.bool_)
    return op.ReduceAny(bool(keepdims))(a, axes_of(axis, a.ndim))
