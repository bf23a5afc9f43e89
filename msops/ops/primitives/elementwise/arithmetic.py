"""Arithmetic on two operands, and sums of many."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from ....core.operands import Array, Floats, FloatTensor, Inexact, Numbers, NumberTensor, Reals, require_shape
from ....core.primitive import Primitive
from ....core.registry import op
from ....core.sampling import ANYWHERE, Bounds, Call, Draw
from ....core.settings import differences
from ....core.tensor import Tensor
from ....core.tensor.promotion import SCALARS
from ._base import Binary


class Add(Binary, aliases=["TensorAdd", "AddV2"], functions=["add", "tensor_add"]):
    """x + y."""

    function = np.add

    def grad(self, dout: Tensor) -> tuple[Tensor, Tensor]:
        return dout, dout


class Sub(Binary, functions=["sub", "tensor_sub"]):
    """x - y."""

    function = np.subtract

    def grad_x(self, dout: Tensor) -> Tensor:
        return dout

    def grad_y(self, dout: Tensor) -> Tensor:
        return -dout


class Mul(Binary, functions=["mul", "tensor_mul"]):
    """x · y. For bools, their conjunction."""

    function = np.multiply

    def kernel(self, x: Array, y: Array) -> Array:
        return x * y

    def grad_x(self, dout: Tensor, y: Tensor) -> Tensor:
        return dout * y

    def grad_y(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout * x


class Division(Binary, family=True):
    @classmethod
    def sample(cls, draw: Draw) -> Call:
        dividend, divisor = draw.broadcastable()
        x = draw.numbers(dividend)
        may_be_zero = draw.wide and x.dtype.kind == "f" and draw.choice(False, False, True)
        return Call(x, draw.numbers(divisor) if may_be_zero else draw.nonzero(divisor))


def _saturated(quotient: Array, x: Array, y: Array) -> Array:
    """An integer divided by zero is the largest or smallest of its type, or 0 for 0 / 0."""
    if x.dtype.kind not in "iu" or y.all():
        return quotient
    limits = np.iinfo(x.dtype)
    return np.select([y != 0, x > 0, x < 0], [quotient, *np.array([limits.max, limits.min], x.dtype)]).astype(x.dtype)


class RealDiv(Division, functions=["div", "tensor_div"]):
    """x / y. Integers stay integers, rounded towards zero."""

    def kernel(self, x: Numbers, y: Numbers) -> Array:
        return _saturated((x - np.fmod(x, y)) // y, x, y) if x.dtype.kind in "iu" else x / y

    def grad_x(self, dout: Tensor, y: Tensor) -> Tensor:
        return dout / y

    def grad_y(self, dout: Tensor, y: Tensor, out: Tensor) -> Tensor:
        return -(dout / y) * out


class Div(RealDiv):
    """RealDiv, except that Ascend rounded integers down."""

    def kernel(self, x: Numbers, y: Numbers) -> Array:
        if x.dtype.kind in "iu" and differences.INTEGER_DIV_FLOORS:
            return _saturated(x // y, x, y)
        return super().kernel(x, y)


class TruncateDiv(RealDiv, functions=["truncate_div"]):
    """RealDiv without a gradient. Despite the name, floats keep their fraction, as they did in MindSpore."""

    blocks_gradient = True


class DivNoNan(RealDiv):
    """x / y, and 0 where y is 0."""

    def kernel(self, x: Numbers, y: Numbers) -> Array:
        return np.where(y == 0, x.dtype.type(0), super().kernel(x, y))

    def grad_x(self, dout: Tensor, y: Tensor) -> Tensor:
        return self(dout, y)

    def grad_y(self, dout: Tensor, y: Tensor, out: Tensor) -> Tensor:
        return -self(dout, y) * out


class MulNoNan(Binary):
    """x · y, and 0 where y is 0, even if x is infinite or NaN."""

    def kernel(self, x: Numbers, y: Numbers) -> Array:
        return np.where(y == 0, y, x * y)

    def grad_x(self, dout: Tensor, y: Tensor) -> Tensor:
        return self(dout, y)

    def grad_y(self, dout: Tensor, x: Tensor) -> Tensor:
        return self(x, dout)


class FloorDiv(Division, functions=["floor_div", "floordiv", "tensor_floordiv"]):
    """floor(x / y)."""

    blocks_gradient = True

    def kernel(self, x: Numbers, y: Numbers) -> Array:
        return _saturated(x // y, x, y) if x.dtype.kind in "iu" else np.floor(x / y)


class FloorMod(Division, functions=["floor_mod", "floormod", "tensor_mod"]):
    """The remainder of x / y, with the sign of y."""

    function: np.ufunc = np.mod

    def grad_x(self, dout: Tensor) -> Tensor:
        return dout

    def grad_y(self, dout: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return -dout * (x // y)


class TruncateMod(Division, functions=["truncate_mod"]):
    """The remainder of x / y, with the sign of x. As in MindSpore, the slope in y is -TruncateDiv(x, y)."""

    function = np.fmod
    surrogate_gradient = True

    def grad_x(self, dout: Tensor) -> Tensor:
        return dout

    def grad_y(self, dout: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return -dout * op.truncate_div(x, y)


class Mod(FloorMod):
    """The remainder of x / y, with the sign of x. MindSpore gave it the gradient of FloorMod, and so does msops."""

    function = np.fmod
    surrogate_gradient = True


class Pow(Binary, functions=["pow", "pows", "tensor_pow"]):
    """x to the power y. For integers a negative power is rounded towards zero."""

    def kernel(self, x: Numbers, y: Numbers) -> Array:
        if x.dtype.kind == "i":
            return np.where((y < 0) & (abs(x) != 1), 0, x ** abs(y)).astype(x.dtype)
        return x * x if y.ndim == 0 and y == 2 else x**y

    def grad_x(self, dout: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return dout * y * x ** (y - 1)

    def grad_y(self, dout: Tensor, x: Tensor, out: Tensor) -> Tensor:
        return dout * out * op.log(op.select(x > 0, x, op.ones_like(x)))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        base, exponent = draw.broadcastable()
        if draw.dtype("iufc").kind in "iu":  # a negative power of 0 has no integer to stand for it
            return Call(draw.numbers(base, 1, 3, (1, 9)), draw.numbers(exponent, -3, 3))
        x, y = draw.numbers(base, 0.5, 3, ANYWHERE), draw.numbers(exponent)
        # As in MindSpore, the slope of x⁰ at 0 is 0 · ∞, and so is the curvature of x¹.
        return Call(np.where(x == 0, x.dtype.type(1), x) if np.isin(y, (0, 1)).any() else x, y)


class Maximum(Binary, functions=["maximum"]):
    """The larger of x and y. At a tie, the release and the device decide which gets the gradient."""

    function = np.maximum

    def grad_x(self, dout: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return op.keep_where(x > y if differences.MAXIMUM_TIES_TO_SECOND else x >= y, dout)

    def grad_y(self, dout: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return op.keep_where(x <= y if differences.MAXIMUM_TIES_TO_SECOND else x < y, dout)


class Minimum(Binary, functions=["minimum"]):
    """The smaller of x and y. At a tie, the release and the device decide which gets the gradient."""

    function = np.minimum

    def grad_x(self, dout: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return op.keep_where(x < y if differences.MINIMUM_TIES_TO_SECOND else x <= y, dout)

    def grad_y(self, dout: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return op.keep_where(x >= y if differences.MINIMUM_TIES_TO_SECOND else x > y, dout)


class SquaredDifference(Binary):
    """(x - y)²."""

    widens = False  # a float16 difference was rounded before it was squared

    def kernel(self, x: Numbers, y: Numbers) -> Array:
        return np.square(x - y)

    def grad(self, dout: Tensor, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        dx = dout * (x - y) * 2
        return dx, -dx


class FloatBinary(Binary, family=True):
    domain: Bounds = (None, None)  # of samples of y

    def kernel(self, x: Floats, y: Floats) -> Array:
        return type(self).function(x, y)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        first, second = draw.broadcastable()
        return Call(draw.floats(first), draw.floats(second, *cls.domain, reach=ANYWHERE))


class Xdivy(FloatBinary, functions=["xdivy"]):
    """x / y, and 0 where x is 0. There the gradient of x is 0 too."""

    domain = (0.5, 3)
    surrogate_gradient = True

    def kernel(self, x: Inexact, y: Inexact) -> Array:
        return np.where(x == 0, x, x / y)

    def grad_x(self, dout: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return dout * self(op.cast(x != 0, x.dtype), y)

    def grad_y(self, dout: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return dout * self(-x, y * y)


class Xlogy(Xdivy, functions=["xlogy"]):
    """x · log y, and 0 where x is 0. There the gradient of x is 0 too."""

    def kernel(self, x: Inexact, y: Inexact) -> Array:
        return np.where(x == 0, x, x * np.log(y))

    def grad_y(self, dout: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return dout * op.xdivy(x, y)


class Heaviside(Binary, functions=["heaviside"]):
    """0 where x is negative, 1 where it is positive, and y where it is 0."""

    def kernel(self, x: Reals, y: Reals) -> Array:
        return np.where(x == 0, y, x > 0)

    def grad_y(self, dout: Tensor, x: Tensor) -> Tensor:
        return op.keep_where(x == 0, dout)


class NextAfter(FloatBinary):
    """The float that follows x in the direction of y."""

    function = np.nextafter
    widens = False

    def grad_x(self, dout: Tensor) -> Tensor:
        return dout


class Ternary(Primitive, family=True):
    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(
            *(draw.floats(shape, 0.5, 3, ANYWHERE) for shape in draw.broadcastable(len(cls.signature().inputs)))
        )


class Lerp(Ternary, functions=["lerp"]):
    """start + weight · (end - start). The weight may be a Python number."""

    promotes = ("start", "end", "weight")

    def compose(self, start: FloatTensor, end: FloatTensor, weight: FloatTensor) -> Tensor:
        return start + weight * (end - start)


def _factor(value: Tensor, x: Tensor) -> Tensor:
    if value.array.dtype.kind == "f" and x.array.dtype.kind in "iu" and (value.frozen() % 1).any():
        raise TypeError(f"'value' must be whole, since the other inputs are {x.dtype}")
    return op.cast(value, x.dtype)


class Addcmul(Ternary, functions=["addcmul"]):
    """input_data + value · x1 · x2."""

    mixes = ("value",)

    def compose(self, input_data: NumberTensor, x1: NumberTensor, x2: NumberTensor, value: NumberTensor) -> Tensor:
        return input_data + _factor(value, x1) * x1 * x2


class Addcdiv(Addcmul, functions=["addcdiv"]):
    """input_data + value · x1 / x2."""

    def compose(self, input_data: FloatTensor, x1: FloatTensor, x2: FloatTensor, value: NumberTensor) -> Tensor:
        return input_data + op.cast(value, x1.dtype) * x1 / x2


class AddN(Primitive, aliases=["AccumulateNV2"], functions=["addn", "accumulate_n"]):
    """The sum of tensors of one shape."""

    def _apply(self, inputs: tuple[Any, ...]) -> Any:
        match inputs:
            case [[*xs]] if all(isinstance(x, SCALARS) for x in xs):
                inputs = ([Tensor(x) for x in xs],)
        return super()._apply(inputs)

    def kernel(self, xs: Sequence[Numbers]) -> Array:
        for x in xs:
            require_shape("xs", x, xs[0].shape)
        return reduce(np.add, xs)

    def grad(self, dout: Tensor, xs_shape: Sequence[tuple[int, ...]]) -> list[Tensor]:
        return [dout] * len(xs_shape)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape()
        return Call([draw.numbers(shape) for _ in range(draw.integer(1, 3))])
