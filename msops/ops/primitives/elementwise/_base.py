"""Bases for operators that treat each element alone. A member names a NumPy `function` or writes its own kernel."""

from collections.abc import Callable
from typing import Any

from ....core.operands import Floats, Inexact, Numbers
from ....core.primitive import Primitive
from ....core.registry import op
from ....core.sampling import ANYWHERE, Bounds, Call, Draw
from ....core.state import state
from ....core.tensor import tensors_in
from ....core.tensor.dtype import float64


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

    def _apply(self, inputs: tuple[Any, ...]) -> Any:
        graph = state.graph
        for x in tensors_in(inputs):
            if x.array.dtype.kind in "iu" and graph and (not graph.trace or graph.trace.is_constant(x)):
                return op.cast(super()._apply((op.cast(x, float64),)), x.dtype)
        return super()._apply(inputs)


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
