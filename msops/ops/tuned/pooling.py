"""Pooling an axis and a tap at a time, on pieces that stay in the cache."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.operands import Array, require_shape
from ...core.tuning import buffers
from ...core.tuning.attaching import instead_of
from ...core.tuning.blocks import BLOCK
from ...core.tuning.threads import each
from ..primitives.windows._geometry import Piece, Windows, in_format
from ..primitives.windows._pooling import Pooling
from ..primitives.windows.max_pooling import MaxPoolGrad


def _pieces(windows: Windows, y: Array) -> list[Piece]:
    """Each is taken through all the taps while it is in the cache."""
    return windows.pieces(len(y), BLOCK // max(4 * y.shape[-1], 1))


def _has_batch_last(self: Pooling, x: Array) -> bool:
    """In memory, as a narrow convolution leaves it. Pooling treats images and channels alike, so they can swap."""
    return x.ndim == self.rank + 2 and len(x) > 1 and x.strides[0] == x.itemsize < self.last(x).strides[-1]


def _exchanged(self: Pooling, x: Array) -> Array:
    return x.swapaxes(0, -1 if self.data_format == "NHWC" else 1)


@instead_of(Pooling.for_pieces)
def _for_pieces(self: Pooling, add: Callable[[Piece], None], windows: Windows, y: Array) -> None:
    windows.add_in_pieces(add, _pieces(windows, y))


@instead_of(_formula := Pooling.reduced)
def _reduced(self: Pooling, ufunc: np.ufunc, x: Array, fill: Any) -> Array:
    if _has_batch_last(self, x):
        return _exchanged(self, self.reduced(ufunc, _exchanged(self, x), fill))
    windows = self.windows(x.shape)
    if sum(windows.kernel) > math.prod(windows.counts):  # a few large windows
        return _formula(self, ufunc, x, fill)
    padded = windows.padded(self.last(x), fill)
    y = buffers.empty((len(x), *windows.counts, padded.shape[-1]), x.dtype)

    def combine(piece: Piece) -> None:
        """A window is a product of ranges, so k + k taps do the work of k · k."""
        part, result = padded[piece[0]], y[piece]
        part = part[:, piece[1].start * windows.stride[0] :] if len(piece) > 1 else part
        for axis, (k, step, gap) in enumerate(zip(windows.kernel, windows.stride, windows.dilation), 1):
            length = (result.shape[axis] - 1) * step + 1
            first, *others = (part[(*[slice(None)] * axis, slice(i * gap, i * gap + length, step))] for i in range(k))
            part = result if axis == self.rank else np.empty(first.shape, x.dtype)
            if not others:
                part[...] = first
            for tap in others:
                first = ufunc(first, tap, out=part)

    each(combine, _pieces(windows, y))
    return in_format(y, self.data_format)


@instead_of(MaxPoolGrad.kernel)
def _max_pool_gradient(self: MaxPoolGrad, x: Array, y: Array, dy: Array) -> Array:
    require_shape("dy", dy, self.pooled_shape(x.shape))
    if _has_batch_last(self, x) and y.shape == dy.shape:
        return _exchanged(self, MaxPoolGrad.kernel(self, *[_exchanged(self, array) for array in (x, y, dy)]))
    windows, dy = self.windows(x.shape), np.ascontiguousarray(self.last(dy))
    dx, view = windows.canvas(len(dy), dy.shape[-1], dy.dtype)
    bits = np.dtype(f"i{dy.itemsize}")  # multiplied as integers, since inf · 0 would be NaN

    def add(piece: Piece, tap: Any, wins: Array) -> None:
        target = view[piece][tap]
        if windows.overlap:
            target += (dy[piece].view(bits) * wins).view(dy.dtype)
        else:
            np.multiply(dy[piece].view(bits), wins, out=target.view(bits))

    self.for_winners(x, y, add)
    return in_format(dx, self.data_format)
