"""Batch normalisation in few passes, each shared among the cores."""

import functools
from collections.abc import Callable

import numpy as np

from ...core.operands import Array
from ...core.tuning import buffers
from ...core.tuning.attaching import instead_of
from ...core.tuning.blocks import BLOCK, contiguous, runs, runs_of_rows
from ...core.tuning.threads import each, total
from ..primitives.layers._standardizing import Channels
from ..primitives.layers.batch_norm import OverBatch

_MOST_TERMS = 1 << 10  # in a float32 sum
_WIDEST = 1 << 14  # elements in a row. From half as many, NumPy broadcasts a row without copying it to a buffer


@functools.lru_cache(maxsize=256)
def _largest_divisor(number: int, most: int) -> int:
    return next((n for n in range(most, 1, -1) if number % n == 0), 1)


def _is_near_zero(mean: Array, variance: Array) -> bool:
    return bool((mean * mean <= 16 * variance).all())


class WideChannels(Channels):
    """Its rows hold several pixels, since NumPy is slow if its inner loop is short."""

    def __init__(self, x: Array) -> None:
        self.shape, self.dtype, self.channels = x.shape, x.dtype, x.shape[-1]
        self.count = x.size // max(self.channels, 1)
        self.pixels = _largest_divisor(self.count, min(_WIDEST // max(self.channels, 1), self.count // 16))
        self.rows = self.matrix(x)

    def matrix(self, x: Array) -> Array:
        return contiguous(x).reshape(self.count // self.pixels, self.pixels * self.channels)

    def row(self, values: Array) -> Array:
        """A value for each channel, repeated along a row."""
        return values.astype(self.dtype)[None].repeat(self.pixels, 0).ravel()

    def _blocks(self) -> list[slice]:
        return runs(len(self.rows), min(BLOCK / max(self.rows.shape[1], 1), _MOST_TERMS))

    def _shifter(self, mean: Array, variance: Array) -> tuple[Callable[..., Array], Array]:
        """What gives a block minus a shift, and the part of the mean that is left in it.

        Subtracting the mean costs a pass. Unless it is far from zero, it can go into a formula's constants instead.
        """
        if _is_near_zero(mean, variance):
            return lambda block, out=None: self.rows[block], mean
        shift = self.row(mean)
        return lambda block, out=None: np.subtract(self.rows[block], shift, out=out), mean - shift[: self.channels]

    def moments(self) -> tuple[Array, Array]:
        """The mean and the biased variance. If the squares would cancel, they are taken again around the mean."""
        zeros = np.zeros(self.channels)
        mean, square = self.sums(zeros, zeros) / self.count
        if _is_near_zero(mean, square - mean**2):
            return mean, square - mean**2
        centre = mean.astype(self.dtype)
        offset, square = self.sums(centre, zeros) / self.count
        return centre + offset, np.maximum(square - offset**2, 0)

    def sums(self, mean: Array, variance: Array, dy: Array | None = None) -> Array:
        """Σ dy and Σ dy · (x - mean), in float64. Without `dy`, it is x - mean too, and the variance must be 0."""
        shifted, rest = self._shifter(mean, variance)

        def of_block(block: slice) -> Array:
            x = shifted(block)
            weights = x if dy is None else dy[block]
            columns = np.empty((2, x.shape[1]), x.dtype)
            np.einsum("ij->j", weights, out=columns[0])
            np.einsum("ij,ij->j", weights, x, out=columns[1])
            return columns.astype(np.float64)

        sums = total(of_block, self._blocks()).reshape(2, self.pixels, self.channels).sum(1)
        sums[1] -= rest * sums[0]
        return sums

    def affine(self, mean: Array, variance: Array, slope: Array, offset: Array) -> Array:
        """(x - mean) · slope + offset."""
        shifted, rest = self._shifter(mean, variance)
        y, slope, offset = buffers.empty_like(self.rows), self.row(slope), self.row(offset - rest * slope)

        def fill(block: slice) -> None:
            part = np.multiply(shifted(block, y[block]), slope, out=y[block])
            part += offset

        each(fill, runs_of_rows(y))
        return y.reshape(self.shape)

    def input_gradient(
        self, dy: Array, mean: Array, variance: Array, slope: Array, offset: Array, gain: Array
    ) -> Array:
        """(dy - (x - mean) · slope - offset) · gain."""
        shifted, rest = self._shifter(mean, variance)
        dx, (slope, offset, gain) = buffers.empty_like(self.rows), map(self.row, (slope, offset - rest * slope, gain))

        def fill(block: slice) -> None:
            part = np.multiply(shifted(block, dx[block]), slope, out=dx[block])
            part += offset
            np.subtract(dy[block], part, out=part)
            part *= gain

        each(fill, runs_of_rows(dx))
        return dx.reshape(self.shape)


instead_of(OverBatch.by_channel)(lambda self, x: WideChannels(x))
