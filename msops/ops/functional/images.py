"""Convolution, pooling, normalisation and resizing, as functions."""

from collections.abc import Sequence
from typing import Any, Literal

from ...core.checks import Positive, PositiveInt, checked
from ...core.operands import require_rank
from ...core.registry import op
from ...core.tensor import Tensor

__all__ = [
    "adaptive_avg_pool1d",
    "adaptive_avg_pool2d",
    "adaptive_avg_pool3d",
    "adaptive_max_pool1d",
    "adaptive_max_pool2d",
    "adaptive_max_pool3d",
    "affine_grid",
    "avg_pool2d",
    "batch_norm",
    "col2im",
    "conv2d",
    "conv3d_transpose",
    "deformable_conv2d",
    "grid_sample",
    "interpolate",
    "iou",
    "lrn",
    "max_pool3d",
]


@checked
def conv2d(
    inputs: Tensor,
    weight: Tensor,
    pad_mode: str = "valid",
    padding: Any = 0,
    stride: Any = 1,
    dilation: Any = 1,
    group: int = 1,
) -> Tensor:
    """Conv2D, with the sizes that `weight` has."""
    require_rank("weight", weight, 4)
    return op.Conv2D(len(weight), weight.shape[2:], 1, pad_mode, padding, stride, dilation, group)(inputs, weight)


@checked
def conv3d_transpose(
    inputs: Tensor,
    weight: Tensor,
    pad_mode: str = "valid",
    padding: Any = 0,
    stride: Any = 1,
    dilation: Any = 1,
    group: int = 1,
    output_padding: Any = 0,
) -> Tensor:
    """Conv3DTranspose, with the sizes that `weight` has."""
    require_rank("weight", weight, 5)
    sizes = len(weight), weight.shape[1] * group, weight.shape[2:]
    return op.Conv3DTranspose(*sizes, 1, pad_mode, padding, stride, dilation, group, output_padding)(inputs, weight)


@checked
def deformable_conv2d(
    x: Tensor,
    weight: Tensor,
    offsets: Tensor,
    kernel_size: tuple[int, int],
    strides: Any,
    padding: Any,
    bias: Tensor | None = None,
    dilations: Any = (1, 1, 1, 1),
    groups: int = 1,
    deformable_groups: int = 1,
    modulated: bool = True,
) -> Tensor:
    """A convolution whose taps are shifted and scaled by `offsets`, as DeformableOffsets describes."""
    taps = op.DeformableOffsets(strides, padding, kernel_size, dilations, "NCHW", deformable_groups, modulated)
    y = op.Conv2D(len(weight), kernel_size, stride=kernel_size, group=groups)(taps(x, offsets), weight)
    return y if bias is None else op.bias_add(y, bias)


def col2im(
    input_x: Tensor, output_size: Tensor, kernel_size: Any, dilation: Any, padding_value: Any, stride: Any
) -> Tensor:
    """Add each window's column back into its place in an image of `output_size`."""
    return op.Col2Im(kernel_size, dilation, padding_value, stride)(input_x, output_size)


def avg_pool2d(
    x: Tensor, kernel_size: Any = 1, strides: Any = 1, pad_mode: str = "valid", data_format: str = "NCHW"
) -> Tensor:
    """The mean of each window."""
    return op.AvgPool(kernel_size, strides, pad_mode, data_format)(x)


def max_pool3d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """The largest value of each window. By default the windows lie side by side."""
    stride = kernel_size if stride is None else stride
    y, argmax = op.MaxPool3DWithArgmax(kernel_size, stride, padding, dilation, ceil_mode)(x)
    return (y, argmax) if return_indices else y


def _in_equal_bins(pool: Any, x: Tensor, count: int) -> Tensor:
    require_rank("input_x", x, 3)
    size, rest = divmod(x.shape[2], count)
    if rest or not size:
        raise ValueError(f"'output_size' must divide the length {x.shape[2]}, but is {count}")
    return op.Squeeze(2)(pool((1, size), (1, size))(op.expand_dims(x, 2)))


@checked
def adaptive_avg_pool1d(input_x: Tensor, output_size: PositiveInt) -> Tensor:
    """The means of `output_size` equal parts of the last axis."""
    return _in_equal_bins(op.AvgPool, input_x, output_size)


@checked
def adaptive_max_pool1d(input_x: Tensor, output_size: PositiveInt) -> Tensor:
    """The maxima of `output_size` equal parts of the last axis."""
    return _in_equal_bins(op.MaxPool, input_x, output_size)


def adaptive_avg_pool2d(input_x: Tensor, output_size: Any) -> Tensor:
    """The means of a grid of bins."""
    return op.AdaptiveAvgPool2D(output_size)(input_x)


def adaptive_avg_pool3d(input_x: Tensor, output_size: Any) -> Tensor:
    """The means of a grid of bins in a volume."""
    return op.AdaptiveAvgPool3D(output_size)(input_x)


def adaptive_max_pool2d(input_x: Tensor, output_size: Any, return_indices: bool = False) -> Any:
    """The maxima of a grid of bins."""
    return op.AdaptiveMaxPool2D(output_size, return_indices)(input_x)


@checked
def adaptive_max_pool3d(
    x: Tensor, output_size: PositiveInt | Sequence[PositiveInt | None], return_indices: bool = False
) -> Any:
    """The maxima of a grid of bins in a volume."""
    pool = op.AdaptiveMaxPool3D()
    y, argmax = pool(x, pool.target(tuple(output_size) if isinstance(output_size, list) else output_size, x.shape))
    return (y, argmax) if return_indices else y


def batch_norm(
    input_x: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Tensor,
    bias: Tensor,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """BatchNorm's first result."""
    return op.BatchNorm(training, eps, momentum)(input_x, weight, bias, running_mean, running_var)[0]


def lrn(
    x: Tensor,
    depth_radius: int = 5,
    bias: float = 1.0,
    alpha: float = 1.0,
    beta: float = 0.5,
    norm_region: str = "ACROSS_CHANNELS",
) -> Tensor:
    """x / (bias + alpha · Σ x²) ^ beta, over neighbouring channels."""
    return op.LRN(depth_radius, bias, alpha, beta, norm_region)(x)


@checked
def affine_grid(theta: Tensor, output_size: tuple[PositiveInt, ...], align_corners: bool = False) -> Tensor:
    """For `grid_sample`: theta · (x, y, 1) at each pixel of images of `output_size`, or the like for volumes."""
    return op.AffineGrid(align_corners)(theta, output_size)


@checked
def grid_sample(
    input_x: Tensor,
    grid: Tensor,
    interpolation_mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool = False,
) -> Tensor:
    """Reads images or volumes at the points of `grid`."""
    sampler = op.GridSampler2D if input_x.ndim == 4 else op.GridSampler3D
    return sampler(interpolation_mode, padding_mode, align_corners)(input_x, grid)


@checked
def interpolate(
    x: Tensor,
    roi: Any = None,  # noqa: ARG001
    scales: tuple[Positive, ...] | None = None,
    sizes: tuple[PositiveInt, ...] | Tensor | None = None,
    coordinate_transformation_mode: Literal["align_corners", "half_pixel", "asymmetric"] = "align_corners",
    mode: Literal["linear", "bilinear"] = "linear",
) -> Tensor:
    """Resizes to `sizes`, or by a scale for every axis. `roi` was reserved for a mode that never came."""
    if (scales is None) == (sizes is None):
        raise ValueError("For 'interpolate', give exactly one of 'scales' and 'sizes'")
    if scales is not None:
        if len(scales) != x.ndim or scales[:2] != (1, 1):
            raise ValueError(f"For 'interpolate', 'scales' must be {x.ndim} numbers, the first two 1, but got {scales}")
        sizes = tuple(int(scale * side) for scale, side in zip(scales[2:], x.shape[2:]))
    alignment = coordinate_transformation_mode
    if mode == "linear":
        return op.ResizeLinear1D(alignment)(x, sizes)
    return op.ResizeBilinearV2(alignment == "align_corners", alignment == "half_pixel")(x, sizes)


def iou(anchor_boxes: Tensor, gt_boxes: Tensor, mode: str = "iou") -> Tensor:
    """For each pair of boxes, their overlap as a share of their union; with "iof", of one box's area. See `IOU`."""
    return op.IOU(mode)(anchor_boxes, gt_boxes)
