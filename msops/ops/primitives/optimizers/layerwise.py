"""Updates whose size depends on a norm of the whole weight: LARS, LAMB and AdaFactor."""

import math
from typing import Annotated, Any

import numpy as np

from ....core.checks import describe
from ....core.operands import Array, Converted, Floats, require_shape
from ....core.primitive import attributes
from ....core.sampling import Call, Draw
from ._base import Number, Squares, Update, Written, as_number, blend, elementwise, over_root, require_alike


def _norm(x: Array) -> float:
    return float(np.linalg.norm(x))


@attributes
class LARSUpdate(Update):
    """(g + decay · w) · hyperpara · |w| / (|g| + decay · |w| + ε), given the squares of both norms.

    If either norm is 0 the factor is 1. With `use_clip` it is divided by the learning rate, and is at most 1.
    """

    epsilon: float = 1e-5
    hyperpara: float = 0.001
    use_clip: bool = False

    def kernel(
        self,
        weight: Floats,
        gradient: Floats,
        norm_weight: Number,
        norm_gradient: Number,
        weight_decay: Number,
        learning_rate: Number,
    ) -> Array:
        require_alike(weight=weight, gradient=gradient)
        size, slope = np.sqrt([norm_weight, norm_gradient])
        trust = self.hyperpara * size / (slope + weight_decay * size + self.epsilon) if size and slope else 1.0
        if self.use_clip:
            trust = np.minimum(np.divide(trust, learning_rate), 1)
        return (gradient + weight_decay * weight) * float(trust)


def _unbiased(average: Array, beta: float, steps: float) -> Array:
    return average / (1 - beta**steps)


class Lamb(Update):
    """var ← var - lr · trust · d, where d is Adam's corrected direction plus decay · var.

    The trust is |var| / |d|, at most 10; but that d has ε under the root, and `decay_in_trust` if it is given.
    """

    mixes = ("m", "v", "gradient")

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
        global_step: Number,
        gradient: Floats,
        decay_in_trust: Number | None = None,
    ) -> Array:
        require_alike(var=var, m=m, v=v, gradient=gradient)
        decay_in_trust = decay if decay_in_trust is None else decay_in_trust

        def move_on(w: Array, mean: Array, square: Array, g: Array, step: Array, trusted: Array) -> None:
            blend(mean, g, beta1)
            blend(square, g * g, beta2)
            first, second = _unbiased(mean, beta1, global_step), _unbiased(square, beta2, global_step)
            step[...] = over_root(first, second, epsilon) + decay * w
            trusted[...] = over_root(first, second + epsilon) + decay_in_trust * w

        direction, measured = np.empty_like(var), np.empty_like(var)
        self.for_elements(move_on, var, m, v, gradient, direction, measured)
        size = _norm(var)
        trust = np.minimum(np.divide(size, _norm(measured)), 10) if size > 0 and _norm(gradient) > 0 else 1
        var -= lr * float(trust) * direction
        return var


class LambApplyOptimizerAssign(Update):
    """The first half of LAMB on Ascend: moves both averages on, and gives the direction, with decay in it."""

    mixes = ("v", "m", "var")
    ranges = {"steps": (1, 17)}

    def kernel(
        self,
        gradient: Floats,
        v: Squares,
        m: Written,
        var: Floats,
        beta1: Number,
        sub1: Number,
        beta2: Number,
        sub2: Number,
        epsilon: Number,
        steps: Number,
        decay_flag: Number,
        weight_decay: Number,
    ) -> tuple[Array, ...]:
        require_alike(gradient=gradient, v=v, m=m, var=var)

        def move_on(g: Array, square: Array, mean: Array, w: Array, step: Array) -> None:
            mean[...] = beta1 * mean + sub1 * g
            square[...] = beta2 * square + sub2 * g * g
            step[...] = over_root(_unbiased(mean, beta1, steps), _unbiased(square, beta2, steps), epsilon)
            step += decay_flag * weight_decay * w

        self.for_elements(move_on, gradient, v, m, var, direction := np.empty_like(gradient))
        return direction, v, m


class LambApplyWeightAssign(Update):
    """The second half: var ← var - lr · w_norm / g_norm · update. If either norm is 0 their ratio is 1."""

    mixes = ("var",)

    @elementwise
    def kernel(self, w_norm: Number, g_norm: Number, lr: Number, update: Floats, var: Written) -> Array:
        rate = lr * w_norm / g_norm if w_norm > 0 and g_norm > 0 else lr
        var -= rate * update
        return var


def _as_pair(value: Any) -> tuple[float, ...]:
    if not isinstance(value, (tuple, list, np.ndarray)) or np.size(value) != 2:
        raise TypeError(f"{describe(value)} is not a pair of numbers")
    return tuple(as_number(number) for number in np.ravel(value))


Pair = Annotated[tuple[float, ...], Converted(_as_pair)]


def _root_mean_square(x: Array) -> float:
    return _norm(x) / math.sqrt(x.size or 1)


@attributes
class FusedAdaFactor(Update):
    """Descent along g / √v, cut to a root mean square of `clip_threshold`. v averages g² + epsilon[0].

    From rank 2, only the means of v's rows and columns are kept, and their outer product stands for it.
    """

    mixes = ("param", "exp_avg", "exp_avg_sq_row", "exp_avg_sq_col", "exp_avg_sq")

    enable_scale_parameter: bool = False
    enable_first_moment: bool = False
    enable_weight_decay: bool = False

    def kernel(
        self,
        epsilon: Pair,
        clip_threshold: Number,
        beta1: Number,
        beta2: Number,
        weight_decay: Number,
        learning_rate: Number,
        gradient: Floats,
        param: Written,
        exp_avg: Written,
        exp_avg_sq_row: Squares,
        exp_avg_sq_col: Squares,
        exp_avg_sq: Squares,
        global_norm: Number = 1.0,
    ) -> Array:
        require_alike(param=param, gradient=gradient)
        if clip_threshold <= 0:
            raise ValueError(f"'clip_threshold' must be above 0, but got {clip_threshold}")
        g = gradient if global_norm == 1 or global_norm < 1e-30 else gradient / global_norm
        change = g / _averaged_root(g * g + epsilon[0], beta2, exp_avg_sq_row, exp_avg_sq_col, exp_avg_sq)
        if self.enable_scale_parameter:
            learning_rate *= max(epsilon[1], _root_mean_square(param))
        change *= learning_rate / max(_root_mean_square(change) / clip_threshold, 1)
        if self.enable_first_moment:
            require_shape("exp_avg", exp_avg, param.shape)
            blend(exp_avg, change, beta1)
            change = exp_avg
        if self.enable_weight_decay:
            param *= 1 - weight_decay * learning_rate
        param -= change
        return param

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(min_side=1)
        kept = [shape[:-1], shape[:-2] + shape[-1:], (1,)] if len(shape) > 1 else [(1,), (1,), shape]
        arrays = [draw.floats(shape) for _ in range(3)] + [draw.floats(part, 0.5, 3) for part in kept]
        flags = {f"enable_{name}": draw.boolean() for name in ("scale_parameter", "first_moment", "weight_decay")}
        norm = [draw.number(0.5, 2)] if cls is FusedAdaFactorWithGlobalNorm else []
        return Call((0.01, 0.5), *[draw.number(0.1, 0.9) for _ in range(5)], *arrays, *norm, **flags)


class FusedAdaFactorWithGlobalNorm(FusedAdaFactor):
    """FusedAdaFactor, called with a last input by which the gradient is divided."""


def _averaged_root(squares: Array, beta: float, by_row: Array, by_column: Array, whole: Array) -> Array:
    if squares.ndim < 2:
        require_shape("exp_avg_sq", whole, squares.shape)
        blend(whole, squares, beta)
        return np.sqrt(whole)
    for name, average, axis in ("exp_avg_sq_row", by_row, -1), ("exp_avg_sq_col", by_column, -2):
        means = squares.mean(axis)
        require_shape(name, average, means.shape)
        blend(average, means, beta)
    # Each factor's root is taken apart, since their product may be too small for float32.
    return np.sqrt(by_row / by_row.mean(-1, keepdims=True))[..., None] * np.sqrt(by_column)[..., None, :]
