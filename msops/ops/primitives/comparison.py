"""Comparisons, logic, and choosing by a condition."""

from typing import Any

import numpy as np

from ...core.operands import Array, Bools
from ...core.primitive import Primitive
from ...core.registry import op
from ...core.sampling import Call, Draw
from ...core.tensor import Tensor
from ._elementwise import Binary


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
