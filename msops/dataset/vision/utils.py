"""The options of image transforms, and questions about an image of either kind."""

from __future__ import annotations

import enum
import sys
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ...core.checks import describe
from ...core.settings import differences

if TYPE_CHECKING:
    import PIL.Image

__all__ = [
    "AutoAugmentPolicy",
    "Border",
    "ConvertMode",
    "ImageBatchFormat",
    "Inter",
    "SliceMode",
    "get_image_num_channels",
    "get_image_size",
    "parse_padding",
]

Picture: TypeAlias = "PIL.Image.Image"
Image: TypeAlias = Any  # an array of shape (H, W) or (H, W, C), or a Picture


class Inter(enum.IntEnum):
    """Interpolations. ANTIALIAS is for Pillow images only, and AREA and PILCUBIC for arrays."""

    NEAREST = 0
    ANTIALIAS = 1
    BILINEAR = LINEAR = 2
    BICUBIC = CUBIC = 3
    AREA = 4
    PILCUBIC = 5


class Border(str, enum.Enum):
    """What padding holds. The values are the modes of `np.pad`."""

    CONSTANT = "constant"
    EDGE = "edge"
    REFLECT = "reflect"
    SYMMETRIC = "symmetric"


class ImageBatchFormat(enum.IntEnum):
    """The order of the axes in a batch of images."""

    NHWC = 0
    NCHW = 1


class SliceMode(enum.IntEnum):
    """Whether `SlicePatches` pads an image that does not divide evenly, or drops what is left over."""

    PAD = 0
    DROP = 1


class AutoAugmentPolicy(str, enum.Enum):
    """The data set on which a policy of `AutoAugment` was learnt."""

    IMAGENET = "imagenet"
    CIFAR10 = "cifar10"
    SVHN = "svhn"


class ConvertMode(enum.IntEnum):
    """The values are OpenCV's."""

    COLOR_BGR2BGRA = COLOR_RGB2RGBA = 0
    COLOR_BGRA2BGR = COLOR_RGBA2RGB = 1
    COLOR_BGR2RGBA = COLOR_RGB2BGRA = 2
    COLOR_RGBA2BGR = COLOR_BGRA2RGB = 3
    COLOR_BGR2RGB = COLOR_RGB2BGR = 4
    COLOR_BGRA2RGBA = COLOR_RGBA2BGRA = 5
    COLOR_BGR2GRAY = 6
    COLOR_RGB2GRAY = 7
    COLOR_GRAY2BGR = COLOR_GRAY2RGB = 8
    COLOR_GRAY2BGRA = COLOR_GRAY2RGBA = 9
    COLOR_BGRA2GRAY = 10
    COLOR_RGBA2GRAY = 11


def is_pil(img: Any) -> bool:
    """Whether it is a Pillow image. Asking does not import Pillow."""
    loaded = sys.modules.get("PIL.Image")
    return isinstance(img, getattr(loaded, "Image", ()))


def get_image_size(image: Image) -> list[int]:
    """[height, width]."""
    if is_pil(image):
        return [image.height, image.width]
    if not isinstance(image, np.ndarray):
        raise TypeError(f"an image must be a NumPy array or a Pillow image, but got {describe(image)}")
    if image.ndim not in (2, 3) or not image.size:
        raise RuntimeError(f"an image must have the shape (H, W) or (H, W, C), but got {image.shape}; is it decoded?")
    return list(image.shape[:2])


def get_image_num_channels(image: Image) -> int:
    """The number of channels in a Pillow image, or in an array of (H, W) or (H, W, C)."""
    get_image_size(image)
    return len(image.getbands()) if is_pil(image) else np.atleast_3d(image).shape[2]


def parse_padding(padding: Any) -> tuple[int, ...]:
    """(left, top, right, bottom), from one, two or four numbers."""
    if not isinstance(padding, (list, tuple)):
        return (padding,) * 4
    if len(padding) == 2:
        first, second = padding
        return (first, second, first, second) if differences.PADDING_PAIR_IS_X_Y else (first, first, second, second)
    return tuple(padding)
