"""Transforms that change the pixels and leave them in place. A factor of 1 changes nothing."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np

from ...core.checks import Must, Probability, between, checked
from ..rows import listed
from . import opencv, pillow
from .arguments import (
    BitRange,
    Byte,
    ByteRange,
    Cutoff,
    Factor,
    Factors,
    Hue,
    HueJitter,
    Jitter,
    Length,
    Number,
    Thresholds,
    interval,
    pair,
)
from .base import EitherKind, ImageTensorOperation, PicturesOnly, Sometimes, backend
from .utils import Image, Picture

__all__ = [
    "AdjustBrightness",
    "AdjustContrast",
    "AdjustGamma",
    "AdjustHue",
    "AdjustSaturation",
    "AdjustSharpness",
    "AutoContrast",
    "Equalize",
    "GaussianBlur",
    "Grayscale",
    "Invert",
    "Posterize",
    "RandomAdjustSharpness",
    "RandomAutoContrast",
    "RandomColor",
    "RandomColorAdjust",
    "RandomEqualize",
    "RandomGrayscale",
    "RandomInvert",
    "RandomLighting",
    "RandomPosterize",
    "RandomSharpness",
    "RandomSolarize",
    "Solarize",
]

Odd = Annotated[Length, Must("odd", lambda n: n % 2 == 1)]

# The principal components of ImageNet's colours, as columns, times their eigenvalues in levels.
_COLOUR_AXES = np.array([[-0.5675, 0.7192, 0.4009], [-0.5808, -0.0045, -0.8140], [-0.5836, -0.6948, 0.4203]])
_COLOUR_SPREADS = 55.46, 4.794, 1.148


def adjusted(image: Image, quality: str, factor: float) -> Image:
    return getattr(backend(image), f"adjust_{quality}")(image, factor)


class Adjustment(EitherKind):
    """Changes one `quality` of an image by `factor`."""

    quality: str
    factor: float

    def apply(self, image: Image) -> Image:
        return adjusted(image, self.quality, self.factor)


class AdjustBrightness(Adjustment):
    """A factor of 0 gives black."""

    @checked
    def __init__(self, brightness_factor: Factor) -> None:
        self.quality, self.factor = "brightness", brightness_factor


class AdjustContrast(Adjustment):
    """A factor of 0 gives the mean grey."""

    @checked
    def __init__(self, contrast_factor: Factor) -> None:
        self.quality, self.factor = "contrast", contrast_factor


class AdjustSaturation(Adjustment):
    """A factor of 0 gives each pixel's grey."""

    @checked
    def __init__(self, saturation_factor: Factor) -> None:
        self.quality, self.factor = "saturation", saturation_factor


class AdjustSharpness(Adjustment):
    """A factor of 0 gives a 3×3 blur."""

    keeps_pictures = False

    @checked
    def __init__(self, sharpness_factor: Factor) -> None:
        self.quality, self.factor = "sharpness", sharpness_factor


class AdjustHue(Adjustment):
    """Turns the hue by this share of the colour wheel."""

    @checked
    def __init__(self, hue_factor: Hue) -> None:
        self.quality, self.factor = "hue", hue_factor


class RandomAdjustSharpness(Sometimes, AdjustSharpness):  # type: ignore[misc]
    """`AdjustSharpness`, with probability `prob`."""

    @checked
    def __init__(self, degree: Factor, prob: Probability = 0.5) -> None:
        AdjustSharpness.__init__(self, degree)
        self.prob = prob


class RandomAdjustment(EitherKind):
    """Changes one `quality` by a factor that is uniform in `degrees`."""

    is_random = True
    quality: str

    @checked
    def __init__(self, degrees: Factors = (0.1, 1.9)) -> None:
        self.degrees = pair("degrees", degrees)

    def apply(self, image: Image) -> Image:
        return adjusted(image, self.quality, self.draws(image).uniform(*self.degrees))


class RandomColor(RandomAdjustment):
    """Changes the saturation by a factor that is uniform in `degrees`."""

    quality = "saturation"


class RandomSharpness(RandomAdjustment):
    """Changes the sharpness by a factor that is uniform in `degrees`."""

    quality = "sharpness"


class RandomColorAdjust(EitherKind):
    """Four adjustments in a random order. Each has a range of factors, or the largest change."""

    is_random = True

    @checked
    def __init__(
        self,
        brightness: Jitter = (1, 1),
        contrast: Jitter = (1, 1),
        saturation: Jitter = (1, 1),
        hue: HueJitter = (0, 0),
    ) -> None:
        jitters = {"brightness": brightness, "contrast": contrast, "saturation": saturation}
        self.ranges = {name: interval(name, jitter, middle=1, least=0) for name, jitter in jitters.items()}
        self.ranges["hue"] = interval("hue", hue)

    def apply(self, image: Image) -> Image:
        draws, qualities = self.draws(image), list(self.ranges)
        # Python drew every factor before the order, and C++ only those in use after it.
        factors = {name: draws.uniform(*self.ranges[name]) for name in qualities} if draws is random else {}
        draws.shuffle(qualities)
        for quality in qualities:
            is_idle = self.ranges[quality] == ((0, 0) if quality == "hue" else (1, 1))
            # A Pillow image went to HSV and back even for no change of hue, and that rounds it.
            if not is_idle or (quality == "hue" and factors):
                image = adjusted(image, quality, factors[quality] if factors else draws.uniform(*self.ranges[quality]))
        return image


class AdjustGamma(EitherKind):
    """255 · gain · (level / 255) ** gamma."""

    @checked
    def __init__(self, gamma: Factor, gain: Number = 1) -> None:
        self.gamma, self.gain = gamma, gain

    def apply(self, image: Image) -> Image:
        if isinstance(image, np.ndarray) and image.ndim > 3:
            return self.apply(image.reshape(-1, *image.shape[-2:])).reshape(image.shape)
        return backend(image).adjust_gamma(image, self.gamma, self.gain)


class AutoContrast(EitherKind):
    """Stretches each channel to the full range, without the levels in `ignore` and `cutoff` percent at each end."""

    @checked
    def __init__(self, cutoff: Cutoff = 0.0, ignore: Byte | Sequence[Byte] | None = None) -> None:
        self.cutoff, self.ignore = cutoff, listed(ignore)

    def apply(self, image: Image) -> Image:
        return backend(image).auto_contrast(image, self.cutoff, self.ignore)


class RandomAutoContrast(Sometimes, AutoContrast):  # type: ignore[misc]
    """`AutoContrast`, with probability `prob`."""

    keeps_pictures = False

    @checked
    def __init__(
        self, cutoff: Cutoff = 0.0, ignore: Byte | Sequence[Byte] | None = None, prob: Probability = 0.5
    ) -> None:
        AutoContrast.__init__(self, cutoff, ignore)
        self.prob = prob


class Equalize(EitherKind):
    """Flattens the histogram of each channel."""

    def apply(self, image: Image) -> Image:
        return backend(image).equalize(image)


class RandomEqualize(Sometimes, Equalize):
    """`Equalize`, with probability `prob`."""

    keeps_pictures = False


class Invert(EitherKind):
    """255 − level."""

    def apply(self, image: Image) -> Image:
        return backend(image).invert_color(image)


class RandomInvert(Sometimes, Invert):
    """`Invert`, with probability `prob`."""

    keeps_pictures = False


class Posterize(ImageTensorOperation):
    """Keeps the highest `bits` of each level."""

    @checked
    def __init__(self, bits: Annotated[int, between(0, 8)]) -> None:
        self.bits = bits

    def apply(self, image: np.ndarray) -> np.ndarray:
        return backend(image).posterize(image, self.bits)


class RandomPosterize(ImageTensorOperation):
    """`Posterize`, with a number of bits from this range, ends included."""

    is_random = True

    @checked
    def __init__(self, bits: BitRange | None = (8, 8)) -> None:
        self.bits = pair("bits", 8 if bits is None else bits)

    def apply(self, image: np.ndarray) -> np.ndarray:
        return backend(image).posterize(image, self.draws().randint(*self.bits))


class Solarize(ImageTensorOperation):
    """Inverts the levels in a range, or from one level up."""

    @checked
    def __init__(self, threshold: Thresholds) -> None:
        self.threshold = pair("threshold", threshold)

    def apply(self, image: np.ndarray) -> np.ndarray:
        return opencv.solarize(image, *self.threshold)


class RandomSolarize(ImageTensorOperation):
    """`Solarize`, between two random levels of this range."""

    is_random = True

    @checked
    def __init__(self, threshold: ByteRange = (0, 255)) -> None:
        self.threshold = threshold

    def apply(self, image: np.ndarray) -> np.ndarray:
        draws = self.draws()
        return opencv.solarize(image, *sorted(draws.randint(*self.threshold) for _ in range(2)))


class RandomLighting(EitherKind):
    """AlexNet's noise: adds the principal colours, with weights from N(0, alpha²)."""

    is_random = True

    @checked
    def __init__(self, alpha: Factor = 0.05) -> None:
        self.alpha = alpha

    def apply(self, image: Image) -> Image:
        draws = self.draws(image)
        noise = np.random.normal(size=3) if draws is random else np.array([draws.normal() for _ in range(3)])
        return backend(image).add_light(image, _COLOUR_AXES @ (self.alpha * noise * _COLOUR_SPREADS))


class Grayscale(PicturesOnly):
    """A Pillow image in shades of grey, with one channel or three equal ones."""

    @checked
    def __init__(self, num_output_channels: Literal[1, 3] = 1) -> None:
        self.num_output_channels = num_output_channels

    def apply(self, image: Picture) -> Picture:
        return pillow.grayscale(image, self.num_output_channels)


class RandomGrayscale(PicturesOnly):
    """With probability `prob`, makes the three channels equal."""

    is_random = True

    @checked
    def __init__(self, prob: Probability = 0.1) -> None:
        self.prob = prob

    def apply(self, image: Picture) -> Picture:
        return pillow.grayscale(image, 3) if random.random() < self.prob and image.mode != "L" else image


class GaussianBlur(ImageTensorOperation):
    """Both arguments are (x, y), or one number. Without `sigma`, it follows from the kernel's size."""

    @checked
    def __init__(self, kernel_size: Odd | Sequence[Odd], sigma: Factor | Sequence[Factor] | None = None) -> None:
        self.kernel_size, self.sigma = pair("kernel_size", kernel_size), pair("sigma", sigma or 0)

    def apply(self, image: np.ndarray) -> np.ndarray:
        sigma_x = self.sigma[0] or 0.15 * self.kernel_size[0] + 0.35
        blurred = backend(image).cv().GaussianBlur(image, self.kernel_size, sigma_x, sigmaY=self.sigma[1] or sigma_x)
        return blurred.reshape(image.shape)
