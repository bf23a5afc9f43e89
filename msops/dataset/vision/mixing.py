"""Transforms that blank out parts of an image, or mix the images of a batch."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from ...core.checks import NonNegativeInt, Positive, Probability, checked
from ..transforms.base import PyTensorOperation
from . import opencv
from .arguments import Byte, Fill, Length, Ratios, Scales, pair, several
from .base import ImageTensorOperation
from .conversion import array_of
from .geometry import random_corner
from .utils import ImageBatchFormat

__all__ = ["CutMixBatch", "CutOut", "Erase", "MixUp", "MixUpBatch", "RandomErasing"]


def span(start: int, stop: int) -> slice:
    """A range that may stick out at either end."""
    return slice(max(start, 0), max(stop, 0))


class Erase(ImageTensorOperation):
    """Fills a window of an RGB image. `inplace` only saved a copy."""

    @checked
    def __init__(
        self,
        top: NonNegativeInt,
        left: NonNegativeInt,
        height: Length,
        width: Length,
        value: Fill = 0,
        inplace: bool = False,
    ) -> None:
        self.window, self.value = (span(top, top + height), span(left, left + width)), several("value", value, 3)

    def apply(self, image: np.ndarray) -> np.ndarray:
        image = opencv.with_channels(image, 3).copy()
        image[self.window] = self.value
        return image


class CutOut(ImageTensorOperation):
    """Blackens random squares, which may stick out of the image."""

    is_random = True

    @checked
    def __init__(self, length: Length, num_patches: Length = 1, is_hwc: bool = True) -> None:
        self.length, self.num_patches, self.is_hwc = length, num_patches, is_hwc

    def apply(self, image: np.ndarray) -> np.ndarray:
        result = image.copy()
        pixels = np.moveaxis(result, 0, -1) if not self.is_hwc else result
        if image.ndim != 3 or self.length > min(pixels.shape[:2]):
            layout = "(H, W, C)" if self.is_hwc else "(C, H, W)"
            raise RuntimeError(f"CutOut needs {layout} with sides of at least {self.length}, but got {image.shape}")
        draws = self.draws()
        for _ in range(self.num_patches):
            top, left = (draws.randint(-self.length, extent) for extent in pixels.shape[:2])
            pixels[span(top, top + self.length), span(left, left + self.length)] = 0
        return result


class RandomErasing(PyTensorOperation):
    """With probability `prob`, fills a random window of a (C, H, W) array; "random" fills it from N(0, 1)."""

    is_random = True

    @checked
    def __init__(
        self,
        prob: Probability = 0.5,
        scale: Scales = (0.02, 0.33),
        ratio: Ratios = (0.3, 3.3),
        value: Byte | Sequence[Byte] | Literal["random"] = 0,
        inplace: bool = False,
        max_attempts: Length = 10,
    ) -> None:
        if isinstance(value, (list, tuple)) and len(value) != 3:
            raise ValueError(f"'value' must hold 3 numbers, but got {value}")
        self.prob, self.scale, self.ratio = prob, pair("scale", scale), pair("ratio", ratio)
        self.value, self.inplace, self.max_attempts = value, inplace, max_attempts

    def __call__(self, image: np.ndarray) -> np.ndarray:
        erased = self.run(image)
        if self.inplace:
            image[...] = erased
        return image if self.inplace else erased

    def apply(self, image: np.ndarray) -> np.ndarray:
        channels, rows, columns = array_of(image, 3).shape
        if random.random() >= self.prob:
            return image
        for _ in range(self.max_attempts):
            area, aspect = rows * columns * random.uniform(*self.scale), random.uniform(*self.ratio)
            width = round(math.sqrt(area * aspect))
            height = round(width / aspect)
            if height < rows and width < columns:
                top, left = random_corner(random, (rows, columns), (height, width))
                size = channels, height, width
                fill = np.random.normal(size=size) if self.value == "random" else np.reshape(self.value, (-1, 1, 1))
                image = image.copy()
                image[:, top : top + height, left : left + width] = fill
                break
        return image


def _batch(columns: Sequence[np.ndarray], *channel_axes: int) -> tuple[np.ndarray, np.ndarray]:
    """The images, and their one-hot labels in float32."""
    shapes = [column.shape for column in columns]
    if len(columns) != 2 or len(shapes[0]) != 4 or len(shapes[1]) not in (2, 3) or shapes[0][0] != shapes[1][0]:
        raise RuntimeError(f"mixing takes a batch of images and their one-hot labels, but got the shapes {shapes}")
    if not any(shapes[0][axis] in (1, 3) for axis in channel_axes):
        raise RuntimeError(f"the batch must have 1 or 3 channels on one of the axes {channel_axes}, but is {shapes[0]}")
    return columns[0], columns[1].astype(np.float32)


def _beta(gammas: Iterator[float]) -> float:
    first, second = next(gammas), next(gammas)
    return first / (first + second) if first else 0.0


class MixUpBatch(ImageTensorOperation):
    """λ · batch + (1 − λ) · the shuffled batch, for images and labels, with one λ from Beta(alpha, alpha)."""

    is_random = True

    @checked
    def __init__(self, alpha: Positive = 1.0) -> None:
        self.alpha = alpha

    def apply(self, *columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        images, labels = _batch(columns, 1, 3)
        draws = self.draws()
        share, partners = _beta(draws.gammas(self.alpha)), draws.shuffle(list(range(len(images))))
        rows = images.reshape(len(images), -1)
        mixed = opencv.blend(rows, rows[partners], share).reshape(images.shape)
        return mixed, share * labels + (1 - share) * labels[partners]


class CutMixBatch(ImageTensorOperation):
    """With probability `prob`, an image gets a window of another, and its label that share of the other's."""

    is_random = True

    @checked
    def __init__(self, image_batch_format: ImageBatchFormat, alpha: Positive = 1.0, prob: Probability = 1.0) -> None:
        self.image_batch_format, self.alpha, self.prob = image_batch_format, alpha, prob

    @staticmethod
    def _span(middle: int, extent: int, share: float) -> slice:
        reach = int(extent * share) // 2
        start, stop = np.clip([middle - reach, middle + reach], 0, extent - 1)
        return slice(start, max(stop, start + 1))

    def apply(self, *columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        axis = 1 if self.image_batch_format == ImageBatchFormat.NCHW else 3
        images, labels = _batch(columns, axis)
        mixed_images, mixed_labels = images.copy(), labels.copy()
        sources, targets = np.moveaxis(images, axis, 3), np.moveaxis(mixed_images, axis, 3)
        draws, (height, width) = self.draws(), sources.shape[1:3]
        gammas = draws.gammas(self.alpha)
        for own, partner in enumerate(draws.shuffle(list(range(len(images))))):
            side = 1 - _beta(gammas)  # the paper takes its root; MindSpore did not
            if draws.random() < self.prob:
                x, y = draws.randint(0, width), draws.randint(0, height)
                window = self._span(y, height, side), self._span(x, width, side)
                patch = targets[own][window] = sources[partner][window]
                mixed_labels[own] += patch.size / sources[own].size * (labels[partner] - labels[own])
        return mixed_images, mixed_labels


class MixUp(PyTensorOperation):
    """Mixes each image and label with the next in the batch, or without `is_single` with the last result."""

    is_random = True

    @checked
    def __init__(self, batch_size: Length, alpha: Positive, is_single: bool = True) -> None:
        self.batch_size, self.alpha, self.is_single = batch_size, alpha, is_single
        self._last: tuple[np.ndarray, ...] = ()

    def apply(self, images: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, ...]:
        if (array_of(images, 4).shape[0], labels.shape[:1], labels.ndim) != (self.batch_size, (self.batch_size,), 2):
            found = f"{images.shape} and {labels.shape}"
            raise ValueError(f"MixUp takes {self.batch_size} images and their one-hot labels, but got {found}")
        batch, shares = (images, labels), np.random.beta(self.alpha, self.alpha, self.batch_size)
        others = [np.roll(column, -1, axis=0) for column in batch] if self.is_single else self._last or batch
        mixed = tuple((shares * own.T + (1 - shares) * other.T).T for own, other in zip(batch, others))
        self._last = () if self.is_single else tuple(column.copy() for column in mixed)
        return mixed
