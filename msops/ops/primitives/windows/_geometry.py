"""The geometry of a window that slides over any number of spatial axes.

Arrays here have their channels last, (N, *sides, C), so that a pixel's channels lie together in memory. A kernel
moves the axis back as a view: its result is NCHW in shape, and the next kernel finds it channels-last for free.
"""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np

from ....core.checks import NonNegativeInt, PositiveInt, one_of
from ....core.operands import Array
from ....core.sampling import Draw
from ....core.tuning import buffers
from ....core.tuning.blocks import contiguous, copy_into, runs
from ....core.tuning.threads import each

Sides = tuple[int, ...]
Piece = tuple[slice, ...]
Sizes = PositiveInt | tuple[PositiveInt, ...]
Pads = NonNegativeInt | tuple[NonNegativeInt, ...]
PadMode = Annotated[str, one_of("valid", "same", "pad")]
ValidOrSame = Annotated[str, one_of("valid", "same")]
Format2D = Annotated[str, one_of("NCHW", "NHWC")]
Format3D = Annotated[str, one_of("NCDHW")]


def per_axis(name: str, value: int | Sequence[int], rank: int, whole: bool = False) -> Sides:
    """An int for each spatial axis. With `whole`, entries for the batch and the channels may come first."""
    values = tuple(map(int, value)) if isinstance(value, Sequence) else (int(value),) * rank
    if len(values) != rank and not (whole and len(values) == rank + 2):
        raise ValueError(f"'{name}' must be an int or a tuple of {rank}, but got {value}")
    return values[-rank:]


def padding_of(pad_mode: str, pad: int | Sequence[int], rank: int) -> str | Sides:
    """What `Windows` takes as its `padding`."""
    pads = per_axis("pad", pad, 2 * rank)
    if pad_mode.lower() != "pad" and any(pads):
        raise ValueError(f"the padding must be 0 unless 'pad_mode' is 'pad', but got {pad} with {pad_mode!r}")
    return "same" if pad_mode.lower() == "same" else pads


def channels_last(x: Array, data_format: str = "NCHW") -> Array:
    return x if data_format == "NHWC" else x.transpose(0, *range(2, x.ndim), 1)


def in_format(x: Array, data_format: str = "NCHW") -> Array:
    """Undoes `channels_last`."""
    return x if data_format == "NHWC" else x.transpose(0, -1, *range(1, x.ndim - 1))


def shape_channels_last(shape: Sequence[int], data_format: str = "NCHW") -> Sides:
    return tuple(shape) if data_format == "NHWC" else (shape[0], *shape[2:], shape[1])


def shape_in_format(shape: Sequence[int], data_format: str = "NCHW") -> Sides:
    return tuple(shape) if data_format == "NHWC" else (shape[0], shape[-1], *shape[1:-1])


def turned(w: Array) -> Array:
    """Channels-last filters, reversed along each spatial axis."""
    return np.flip(w, tuple(range(1, w.ndim - 1)))


class Windows:
    """The windows over an image with these `sides`. A *tap* is one position within the window.

    `padding` is "valid", "same", or the amounts before and after each axis in turn. With `ceil`, a last window that
    sticks out is kept, provided that it starts before the image ends.
    """

    def __init__(
        self, sides: Sides, kernel: Sides, stride: Sides, dilation: Sides, padding: str | Sides, ceil: bool = False
    ) -> None:
        self.sides, self.kernel, self.stride, self.dilation = sides, kernel, stride, dilation
        self.spans = tuple((k - 1) * d + 1 for k, d in zip(kernel, dilation))
        self.pads: list[tuple[int, int]] = []
        counts, padded_sides = [], []
        for axis, (side, span, step) in enumerate(zip(sides, self.spans, stride)):
            if isinstance(padding, str):
                needed = max((math.ceil(side / step) - 1) * step + span - side, 0) if padding == "same" else 0
                before, after = needed // 2, needed - needed // 2
            else:
                before, after = padding[2 * axis : 2 * axis + 2]
            last, rest = divmod(before + side + after - span, step)
            if ceil and rest and (last + 1) * step < before + side:
                last += 1
            if last < 0:
                raise ValueError(f"a window that spans {self.spans} does not fit in an image of {sides}")
            self.pads.append((before, after))
            counts.append(last + 1)
            padded_sides.append(max(before + side + after, last * step + span))
        self.counts, self.padded_sides = tuple(counts), tuple(padded_sides)
        self.inside = (slice(None), *[slice(before, before + side) for (before, _), side in zip(self.pads, sides)])
        #: For each tap, its index into a `view`.
        self.taps: list[Any] = [(..., *tap, slice(None)) for tap in itertools.product(*map(range, kernel))]
        self.overlap = any(span > step for span, step in zip(self.spans, stride))

    def padded(self, x: Array, fill: Any = 0) -> Array:
        if self.padded_sides == self.sides:
            return contiguous(x)
        result = buffers.empty((len(x), *self.padded_sides, x.shape[-1]), x.dtype)
        copy_into(result[self.inside], x)
        for axis, inside in enumerate(self.inside[1:], 1):
            slabs = result.swapaxes(0, axis)
            slabs[: inside.start] = slabs[inside.stop :] = fill
        return result

    def view(self, x: Array, fill: Any = 0) -> Array:
        """Every window of `x`, as (N, *counts, *kernel, C). Only the padding costs a copy."""
        return self._strided(self.padded(x, fill))

    def canvas(self, batch: int, channels: int, dtype: Any, make: Any = np.zeros) -> tuple[Array, Array]:
        """An image of zeros, and its windows. Adding to those, a tap at a time, is the transpose of `view`."""
        padded = make((batch, *self.padded_sides, channels), dtype)
        return padded[self.inside], self._strided(padded)

    def _strided(self, padded: Array) -> Array:
        image, *spatial, channel = padded.strides
        between = [size * step for size, step in zip(spatial, self.stride)]
        within = [size * step for size, step in zip(spatial, self.dilation)]
        shape = (len(padded), *self.counts, *self.kernel, padded.shape[-1])
        return np.ndarray(shape, padded.dtype, padded, 0, (image, *between, *within, channel))

    def reversed(self) -> "Windows | None":
        """The windows over the result with which the input's gradient is a convolution too, if there are such."""
        pads = tuple(span - 1 - pad for span, pair in zip(self.spans, self.pads) for pad in pair)
        if max(self.stride) > 1 or min(pads) < 0:
            return None
        return windows_over(self.counts, self.kernel, self.stride, self.dilation, pads)

    def pieces(self, batch: int, most: int) -> list[Piece]:
        """Indices that cut the windows into even runs of about `most`: of whole images, or of one image's rows."""
        share = max(most, 1) / math.prod(self.counts)
        if share >= 1:
            return [(images,) for images in runs(batch, share)] if batch else []
        rows = runs(self.counts[0], share * self.counts[0])
        return [(slice(image, image + 1), run) for image in range(batch) for run in rows]

    def add_in_pieces(self, add: Callable[[Piece], Any], pieces: Sequence[Piece]) -> None:
        """`each`, for pieces that add to a canvas. Where windows overlap, those of one image must take turns."""
        turns = [list(same) for _, same in itertools.groupby(pieces, lambda piece: piece[0] if self.overlap else piece)]
        each(lambda turn: [add(piece) for piece in turn], turns)

    def require_one_each(self, name: str, y: Array, batch: int, channels: int) -> None:
        """`y` must hold a value for each window and channel."""
        if y.shape != (batch, *self.counts, channels):
            raise ValueError(f"'{name}' must hold {batch} images with {channels} channels and sides {self.counts}")


#: A network meets the same few geometries at every step.
windows_over = functools.lru_cache(maxsize=1024)(Windows)


def sample_sizes(draw: Draw, rank: int, high: int) -> Sides:
    return tuple(draw.integer(1, high) for _ in range(rank))


def in_either_form(draw: Draw, sizes: Sides) -> Array | Sides:
    """As the tensor that later operators needed, or as the tuple that earlier ones did."""
    return np.array(sizes, np.int32) if draw.boolean() else sizes
