"""Layer normalisation, on blocks of rows and in place."""

import math

import numpy as np

from ...core.operands import Array
from ...core.tuning import buffers
from ...core.tuning.attaching import instead_of
from ...core.tuning.blocks import contiguous, runs_of_rows
from ...core.tuning.threads import each, total
from ..primitives.layers import layer_norm


def _matrix(x: Array, axis: int) -> Array:
    """With a column for each position on the axes from `axis` on."""
    return contiguous(x).reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))


def _row_means(*factors: Array) -> Array:
    """The mean of the factors' product in each row, as a column."""
    return np.einsum(",".join(["ij"] * len(factors)) + "->i", *factors)[:, None] / factors[0].shape[1]


@instead_of(layer_norm.normalized)
def _normalized(x: Array, gamma: Array, beta: Array, epsilon: float, first: int) -> tuple[Array, ...]:
    rows = _matrix(x, first)
    y, (mean, variance) = buffers.empty_like(rows), np.empty((2, len(rows), 1), x.dtype)
    columns = _matrix(y.reshape(x.shape), x.ndim - gamma.ndim)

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


@instead_of(layer_norm.gradients)
def _gradients(x: Array, dy: Array, inverse: Array, mean: Array, gamma: Array, first: int) -> tuple[Array, ...]:
    rows, inverse = _matrix(x, first), inverse.reshape(-1, 1)
    standard, dx, mean = buffers.empty_like(rows), buffers.empty_like(rows), mean.reshape(-1, 1)
    dy, columns, scaled = (_matrix(y.reshape(x.shape), x.ndim - gamma.ndim) for y in (dy, standard, dx))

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
