"""Updates that follow the gradient, or a velocity that it builds up."""

import numpy as np

from ....core.checks import NonNegative
from ....core.operands import Array, Floats, Ints
from ....core.primitive import attributes
from ....core.sampling import Call, Draw
from ....core.settings import differences
from ._base import LockingUpdate, Number, Update, Written, blend, elementwise, proximal_step, rows


class ApplyGradientDescent(Update):
    """var ← var - alpha · delta."""

    @elementwise
    def kernel(self, var: Written, alpha: Number, delta: Floats) -> Array:
        var -= alpha * delta
        return var


class ApplyProximalGradientDescent(Update):
    """A step of descent, then a move of alpha · l1 towards zero, and a division by 1 + alpha · l2."""

    @elementwise
    def kernel(self, var: Written, alpha: Number, l1: Number, l2: Number, delta: Floats) -> Array:
        proximal_step(var, delta, alpha, l1, l2)
        return var


class SparseApplyProximalGradientDescent(LockingUpdate):
    """ApplyProximalGradientDescent on the rows at `indices`."""

    widens = False

    def kernel(self, var: Written, alpha: Number, l1: Number, l2: Number, grad: Floats, indices: Ints) -> Array:
        for w, g in rows(indices, grad, merged=False, var=var):
            proximal_step(w, g, alpha, l1, l2)
        return var


def _momentum_step(w: Array, velocity: Array, g: Array, rate: float, momentum: float, nesterov: bool = False) -> None:
    velocity *= momentum
    velocity += g
    w -= rate * (g + momentum * velocity if nesterov else velocity)


@attributes
class ApplyMomentum(Update):
    """accumulation ← momentum · accumulation + g;  variable ← variable - learning_rate · accumulation.

    With Nesterov's rule the step is g + momentum · accumulation. No kernel of MindSpore's read `gradient_scale`.
    """

    use_nesterov: bool = False
    use_locking: bool = False
    gradient_scale: float = 1.0

    @elementwise
    def kernel(
        self, variable: Written, accumulation: Written, learning_rate: Number, gradient: Floats, momentum: Number
    ) -> Array:
        nesterov = self.use_nesterov and not differences.MOMENTUM_IGNORES_NESTEROV
        _momentum_step(variable, accumulation, gradient, learning_rate, momentum, nesterov)
        return variable


class FusedWeightScaleApplyMomentum(Update):
    """ApplyMomentum with the gradient (g + weight_decay · variable) · loss_scale."""

    mixes = ("gradient",)

    @elementwise
    def kernel(
        self,
        weight_decay: Number,
        loss_scale: Number,
        variable: Written,
        accumulation: Written,
        learning_rate: Number,
        gradient: Floats,
        momentum: Number,
    ) -> Array:
        _momentum_step(
            variable, accumulation, (gradient + weight_decay * variable) * loss_scale, learning_rate, momentum
        )
        return variable


@attributes
class MomentumUpdate(Update, family=True):
    use_locking: bool = False
    use_nesterov: bool = False


class SparseApplyMomentum(MomentumUpdate):
    """ApplyMomentum on the rows at `indices`."""

    widens = False

    def kernel(self, var: Written, accum: Written, lr: Number, grad: Floats, indices: Ints, momentum: Number) -> Array:
        for w, velocity, g in rows(indices, grad, merged=False, var=var, accum=accum):
            _momentum_step(w, velocity, g, lr, momentum, self.use_nesterov)
        return var


class ApplyKerasMomentum(MomentumUpdate):
    """Momentum with the rate inside the velocity: accum ← momentum · accum - lr · g;  var ← var + accum."""

    @elementwise
    def kernel(self, var: Written, accum: Written, lr: Number, grad: Floats, momentum: Number) -> tuple[Array, ...]:
        _momentum_step(var, accum, -lr * grad, -1, momentum, self.use_nesterov)
        return var, accum


class SGD(Update):
    """Momentum with decay and dampening. Where `stat` is positive no step was taken yet, and the velocity is g."""

    mixes = ("gradient", "accum", "stat")

    def __init__(self, dampening: float = 0.0, weight_decay: NonNegative = 0.0, nesterov: bool = False) -> None:
        if nesterov and dampening:
            raise ValueError(f"For 'SGD', 'dampening' must be 0 with 'nesterov', but got {dampening}")
        self.dampening, self.weight_decay, self.nesterov = dampening, weight_decay, nesterov

    @elementwise
    def kernel(
        self,
        parameters: Written,
        gradient: Floats,
        learning_rate: Number,
        accum: Written,
        momentum: Number,
        stat: Written,
    ) -> Array:
        direction = gradient + self.weight_decay * parameters if self.weight_decay else gradient
        if momentum > 0:
            self._accelerate(accum, direction, momentum, stat)
            direction = direction + momentum * accum if self.nesterov else accum
        parameters -= learning_rate * direction
        return parameters

    def _accelerate(self, velocity: Array, g: Array, momentum: float, fresh: Array) -> None:
        velocity *= momentum
        velocity += (1 - self.dampening) * g if self.dampening else g
        if (first := fresh > 0).any():
            velocity[first], fresh[first] = g[first], 0

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        weight, gradient, velocity, stat = map(draw.floats, [draw.shape()] * 4)
        options = dict([draw.choice(("dampening", 0.25), ("nesterov", True), ("weight_decay", 0.5))])
        rate, momentum = (np.array(draw.number(0, 1), weight.dtype) for _ in range(2))
        return Call(weight, gradient, rate, velocity, momentum, stat, **options)


class ApplyAddSign(Update):
    """m averages g;  var ← var - lr · (alpha + sign_decay · sign(g) · sign(m)) · g."""

    @elementwise
    def kernel(
        self, var: Written, m: Written, lr: Number, alpha: Number, sign_decay: Number, beta: Number, grad: Floats
    ) -> tuple[Array, ...]:
        blend(m, grad, beta)
        var -= lr * (alpha + sign_decay * np.sign(grad) * np.sign(m)) * grad
        return var, m


class ApplyPowerSign(Update):
    """m averages g;  var ← var - lr · exp(logbase · sign_decay · sign(g) · sign(m)) · g."""

    @elementwise
    def kernel(
        self, var: Written, m: Written, lr: Number, logbase: Number, sign_decay: Number, beta: Number, grad: Floats
    ) -> tuple[Array, ...]:
        blend(m, grad, beta)
        var -= lr * np.exp(logbase * sign_decay * np.sign(grad) * np.sign(m)) * grad
        return var, m
