"""Convolutions in two and three dimensions, their gradients, and the transposed ones."""

from collections.abc import Sequence
from typing import Any, Literal

from ....core.checks import NonNegativeInt, PositiveInt, checked, renamed
from ....core.operands import Array, Floats, FloatTensor, Shape, require_rank
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ._convolution import Convolution, FilterGradient, Forward, InputGradient
from ._geometry import Format2D, Format3D, PadMode, Pads, Sides, Sizes, per_axis


class Conv2D(Forward):
    """Each filter's dot product with each window, over the input channels of its group. Filters are not flipped."""

    def __init__(
        self,
        out_channel: PositiveInt,
        kernel_size: Sizes,
        mode: Literal[1] = 1,
        pad_mode: PadMode = "valid",
        pad: Pads = 0,
        stride: Sizes = 1,
        dilation: Sizes = 1,
        group: PositiveInt = 1,
        data_format: Format2D = "NCHW",
    ) -> None:
        self.out_channel, self.mode = out_channel, mode
        self.configure(kernel_size, pad_mode, pad, stride, dilation, group, data_format)


class Backprop2D(Convolution, family=True):
    """`pad_list`, unless it is all zeros, overrides the padding."""

    def __init__(
        self,
        out_channel: PositiveInt,
        kernel_size: Sizes,
        pad_mode: PadMode = "valid",
        pad: Pads = 0,
        pad_list: Sequence[NonNegativeInt] | None = None,
        mode: Literal[1] = 1,
        stride: Sizes = 1,
        dilation: Sizes = 1,
        group: PositiveInt = 1,
        data_format: Format2D = "NCHW",
    ) -> None:
        self.out_channel, self.mode = out_channel, mode
        self.configure(kernel_size, pad_mode, pad, stride, dilation, group, data_format, pad_list)


class Conv2DBackpropInput(Backprop2D, InputGradient):
    """The gradient of Conv2D's input, whose shape is `size`."""

    def kernel(self, dy: Floats, w: Floats, size: Shape) -> Array:
        return self.spread(dy, w, size)


class Conv2DTranspose(Conv2DBackpropInput):
    """The transpose of Conv2D, as a linear map: each pixel adds its multiple of the filters to an image of `size`."""


class Conv2DBackpropFilter(Backprop2D, FilterGradient):
    """The gradient of Conv2D's filters, whose shape is `size`."""

    def kernel(self, dy: Floats, x: Floats, size: Shape) -> Array:
        return self.summed(dy, x, size)


class Volumetric(Convolution, family=True):
    stem, rank = "Conv3D", 3

    def __init__(
        self,
        out_channel: PositiveInt,
        kernel_size: Sizes,
        mode: Literal[1] = 1,
        pad_mode: PadMode = "valid",
        pad: Pads = 0,
        stride: Sizes = 1,
        dilation: Sizes = 1,
        group: PositiveInt = 1,
        data_format: Format3D = "NCDHW",
    ) -> None:
        self.out_channel, self.mode = out_channel, mode
        self.configure(kernel_size, pad_mode, pad, stride, dilation, group, data_format)


class Conv3D(Volumetric, Forward):
    """Conv2D over depth, height and width."""


class Conv3DBackpropInput(Volumetric, InputGradient):
    """The gradient of Conv3D's input, whose shape is `size`."""

    def kernel(self, w: Floats, dy: Floats, size: Shape) -> Array:
        return self.spread(dy, w, size)


class Conv3DBackpropFilter(Volumetric, FilterGradient):
    """The gradient of Conv3D's filters, whose shape is `size`. That of float16 is float32."""

    own_dtype = True

    def kernel(self, x: Floats, dy: Floats, size: Shape) -> Array:
        return self.summed(dy, x, size)


def transposed_sides(convolution: Convolution, sides: Sides) -> list[int]:
    """The sides of the image that a transposed convolution makes."""
    result = []
    for axis, side in enumerate(sides):
        stride = convolution.stride[2 + axis]
        excess = (convolution.kernel_size[axis] - 1) * convolution.dilation[2 + axis] + 1 - stride
        pads = sum(convolution.pad[2 * axis : 2 * axis + 2])
        result.append(side * stride + {"same": 0, "valid": max(excess, 0), "pad": excess - pads}[convolution.pad_mode])
    if min(result) < 1:
        raise ValueError(f"the padding {convolution.pad} leaves nothing of the result")
    return result


class Conv3DTranspose(Convolution):
    """The transpose of Conv3D, as a linear map. `output_padding` lengthens the result at the end of each axis."""

    stem, rank = "Conv3D", 3

    def __init__(
        self,
        in_channel: PositiveInt,
        out_channel: PositiveInt,
        kernel_size: Sizes,
        mode: Literal[1] = 1,
        pad_mode: PadMode = "valid",
        pad: Pads = 0,
        stride: Sizes = 1,
        dilation: Sizes = 1,
        group: PositiveInt = 1,
        output_padding: Pads = 0,
        data_format: Format3D = "NCDHW",
    ) -> None:
        self.in_channel, self.out_channel, self.mode = in_channel, out_channel, mode
        self.configure(kernel_size, pad_mode, pad, stride, dilation, group, data_format)
        self.output_padding = per_axis("output_padding", output_padding, 3)
        limits = map(max, self.stride[2:], self.dilation[2:])
        if any(extra >= (limit if self.pad_mode == "pad" else 1) for extra, limit in zip(self.output_padding, limits)):
            raise ValueError(
                f"For 'Conv3DTranspose', 'output_padding' needs the pad mode 'pad', and must be below the stride or "
                f"the dilation, but got {output_padding}"
            )

    def compose(self, x: FloatTensor, w: FloatTensor) -> Tensor:
        require_rank("x", x, 5)
        require_rank("w", w, 5)
        sides = [side + extra for side, extra in zip(transposed_sides(self, x.shape[2:]), self.output_padding)]
        # A dilation may allow so much output padding that more windows fit. They add nothing.
        size = (len(x), w.shape[1] * self.group, *sides)
        transpose = self.relative("BackpropInput").add_prim_attr("out_channel", self.in_channel)
        counts = transpose.windows(size, w.shape).counts
        if counts != x.shape[2:]:
            x = op.Pad(((0, 0), (0, 0), *[(0, count - side) for count, side in zip(counts, x.shape[2:])]))(x)
        return transpose(w, x, size)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        attributes = cls.sample_attributes(draw)
        channels, group = attributes["out_channel"], attributes["group"]
        if attributes["pad_mode"] == "pad":
            limits = map(max, attributes["stride"], attributes["dilation"])
            attributes["output_padding"] = tuple(draw.integer(0, limit - 1) for limit in limits)
            attributes["pad"] = tuple(pad % 2 * (i % 2) for i, pad in enumerate(attributes["pad"]))
        x = draw.floats((1, 2 * group, *draw.shape(3, 3, 2, 3)), -1, 1)
        w = draw.floats((2 * group, channels // group, *attributes["kernel_size"]), -1, 1)
        return Call(x, w, in_channel=2 * group, **attributes)


class Depthwise(Convolution, family=True):
    """Filters are (channel_multiplier, C, height, width). `group` says nothing, since each channel is one."""

    stem = "DepthwiseConv2dNative"
    channel_multiplier: int

    def filter_shape(self, channels: int) -> Sides:
        return (self.channel_multiplier, channels, *self.kernel_size)

    def filters(self, w: Array) -> Array:
        return w.swapaxes(0, 1).reshape(-1, *self.kernel_size, 1)

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        attributes = super().sample_attributes(draw)
        del attributes["out_channel"], attributes["data_format"]
        return {"channel_multiplier": draw.integer(1, 2), **attributes}


class DepthwiseConv2dNative(Depthwise, Forward):
    """Convolves each channel alone, with `channel_multiplier` filters of its own."""

    def __init__(
        self,
        channel_multiplier: PositiveInt,
        kernel_size: Sizes,
        mode: Literal[3] = 3,
        pad_mode: PadMode = "valid",
        pad: Pads = 0,
        stride: Sizes = 1,
        dilation: Sizes = 1,
        group: PositiveInt = 1,
    ) -> None:
        self.channel_multiplier, self.mode = channel_multiplier, mode
        self.configure(kernel_size, pad_mode, pad, stride, dilation, group, "NCHW")


class DepthwiseBackprop(Depthwise, family=True):
    @renamed(pads="pad_list")
    @checked
    def __init__(
        self,
        channel_multiplier: PositiveInt,
        kernel_size: Sizes,
        pad_mode: PadMode = "valid",
        pad: Pads = 0,
        pad_list: Sequence[NonNegativeInt] | None = None,
        mode: Literal[3] = 3,
        stride: Sizes = 1,
        dilation: Sizes = 1,
        group: PositiveInt = 1,
    ) -> None:
        self.channel_multiplier, self.mode = channel_multiplier, mode
        self.configure(kernel_size, pad_mode, pad, stride, dilation, group, "NCHW", pad_list)


class DepthwiseConv2dNativeBackpropInput(DepthwiseBackprop, InputGradient):
    """The gradient of DepthwiseConv2dNative's input, whose shape is `size`."""

    def kernel(self, size: Shape, w: Floats, dy: Floats) -> Array:
        return self.spread(dy, w, size)


class DepthwiseConv2dNativeBackpropFilter(DepthwiseBackprop, FilterGradient):
    """The gradient of DepthwiseConv2dNative's filters, whose shape is `size`."""

    def kernel(self, x: Floats, size: Shape, dy: Floats) -> Array:
        return self.summed(dy, x, size)

    def as_stored(self, filters: Array) -> Array:
        return filters.reshape(-1, self.channel_multiplier, *self.kernel_size).swapaxes(0, 1).copy()
