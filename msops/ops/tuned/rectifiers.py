"""Rectifiers, a block at a time, and on the bits of their numbers where that is quicker."""

import numpy as np

from ...core.operands import Array
from ...core.settings import differences
from ...core.tensor.half import HALF
from ...core.tuning.attaching import instead_of
from ...core.tuning.blocks import in_blocks
from ..primitives.layers.rectifiers import (
    HSigmoid,
    HSwish,
    HSwishGrad,
    LeakyReLU,
    LeakyReLUGrad,
    PReLU,
    ReLU,
    ReLU6,
    ReLU6Grad,
    ReluGrad,
    slopes_for,
)
from .elementwise import by_blocks

_relu_grad = ReluGrad()


def _bits(x: Array) -> Array:
    """Positive floats are in the order of their bits. NumPy compares integers many times faster than float16."""
    return x.view(f"i{x.itemsize}")


_MINUS_INFINITY = _bits(np.array(-np.inf, HALF))


def _highest(dtype: np.dtype) -> float:
    return np.inf if dtype.kind == "f" else np.iinfo(dtype).max


def _clipped(x: Array, high: float) -> Array:
    """From 0 to `high`. With a scalar, `np.maximum` is not vectorised and `clip` is."""
    limits = x.dtype.type(0), x.dtype.type(high)
    return in_blocks(lambda x, out: x.clip(*limits, out=out), x)


def _passed(dy: Array, x: Array, high: float) -> Array:
    """dy where 0 < x <= high, and 0 elsewhere. Bit patterns are multiplied, since inf · 0 would be NaN."""
    limit = np.array(high, x.dtype)
    has_limit = x.dtype == HALF or high < _highest(x.dtype)
    if x.dtype == HALF:
        x, limit = _bits(x), _bits(limit)

    def fill(x: Array, dy: Array, out: Array) -> None:
        np.multiply(dy, (x > 0) & (x <= limit) if has_limit else x > 0, out=out)

    return in_blocks(fill, x, _bits(dy), dtype=_bits(dy).dtype).view(dy.dtype)


def _hard_sigmoid(x: Array, out: Array) -> Array:
    np.add(x, 3, out=out)
    out.clip(0, 6, out=out)
    out /= 6
    return out


@instead_of(ReLU.kernel)
def _relu(self: ReLU, x: Array) -> Array:
    if x.dtype == HALF:  # the bits of every negative number are at most those of -inf, and a NaN's are not
        return in_blocks(lambda x, out: np.multiply(x, x > _MINUS_INFINITY, out=out), _bits(x)).view(HALF)
    return _clipped(x, _highest(x.dtype))


@instead_of(ReLU6Grad.kernel)
def _relu6_gradient(self: ReLU6Grad, dy: Array, x: Array) -> Array:
    below_six = np.nextafter(x.dtype.type(6), x.dtype.type(0)) if x.dtype.kind == "f" else 5
    return _passed(dy, x, below_six if differences.RELU6_IS_FLAT_AT_SIX else 6)


@instead_of(HSwish.kernel)
def _hard_swish(self: HSwish, x: Array) -> Array:
    return in_blocks(lambda x, out: np.multiply(x, _hard_sigmoid(x, out), out=out), x)


@instead_of(PReLU.kernel)
def _prelu(self: PReLU, x: Array, weight: Array) -> Array:
    lowest, zero, highest = (x.dtype.type(limit) for limit in (-np.inf, 0, np.inf))

    def fill(x: Array, slopes: Array, out: Array) -> None:
        np.multiply(x.clip(lowest, zero, out=out), slopes, out=out)
        out += x.clip(zero, highest)

    return in_blocks(fill, x, slopes_for(weight, x))


instead_of(ReLU.grad)(lambda self, dout, out: _relu_grad(dout, out))
instead_of(ReluGrad.kernel)(lambda self, dy, x: _passed(dy, x, _highest(x.dtype)))
instead_of(ReLU6.kernel)(lambda self, x: _clipped(x, 6))
instead_of(HSigmoid.kernel)(lambda self, x: in_blocks(_hard_sigmoid, x))
by_blocks(LeakyReLU.kernel, LeakyReLUGrad.kernel, HSwishGrad.kernel)
