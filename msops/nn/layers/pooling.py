"""Pooling layers."""

from typing import Any

from ...core.checks import PositiveInt, checked
from ...core.operands import require_rank
from ...core.registry import op
from ...core.tensor import Tensor
from ...ops.functional import images
from ...ops.primitives.windows._geometry import Format2D, Sizes, ValidOrSame
from ...ops.primitives.windows.adaptive_pooling import OutputSize
from ..cell import Cell

__all__ = [
    "AdaptiveAvgPool1d",
    "AdaptiveAvgPool2d",
    "AdaptiveAvgPool3d",
    "AdaptiveMaxPool1d",
    "AdaptiveMaxPool2d",
    "AdaptiveMaxPool3d",
    "AvgPool1d",
    "AvgPool2d",
    "MaxPool1d",
    "MaxPool2d",
]


class _Pool(Cell):
    kernel_size: Any
    stride: Any
    _primitive_name: str
    _attribute: str

    @checked
    def __init__(
        self, kernel_size: Sizes = 1, stride: Sizes = 1, pad_mode: ValidOrSame = "valid", data_format: Format2D = "NCHW"
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride, self.pad_mode, self.format = kernel_size, stride, pad_mode.upper(), data_format
        setattr(self, self._attribute, getattr(op, self._primitive_name)(kernel_size, stride, pad_mode, data_format))

    def construct(self, x: Tensor) -> Tensor:
        return getattr(self, self._attribute)(x)

    def extend_repr(self) -> str:
        return f"kernel_size={self.kernel_size}, stride={self.stride}, pad_mode={self.pad_mode}"


class MaxPool2d(_Pool):
    """The largest value of each window. The stride is 1 by default, whatever the window's size."""

    _primitive_name, _attribute = "MaxPool", "max_pool"


class AvgPool2d(_Pool):
    """The mean of each window. Padding does not count."""

    _primitive_name, _attribute = "AvgPool", "avg_pool"


class _Pool1d(_Pool):
    @checked
    def __init__(self, kernel_size: PositiveInt = 1, stride: PositiveInt = 1, pad_mode: ValidOrSame = "valid") -> None:
        super().__init__((1, kernel_size), (1, stride), pad_mode)
        self.squeeze = op.Squeeze(2)

    def construct(self, x: Tensor) -> Tensor:
        require_rank("x", x, 3)
        return self.squeeze(super().construct(op.expand_dims(x, 2)))


class MaxPool1d(_Pool1d):
    """MaxPool2d for (batch, channels, length)."""

    _primitive_name, _attribute = "MaxPool", "max_pool"


class AvgPool1d(_Pool1d):
    """AvgPool2d for (batch, channels, length). If only one window fits, it is the only one, in either pad mode."""

    _primitive_name, _attribute = "AvgPool", "avg_pool"

    def construct(self, x: Tensor) -> Tensor:
        require_rank("x", x, 3)
        size, stride = self.kernel_size[1], self.stride[1]
        if 0 <= x.shape[2] - size < stride:
            return op.ReduceMean(keep_dims=True)(x[:, :, :size], 2)
        return super().construct(x)


class _AdaptivePool(Cell):
    @checked
    def __init__(self, output_size: OutputSize) -> None:
        super().__init__()
        self.output_size: Any = output_size


class AdaptiveAvgPool1d(_AdaptivePool):
    """The means of `output_size` equal parts of each sequence."""

    def construct(self, x: Tensor) -> Tensor:
        return images.adaptive_avg_pool1d(x, self.output_size)


class AdaptiveMaxPool1d(_AdaptivePool):
    """The maxima of `output_size` equal parts of each sequence."""

    def construct(self, x: Tensor) -> Tensor:
        return images.adaptive_max_pool1d(x, self.output_size)


class AdaptiveAvgPool2d(Cell):
    """The means of a grid of `output_size` bins. A side that is None stays as it is."""

    def __init__(self, output_size: OutputSize) -> None:
        super().__init__()
        self.adaptive_avgpool2d = op.AdaptiveAvgPool2D(output_size)

    def construct(self, x: Tensor) -> Tensor:
        return self.adaptive_avgpool2d(x)


class AdaptiveAvgPool3d(Cell):
    """AdaptiveAvgPool2d for volumes."""

    def __init__(self, output_size: OutputSize) -> None:
        super().__init__()
        self.adaptive_avg_pool3d = op.AdaptiveAvgPool3D(output_size)

    def construct(self, x: Tensor) -> Tensor:
        return self.adaptive_avg_pool3d(x)


class AdaptiveMaxPool2d(Cell):
    """The maxima of a grid of `output_size` bins; with `return_indices`, also their places in a flattened channel."""

    def __init__(self, output_size: OutputSize, return_indices: bool = False) -> None:
        super().__init__()
        self.adaptive_max_pool2d = op.AdaptiveMaxPool2D(output_size, return_indices)

    def construct(self, x: Tensor) -> Any:
        return self.adaptive_max_pool2d(x)


class AdaptiveMaxPool3d(_AdaptivePool):
    """AdaptiveMaxPool2d for volumes."""

    @checked
    def __init__(self, output_size: OutputSize, return_indices: bool = False) -> None:
        super().__init__(output_size)
        self.return_indices = return_indices

    def construct(self, x: Tensor) -> Any:
        return images.adaptive_max_pool3d(x, self.output_size, self.return_indices)
