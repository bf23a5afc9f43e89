"""Convolution with few channels both in and out, as in LeNet.

A pixel is then too short a run for NumPy to copy or add quickly. So the batch goes last in memory, (C, *sides, N),
and `Windows` is given the channels as its images and the images as its channels.
"""

import math

import numpy as np

from ....core.operands import Array
from ....core.tuning import buffers
from ....core.tuning.blocks import BLOCK, contiguous, matmul, runs
from ....core.tuning.threads import each, total
from ...primitives.windows._geometry import Sides, Windows

FEW = 16


def applies(windows: Windows, batch: int, filter_shape: Sides) -> bool:
    return len(windows.taps) > 1 and max(filter_shape[0], filter_shape[-1]) <= FEW <= batch


def _rows(windows: Windows, batch: int, channels: int) -> list[slice]:
    """Runs along the first axis of the windows."""
    return runs(windows.counts[0], BLOCK / (math.prod(windows.counts[1:]) * batch * channels * len(windows.taps)))


def _by_tap(view: Array) -> Array:
    """(C, *counts, *kernel, N) as (*kernel, C, *counts, N)."""
    first_tap = view.ndim // 2
    return view.transpose(*range(first_tap, view.ndim - 1), *range(first_tap), -1)


def _columns(view: Array, height: int) -> Array:
    """A column for each window."""
    return contiguous(_by_tap(view)).reshape(height, -1)


def correlate(x: Array, w: Array, windows: Windows) -> Array:
    view, filters = windows.view(x.swapaxes(0, -1)), w.reshape(len(w), -1)
    y = buffers.empty((len(w), *windows.counts, len(x)), x.dtype)

    def fill(rows: slice) -> None:
        matmul(filters, _columns(view[:, rows], filters.shape[1]), y[:, rows].reshape(len(w), -1))

    each(fill, _rows(windows, len(x), x.shape[-1]))
    return y.swapaxes(0, -1)


def input_gradient(dy: Array, w: Array, windows: Windows) -> Array:
    dx, view = windows.canvas(w.shape[-1], len(dy), dy.dtype)
    filters, by_filter = w.reshape(len(w), -1).T, contiguous(dy.swapaxes(0, -1))
    for rows in _rows(windows, len(dy), w.shape[-1]):
        targets = _by_tap(view[:, rows])
        shares = matmul(filters, by_filter[:, rows].reshape(len(w), -1)).reshape(targets.shape)
        for tap in np.ndindex(windows.kernel):
            target = targets[tap]
            target += shares[tap]
    return dx.swapaxes(0, -1)


def filter_gradient(dy: Array, x: Array, windows: Windows, shape: Sides) -> Array:
    view, by_filter = windows.view(x.swapaxes(0, -1)), contiguous(dy.swapaxes(0, -1))

    def share(rows: slice) -> Array:
        return matmul(by_filter[:, rows].reshape(shape[0], -1), _columns(view[:, rows], math.prod(shape[1:])).T)

    return total(share, _rows(windows, len(x), x.shape[-1])).reshape(shape)
