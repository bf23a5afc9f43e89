"""Few channels in each group, as in ResNeXt or in the last layer of an image generator.

A pixel is then too short a run for NumPy to copy or add quickly. So each channel is laid out as a plane of its own,
(N, C, *sides), which `Windows` takes for an image, and the runs lie along its rows.
"""

import math

import numpy as np

from ....core.operands import Array
from ....core.tuning import buffers
from ....core.tuning.blocks import BLOCK, contiguous, matmul, runs
from ....core.tuning.threads import each, total
from ...primitives.windows._geometry import Sides, Windows, channels_last, in_format, shape_in_format


def applies(windows: Windows, filter_shape: Sides) -> bool:
    return len(windows.taps) > 1 and filter_shape[-1] <= 8 and 3 * filter_shape[-1] <= windows.counts[-1]


def _images(windows: Windows, batch: int, channels: int) -> list[slice]:
    return runs(batch, BLOCK / (channels * len(windows.taps) * math.prod(windows.counts)))


def _by_tap(view: Array, batch: int) -> Array:
    """The windows of N · C planes, as (N, C, *kernel, *counts)."""
    rank = view.ndim // 2 - 1
    planes = view.reshape(batch, -1, *view.shape[1:-1])
    return planes.transpose(0, 1, *range(2 + rank, planes.ndim), *range(2, 2 + rank))


def _windows_of(x: Array, windows: Windows) -> Array:
    planes = contiguous(in_format(x)).reshape(-1, *windows.sides, 1)
    return _by_tap(windows.view(planes), len(x))


def _matrices(x: Array, windows: Windows, groups: int) -> Array:
    """(N, C, ..., *counts) as a matrix for each image and group, with a column for each window."""
    return x.reshape(len(x), groups, -1, math.prod(windows.counts))


def _filter_matrices(w: Array, groups: int) -> Array:
    return in_format(w).reshape(groups, len(w) // groups, -1)


def correlate(x: Array, w: Array, windows: Windows) -> Array:
    groups = x.shape[-1] // w.shape[-1]
    view, filters = _windows_of(x, windows), _filter_matrices(w, groups)
    y = buffers.empty((len(x), len(w), *windows.counts), x.dtype)

    def fill(images: slice) -> None:
        matmul(filters, _matrices(contiguous(view[images]), windows, groups), _matrices(y[images], windows, groups))

    each(fill, _images(windows, len(x), x.shape[-1]))
    return channels_last(y)


def input_gradient(dy: Array, w: Array, windows: Windows, groups: int) -> Array:
    channels, filters = groups * w.shape[-1], _filter_matrices(w, groups).swapaxes(1, 2)
    planes, view = windows.canvas(len(dy) * channels, 1, dy.dtype)
    view = _by_tap(view, len(dy))

    def add(images: slice) -> None:
        targets, incoming = view[images], _matrices(contiguous(in_format(dy[images])), windows, groups)
        shares = matmul(filters, incoming).reshape(targets.shape)
        for tap in np.ndindex(windows.kernel):
            target = targets[(slice(None), slice(None), *tap)]
            target += shares[(slice(None), slice(None), *tap)]

    each(add, _images(windows, len(dy), channels))
    return channels_last(planes.reshape(len(dy), channels, *windows.sides))


def filter_gradient(dy: Array, x: Array, windows: Windows, shape: Sides) -> Array:
    view, groups = _windows_of(x, windows), x.shape[-1] // shape[-1]

    def share(images: slice) -> Array:
        incoming, columns = (_matrices(contiguous(z[images]), windows, groups) for z in (in_format(dy), view))
        return matmul(incoming, columns.swapaxes(2, 3)).sum(0)

    return channels_last(total(share, _images(windows, len(x), x.shape[-1])).reshape(shape_in_format(shape)))
