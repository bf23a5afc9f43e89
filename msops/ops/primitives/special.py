"""Special functions, from SciPy."""

import math
from typing import Any

from ...core.operands import Array, Floats
from ...core.registry import op
from ...core.tensor import Tensor
from ._elementwise import Unary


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
