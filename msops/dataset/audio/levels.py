"""Transforms of loudness and of the scale on which it is written."""

from typing import Annotated, Any

import numpy as np
from scipy import signal

from ...core.checks import NonNegative, NonNegativeInt, Positive, PositiveInt, between, checked, requirement
from ...core.primitive import attributes
from .base import AudioTensorOperation, Percentage
from .utils import DensityFunction, FadeShape, GainType, ScaleType

__all__ = [
    *("AmplitudeToDB", "Contrast", "DBToAmplitude", "DCShift", "Dither", "Fade", "Gain"),
    *("MuLawDecoding", "MuLawEncoding", "Overdrive", "Vol"),
]


@attributes
class AmplitudeToDB(AudioTensorOperation):
    """Decibels above max(ref_value, amin), and no more than `top_db` below the loudest of a clip's channels.

    Values are floored at 1e-10 whatever `amin` is, as they were in MindSpore.
    """

    axes = ("freq", "time")

    stype: ScaleType = ScaleType.POWER
    ref_value: Positive = 1.0
    amin: Positive = 1e-10
    top_db: Positive = 80.0

    def process(self, x: np.ndarray) -> np.ndarray:
        bels = np.log10(np.maximum(x, 1e-10)) - np.log10(max(self.ref_value, self.amin))
        decibels = bels * (10 if self.stype is ScaleType.POWER else 20)
        return np.maximum(decibels, decibels.max(tuple(range(x.ndim)[-3:]), keepdims=True) - self.top_db)


@attributes
class DBToAmplitude(AudioTensorOperation):
    """ref · 10^(power · x / 10)."""

    ref: float
    power: float

    def process(self, x: np.ndarray) -> np.ndarray:
        return self.ref * 10 ** (self.power / 10 * x.astype(float))


@attributes
class Gain(AudioTensorOperation):
    """Amplifies by so many decibels."""

    gain_db: float = 1.0

    def process(self, x: np.ndarray) -> np.ndarray:
        return x * 10 ** (self.gain_db / 20)


class Vol(AudioTensorOperation):
    """Amplifies by a ratio of amplitudes, a ratio of powers, or decibels, and clips to ±1."""

    @checked
    def __init__(self, gain: float, gain_type: GainType = GainType.AMPLITUDE) -> None:
        allowed: Any = {GainType.AMPLITUDE: NonNegative, GainType.POWER: Positive, GainType.DB: float}[gain_type]
        self.gain, self.gain_type = requirement(allowed).enforce("gain", gain), gain_type

    def process(self, x: np.ndarray) -> np.ndarray:
        if self.gain_type is GainType.DB:
            return np.clip(x * 10 ** (self.gain / 20), -1, 1)
        return np.clip(x * (self.gain if self.gain_type is GainType.AMPLITUDE else self.gain**0.5), -1, 1)


@attributes
class Contrast(AudioTensorOperation):
    """Bends the wave along a sine, which makes it sound louder."""

    enhancement_amount: Percentage = 75.0

    def process(self, x: np.ndarray) -> np.ndarray:
        angle = x.astype(float) * np.pi / 2
        return np.sin(angle + self.enhancement_amount / 750 * np.sin(4 * angle))


@attributes
class DCShift(AudioTensorOperation):
    """Adds `shift` and clips to ±1. With `limiter_gain`, the peaks on the side of the shift are flattened first."""

    shift: Annotated[float, between(-2, 2)]
    limiter_gain: float | None = None

    def process(self, x: np.ndarray) -> np.ndarray:
        shifted = np.clip(x + self.shift, -1, 1)
        if not self.shift or not self.limiter_gain or self.limiter_gain == self.shift:
            return shifted
        side, threshold = np.sign(self.shift), 1 - abs(self.shift) + self.limiter_gain
        peaks = (x - side * threshold) * self.limiter_gain / (1 - threshold) + threshold + self.shift
        return np.where(side * x > threshold, side * np.minimum(side * peaks, threshold), shifted)


@attributes
class Overdrive(AudioTensorOperation):
    """Mixes in a copy that is amplified by `gain` dB and clipped softly. `color` adds even harmonics."""

    gain: Percentage = 20.0
    color: Percentage = 20.0

    def process(self, x: np.ndarray) -> np.ndarray:
        driven = np.clip(x * 10 ** (self.gain / 20) + self.color / 200, -1, 1)
        without_offset = signal.lfilter([1, -1], [1, -0.995], driven - driven**3 / 3)
        return np.clip(0.5 * x + 0.75 * without_offset, -1, 1)


_RISES = {
    FadeShape.LINEAR: lambda t: t,
    FadeShape.EXPONENTIAL: lambda t: t * 2 ** (t - 1),
    FadeShape.LOGARITHMIC: lambda t: np.log10(t + 0.1) + 1,
    FadeShape.QUARTER_SINE: lambda t: np.sin(t * np.pi / 2),
    FadeShape.HALF_SINE: lambda t: np.sin(t * np.pi / 2) ** 2,
}


@attributes
class Fade(AudioTensorOperation):
    """Rises from silence over the first samples, and falls back over the last."""

    fade_in_len: NonNegativeInt = 0
    fade_out_len: NonNegativeInt = 0
    fade_shape: FadeShape = FadeShape.LINEAR

    def process(self, x: np.ndarray) -> np.ndarray:
        length, rise = x.shape[-1], _RISES[self.fade_shape]
        self.require(max(self.fade_in_len, self.fade_out_len) <= length, f"is longer than the {length} samples")
        envelope = np.ones(length)
        envelope[: self.fade_in_len] *= rise(np.linspace(0, 1, self.fade_in_len))
        envelope[length - self.fade_out_len :] *= rise(np.linspace(1, 0, self.fade_out_len))
        return x * envelope


@attributes
class MuLaw(AudioTensorOperation):
    quantization_channels: PositiveInt = 256

    def mu(self) -> int:
        self.require(self.quantization_channels > 1, "needs at least 2 channels")
        return self.quantization_channels - 1


class MuLawEncoding(MuLaw):
    """From samples within ±1 to int32 codes, which lie closer together near 0."""

    def process(self, x: np.ndarray) -> np.ndarray:
        squeezed = np.sign(x) * np.log1p(self.mu() * np.abs(x)) / np.log1p(self.mu(), dtype=x.dtype)
        return ((squeezed + 1) / 2 * self.mu() + 0.5).astype(np.int32)


class MuLawDecoding(MuLaw):
    """From the codes of `MuLawEncoding` back to samples."""

    def process(self, x: np.ndarray) -> np.ndarray:
        squeezed = x / self.mu() * 2 - 1
        return np.sign(squeezed) * np.expm1(np.abs(squeezed) * np.log1p(self.mu(), dtype=x.dtype)) / self.mu()


@attributes
class Dither(AudioTensorOperation):
    """Rounds to 16 bits after adding less than a step: a triangle along time, or random samples of the wave itself.

    With `noise_shaping`, the error of each sample is added to the next.
    """

    is_random = True

    density_function: DensityFunction = DensityFunction.TPDF
    noise_shaping: bool = False

    def process(self, x: np.ndarray) -> np.ndarray:
        steps = x * (2**15 - 2) + self._noise(x).astype(x.dtype)
        out = np.trunc(steps + np.copysign(0.5, steps)) / 2**15
        if self.noise_shaping:
            out[..., 1:] += (out - x)[..., :-1]
        return out

    def _noise(self, x: np.ndarray) -> np.ndarray:
        if self.density_function is DensityFunction.TPDF:
            return 1 - np.abs(np.linspace(-1, 1, x.shape[-1], endpoint=False))
        draws, rows = self.draws(), x.reshape(-1, x.shape[-1])
        count = 1 if self.density_function is DensityFunction.RPDF else 7
        return np.sum([rows[tuple(draws.below(n) if n > 1 else 0 for n in rows.shape)] for _ in range(count)])
