"""Recursive filters. The biquads are those of Bristow-Johnson's Audio EQ Cookbook and of SoX, and clip to ±1."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from scipy import signal

from ...core.checks import Must, checked
from ...core.primitive import attributes
from .base import AudioTensorOperation, Rate

__all__ = [
    *("AllpassBiquad", "BandBiquad", "BandpassBiquad", "BandrejectBiquad", "BassBiquad", "Biquad", "DeemphBiquad"),
    *("EqualizerBiquad", "Filtfilt", "HighpassBiquad", "LFilter", "LowpassBiquad", "RiaaBiquad", "TrebleBiquad"),
]

Quality = Annotated[float, Must("above 0 and at most 1", lambda q: 0 < q <= 1)]
Coefficients = tuple[Sequence[float] | np.ndarray, Sequence[float] | np.ndarray]


class Filter(AudioTensorOperation):
    floats_only = True
    clamp = True

    def coefficients(self) -> Coefficients:
        """Those of the numerator, and those of the denominator."""
        raise NotImplementedError

    def filtered(self, x: np.ndarray) -> np.ndarray:
        return signal.lfilter(*self.coefficients(), x)

    def process(self, x: np.ndarray) -> np.ndarray:
        return self.filtered(x).clip(-1, 1) if self.clamp else self.filtered(x)


class LFilter(Filter):
    """The difference equation Σ a[k] · y[t - k] = Σ b[k] · x[t - k]; with `clamp`, y is then clipped to ±1."""

    @checked
    def __init__(self, a_coeffs: Sequence[float], b_coeffs: Sequence[float], clamp: bool = True) -> None:
        if len(a_coeffs) != len(b_coeffs) or not a_coeffs or a_coeffs[0] == 0:
            raise ValueError("'a_coeffs' and 'b_coeffs' must have one length, and a_coeffs[0] must not be 0")
        self.a_coeffs, self.b_coeffs, self.clamp = a_coeffs, b_coeffs, clamp

    def coefficients(self) -> Coefficients:
        return self.b_coeffs, self.a_coeffs


class Filtfilt(LFilter):
    """`LFilter` forwards and then backwards, which shifts no phase."""

    def filtered(self, x: np.ndarray) -> np.ndarray:
        return super().filtered(super().filtered(x)[..., ::-1])[..., ::-1]


@attributes
class Biquad(Filter):
    """A filter of the second order, from its six coefficients."""

    b0: float
    b1: float
    b2: float
    a0: Annotated[float, Must("other than 0", lambda a: a != 0)]
    a1: float
    a2: float

    def coefficients(self) -> Coefficients:
        return (self.b0, self.b1, self.b2), (self.a0, self.a1, self.a2)


def _resonance(sample_rate: int, frequency: float, quality: float) -> tuple[float, float, np.ndarray]:
    """The cosine of the frequency's angle, half the bandwidth, and the denominator that most biquads share."""
    angle = 2 * np.pi * frequency / sample_rate
    cos, alpha = np.cos(angle), np.sin(angle) / (2 * quality)
    return cos, alpha, np.array([1 + alpha, -2 * cos, 1 - alpha])


@attributes
class AroundCentre(Filter):
    sample_rate: Rate
    central_freq: float
    Q: Quality = 0.707

    def resonance(self) -> tuple[float, float, np.ndarray]:
        return _resonance(self.sample_rate, self.central_freq, self.Q)


class AllpassBiquad(AroundCentre):
    """Turns the phase around `central_freq`, and keeps every amplitude."""

    def coefficients(self) -> Coefficients:
        *_, poles = self.resonance()
        return poles[::-1], poles


class BandrejectBiquad(AroundCentre):
    """Removes the band around `central_freq`."""

    def coefficients(self) -> Coefficients:
        cos, _, poles = self.resonance()
        return (1, -2 * cos, 1), poles


@attributes
class BandpassBiquad(AroundCentre):
    """Keeps the band around `central_freq`, where the gain is 1, or with `const_skirt_gain` Q."""

    const_skirt_gain: bool = False

    def coefficients(self) -> Coefficients:
        _, alpha, poles = self.resonance()
        gain = alpha * self.Q if self.const_skirt_gain else alpha
        return (gain, 0, -gain), poles


@attributes
class BandBiquad(AroundCentre):
    """A resonator at `central_freq`. It keeps the level of a tone there, or with `noise` that of white noise."""

    noise: bool = False

    def coefficients(self) -> Coefficients:
        a2 = np.exp(-2 * np.pi * self.central_freq / self.Q / self.sample_rate)
        a1 = -4 * a2 / (1 + a2) * self.resonance()[0]
        power = ((1 + a2) ** 2 - a1**2) * (1 - a2) / (1 + a2) if self.noise else (1 - a1**2 / (4 * a2)) * (1 - a2) ** 2
        return (np.sqrt(power), 0, 0), (1, a1, a2)


@attributes
class WithCutoff(Filter):
    sample_rate: Rate
    cutoff_freq: float
    Q: Quality = 0.707


class LowpassBiquad(WithCutoff):
    """Keeps what is below `cutoff_freq`."""

    def coefficients(self) -> Coefficients:
        cos, _, poles = _resonance(self.sample_rate, self.cutoff_freq, self.Q)
        return (1 - cos) * np.array([0.5, 1, 0.5]), poles


class HighpassBiquad(WithCutoff):
    """Keeps what is above `cutoff_freq`."""

    def coefficients(self) -> Coefficients:
        cos, _, poles = _resonance(self.sample_rate, self.cutoff_freq, self.Q)
        return (1 + cos) * np.array([0.5, -1, 0.5]), poles


@attributes
class EqualizerBiquad(Filter):
    """Raises the band around `center_freq` by `gain` dB."""

    sample_rate: Rate
    center_freq: float
    gain: float
    Q: Quality = 0.707

    def coefficients(self) -> Coefficients:
        root = 10 ** (self.gain / 40)
        zeros, poles = (_resonance(self.sample_rate, self.center_freq, q)[2] for q in (self.Q / root, self.Q * root))
        return zeros, poles


def _shelf(sample_rate: int, frequency: float, quality: float, gain: float, is_high: bool) -> Coefficients:
    """A high shelf is a low one mirrored, and the poles of either are the zeros of the opposite gain."""
    cos, alpha, _ = _resonance(sample_rate, frequency, quality)
    side = -1 if is_high else 1

    def polynomial(root: float) -> np.ndarray:
        middle, spread = root + 1 - side * (root - 1) * cos, 2 * np.sqrt(root) * alpha
        return np.array([middle + spread, 2 * (side * (root - 1) - (root + 1) * cos), middle - spread])

    return polynomial(10 ** (gain / 40)), polynomial(10 ** (-gain / 40))


@attributes
class BassBiquad(Filter):
    """Raises what is below `central_freq` by `gain` dB."""

    sample_rate: Rate
    gain: float
    central_freq: float = 100.0
    Q: Quality = 0.707

    def coefficients(self) -> Coefficients:
        return _shelf(self.sample_rate, self.central_freq, self.Q, self.gain, is_high=False)


@attributes
class TrebleBiquad(Filter):
    """Raises what is above `central_freq` by `gain` dB."""

    sample_rate: Rate
    gain: float
    central_freq: float = 3000
    Q: Quality = 0.707

    def coefficients(self) -> Coefficients:
        return _shelf(self.sample_rate, self.central_freq, self.Q, self.gain, is_high=True)


@attributes
class DeemphBiquad(Filter):
    """Undoes the pre-emphasis of a CD (IEC 60908) or a DAT."""

    sample_rate: Literal[44100, 48000]

    def coefficients(self) -> Coefficients:
        frequency, slope, gain = {44100: (5283, 0.4845, -9.477), 48000: (5356, 0.479, -9.62)}[self.sample_rate]
        root = 10 ** (gain / 40)
        quality = ((root + 1 / root) * (1 / slope - 1) + 2) ** -0.5
        return _shelf(self.sample_rate, frequency, quality, gain, is_high=True)


_RIAA = {  # the zeros and the poles
    44100: ((-0.2014898, 0.9233820), (0.7083149, 0.9924091)),
    48000: ((-0.1766069, 0.9321590), (0.7396325, 0.9931330)),
    88200: ((-0.1168735, 0.9648312), (0.8590646, 0.9964002)),
    96000: ((-0.1141486, 0.9676817), (0.8699137, 0.9966946)),
}


@attributes
class RiaaBiquad(Filter):
    """The playback curve of a vinyl record, with the gain 1 at 1 kHz."""

    sample_rate: Literal[44100, 48000, 88200, 96000]

    def coefficients(self) -> Coefficients:
        b, a = map(np.poly, _RIAA[self.sample_rate])
        return b / abs(signal.freqz(b, a, [1000], fs=self.sample_rate)[1]), a
