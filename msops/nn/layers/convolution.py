"""Convolution layers."""

from typing import Annotated, Any

from ...core.checks import NonNegativeInt, PositiveInt, checked, one_of
from ...core.operands import require_rank
from ...core.registry import op
from ...core.settings import differences
from ...core.tensor import Tensor
from ...core.weights.initializer import initializer
from ...core.weights.parameter import Parameter
from ...ops.primitives.windows._geometry import (
    Format3D,
    PadMode,
    Pads,
    Sides,
    Sizes,
    per_axis,
    shape_channels_last,
    shape_in_format,
)
from ..cell import Cell

__all__ = ["Conv1d", "Conv1dTranspose", "Conv2d", "Conv2dTranspose", "Conv3d", "Conv3dTranspose", "DepthwiseConv2d"]


class _Conv(Cell):
    """The attributes and the parameters of a convolution layer."""

    _transposed = False
    _channel_axis = 0  # of the weight: the one with a filter for each output channel

    @checked
    def __init__(
        self,
        in_channels: PositiveInt,
        out_channels: PositiveInt,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: PadMode = "same",
        padding: Pads = 0,
        dilation: Sizes = 1,
        group: PositiveInt = 1,
        has_bias: bool = False,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
        data_format: Annotated[str, one_of("NCHW", "NHWC", "NCDHW")] = "NCHW",
        transposed: bool = False,
    ) -> None:
        super().__init__()
        if in_channels % group or out_channels % group:
            raise ValueError(
                f"For '{self.cls_name}', {group} groups must divide {in_channels} channels in and {out_channels} out"
            )
        rank = 3 if data_format.upper() == "NCDHW" else 2
        self.in_channels, self.out_channels, self.group = in_channels, out_channels, group
        self.kernel_size = per_axis("kernel_size", kernel_size, rank)
        self.stride, self.dilation = per_axis("stride", stride, rank), per_axis("dilation", dilation, rank)
        self.pad_mode, self.padding = pad_mode, padding
        self.data_format = self.format = data_format.upper()
        self._transposed = self._transposed or transposed
        if self._stores_filters_in_one_row() and 1 < group == in_channels == out_channels:
            self._channel_axis = 1
            if isinstance(weight_init, Tensor) and weight_init.shape[1:2] == (1,):
                weight_init = op.transpose(weight_init, (1, 0, 2, 3))
        self.has_bias, self.weight_init, self.bias_init = has_bias, weight_init, bias_init
        self.weight = Parameter(initializer(weight_init, self._weight_shape()), name="weight")
        self.bias = Parameter(initializer(bias_init, [out_channels]), name="bias") if has_bias else None
        self.bias_add = op.BiasAdd(self.format)
        self._make_operator()

    def _stores_filters_in_one_row(self) -> bool:
        """Whether a depthwise weight is (1, channels, height, width)."""
        return False

    def _weight_shape(self) -> Sides:
        if self._channel_axis:
            return (1, self.in_channels, *self.kernel_size)
        if self._transposed:
            return shape_in_format((self.in_channels, *self.kernel_size, self.out_channels // self.group), self.format)
        return shape_in_format((self.out_channels, *self.kernel_size, self.in_channels // self.group), self.format)

    def _make_operator(self) -> None:
        """Each layer keeps its primitive under a name of its own."""

    def _geometry(self) -> dict[str, Any]:
        names = "kernel_size", "pad_mode", "stride", "dilation", "group"
        return {"pad": self.padding, **{name: getattr(self, name) for name in names}}

    def _convolution(self) -> Any:
        if self._channel_axis:
            return op.DepthwiseConv2dNative(1, **self._geometry())
        return op.Conv2D(self.out_channels, data_format=self.format, **self._geometry())

    def _biased(self, y: Tensor) -> Tensor:
        return self.bias_add(y, self.bias) if self.has_bias else y

    def extend_repr(self) -> str:
        names = "kernel_size", "stride", "pad_mode", "padding", "dilation", "group", "has_bias"
        settings = ", ".join(f"{name}={getattr(self, name)}" for name in (*names, "weight_init", "bias_init", "format"))
        return f"input_channels={self.in_channels}, output_channels={self.out_channels}, {settings}"


class _Forward(_Conv):
    def _make_operator(self) -> None:
        self.conv2d = self._convolution()

    def construct(self, x: Tensor) -> Tensor:
        return self._biased(self.conv2d(x, self.weight))


class Conv2d(_Forward):
    """y[o, i, j] = Σ weight[o, c, p, q] · x[c, i · stride + p · dilation, j · stride + q · dilation] + bias[o].

    By default it pads x so that a stride of 1 keeps its size, and has no bias.
    """

    def _stores_filters_in_one_row(self) -> bool:
        return bool(differences.DEPTHWISE_FILTERS_IN_ONE_ROW)


class _Transposed(_Conv):
    _transposed = True

    def _make_operator(self) -> None:
        self.conv2d_transpose = op.Conv2DTranspose(self.in_channels, data_format=self.format, **self._geometry())
        self.is_valid, self.is_same, self.is_pad = (self.pad_mode.lower() == mode for mode in ("valid", "same", "pad"))
        sides = (self.padding,) * 4 if isinstance(self.padding, int) else self.padding
        self.padding_top, self.padding_bottom, self.padding_left, self.padding_right = sides

    def shard(self, strategy: Any) -> Any:
        self.conv2d_transpose.shard(strategy)
        return self

    def _enlarged(self, side: int, axis: int, padding: int) -> int:
        """A side of the result: the longest one that the convolution would have turned into `side`."""
        overlap = (self.kernel_size[axis] - 1) * self.dilation[axis] + 1 - self.stride[axis]
        return side * self.stride[axis] + (
            max(overlap, 0) if self.is_valid else 0 if self.is_same else overlap - padding
        )

    def construct(self, x: Tensor) -> Tensor:
        require_rank("x", x, 4)
        batch, height, width, _ = shape_channels_last(x.shape, self.format)
        height = self._enlarged(height, 0, self.padding_top + self.padding_bottom)
        width = self._enlarged(width, 1, self.padding_left + self.padding_right)
        if min(height, width) < 1:
            raise ValueError(f"For '{self.cls_name}', the padding {self.padding} leaves nothing of the result")
        size = shape_in_format((batch, height, width, self.out_channels), self.format)
        return self._biased(self.conv2d_transpose(x, self.weight, size))


class Conv2dTranspose(_Transposed):
    """The gradient of Conv2d with respect to its input, as a layer. It enlarges images by `stride`."""


class DepthwiseConv2d(_Conv):
    """Convolves each channel with a filter of its own. The weight is (1, channels, height, width)."""

    _channel_axis = 1

    def _make_operator(self) -> None:
        if not self.in_channels == self.out_channels == self.group:
            raise ValueError("For 'DepthwiseConv2d', 'in_channels', 'out_channels' and 'group' must be equal")
        self.conv = self._convolution()

    def construct(self, x: Tensor) -> Tensor:
        return self._biased(self.conv(x, self.weight))


class _OnSequences(_Conv):
    """Makes a layer for images take sequences, as images one pixel high. Its weight keeps that axis."""

    @checked
    def __init__(
        self,
        in_channels: PositiveInt,
        out_channels: PositiveInt,
        kernel_size: PositiveInt,
        stride: PositiveInt = 1,
        pad_mode: PadMode = "same",
        padding: NonNegativeInt = 0,
        dilation: PositiveInt = 1,
        group: PositiveInt = 1,
        has_bias: bool = False,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
    ) -> None:
        if isinstance(weight_init, Tensor):
            require_rank("weight_init", weight_init, 3)
            weight_init = op.expand_dims(weight_init, 2)
        geometry = (1, kernel_size), (1, stride), pad_mode, (0, 0, padding, padding), (1, dilation)
        super().__init__(in_channels, out_channels, *geometry, group, has_bias, weight_init, bias_init)
        self.squeeze = op.Squeeze(2)

    def construct(self, x: Tensor) -> Tensor:
        require_rank("x", x, 3)
        return self.squeeze(super().construct(op.expand_dims(x, 2)))


class Conv1d(_OnSequences, _Forward):
    """y[o, i] = Σ weight[o, c, 0, p] · x[c, i · stride + p · dilation] + bias[o], for (batch, channels, length)."""


class Conv1dTranspose(_OnSequences, _Transposed):
    """Conv2dTranspose for (batch, channels, length)."""


class Conv3d(_Conv):
    """Conv2d for (batch, channels, depth, height, width)."""

    @checked
    def __init__(
        self,
        in_channels: PositiveInt,
        out_channels: PositiveInt,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: PadMode = "same",
        padding: Pads = 0,
        dilation: Sizes = 1,
        group: PositiveInt = 1,
        has_bias: bool = False,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
        data_format: Format3D = "NCDHW",
    ) -> None:
        geometry = kernel_size, stride, pad_mode, padding, dilation
        super().__init__(in_channels, out_channels, *geometry, group, has_bias, weight_init, bias_init, data_format)
        self.conv3d = op.Conv3D(out_channels, **self._geometry())

    def construct(self, x: Tensor) -> Tensor:
        return self._biased(self.conv3d(x, self.weight))


class Conv3dTranspose(_Conv):
    """Conv2dTranspose for (batch, channels, depth, height, width)."""

    _transposed = True

    @checked
    def __init__(
        self,
        in_channels: PositiveInt,
        out_channels: PositiveInt,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: PadMode = "same",
        padding: Pads = 0,
        dilation: Sizes = 1,
        group: PositiveInt = 1,
        output_padding: Pads = 0,
        has_bias: bool = False,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
        data_format: Format3D = "NCDHW",
    ) -> None:
        geometry = kernel_size, stride, pad_mode, padding, dilation
        super().__init__(in_channels, out_channels, *geometry, group, has_bias, weight_init, bias_init, data_format)
        self.output_padding = (output_padding,) * 3 if isinstance(output_padding, int) else output_padding
        self.conv3d_transpose = op.Conv3DTranspose(
            in_channels, out_channels, output_padding=output_padding, **self._geometry()
        )

    def construct(self, x: Tensor) -> Tensor:
        return self._biased(self.conv3d_transpose(x, self.weight))
