"""Adam and its relatives. m averages the gradient and v its square, keeping beta1 and beta2 of themselves."""

from typing import Any

import numpy as np

from ....core.operands import Array, Floats, Ints
from ....core.primitive import attributes
from ....core.settings import differences
from ..indexing._rows import merged
from ._base import (
    LockingUpdate,
    Number,
    Squares,
    Update,
    Written,
    blend,
    elementwise,
    over_root,
    require_alike,
    require_rows,
    rows,
)


def _corrected(lr: float, beta1_power: float, beta2_power: float) -> Any:
    """The rate with the bias correction in it. So ε is added to the root before the correction, not after."""
    return float(lr * np.sqrt(1 - beta2_power) / (1 - beta1_power))


def direction(m: Array, v: Array, g: Array, beta1: float, beta2: float, epsilon: float, ahead: bool = False) -> Array:
    """Move both averages on, and give m / (√v + ε). With Nesterov's rule, m is taken one more step `ahead`."""
    blend(m, g, beta1)
    blend(v, g * g, beta2)
    return over_root(beta1 * m + (1 - beta1) * g if ahead else m, v, epsilon)


def _descend(weight: Array, rate: float, step: Array) -> None:
    """weight ← weight - rate · step, which is used up."""
    step *= rate
    weight -= step


@attributes
class AdamUpdate(Update, family=True):
    use_locking: bool = False
    use_nesterov: bool = False

    def looks_ahead(self) -> bool:
        return self.use_nesterov

    def direction(self, m: Array, v: Array, g: Array, beta1: float, beta2: float, epsilon: float) -> Array:
        return direction(m, v, g, beta1, beta2, epsilon, self.looks_ahead())


class Adam(AdamUpdate):
    """var ← var - lr · √(1 - beta2_power) / (1 - beta1_power) · m / (√v + ε)."""

    def looks_ahead(self) -> bool:
        return self.use_nesterov and not differences.ADAM_IGNORES_NESTEROV

    @elementwise
    def kernel(
        self,
        var: Written,
        m: Written,
        v: Squares,
        beta1_power: Number,
        beta2_power: Number,
        lr: Number,
        beta1: Number,
        beta2: Number,
        epsilon: Number,
        gradient: Floats,
    ) -> tuple[Array, ...]:
        rate = _corrected(lr, beta1_power, beta2_power)
        _descend(var, rate, self.direction(m, v, gradient, beta1, beta2, epsilon))
        return var, m, v


class AdamNoUpdateParam(AdamUpdate):
    """The change that Adam would add to the weight."""

    def kernel(
        self,
        m: Written,
        v: Squares,
        beta1_power: Number,
        beta2_power: Number,
        lr: Number,
        beta1: Number,
        beta2: Number,
        epsilon: Number,
        gradient: Floats,
    ) -> Array:
        require_alike(m=m, v=v, gradient=gradient)
        return -_corrected(lr, beta1_power, beta2_power) * self.direction(m, v, gradient, beta1, beta2, epsilon)


class FusedSparseAdam(AdamUpdate, aliases=["SparseApplyAdam"]):
    """Adam for a gradient that is zero outside the rows at `indices`. The other rows coast on their averages."""

    def kernel(
        self,
        var: Written,
        m: Written,
        v: Squares,
        beta1_power: Number,
        beta2_power: Number,
        lr: Number,
        beta1: Number,
        beta2: Number,
        epsilon: Number,
        gradient: Floats,
        indices: Ints,
    ) -> tuple[Array, ...]:
        require_alike(var=var, m=m, v=v)
        require_rows(var, indices, gradient)
        chosen, g = merged(np.add, indices, gradient)
        m *= beta1
        v *= beta2
        m[chosen] += (1 - beta1) * g
        v[chosen] += (1 - beta2) * g * g
        ahead = m
        if self.use_nesterov:
            ahead = beta1 * m
            ahead[chosen] += (1 - beta1) * g
        rate = _corrected(lr, beta1_power, beta2_power)

        def coast(w: Array, mean: Array, square: Array) -> None:
            w -= rate * over_root(mean, square, epsilon)

        self.for_elements(coast, var, ahead, v)
        return var, m, v


class FusedSparseLazyAdam(AdamUpdate, aliases=["SparseApplyLazyAdam"]):
    """Adam on the rows at `indices`. The other rows, and their averages, stay as they are."""

    widens = False

    def kernel(
        self,
        var: Written,
        m: Written,
        v: Squares,
        beta1_power: Number,
        beta2_power: Number,
        lr: Number,
        beta1: Number,
        beta2: Number,
        epsilon: Number,
        gradient: Floats,
        indices: Ints,
    ) -> tuple[Array, ...]:
        rate = _corrected(lr, beta1_power, beta2_power)
        for w, mean, square, g in rows(indices, gradient, merged=True, var=var, m=m, v=v):
            _descend(w, rate, self.direction(mean, square, g, beta1, beta2, epsilon))
        return var, m, v


@attributes
class ApplyAdamWithAmsgrad(Update):
    """Adam that divides by the root of vhat, the largest v so far."""

    beta1: float = 0.9
    beta2: float = 0.999
    epsilon: float = 1e-8
    use_locking: bool = False

    @elementwise
    def kernel(
        self,
        var: Written,
        m: Written,
        v: Squares,
        vhat: Squares,
        beta1_power: Number,
        beta2_power: Number,
        lr: Number,
        grad: Floats,
    ) -> tuple[Array, ...]:
        rate = _corrected(lr, beta1_power, beta2_power)
        blend(m, grad, self.beta1)
        blend(v, grad * grad, self.beta2)
        np.maximum(vhat, v, out=vhat)
        var -= rate * over_root(m, vhat, self.epsilon)
        return var, m, v, vhat


class ApplyAdaMax(Update):
    """v ← max(beta2 · v, |g|);  var ← var - lr / (1 - beta1_power) · m / (v + ε)."""

    @elementwise
    def kernel(
        self,
        var: Written,
        m: Written,
        v: Squares,
        beta1_power: Number,
        lr: Number,
        beta1: Number,
        beta2: Number,
        epsilon: Number,
        grad: Floats,
    ) -> tuple[Array, ...]:
        blend(m, grad, beta1)
        np.maximum(beta2 * v, np.abs(grad), out=v)
        var -= _corrected(lr, beta1_power, 0) * (m / (v + epsilon))
        return var, m, v


class AdamWeightDecay(LockingUpdate):
    """var ← var - lr · (m / (√v + ε) + decay · var). There is no bias correction."""

    mixes = ("m", "v", "gradient")

    @elementwise
    def kernel(
        self,
        var: Written,
        m: Written,
        v: Squares,
        lr: Number,
        beta1: Number,
        beta2: Number,
        epsilon: Number,
        decay: Number,
        gradient: Floats,
    ) -> tuple[Array, ...]:
        step = direction(m, v, gradient, beta1, beta2, epsilon)
        if decay:
            step += decay * var
        _descend(var, lr, step)
        return var, m, v


class FusedCastAdamWeightDecay(AdamWeightDecay):
    """AdamWeightDecay for a gradient that is first divided by `global_norm`, unless that is next to nothing."""

    def kernel(
        self,
        var: Written,
        m: Written,
        v: Squares,
        lr: Number,
        beta1: Number,
        beta2: Number,
        epsilon: Number,
        decay: Number,
        gradient: Floats,
        global_norm: Number = 1.0,
    ) -> tuple[Array, ...]:
        gradient = gradient if global_norm < 1e-10 else gradient / global_norm
        return super().kernel(var, m, v, lr, beta1, beta2, epsilon, decay, gradient)
