"""The error function, which the exact GELU takes of whole layers. SciPy computes it an element at a time."""

import numpy as np

from ...core.operands import Array
from ...core.tuning.attaching import instead_of
from ...core.tuning.blocks import BLOCK, in_blocks
from ..primitives.elementwise.special import Special

#: erf(x) = tanh(x · p(x²)) for this polynomial p, to float32's last two bits. It was fitted from 0 to 4, by least
#: squares that were reweighted towards the largest relative error. From 5 on, both sides are 1.
_POLYNOMIAL = 1.41855674e-07, -5.66852927e-06, 8.76376075e-05, -6.19785254e-04, -1.9183031e-04, 0.102769056, 1.12837927
_LIMITS = np.float32(-5), np.float32(5)


def _erf(x: Array, out: Array) -> None:
    x = x.clip(*_LIMITS)
    square = x * x
    np.multiply(square, _POLYNOMIAL[0], out=out)
    for coefficient in _POLYNOMIAL[1:-1]:
        out += coefficient
        out *= square
    out += _POLYNOMIAL[-1]
    out *= x
    np.tanh(out, out=out)


@instead_of(_formula := Special.kernel)
def _special(self: Special, x: Array) -> Array:
    if self.scipy_name == "erf" and x.dtype == np.float32 and x.size > BLOCK // 16:
        return in_blocks(_erf, x, most=BLOCK // 2)
    return _formula(self, x)
