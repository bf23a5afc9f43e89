"""Elementary functions of one tensor."""

import numpy as np

from ...core.operands import Array, Numbers
from ...core.registry import op
from ...core.tensor import Tensor
from ._elementwise import NumericUnary, Unary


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


class Sqrt(Unary, functions=["sqrt"]):
    """√x."""

    function = np.sqrt
    domain = (0.25, 4)

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return dout / (out * 2)


class Exp(Unary, functions=["exp", "tensor_exp"]):
    """e to the power x."""

    function = np.exp

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return dout * out


class Log(Unary, functions=["log"]):
    """The natural logarithm."""

    function = np.log
    domain = (0.25, 4)

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout / x


class Rounding(NumericUnary, family=True):
    blocks_gradient = True

    def kernel(self, x: Numbers) -> Array:
        return x if x.dtype.kind in "iu" else type(self).function(x)


class Floor(Rounding, functions=["floor"]):
    """The largest whole number that is not above x."""

    function = np.floor


class Round(Rounding, aliases=["Rint"], functions=["round"]):
    """The nearest whole number; at a tie, the even one."""

    function = np.rint
