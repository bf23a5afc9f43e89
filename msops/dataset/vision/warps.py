"""Transforms that turn, shear or tilt an image. Angles are in degrees."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.checks import Positive, Probability, checked, requirement
from . import pillow
from .arguments import Angles, Centre, Fill, Number, Scales, Shears, Shift, colour, interval, pair, several
from .base import EitherKind, ImageTensorOperation, PicturesOnly, backend
from .utils import Image, Inter, Picture, get_image_size, is_pil

__all__ = ["Affine", "Perspective", "RandomAffine", "RandomPerspective", "RandomRotation", "Rotate"]


class Rotate(ImageTensorOperation):
    """Turns anticlockwise about `center`, which is (x, y). With `expand`, the image grows to hold all of itself."""

    @checked
    def __init__(
        self,
        degrees: Number,
        resample: Inter = Inter.NEAREST,
        expand: bool = False,
        center: Centre = None,
        fill_value: Fill = 0,
    ) -> None:
        self.degrees, self.resample, self.expand, self.fill_value = degrees, resample, expand, colour(fill_value)
        self.center = requirement(tuple[float, ...] | None).enforce("center", center)

    def angle(self, image: Image) -> float:
        return self.degrees

    def apply(self, image: Image) -> Image:
        angle = self.angle(image)
        return backend(image).rotate(image, angle, self.resample, self.expand, self.center, self.fill_value)


class RandomRotation(Rotate, EitherKind):
    """`Rotate`, by a uniform angle."""

    is_random = True

    @checked
    def __init__(
        self,
        degrees: Angles,
        resample: Inter = Inter.NEAREST,
        expand: bool = False,
        center: Centre = None,
        fill_value: Fill = 0,
    ) -> None:
        super().__init__(0, resample, expand, center, fill_value)
        self.angles = interval("degrees", degrees)

    def angle(self, image: Image) -> float:
        return self.draws(image).uniform(*self.angles)


class Affine(ImageTensorOperation):
    """Shears, turns clockwise, scales, and shifts by the shares `translate` of the width and height."""

    @checked
    def __init__(
        self,
        degrees: Number,
        translate: Sequence[Shift],
        scale: Positive,
        shear: Number | Sequence[Number],
        resample: Inter = Inter.NEAREST,
        fill_value: Fill = 0,
    ) -> None:
        self.degrees, self.translate, self.scale = degrees, pair("translate", translate), scale
        self.shear = pair("shear", shear) if isinstance(shear, (list, tuple)) else (shear, 0)
        self.resample, self.fill_value = resample, colour(fill_value)

    def apply(self, image: np.ndarray) -> np.ndarray:
        shift = np.multiply(self.translate, get_image_size(image)[::-1])
        return backend(image).affine(image, self.degrees, shift, self.scale, self.shear, self.resample, self.fill_value)


class RandomAffine(EitherKind):
    """`Affine`, with uniform parameters. `shear` is a range for x, and perhaps one for y.

    So is `translate` for an array. For a Pillow image, it is the largest shift along x and along y.
    """

    is_random = True

    @checked
    def __init__(
        self,
        degrees: Angles,
        translate: Sequence[Shift] | None = None,
        scale: Scales | None = None,
        shear: Shears | None = None,
        resample: Inter = Inter.NEAREST,
        fill_value: Fill = 0,
    ) -> None:
        self.degrees, self.scale = interval("degrees", degrees), pair("scale", 1 if scale is None else scale)
        self.translate = self._two_ranges("translate", translate)
        self.shear = self._two_ranges("shear", shear)
        self.resample, self.fill_value = resample, self.fill(fill_value)
        # Which of the six parameters `py_transforms` drew. Every other kind drew them all, used or not.
        has_y_shear = isinstance(shear, (list, tuple))
        self._is_given = [True, *[translate is not None] * 2, scale is not None, shear is not None, has_y_shear]

    @staticmethod
    def _two_ranges(name: str, value: Any) -> np.ndarray:
        ends = several(name, value, 2, 4) if isinstance(value, (list, tuple)) else interval(name, value or 0)
        return np.array([*ends, 0, 0][:4], float).reshape(2, 2)

    def apply(self, image: Image) -> Image:
        shares = np.outer(np.abs(self.translate[0]), [-1, 1]) if is_pil(image) else self.translate
        if (shares[:, 0] > shares[:, 1]).any():
            raise RuntimeError(f"for an array, 'translate' holds ranges (low, high), but got {shares.tolist()}")
        draws = self.draws(image)
        ranges = [self.degrees, *shares * np.reshape(get_image_size(image)[::-1], (2, 1)), self.scale, *self.shear]
        angle, x, y, scale, *shear = (
            draws.uniform(*ends) if is_given or not self.in_python else ends[0]
            for ends, is_given in zip(ranges, self._is_given)
        )
        return backend(image).affine(image, angle, (x, y), scale, shear, self.resample, self.fill_value)


class Perspective(EitherKind):
    """Takes four points (x, y) to four others."""

    @checked
    def __init__(
        self,
        start_points: Sequence[Sequence[int]],
        end_points: Sequence[Sequence[int]],
        interpolation: Inter = Inter.BILINEAR,
    ) -> None:
        self.start_points = [pair("start_points", point) for point in several("start_points", start_points, 4)]
        self.end_points = [pair("end_points", point) for point in several("end_points", end_points, 4)]
        self.interpolation = interpolation

    def apply(self, image: Image) -> Image:
        return backend(image).perspective(image, self.start_points, self.end_points, self.interpolation)


class RandomPerspective(PicturesOnly):
    """With probability `prob`, moves each corner inwards by up to `distortion_scale` of the way to the middle."""

    is_random = True

    @checked
    def __init__(
        self, distortion_scale: Probability = 0.5, prob: Probability = 0.5, interpolation: Inter = Inter.BICUBIC
    ) -> None:
        self.distortion_scale, self.prob, self.interpolation = distortion_scale, prob, interpolation

    def apply(self, image: Picture) -> Picture:
        if random.random() >= self.prob:
            return image
        size, is_far = np.array(image.size), np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        reach, corners = (size / 2 * self.distortion_scale).astype(int), is_far * (size - 1)
        least = corners - is_far * reach
        moved = [[random.randint(low, low + span) for low, span in zip(row, reach.tolist())] for row in least.tolist()]
        return pillow.perspective(image, corners, moved, self.interpolation)
