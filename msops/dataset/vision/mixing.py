"""Transforms that blank out parts of an image, or mix the images of a batch."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Literal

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

    @checked
    def __init__(self, length: Length, num_patches: Length = 1, is_hwc: bool = True) -> None:
        self.length, self.num_patches, self.is_hwc = length, num_patches, is_hwc

    def apply(self, image: np.ndarray) -> np.ndarray:
        result = image.copy()
        pixels = np.moveaxis(result, 0, -1) if not self.is_hwc else result
        if image.ndim != 3 or self.length > min(pixels.shape[:2]):
            layout = "(H, W, C)" if self.is_hwc else "(C, H, W)"
            raise RuntimeError(f"CutOut needs {layout} with sides of at least {self.length}, but got {image.shape}")
        for _ in range(self.num_patches):
            top, left = self.rng.integers(-self.length, pixels.shape[:2], endpoint=True)
            pixels[span(top, top + self.length), span(left, left + self.length)] = 0
        return result


class RandomErasing(PyTensorOperation):
    """With probability `prob`, fills a random window of a (C, H, W) array; "random" fills it from N(0, 1)."""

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
        rng, (channels, rows, columns) = self.rng, array_of(image, 3).shape
        if rng.random() >= self.prob:
            return image
        for _ in range(self.max_attempts):
            area, aspect = rows * columns * rng.uniform(*self.scale), rng.uniform(*self.ratio)
            width = round(math.sqrt(area * aspect))
            height = round(width / aspect)
            if height < rows and width < columns:
                top, left = random_corner(rng, (rows, columns), (height, width))
                is_noise = self.value == "random"
                fill = rng.normal(size=(channels, height, width)) if is_noise else np.reshape(self.value, (-1, 1, 1))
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


class MixUpBatch(ImageTensorOperation):
    """λ · batch + (1 − λ) · the shuffled batch, for images and labels, with one λ from Beta(alpha, alpha)."""

    @checked
    def __init__(self, alpha: Positive = 1.0) -> None:
        self.alpha = alpha

    def apply(self, *columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        images, labels = _batch(columns, 1, 3)
        share, partners = self.rng.beta(self.alpha, self.alpha), self.rng.permutation(len(images))
        rows = images.reshape(len(images), -1)
        mixed = opencv.blend(rows, rows[partners], share).reshape(images.shape)
        return mixed, share * labels + (1 - share) * labels[partners]


class CutMixBatch(ImageTensorOperation):
    """With probability `prob`, an image gets a window of another, and its label that share of the other's."""

    @checked
    def __init__(self, image_batch_format: ImageBatchFormat, alpha: Positive = 1.0, prob: Probability = 1.0) -> None:
        self.image_batch_format, self.alpha, self.prob = image_batch_format, alpha, prob

    def _span(self, extent: int, share: float) -> slice:
        middle, reach = self.rng.integers(extent + 1), int(extent * share) // 2
        start, stop = np.clip([middle - reach, middle + reach], 0, extent - 1)
        return slice(start, max(stop, start + 1))

    def apply(self, *columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        axis = 1 if self.image_batch_format == ImageBatchFormat.NCHW else 3
        images, labels = _batch(columns, axis)
        mixed_images, mixed_labels = images.copy(), labels.copy()
        sources, targets = np.moveaxis(images, axis, 3), np.moveaxis(mixed_images, axis, 3)
        for own, partner in enumerate(self.rng.permutation(len(images))):
            if self.rng.random() < self.prob:
                side = 1 - self.rng.beta(self.alpha, self.alpha)  # the paper takes its root; MindSpore did not
                window = tuple(self._span(extent, side) for extent in sources.shape[1:3])
                patch = targets[own][window] = sources[partner][window]
                mixed_labels[own] += patch.size / sources[own].size * (labels[partner] - labels[own])
        return mixed_images, mixed_labels


class MixUp(PyTensorOperation):
    """Mixes each image and label with the next in the batch, or without `is_single` with the last result."""

    @checked
    def __init__(self, batch_size: Length, alpha: Positive, is_single: bool = True) -> None:
        self.batch_size, self.alpha, self.is_single = batch_size, alpha, is_single
        self._last: tuple[np.ndarray, ...] = ()

    def parts(self) -> Sequence[Any]:
        """A plain function among the parts keeps the batches in order, which `_last` needs."""
        return () if self.is_single else [self.apply]

    def apply(self, images: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, ...]:
        if (array_of(images, 4).shape[0], labels.shape[:1], labels.ndim) != (self.batch_size, (self.batch_size,), 2):
            found = f"{images.shape} and {labels.shape}"
            raise ValueError(f"MixUp takes {self.batch_size} images and their one-hot labels, but got {found}")
        batch, shares = (images, labels), self.rng.beta(self.alpha, self.alpha, self.batch_size)
        others = [np.roll(column, -1, axis=0) for column in batch] if self.is_single else self._last or batch
        mixed = tuple((shares * own.T + (1 - shares) * other.T).T for own, other in zip(batch, others))
        self._last = () if self.is_single else tuple(column.copy() for column in mixed)
        return mixed
