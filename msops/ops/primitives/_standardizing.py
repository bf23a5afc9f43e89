"""(x - mean) / √(variance + ε), which every normalisation shares: fused on arrays, and spelled out in primitives."""

from typing import Annotated

import numpy as np

from ...core.checks import Must
from ...core.operands import Array
from ...core.registry import op
from ...core.tensor import Tensor
from ._blocks import runs_of_rows

Epsilon = Annotated[float, Must("above 0 and at most 1", lambda x: 0 < x <= 1)]


class Channels:
    """A channels-last array, as a matrix whose rows hold several pixels: NumPy is slow if its inner loop is short."""

    def __init__(self, x: Array) -> None:
        self.shape, self.dtype, self.channels = x.shape, x.dtype, x.shape[-1]
        self.count = x.size // max(self.channels, 1)
        self.pixels = max(n for n in (1, 2, 4, 7, 8, 16, 32, 64, 128, 256) if self._fits(n))
        self.rows = self.matrix(x)

    def _fits(self, pixels: int) -> bool:
        return pixels == 1 or (self.count % pixels == 0 and pixels * self.channels <= 4096)

    def matrix(self, x: Array) -> Array:
        return np.ascontiguousarray(x).reshape(self.count // self.pixels, self.pixels * self.channels)

    def row(self, values: Array) -> Array:
        """A value for each channel, repeated along a row."""
        return values.astype(self.dtype)[None].repeat(self.pixels, 0).ravel()

    def _by_channel(self, sums: Array) -> Array:
        return sums.reshape(self.pixels, self.channels).sum(0)

    def moments(self) -> tuple[Array, Array]:
        """The mean and the biased variance. Squares are taken around a first guess of the mean, so nothing cancels."""
        spaced = self.rows[:: max(len(self.rows) // 16, 1)]
        guess = (self._by_channel(spaced.sum(0, np.float64)) / (len(spaced) * self.pixels)).astype(self.dtype)
        sums, squares = self.sums(guess)
        offset = sums / self.count
        return guess + offset, np.maximum(squares / self.count - offset**2, 0)

    def sums(self, centre: Array, dy: Array | None = None) -> tuple[Array, Array]:
        """Σ dy and Σ dy · (x - centre), where dy is by default x - centre too. Blocks are added up in float64."""
        centre, (plain, weighted) = self.row(centre), np.zeros((2, self.rows.shape[1]))
        for block in runs_of_rows(self.rows):
            centred = self.rows[block] - centre
            weights = centred if dy is None else dy[block]
            plain += np.einsum("ij->j", weights)
            weighted += np.einsum("ij,ij->j", weights, centred)
        return self._by_channel(plain), self._by_channel(weighted)

    def affine(self, centre: Array, slope: Array, offset: Array) -> Array:
        """(x - centre) · slope + offset."""
        y, (centre, slope, offset) = np.empty_like(self.rows), map(self.row, (centre, slope, offset))
        for block in runs_of_rows(y):
            part = np.subtract(self.rows[block], centre, out=y[block])
            part *= slope
            part += offset
        return y.reshape(self.shape)

    def input_gradient(self, dy: Array, centre: Array, slope: Array, offset: Array, gain: Array) -> Array:
        """(dy - (x - centre) · slope - offset) · gain."""
        dx, (centre, slope, offset, gain) = np.empty_like(self.rows), map(self.row, (centre, slope, offset, gain))
        for block in runs_of_rows(dx):
            part = np.subtract(centre, self.rows[block], out=dx[block])
            part *= slope
            part += dy[block]
            part -= offset
            part *= gain
        return dx.reshape(self.shape)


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
