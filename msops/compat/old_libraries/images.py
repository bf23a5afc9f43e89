"""scikit-image as it was in 2020. Scripts score their pictures with it, and today's ignores some old arguments."""

from __future__ import annotations

import importlib
import inspect
from collections.abc import Callable
from typing import Any

from .callers import wrap_function
from .patching import repairs, supply

_SSIM_ORDER = "win_size", "gradient", "data_range", "multichannel", "gaussian_weights", "full"


def _wrap_lazy(package: Any, name: str, wrapper: Callable[..., Any]) -> None:
    vars(package)[name] = getattr(package, name)  # its packages import each function on first use
    wrap_function(package, name, wrapper)


def _with_channels(function: Callable[..., Any], *args: Any, multichannel: bool | None = None, **named: Any) -> Any:
    return function(*args, **({"channel_axis": -1} if multichannel else {}) | named)


def _similarity(function: Callable[..., Any], im1: Any, im2: Any, *args: Any, **named: Any) -> Any:
    named |= zip(_SSIM_ORDER, args)
    if named.get("data_range") is None and im1.dtype.kind == "f":
        named["data_range"] = 2  # floats were taken to lie between -1 and 1
    return _with_channels(function, im1, im2, **named)


def _metric(name: str) -> Any:
    return inspect.unwrap(getattr(importlib.import_module("skimage.metrics"), name))


@repairs("skimage.metrics")
def _metrics(metrics: Any) -> None:
    _wrap_lazy(metrics, "structural_similarity", _similarity)


@repairs("skimage.measure")
def _measure(measure: Any) -> None:
    def compare_ssim(X: Any, Y: Any, *args: Any, **named: Any) -> Any:
        return _similarity(_metric("structural_similarity"), X, Y, *args, **named)

    def compare_psnr(im_true: Any, im_test: Any, data_range: float | None = None) -> Any:
        return _metric("peak_signal_noise_ratio")(im_true, im_test, data_range=data_range)

    def compare_mse(im1: Any, im2: Any) -> Any:
        return _metric("mean_squared_error")(im1, im2)

    supply(measure, compare_ssim=compare_ssim, compare_psnr=compare_psnr, compare_mse=compare_mse)


@repairs("skimage.transform")
def _transform(transform: Any) -> None:
    _wrap_lazy(transform, "rescale", _with_channels)


@repairs("skimage.filters")
def _filters(filters: Any) -> None:
    def blur(gaussian: Callable[..., Any], image: Any, *args: Any, **named: Any) -> Any:
        if named.get("multichannel") is None:  # it took this shape for a colour picture
            named["multichannel"] = image.ndim == 3 and image.shape[-1] == 3
        return _with_channels(gaussian, image, *args, **named)

    _wrap_lazy(filters, "gaussian", blur)
