"""Operations on Pillow images, with the rounding of MindSpore's Python transforms."""

from __future__ import annotations

import functools
import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.checks import describe
from ...core.namespaces import optional
from .arguments import colour
from .utils import Border, Inter, Picture, is_pil, parse_padding

NOT_A_PICTURE = "this takes a Pillow image, but got {}; put Decode() or ToPIL() before it"


@functools.cache
def pil(module: str = "Image") -> Any:
    return optional(f"PIL.{module}", "vision")


def picture(img: Any) -> Picture:
    if not is_pil(img):
        raise TypeError(NOT_A_PICTURE.format(describe(img)))
    return img


def _filter(interpolation: int) -> Any:
    """`Inter` numbers the filters as Pillow does."""
    if interpolation > Inter.CUBIC:
        raise TypeError(f"Inter.{Inter(interpolation).name} is for arrays, and not for Pillow images")
    return int(interpolation)


def _ink(img: Picture, fill_value: Any) -> Any:
    return fill_value[0] if isinstance(fill_value, tuple) and len(img.getbands()) == 1 else fill_value


def decode(img: Any) -> Picture:
    """A file's bytes as an RGB Pillow image."""
    try:
        return pil().open(io.BytesIO(img)).convert("RGB")
    except (OSError, TypeError, SyntaxError) as error:
        cause = "it is not an image file" if isinstance(error, pil().UnidentifiedImageError) else error
        raise ValueError(f"cannot decode {describe(img)}: {cause}") from None


def to_pil(img: Any) -> Picture:
    """An array of (H, W) or (H, W, C) as a Pillow image."""
    if is_pil(img):
        return img
    if not isinstance(img, np.ndarray) or img.ndim not in (2, 3):
        raise TypeError(f"a Pillow image is made of an array of shape (H, W) or (H, W, C), but got {describe(img)}")
    try:
        return pil().fromarray(img[..., 0] if img.shape[2:] == (1,) else img)
    except TypeError:
        raise TypeError(f"Pillow has no mode for {img.dtype}{list(img.shape)}; colour needs uint8[H, W, 3]") from None


def resize(img: Picture, size: Any, interpolation: Inter = Inter.BILINEAR) -> Picture:
    if not isinstance(size, (list, tuple)):
        aspect = img.width / img.height
        if min(img.size) == size:
            return img
        size = (int(size / aspect), size) if aspect < 1 else (size, int(size * aspect))
    return img.resize((size[1], size[0]), _filter(interpolation))


def crop(img: Picture, top: int, left: int, height: int, width: int) -> Picture:
    return img.crop((left, top, left + width, top + height))


def center_crop(img: Picture, size: Any) -> Picture:
    height, width = size if isinstance(size, (list, tuple)) else (size, size)
    return crop(img, round((img.height - height) / 2), round((img.width - width) / 2), height, width)


def pad(img: Picture, padding: Any, fill_value: Any, padding_mode: Border) -> Picture:
    left, top, right, bottom = parse_padding(padding)
    if padding_mode == Border.CONSTANT:
        padded = pil("ImageOps").expand(img, (left, top, right, bottom), _ink(img, fill_value))
    else:
        pixels = np.asarray(img)
        widths = [(top, bottom), (left, right), (0, 0)][: pixels.ndim]
        padded = to_pil(np.pad(pixels, widths, Border(padding_mode).value))  # type: ignore[call-overload]
    if img.mode == "P":
        padded.putpalette(img.getpalette())
    return padded


def horizontal_flip(img: Picture) -> Picture:
    return pil("ImageOps").mirror(img)


def vertical_flip(img: Picture) -> Picture:
    return pil("ImageOps").flip(img)


def rotate(img: Picture, angle: float, resample: Inter, expand: bool, center: Any, fill_value: Any) -> Picture:
    return img.rotate(angle, _filter(resample), expand, center, fillcolor=_ink(img, colour(fill_value)))


def affine(
    img: Picture,
    angle: float,
    shift: Sequence[float],
    scale: float,
    shear: Sequence[float],
    resample: Inter,
    fill_value: Any,
) -> Picture:
    """About the middle: turn the x axis by `angle + shear[1]` and the y axis by `angle + shear[0]`, and scale."""
    y_turn, x_turn = (math.radians(angle + extra) for extra in shear)
    forth = scale * np.array([[math.cos(x_turn), -math.sin(y_turn)], [math.sin(x_turn), math.cos(y_turn)]])
    back, middle = np.linalg.inv(forth), (np.array(img.size) + 1) / 2
    matrix = np.column_stack([back, middle - back @ (middle + np.round(shift))]).ravel().tolist()
    return img.transform(img.size, pil().AFFINE, matrix, _filter(resample), fillcolor=_ink(img, fill_value))


def perspective(img: Picture, start_points: Any, end_points: Any, interpolation: Inter = Inter.BICUBIC) -> Picture:
    # Pillow wants the a to h that take (x, y) back to u = (ax + by + c) / (gx + hy + 1), and to v likewise.
    equations = []
    for (u, v), (x, y) in zip(start_points, end_points):
        equations += [[x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y]]
    solution = np.linalg.lstsq(np.array(equations, float), np.ravel(start_points), rcond=None)[0]
    return img.transform(img.size, pil().PERSPECTIVE, solution.tolist(), _filter(interpolation))


def adjust_brightness(img: Picture, brightness_factor: float) -> Picture:
    return pil("ImageEnhance").Brightness(img).enhance(brightness_factor)


def adjust_contrast(img: Picture, contrast_factor: float) -> Picture:
    return pil("ImageEnhance").Contrast(img).enhance(contrast_factor)


def adjust_saturation(img: Picture, saturation_factor: float) -> Picture:
    return pil("ImageEnhance").Color(img).enhance(saturation_factor)


def adjust_sharpness(img: Picture, sharpness_factor: float) -> Picture:
    return pil("ImageEnhance").Sharpness(img).enhance(sharpness_factor)


def adjust_hue(img: Picture, hue_factor: float) -> Picture:
    if len(img.getbands()) == 1 and img.mode != "P":
        return img
    hue, *others = img.convert("HSV").split()
    turned = hue.point(lambda level: (level + int(hue_factor * 255)) % 256)
    return pil().merge("HSV", (turned, *others)).convert(img.mode)


def adjust_gamma(img: Picture, gamma: float, gain: float) -> Picture:
    if len(img.getbands()) not in (1, 3):
        raise ValueError(f"gamma is for grey and RGB images, but got the mode {img.mode}")
    return img.point(lambda level: round(255.999 * gain * (level / 255) ** gamma))


def auto_contrast(img: Picture, cutoff: float, ignore: Any) -> Picture:
    return pil("ImageOps").autocontrast(img, cutoff, ignore)


def equalize(img: Picture) -> Picture:
    return pil("ImageOps").equalize(img)


def invert_color(img: Picture) -> Picture:
    return pil("ImageOps").invert(img)


def grayscale(img: Picture, num_output_channels: int) -> Picture:
    grey = img.convert("L")
    return grey if num_output_channels == 1 else grey.convert("RGB")


def add_light(img: Picture, light: np.ndarray) -> Picture:
    return to_pil(np.clip(np.asarray(img.convert("RGB")) + light, 0, 255).astype(np.uint8))
