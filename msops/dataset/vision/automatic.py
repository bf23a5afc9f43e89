"""Augmentations that pick their own operations: AutoAugment, RandAugment and TrivialAugment."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import numpy as np

from ...core.checks import Must, NonNegativeInt, checked
from ...core.random.engines import Engine
from ...core.settings import differences
from . import opencv
from .arguments import Fill, colour
from .base import ImageTensorOperation
from .utils import AutoAugmentPolicy, Inter

__all__ = ["AutoAugment", "RandAugment", "TrivialAugmentWide"]

Bins = Annotated[int, Must("2 or more", lambda n: n >= 2)]

_QUALITIES = {"Brightness": "brightness", "Color": "saturation", "Contrast": "contrast", "Sharpness": "sharpness"}
_MOVES = ("ShearX", "ShearY", "TranslateX", "TranslateY")
_WITHOUT_STRENGTH = ("Identity", "AutoContrast", "Equalize")
_OPERATIONS = sorted((*_WITHOUT_STRENGTH, *_MOVES, "Rotate", *_QUALITIES, "Posterize", "Solarize"))

# From Cubuk et al., 2019. A policy is 25 pairs of steps; a step is an operation, its probability in tenths, and its
# magnitude from 0 to 9.
_POLICIES = {
    AutoAugmentPolicy.IMAGENET: """
        Posterize:4:8+Rotate:6:9 Solarize:6:5+AutoContrast:6 Equalize:8+Equalize:6 Posterize:6:7+Posterize:6:6
        Equalize:4+Solarize:2:4 Equalize:4+Rotate:8:8 Solarize:6:3+Equalize:6 Posterize:8:5+Equalize:10
        Rotate:2:3+Solarize:6:8 Equalize:6+Posterize:4:6 Rotate:8:8+Color:4:0 Rotate:4:9+Equalize:6
        Equalize:0+Equalize:8 Invert:6+Equalize:10 Color:6:4+Contrast:10:8 Rotate:8:8+Color:10:2 Color:8:8+Solarize:8:7
        Sharpness:4:7+Invert:6 ShearX:6:5+Equalize:10 Color:4:0+Equalize:6 Equalize:4+Solarize:2:4
        Solarize:6:5+AutoContrast:6 Invert:6+Equalize:10 Color:6:4+Contrast:10:8 Equalize:8+Equalize:6
    """,
    AutoAugmentPolicy.CIFAR10: """
        Invert:1+Contrast:2:6 Rotate:7:2+TranslateX:3:9 Sharpness:8:1+Sharpness:9:3 ShearY:5:8+TranslateY:7:9
        AutoContrast:5+Equalize:9 ShearY:2:7+Posterize:3:7 Color:4:3+Brightness:6:7 Sharpness:3:9+Brightness:7:9
        Equalize:6+Equalize:5 Contrast:6:7+Sharpness:6:5 Color:7:7+TranslateX:5:8 Equalize:3+AutoContrast:4
        TranslateY:4:3+Sharpness:2:6 Brightness:9:6+Color:2:8 Solarize:5:2+Invert:0 Equalize:2+AutoContrast:6
        Equalize:2+Equalize:6 Color:9:9+Equalize:6 AutoContrast:8+Solarize:2:8 Brightness:1:3+Color:7:0
        Solarize:4:5+AutoContrast:9 TranslateY:9:9+TranslateY:7:9 AutoContrast:9+Solarize:8:3 Equalize:8+Invert:1
        TranslateY:7:9+AutoContrast:9
    """,
    AutoAugmentPolicy.SVHN: """
        ShearX:9:4+Invert:2 ShearY:9:8+Invert:7 Equalize:6+Solarize:6:6 Invert:9+Equalize:6 Equalize:6+Rotate:9:3
        ShearX:9:4+AutoContrast:8 ShearY:9:8+Invert:4 ShearY:9:5+Solarize:2:6 Invert:9+AutoContrast:8
        Equalize:6+Rotate:9:3 ShearX:9:4+Solarize:3:3 ShearY:8:8+Invert:7 Equalize:9+TranslateY:6:6 Invert:9+Equalize:6
        Contrast:3:3+Rotate:8:4 Invert:8+TranslateY:0:2 ShearY:7:6+Solarize:4:8 Invert:6+Rotate:8:4
        ShearY:3:7+TranslateX:9:3 ShearX:1:6+Invert:6 Solarize:7:2+TranslateY:6:7 ShearY:8:4+Invert:8
        ShearX:7:9+TranslateY:8:3 ShearY:8:5+AutoContrast:7 ShearX:7:2+Invert:1
    """,
}


class Automatic(ImageTensorOperation):
    """Runs the `steps` that a subclass draws. The attributes below are the effects at full strength."""

    is_random = True

    shear, degrees, enhancement, bits_lost, threshold = 0.3, 30, 0.9, 4, 255

    @checked
    def __init__(self, interpolation: Inter, fill_value: Fill) -> None:
        self.interpolation, self.fill_value = interpolation, colour(fill_value)

    def steps(self, draws: Engine) -> Iterator[tuple[str, float]]:
        """Operations, and their strengths from -1 to 1."""
        raise NotImplementedError

    def reach(self, extent: int) -> float:
        return extent * 150 / 331

    def apply(self, image: np.ndarray) -> np.ndarray:
        image = opencv.with_channels(image, 3)
        for operation, strength in self.steps(self.draws()):
            image = self._changed(image, operation, strength)
        return image

    def _changed(self, image: np.ndarray, operation: str, amount: float) -> np.ndarray:
        if operation in _QUALITIES:
            return getattr(opencv, f"adjust_{_QUALITIES[operation]}")(image, 1 + amount * self.enhancement)
        if operation in _MOVES:
            shift, shear, axis = [0, 0], [0.0, 0.0], "XY".index(operation[-1])
            if operation.startswith("Shear"):
                shear[axis] = math.degrees(amount * self.shear)
            else:
                extent = image.shape[1 - axis]
                shift[axis] = int(amount * self.reach(extent)) * (extent if differences.SHIFTS_BLANK_THE_IMAGE else 1)
            return opencv.affine(image, 0, shift, 1, shear, self.interpolation, self.fill_value)
        match operation:
            case "Rotate":
                return opencv.rotate(image, amount * self.degrees, self.interpolation, False, None, self.fill_value)
            case "Posterize":
                return opencv.posterize(image, 8 - round(abs(amount) * self.bits_lost))
            case "Solarize":
                return opencv.solarize(image, math.ceil(round(self.threshold * (1 - abs(amount)), 4)), 255)
            case "AutoContrast":
                return opencv.auto_contrast(image, 0, ())
            case "Equalize":
                return opencv.equalize(image)
        return opencv.invert_color(image) if operation == "Invert" else image


class AutoAugment(Automatic):
    """One of the pairs of steps that were learnt on a data set."""

    threshold = 256

    @checked
    def __init__(
        self,
        policy: AutoAugmentPolicy = AutoAugmentPolicy.IMAGENET,
        interpolation: Inter = Inter.NEAREST,
        fill_value: Fill = 0,
    ) -> None:
        super().__init__(interpolation, fill_value)
        self.pairs = [[step.split(":") for step in pair.split("+")] for pair in _POLICIES[policy].split()]

    def steps(self, draws: Engine) -> Iterator[tuple[str, float]]:
        pair = self.pairs[draws.below(len(self.pairs))]
        chances, signs = [draws.uniform(0, 1) for _ in pair], [2 * draws.below(2) - 1 for _ in pair]
        for (operation, tenths, *magnitude), chance, sign in zip(pair, chances, signs):
            if chance < int(tenths) / 10:
                yield operation, sign * int(magnitude[0]) / 9 if magnitude else 0


def _pick(draws: Engine, options: Sequence[Any]) -> Any:
    """MindSpore drew one number too many and wrapped it around, which doubles the chance of the first option."""
    return options[draws.randint(0, len(options)) % len(options)]


class RandAugment(Automatic):
    """`num_ops` random operations, all at one magnitude."""

    @checked
    def __init__(
        self,
        num_ops: NonNegativeInt = 2,
        magnitude: NonNegativeInt = 9,
        num_magnitude_bins: Bins = 31,
        interpolation: Inter = Inter.NEAREST,
        fill_value: Fill = 0,
    ) -> None:
        if magnitude >= num_magnitude_bins:
            raise ValueError(
                f"'magnitude' must be below 'num_magnitude_bins', {num_magnitude_bins}, but is {magnitude}"
            )
        super().__init__(interpolation, fill_value)
        self.num_ops, self.strength = num_ops, magnitude / (num_magnitude_bins - 1)

    def steps(self, draws: Engine) -> Iterator[tuple[str, float]]:
        for _ in range(self.num_ops):
            yield _pick(draws, _OPERATIONS), self.strength * _pick(draws, (1, -1))


class TrivialAugmentWide(Automatic):
    """One random operation, at a random magnitude from a wide range."""

    shear, degrees, enhancement, bits_lost = 0.99, 135, 0.99, 6

    @checked
    def __init__(
        self, num_magnitude_bins: Bins = 31, interpolation: Inter = Inter.NEAREST, fill_value: Fill = 0
    ) -> None:
        super().__init__(interpolation, fill_value)
        self.bins = num_magnitude_bins

    def reach(self, extent: int) -> float:
        return 32

    def steps(self, draws: Engine) -> Iterator[tuple[str, float]]:
        operation = _pick(draws, _OPERATIONS)
        level = 0 if operation in _WITHOUT_STRENGTH else _pick(draws, range(self.bins))
        yield operation, level / (self.bins - 1) * _pick(draws, (1, -1))
