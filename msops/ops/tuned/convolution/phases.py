"""A stride or a dilation is rearranged away, so that Winograd's way applies.

With a step of 2, the pixels fall into four phases: even or odd rows, by even or odd columns. A dilated filter sees one
phase at a time, so each is an image of its own. A strided one sees them all, each through its own taps, so they are
channels. A transposed convolution is the input's gradient, and gains the same.
"""

import functools
import math

from ....core.operands import Array
from ....core.tuning import buffers
from ....core.tuning.blocks import contiguous, copy_into
from ...primitives.windows._geometry import Sides, Windows, windows_over
from . import winograd

_ONES = 1, 1


class Phases:
    """The `plain` windows, without a stride or a dilation, that do the work of the given ones."""

    def __init__(self, windows: Windows) -> None:
        self.are_images = windows.stride == _ONES
        self.steps = windows.dilation if self.are_images else windows.stride
        self.count = math.prod(self.steps)
        self.image = self._blocks(windows.sides, tuple(before for before, _ in windows.pads))
        self.filter, self.result = self._blocks(windows.kernel), self._blocks(windows.counts)
        kernel = windows.kernel if self.are_images else self.filter.counts
        counts = self.result.counts if self.are_images else windows.counts
        pads: list[int] = []
        for (before, _), step, side, k, count in zip(windows.pads, self.steps, self.image.counts, kernel, counts):
            pads += before // step, max(count + k - 1 - side - before // step, 0)
        self.plain = windows_over(self.image.counts, kernel, _ONES, _ONES, tuple(pads))
        self.fits = self.plain.counts == counts  # it does not if the windows leave the image's end out

    def _blocks(self, sides: Sides, befores: Sides = (0, 0)) -> Windows:
        """Each has one pixel of every phase."""
        pads: list[int] = []
        for side, before, step in zip(sides, befores, self.steps):
            pads += before % step, -(before + side) % step
        return windows_over(sides, self.steps, self.steps, _ONES, tuple(pads))

    def _ordered(self, view: Array) -> Array:
        return view.transpose(0, 3, 4, 1, 2, 5) if self.are_images else view

    def split(self, x: Array, blocks: Windows) -> Array:
        batch = len(x) * self.count if self.are_images else len(x)
        return contiguous(self._ordered(blocks.view(x))).reshape(batch, *blocks.counts, -1)

    def joined(self, phases: Array, blocks: Windows) -> Array:
        """Undoes `split`."""
        batch, channels = len(phases), phases.shape[-1]
        batch, channels = (batch // self.count, channels) if self.are_images else (batch, channels // self.count)
        x, view = blocks.canvas(batch, channels, phases.dtype, buffers.empty)
        copy_into(target := self._ordered(view), phases.reshape(target.shape))
        return contiguous(x)

    def filters(self, w: Array) -> Array:
        return w if self.are_images else self.split(w, self.filter)

    def gradient(self, dy: Array) -> Array:
        return self.split(dy, self.result) if self.are_images else dy

    def filter_shape(self, shape: Sides) -> Sides:
        return shape if self.are_images else (shape[0], *self.plain.kernel, shape[-1] * self.count)


_phases = functools.lru_cache(maxsize=1024)(Phases)


def is_possible(windows: Windows) -> bool:
    if (windows.stride == _ONES) == (windows.dilation == _ONES):
        return False
    phases = _phases(windows)
    return phases.fits and bool(phases.plain.reversed() and winograd.tiles_for(phases.plain.kernel))


@functools.lru_cache(maxsize=1024)
def applies(windows: Windows, batch: int, filter_shape: Sides, backwards: bool = False) -> bool:
    """The input's gradient, `backwards`, gains sooner: at a stride, im2col must add each window's share to it."""
    if not is_possible(windows):
        return False
    phases = _phases(windows)
    moved = batch * math.prod(windows.sides) * filter_shape[-1]
    moved += batch * math.prod(windows.counts) * filter_shape[0] if phases.are_images else 2 * math.prod(filter_shape)
    cost = winograd.cost(phases.plain, batch * phases.count**phases.are_images, phases.filter_shape(filter_shape))
    shares = batch * math.prod(windows.counts) * len(windows.taps) * filter_shape[-1]
    cost -= winograd.MOVE * shares if backwards and not phases.are_images else 0
    return cost + 2 * winograd.MOVE * moved < winograd.direct_cost(windows, batch, filter_shape)


def correlate(x: Array, w: Array, windows: Windows) -> Array:
    phases = _phases(windows)
    y = winograd.correlate(phases.split(x, phases.image), phases.filters(w), phases.plain)
    return phases.joined(y, phases.result) if phases.are_images else y


def input_gradient(dy: Array, w: Array, windows: Windows) -> Array:
    phases = _phases(windows)
    return phases.joined(winograd.input_gradient(phases.gradient(dy), phases.filters(w), phases.plain), phases.image)


def filter_gradient(dy: Array, x: Array, windows: Windows, shape: Sides) -> Array:
    phases = _phases(windows)
    images, gradients = phases.split(x, phases.image), phases.gradient(dy)
    dw = winograd.filter_gradient(gradients, images, phases.plain, phases.filter_shape(shape))
    return dw if phases.are_images else phases.joined(dw, phases.filter)
