"""Masks and statistics of spectrograms, and the pitch of a wave."""

import math
from typing import Annotated, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...core.checks import Must, NonNegative, NonNegativeInt, Positive, PositiveInt, checked, renamed
from ...core.primitive import attributes
from .base import AudioTensorOperation
from .spectra import pad_time
from .utils import BorderType

__all__ = [
    *("ComputeDeltas", "DetectPitchFrequency", "FrequencyMasking", "MaskAlongAxis", "MaskAlongAxisIID"),
    *("SlidingWindowCmn", "TimeMasking"),
]


class Masking(AudioTensorOperation):
    """Fills a stripe of frequencies (axis 1) or of times (axis 2). Without a start, its width and place are drawn."""

    axes = ("freq", "time")

    def __init__(self, start: int | None, width: int, value: float, axis: int) -> None:
        self.mask_start, self.mask_width, self.mask_value, self.axis = start, width, value, axis
        self.is_random = start is None

    def process(self, x: np.ndarray) -> np.ndarray:
        start, width, length = self.mask_start, self.mask_width, x.shape[self.axis - 3]
        self.require((start or 0) + width <= length, f"has a mask that does not fit into {length} rows or frames")
        if start is None:
            draws = self.draws()
            width = draws.randint(0, width)
            start = draws.randint(0, length - width)
        out = x.copy()
        out.swapaxes(self.axis - 3, -1)[..., start : start + width] = self.mask_value
        return out


class MaskAlongAxis(Masking):
    """Fills a stripe of frequencies (axis 1) or of times (axis 2)."""

    @checked
    def __init__(
        self, mask_start: NonNegativeInt, mask_width: PositiveInt, mask_value: float, axis: Literal[1, 2]
    ) -> None:
        super().__init__(mask_start, mask_width, mask_value, axis)


class MaskAlongAxisIID(Masking):
    """Fills a random stripe of frequencies (axis 1) or of times (axis 2), at most `mask_param` wide."""

    @checked
    def __init__(self, mask_param: NonNegativeInt, mask_value: float, axis: Literal[1, 2]) -> None:
        super().__init__(None, mask_param, mask_value, axis)


class FrequencyMasking(Masking):
    """Fills `freq_mask_param` frequencies from `mask_start`; with `iid_masks`, up to as many at a random place."""

    @renamed(frequency_mask_param="freq_mask_param")
    @checked
    def __init__(
        self,
        iid_masks: bool = False,
        freq_mask_param: NonNegativeInt = 0,
        mask_start: NonNegativeInt = 0,
        mask_value: NonNegative = 0.0,
    ) -> None:
        super().__init__(None if iid_masks else mask_start, freq_mask_param, mask_value, 1)


class TimeMasking(Masking):
    """Fills `time_mask_param` frames from `mask_start`; with `iid_masks`, up to as many at a random place."""

    @checked
    def __init__(
        self,
        iid_masks: bool = False,
        time_mask_param: NonNegativeInt = 0,
        mask_start: NonNegativeInt = 0,
        mask_value: NonNegative = 0.0,
    ) -> None:
        super().__init__(None if iid_masks else mask_start, time_mask_param, mask_value, 2)


@attributes
class ComputeDeltas(AudioTensorOperation):
    """The slope of the line that best fits the `win_length` frames around each."""

    axes = ("freq", "time")

    win_length: Annotated[int, Must("3 or more", lambda n: n >= 3)] = 5
    pad_mode: BorderType = BorderType.EDGE

    def process(self, x: np.ndarray) -> np.ndarray:
        reach = (self.win_length - 1) // 2
        offsets = np.arange(-reach, reach + 1)
        windows = sliding_window_view(pad_time(x, reach, reach, self.pad_mode.value), len(offsets), -1)
        return windows @ offsets / (offsets @ offsets)


@attributes
class SlidingWindowCmn(AudioTensorOperation):
    """Takes from each frame the mean of the frames before it, or with `center` around it. Here time comes first."""

    axes = ("time", "feature")

    cmn_window: NonNegativeInt = 600
    min_cmn_window: NonNegativeInt = 100
    center: bool = False
    norm_vars: bool = False

    def process(self, x: np.ndarray) -> np.ndarray:
        times = np.arange(count := x.shape[-2])
        starts = np.maximum(times - (self.cmn_window // 2 if self.center else self.cmn_window), 0)
        ends = starts + self.cmn_window if self.center else np.maximum(times + 1, self.min_cmn_window)
        starts, ends = np.maximum(starts - np.maximum(ends - count, 0), 0), np.minimum(ends, count)

        def means(values: np.ndarray) -> np.ndarray:
            sums = pad_time(values.cumsum(-1), 1, 0)
            return (sums[..., ends] - sums[..., starts]) / (ends - starts)

        values = x.swapaxes(-1, -2).astype(float)
        out = values - means(values)
        if self.norm_vars:
            out = np.where(ends - starts == 1, 0, out / np.sqrt(means(values**2) - means(values) ** 2))
        return out.swapaxes(-1, -2)


@attributes
class DetectPitchFrequency(AudioTensorOperation):
    """The pitch in Hz: the lag at which each frame best matches the wave, as a median over `win_length` frames."""

    floats_only = True

    sample_rate: PositiveInt
    frame_time: Positive = 0.01
    win_length: PositiveInt = 30
    freq_low: Positive = 85
    freq_high: Positive = 3400

    def apply(self, x: np.ndarray) -> np.ndarray:
        return super().apply(x.astype(np.float32) if x.dtype == np.float16 else x).astype(np.float32)

    def process(self, x: np.ndarray) -> np.ndarray:
        shortest, longest = (math.ceil(self.sample_rate / f) for f in (self.freq_high, self.freq_low))
        self.require(shortest < longest, "needs 'freq_low' below 'freq_high'")
        scores = self._correlations(x, longest)[..., shortest:]
        early = scores[..., : max(longest // 2 - shortest, 1)]  # a multiple of the period matches as well as the period
        lags = shortest + 1 + np.where(early.max(-1) > 0.99 * scores.max(-1), early.argmax(-1), scores.argmax(-1))
        middle = (self.win_length - 1) // 2
        self.require(lags.shape[-1] + middle >= self.win_length, f"has only {lags.shape[-1]} frames to smooth")
        windows = sliding_window_view(pad_time(lags, middle, 0, "edge"), self.win_length, -1)
        return self.sample_rate / np.sort(windows)[..., middle]

    def _correlations(self, x: np.ndarray, longest: int) -> np.ndarray:
        """Of shape (..., frame, lag), for the lags from 1."""
        size = math.ceil(np.float32(self.sample_rate) * np.float32(self.frame_time))
        padded = pad_time(x.astype(float), 0, -x.shape[-1] % size + longest)
        spans = sliding_window_view(padded, size + longest, -1)[..., ::size, :]
        shifted = sliding_window_view(spans, size, -1)
        energies = np.einsum("...t,...t", shifted, shifted)
        products = np.einsum("...t,...lt", spans[..., :size], shifted)
        return np.nan_to_num(products / energies / energies[..., :1], posinf=0, neginf=0)[..., 1:]
