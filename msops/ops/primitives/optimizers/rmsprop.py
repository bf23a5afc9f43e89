"""Updates that divide by the root of a moving average of squared gradients, with ε under the root."""

from collections.abc import Sequence

import numpy as np

from ....core.checks import NonNegative, Positive, Probability
from ....core.operands import Array, Floats, Ints
from ....core.primitive import attributes
from ._base import LockingUpdate, Number, Squares, Update, Written, blend, elementwise, over_root, rows


def _rmsprop(arrays: Sequence[Array], lr: float, decay: float, momentum: float, epsilon: float) -> None:
    """There is a fifth array, the mean gradient, if the rule is centred."""
    w, square, velocity, *centre, g = arrays
    blend(square, g * g, decay)
    variance = square
    for mean in centre:
        blend(mean, g, decay)
        variance = square - mean * mean
    velocity *= momentum
    velocity += lr * over_root(g, variance + epsilon)
    w -= velocity


class ApplyRMSProp(LockingUpdate):
    """mean_square averages g²;  moment ← momentum · moment + lr · g / √(mean_square + ε);  var ← var - moment."""

    @elementwise
    def kernel(
        self,
        var: Written,
        mean_square: Squares,
        moment: Written,
        learning_rate: Number,
        grad: Floats,
        decay: Number,
        momentum: Number,
        epsilon: Number,
    ) -> Array:
        _rmsprop((var, mean_square, moment, grad), learning_rate, decay, momentum, epsilon)
        return var


@attributes
class SparseApplyRMSProp(Update):
    """ApplyRMSProp on the rows at `indices`."""

    widens = False

    rho: Probability
    momentum: NonNegative
    epsilon: Positive
    use_locking: bool = False

    def kernel(
        self, var: Written, ms: Squares, mom: Written, lr: Number, grad: Floats, indices: Ints
    ) -> tuple[Array, ...]:
        for arrays in rows(indices, grad, merged=False, var=var, ms=ms, mom=mom):
            _rmsprop(arrays, lr, self.rho, self.momentum, self.epsilon)
        return var, ms, mom


class ApplyCenteredRMSProp(LockingUpdate):
    """ApplyRMSProp with the variance under the root: mean_square - mean_gradient²."""

    ranges = {"mean_gradient": (-0.5, 0.5)}

    @elementwise
    def kernel(
        self,
        var: Written,
        mean_gradient: Written,
        mean_square: Squares,
        moment: Written,
        grad: Floats,
        learning_rate: Number,
        decay: Number,
        momentum: Number,
        epsilon: Number,
    ) -> Array:
        _rmsprop((var, mean_square, moment, mean_gradient, grad), learning_rate, decay, momentum, epsilon)
        return var


class SparseApplyCenteredRMSProp(LockingUpdate):
    """ApplyCenteredRMSProp on the rows at `indices`."""

    widens = False
    ranges = {"mg": (-0.5, 0.5)}

    def kernel(
        self,
        var: Written,
        mg: Written,
        ms: Squares,
        mom: Written,
        lr: Number,
        rho: Number,
        momentum: Number,
        epsilon: Number,
        grad: Floats,
        indices: Ints,
    ) -> Array:
        for arrays in rows(indices, grad, merged=False, var=var, ms=ms, mom=mom, mg=mg):
            _rmsprop(arrays, lr, rho, momentum, epsilon)
        return var


def _adadelta(arrays: Sequence[Array], lr: float, rho: float, epsilon: float) -> None:
    w, square, change_square, g = arrays
    blend(square, g * g, rho)
    change = over_root(np.sqrt(change_square + epsilon) * g, square + epsilon)
    blend(change_square, change * change, rho)
    w -= lr * change


class ApplyAdadelta(Update):
    """var ← var - lr · d, where d = g · √(accum_update + ε) / √(accum + ε). They average d² and g²."""

    @elementwise
    def kernel(
        self,
        var: Written,
        accum: Squares,
        accum_update: Squares,
        lr: Number,
        rho: Number,
        epsilon: Number,
        grad: Floats,
    ) -> tuple[Array, ...]:
        _adadelta((var, accum, accum_update, grad), lr, rho, epsilon)
        return var, accum, accum_update


@attributes
class SparseApplyAdadelta(Update):
    """ApplyAdadelta on the rows at `indices`."""

    widens = False

    epsilon: NonNegative
    use_locking: bool = False

    def kernel(
        self, var: Written, accum: Squares, accum_update: Squares, lr: Number, rho: Number, grad: Floats, indices: Ints
    ) -> tuple[Array, ...]:
        for arrays in rows(indices, grad, merged=False, var=var, accum=accum, accum_update=accum_update):
            _adadelta(arrays, lr, rho, self.epsilon)
        return var, accum, accum_update
