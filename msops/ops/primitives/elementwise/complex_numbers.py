"""Complex numbers and their parts. The gradient of a complex value is that of its real part, plus i times the other."""

import numpy as np

from ....core.operands import Array, Floats, Numbers
from ....core.primitive import Primitive
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ._base import Unary


def complex_sample(draw: Draw, shape: tuple[int, ...]) -> Array:
    return np.asarray(draw.floats(shape, 0.5, 3) + np.complex64(1j) * draw.floats(shape))


class Complex(Primitive):
    """real + i · imag."""

    def kernel(self, real: Floats, imag: Floats) -> Array:
        out = np.empty(np.broadcast_shapes(real.shape, imag.shape), np.result_type(real, np.complex64))
        out.real, out.imag = real, imag
        return out

    def grad(self, dout: Tensor) -> tuple[Tensor, Tensor]:
        return Real()(dout), Imag()(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*map(draw.floats, draw.broadcastable()))


class OfComplex(Unary, family=True):
    def kernel(self, x: Numbers) -> Array:
        return type(self).function(x)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(complex_sample(draw, draw.shape()))


class Real(OfComplex):
    """The real part."""

    function = staticmethod(np.real)

    def grad(self, dout: Tensor) -> Tensor:
        return dout


class Imag(OfComplex):
    """The imaginary part, which for a real tensor is zeros."""

    function = staticmethod(np.imag)

    def grad(self, dout: Tensor) -> Tensor:
        return Complex()(op.zeros_like(dout), dout)


class Conj(OfComplex):
    """The complex conjugate."""

    function = np.conjugate

    def grad(self, dout: Tensor) -> Tensor:
        return self(dout)


class ComplexAbs(OfComplex):
    """The distance from 0."""

    function = np.abs

    def grad(self, dout: Tensor, x: Tensor, out: Tensor) -> Tensor:
        return x * op.DivNoNan()(dout, out)


class Angle(OfComplex):
    """The angle from the positive real axis, from -π to π."""

    function = staticmethod(np.angle)

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return Complex()(op.zeros_like(dout), dout) / Conj()(x)
