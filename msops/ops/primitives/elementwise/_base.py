"""Bases for operators that treat each element alone. A member names a NumPy `function` or writes its own kernel."""

from collections.abc import Callable
from typing import Any

from ....core.operands import Floats, Inexact, Numbers
from ....core.primitive import Primitive
from ....core.sampling import ANYWHERE, Bounds, Call, Draw
from ....core.state import state


class Unary(Primitive, family=True):
    """A function of one float tensor."""

    function: Callable[..., Any]
    domain: Bounds = (None, None)  # the usual range of samples, if the default would leave the domain
    reach = ANYWHERE  # outside its domain a function has a result too, which is NaN

    def kernel(self, x: Floats) -> Any:
        return type(self).function(x)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape(), *cls.domain, reach=cls.reach))


class NumericUnary(Unary, family=True):
    """A function that keeps integers integers."""

    def kernel(self, x: Numbers) -> Any:
        return type(self).function(x)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.numbers(draw.shape(), *cls.domain, reach=cls.reach))


class Analytic(Unary, family=True):
    """A function of real or complex numbers. It refuses integers, since its values are not whole."""

    def kernel(self, x: Inexact) -> Any:
        return type(self).function(x)


class Folded(Analytic, family=True):
    """One that the compiler worked out for a constant, even of integers, which it rounded towards zero."""

    def kernel(self, x: Numbers) -> Any:
        if x.dtype.kind not in "iu":
            return super().kernel(x)
        if state.graph is None:
            raise TypeError("outside a graph, 'x' must be a float or complex tensor")
        return super().kernel(x.astype(float)).astype(x.dtype)


class Binary(Primitive, family=True):
    """A function of two operands, which are promoted and broadcast. Either may be a Python number."""

    promotes: tuple[str, ...] = ("x", "y")
    function: Callable[..., Any]

    def kernel(self, x: Numbers, y: Numbers) -> Any:
        return type(self).function(x, y)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*map(draw.numbers, draw.broadcastable()))


class Backward(Primitive, family=True):
    """The fused gradient of a unary operator: of the incoming gradient `dy`, and its input or its result `x`."""

    domain: Bounds = (None, None)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape()
        return Call(draw.floats(shape), draw.floats(shape, *cls.domain))
