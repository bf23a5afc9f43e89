"""Convolution and its two gradients, on channels-last arrays with any number of spatial axes.

Filters are (outputs, *kernel, inputs of a group). In the sums, p is a place of the window in any image, t a tap, g a
group, and i and o an input and an output channel of that group.
"""

import numpy as np

from ....core.operands import Array
from ._geometry import Sides, Windows


def correlate(x: Array, w: Array, windows: Windows) -> Array:
    groups = x.shape[-1] // w.shape[-1]
    y = np.einsum("ptgi,goti->pgo", _patches(x, windows, groups), _filters(w, windows, groups))
    return y.reshape(len(x), *windows.counts, len(w))


def input_gradient(dy: Array, w: Array, windows: Windows, channels: int) -> Array:
    groups = channels // w.shape[-1]
    dpatches = np.einsum("pgo,goti->tpgi", dy.reshape(-1, groups, len(w) // groups), _filters(w, windows, groups))
    dx, view = windows.canvas(len(dy), channels, dy.dtype)
    for tap, share in zip(windows.taps, dpatches):
        view[tap] += share.reshape(view[tap].shape)
    return dx


def filter_gradient(dy: Array, x: Array, windows: Windows, shape: Sides) -> Array:
    groups = x.shape[-1] // shape[-1]
    dw = np.einsum("pgo,ptgi->goti", dy.reshape(-1, groups, shape[0] // groups), _patches(x, windows, groups))
    return dw.reshape(shape)


def _patches(x: Array, windows: Windows, groups: int) -> Array:
    return windows.view(x).reshape(-1, len(windows.taps), groups, x.shape[-1] // groups)


def _filters(w: Array, windows: Windows, groups: int) -> Array:
    return w.reshape(groups, -1, len(windows.taps), w.shape[-1])
