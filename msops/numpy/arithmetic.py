"""Elementwise arithmetic, signs and rounding. As with the primitives, integers mostly stay integers."""

from typing import Any

from ..core.checks import checked
from ..core.registry import op
from ..core.tensor import Tensor
from ..core.tensor import dtype as mstype
from ._arguments import as_tensor, at_least_float32, cast, floating, promoted
from ._ufuncs import Function, binary, primitive, unary

__all__ = """
    abs absolute add around bitwise_and bitwise_not bitwise_or bitwise_xor ceil clip copysign divide divmod divmod_ fabs
    fix float_power floor floor_divide fmod gcd heaviside invert lcm maximum minimum mod multiply negative positive
    power reciprocal remainder rint round sign square subtract true_divide trunc
""".split()  # noqa: SIM905

add = binary(primitive("add", "x1 + x2."))
subtract = binary(primitive("subtract", "x1 − x2.", "sub"))
multiply = binary(primitive("multiply", "x1 · x2.", "mul"))
divide = true_divide = binary(primitive("divide", "x1 / x2, in floats.", "div"), floating)
floor_divide = binary(primitive("floor_divide", "x1 / x2, rounded down.", "floor_div"))
remainder = mod = binary(primitive("remainder", "The remainder of x1 / x2, with the sign of x2.", "floor_mod"))
power = binary(primitive("power", "x1 to the power of x2.", "pow"))
float_power = binary(primitive("float_power", "x1 to the power of x2, in at least float32.", "pow"), at_least_float32)
square = unary(primitive("square", "x²."))
sign = unary(primitive("sign", "−1, 0 or 1, as x is negative, zero or positive."))
floor = unary(primitive("floor", "The largest whole number that is not above x."))
ceil = unary(primitive("ceil", "The smallest whole number that is not below x."), at_least_float32)
rint = unary(primitive("rint", "The nearest whole number; of two, the even one.", "round"))
bitwise_and = binary(primitive("bitwise_and", "x1 & x2, bit by bit."))
bitwise_or = binary(primitive("bitwise_or", "x1 | x2, bit by bit."))
bitwise_xor = binary(primitive("bitwise_xor", "x1 ^ x2, bit by bit."))
invert = bitwise_not = unary(primitive("invert", "~x: every bit flipped."))


def positive(a: Any, dtype: Any = None) -> Tensor:
    """+a, as a new tensor."""
    return cast(op.identity(as_tensor(a)), dtype)


def negative(a: Any, dtype: Any = None) -> Tensor:
    """−a."""
    return cast(-as_tensor(a), dtype)


@unary
def absolute(x: Tensor) -> Tensor:
    """|x|."""
    return x if x.dtype is mstype.bool_ else op.abs(x)


@unary
def reciprocal(x: Tensor) -> Tensor:
    """1 / x."""
    return 1 / x


@binary
def heaviside(x1: Tensor, x2: Tensor) -> Tensor:
    """0 where x1 is negative, 1 where it is positive, and x2 elsewhere."""
    return op.select(x1 > 0, 1, op.select(x1 < 0, 0, x2))


def copysign(x1: Any, x2: Any, dtype: Any = None) -> Tensor:
    """The size of x1, negative where x2 is below 0."""
    size = op.abs(as_tensor(x1))
    return cast(op.select(as_tensor(x2) < 0, -size, size), dtype)


@binary
def fmod(x1: Tensor, x2: Tensor) -> Tensor:
    """The remainder with the sign of x1."""
    return x1 % op.select(x1 < 0, -op.abs(x2), op.abs(x2))


def divmod(x1: Any, x2: Any, dtype: Any = None) -> tuple[Tensor, Tensor]:
    """`floor_divide` and `remainder`, as a pair."""
    return floor_divide(x1, x2, dtype), remainder(x1, x2, dtype)


def _whole(x: Tensor) -> Tensor:
    whole = cast(x, mstype.int64)
    if (whole.frozen() != x.frozen()).any():
        raise ValueError("only whole numbers have common divisors and multiples")
    return whole


@binary
def gcd(x1: Tensor, x2: Tensor) -> Tensor:
    """The greatest common divisor. Whole floats will do."""
    return cast(op.gcd(_whole(x1), _whole(x2)), x1.dtype)


@binary
def lcm(x1: Tensor, x2: Tensor) -> Tensor:
    """The least common multiple. Whole floats will do."""
    return cast(op.lcm(_whole(x1), _whole(x2)), x1.dtype)


def _extremum(better: Function, x1: Tensor, x2: Tensor, dtype: Any) -> Tensor:
    """A lone number does not change the dtype of a tensor with axes."""
    with_axes = [x for x in (x1, x2) if x.ndim]
    return cast(better(*promoted(x1, x2)), dtype or (with_axes[0].dtype if len(with_axes) == 1 else None))


def maximum(x1: Any, x2: Any, dtype: Any = None) -> Tensor:
    """The larger of x1 and x2, element by element."""
    return _extremum(op.maximum, as_tensor(x1), as_tensor(x2), dtype)


def minimum(x1: Any, x2: Any, dtype: Any = None) -> Tensor:
    """The smaller of x1 and x2, element by element."""
    return _extremum(op.minimum, as_tensor(x1), as_tensor(x2), dtype)


def clip(x: Any, xmin: Any, xmax: Any, dtype: Any = None) -> Tensor:
    """minimum(maximum(x, xmin), xmax). One bound may be None."""
    if xmin is None and xmax is None:
        raise ValueError("For 'clip', at least one bound must not be None")
    raised = x if xmin is None else maximum(x, xmin, dtype)
    return raised if xmax is None else minimum(raised, xmax, dtype)


def fix(x: Any) -> Tensor:
    """Round towards zero."""
    x = floating(x)
    return op.select(x < 0, op.ceil(x), op.floor(x))


def trunc(x: Any, dtype: Any = None) -> Tensor:
    """Round towards zero."""
    return cast(fix(x), dtype)


@checked
def around(a: Any, decimals: int = 0) -> Tensor:
    """Round to so many decimals, a half to the even neighbour."""
    a, scale = as_tensor(a), 10.0 ** max(decimals, -decimals)
    if decimals < 0:
        return cast(op.round(cast(a, mstype.float64) / scale) * scale, a.dtype)
    return op.round(a * scale) / scale if a.dtype in mstype.float_type else op.round(a)


abs = fabs = absolute
round, divmod_ = around, divmod
