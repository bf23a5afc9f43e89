"""Images and their boxes, moved as one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from .base import EitherKind, backend
from .utils import Border, Image, Inter, get_image_size, is_pil


class Scene:
    """Images, such as a photograph and its mask, and rows of (x, y, width, height, ...) that follow them."""

    def __init__(self, images: Sequence[Image], boxes: np.ndarray | None = None) -> None:
        self.images = list(images)
        self.boxes = None if boxes is None else boxes.astype(np.float32)

    @property
    def size(self) -> list[int]:
        first, *others = map(get_image_size, self.images)
        if any(other != first for other in others):
            raise RuntimeError(f"images that are cropped alike must be of one size, but got {[first, *others]}")
        return first

    def each(self, operation: str, *arguments: Any) -> None:
        self.images = [getattr(backend(image), operation)(image, *arguments) for image in self.images]

    def require_room(self, size: Sequence[int]) -> None:
        if size[0] > self.size[0] or size[1] > self.size[1]:
            error = ValueError if is_pil(self.images[0]) else RuntimeError
            raise error(f"a crop of {list(size)} is larger than the image, which is {self.size}")

    def pad(self, padding: Sequence[int], fill_value: Any, padding_mode: Border) -> None:
        if any(padding):
            self.each("pad", padding, fill_value, padding_mode)
        if self.boxes is not None:
            self.boxes[:, :2] += padding[:2]

    def crop(self, top: int, left: int, height: int, width: int) -> None:
        """Boxes are cut to the window, and those outside it are dropped."""
        self.each("crop", top, left, height, width)
        if self.boxes is not None:
            extent = np.array([width, height], np.float32)
            starts = self.boxes[:, :2] - np.array([left, top], np.float32)
            ends = starts + self.boxes[:, 2:4]
            is_kept = ((starts <= extent) & (ends >= 0)).all(axis=1)
            starts, ends = starts.clip(0, extent), ends.clip(0, extent)
            self.boxes = np.hstack([starts, ends - starts, self.boxes[:, 4:]])[is_kept]

    def resize(self, size: Any, interpolation: Inter) -> None:
        before = get_image_size(self.images[0])
        self.each("resize", size, interpolation)
        if self.boxes is not None:
            self.boxes[:, :4] *= np.tile(np.divide(self.size, before)[::-1], 2).astype(np.float32)

    def flip(self, horizontally: bool) -> None:
        self.each("horizontal_flip" if horizontally else "vertical_flip")
        if self.boxes is not None:
            start, extent = (0, self.size[1]) if horizontally else (1, self.size[0])
            self.boxes[:, start] = extent - self.boxes[:, start] - self.boxes[:, start + 2]


class Geometric(EitherKind):
    """A transform that treats all its columns alike. A subclass defines `move`."""

    def move(self, scene: Scene) -> None:
        raise NotImplementedError

    def apply(self, *images: Image) -> Any:
        scene = Scene(images)
        self.move(scene)
        return scene.images[0] if len(images) == 1 else tuple(scene.images)
