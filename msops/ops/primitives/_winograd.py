"""3×3 convolution at stride 1 with a quarter of the multiplications (Lavin and Gray, 2016).

Convolving is multiplying polynomials, which is cheap once they are evaluated at enough points. A 6×6 tile of the
image and a filter are each taken to 36 such values, these are multiplied point by point (over all channels, a matrix
product), and the 36 products give a 4×4 tile of the result. Each of those changes of basis is a matrix product too.
"""

import functools
import math
import operator
from collections.abc import Iterator

import numpy as np

from ...core.operands import Array
from ._windows import Sides, Windows, windows_over

POINTS = (0, 1, -1, 0.5, -2)  # and infinity; these keep the rounding errors smallest
TILE, PIECE = 4, 128  # the side of a tile of the result; the tiles in a piece


def pays(windows: Windows, batch: int, filter_shape: Sides, dtype: np.dtype) -> bool:
    """The changes of basis need enough channels to repay them, and that of the filters enough whole tiles."""
    if (windows.kernel, windows.stride, windows.dilation) != ((3, 3), (1, 1), (1, 1)) or dtype.kind != "f":
        return False
    pixels, tiles = math.prod(windows.counts), math.prod(_tiles_of_result(windows).counts)
    return min(filter_shape[0], filter_shape[-1]) >= 64 and batch * pixels >= 1024 and pixels > 0.8 * tiles * TILE**2


@functools.cache
def _bases(dtype: np.dtype) -> tuple[Array, ...]:
    """The matrices that take a tile of the image, a filter, and a tile of the result's gradient to 36 values."""

    def evaluation(terms: int) -> Array:
        return np.vstack([np.vander(POINTS, terms, increasing=True), np.eye(terms)[-1]])

    along_one_axis = np.linalg.inv(evaluation(TILE + 2)).T, evaluation(3), evaluation(TILE)
    return tuple(np.kron(matrix, matrix).astype(dtype) for matrix in along_one_axis)


def _tiles_of_result(windows: Windows) -> Windows:
    pads = tuple(pad for count in windows.counts for pad in (0, -count % TILE))
    return windows_over(windows.counts, (TILE, TILE), (TILE, TILE), (1, 1), pads)


def _tiles_of_image(windows: Windows) -> Windows:
    (top, bottom), (left, right), (height, width) = *windows.pads, windows.counts
    pads = top, bottom + -height % TILE, left, right + -width % TILE
    return windows_over(windows.sides, (TILE + 2, TILE + 2), (TILE, TILE), (1, 1), pads)


def _evaluated(x: Array, tiles: Windows, basis: Array) -> Iterator[Array]:
    """A piece of the tiles at a time, as (36, tiles, channels)."""
    view = tiles.view(x)
    for piece in tiles.pieces(len(x), PIECE):
        by_tap = np.ascontiguousarray(view[piece].transpose(3, 4, 0, 1, 2, 5))
        yield (basis @ by_tap.reshape(len(tiles.taps), -1)).reshape(len(basis), -1, x.shape[-1])


def correlate(x: Array, w: Array, windows: Windows, backwards: bool = False) -> Array:
    """With `backwards`, the filters are turned round, and lead from their outputs to their inputs."""
    of_image, of_filter, of_result = _bases(x.dtype)
    of_filter = np.ascontiguousarray(of_filter[:, ::-1]) if backwards else of_filter
    filters = (of_filter @ w.transpose(0, 3, 1, 2).reshape(-1, 9).T).reshape(-1, len(w), w.shape[-1])
    filters = filters if backwards else filters.swapaxes(1, 2)
    tiles = _tiles_of_result(windows)
    y, view = tiles.canvas(len(x), filters.shape[-1], x.dtype, np.empty)
    for piece, values in zip(tiles.pieces(len(x), PIECE), _evaluated(x, _tiles_of_image(windows), of_image)):
        by_tap = view[piece].transpose(3, 4, 0, 1, 2, 5)
        by_tap[...] = (of_result.T @ (values @ filters).reshape(len(filters), -1)).reshape(by_tap.shape)
    return np.ascontiguousarray(y)


def filter_gradient(dy: Array, x: Array, windows: Windows) -> Array:
    of_image, of_filter, of_result = _bases(x.dtype)
    pieces = zip(
        _evaluated(dy, _tiles_of_result(windows), of_result), _evaluated(x, _tiles_of_image(windows), of_image)
    )
    total = functools.reduce(operator.iadd, (gradients.swapaxes(1, 2) @ values for gradients, values in pieces))
    dw = total.reshape(len(total), -1).T @ of_filter
    return dw.reshape(dy.shape[-1], x.shape[-1], 3, 3).transpose(0, 2, 3, 1)
