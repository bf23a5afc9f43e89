"""Operations on arrays of shape (H, W) or (H, W, C), with the rounding of MindSpore's C++ transforms."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.namespaces import optional
from ...core.settings import differences
from . import pillow
from .utils import Border, Inter, get_image_num_channels

LEVELS = np.arange(256)
_INTERPOLATIONS = {Inter.NEAREST: 0, Inter.LINEAR: 1, Inter.CUBIC: 2, Inter.AREA: 3, Inter.PILCUBIC: 1}
_BORDERS = {Border.CONSTANT: 0, Border.EDGE: 1, Border.SYMMETRIC: 2, Border.REFLECT: 4}
_MOST_ENLARGEMENT = 1000


@functools.cache
def cv() -> Any:
    return optional("cv2", "vision")


def nearest(value: float) -> int:
    """Halves go up, as in C; Python's `round` sends them to the even side."""
    return math.floor(value + 0.5)


def _flag(interpolation: Inter) -> int:
    if interpolation not in _INTERPOLATIONS:
        raise TypeError(f"Inter.{interpolation.name} is for Pillow images; use Decode(to_pil=True) or ToPIL() first")
    return _INTERPOLATIONS[interpolation]


def _with_channels_of(image: np.ndarray, result: np.ndarray) -> np.ndarray:
    """OpenCV drops a channel axis of length 1."""
    return result.reshape(result.shape[:2] + image.shape[2:])


def with_channels(image: np.ndarray, *counts: int) -> np.ndarray:
    if get_image_num_channels(image) not in counts:
        needed = " or ".join(map(str, counts))
        raise RuntimeError(f"the image must have the shape (H, W, C) with {needed} channels, but got {image.shape}")
    return image


def _bytes(image: np.ndarray) -> np.ndarray:
    if image.dtype != np.uint8:
        raise RuntimeError(f"the image must be uint8, but got {image.dtype}")
    return image


def look_up(image: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Replace each level by its entry in a table of shape (256,), or (256, C) for a column to each channel."""
    return _with_channels_of(image, cv().LUT(_bytes(image), np.ascontiguousarray(table).reshape(1, 256, -1)))


def resize(image: np.ndarray, size: Any, interpolation: Inter) -> np.ndarray:
    height, width = image.shape[:2]
    if not isinstance(size, tuple):
        exact = np.float32(max(height, width)) / np.float32(min(height, width)) * np.float32(size)
        longer = nearest(float(exact)) if differences.RESIZE_ROUNDS else int(exact)
        size = (size, longer) if height < width else (longer, size)
    if size[0] > height * _MOST_ENLARGEMENT or size[1] > width * _MOST_ENLARGEMENT:
        raise RuntimeError(f"cannot enlarge {(height, width)} to {size}: that is over {_MOST_ENLARGEMENT} times")
    if interpolation == Inter.PILCUBIC:
        return np.array(pillow.resize(pillow.to_pil(_bytes(with_channels(image, 3))), size, Inter.CUBIC))
    return _with_channels_of(image, cv().resize(image, size[::-1], interpolation=_flag(interpolation)))


def crop(image: np.ndarray, top: int, left: int, height: int, width: int) -> np.ndarray:
    if min(top, left) < 0 or top + height > image.shape[0] or left + width > image.shape[1]:
        raise RuntimeError(f"a crop of {(height, width)} at {(top, left)} leaves the image, which is {image.shape[:2]}")
    return image[top : top + height, left : left + width]


def center_crop(image: np.ndarray, size: Sequence[int]) -> np.ndarray:
    rows, columns = (max(wanted - own, 0) for wanted, own in zip(size, image.shape))
    if rows >= 3 * image.shape[0] or columns >= 3 * image.shape[1]:
        raise RuntimeError(f"cannot pad {image.shape[:2]} to {tuple(size)}: it must be under 4 times the image's size")
    image = pad(image, (columns - columns // 2, rows - rows // 2, columns // 2, rows // 2), (0, 0, 0), Border.CONSTANT)
    return crop(image, (image.shape[0] - size[0]) // 2, (image.shape[1] - size[1]) // 2, *size)


def pad(image: np.ndarray, padding: Sequence[int], fill_value: tuple[int, ...], padding_mode: Border) -> np.ndarray:
    if not any(padding):
        return image
    left, top, right, bottom = padding
    fill = fill_value[::-1] if differences.PADDING_IS_BGR else fill_value
    padded = cv().copyMakeBorder(image, top, bottom, left, right, _BORDERS[padding_mode], value=fill)
    return _with_channels_of(image, padded)


def horizontal_flip(image: np.ndarray) -> np.ndarray:
    return _with_channels_of(image, cv().flip(image, 1)) if image.dtype == np.uint8 else image[:, ::-1]


def vertical_flip(image: np.ndarray) -> np.ndarray:
    return image[::-1]


def _warp(image: np.ndarray, matrix: np.ndarray, size: Sequence[int], resample: Inter, fill: Any) -> np.ndarray:
    """Move each pixel by the 2×3 matrix. Positions are rounded to 1/32, as `warpAffine` did before OpenCV 4.11."""
    back = cv().invertAffineTransform(matrix.astype(np.float64))
    by_column = np.rint(np.arange(size[1])[:, None] * back[:, 0] * 1024).astype(np.int32)
    by_row = np.rint((np.arange(size[0])[:, None] * back[:, 1] + back[:, 2]) * 1024).astype(np.int32)
    x, y = (by_row[:, None, axis] + by_column[:, axis] + (512 if resample == Inter.NEAREST else 16) for axis in (0, 1))
    whole = np.dstack([x >> 10, y >> 10]).clip(-(2**15), 2**15 - 1).astype(np.int16)
    fraction = None if resample == Inter.NEAREST else ((y >> 5 & 31) * 32 + (x >> 5 & 31)).astype(np.uint16)
    return _with_channels_of(image, cv().remap(image, whole, fraction, _flag(resample), borderValue=fill))


def rotate(
    image: np.ndarray, angle: float, resample: Inter, expand: bool, center: Any, fill_value: tuple[int, ...]
) -> np.ndarray:
    height, width = image.shape[:2]
    matrix = cv().getRotationMatrix2D(center or ((width - 1) / 2, (height - 1) / 2), float(np.float32(angle)), 1)
    if expand:
        extent = np.abs(matrix[:, :2]) @ (width, height)
        matrix[:, 2] += (extent - (width, height)) / 2
        width, height = map(round, extent)
    return _warp(image, matrix, (height, width), resample, fill_value[::-1])  # MindSpore swapped red and blue here


def affine(
    image: np.ndarray,
    angle: float,
    shift: Sequence[float],
    scale: float,
    shear: Sequence[float],
    resample: Inter,
    fill_value: tuple[int, ...],
) -> np.ndarray:
    """About the middle: shear along x, then along y, turn clockwise, and scale. Then shift."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    slope_x, slope_y = np.tan(np.radians(shear))
    linear = scale * np.array([[cos, -sin], [sin, cos]]) @ [[1, 0], [-slope_y, 1]] @ [[1, -slope_x], [0, 1]]
    middle = (np.array(image.shape[1::-1]) - 1) / 2
    matrix = np.column_stack([linear, middle - linear @ middle + shift]).astype(np.float32)
    return _warp(image, matrix, image.shape[:2], resample, fill_value)


def perspective(image: np.ndarray, start_points: Any, end_points: Any, interpolation: Inter) -> np.ndarray:
    matrix = cv().getPerspectiveTransform(np.array(start_points, np.float32), np.array(end_points, np.float32))
    return _with_channels_of(image, cv().warpPerspective(image, matrix, image.shape[1::-1], flags=_flag(interpolation)))


def blend(image: np.ndarray, other: np.ndarray, factor: float) -> np.ndarray:
    """factor · image + (1 − factor) · other, rounded and clipped to the image's type."""
    factor = float(np.float32(factor))
    return cv().addWeighted(image, factor, other, 1 - factor, 0).reshape(image.shape)


def _grey(image: np.ndarray) -> np.ndarray:
    return cv().cvtColor(with_channels(image, 3), cv().COLOR_RGB2GRAY)


def adjust_brightness(image: np.ndarray, factor: float) -> np.ndarray:
    return blend(with_channels(image, 3), np.zeros_like(image), factor)


def adjust_contrast(image: np.ndarray, factor: float) -> np.ndarray:
    mean = cv().mean(_grey(image))[0]
    return blend(image, np.full_like(image, mean if image.dtype.kind == "f" else nearest(mean)), factor)


def adjust_saturation(image: np.ndarray, factor: float) -> np.ndarray:
    return blend(image, cv().cvtColor(_grey(image), cv().COLOR_GRAY2RGB), factor)


def adjust_hue(image: np.ndarray, factor: float) -> np.ndarray:
    hsv = cv().cvtColor(_bytes(with_channels(image, 3)), cv().COLOR_RGB2HSV_FULL)
    hsv[..., 0] += np.uint8(int(factor * 255) % 256)
    # On a processor with AVX2, the OpenCV of those years rounded down in each whole run of 32 pixels in a row.
    result, runs = cv().cvtColor(hsv, cv().COLOR_HSV2RGB_FULL), hsv.shape[1] // 32 * 32
    hue, saturation, value = hsv[:, :runs].transpose(2, 0, 1)
    shares = _shares_of_value().take(hue.astype(np.intp) << 8 | saturation, axis=0)
    shares *= (value * np.float32(1 / 255))[..., None]
    result[:, :runs] = np.multiply(shares, np.float32(255), out=shares)
    return result


@functools.cache
def _shares_of_value() -> np.ndarray:
    """Red, green and blue at full value, in row 256 · hue + saturation."""
    levels = LEVELS.astype(np.float32)
    sixth, rest = np.divmod(levels[:, None, None] * np.float32(6 / 255), np.float32(1))
    place = (sixth + [5, 3, 1]) % 6  # where each channel is in its cycle: falling, low, low, rising, high, high
    lacking = np.select([place == 0, place < 3, place == 3], [rest, np.ones_like(rest), 1 - rest], np.float32(0))
    return (1 - (levels * np.float32(1 / 255))[:, None] * lacking).reshape(-1, 3)


def adjust_sharpness(image: np.ndarray, factor: float) -> np.ndarray:
    weights = np.array([[1, 1, 1], [1, 5, 1], [1, 1, 1]], np.float32) / 13
    smooth = image.copy()
    smooth[1:-1, 1:-1] = _with_channels_of(image, cv().filter2D(image, -1, weights))[1:-1, 1:-1]
    return blend(image, smooth, factor)


def adjust_gamma(image: np.ndarray, gamma: float, gain: float) -> np.ndarray:
    with_channels(image, 1, 3)
    if image.dtype.kind == "f":
        return np.clip((image * gain) ** gamma, 0, 1).astype(image.dtype)
    return look_up(image, np.clip(255.999 * gain * (LEVELS / 255) ** gamma, 0, 255).astype(np.uint8))


def _planes(image: np.ndarray) -> Sequence[np.ndarray]:
    return cv().split(_bytes(with_channels(image, 1, 3)))


def _stretching(plane: np.ndarray, cutoff: float, ignore: Sequence[int]) -> np.ndarray:
    counts = np.bincount(plane.ravel(), minlength=256)
    counts[list(ignore)] = 0
    cut = int(np.float32(int(cutoff) / 100) * np.float32(counts.sum()))
    low = int(np.searchsorted(counts.cumsum(), cut, "right"))
    high = 255 - int(np.searchsorted(counts[::-1].cumsum(), cut, "right"))
    if high <= low:
        return LEVELS
    scale = np.float32(255 / (high - low))
    return np.clip(LEVELS.astype(np.float32) * scale - np.float32(low) * scale, 0, 255)


def auto_contrast(image: np.ndarray, cutoff: float, ignore: Sequence[int]) -> np.ndarray:
    tables = [_stretching(plane, cutoff, ignore) for plane in _planes(image)]
    return look_up(image, np.column_stack(tables).astype(np.uint8))


def equalize(image: np.ndarray) -> np.ndarray:
    return cv().merge([cv().equalizeHist(plane) for plane in _planes(image)]).reshape(image.shape)


def invert_color(image: np.ndarray) -> np.ndarray:
    return 255 - with_channels(image, 3)


def posterize(image: np.ndarray, bits: int) -> np.ndarray:
    return _bytes(image) & np.uint8(256 - 2 ** (8 - bits))


def solarize(image: np.ndarray, low: float, high: float) -> np.ndarray:
    """Invert the levels from `low` to `high`, or all from `low` up if the two are equal."""
    chosen = (image >= low) & (image <= (math.inf if low == high else high))
    return np.where(chosen, 255 - image, image)


def add_light(image: np.ndarray, light: np.ndarray) -> np.ndarray:
    lit = np.clip(with_channels(image, 3) + light, 0, 255)
    return (lit if image.dtype.kind == "f" else np.rint(lit)).astype(image.dtype)
