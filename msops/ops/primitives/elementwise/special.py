"""Special functions, from SciPy."""

import math
from typing import Any

import numpy as np

from ....core.checks import NonNegativeInt, PositiveInt
from ....core.operands import Array, Floats, FloatTensor
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype
from ._base import Unary


def special(name: str) -> Any:
    import scipy.special

    return getattr(scipy.special, name)


class Special(Unary, family=True):
    scipy_name: str

    def kernel(self, x: Floats) -> Array:
        return special(self.scipy_name)(x)


class Erf(Special, functions=["erf"]):
    """The error function: 2 / √π times the integral of exp(-t²) from 0 to x."""

    scipy_name = "erf"

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout * op.exp(-x * x) * (2 / math.sqrt(math.pi))


class Erfc(Erf, functions=["erfc"]):
    """1 - erf(x), accurate for large x."""

    scipy_name = "erfc"

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return -super().grad(dout, x)


class Erfinv(Special, functions=["erfinv"]):
    """The inverse of the error function."""

    scipy_name = "erfinv"
    domain = (-0.9, 0.9)

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        return dout * op.exp(out * out) * (math.sqrt(math.pi) / 2)


@attributes
class Logit(Unary):
    """log(x / (1 - x)), after clamping x between `eps` and 1 - `eps` unless that is negative."""

    domain = (0.1, 0.9)

    eps: float = -1.0

    def kernel(self, x: Floats) -> Array:
        return special("logit")(x if self.eps < 0 else np.where(x < self.eps, self.eps, np.minimum(x, 1 - self.eps)))

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        dx = dout / (x * (1 - x))
        return dx if self.eps < 0 else op.keep_where((x >= self.eps) & (x <= 1 - self.eps), dx)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*super().sample(draw).inputs, eps=draw.choice(-1.0, 0.25))


class Lgamma(Special, functions=["lgamma"]):
    """log |Γ(x)|."""

    scipy_name = "gammaln"
    domain = (0.25, 4)

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout * Polygamma()(x)


@attributes
class Polygamma(Unary, functions=["digamma"]):
    """The n-th derivative of the digamma function, which is itself the derivative of log Γ(x)."""

    domain = (0.25, 4)

    n: NonNegativeInt = 0

    def kernel(self, x: Floats) -> Array:
        return special("polygamma")(self.n, x) if self.n else special("digamma")(x)

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout * Polygamma(self.n + 1)(x)


@attributes
class Mvlgamma(Unary):
    """The logarithm of the gamma function of dimension p: p (p - 1) / 4 · log π + Σ log Γ(x - i / 2), for i below p."""

    p: PositiveInt

    def kernel(self, x: Floats) -> Array:
        if (x <= (self.p - 1) / 2).any():
            raise ValueError(f"every element must be above (p - 1) / 2, which is {(self.p - 1) / 2}")
        return special("multigammaln")(x, self.p)

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout * op.addn([op.digamma(x - i / 2) for i in range(self.p)])

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape(), 1.5, 4), p=draw.integer(1, 3))


class OfPositives(Primitive, family=True):
    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*(draw.floats(shape, 1.5, 4) for shape in draw.broadcastable()))


class Igamma(OfPositives):
    """The regularised lower incomplete gamma function: the integral of tᵃ⁻¹ exp(-t) / Γ(a) from 0 to x."""

    def kernel(self, a: Floats, x: Floats) -> Array:
        return special("gammainc")(a, x)

    def grad_a(self, dout: Tensor, a: Tensor, x: Tensor) -> Tensor:
        return dout * IgammaGradA()(a, x)

    def grad_x(self, dout: Tensor, a: Tensor, x: Tensor) -> Tensor:
        return dout * op.exp((a - 1) * op.log(x) - x - op.lgamma(a))


class Igammac(Igamma):
    """1 - Igamma(a, x), accurate for large x."""

    def kernel(self, a: Floats, x: Floats) -> Array:
        return special("gammaincc")(a, x)

    def grad_a(self, dout: Tensor, a: Tensor, x: Tensor) -> Tensor:
        return -super().grad_a(dout, a, x)

    def grad_x(self, dout: Tensor, a: Tensor, x: Tensor) -> Tensor:
        return -super().grad_x(dout, a, x)


class IgammaGradA(OfPositives):
    """The derivative of Igamma in a. It has no closed form, so this is a seven-point difference in float64."""

    def compose(self, a: FloatTensor, x: FloatTensor) -> Tensor:
        a, x = op.cast(a, mstype.float64), op.cast(x, mstype.float64)
        step = op.stop_gradient(op.minimum(a, op.sqrt(a))) * 1e-2  # wide, so that rounding spares its own derivatives
        near, middle, far = (Igamma()(a + n * step, x) - Igamma()(a - n * step, x) for n in (1, 2, 3))
        return (45 * near - 9 * middle + far) / (60 * step)


class Zeta(OfPositives):
    """The Hurwitz zeta function: Σ (k + q)⁻ˣ over k from 0."""

    constants = ("x",)

    def kernel(self, x: Floats, q: Floats) -> Array:
        return special("zeta")(x, q)

    def grad_q(self, dout: Tensor, x: Tensor, q: Tensor) -> Tensor:
        return -dout * x * self(x + 1, q)


class Betainc(Primitive):
    """The regularised incomplete beta function: the integral of tᵃ⁻¹ (1 - t)ᵇ⁻¹ / B(a, b) from 0 to x."""

    constants = ("a", "b")

    def kernel(self, a: Floats, b: Floats, x: Floats) -> Array:
        return special("betainc")(a, b, x)

    def grad_x(self, dout: Tensor, a: Tensor, b: Tensor, x: Tensor) -> Tensor:
        log_beta = op.lgamma(a) + op.lgamma(b) - op.lgamma(a + b)
        return dout * op.exp((a - 1) * op.log(x) + (b - 1) * op.log1p(-x) - log_beta)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape()
        return Call(draw.floats(shape, 0.5, 3), draw.floats(shape, 0.5, 3), draw.floats(shape, 0.1, 0.9))
