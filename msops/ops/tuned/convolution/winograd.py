"""Convolution at stride 1 with as little as a quarter of the multiplications (Lavin and Gray, 2016).

Convolving is multiplying polynomials, which is cheap once they are evaluated at enough points. A 6×6 tile of the
image and a 3×3 filter are each taken to 36 such values, these are multiplied point by point (over all channels, a
matrix product), and the 36 products give a 4×4 tile of the result. Each of those changes of basis is a matrix product
too. Other filters give other tiles. On small images the filters' change of basis outweighs the rest, and fewer points
do better.
"""

import functools
import math

import numpy as np

from ....core.operands import Array
from ....core.tuning import buffers
from ....core.tuning.blocks import contiguous, copy_into, matmul
from ....core.tuning.threads import each, total
from ...primitives.windows._geometry import Piece, Sides, Windows, windows_over

#: The points besides infinity, in the order that keeps the rounding errors smallest.
POINTS = 0, 1, -1, 0.5, -2, 2, -0.5
PIECE = 128  # tiles
MOVE = 40  # an element's trip to memory and back takes about as long as this many multiplications in BLAS


def applies(windows: Windows, batch: int, filter_shape: Sides) -> bool:
    return cost(windows, batch, filter_shape) < direct_cost(windows, batch, filter_shape)


def tiles_for(kernel: Sides) -> list[Sides]:
    """Of the result. The errors of two axes multiply, so only a filter along one axis may have eight points."""
    points = (4, 5, 6) if min(kernel) > 1 else (4, 6, 8)
    return [tuple(count - k + 1 if k > 1 else 1 for k in kernel) for count in points if count > max(kernel) > 1]


@functools.lru_cache(maxsize=1024)
def best_tile(windows: Windows, batch: int, filter_shape: Sides) -> Sides:
    return min(tiles_for(windows.kernel), key=lambda tile: _cost(tile, windows, batch, filter_shape))


@functools.lru_cache(maxsize=1024)
def cost(windows: Windows, batch: int, filter_shape: Sides) -> float:
    """An estimate, in multiplications."""
    if windows.dilation != (1, 1) or not windows.reversed() or not tiles_for(windows.kernel):
        return math.inf
    return _cost(best_tile(windows, batch, filter_shape), windows, batch, filter_shape)


def direct_cost(windows: Windows, batch: int, filter_shape: Sides) -> float:
    """The same for im2col."""
    pairs, channels = (
        filter_shape[0] * filter_shape[-1],
        min(filter_shape[-1], (filter_shape[0] + filter_shape[-1]) / 2),
    )
    return len(windows.taps) * (batch * math.prod(windows.counts) * (pairs + channels * MOVE / 2) + pairs * MOVE)


def _cost(tile: Sides, windows: Windows, batch: int, filter_shape: Sides) -> float:
    pairs, channels = filter_shape[0] * filter_shape[-1], (filter_shape[0] + filter_shape[-1]) / 2
    tiles, values = batch * math.prod(_tiles_of_result(windows, tile).counts), math.prod(_reach(tile, windows.kernel))
    return values * (tiles * (pairs + channels * (values + math.prod(tile) + 2 * MOVE)) + pairs * 2 * MOVE)


def _reach(tile: Sides, kernel: Sides) -> Sides:
    """The sides of the image's tile, which are also the numbers of points."""
    return tuple(side + k - 1 for side, k in zip(tile, kernel))


@functools.cache
def _bases(tile: Sides, kernel: Sides, dtype: np.dtype) -> tuple[Array, ...]:
    """The matrices that take a tile of the image, a filter, and a tile of the result's gradient to their values."""

    def evaluation(points: int, terms: int) -> Array:
        return np.vstack([np.vander(POINTS[: points - 1], terms, increasing=True), np.eye(terms)[-1]])

    by_axis = [
        (np.linalg.inv(evaluation(points, points)).T, evaluation(points, k), evaluation(points, side))
        for points, k, side in zip(_reach(tile, kernel), kernel, tile)
    ]
    return tuple(np.kron(*matrices).astype(dtype) for matrices in zip(*by_axis))


def _tiles_of_result(windows: Windows, tile: Sides) -> Windows:
    pads = tuple(pad for count, side in zip(windows.counts, tile) for pad in (0, -count % side))
    return windows_over(windows.counts, tile, tile, (1, 1), pads)


def _tiles_of_image(windows: Windows, tile: Sides) -> Windows:
    (top, bottom), (left, right), (height, width) = *windows.pads, windows.counts
    pads = top, bottom + -height % tile[0], left, right + -width % tile[1]
    return windows_over(windows.sides, _reach(tile, windows.kernel), tile, (1, 1), pads)


def _by_tap(tiles: Array) -> Array:
    return tiles.transpose(3, 4, 0, 1, 2, 5)


def _evaluated(tiles: Array, basis: Array) -> Array:
    """As (values, tiles, channels)."""
    values = matmul(basis, contiguous(_by_tap(tiles)).reshape(basis.shape[1], -1))
    return values.reshape(len(basis), -1, tiles.shape[-1])


def _pieces(tiles: Windows, batch: int) -> list[Piece]:
    """A tile along one axis is so small that more of them stay in the cache."""
    return tiles.pieces(batch, PIECE if min(tiles.kernel) > 1 else 2 * PIECE)


def correlate(x: Array, w: Array, windows: Windows, backwards: bool = False) -> Array:
    """With `backwards`, the filters are turned round, and lead from their outputs to their inputs."""
    tile = best_tile(windows, len(x), w.shape)
    of_image, of_filter, of_result = _bases(tile, windows.kernel, x.dtype)
    of_filter = contiguous(of_filter[:, ::-1]) if backwards else of_filter
    filters = matmul(of_filter, w.transpose(0, 3, 1, 2).reshape(-1, len(windows.taps)).T)
    filters = filters.reshape(-1, len(w), w.shape[-1])
    filters = filters if backwards else filters.swapaxes(1, 2)
    tiles, inputs = _tiles_of_result(windows, tile), _tiles_of_image(windows, tile).view(x)
    y, outputs = tiles.canvas(len(x), filters.shape[-1], x.dtype, buffers.empty)

    def fill(piece: Piece) -> None:
        products, target = matmul(_evaluated(inputs[piece], of_image), filters), _by_tap(outputs[piece])
        copy_into(target, matmul(of_result.T, products.reshape(len(filters), -1)).reshape(target.shape))

    each(fill, _pieces(tiles, len(x)))
    return contiguous(y)


def input_gradient(dy: Array, w: Array, windows: Windows) -> Array:
    reverse = windows.reversed()
    assert reverse
    return correlate(dy, w, reverse, backwards=True)


def filter_gradient(dy: Array, x: Array, windows: Windows, shape: Sides) -> Array:
    tile = best_tile(windows, len(x), shape)
    of_image, of_filter, of_result = _bases(tile, windows.kernel, x.dtype)
    tiles = _tiles_of_result(windows, tile)
    inputs, gradients = _tiles_of_image(windows, tile).view(x), tiles.view(dy)

    def share(piece: Piece) -> Array:
        return matmul(_evaluated(gradients[piece], of_result).swapaxes(1, 2), _evaluated(inputs[piece], of_image))

    products = total(share, _pieces(tiles, len(x)))
    dw = matmul(products.reshape(len(products), -1).T, of_filter)
    return dw.reshape(dy.shape[-1], x.shape[-1], *windows.kernel).transpose(0, 2, 3, 1)
