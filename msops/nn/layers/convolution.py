"""Convolution layers."""

from typing import Annotated, Any

from ...core.checks import NonNegativeInt, PositiveInt, checked, one_of
from ...core.operands import require_rank
from ...core.registry import op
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
from ...ops.primitives.windows.convolution import transposed_sides
from ..cell import Cell

__all__ = ["Conv1d", "Conv1dTranspose", "Conv2d", "Conv2dTranspose", "Conv3d", "Conv3dTranspose", "DepthwiseConv2d"]


class _Conv(Cell):
    """The attributes and the parameters of a convolution layer."""

    transposed = False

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
        self.pad_mode, self.padding, self.format = pad_mode, padding, data_format.upper()
        self.has_bias, self.weight_init, self.bias_init = has_bias, weight_init, bias_init
        self.weight = Parameter(initializer(weight_init, self._weight_shape()), name="weight")
        self.bias = Parameter(initializer(bias_init, [out_channels]), name="bias") if has_bias else None
        self.bias_add = op.BiasAdd(self.format)
        self._make_operator()

    def _weight_shape(self) -> Sides:
        if self.transposed:
            return shape_in_format((self.in_channels, *self.kernel_size, self.out_channels // self.group), self.format)
        return shape_in_format((self.out_channels, *self.kernel_size, self.in_channels // self.group), self.format)

    def _make_operator(self) -> None:
        """Each layer keeps its primitive under a name of its own."""

    def _geometry(self) -> dict[str, Any]:
        names = "kernel_size", "pad_mode", "stride", "dilation", "group"
        return {"pad": self.padding, **{name: getattr(self, name) for name in names}}

    def _biased(self, y: Tensor) -> Tensor:
        return self.bias_add(y, self.bias) if self.has_bias else y

    def extend_repr(self) -> str:
        names = "kernel_size", "stride", "pad_mode", "padding", "dilation", "group", "has_bias"
        settings = ", ".join(f"{name}={getattr(self, name)}" for name in (*names, "weight_init", "bias_init", "format"))
        return f"input_channels={self.in_channels}, output_channels={self.out_channels}, {settings}"


class Conv2d(_Conv):
    """Convolves images with `out_channels` filters. By default it pads to keep their size, and has no bias."""

    def _make_operator(self) -> None:
        self.conv2d = op.Conv2D(self.out_channels, data_format=self.format, **self._geometry())

    def construct(self, x: Tensor) -> Tensor:
        return self._biased(self.conv2d(x, self.weight))


class Conv2dTranspose(_Conv):
    """The transpose of a convolution, which enlarges images by `stride`."""

    transposed = True

    def _make_operator(self) -> None:
        self.conv2d_transpose = op.Conv2DTranspose(self.in_channels, data_format=self.format, **self._geometry())

    def shard(self, strategy: Any) -> Any:
        self.conv2d_transpose.shard(strategy)
        return self

    def construct(self, x: Tensor) -> Tensor:
        require_rank("x", x, 4)
        sides = transposed_sides(self.conv2d_transpose, shape_channels_last(x.shape, self.format)[1:-1])
        size = shape_in_format((x.shape[0], *sides, self.out_channels), self.format)
        return self._biased(self.conv2d_transpose(x, self.weight, size))


class DepthwiseConv2d(_Conv):
    """Convolves each channel with a filter of its own. The weight is (1, channels, height, width)."""

    def _weight_shape(self) -> Sides:
        if not self.in_channels == self.out_channels == self.group:
            raise ValueError("For 'DepthwiseConv2d', 'in_channels', 'out_channels' and 'group' must be equal")
        return (1, self.in_channels, *self.kernel_size)

    def _make_operator(self) -> None:
        self.conv = op.DepthwiseConv2dNative(1, **self._geometry())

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

    def construct(self, x: Tensor) -> Tensor:
        require_rank("x", x, 3)
        return op.Squeeze(2)(super().construct(op.expand_dims(x, 2)))


class Conv1d(_OnSequences, Conv2d):
    """Conv2d for (batch, channels, length)."""


class Conv1dTranspose(_OnSequences, Conv2dTranspose):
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

    transposed = True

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
        self.output_padding = output_padding
        self.conv3d_transpose = op.Conv3DTranspose(
            in_channels, out_channels, output_padding=output_padding, **self._geometry()
        )

    def construct(self, x: Tensor) -> Tensor:
        return self._biased(self.conv3d_transpose(x, self.weight))
