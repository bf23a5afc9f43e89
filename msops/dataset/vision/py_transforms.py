"""The image transforms that MindSpore ran in Python, before 1.8 merged the two kinds.

Those that take arrays expect what `ToTensor` gives: (C, H, W), from 0 to 1.
"""

# Besides its own classes, it offers those of the package that they do not replace.
# mypy: disable-error-code="no-redef"

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from ...core.checks import Must, Probability, checked
from ..transforms import composition
from ..transforms.base import PyTensorOperation
from ..transforms.py_transforms import *  # noqa: F403
from . import *  # noqa: F403
from . import conversion, pillow, policies
from .arguments import Length
from .base import PicturesOnly
from .conversion import Precision, array_of
from .flavours import IN_BOTH_MODULES, restricted
from .mixing import span
from .utils import Inter, Picture

__all__ = [
    "DE_PY_INTER_MODE",
    "HWC2CHW",
    "ComposeOp",
    "Cutout",
    "Decode",
    "Normalize",
    "NormalizePad",
    "RgbToBgr",
    "ToType",
    "UniformAugment",
]

Deviations = Sequence[Annotated[float, Must("above 0, and at most 1", lambda std: 0 < std <= 1)]]

DE_PY_INTER_MODE = {mode: int(mode) for mode in Inter if mode <= Inter.CUBIC}  # Pillow's number for each

globals().update(restricted(PicturesOnly, __name__))
__all__ += [kind.__name__ for kind in IN_BOTH_MODULES]


class UniformAugment(composition.InPython, policies.UniformAugment):
    """Picks `num_ops` of the transforms, and runs each with probability 1/2, in a random order."""


class ComposeOp(composition.InPython, composition.Compose):
    """`Compose` as it was up to 0.7, when `map` was given the result of calling it with nothing."""

    is_random = False

    def __call__(self, *columns: Any) -> Any:
        return self.run(*columns) if columns else self


class Decode(PyTensorOperation):
    """A file's bytes as an RGB Pillow image."""

    def apply(self, content: Any) -> Picture:
        return pillow.decode(content)


class HWC2CHW(PyTensorOperation):
    """Moves the channels from the last axis to the first."""

    def apply(self, image: np.ndarray) -> np.ndarray:
        return array_of(image, 3).transpose(2, 0, 1).copy()


class ToType(PyTensorOperation):
    """An array in another dtype."""

    def __init__(self, output_type: Any) -> None:
        self.output_type = output_type

    def apply(self, image: np.ndarray) -> np.ndarray:
        return conversion.ToType(self.output_type).apply(array_of(image))


class Normalize(PyTensorOperation):
    """(image − mean) / std in the image's own type, with a value for each channel or one for all."""

    @checked
    def __init__(self, mean: Sequence[Probability], std: Deviations) -> None:
        self.mean, self.std = conversion.equally_long(mean, std)

    def apply(self, image: np.ndarray) -> np.ndarray:
        if array_of(image, 3).dtype.kind != "f":
            raise NotImplementedError(f"Normalize takes floats, but got {image.dtype}; put ToTensor() before it")
        if len(self.mean) not in (1, len(image)):
            raise ValueError(f"'mean' has {len(self.mean)} values, but (C, H, W) is {image.shape}")
        mean, std = (np.array(one, image.dtype)[:, None, None] for one in (self.mean, self.std))
        return (image - mean) / std


class NormalizePad(Normalize):
    """`Normalize`, and then one more channel, of zeros."""

    @checked
    def __init__(self, mean: Sequence[Probability], std: Deviations, dtype: Precision = "float32") -> None:
        super().__init__(mean, std)
        self.dtype = dtype

    def apply(self, image: np.ndarray) -> np.ndarray:
        padded = np.concatenate([super().apply(image), np.zeros_like(image[:1], np.float32)])
        return padded.astype(np.float16) if self.dtype == "float16" else padded


class RgbToBgr(conversion.ColourSpace):
    """Reverses the three channels."""

    def convert(self, channels: np.ndarray) -> Any:
        return channels[::-1]


class Cutout(PyTensorOperation):
    """Blackens squares whose middles are random points of the image."""

    is_random = True

    @checked
    def __init__(self, length: Length, num_patches: Length = 1) -> None:
        self.length, self.num_patches = length, num_patches

    def apply(self, image: np.ndarray) -> np.ndarray:
        if self.length > min(array_of(image, 3).shape[1:]):
            raise ValueError(f"'length' is {self.length}, but (C, H, W) is only {image.shape}")
        image, reach = image.copy(), self.length // 2
        for _ in range(self.num_patches):
            random.random(), random.random()  # for an area and a shape, which are given
            if self.length < min(image.shape[1:]):
                x, y = random.randint(0, image.shape[2]), random.randint(0, image.shape[1])
                image[:, span(y - reach, y + reach), span(x - reach, x + reach)] = 0
        return image
