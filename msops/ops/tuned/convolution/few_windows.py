"""Fewer windows than filters, as in a deep layer on one image.

Filters are stored as (outputs, inputs, *kernel). Here it is cheaper to copy the windows into that order than the
filters into the windows'.
"""

import math

import numpy as np

from ....core.operands import Array
from ....core.tuning.blocks import contiguous, matmul
from ...primitives.windows._geometry import Sides, Windows, channels_last, in_format, shape_in_format


def applies(windows: Windows, batch: int, filter_shape: Sides) -> bool:
    return len(windows.taps) > 1 and 2 * batch * math.prod(windows.counts) <= filter_shape[0]


def _filter_rows(w: Array) -> Array:
    return in_format(w).reshape(len(w), -1)


def _window_rows(x: Array, windows: Windows) -> Array:
    channels_first = np.moveaxis(windows.view(x), -1, x.ndim - 1)
    return contiguous(channels_first).reshape(-1, x.shape[-1] * len(windows.taps))


def correlate(x: Array, w: Array, windows: Windows) -> Array:
    return matmul(_window_rows(x, windows), _filter_rows(w).T).reshape(len(x), *windows.counts, len(w))


def input_gradient(dy: Array, w: Array, windows: Windows) -> Array:
    dx, view = windows.canvas(len(dy), w.shape[-1], dy.dtype)
    shares = matmul(contiguous(dy).reshape(-1, len(w)), _filter_rows(w)).reshape(*dy.shape[:-1], w.shape[-1], -1)
    for number, tap in enumerate(windows.taps):
        target = view[tap]
        target += shares[..., number]
    return dx


def filter_gradient(dy: Array, x: Array, windows: Windows, shape: Sides) -> Array:
    rows = matmul(contiguous(dy).reshape(-1, shape[0]).T, _window_rows(x, windows))
    return channels_last(rows.reshape(shape_in_format(shape)))
