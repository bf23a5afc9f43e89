"""Layer normalisation and its gradients."""

import math
from typing import Any

import numpy as np

from ....core.checks import NonNegative
from ....core.operands import Array, Floats, FloatTensor, normal_axis, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.settings import differences
from ....core.tensor import Tensor
from .._derived import pulled_back
from ._standardizing import standardized, standardizing_gradient

_FIXED_EPSILON = 1e-11  # of the GPU's kernels. That of Ascend's gradient, 1e-12, shows only on a row without variance


def normalized(x: Array, gamma: Array, beta: Array, epsilon: float, first: int) -> tuple[Array, ...]:
    axes = tuple(range(first, x.ndim))
    mean, variance = x.mean(axes, keepdims=True), x.var(axes, keepdims=True)
    return gamma * (x - mean) / np.sqrt(variance + epsilon) + beta, mean, variance


def gradients(x: Array, dy: Array, inverse: Array, mean: Array, gamma: Array, first: int) -> tuple[Array, ...]:
    """Of x, gamma and beta. `inverse` is 1 / √(variance + ε)."""
    axes, shared, kept = (
        tuple(range(first, x.ndim)),
        tuple(range(x.ndim - gamma.ndim)),
        x.shape[:first] + (1,) * (x.ndim - first),
    )
    standard, scaled = (x - mean.reshape(kept)) * inverse.reshape(kept), dy * gamma
    dx = scaled - scaled.mean(axes, keepdims=True) - standard * (scaled * standard).mean(axes, keepdims=True)
    return dx * inverse.reshape(kept), (dy * standard).sum(shared), dy.sum(shared)


@attributes
class OverLayer(Primitive, family=True):
    mixes = ("gamma", "beta", "mean", "variance", "ddgamma", "ddbeta")

    begin_norm_axis: int = 1
    begin_params_axis: int = 1
    epsilon: NonNegative = 1e-7

    def axes(self, x: Array | Tensor, gamma: Array | Tensor) -> tuple[int, int]:
        """Where the normalised axes begin, and where those of gamma and beta do."""
        first_of_gamma = normal_axis(self.begin_params_axis, x.ndim)
        require_shape("gamma", gamma, x.shape[first_of_gamma:])
        return normal_axis(self.begin_norm_axis, x.ndim), first_of_gamma

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(min_rank=1, min_side=1))
        first, first_of_gamma = draw.axis(x.ndim), draw.axis(x.ndim)
        axes, exact = tuple(range(first % x.ndim, x.ndim)), x.astype(np.promote_types(x.dtype, np.float32))
        inputs = {name: draw.floats(x.shape[first_of_gamma:], -1, 1) for name in ("gamma", "beta", "ddgamma", "ddbeta")}
        inputs.update(x=x, dy=draw.floats(x.shape, -1, 1), ddx=draw.floats(x.shape, -1, 1))
        inputs.update(mean=exact.mean(axes, keepdims=True), variance=exact.var(axes, keepdims=True))
        arguments = [inputs[name] for name in cls.signature().positions]
        return Call(
            *arguments, begin_norm_axis=first, begin_params_axis=first_of_gamma, epsilon=draw.choice(0.1, 0.5, 1e-3)
        )


class LayerNorm(OverLayer):
    """gamma · (x - mean) / √(variance + ε) + beta, from `begin_norm_axis` on; then that mean and variance."""

    outputs = ("out", "mean", "variance")
    own_dtype = outputs[1:]  # a variance easily overflows float16

    def kernel(self, x: Floats, gamma: Floats, beta: Floats) -> tuple[Array, ...]:
        first, _ = self.axes(x, gamma)
        require_shape("beta", beta, gamma.shape)
        epsilon = _FIXED_EPSILON if differences.LAYER_NORM_EPSILON_IS_FIXED else self.epsilon
        return normalized(x, gamma, beta, epsilon, first)

    def grad(self, dout: Tensor, x: Tensor, gamma: Tensor, mean: Tensor, variance: Tensor) -> Any:
        epsilon = _FIXED_EPSILON if differences.LAYER_NORM_GRADIENT_EPSILON_IS_FIXED else self.epsilon
        return LayerNormGrad(self.begin_norm_axis, self.begin_params_axis, epsilon)(x, dout, variance, mean, gamma)


class LayerGradient(OverLayer, family=True):
    constants = ("variance", "mean")
    surrogate_gradient = True  # the given statistics are differentiated as the functions of x they are

    def __init__(self, begin_norm_axis: int = 1, begin_params_axis: int = 1, epsilon: NonNegative = 1e-12) -> None:
        super().__init__(begin_norm_axis, begin_params_axis, epsilon)


class LayerNormGrad(LayerGradient):
    """The gradients of LayerNorm's x, gamma and beta, from the variance and the mean that it gave."""

    outputs = ("dx", "dgamma", "dbeta")

    def kernel(self, x: Floats, dy: Floats, variance: Floats, mean: Floats, gamma: Floats) -> tuple[Array, ...]:
        first, _ = self.axes(x, gamma)
        require_shape("dy", dy, x.shape)
        if not (rows := math.prod(x.shape[:first])) == mean.size == variance.size:
            raise ValueError(f"'mean' and 'variance' must each hold {rows} values")
        return gradients(x, dy, 1 / np.sqrt(variance + self.epsilon), mean, gamma, first)

    def compose(self, x: Tensor, dy: Tensor, variance: Tensor, mean: Tensor, gamma: Tensor) -> tuple[Tensor, ...]:
        first, first_of_gamma = self.axes(x, gamma)
        axes = tuple(range(first, x.ndim))
        standard, deviation = standardized(x, axes, self.epsilon)
        sums = [op.reduce_sum(op.expand_dims(y, 0), tuple(range(first_of_gamma + 1))) for y in (dy * standard, dy)]
        return standardizing_gradient(dy * gamma, standard, deviation, axes), *sums


class LayerNormGradGrad(LayerGradient):
    """The gradients of LayerNormGrad's x, dy and gamma, from those of its three results."""

    outputs = ("dx", "ddy", "dgamma")

    def compose(
        self,
        x: FloatTensor,
        dy: FloatTensor,
        variance: FloatTensor,
        mean: FloatTensor,
        gamma: FloatTensor,
        ddx: FloatTensor,
        ddgamma: FloatTensor,
        ddbeta: FloatTensor,
    ) -> tuple[Tensor, ...]:
        for name, tensor, like in (
            ("dy", dy, x),
            ("ddx", ddx, x),
            ("ddgamma", ddgamma, gamma),
            ("ddbeta", ddbeta, gamma),
        ):
            require_shape(name, tensor, like.shape)
        first = LayerNormGrad(self.begin_norm_axis, self.begin_params_axis, self.epsilon)
        dx, ddy, _, _, dgamma = pulled_back(first.compose, (x, dy, variance, mean, gamma), (ddx, ddgamma, ddbeta))
        return dx, ddy, dgamma
