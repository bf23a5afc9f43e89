"""Circular and hyperbolic functions, and their inverses."""

import math

import numpy as np

from ....core.registry import op
from ....core.tensor import Tensor
from ._base import Analytic
from .arithmetic import FloatBinary


class Sin(Analytic, functions=["sin"]):
    """The sine."""

    function = np.sin

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout * op.cos(x)


class Cos(Analytic, functions=["cos"]):
    """The cosine."""

    function = np.cos

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return -dout * op.sin(x)


class Tan(Analytic, functions=["tan"]):
    """The tangent."""

    function = np.tan
    domain = (-1.3, 1.3)

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return dout * (1 + out * out)


class Asin(Analytic, functions=["asin"]):
    """The inverse sine, from -π/2 to π/2."""

    function = np.arcsin
    domain = (-0.9, 0.9)

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout * op.rsqrt(1 - x * x)


class ACos(Analytic, functions=["acos"]):
    """The inverse cosine, from 0 to π."""

    function = np.arccos
    domain = (-0.9, 0.9)

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return -dout * op.rsqrt(1 - x * x)


class Atan(Analytic, functions=["atan"]):
    """The inverse tangent, from -π/2 to π/2."""

    function = np.arctan

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout / (1 + x * x)


class Sinh(Analytic, functions=["sinh"]):
    """The hyperbolic sine."""

    function = np.sinh

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout * op.cosh(x)


class Cosh(Analytic, functions=["cosh"]):
    """The hyperbolic cosine."""

    function = np.cosh

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout * op.sinh(x)


class Asinh(Analytic, functions=["asinh"]):
    """The inverse hyperbolic sine."""

    function = np.arcsinh
    domain = (-3, 3)  # AsinhGrad takes a result, which is never large

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return dout / op.cosh(out)


class Acosh(Analytic, functions=["acosh"]):
    """The inverse hyperbolic cosine, of x from 1 up."""

    function = np.arccosh
    domain = (1.25, 5)

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return dout / op.sinh(out)


class Atanh(Analytic, functions=["atanh"]):
    """The inverse hyperbolic tangent."""

    function = np.arctanh
    domain = (-0.9, 0.9)

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout / (1 - x * x)


class Sinc(Analytic, functions=["sinc"]):
    """sin(πx) / (πx), and 1 at 0."""

    function = staticmethod(np.sinc)

    def grad(self, dout: Tensor, x: Tensor, out: Tensor) -> Tensor:
        near_zero = abs(x) < 1e-3  # where the exact slope cancels itself away
        exact = (op.cos(math.pi * x) - out) / op.select(near_zero, op.ones_like(x), x)
        return dout * op.select(near_zero, x * (-(math.pi**2) / 3), exact)


class Atan2(FloatBinary, functions=["atan2"]):
    """The angle, from -π to π, whose tangent is x / y."""

    function = np.arctan2
    domain = (0.5, 3)

    def grad(self, dout: Tensor, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        scaled = dout / (x * x + y * y)
        return scaled * y, -scaled * x


class Hypot(FloatBinary, functions=["hypot"]):
    """√(x² + y²), without overflow."""

    function = np.hypot
    domain = (0.5, 3)

    def grad(self, dout: Tensor, x: Tensor, y: Tensor, out: Tensor) -> tuple[Tensor, Tensor]:
        return dout * x / out, dout * y / out
