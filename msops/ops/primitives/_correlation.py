"""Convolution and its two gradients, on channels-last arrays with any number of spatial axes.

Filters are (outputs, *kernel, inputs of a group). The windows are copied out as the rows of a matrix (im2col), a
piece at a time so that they stay in the cache, and each piece is one matrix product.
"""

import math

import numpy as np

from ...core.blocks import BLOCK, contiguous, matmul
from ...core.cores import each, total
from ...core.operands import Array
from . import _narrow, _winograd
from ._windows import Piece, Sides, Windows

FEWEST_ROWS = 512  # BLAS repacks the filters for every product, which only enough rows repay


def correlate(x: Array, w: Array, windows: Windows) -> Array:
    groups = x.shape[-1] // w.shape[-1]
    if _is_depthwise(w.shape, groups):
        return _depthwise(x, w, windows)
    if groups == 1 and _narrow.applies(len(x), w.shape):
        return _narrow.correlate(x, w, windows)
    if groups == 1 and (side := _winograd.best_tile(windows, len(x), w.shape, x.dtype)):
        return _winograd.correlate(x, w, windows, side)
    view, filters = windows.view(x), _filter_matrices(w, groups).swapaxes(1, 2)
    y = np.empty((len(x), *windows.counts, len(w)), x.dtype)

    def fill(piece: Piece) -> None:
        matmul(_window_matrices(view[piece], windows, groups), filters, _pixel_matrices(y[piece], groups))

    each(fill, _pieces(windows, x.shape))
    return y


def input_gradient(dy: Array, w: Array, windows: Windows, channels: int) -> Array:
    groups, shape = channels // w.shape[-1], (len(dy), *windows.sides, channels)
    if groups == 1 and _narrow.applies(len(dy), w.shape):
        return _narrow.input_gradient(dy, w, windows)
    dy = contiguous(dy)
    if _is_depthwise(w.shape, groups):
        return _depthwise_input_gradient(dy, w, windows)
    if groups == 1 and len(windows.taps) > 1 and (reverse := windows.reversed()):
        if side := _winograd.best_tile(reverse, len(dy), w.shape, dy.dtype):
            return _winograd.correlate(dy, w, reverse, side, backwards=True)
        if dy.size > w.size and len(w) <= 4 * channels:  # gathering from dy is then cheaper than adding to dx
            return correlate(dy, _turned(w).swapaxes(0, -1), reverse)
    filters = _filter_matrices(w, groups)
    if _is_pointwise(windows):
        dx = np.empty(shape, dy.dtype)
        matmul(_pixel_matrices(dy, groups), filters, _pixel_matrices(dx, groups))
        return dx
    dx, view = windows.canvas(len(dy), channels, dy.dtype)

    def add(piece: Piece) -> None:
        target = _by_group(view[piece], groups)
        shares = matmul(_pixel_matrices(dy[piece], groups), filters).reshape(target.shape)
        for tap in windows.taps if windows.overlap else [...]:
            np.add(target[tap], shares[tap], out=target[tap])

    windows.add_in_pieces(add, _pieces(windows, shape))
    return dx


def filter_gradient(dy: Array, x: Array, windows: Windows, shape: Sides) -> Array:
    groups = x.shape[-1] // shape[-1]
    if not len(x):
        return np.zeros(shape, x.dtype)
    if groups == 1 and _narrow.applies(len(x), shape):
        return _narrow.filter_gradient(dy, x, windows, shape)
    dy = contiguous(dy)
    if _is_depthwise(shape, groups):
        return _depthwise_filter_gradient(dy, x, windows).reshape(shape)
    if groups == 1 and (side := _winograd.best_tile(windows, len(x), shape, x.dtype)):
        return _winograd.filter_gradient(dy, x, windows, side)
    view = windows.view(x)

    def share(piece: Piece) -> Array:
        return matmul(_pixel_matrices(dy[piece], groups).swapaxes(1, 2), _window_matrices(view[piece], windows, groups))

    return total(share, _pieces(windows, x.shape)).reshape(shape)


def _turned(w: Array) -> Array:
    return np.flip(w, tuple(range(1, w.ndim - 1)))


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


# With a filter for each channel there is no matrix to multiply. NumPy is fast only if its inner loop is long, so
# that loop runs over a whole line of the result, (width · C), against the filters repeated along it.


def _is_depthwise(filter_shape: Sides, groups: int) -> bool:
    return groups > 1 and filter_shape[0] == groups and filter_shape[-1] == 1


def _lines(view: Array, rank: int) -> Array:
    """(N, *counts, *kernel, C) as (N, *counts[:-1], *kernel, line). At stride 1 that is still a view."""
    moved = np.moveaxis(view, rank, -2)
    return moved.reshape(*moved.shape[:-2], -1)


def _einsum_axes(rank: int) -> tuple[str, str, str]:
    """The subscripts of the windows' lines, the filters' and the result's."""
    position, tap = "ndh"[:rank], "ijk"[:rank]
    return f"{position}{tap}l", f"{tap}l", f"{position}l"


def _repeated_filters(w: Array, windows: Windows) -> Array:
    return np.tile(np.moveaxis(w[..., 0], 0, -1), windows.counts[-1])


def _depthwise(x: Array, w: Array, windows: Windows) -> Array:
    rank, view, filters = len(windows.kernel), windows.view(x), _repeated_filters(w, windows)
    y = np.empty((len(x), *windows.counts, len(w)), x.dtype)
    lines, formula = y.reshape(*y.shape[:-2], filters.shape[-1]), "{},{}->{}".format(*_einsum_axes(rank))
    pieces = windows.pieces(len(x), BLOCK // (2 * len(w)))
    each(lambda piece: np.einsum(formula, _lines(view[piece], rank), filters, out=lines[piece]), pieces)
    return y


def _depthwise_input_gradient(dy: Array, w: Array, windows: Windows) -> Array:
    if reverse := windows.reversed():
        return _depthwise(dy, _turned(w), reverse)
    dx, view = windows.canvas(len(dy), len(w), dy.dtype)
    filters = _repeated_filters(w, windows).reshape(len(windows.taps), windows.counts[-1], len(w))

    def add(piece: Piece) -> None:
        for tap, weights in zip(windows.taps, filters):
            target = view[piece][tap]
            target += dy[piece] * weights

    windows.add_in_pieces(add, windows.pieces(len(dy), BLOCK // (2 * len(w))))
    return dx


def _depthwise_filter_gradient(dy: Array, x: Array, windows: Windows) -> Array:
    rank, view, channels = len(windows.kernel), windows.view(x), x.shape[-1]
    line = math.prod(dy.shape[-2:])
    lines, formula = dy.reshape(*dy.shape[:-2], line), "{0},{2}->{1}".format(*_einsum_axes(rank))
    pieces = windows.pieces(len(x), BLOCK // (2 * channels))
    sums = total(lambda piece: np.einsum(formula, _lines(view[piece], rank), lines[piece]), pieces)
    return sums.reshape(len(windows.taps), -1, channels).sum(1).T
