"""Elementary functions of one tensor."""

import numpy as np

from ....core.operands import Array, Floats, Numbers, Reals
from ....core.registry import op
from ....core.tensor import Tensor
from ....core.tuning.blocks import applied
from ._base import Analytic, Folded, NumericUnary, Unary


class Neg(NumericUnary, functions=["neg", "neg_tensor"]):
    """-x."""

    function = np.negative

    def grad(self, dout: Tensor) -> Tensor:
        return -dout


class Abs(NumericUnary, functions=["abs", "absolute"]):
    """|x|, with slope 0 at 0."""

    function = np.abs

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout * op.sign(x)


class Sign(NumericUnary, functions=["sign"]):
    """-1, 0 or 1."""

    function = np.sign
    blocks_gradient = True


class Square(NumericUnary, functions=["square"]):
    """x²."""

    function = np.square

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout * x * 2


class Sqrt(Folded, functions=["sqrt"]):
    """√x."""

    function = np.sqrt
    domain = (0.25, 4)

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return dout / (out * 2)


class Rsqrt(Folded, functions=["rsqrt"]):
    """1 / √x."""

    domain = (0.25, 4)

    @staticmethod
    def function(x: Array) -> Array:
        return 1 / np.sqrt(x)

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return dout * out * out * out * -0.5


class Reciprocal(Analytic, functions=["reciprocal"]):
    """1 / x. Integers stay integers, rounded towards zero."""

    domain = (0.25, 4)

    def kernel(self, x: Numbers) -> Array:
        return np.reciprocal(x.astype(float)).astype(x.dtype) if x.dtype.kind in "iu" else applied(np.reciprocal, x)

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return -dout * out * out


class Inv(Reciprocal, functions=["inv"]):
    """1 / x, the same as Reciprocal."""


class Exp(Folded, functions=["exp", "tensor_exp"]):
    """e to the power x."""

    function = np.exp

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return dout * out


class Expm1(Analytic, functions=["expm1", "tensor_expm1"]):
    """exp(x) - 1, accurate near 0."""

    function = np.expm1

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout * op.exp(x)


class Log(Folded, functions=["log"]):
    """The natural logarithm."""

    function = np.log
    domain = (0.25, 4)

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout / x


class Log1p(Analytic, functions=["log1p"]):
    """log(1 + x), accurate near 0."""

    function = np.log1p
    domain = (-0.5, 4)

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout / (x + 1)


class Eps(Unary):
    """A small number in the shape of x: 2⁻¹⁴ for float16, 2⁻¹⁶ for float32 and 2⁻⁵² for float64."""

    blocks_gradient = True
    widens = False

    def kernel(self, x: Floats) -> Array:
        return np.full_like(x, 2.0 ** {2: -14, 4: -16, 8: -52}[x.itemsize])


class Rounding(NumericUnary, family=True):
    blocks_gradient = True

    def kernel(self, x: Reals) -> Array:
        return x if x.dtype.kind in "iu" else type(self).function(x)


class Floor(Rounding, functions=["floor"]):
    """The largest whole number that is not above x."""

    function = np.floor


class Ceil(Rounding, functions=["ceil"]):
    """The smallest whole number that is not below x."""

    function = np.ceil


class Trunc(Rounding, functions=["trunc"]):
    """x without its fraction."""

    function = np.trunc


class Round(Rounding, aliases=["Rint"], functions=["round"]):
    """The nearest whole number; at a tie, the even one."""

    function = np.rint
