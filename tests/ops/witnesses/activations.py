"""Activations from their definitions, and their gradients by the complex step, which has no cancellation."""

import numpy as np
from scipy import special

from tests.ops.witnesses import WITNESSES, judge, witness


def slope(function, x):
    return function(x + 1e-20j).imag * 1e20


def pieces(x, condition, chosen, otherwise):
    return np.where(condition(x.real), chosen, otherwise)


def hswish(x):
    return pieces(x, lambda x: x <= -3, 0, pieces(x, lambda x: x >= 3, x, x * (x + 3) / 6))


def fast_gelu(x):
    return x / (1 + np.exp(-1.702 * x))


def softmax_jacobian_product(y, dy, axis):
    y, dy = np.moveaxis(y, axis, -1), np.moveaxis(dy, axis, -1)
    jacobian = y[..., None] * np.eye(y.shape[-1]) - y[..., None] * y[..., None, :]
    return np.moveaxis(np.einsum("...ij,...j->...i", jacobian, dy), -1, axis)


WITNESSES.update(
    ReLU6=lambda x: np.where(x > 6, 6, np.where(x > 0, x, 0)),
    ReLU6Grad=lambda dy, x: dy * (x > 0) * (x <= 6),
    LeakyReLU=lambda x, alpha: np.where(x > 0, x, alpha * x),
    LeakyReLUGrad=lambda dy, x: np.where(x > 0, dy, 0.2 * dy),
    HSigmoid=lambda x: np.interp(x, [-3, 3], [0, 1]),
    HSigmoidGrad=lambda dy, x: dy * (x > -3) * (x < 3) / 6,
    HSwish=hswish,
    HSwishGrad=lambda dy, x: dy * slope(hswish, x),
    HShrink=lambda x, lambd: np.where(abs(x) > lambd, x, 0),
    SoftShrink=lambda x, lambd: np.sign(x) * np.maximum(abs(x) - lambd, 0),
    HShrinkGrad=lambda dy, x: dy * (abs(x) > 0.5),
    SigmoidGrad=lambda y, dy: dy * (y - y**2),
    TanhGrad=lambda y, dy: dy * (1 - y) * (1 + y),
    Softplus=lambda x: np.logaddexp(0, x),
    SoftplusGrad=lambda dy, x: dy * slope(lambda z: np.log(1 + np.exp(z)), x),
    Softsign=lambda x: np.sign(x) * (1 - 1 / (1 + abs(x))),
    Mish=lambda x: x * np.tanh(np.logaddexp(0, x)),
    Elu=lambda x: np.where(x > 0, x, np.exp(x) - 1),
    EluGrad=lambda dy, y: np.where(y > 0, dy, dy * (y + 1)),
    CeLU=lambda x, alpha: np.where(x > 0, x, alpha * (np.exp(x / alpha) - 1)),
    SeLU=lambda x: np.where(x > 0, 1.05070098735548 * x, 1.75809934084738 * (np.exp(x) - 1)),
    FastGeLU=lambda x: x * special.expit(1.702 * x),
    FastGeLUGrad=lambda dy, x: dy * slope(fast_gelu, x),
    SoftmaxGrad=softmax_jacobian_product,
    LogSoftmaxGrad=lambda y, dy, axis: dy - np.exp(y) * dy.sum(axis, keepdims=True),
)


def channel(index, weight):
    return index[1] if len(weight) > 1 else 0


@witness("PReLU")
def prelu(x, weight):
    values = [value if value > 0 else value * weight[channel(index, weight)] for index, value in np.ndenumerate(x)]
    return np.reshape(values, x.shape)


@witness("PReLUGrad")
def prelu_grad(dy, x, weight):
    dx, dweight = dy.copy(), np.zeros_like(weight)
    for index, value in np.ndenumerate(x):
        if value <= 0:
            dx[index] *= weight[channel(index, weight)]
            dweight[channel(index, weight)] += dy[index] * value
    return dx, dweight


@witness("ReLUV2")
def relu_v2(x):
    group = 32 if x.itemsize == 1 else 16
    mask = np.zeros((len(x), (x.shape[1] + group - 1) // group, *x.shape[2:], group // 8), int)
    for n, c, row, column in np.argwhere(x > 0):
        mask[n, c // group, row, column, c % group // 8] += 1 << c % 8
    return np.where(x > 0, x, 0), mask


@witness("ReluGradV2")
def relu_grad_v2(dy, mask):
    bits = [mask[n, c // 16, row, column, c % 16 // 8] >> c % 8 & 1 for n, c, row, column in np.ndindex(dy.shape)]
    return dy * np.reshape(bits, dy.shape)


@judge("Dropout2D", "Dropout3D")
def channel_dropout(result, x, keep_prob):
    out, mask = result
    assert mask.dtype == bool and mask.shape == x.shape
    for place in np.ndindex(x.shape[:2]):
        assert mask[place].all() or not mask[place].any()
        np.testing.assert_allclose(out[place], x[place] / keep_prob if mask[place].any() else 0, rtol=2e-3)


@judge("DropoutGenMask")
def gen_mask(mask, shape, keep_prob):
    assert mask.dtype == np.uint8 and mask.shape == (16 * np.ceil(np.prod(shape) / 128),)
    assert abs(np.unpackbits(mask).mean() - keep_prob) < 0.3


@witness("DropoutDoMask")
def do_mask(x, mask, keep_prob):
    return x * np.reshape([mask[k // 8] >> k % 8 & 1 for k in range(x.size)], x.shape) / keep_prob
