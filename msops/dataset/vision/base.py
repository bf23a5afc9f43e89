"""The families of image transforms, and the choice between OpenCV and Pillow."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...core.checks import Probability, checked, describe
from ..transforms.base import PyTensorOperation, TensorOperation
from . import opencv, pillow
from .arguments import colour
from .utils import Image, get_image_size, is_pil

__all__ = ["ImageTensorOperation"]


def backend(image: Image) -> Any:
    """The module that works on this kind of image. The two name their functions alike."""
    get_image_size(image)
    return pillow if is_pil(image) else opencv


class PicturesOnly(PyTensorOperation):
    """A transform of Pillow images."""

    def fill(self, fill_value: Any) -> Any:
        """One number reached Pillow as it was, and in an RGB image that means a shade of red."""
        return colour(fill_value) if isinstance(fill_value, tuple) else int(fill_value)

    def run(self, *columns: Any) -> Any:
        return self.apply(*map(pillow.picture, columns))

    def __call__(self, *columns: Any) -> Any:
        return self.run(*columns)


class ImageTensorOperation(TensorOperation):
    """A transform of arrays. A Pillow image becomes an array first, unless the class `keeps_pictures`."""

    keeps_pictures = False

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if not issubclass(cls, PicturesOnly):
            cls.in_python = None if cls.keeps_pictures else False

    def fill(self, fill_value: Any) -> Any:
        return colour(fill_value)

    def run(self, *columns: Any) -> Any:
        if self.keeps_pictures and any(map(is_pil, columns)):
            return self.apply(*columns)
        try:
            return super().run(*columns)
        except Exception as error:
            if type(error).__module__ != "cv2":
                raise
            found = ", ".join(f"{array.dtype}{list(array.shape)}" for array in map(np.asarray, columns))
            raise RuntimeError(f"{type(self).__name__} cannot take {found}: {str(error).strip()}") from None

    def __call__(self, *columns: Any) -> Any:
        for column in columns:
            if not (isinstance(column, np.ndarray) or is_pil(column)):
                raise TypeError(f"{type(self).__name__} takes an array or a Pillow image, but got {describe(column)}")
        if self.keeps_pictures and any(map(is_pil, columns)):
            return self.run(*columns)
        return super().__call__(*columns)


class EitherKind(ImageTensorOperation):
    """A transform that gives an array for an array, and a Pillow image for a Pillow image."""

    keeps_pictures = True


class Sometimes(EitherKind):
    """Put before another transform among a class's bases, this runs that one with probability `prob`."""

    is_random = True

    @checked
    def __init__(self, prob: Probability = 0.5) -> None:
        self.prob = prob

    def apply(self, *images: Image) -> Any:
        if self.draws(images[0]).random() < self.prob:
            return super().apply(*images)
        return images[0] if len(images) == 1 else images
