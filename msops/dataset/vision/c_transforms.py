"""The image transforms that MindSpore ran in C++, before 1.8 merged the two kinds. They always give arrays."""

# Besides its own classes, it offers those of the package that they do not replace.
# mypy: disable-error-code="no-redef"

from __future__ import annotations

from typing import Any

import numpy as np

from ...core.checks import PositiveInt, checked, renamed
from ..transforms.base import PyTensorOperation, Transform
from . import *  # noqa: F403
from . import conversion, geometry, opencv, policies
from .arguments import Length, Ratios, Scales, Size
from .base import ImageTensorOperation
from .decoding import JPEG, decode
from .flavours import IN_BOTH_MODULES, RANDOM_IN_C, restricted
from .utils import Inter

__all__ = [
    "Decode",
    "RgbToBgr",
    "SoftDvppDecodeRandomCropResizeJpeg",
    "SoftDvppDecodeResizeJpeg",
    "UniformAugment",
]


class Restarting(Transform):
    restarts = True


class ArraysOnly(Restarting, ImageTensorOperation):
    keeps_pictures = False


globals().update(restricted(ArraysOnly, __name__), **restricted(Restarting, __name__, RANDOM_IN_C))
__all__ += [kind.__name__ for kind in IN_BOTH_MODULES + RANDOM_IN_C]


class Decode(conversion.Decode):
    """A file's bytes as an RGB array."""

    @checked
    def __init__(self, rgb: bool = True) -> None:
        super().__init__()
        self.rgb = rgb

    def apply(self, content: np.ndarray) -> np.ndarray:
        if not self.rgb:
            raise RuntimeError("Decode gives only RGB; for BGR, put RgbToBgr() after Decode()")
        return super().apply(content)


class RgbToBgr(ImageTensorOperation):
    """Reverses the three channels of (H, W, C)."""

    def apply(self, image: np.ndarray) -> np.ndarray:
        return opencv.with_channels(image, 3)[..., ::-1]


class UniformAugment(Restarting, policies.UniformAugment):
    """Picks `num_ops` of the transforms, and runs each with probability 1/2, in the order given."""

    follows_parts = False

    @renamed(operations="transforms")
    @checked
    def __init__(self, transforms: list[Transform] | tuple[Transform, ...], num_ops: PositiveInt = 2) -> None:
        if any(isinstance(transform, PyTensorOperation) for transform in transforms):
            raise TypeError("this UniformAugment takes only c_transforms; py_transforms has its own")
        super().__init__(transforms, num_ops)


def _decode_jpeg(content: np.ndarray) -> np.ndarray:
    if content.ndim == 1 and content[: len(JPEG)].tobytes() != JPEG:
        raise RuntimeError("the SoftDvpp transforms take only JPEG files")
    return decode(content)


class SoftDvppDecodeResizeJpeg(conversion.Decoding, geometry.Resize):
    """`Decode`, then `Resize`. MindSpore imitated the filters of the Ascend 310 here; these are OpenCV's."""

    def __init__(self, size: Size) -> None:
        super().__init__(size, Inter.LINEAR)

    def apply(self, content: np.ndarray) -> Any:
        return super().apply(_decode_jpeg(content))


class SoftDvppDecodeRandomCropResizeJpeg(Restarting, conversion.Decoding, geometry.RandomResizedCrop):
    """`Decode`, then `RandomResizedCrop`, likewise."""

    def __init__(
        self, size: Size, scale: Scales = (0.08, 1.0), ratio: Ratios = (3 / 4, 4 / 3), max_attempts: Length = 10
    ) -> None:
        super().__init__(size, scale, ratio, Inter.LINEAR, max_attempts)

    def apply(self, content: np.ndarray) -> Any:
        return super().apply(_decode_jpeg(content))
