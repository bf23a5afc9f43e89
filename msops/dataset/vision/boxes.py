"""Transforms of an image and its boxes, which are rows of (x, y, width, height, ...)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...core.checks import Probability, checked
from ..transforms.base import Transform, run_in_turn
from . import geometry, opencv
from .base import ImageTensorOperation
from .scene import Geometric, Scene
from .utils import Inter, get_image_size

__all__ = [
    "BoundingBoxAugment",
    "RandomCropWithBBox",
    "RandomHorizontalFlipWithBBox",
    "RandomResizeWithBBox",
    "RandomResizedCropWithBBox",
    "RandomVerticalFlipWithBBox",
    "ResizeWithBBox",
]


def _image_and_boxes(columns: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    if len(columns) != 2 or columns[1].ndim != 2 or columns[1].shape[1] < 4:
        shapes = [column.shape for column in columns]
        raise RuntimeError(f"this takes an image, and boxes of shape (N, 4 or more), but got the shapes {shapes}")
    image, boxes = columns
    height, width = get_image_size(image)
    is_outside = (boxes[:, :2] <= -1) | (boxes[:, :2] + boxes[:, 2:4] > (width, height))
    if is_outside.any():
        box = boxes[is_outside.any(axis=1)][0, :4].tolist()
        raise RuntimeError(f"the box (x, y, width, height) = {box} leaves the image, {width} wide and {height} high")
    return image, boxes


class WithBoxes(Geometric):
    """Put before a geometric transform among a class's bases, this makes the boxes follow the image."""

    keeps_pictures = False

    def apply(self, *columns: np.ndarray) -> tuple[Any, ...]:
        image, boxes = _image_and_boxes(columns)
        scene = Scene([image], boxes)
        self.move(scene)
        return scene.images[0], scene.boxes


class ResizeWithBBox(WithBoxes, geometry.Resize):
    """`Resize`, of the boxes too."""


class RandomResizeWithBBox(WithBoxes, geometry.RandomResize):
    """`RandomResize`, of the boxes too."""


class RandomCropWithBBox(WithBoxes, geometry.RandomCrop):
    """`RandomCrop`, which cuts the boxes and drops those outside."""


class RandomResizedCropWithBBox(WithBoxes, geometry.RandomResizedCrop):
    """`RandomResizedCrop`, which cuts the boxes and drops those outside."""


class RandomHorizontalFlipWithBBox(WithBoxes, geometry.RandomHorizontalFlip):
    """`RandomHorizontalFlip`, of the boxes too."""


class RandomVerticalFlipWithBBox(WithBoxes, geometry.RandomVerticalFlip):
    """`RandomVerticalFlip`, of the boxes too."""


class BoundingBoxAugment(ImageTensorOperation):
    """Transforms the inside of each box with probability `ratio`."""

    is_random = True

    @checked
    def __init__(self, transform: Transform, ratio: Probability = 0.3) -> None:
        self.transform, self.ratio = transform, ratio

    def parts(self) -> Sequence[Callable[..., Any]]:
        return [self.transform]

    def replace_parts(self, parts: list[Callable[..., Any]]) -> None:
        [self.transform] = parts  # type: ignore[assignment]

    def apply(self, *columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        image, boxes = _image_and_boxes(columns)
        image, own = image.copy(), self.running()
        for left, top, width, height in boxes[:, :4].astype(int).tolist():
            if own.draws().uniform(0, 1) < self.ratio and width and height:
                inside = opencv.crop(image, top, left, height, width)
                [changed] = run_in_turn([own.transform], [inside])
                inside[...] = opencv.resize(np.asarray(changed), (height, width), Inter.LINEAR)
        return image, boxes
