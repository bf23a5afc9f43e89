"""(x - mean) / √(variance + ε), which every normalisation shares: on arrays, and in primitives."""

from typing import Annotated

import numpy as np

from ....core.checks import Must
from ....core.operands import Array
from ....core.registry import op
from ....core.tensor import Tensor

Epsilon = Annotated[float, Must("above 0 and at most 1", lambda x: 0 < x <= 1)]


class Channels:
    """A channels-last array, as a matrix with a row for each pixel."""

    def __init__(self, x: Array) -> None:
        self.shape, self.dtype, self.channels = x.shape, x.dtype, x.shape[-1]
        self.count = x.size // max(self.channels, 1)
        self.rows = self.matrix(x)

    def matrix(self, x: Array) -> Array:
        return x.reshape(self.count, self.channels)

    def row(self, values: Array) -> Array:
        """A value for each channel, ready to broadcast against the matrix."""
        return values.astype(self.dtype)

    def moments(self) -> tuple[Array, Array]:
        """The mean and the biased variance."""
        mean = self.rows.sum(0, float) / self.count
        return mean, np.square(self.rows - mean).sum(0) / self.count

    def sums(self, mean: Array, variance: Array, dy: Array | None = None) -> Array:
        """Σ dy and Σ dy · (x - mean), in float64. Without `dy`, it is x - mean too, and the variance must be 0."""
        centred = self.rows - mean
        dy = centred if dy is None else dy
        return np.array([dy.sum(0, float), (dy * centred).sum(0, float)])

    def affine(self, mean: Array, variance: Array, slope: Array, offset: Array) -> Array:
        return ((self.rows - mean) * slope + offset).reshape(self.shape)

    def input_gradient(
        self, dy: Array, mean: Array, variance: Array, slope: Array, offset: Array, gain: Array
    ) -> Array:
        return ((dy - (self.rows - mean) * slope - offset) * gain).reshape(self.shape)


def standardized(x: Tensor, axes: tuple[int, ...], epsilon: float) -> tuple[Tensor, Tensor]:
    """`x` with mean 0 and variance 1 over `axes`, and what it was divided by."""
    mean = op.ReduceMean(keep_dims=True)
    centred = x - mean(x, axes)
    deviation = op.sqrt(mean(op.square(centred), axes) + epsilon)
    return centred / deviation, deviation


def standardizing_gradient(dy: Tensor, standard: Tensor, deviation: Tensor, axes: tuple[int, ...]) -> Tensor:
    """The gradient of `standardized`: `dy` without its parts along the constant and along the result."""
    mean = op.ReduceMean(keep_dims=True)
    return (dy - mean(dy, axes) - standard * mean(dy * standard, axes)) / deviation
