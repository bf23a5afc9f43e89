"""Normalisations within one sample: of each channel, of each vector, and across neighbouring channels."""

from collections.abc import Sequence
from typing import Any, Literal

from ....core.checks import NonNegative, NonNegativeInt, Probability, checked
from ....core.editors import shown_as
from ....core.operands import FloatTensor, as_axes, normal_axes, require_min_rank, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.settings import differences
from ....core.tensor import Tensor
from .._derived import pulled_back
from ._standardizing import Epsilon, standardizing_gradient


class OverInstance(Primitive, family=True):
    mixes = ("gamma", "beta", "mean", "variance", "inverse")
    constants = ("mean", "variance", "inverse")
    follows_precision = False

    def by_channel(self, x: Tensor, **vectors: Tensor) -> tuple[Tensor, ...]:
        """`x` as (N, C, the rest), and the vectors as columns."""
        require_min_rank("x", x, 3)
        for name, vector in vectors.items():
            require_shape(name, vector, x.shape[1:2])
        columns = [op.reshape(op.cast(vector, x.dtype), (-1, 1)) for vector in vectors.values()]
        return op.reshape(x, (*x.shape[:2], -1)), *columns

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(3, 4, min_side=1, max_side=3))
        if "dy" in cls.signature().positions:
            statistics = [draw.floats([x.shape[0] * x.shape[1]], 0.2, 1) for _ in range(2)]
            return Call(draw.floats(x.shape, -1, 1), x, draw.floats(x.shape[1:2], -1, 1), *statistics)
        return Call(x, *[draw.floats(x.shape[1:2], 0.5, 2) for _ in range(4)], epsilon=0.5, is_training=draw.boolean())


class InstanceNorm(OverInstance):
    """Standardises each channel of each sample, then applies gamma and beta. Also gives the means and 1 / deviations.

    The given statistics never move, and are used only if `is_training`, which only release 1.2 had, is false.
    """

    outputs = ("out", "used_mean", "used_inverse")
    own_dtype = outputs[1:]

    @shown_as(lambda self, epsilon=1e-5, momentum=0.1, is_training=True: None)
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if args and isinstance(args[0], bool):
            kwargs["is_training"], args = args[0], args[1:]
        self._configure(*args, **kwargs)

    @checked
    def _configure(self, epsilon: Epsilon = 1e-5, momentum: Probability = 0.1, is_training: bool = True) -> None:
        self.epsilon, self.momentum, self.is_training = epsilon, momentum, is_training

    def compose(
        self, x: FloatTensor, gamma: FloatTensor, beta: FloatTensor, mean: FloatTensor, variance: FloatTensor
    ) -> tuple[Tensor, ...]:
        rows, gamma, beta, mean, variance = self.by_channel(x, gamma=gamma, beta=beta, mean=mean, variance=variance)
        average = op.ReduceMean(keep_dims=True)
        mean = average(rows, 2) if self.is_training else mean
        centred = rows - mean
        variance = average(op.square(centred), 2) if self.is_training else variance
        inverse = 1 / op.sqrt(variance + self.epsilon)
        y = op.reshape(centred * (inverse * gamma) + beta, x.shape)
        for_each = op.BroadcastTo((*x.shape[:2], 1))
        return y, op.reshape(for_each(mean), (-1,)), op.reshape(for_each(inverse), (-1,))


@attributes
class InstanceNormGrad(OverInstance):
    """The gradients of InstanceNorm's x, gamma and beta, from the means and the inverse deviations that it gave.

    Those hold `epsilon` already, so neither attribute changes the result.
    """

    outputs = ("dx", "dgamma", "dbeta")
    own_dtype = outputs[1:]

    epsilon: NonNegative = 0.0
    momentum: Probability = 0.1

    def compose(
        self, dy: FloatTensor, x: FloatTensor, gamma: FloatTensor, mean: FloatTensor, inverse: FloatTensor
    ) -> tuple[Tensor, ...]:
        require_shape("dy", dy, x.shape)
        rows, gamma = self.by_channel(x, gamma=gamma)
        dy = op.reshape(dy, rows.shape)
        mean, inverse = (op.reshape(vector, (*x.shape[:2], 1)) for vector in (mean, inverse))
        standard = (rows - mean) * inverse
        dx = standardizing_gradient(dy * gamma, standard, 1 / inverse, (2,))
        return op.reshape(dx, x.shape), op.reduce_sum(dy * standard, (0, 2)), op.reduce_sum(dy, (0, 2))


@attributes
class OverVectors(Primitive, family=True):
    axis: int | Sequence[int] = 0
    epsilon: NonNegative = 1e-4

    @property
    def least_sum(self) -> float:
        return self.epsilon**2 if differences.EPSILON_BOUNDS_THE_NORM else self.epsilon

    def sums(self, x: Tensor) -> Tensor:
        return op.ReduceSum(keep_dims=True)(x, normal_axes(as_axes(self.axis), x.ndim))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(1, 3, min_side=1, max_side=3)
        inputs = [draw.floats(shape) for _ in cls.signature().positions]
        return Call(*inputs, axis=draw.axis(len(shape)), epsilon=draw.choice(0.13, 2.13))


class L2Normalize(OverVectors):
    """x / √max(Σ x², ε), along an axis. On the GPU, ε bounds the root instead."""

    def compose(self, x: FloatTensor) -> Tensor:
        return x / op.sqrt(op.maximum(self.sums(op.square(x)), self.least_sum))


class L2NormalizeGrad(OverVectors):
    """The gradient of L2Normalize's input `x`, whose result was `y`."""

    def compose(self, x: FloatTensor, y: FloatTensor, dy: FloatTensor) -> Tensor:
        require_shape("y", y, x.shape)
        require_shape("dy", dy, x.shape)
        squares = self.sums(op.square(x))
        along = self.sums(y * dy) * op.cast(squares >= self.least_sum, x.dtype)
        return (dy - y * along) / op.sqrt(op.maximum(squares, self.least_sum))


@attributes
class LRN(Primitive):
    """x / (bias + alpha · Σ x²) ^ beta, with the sum over the channels within `depth_radius`."""

    depth_radius: NonNegativeInt = 5
    bias: float = 1.0
    alpha: float = 1.0
    beta: float = 0.5
    norm_region: Literal["ACROSS_CHANNELS"] = "ACROSS_CHANNELS"

    def compose(self, x: FloatTensor) -> Tensor:
        require_rank("x", x, 4)
        width = 2 * self.depth_radius + 1
        channels = op.reshape(op.square(x), (len(x), 1, x.shape[1], -1))  # as the rows of an image, to pool them
        pool = op.AvgPool((width, 1), pad_mode="same").add_prim_attr("divisor_override", 1)
        return x * op.pow(self.bias + self.alpha * op.reshape(pool(channels), x.shape), -self.beta)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = (draw.integer(1, 2), draw.integer(1, 5), 1, 2)
        inputs = [draw.floats(shape) for _ in cls.signature().positions]
        return Call(*inputs, depth_radius=draw.integer(0, 2), bias=1.5, alpha=draw.number(0, 1), beta=draw.number(0, 1))


class LRNGrad(LRN):
    """The gradient of LRN's input `x`, whose result was `y`."""

    def compose(self, dy: FloatTensor, x: FloatTensor, y: FloatTensor) -> Tensor:  # type: ignore[override]
        require_shape("dy", dy, x.shape)
        require_shape("y", y, x.shape)
        return pulled_back(super().compose, (x,), dy)[0]
