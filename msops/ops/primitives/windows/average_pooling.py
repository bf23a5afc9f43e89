"""The mean of each window."""

import functools
import math
from typing import Any

import numpy as np

from ....core.checks import NonNegativeInt
from ....core.operands import Array, Floats, FloatTensor, Shape, require_shape
from ....core.registry import op
from ....core.sampling import Draw
from ....core.settings import differences
from ....core.tensor import Tensor
from ._geometry import Format3D, PadMode, Pads, Piece, Sides, Sizes, Windows, in_format, padding_of
from ._pooling import Pooling


class Averaging(Pooling, family=True):
    def divisors(self, windows: Windows, dtype: np.dtype) -> Any:
        """How many values each window counts, as (*counts, 1)."""
        if self.divisor_override or windows.padded_sides == windows.sides:
            return self.divisor_override or len(windows.taps)
        lengths, counts_padding = [], self.count_include_pad or differences.AVERAGES_COUNT_PADDING
        for axis, (before, after) in enumerate(windows.pads):
            starts, side = np.arange(windows.counts[axis]) * windows.stride[axis] - before, windows.sides[axis]
            low, high = (-before, side + after) if counts_padding else (0, side)
            lengths.append(np.minimum(starts + windows.kernel[axis], high) - np.maximum(starts, low))
        return functools.reduce(np.multiply.outer, lengths)[..., None].astype(dtype)

    def spread(self, dy: Array, shape: Sides) -> Array:
        """The transpose of the pooling: each `dy`, shared among the values of its window."""
        require_shape("dy", dy, self.pooled_shape(shape))
        windows = self.windows(shape)
        shares = np.ascontiguousarray(self.last(dy) / self.divisors(windows, dy.dtype))
        dx, view = windows.canvas(len(dy), shares.shape[-1], dy.dtype)
        if not windows.overlap or math.prod(windows.counts) == 1:
            view[...] = np.expand_dims(shares, tuple(range(-1 - self.rank, -1)))
            return in_format(dx, self.data_format)

        def add(piece: Piece) -> None:
            for tap in windows.taps:
                target = view[piece][tap]
                target += shares[piece]

        self.for_pieces(add, windows, shares)
        return in_format(dx, self.data_format)


class AvgPool(Averaging, aliases=["AvgPoolV1"]):
    """The mean of each window. Padding does not count."""

    def kernel(self, x: Floats) -> Array:
        sums = self.last(self.reduced(np.add, x, 0))
        sums /= self.divisors(self.windows(x.shape), x.dtype)
        return in_format(sums, self.data_format)

    def grad(self, dout: Tensor, x_shape: Sides) -> Tensor:
        return self.relative(AvgPoolGradV1 if self.rank == 2 else AvgPool3DGrad)(x_shape, dout)


class AveragingGradient(Averaging, family=True):
    def grad_dy(self, dout: Tensor) -> Tensor:
        return self.relative(AvgPool if self.rank == 2 else AvgPool3D)(dout)


class AvgPoolGrad(AveragingGradient, aliases=["AvgPoolGradGpu", "AvgPoolGradCpu"]):
    """Shares each `dy` evenly within its window. Of AvgPool's input `x` and result `y`, only the shapes matter."""

    def kernel(self, x: Floats, y: Floats, dy: Floats) -> Array:
        require_shape("y", y, dy.shape)
        return self.spread(dy, x.shape)


class AvgPoolGradV1(AveragingGradient, aliases=["AvgPoolGradGe"]):
    """AvgPoolGrad, given the `size` of AvgPool's input."""

    def kernel(self, size: Shape, dy: Floats) -> Array:
        return self.spread(dy, size)


class AvgPoolGradVm(Pooling):
    """AvgPoolGrad as Ascend had it: each `dy` times its `weights`, spread over its window by the `filters`."""

    def compose(self, size: Shape, dy: FloatTensor, weights: FloatTensor, filters: FloatTensor) -> Tensor:
        require_shape("weights", weights, dy.shape)
        geometry = {"kernel_size": self.kernel_size[2:], "pad_mode": self.pad_mode, "stride": self.strides}
        return op.DepthwiseConv2dNativeBackpropInput(1, **geometry)(size, filters, dy * weights)

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        return {**super().sample_attributes(draw), "data_format": "NCHW"}

    def sample_inputs(self, draw: Draw, x: Array) -> dict[str, Any]:
        inputs, filters = super().sample_inputs(draw, x), draw.floats((1, x.shape[1], *self.kernel_size[2:]), 0, 1)
        return {**inputs, "weights": draw.floats(inputs["y"].shape, 0, 1), "filters": filters}


class AvgPool3D(AvgPool):
    """AvgPool over depth, height and width. Padding counts if `count_include_pad`; `divisor_override` wins."""

    rank = 3

    def __init__(
        self,
        kernel_size: Sizes = 1,
        strides: Sizes = 1,
        pad_mode: PadMode = "valid",
        pad: Pads = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: NonNegativeInt = 0,
        data_format: Format3D = "NCDHW",
    ) -> None:
        self.configure(kernel_size, strides, pad_mode, padding_of(pad_mode, pad, 3), data_format)
        self.ceil_mode, self.divisor_override = ceil_mode and self.pad_mode == "PAD", divisor_override
        self.pad, self.count_include_pad = pad, count_include_pad

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        attributes = super().sample_attributes(draw)
        if draw.boolean():
            pads = tuple(draw.integer(0, size - 1) for size in attributes["kernel_size"] for _ in range(2))
            attributes.update(pad_mode="pad", pad=pads, ceil_mode=draw.boolean())
        return {**attributes, "count_include_pad": draw.boolean(), "divisor_override": draw.choice(0, 0, 3)}


class AvgPool3DGrad(AvgPoolGradV1):
    """The gradient of AvgPool3D's input, whose shape is `size`."""

    rank = 3

    def __init__(
        self,
        kernel_size: Sizes = 1,
        strides: Sizes = 1,
        pads: Pads = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: NonNegativeInt = 0,
        data_format: Format3D = "NCDHW",
        pad_mode: PadMode = "pad",
    ) -> None:
        same = AvgPool3D(
            kernel_size, strides, pad_mode, pads, ceil_mode, count_include_pad, divisor_override, data_format
        )
        vars(self).update(same.attrs)
