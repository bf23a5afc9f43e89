"""Bessel functions of orders 0 and 1. The derivative of each is made of itself and its sibling of the other order."""

from ....core.registry import op
from ....core.tensor import Tensor
from .special import Special


def _over(out: Tensor, x: Tensor) -> Tensor:
    """out / x, for a function that starts as x / 2."""
    at_zero = x == 0
    return op.select(at_zero, op.ones_like(x), out) / op.select(at_zero, 2 * op.ones_like(x), x)


class BesselJ0(Special, functions=["bessel_j0"]):
    """The Bessel function of the first kind, of order 0."""

    scipy_name = "j0"

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return -dout * op.bessel_j1(x)


class BesselJ1(Special, functions=["bessel_j1"]):
    """The Bessel function of the first kind, of order 1."""

    scipy_name = "j1"

    def grad(self, dout: Tensor, x: Tensor, out: Tensor) -> Tensor:
        return dout * (op.bessel_j0(x) - _over(out, x))


class BesselY0(Special, functions=["bessel_y0"]):
    """The Bessel function of the second kind, of order 0."""

    scipy_name = "y0"
    domain = (0.25, 4)

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return -dout * op.bessel_y1(x)


class BesselY1(Special, functions=["bessel_y1"]):
    """The Bessel function of the second kind, of order 1."""

    scipy_name = "y1"
    domain = (0.25, 4)

    def grad(self, dout: Tensor, x: Tensor, out: Tensor) -> Tensor:
        return dout * (op.bessel_y0(x) - out / x)


class BesselI0(Special, functions=["bessel_i0"]):
    """The modified Bessel function of the first kind, of order 0."""

    scipy_name = "i0"

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout * op.bessel_i1(x)


class BesselI1(Special, functions=["bessel_i1"]):
    """The modified Bessel function of the first kind, of order 1."""

    scipy_name = "i1"

    def grad(self, dout: Tensor, x: Tensor, out: Tensor) -> Tensor:
        return dout * (op.bessel_i0(x) - _over(out, x))


class BesselI0e(Special, functions=["bessel_i0e"]):
    """exp(-|x|) · I₀(x)."""

    scipy_name = "i0e"

    def grad(self, dout: Tensor, x: Tensor, out: Tensor) -> Tensor:
        return dout * (op.bessel_i1e(x) - op.sign(x) * out)


class BesselI1e(Special, functions=["bessel_i1e"]):
    """exp(-|x|) · I₁(x)."""

    scipy_name = "i1e"

    def grad(self, dout: Tensor, x: Tensor, out: Tensor) -> Tensor:
        return dout * (op.bessel_i0e(x) - op.sign(x) * out - _over(out, x))


class BesselK0(Special, functions=["bessel_k0"]):
    """The modified Bessel function of the second kind, of order 0."""

    scipy_name = "k0"
    domain = (0.25, 4)

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return -dout * op.bessel_k1(x)


class BesselK1(Special, functions=["bessel_k1"]):
    """The modified Bessel function of the second kind, of order 1."""

    scipy_name = "k1"
    domain = (0.25, 4)

    def grad(self, dout: Tensor, x: Tensor, out: Tensor) -> Tensor:
        return -dout * (op.bessel_k0(x) + out / x)


class BesselK0e(Special, functions=["bessel_k0e"]):
    """exp(x) · K₀(x)."""

    scipy_name = "k0e"
    domain = (0.25, 4)

    def grad(self, dout: Tensor, x: Tensor, out: Tensor) -> Tensor:
        return dout * (out - op.bessel_k1e(x))


class BesselK1e(Special, functions=["bessel_k1e"]):
    """exp(x) · K₁(x)."""

    scipy_name = "k1e"
    domain = (0.25, 4)

    def grad(self, dout: Tensor, x: Tensor, out: Tensor) -> Tensor:
        return dout * (out - op.bessel_k0e(x) - out / x)
