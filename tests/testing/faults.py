"""Operators with planted faults. Each class differs from a sound one in a single place."""

import numpy as np
from scipy.special import expit

from msops import Tensor, ops
from msops.core.operands import Floats
from msops.testing import Call


class Ramp(ops.Primitive):
    def __init__(self, beta=1.0):
        self.beta = beta

    def kernel(self, x: Floats):
        return np.logaddexp(self.beta * x, 0) / self.beta

    def grad(self, dout, x):
        return dout * ops.Sigmoid()(self.beta * x)

    @classmethod
    def sample(cls, draw):
        return Call(draw.floats(draw.shape()), beta=draw.number(1, 2))


class WrongSign(Ramp):
    def grad(self, dout, x):
        return -super().grad(dout, x)


class ForgottenAttribute(Ramp):
    def grad(self, dout, x):
        return dout * ops.Sigmoid()(x)


class ForgottenChainRule(Ramp):
    def grad(self, x):
        return ops.Sigmoid()(self.beta * x)


class SlightlyOff(Ramp):
    def grad(self, dout, x):
        return 1.001 * super().grad(dout, x)


class WrongSecondDerivative(Ramp):
    def grad(self, dout, x):
        return dout * Tensor(expit(self.beta * x.asnumpy()))


class ModifiedInput(Ramp):
    def kernel(self, x: Floats):
        x *= self.beta
        return np.logaddexp(x, 0) / self.beta


class ModifiedIncomingGradient(Ramp):
    def grad(self, dout, x):
        dout[...] = super().grad(dout, x)
        return dout


class RoundsToFloat32(Ramp):
    def kernel(self, x: Floats):
        return super().kernel(x.astype(np.float32))


class AssumesRowMajor(Ramp):
    def kernel(self, x: Floats):
        return super().kernel(x.ravel(order="K")).reshape(x.shape)


class KeepsState(Ramp):
    calls = 0

    def kernel(self, x: Floats):
        KeepsState.calls += 1
        return super().kernel(x) + KeepsState.calls


class FailsWhenEmpty(Ramp):
    def kernel(self, x: Floats):
        return super().kernel(x) + 0 * x.max()


class FailsOnScalars(Ramp):
    def kernel(self, x: Floats):
        return super().kernel(x[:])


class UnlikeItsComposition(Ramp):
    def compose(self, x):
        return ops.Log()(1 + ops.Exp()(x))


class Scale(ops.Primitive):
    def kernel(self, x: Floats, factor: Floats):
        return x * factor

    def grad(self, dout, x, factor):
        return dout * factor, dout * x

    @classmethod
    def sample(cls, draw):
        return Call(*map(draw.floats, draw.broadcastable()))


class SwappedGradients(Scale):
    def grad(self, dout, x, factor):
        return dout * x, dout * factor


class ForgottenUnbroadcast(Scale):
    """Takes the first copy's gradient, where the copies' should be summed."""

    def grad(self, dout, x, factor):
        whole = dout * x
        return dout * factor, whole[0] if whole.ndim > factor.ndim and whole.size else whole


class Norm(ops.Primitive):
    def kernel(self, x: Floats):
        return np.abs(x)

    def grad(self, dout, x):
        return dout * ops.Sign()(x)

    @classmethod
    def sample(cls, draw):
        return Call(draw.floats(draw.shape()))


class NanAtTheKink(Norm):
    def grad(self, dout, x, out):
        return dout * x / out


class TooSteepAtTheKink(Norm):
    def grad(self, dout, x):
        return dout * (ops.Sign()(x) + 1.5 * ops.Cast()(x == 0, x.dtype))


def softmax(x, axis):
    powers = np.exp(x - x.max(axis, keepdims=True, initial=-np.inf))
    return powers / powers.sum(axis, keepdims=True)


def wrong_axis(x, axis):
    return softmax(x, -1)


def wrong_dtype(x, axis):
    return softmax(x.astype(np.float64), axis)


def in_place(x):
    return np.maximum(x, np.zeros_like(x), out=x)


def drops_nan(x):
    return np.fmax(x, np.zeros_like(x))


def padding_off_by_one(x, paddings):
    widths = [(before + 1, after - 1) if after else (before, after) for before, after in paddings]
    return np.pad(x, widths)


def ignores_keep_dims(x, axis=(), keep_dims=False):
    return np.sum(x, tuple(np.ravel(axis).astype(int)) or None, x.dtype)


def last_of_a_tie(x, axis, output_type=None):
    return (x.shape[axis] - 1 - np.flip(x, axis).argmax(axis)).astype(np.int32)


def forgets_to_write(variable, value):
    return np.asarray(variable + value, variable.dtype)
