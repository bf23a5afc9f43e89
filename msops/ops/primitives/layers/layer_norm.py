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
from ....core.tuning import buffers
from ....core.tuning.blocks import contiguous, runs_of_rows
from ....core.tuning.threads import each, total
from .._derived import pulled_back
from ._standardizing import standardized, standardizing_gradient

_FIXED_EPSILON = 1e-11  # of the GPU's kernels. That of Ascend's gradient, 1e-12, shows only on a row without variance


def _matrix(x: Array, axis: int) -> Array:
    """With a column for each position on the axes from `axis` on."""
    return contiguous(x).reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))


def _row_means(*factors: Array) -> Array:
    """The mean of the factors' product in each row, as a column."""
    return np.einsum(",".join(["ij"] * len(factors)) + "->i", *factors)[:, None] / factors[0].shape[1]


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
        x = draw.floats(draw.shape(1, 3, min_side=1, max_side=3))
        first, first_of_gamma = draw.axis(x.ndim), draw.axis(x.ndim)
        axes, exact = tuple(range(first % x.ndim, x.ndim)), x.astype(np.promote_types(x.dtype, np.float32))
        inputs = {name: draw.floats(x.shape[first_of_gamma:], -1, 1) for name in ("gamma", "beta", "ddgamma", "ddbeta")}
        inputs.update(x=x, dy=draw.floats(x.shape, -1, 1), ddx=draw.floats(x.shape, -1, 1))
        inputs.update(mean=exact.mean(axes, keepdims=True), variance=exact.var(axes, keepdims=True))
        arguments = [inputs[name] for name in cls.signature().positions]
        return Call(*arguments, begin_norm_axis=first, begin_params_axis=first_of_gamma, epsilon=draw.choice(0.1, 0.5))


class LayerNorm(OverLayer):
    """gamma · (x - mean) / √(variance + ε) + beta, from `begin_norm_axis` on; then that mean and variance."""

    outputs = ("out", "mean", "variance")
    own_dtype = outputs[1:]  # a variance easily overflows float16

    def kernel(self, x: Floats, gamma: Floats, beta: Floats) -> tuple[Array, Array, Array]:
        first, first_of_gamma = self.axes(x, gamma)
        require_shape("beta", beta, gamma.shape)
        rows, epsilon = _matrix(x, first), _FIXED_EPSILON if differences.LAYER_NORM_EPSILON_IS_FIXED else self.epsilon
        y, (mean, variance) = buffers.empty_like(rows), np.empty((2, len(rows), 1), x.dtype)
        columns = _matrix(y.reshape(x.shape), first_of_gamma)

        def standardize(block: slice) -> None:
            mean[block] = _row_means(rows[block])
            part = np.subtract(rows[block], mean[block], out=y[block])
            variance[block] = _row_means(part, part)
            part *= 1 / np.sqrt(variance[block] + epsilon)

        def rescale(block: slice) -> None:
            part = columns[block]
            part *= gamma.ravel()
            part += beta.ravel()

        each(standardize, runs_of_rows(rows))
        each(rescale, runs_of_rows(columns))
        kept = x.shape[:first] + (1,) * (x.ndim - first)
        return y.reshape(x.shape), mean.reshape(kept), variance.reshape(kept)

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

    def kernel(
        self, x: Floats, dy: Floats, variance: Floats, mean: Floats, gamma: Floats
    ) -> tuple[Array, Array, Array]:
        first, first_of_gamma = self.axes(x, gamma)
        require_shape("dy", dy, x.shape)
        rows = _matrix(x, first)
        if not mean.size == variance.size == len(rows):
            raise ValueError(f"'mean' and 'variance' must each hold {len(rows)} values")
        inverse = 1 / np.sqrt(variance.reshape(-1, 1) + self.epsilon)
        standard, dx, mean = buffers.empty_like(rows), buffers.empty_like(rows), mean.reshape(-1, 1)
        dy, columns, scaled = (_matrix(y.reshape(x.shape), first_of_gamma) for y in (dy, standard, dx))

        def standardize(block: slice) -> None:
            part = np.subtract(rows[block], mean[block], out=standard[block])
            part *= inverse[block]

        def through_gamma(block: slice) -> Array:
            np.multiply(dy[block], gamma.ravel(), out=scaled[block])
            return np.array([np.einsum("ij,ij->j", dy[block], columns[block]), np.einsum("ij->j", dy[block])], float)

        def through_statistics(block: slice) -> None:
            part, along = dx[block], standard[block]
            along *= _row_means(part, along)
            part -= _row_means(part)
            part -= along
            part *= inverse[block]

        each(standardize, runs_of_rows(rows))
        dgamma, dbeta = total(through_gamma, runs_of_rows(dy))
        each(through_statistics, runs_of_rows(rows))
        return dx.reshape(x.shape), dgamma.reshape(gamma.shape), dbeta.reshape(gamma.shape)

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
