"""3×3 convolution at stride 1 with as little as a quarter of the multiplications (Lavin and Gray, 2016).

Convolving is multiplying polynomials, which is cheap once they are evaluated at enough points. A 6×6 tile of the
image and a filter are each taken to 36 such values, these are multiplied point by point (over all channels, a matrix
product), and the 36 products give a 4×4 tile of the result. Each of those changes of basis is a matrix product too.
On small images the filters' change of basis outweighs the rest, and 2×2 tiles from 16 values do better.
"""

import functools
import math

import numpy as np

from ....core.operands import Array
from ....core.tuning import buffers
from ....core.tuning.blocks import contiguous, copy_into, matmul
from ....core.tuning.threads import each, total
from ...primitives.windows._geometry import Piece, Sides, Windows, windows_over

#: For each side of a tile of the result, the points besides infinity. These keep the rounding errors smallest.
POINTS = {2: (0, 1, -1), 4: (0, 1, -1, 0.5, -2)}
PIECE = 128  # tiles
MOVE = 40  # an element's trip to memory and back takes about as long as this many multiplications in BLAS


def applies(windows: Windows, batch: int, filter_shape: Sides) -> bool:
    if (windows.kernel, windows.dilation) != ((3, 3), (1, 1)) or not windows.reversed():
        return False
    return min(_cost(side, windows, batch, filter_shape) for side in POINTS) < _cost(0, windows, batch, filter_shape)


def best_side(windows: Windows, batch: int, filter_shape: Sides) -> int:
    return min(POINTS, key=lambda side: _cost(side, windows, batch, filter_shape))


@functools.lru_cache(maxsize=1024)
def _cost(side: int, windows: Windows, batch: int, filter_shape: Sides) -> float:
    """An estimate, in multiplications, for tiles with this side; or with 0, for im2col."""
    pairs, channels = filter_shape[0] * filter_shape[-1], (filter_shape[0] + filter_shape[-1]) / 2
    if not side:
        return 9 * (batch * math.prod(windows.counts) * (pairs + channels * MOVE / 2) + pairs * MOVE)
    tiles, values = batch * math.prod(_tiles_of_result(windows, side).counts), (side + 2) ** 2
    return values * (tiles * (pairs + channels * (values + side**2 + 2 * MOVE)) + pairs * 2 * MOVE)


@functools.cache
def _bases(side: int, dtype: np.dtype) -> tuple[Array, ...]:
    """The matrices that take a tile of the image, a filter, and a tile of the result's gradient to their values."""

    def evaluation(terms: int) -> Array:
        return np.vstack([np.vander(POINTS[side], terms, increasing=True), np.eye(terms)[-1]])

    along_one_axis = np.linalg.inv(evaluation(side + 2)).T, evaluation(3), evaluation(side)
    return tuple(np.kron(matrix, matrix).astype(dtype) for matrix in along_one_axis)


def _tiles_of_result(windows: Windows, side: int) -> Windows:
    pads = tuple(pad for count in windows.counts for pad in (0, -count % side))
    return windows_over(windows.counts, (side, side), (side, side), (1, 1), pads)


def _tiles_of_image(windows: Windows, side: int) -> Windows:
    (top, bottom), (left, right), (height, width) = *windows.pads, windows.counts
    pads = top, bottom + -height % side, left, right + -width % side
    return windows_over(windows.sides, (side + 2, side + 2), (side, side), (1, 1), pads)


def _by_tap(tiles: Array) -> Array:
    return tiles.transpose(3, 4, 0, 1, 2, 5)


def _evaluated(tiles: Array, basis: Array) -> Array:
    """As (values, tiles, channels)."""
    values = matmul(basis, contiguous(_by_tap(tiles)).reshape(basis.shape[1], -1))
    return values.reshape(len(basis), -1, tiles.shape[-1])


def correlate(x: Array, w: Array, windows: Windows, backwards: bool = False) -> Array:
    """With `backwards`, the filters are turned round, and lead from their outputs to their inputs."""
    side = best_side(windows, len(x), w.shape)
    of_image, of_filter, of_result = _bases(side, x.dtype)
    of_filter = contiguous(of_filter[:, ::-1]) if backwards else of_filter
    filters = matmul(of_filter, w.transpose(0, 3, 1, 2).reshape(-1, 9).T).reshape(-1, len(w), w.shape[-1])
    filters = filters if backwards else filters.swapaxes(1, 2)
    tiles, inputs = _tiles_of_result(windows, side), _tiles_of_image(windows, side).view(x)
    y, outputs = tiles.canvas(len(x), filters.shape[-1], x.dtype, buffers.empty)

    def fill(piece: Piece) -> None:
        products, target = matmul(_evaluated(inputs[piece], of_image), filters), _by_tap(outputs[piece])
        copy_into(target, matmul(of_result.T, products.reshape(len(filters), -1)).reshape(target.shape))

    each(fill, tiles.pieces(len(x), PIECE))
    return contiguous(y)


def input_gradient(dy: Array, w: Array, windows: Windows) -> Array:
    reverse = windows.reversed()
    assert reverse
    return correlate(dy, w, reverse, backwards=True)


def filter_gradient(dy: Array, x: Array, windows: Windows, shape: Sides) -> Array:
    side = best_side(windows, len(x), shape)
    of_image, of_filter, of_result = _bases(side, x.dtype)
    tiles = _tiles_of_result(windows, side)
    inputs, gradients = _tiles_of_image(windows, side).view(x), tiles.view(dy)

    def share(piece: Piece) -> Array:
        return matmul(_evaluated(gradients[piece], of_result).swapaxes(1, 2), _evaluated(inputs[piece], of_image))

    products = total(share, tiles.pieces(len(x), PIECE))
    dw = matmul(products.reshape(len(products), -1).T, of_filter)
    return dw.reshape(dy.shape[-1], x.shape[-1], 3, 3).transpose(0, 2, 3, 1)
