"""Ways to compute a convolution and its two gradients, which differ only in speed. Read `im2col` first."""

from typing import Any

import numpy as np

from ....core.operands import Array
from ....core.tuning.attaching import instead_of
from ...primitives.windows import _correlation
from ...primitives.windows._geometry import Sides, Windows
from . import depthwise, few_windows, im2col, narrow, phases, planar, winograd


def best_way(windows: Windows, images: Array, filter_shape: Sides, groups: int) -> Any:
    if groups > 1 and filter_shape[0] == groups and filter_shape[-1] == 1:
        return depthwise
    if groups > 1:
        return planar if planar.applies(windows, filter_shape) else im2col
    ways = (narrow, few_windows, winograd, phases) if images.dtype.kind == "f" else ()
    return next((way for way in ways if way.applies(windows, len(images), filter_shape)), im2col)


@instead_of(_correlation.correlate)
def correlate(x: Array, w: Array, windows: Windows) -> Array:
    if not len(x):
        return np.zeros((0, *windows.counts, len(w)), x.dtype)
    return best_way(windows, x, w.shape, x.shape[-1] // w.shape[-1]).correlate(x, w, windows)


@instead_of(_correlation.input_gradient)
def input_gradient(dy: Array, w: Array, windows: Windows, channels: int) -> Array:
    if not len(dy):
        return np.zeros((0, *windows.sides, channels), dy.dtype)
    groups = channels // w.shape[-1]
    way = best_way(windows, dy, w.shape, groups)
    if way is im2col and planar.applies(windows, w.shape):  # here the few channels are the result's
        way = planar
    elif way is im2col and groups == 1 and dy.dtype.kind == "f" and phases.applies(windows, len(dy), w.shape, True):
        way = phases
    return way.input_gradient(dy, w, windows, groups) if way in (im2col, planar) else way.input_gradient(dy, w, windows)


@instead_of(_correlation.filter_gradient)
def filter_gradient(dy: Array, x: Array, windows: Windows, shape: Sides) -> Array:
    if not len(x):
        return np.zeros(shape, x.dtype)
    return best_way(windows, x, shape, x.shape[-1] // shape[-1]).filter_gradient(dy, x, windows, shape)
