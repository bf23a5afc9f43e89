"""Transforms that resize, crop, pad and flip. A size is (height, width), or one number."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from ...core.checks import NonNegativeInt, Probability, between, checked
from . import opencv, pillow
from .arguments import LARGEST, Byte, Fill, Length, Padding, Ratios, Scales, Size, pair
from .base import ImageTensorOperation, PicturesOnly
from .conversion import Decoding
from .decoding import decode
from .scene import Geometric, Scene
from .utils import Border, Inter, Picture, SliceMode, get_image_size, parse_padding

__all__ = [
    "CenterCrop",
    "Crop",
    "FiveCrop",
    "HorizontalFlip",
    "Pad",
    "PadToSize",
    "RandomCrop",
    "RandomCropDecodeResize",
    "RandomHorizontalFlip",
    "RandomResize",
    "RandomResizedCrop",
    "RandomVerticalFlip",
    "Resize",
    "ResizedCrop",
    "SlicePatches",
    "TenCrop",
    "VerticalFlip",
]

Offset = Annotated[int, between(0, LARGEST)]


class Resize(Geometric):
    """One number is the new length of the shorter side."""

    @checked
    def __init__(self, size: Size, interpolation: Inter = Inter.LINEAR) -> None:
        self.size = pair("size", size) if isinstance(size, (list, tuple)) else size
        self.interpolation = interpolation

    def move(self, scene: Scene) -> None:
        scene.resize(self.size, self.interpolation)


class RandomResize(Resize):
    """`Resize`, with a random interpolation."""

    is_random = True
    keeps_pictures = False

    def __init__(self, size: Size) -> None:
        super().__init__(size)

    def move(self, scene: Scene) -> None:
        scene.resize(self.size, (Inter.LINEAR, Inter.NEAREST, Inter.CUBIC, Inter.AREA)[self.draws().below(4)])


class Crop(Geometric):
    """The window whose top left corner is at `coordinates`, which are (y, x)."""

    keeps_pictures = False

    @checked
    def __init__(self, coordinates: Sequence[NonNegativeInt], size: Size) -> None:
        self.coordinates, self.size = pair("coordinates", coordinates), pair("size", size)

    def move(self, scene: Scene) -> None:
        scene.crop(*self.coordinates, *self.size)


class ResizedCrop(Resize):
    """A window, resized."""

    keeps_pictures = False

    @checked
    def __init__(
        self, top: Offset, left: Offset, height: Length, width: Length, size: Size, interpolation: Inter = Inter.LINEAR
    ) -> None:
        super().__init__(size, interpolation)
        self.window = top, left, height, width

    def move(self, scene: Scene) -> None:
        scene.crop(*self.window)
        super().move(scene)


class CenterCrop(Geometric):
    """The middle of the image. One that is too small is padded with black."""

    @checked
    def __init__(self, size: Size) -> None:
        self.size = pair("size", size)

    def move(self, scene: Scene) -> None:
        scene.each("center_crop", self.size)


class Pad(Geometric):
    """`padding` is (left, top, right, bottom), (left and top, right and bottom), or one number for all."""

    @checked
    def __init__(self, padding: Padding, fill_value: Fill = 0, padding_mode: Border = Border.CONSTANT) -> None:
        self.padding, self.fill_value, self.padding_mode = parse_padding(padding), self.fill(fill_value), padding_mode

    def move(self, scene: Scene) -> None:
        scene.pad(self.padding, self.fill_value, self.padding_mode)


class PadToSize(Pad):
    """Puts the image at `offset`, which is (y, x), or else in the middle."""

    keeps_pictures = False

    @checked
    def __init__(
        self,
        size: Size,
        offset: Offset | Sequence[Offset] | None = None,
        fill_value: Fill = 0,
        padding_mode: Border = Border.CONSTANT,
    ) -> None:
        super().__init__(0, fill_value, padding_mode)
        self.size, self.offset = pair("size", size), None if offset in (None, (), []) else pair("offset", offset)

    def move(self, scene: Scene) -> None:
        rows, columns = (wanted - own for wanted, own in zip(self.size, scene.size))
        top, left = self.offset or (rows // 2, columns // 2)
        padding = left, top, columns - left, rows - top
        if min(padding) < 0:
            raise RuntimeError(f"an image of {scene.size} at the offset {self.offset} does not fit in {self.size}")
        scene.pad(padding, self.fill_value, self.padding_mode)


class RandomCrop(Pad):
    """A random window of the padded image. With `pad_if_needed`, what is lacking is added on both sides."""

    is_random = True

    @checked
    def __init__(
        self,
        size: Size,
        padding: Padding | None = None,
        pad_if_needed: bool = False,
        fill_value: Fill = 0,
        padding_mode: Border = Border.CONSTANT,
    ) -> None:
        super().__init__(padding or 0, fill_value, padding_mode)
        self.size, self.pad_if_needed = pair("size", size), pad_if_needed

    def move(self, scene: Scene) -> None:
        super().move(scene)
        if self.pad_if_needed:
            rows, columns = (max(wanted - own, 0) for wanted, own in zip(self.size, scene.size))
            scene.pad((columns, rows, columns, rows), self.fill_value, self.padding_mode)
        scene.require_room(self.size)
        has_room = tuple(scene.size) != self.size  # without any, nothing was drawn
        corner = random_corner(self.draws(scene.images[0]), scene.size, self.size) if has_room else (0, 0)
        scene.crop(*corner, *self.size)


def random_corner(draws: Any, outer: Sequence[int], inner: Sequence[int]) -> tuple[int, int]:
    """The (top, left) of a window that lies within an image. Python drew the top first, and C++ the left."""
    axes = (0, 1) if draws is random else (1, 0)
    corner = {axis: draws.randint(0, outer[axis] - inner[axis]) for axis in axes}
    return corner[0], corner[1]


class RandomResizedCrop(Geometric):
    """A random window, resized. Its share of the area is uniform in `scale`, and its shape log-uniform in `ratio`."""

    is_random = True

    @checked
    def __init__(
        self,
        size: Size,
        scale: Scales = (0.08, 1.0),
        ratio: Ratios = (3 / 4, 4 / 3),
        interpolation: Inter = Inter.BILINEAR,
        max_attempts: Length = 10,
    ) -> None:
        self.size, self.scale, self.ratio = pair("size", size), pair("scale", scale), pair("ratio", ratio)
        self.interpolation, self.max_attempts = interpolation, max_attempts

    def _window(self, rows: int, columns: int, draws: Any) -> tuple[int, int, int, int]:
        narrowest, widest = self.ratio
        rounded: Any = round if draws is random else opencv.nearest
        for _ in range(self.max_attempts):
            area = rows * columns * draws.uniform(*self.scale)
            aspect = math.exp(draws.uniform(math.log(narrowest), math.log(widest)))
            width = rounded(math.sqrt(area * aspect))
            height = rounded(width / aspect)
            if draws is not random:
                height, width = max(height, 1), max(width, 1)
            if 0 < height <= rows and 0 < width <= columns:
                return *random_corner(draws, (rows, columns), (height, width)), height, width
        # No attempt fitted: take the largest window of an allowed shape, from the middle.
        height = max(min(rows, rounded(columns / narrowest)), 1)
        width = max(min(columns, rounded(rows * widest)), 1)
        return rounded((rows - height) / 2), rounded((columns - width) / 2), height, width

    def move(self, scene: Scene) -> None:
        rows, columns = scene.size
        scene.crop(*self._window(rows, columns, self.draws(scene.images[0])))
        scene.resize(self.size, self.interpolation)


class RandomCropDecodeResize(Decoding, RandomResizedCrop):
    """`Decode`, then `RandomResizedCrop`."""

    def apply(self, *contents: np.ndarray) -> Any:
        return super().apply(*map(decode, contents))


class HorizontalFlip(Geometric):
    """Exchanges left and right."""

    keeps_pictures = False

    def move(self, scene: Scene) -> None:
        scene.flip(horizontally=True)


class VerticalFlip(Geometric):
    """Exchanges top and bottom."""

    keeps_pictures = False

    def move(self, scene: Scene) -> None:
        scene.flip(horizontally=False)


class RandomFlip(Geometric):
    """Flips with probability `prob`."""

    is_random = True
    horizontally: bool

    @checked
    def __init__(self, prob: Probability = 0.5) -> None:
        self.prob = prob

    def move(self, scene: Scene) -> None:
        if self.draws(scene.images[0]).random() < self.prob:
            scene.flip(self.horizontally)


class RandomHorizontalFlip(RandomFlip):
    """Swaps left and right, with probability `prob`."""

    horizontally = True


class RandomVerticalFlip(RandomFlip):
    """Swaps top and bottom, with probability `prob`."""

    horizontally = False


class FiveCrop(PicturesOnly):
    """The four corners, row by row, and the middle."""

    @checked
    def __init__(self, size: Size) -> None:
        self.size = pair("size", size)

    def apply(self, image: Picture) -> tuple[Picture, ...]:
        Scene([image]).require_room(self.size)
        tops, lefts = (0, image.height - self.size[0]), (0, image.width - self.size[1])
        corners = [pillow.crop(image, top, left, *self.size) for top in tops for left in lefts]
        return *corners, pillow.center_crop(image, self.size)


class TenCrop(FiveCrop):
    """`FiveCrop` of the image, and of its mirror image."""

    @checked
    def __init__(self, size: Size, use_vertical_flip: bool = False) -> None:
        super().__init__(size)
        self.use_vertical_flip = use_vertical_flip

    def apply(self, image: Picture) -> tuple[Picture, ...]:
        flip = pillow.vertical_flip if self.use_vertical_flip else pillow.horizontal_flip
        return super().apply(image) + super().apply(flip(image))


class SlicePatches(ImageTensorOperation):
    """A grid of equal patches, row by row. A remainder at the bottom or right is padded or dropped."""

    @checked
    def __init__(
        self, num_height: Length = 1, num_width: Length = 1, slice_mode: SliceMode = SliceMode.PAD, fill_value: Byte = 0
    ) -> None:
        self.counts, self.slice_mode, self.fill_value = (num_height, num_width), slice_mode, fill_value

    def apply(self, image: np.ndarray) -> tuple[np.ndarray, ...]:
        size = get_image_size(image)
        if any(count > length for count, length in zip(self.counts, size)):
            raise RuntimeError(f"an image of {size} cannot be cut into {self.counts} patches")
        if self.slice_mode == SliceMode.PAD:
            widths = [(0, -length % count) for count, length in zip(self.counts, size)] + [(0, 0)]
            image = np.pad(image, widths[: image.ndim], constant_values=self.fill_value)
        height, width = (length // count for count, length in zip(self.counts, image.shape))
        return tuple(opencv.crop(image, y * height, x * width, height, width) for y, x in np.ndindex(self.counts))
