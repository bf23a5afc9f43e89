"""A filter for each channel, so that there is no matrix to multiply.

NumPy is fast only if its inner loop is long, so that loop runs over a whole line of the result, (width · C), against
the filters repeated along it.
"""

import math

import numpy as np

from ....core.operands import Array
from ....core.tuning import buffers
from ....core.tuning.blocks import BLOCK, contiguous
from ....core.tuning.threads import each, total
from ...primitives.windows._geometry import Piece, Sides, Windows, turned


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


def correlate(x: Array, w: Array, windows: Windows) -> Array:
    rank, view, filters = len(windows.kernel), windows.view(x), _repeated_filters(w, windows)
    y = buffers.empty((len(x), *windows.counts, len(w)), x.dtype)
    lines, formula = y.reshape(*y.shape[:-2], filters.shape[-1]), "{},{}->{}".format(*_einsum_axes(rank))
    pieces = windows.pieces(len(x), BLOCK // (2 * len(w)))
    each(lambda piece: np.einsum(formula, _lines(view[piece], rank), filters, out=lines[piece]), pieces)
    return y


def input_gradient(dy: Array, w: Array, windows: Windows) -> Array:
    dy = contiguous(dy)
    if reverse := windows.reversed():
        return correlate(dy, turned(w), reverse)
    dx, view = windows.canvas(len(dy), len(w), dy.dtype)
    filters = _repeated_filters(w, windows).reshape(len(windows.taps), windows.counts[-1], len(w))

    def add(piece: Piece) -> None:
        for tap, weights in zip(windows.taps, filters):
            target = view[piece][tap]
            target += dy[piece] * weights

    windows.add_in_pieces(add, windows.pieces(len(dy), BLOCK // (2 * len(w))))
    return dx


def filter_gradient(dy: Array, x: Array, windows: Windows, shape: Sides) -> Array:
    rank, view, channels = len(windows.kernel), windows.view(x), x.shape[-1]
    line = math.prod(dy.shape[-2:])
    lines, formula = contiguous(dy).reshape(*dy.shape[:-2], line), "{0},{2}->{1}".format(*_einsum_axes(rank))
    pieces = windows.pieces(len(x), BLOCK // (2 * channels))
    sums = total(lambda piece: np.einsum(formula, _lines(view[piece], rank), lines[piece]), pieces)
    return sums.reshape(len(windows.taps), -1, channels).sum(1).T.reshape(shape)
