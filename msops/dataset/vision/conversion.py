"""Transforms that change how an image is stored: its encoding, type, range, layout or colour space."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np

from ...core.checks import Must, between, checked, describe
from ...core.tuning import buffers
from ..transforms.base import PyTensorOperation, TensorOperation, Transform
from ..transforms.columns import TypeCast
from . import opencv, pillow
from .arguments import Number
from .base import ImageTensorOperation
from .decoding import decode
from .utils import ConvertMode, get_image_num_channels, get_image_size

__all__ = [
    "HWC2CHW",
    "ConvertColor",
    "Decode",
    "HsvToRgb",
    "LinearTransformation",
    "Normalize",
    "NormalizePad",
    "Rescale",
    "RgbToHsv",
    "ToNumpy",
    "ToPIL",
    "ToTensor",
    "ToType",
]

Means = Sequence[Annotated[float, between(0, 255)]]
Deviations = Sequence[Annotated[float, Must("above 0, and at most 255", lambda std: 0 < std <= 255)]]
Precision = Literal["float32", "float16"]


def array_of(image: Any, *ranks: int) -> np.ndarray:
    """The check that MindSpore's Python transforms made on an array."""
    if not isinstance(image, np.ndarray) or (ranks and image.ndim not in ranks):
        needed = f" with {' or '.join(map(str, ranks))} axes" if ranks else ""
        raise TypeError(f"the image must be a NumPy array{needed}, but got {describe(image)}")
    return image


def equally_long(mean: Sequence[float], std: Sequence[float]) -> tuple[Sequence[float], Sequence[float]]:
    if len(mean) != len(std):
        raise ValueError(f"'mean' and 'std' must be equally long, but got {mean} and {std}")
    return mean, std


class Decoding(ImageTensorOperation):
    """A transform of an image file's bytes."""

    def __call__(self, *contents: Any) -> Any:
        arrays = [np.frombuffer(one, np.uint8) if isinstance(one, bytes) else array_of(one, 1) for one in contents]
        if any(array.dtype.kind == "U" for array in arrays):
            raise TypeError(f"{type(self).__name__} takes the bytes of an image file, but got text")
        return self.run(*arrays)


class Decode(Decoding):
    """A file's bytes as an RGB array, or with `to_pil` as a Pillow image."""

    @checked
    def __init__(self, to_pil: bool = False) -> None:
        self.to_pil = self.in_python = to_pil

    def apply(self, content: np.ndarray) -> Any:
        return pillow.decode(content) if self.to_pil else decode(content)


class ToPIL(PyTensorOperation):
    """An array as a Pillow image."""

    def apply(self, image: Any) -> Any:
        return pillow.to_pil(image)


class ToNumpy(PyTensorOperation):
    """An image as an array."""

    def apply(self, image: Any) -> np.ndarray:
        return np.array(image)


class ToType(TypeCast):
    """`TypeCast`, by the name that it has among the image transforms."""


class ToTensor(ImageTensorOperation):
    """(H, W, C) from 0 to 255, as (C, H, W) from 0 to 1."""

    def __init__(self, output_type: Any = np.float32) -> None:
        self.output_type = TypeCast(output_type).data_type

    def apply(self, image: np.ndarray) -> np.ndarray:
        planes = np.atleast_3d(array_of(image, 2, 3)).transpose(2, 0, 1)
        if image.dtype == np.uint8 and self.output_type == np.float32:
            return np.divide(planes, np.float32(255), order="C")  # the same values, without a pass in float64
        return (planes / 255).astype(self.output_type, order="C")


class HWC2CHW(ImageTensorOperation):
    """Puts the channels first. An image without that axis stays as it is."""

    def apply(self, image: np.ndarray) -> np.ndarray:
        get_image_size(image)
        return image if image.ndim == 2 else np.ascontiguousarray(image.transpose(2, 0, 1))


class Rescale(ImageTensorOperation):
    """image · rescale + shift, in float32."""

    @checked
    def __init__(self, rescale: Number, shift: Number) -> None:
        self.rescale, self.shift = rescale, shift

    def apply(self, image: np.ndarray) -> np.ndarray:
        rescale, shift = np.array([self.rescale, self.shift], np.float32).tolist()
        return (image.astype(np.float64) * rescale + shift).astype(np.float32)  # OpenCV rounded only once


class Normalize(ImageTensorOperation):
    """(image − mean) / std in float32, with a value for each channel or one for all."""

    @checked
    def __init__(self, mean: Means, std: Deviations, is_hwc: bool = True) -> None:
        self.mean, self.std = equally_long(mean, std)
        self.is_hwc = is_hwc

    @functools.cached_property
    def _table(self) -> np.ndarray:
        """Made at the first call, so that `mean` and `std` can be set until then."""
        return self._normalized(opencv.LEVELS[:, None], -1)

    def _normalized(self, image: np.ndarray, axis: int) -> np.ndarray:
        mean, std = (np.array(one, np.float32).reshape(-1, *[1] * (-1 - axis)) for one in (self.mean, self.std))
        return (image.astype(np.float32, copy=False) - mean) / std

    def apply(self, image: np.ndarray) -> np.ndarray:
        axis = -1 if self.is_hwc else -3
        channels = get_image_num_channels(image) if image.ndim < 3 else image.shape[axis]
        if len(self.mean) not in (1, channels):
            raise RuntimeError(f"'mean' has {len(self.mean)} values, but {image.shape} has {channels} channels")
        if image.dtype == np.uint8 and self.is_hwc and image.ndim <= 3:
            return opencv.look_up(image, self._table)
        return self._normalized(image, axis).reshape(image.shape)

    def joined(self, following: Any) -> Transform | None:
        is_plain = type(self).apply is Normalize.apply and type(following).apply is HWC2CHW.apply
        return _NormalizedPlanes(self, following) if is_plain and self.is_hwc else None


class _NormalizedPlanes(TensorOperation):
    """`Normalize` and `HWC2CHW`. Parting the channels first moves bytes, where afterwards it would move floats."""

    def __init__(self, normalize: Normalize, transpose: HWC2CHW) -> None:
        self.normalize, self.transpose = normalize, transpose

    def run(self, *columns: Any) -> Any:
        image, mean = columns[0], self.normalize.mean
        is_photo = isinstance(image, np.ndarray) and image.dtype == np.uint8 and image.shape[2:] == (3,) and image.size
        if len(columns) > 1 or not is_photo or len(mean) not in (1, 3):
            return self.transpose.run(self.normalize.run(*columns))
        planes = buffers.empty((3, *image.shape[:2]), np.float32)
        tables = np.broadcast_to(self.normalize._table, (256, 3)).T.copy()
        for channel, table, plane in zip(opencv.cv().split(image), tables, planes):
            opencv.cv().LUT(channel, table, dst=plane)
        return planes


class NormalizePad(Normalize):
    """`Normalize`, and then one more channel, of zeros."""

    @checked
    def __init__(self, mean: Means, std: Deviations, dtype: Precision = "float32", is_hwc: bool = True) -> None:
        super().__init__(mean, std, is_hwc)
        self.dtype = dtype

    def apply(self, image: np.ndarray) -> np.ndarray:
        get_image_size(image)
        normalized, axis = super().apply(image), 2 if self.is_hwc else 0
        planes = np.expand_dims(normalized, axis) if image.ndim == 2 else normalized
        return np.concatenate([planes, np.zeros_like(planes.take([0], axis))], axis, dtype=self.dtype)


class LinearTransformation(PyTensorOperation):
    """(image − mean_vector) @ transformation_matrix, on the image as one row."""

    @checked
    def __init__(self, transformation_matrix: np.ndarray, mean_vector: np.ndarray) -> None:
        if transformation_matrix.shape != (len(mean_vector),) * 2:
            found = f"{transformation_matrix.shape} and {mean_vector.shape}"
            raise ValueError(f"the matrix must be square, and as long as 'mean_vector', but got {found}")
        self.transformation_matrix, self.mean_vector = transformation_matrix, mean_vector

    def apply(self, image: np.ndarray) -> np.ndarray:
        if array_of(image).size != len(self.mean_vector):
            raise ValueError(f"the image must have {len(self.mean_vector)} elements, but has the shape {image.shape}")
        return ((image.ravel() - self.mean_vector) @ self.transformation_matrix).reshape(image.shape)


class ConvertColor(ImageTensorOperation):
    """Reorders, adds or drops channels."""

    @checked
    def __init__(self, convert_mode: ConvertMode) -> None:
        self.convert_mode = convert_mode

    def apply(self, image: np.ndarray) -> np.ndarray:
        return opencv.cv().cvtColor(opencv.with_channels(image, 1, 3, 4), int(self.convert_mode))


class ColourSpace(PyTensorOperation):
    """Maps the three channels of an image, or of a batch, to three others."""

    @checked
    def __init__(self, is_hwc: bool = False) -> None:
        self.is_hwc = is_hwc

    def convert(self, channels: np.ndarray) -> Any:
        raise NotImplementedError

    def apply(self, images: np.ndarray) -> np.ndarray:
        axis = -1 if self.is_hwc else -3
        if array_of(images, 3, 4).shape[axis] != 3:
            raise TypeError(f"with is_hwc={self.is_hwc}, the shape {images.shape} does not have 3 channels")
        return np.stack(self.convert(np.moveaxis(images, axis, 0)), axis)


class RgbToHsv(ColourSpace):
    """Hue and saturation are from 0 to 1, and value is the largest channel."""

    def convert(self, channels: np.ndarray) -> Any:
        red, green, blue = channels = channels.astype(np.float64)
        value, spread = channels.max(0), np.ptp(channels, axis=0)
        divisor = np.where(spread == 0, 1, spread)
        sixths = np.select(
            [red == value, green == value],
            [(green - blue) / divisor, 2 + (blue - red) / divisor],
            4 + (red - green) / divisor,
        )
        return sixths / 6 % 1, spread / np.where(value == 0, 1, value), value


class HsvToRgb(ColourSpace):
    """Undoes `RgbToHsv`."""

    def convert(self, channels: np.ndarray) -> Any:
        hue, saturation, value = channels.astype(np.float64)
        places = [(start + 6 * hue) % 6 for start in (5, 3, 1)]
        return [value * (1 - saturation * np.minimum(place, 4 - place).clip(0, 1)) for place in places]
