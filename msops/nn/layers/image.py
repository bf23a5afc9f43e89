"""Layers that resize, cut and compare images."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from ...core.checks import Must, Positive, PositiveInt, checked
from ...core.operands import require_rank, require_shape
from ...core.registry import op
from ...core.settings import differences
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...ops.primitives.windows._geometry import ValidOrSame
from ..cell import Cell
from .activations import ReLU
from .containers import CellList
from .convolution import Conv2d
from .pooling import AvgPool2d

__all__ = ["MSSSIM", "PSNR", "SSIM", "CentralCrop", "ImageGradients", "ResizeBilinear", "Unfold"]

PerPixel = Annotated[Sequence[PositiveInt], Must("(1, rows, columns, 1)", lambda s: len(s) == 4 and s[0] == s[3] == 1)]


class ResizeBilinear(Cell):
    """Interpolates images linearly, to a `size` or by a whole `scale_factor`."""

    @checked
    def __init__(self, half_pixel_centers: bool = False) -> None:
        super().__init__()
        self.half_pixel_centers = half_pixel_centers

    def construct(self, x: Tensor, size: Any = None, scale_factor: Any = None, align_corners: bool = False) -> Tensor:
        if (size is None) == (scale_factor is None):
            raise ValueError("For 'ResizeBilinear', give exactly one of 'size' and 'scale_factor'")
        if size is None:
            size = [scale_factor * side for side in x.shape[2:]]
        elif not isinstance(size, (tuple, list)):
            raise ValueError(f"For 'ResizeBilinear', 'size' must be a height and a width, but got {size!r}")
        return op.ResizeBilinear(size, align_corners, self.half_pixel_centers)(x)


class Unfold(Cell):
    """Lays each window of NCHW images out as channels, tap by tap. `rates` is the dilation."""

    @checked
    def __init__(self, ksizes: PerPixel, strides: PerPixel, rates: PerPixel, padding: ValidOrSame = "valid") -> None:
        super().__init__()
        sizes = [each if differences.PATCHES_ARE_NHWC else (1, 1, *each[1:3]) for each in (ksizes, strides, rates)]
        self.extract_image_patches = op.ExtractImagePatches(*sizes, padding).add_prim_attr("data_format", "NCHW")

    def construct(self, input_x: Tensor) -> Tensor:
        return self.extract_image_patches(input_x)


class CentralCrop(Cell):
    """The middle of an image or a batch of them: about `central_fraction` of the height and of the width."""

    @checked
    def __init__(self, central_fraction: Annotated[float, Must("above 0 and at most 1", lambda x: 0 < x <= 1)]) -> None:
        super().__init__()
        self.central_fraction = central_fraction

    def construct(self, image: Tensor) -> Tensor:
        require_rank("image", image, 3, 4)
        height, width = image.shape[-2:]
        top, left = self._margin(height), self._margin(width)
        return image[..., top : height - top, left : width - left]

    def _margin(self, side: int) -> int:
        if differences.CENTRAL_CROP_ROUNDS:
            return round((side - side * self.central_fraction) / 2)
        kept = float(np.float32(side * self.central_fraction))  # rounded as MindSpore did, which can move the edge
        return int((side - kept) / 2)


class ImageGradients(Cell):
    """How much the pixel below, and the pixel to the right, exceed each pixel. At the far edge that is 0."""

    def construct(self, images: Tensor) -> tuple[Tensor, Tensor]:
        require_rank("images", images, 4)
        below = op.Concat(2)((images[:, :, 1:], images[:, :, -1:]))
        right = op.Concat(3)((images[..., 1:], images[..., -1:]))
        return below - images, right - images


class _Comparison(Cell):
    """Compares two batches of images, in float32. `max_val` is the range of their values."""

    @checked
    def __init__(self, max_val: Positive = 1.0) -> None:
        super().__init__()
        self.max_val = max_val

    def _as_floats(self, img1: Tensor, img2: Tensor, *dtypes: mstype.DType) -> tuple[Tensor, Tensor]:
        if img1.dtype != img2.dtype or (dtypes and img1.dtype not in dtypes):
            choices = f", among {', '.join(map(str, dtypes))}" if dtypes else ""
            raise TypeError(
                f"For '{self.cls_name}', the images need one dtype{choices}, but have {img1.dtype} and {img2.dtype}"
            )
        require_rank("img1", img1, 4)
        require_shape("img2", img2, img1.shape)
        return op.cast(img1, mstype.float32), op.cast(img2, mstype.float32)


class PSNR(_Comparison):
    """The peak signal-to-noise ratio of each pair of images, in decibels: 10 · log₁₀(max_val² / mean squared error)."""

    def construct(self, img1: Tensor, img2: Tensor) -> Tensor:
        img1, img2 = self._as_floats(img1, img2)
        error = op.reduce_mean(op.square(img1 - img2), (1, 2, 3))
        return op.log(self.max_val**2 / error) * (10 / math.log(10))


def _gaussian_blur(size: int, sigma: float) -> Conv2d:
    bell = np.exp(-((np.arange(size) - (size - 1) // 2) ** 2) / (2 * sigma**2))
    window = np.outer(bell, bell) / bell.sum() ** 2
    blur = Conv2d(1, 1, size, pad_mode="valid", weight_init=Tensor(window[None, None], mstype.float32))
    blur.weight.requires_grad = False
    return blur


class _Similarity(_Comparison):
    @checked
    def __init__(self, max_val: float, filter_size: PositiveInt, filter_sigma: Positive, k1: float, k2: float) -> None:
        super().__init__(max_val)
        self.filter_size, self.filter_sigma, self.k1, self.k2 = filter_size, filter_sigma, k1, k2

    def _likeness(self, x: Tensor, y: Tensor, blur: Cell) -> tuple[Tensor, Tensor]:
        """For each image and channel, the structural similarity, and its factor that ignores brightness."""
        batch, channels, *sides = x.shape
        x, y = (op.reshape(images, (-1, 1, *sides)) for images in (x, y))
        mean_x, mean_y = blur(x), blur(y)
        product, squares = mean_x * mean_y, op.square(mean_x) + op.square(mean_y)
        c1, c2 = (self.k1 * self.max_val) ** 2, (self.k2 * self.max_val) ** 2
        brightness = (2 * product + c1) / (squares + c1)
        structure = (2 * (blur(x * y) - product) + c2) / (blur(x * x + y * y) - squares + c2)
        whole, part = (op.reshape(each, (batch, channels, -1)) for each in (brightness * structure, structure))
        return op.reduce_mean(whole, 2), op.reduce_mean(part, 2)


class SSIM(_Similarity):
    """The structural similarity of each pair of images (Wang et al., 2004), over Gaussian windows. 1 means equal."""

    def __init__(
        self, max_val: float = 1.0, filter_size: int = 11, filter_sigma: float = 1.5, k1: float = 0.01, k2: float = 0.03
    ) -> None:
        super().__init__(max_val, filter_size, filter_sigma, k1, k2)
        self.conv = _gaussian_blur(filter_size, filter_sigma)

    def construct(self, img1: Tensor, img2: Tensor) -> Tensor:
        images = self._as_floats(img1, img2, mstype.float16, mstype.float32)
        return op.reduce_mean(self._likeness(*images, self.conv)[0], 1)


class MSSSIM(_Similarity):
    """SSIM over several scales, each half the last: the product of their similarities, raised to `power_factors`."""

    @checked
    def __init__(
        self,
        max_val: float = 1.0,
        power_factors: Sequence[float] = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333),
        filter_size: int = 11,
        filter_sigma: float = 1.5,
        k1: float = 0.01,
        k2: float = 0.03,
    ) -> None:
        super().__init__(max_val, filter_size, filter_sigma, k1, k2)
        self.weight_tensor, self.level = Tensor(power_factors, mstype.float32), len(power_factors)
        self.multi_convs_list = CellList([_gaussian_blur(filter_size, filter_sigma) for _ in power_factors])
        self.avg_pool, self.relu = AvgPool2d(2, 2), ReLU()

    def construct(self, img1: Tensor, img2: Tensor) -> Tensor:
        x, y = self._as_floats(img1, img2, mstype.float16, mstype.float32, mstype.float64, mstype.uint8)
        factors = []
        for level, power in enumerate(self.weight_tensor):
            x, y = (self.avg_pool(x), self.avg_pool(y)) if level else (x, y)
            whole, part = self._likeness(x, y, self.multi_convs_list[level])
            factors.append(op.pow(self.relu(whole if level == self.level - 1 else part), power))
        return op.reduce_mean(math.prod(factors), 1)
