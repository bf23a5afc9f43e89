"""The general way: the windows are copied out as the rows of a matrix, which multiplies the filters.

That is done a piece at a time, so that the copies stay in the cache.
"""

import numpy as np

from ....core.operands import Array
from ....core.tuning import buffers
from ....core.tuning.blocks import BLOCK, contiguous, matmul
from ....core.tuning.threads import each, total
from ...primitives.windows._geometry import Piece, Sides, Windows, turned

FEWEST_ROWS = 512  # BLAS repacks the filters for every product, which only enough rows repay


def correlate(x: Array, w: Array, windows: Windows) -> Array:
    groups = x.shape[-1] // w.shape[-1]
    view, filters = windows.view(x), _filter_matrices(w, groups).swapaxes(1, 2)
    y = buffers.empty((len(x), *windows.counts, len(w)), x.dtype)

    def fill(piece: Piece) -> None:
        matmul(_window_matrices(view[piece], windows, groups), filters, _pixel_matrices(y[piece], groups))

    each(fill, _pieces(windows, x.shape))
    return y


def input_gradient(dy: Array, w: Array, windows: Windows, groups: int) -> Array:
    dy, shape = contiguous(dy), (len(dy), *windows.sides, groups * w.shape[-1])
    gathering_is_cheaper = groups == 1 and len(windows.taps) > 1 and dy.size > w.size and len(w) <= 4 * shape[-1]
    if gathering_is_cheaper and (reverse := windows.reversed()):  # than adding each window's share to dx
        return correlate(dy, turned(w).swapaxes(0, -1), reverse)
    filters = _filter_matrices(w, groups)
    if _is_pointwise(windows):
        dx = buffers.empty(shape, dy.dtype)
        matmul(_pixel_matrices(dy, groups), filters, _pixel_matrices(dx, groups))
        return dx
    dx, view = windows.canvas(len(dy), shape[-1], dy.dtype)

    def add(piece: Piece) -> None:
        target = _by_group(view[piece], groups)
        shares = matmul(_pixel_matrices(dy[piece], groups), filters).reshape(target.shape)
        for tap in windows.taps if windows.overlap else [...]:
            np.add(target[tap], shares[tap], out=target[tap])

    windows.add_in_pieces(add, _pieces(windows, shape))
    return dx


def filter_gradient(dy: Array, x: Array, windows: Windows, shape: Sides) -> Array:
    dy, view, groups = contiguous(dy), windows.view(x), x.shape[-1] // shape[-1]

    def share(piece: Piece) -> Array:
        return matmul(_pixel_matrices(dy[piece], groups).swapaxes(1, 2), _window_matrices(view[piece], windows, groups))

    return total(share, _pieces(windows, x.shape)).reshape(shape)


def _is_pointwise(windows: Windows) -> bool:
    """Whether each window is one pixel, so that the image is already the matrix."""
    return len(windows.taps) == 1 and windows.counts == windows.sides == windows.padded_sides


def _pieces(windows: Windows, shape: Sides) -> list[Piece]:
    if _is_pointwise(windows):
        return [(slice(None),)]
    return windows.pieces(shape[0], max(BLOCK // (len(windows.taps) * shape[-1]), FEWEST_ROWS, 2 * shape[-1]))


def _by_group(x: Array, groups: int) -> Array:
    """(..., C) as (groups, ..., C / groups)."""
    return x.reshape(*x.shape[:-1], groups, x.shape[-1] // groups).transpose(-2, *range(x.ndim - 1), -1)


def _pixel_matrices(y: Array, groups: int) -> Array:
    return _by_group(y.reshape(-1, y.shape[-1]), groups)


def _window_matrices(view: Array, windows: Windows, groups: int) -> Array:
    columns = len(windows.taps) * view.shape[-1] // groups
    if groups == 1 and view.shape[-1] * windows.kernel[-1] < min(16, windows.counts[-1]):
        # With so few channels, the longest runs to copy lie along the image's rows.
        positions = len(windows.counts) + 1
        by_tap = view.transpose(*range(positions, view.ndim), *range(positions))
        return contiguous(by_tap).reshape(1, columns, -1).swapaxes(1, 2)
    return contiguous(_by_group(view, groups)).reshape(groups, -1, columns)


def _filter_matrices(w: Array, groups: int) -> Array:
    return contiguous(w).reshape(groups, len(w) // groups, -1)
