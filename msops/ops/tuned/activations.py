"""Smooth activations, a block at a time and without temporaries, and their gradients as one operator each."""

import numpy as np

from ...core.operands import Array
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tuning.attaching import instead_of
from ...core.tuning.blocks import in_blocks
from ..primitives.layers.activations import (
    FAST_GELU_SCALE,
    GELU_CUBIC,
    GELU_LINEAR,
    Elu,
    FastGeLU,
    GeLU,
    GeLUGrad,
    Mish,
    Sigmoid,
    SigmoidGrad,
    Softplus,
    Tanh,
    TanhGrad,
)
from .elementwise import by_blocks

_sigmoid_grad, _tanh_grad, _gelu_grad = SigmoidGrad(), TanhGrad(), GeLUGrad()


def sigmoid(x: Array, out: Array) -> Array:
    np.exp(np.negative(x, out=out), out=out)
    out += 1
    return np.divide(1, out, out=out)


def _softplus(x: Array, out: Array) -> Array:
    """`np.logaddexp` and `np.log1p` would work one element at a time, so this takes a plain logarithm."""
    small = np.exp(-abs(x))
    rounded = 1 + small
    lost = small - (rounded - 1)
    return np.add(np.maximum(x, 0), np.log(rounded) + lost / rounded, out=out)


def _elu(x: Array, out: Array) -> None:
    """`np.expm1` works one element at a time too. It is tanh(x / 2) · (exp(x) + 1), in which nothing cancels."""
    lowest, zero, highest = (x.dtype.type(limit) for limit in (-np.inf, 0, np.inf))
    below = x.clip(lowest, zero)
    np.exp(below, out=out)
    out += 1
    below *= 0.5
    out *= np.tanh(below, out=below)
    out += x.clip(zero, highest, out=below)


def _gelu_gate(x: Array, square: Array, out: Array) -> Array:
    """(1 + tanh(u)) / 2 for u = linear · x + cubic · x³. That is sigmoid(2 u), and exp is quicker than tanh."""
    np.multiply(square, 2 * GELU_CUBIC, out=out)
    out += 2 * GELU_LINEAR
    out *= x
    return sigmoid(out, out)


instead_of(Sigmoid.kernel)(lambda self, x: in_blocks(sigmoid, x))
instead_of(Sigmoid.grad)(lambda self, dout, out: _sigmoid_grad(out, dout))
instead_of(Tanh.grad)(lambda self, dout, out: _tanh_grad(out, dout))
by_blocks(SigmoidGrad.kernel, TanhGrad.kernel)
instead_of(Softplus.kernel)(lambda self, x: in_blocks(_softplus, x))
instead_of(Elu.kernel)(lambda self, x: in_blocks(_elu, x))
instead_of(GeLU.grad)(lambda self, dout, x: _gelu_grad(dout, x))


@instead_of(Mish.kernel)
def _mish(self: Mish, x: Array) -> Array:
    return in_blocks(lambda x, out: np.multiply(x, np.tanh(_softplus(x, out)), out=out), x)


@instead_of(Mish.grad)
def _mish_gradient(self: Mish, dout: Tensor, x: Tensor) -> Tensor:
    gate = op.tanh(Softplus()(x))
    return dout * gate + op.SoftplusGrad()(_tanh_grad(gate, dout * x), x)


@instead_of(GeLU.kernel)
def _gelu(self: GeLU, x: Array) -> Array:
    return in_blocks(lambda x, out: np.multiply(x, _gelu_gate(x, x * x, out), out=out), x)


@instead_of(GeLUGrad.kernel)
def _gelu_gradient(self: GeLUGrad, dy: Array, x: Array, y: Array | None = None) -> Array:
    def fill(dy: Array, x: Array, out: Array) -> None:
        slope = x * x
        gate = _gelu_gate(x, slope, out)
        slope *= 6 * GELU_CUBIC
        slope += 2 * GELU_LINEAR
        slope *= x
        slope *= 1 - gate
        slope += 1
        slope *= gate
        np.multiply(dy, slope, out=out)

    return in_blocks(fill, dy, x)


@instead_of(FastGeLU.kernel)
def _fast_gelu(self: FastGeLU, x: Array) -> Array:
    return in_blocks(lambda x, out: np.multiply(x, sigmoid(FAST_GELU_SCALE * x, out), out=out), x)
