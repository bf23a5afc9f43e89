"""Comparisons, logic, and choosing by a condition."""

from typing import Any

import numpy as np

from ....core.checks import NonNegative
from ....core.operands import Array, Bools, Floats, Numbers, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ._base import Binary, NumericUnary


class Comparison(Binary, family=True):
    blocks_gradient = True

    def kernel(self, x: Array, y: Array) -> Any:
        return type(self).function(x, y)


class Equal(Comparison, functions=["equal"]):
    """x == y."""

    function = np.equal


class NotEqual(Comparison, functions=["not_equal", "ne"]):
    """x != y."""

    function = np.not_equal


class Less(Comparison, functions=["less", "tensor_lt"]):
    """x < y."""

    function = np.less


class LessEqual(Comparison, functions=["le", "tensor_le"]):
    """x <= y."""

    function = np.less_equal


class Greater(Comparison, functions=["gt", "tensor_gt"]):
    """x > y."""

    function = np.greater


class GreaterEqual(Comparison, functions=["ge", "tensor_ge"]):
    """x >= y."""

    function = np.greater_equal


@attributes
class ApproximateEqual(Comparison):
    """|x - y| < tolerance, for tensors of one shape."""

    tolerance: float = 1e-5

    def kernel(self, x: Floats, y: Floats) -> Array:
        require_shape("y", y, x.shape)
        return abs(x - y) < self.tolerance

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape()
        return Call(draw.floats(shape), draw.floats(shape), tolerance=draw.choice(0.0005, 1.0005))


@attributes
class IsClose(Comparison):
    """|x - y| <= atol + rtol · |y|."""

    rtol: NonNegative = 1e-5
    atol: NonNegative = 1e-8
    equal_nan: bool = True

    def kernel(self, x: Array, y: Array) -> Any:
        return np.isclose(x, y, self.rtol, self.atol, self.equal_nan)


class EqualCount(Primitive):
    """How many elements of x and y are equal, as a vector of one element in their dtype."""

    blocks_gradient = True

    def kernel(self, x: Numbers, y: Numbers) -> Array:
        require_shape("y", y, x.shape)
        return np.array([np.count_nonzero(x == y)]).astype(x.dtype)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape()
        return Call(draw.numbers(shape), draw.numbers(shape))


class Predicate(NumericUnary, family=True):
    blocks_gradient = True
    widens = False

    def kernel(self, x: Array) -> Any:
        return type(self).function(x)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape())
        if x.dtype.kind == "f":
            x = np.where(draw.bools(x.shape), x, x.dtype.type(draw.choice("nan", "inf", "-inf")))
        return Call(x)


class IsNan(Predicate, functions=["isnan"]):
    """Whether x is NaN."""

    function = np.isnan


class IsInf(Predicate, functions=["isinf"]):
    """Whether x is infinite, of either sign."""

    function = np.isinf


class IsFinite(Predicate, functions=["isfinite"]):
    """Whether x is neither infinite nor NaN."""

    function = np.isfinite


class Connective(Comparison, family=True):
    def kernel(self, x: Bools, y: Bools) -> Any:
        return type(self).function(x, y)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*map(draw.bools, draw.broadcastable()))


class LogicalAnd(Connective, functions=["logical_and"]):
    """x and y."""

    function = np.logical_and


class LogicalOr(Connective, functions=["logical_or"]):
    """x or y."""

    function = np.logical_or


class LogicalXor(Connective, functions=["logical_xor"]):
    """x or y, but not both."""

    function = np.logical_xor


class LogicalNot(Primitive, functions=["logical_not"]):
    """not x."""

    blocks_gradient = True

    def kernel(self, x: Bools) -> Array:
        return ~x

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.bools(draw.shape()))


class Select(Primitive, functions=["select"]):
    """x where the condition holds, and y elsewhere."""

    promotes = ("x", "y")
    widens = False

    def kernel(self, condition: Bools, x: Array, y: Array) -> Array:
        return np.where(condition, x, y)

    def grad_x(self, dout: Tensor, condition: Tensor) -> Tensor:
        return op.keep_where(condition, dout)

    def grad_y(self, dout: Tensor, condition: Tensor) -> Tensor:
        return op.keep_where(~condition, dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape()
        return Call(draw.bools(shape), draw.array(shape), draw.array(shape))


class KeepWhere(Primitive, functions=["keep_where"]):
    """x where the condition holds, and 0 elsewhere, even for an infinite x. Gradient rules use it as their mask."""

    widens = False

    def kernel(self, condition: Bools, x: Array) -> Array:
        return kept_where(condition, x)

    def grad_x(self, dout: Tensor, condition: Tensor) -> Tensor:
        return self(condition, dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape()
        return Call(draw.bools(draw.broadcastable_to(shape)), draw.array(shape))


def kept_where(condition: Array, x: Array) -> Array:
    """Multiplies the bit patterns: `np.where` is several times slower, and multiplying the values spreads NaN."""
    if x.dtype.kind != "f":
        return x * condition
    return np.asarray(x.view(f"i{x.itemsize}") * condition).view(x.dtype)


class CheckNumerics(Primitive):
    """x itself, or an error if it holds a NaN or an infinity."""

    widens = False

    def kernel(self, x: Floats) -> Array:
        if not np.isfinite(x).all():
            raise ValueError(f"x holds {'a NaN' if np.isnan(x).any() else 'an infinity'}")
        return x

    def grad(self, dout: Tensor) -> Tensor:
        return self(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape(), -3, 3))
