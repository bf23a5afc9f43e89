"""`py_transforms_util`: the Python image transforms as functions, on which zoo projects built their own."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.editors import described
from ..dataset.transforms import base, seams
from ..dataset.vision import pillow, py_transforms
from ..dataset.vision.utils import Border, is_pil

augment_error_message = pillow.NOT_A_PICTURE
Implementation = seams.Implementation
decode, to_pil = pillow.decode, pillow.to_pil

_ON_PICTURES = """
    adjust_brightness adjust_contrast adjust_gamma adjust_hue adjust_saturation auto_contrast center_crop crop equalize
    grayscale horizontal_flip invert_color pad perspective resize rotate vertical_flip
""".split()  # noqa: SIM905
_TRANSFORMS = {
    "five_crop": "FiveCrop",
    "hsv_to_rgb": "HsvToRgb",
    "hsv_to_rgbs": "HsvToRgb",
    "hwc_to_chw": "HWC2CHW",
    "linear_transform": "LinearTransformation",
    "normalize": "Normalize",
    "random_affine": "RandomAffine",
    "random_color": "RandomColor",
    "random_color_adjust": "RandomColorAdjust",
    "random_horizontal_flip": "RandomHorizontalFlip",
    "random_resize_crop": "RandomResizedCrop",
    "random_rotation": "RandomRotation",
    "random_sharpness": "RandomSharpness",
    "random_vertical_flip": "RandomVerticalFlip",
    "rgb_to_bgr": "RgbToBgr",
    "rgb_to_bgrs": "RgbToBgr",
    "rgb_to_hsv": "RgbToHsv",
    "rgb_to_hsvs": "RgbToHsv",
    "ten_crop": "TenCrop",
    "to_tensor": "ToTensor",
    "to_type": "ToType",
    "uniform_augment": "UniformAugment",
}

__all__ = ["augment_error_message", "decode", "is_pil", "random_crop", "to_pil", *_ON_PICTURES, *_TRANSFORMS]
__all__ += ["Implementation", "compose", "erase", "is_numpy"]


def compose(transforms: Any, *args: Any) -> tuple[Any, ...]:
    """Each transform in turn."""
    return base.run_in_turn(transforms, args)


def is_numpy(img: Any) -> bool:
    """Whether it is an array."""
    return isinstance(img, np.ndarray)


def erase(np_img: Any, i: int, j: int, height: int, width: int, erase_value: Any, inplace: bool = False) -> Any:
    """A CHW image, with a rectangle overwritten."""
    erased = np_img if inplace else np_img.copy()
    erased[:, i : i + height, j : j + width] = erase_value
    return erased


def random_crop(img: Any, size: Any, padding: Any, pad_if_needed: bool, fill_value: Any, padding_mode: str) -> Any:
    """`RandomCrop`, applied once."""
    return py_transforms.RandomCrop(size, padding, pad_if_needed, fill_value, Border(padding_mode))(img)


def _on_a_picture(function: Callable[..., Any]) -> Callable[..., Any]:
    meaning = f"{function.__name__.replace('_', ' ').capitalize()}, on a Pillow image."
    return described(meaning, lambda img, *args, **kwargs: function(pillow.picture(img), *args, **kwargs))


def _called_once(kind: type) -> Callable[..., Any]:
    return described(f"`{kind.__name__}`, applied once.", lambda img, *args, **kwargs: kind(*args, **kwargs)(img))


globals().update({name: _on_a_picture(getattr(pillow, name)) for name in _ON_PICTURES})
globals().update({name: _called_once(getattr(py_transforms, kind)) for name, kind in _TRANSFORMS.items()})
