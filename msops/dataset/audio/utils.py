"""The options of audio transforms, and the matrices that regroup a spectrum."""

import enum

import numpy as np

from ...core.checks import NonNegative, NonNegativeInt, Positive, PositiveInt, checked

__all__ = [
    *("BorderType", "DensityFunction", "FadeShape", "GainType", "Interpolation", "MelType", "Modulation"),
    *("NormMode", "NormType", "ResampleMethod", "ScaleType", "WindowType"),
    *("create_dct", "linear_fbanks", "melscale_fbanks"),
]


class BorderType(str, enum.Enum):
    """What padding holds. The values are the modes of `np.pad`."""

    CONSTANT, EDGE, REFLECT, SYMMETRIC = "constant", "edge", "reflect", "symmetric"


class DensityFunction(str, enum.Enum):
    """The noise of `Dither`: triangular, rectangular or Gaussian."""

    TPDF, RPDF, GPDF = "TPDF", "RPDF", "GPDF"


class FadeShape(str, enum.Enum):
    """The curve of a `Fade`."""

    QUARTER_SINE = QUARTERSINE = "quarter_sine"
    HALF_SINE = HALFSINE = "half_sine"
    LINEAR, LOGARITHMIC, EXPONENTIAL = "linear", "logarithmic", "exponential"


class GainType(str, enum.Enum):
    """The unit of a gain."""

    AMPLITUDE, POWER, DB = "amplitude", "power", "db"


class Interpolation(str, enum.Enum):
    """How `Flanger` reads between two samples."""

    LINEAR, QUADRATIC = "linear", "quadratic"


class MelType(str, enum.Enum):
    """The formula of the mel scale."""

    HTK, SLANEY = "htk", "slaney"


class Modulation(str, enum.Enum):
    """The wave by which a delay varies."""

    SINUSOIDAL, TRIANGULAR = "sinusoidal", "triangular"


class NormMode(str, enum.Enum):
    """Whether a cosine transform is orthonormal."""

    ORTHO, NONE = "ortho", "none"


class NormType(str, enum.Enum):
    """Whether each mel filter has the area 1, or else the height 1."""

    SLANEY, NONE = "slaney", "none"


class ResampleMethod(str, enum.Enum):
    """The window on the filter of `Resample`: Hann's or Kaiser's."""

    SINC_INTERPOLATION, KAISER_WINDOW = "sinc_interpolation", "kaiser_window"


class ScaleType(str, enum.Enum):
    """What a spectrogram holds."""

    POWER, MAGNITUDE = "power", "magnitude"


class WindowType(str, enum.Enum):
    """The window on each frame."""

    BARTLETT, BLACKMAN, HAMMING, HANN, KAISER = "bartlett", "blackman", "hamming", "hann", "kaiser"


@checked
def create_dct(n_mfcc: PositiveInt, n_mels: PositiveInt, norm: NormMode = NormMode.NONE) -> np.ndarray:
    """The matrix of the second cosine transform, of shape (n_mels, n_mfcc)."""
    matrix = 2 * np.cos(np.pi / n_mels * np.outer(np.arange(n_mels) + 0.5, np.arange(n_mfcc)))
    if norm is NormMode.ORTHO:
        matrix /= np.sqrt(n_mels * np.where(np.arange(n_mfcc) == 0, 4, 2))
    return matrix.astype(np.float32)


def _triangles(corners: np.ndarray, n_freqs: int, sample_rate: int) -> np.ndarray:
    """Each column rises from one corner to the next, and falls to the one after."""
    if corners[0] > corners[-1]:
        raise ValueError("'f_min' must not be above 'f_max'")
    bins, widths = np.linspace(0, sample_rate // 2, n_freqs)[:, None], np.diff(corners)
    with np.errstate(all="ignore"):
        return np.fmax(np.minimum((bins - corners[:-2]) / widths[:-1], (corners[2:] - bins) / widths[1:]), 0)


@checked
def linear_fbanks(
    n_freqs: NonNegativeInt, f_min: NonNegative, f_max: Positive, n_filter: PositiveInt, sample_rate: PositiveInt
) -> np.ndarray:
    """Evenly spaced triangular filters, as a matrix of shape (n_freqs, n_filter)."""
    return _triangles(np.linspace(f_min, f_max, n_filter + 2), n_freqs, sample_rate).astype(np.float32)


def _slaney_corners(f_min: float, f_max: float, count: int) -> np.ndarray:
    """Slaney's scale is linear up to 1 kHz, which is 15 mel, and logarithmic above.

    MindSpore's way there and its way back used different logarithms, and it left the linear part at 1,000 mel instead
    of 1 kHz. Its filters therefore overshoot `f_max`. Models were trained on them, so they are kept.
    """
    step = np.log2(6.4) / 27
    ends = [f * 0.015 if f * 0.015 < 1000 else 15 + np.log2(f / 1000) / step for f in (f_min, f_max)]
    mels = np.linspace(ends[0], ends[1], count)
    return np.where(mels < 15, mels / 0.015, 1000 * np.exp(step * (mels - 15)))


@checked
def melscale_fbanks(
    n_freqs: NonNegativeInt,
    f_min: NonNegative,
    f_max: Positive,
    n_mels: PositiveInt,
    sample_rate: PositiveInt,
    norm: NormType = NormType.NONE,
    mel_type: MelType = MelType.HTK,
) -> np.ndarray:
    """Triangular filters that are evenly spaced on the mel scale, as a matrix of shape (n_freqs, n_mels)."""
    if mel_type is MelType.HTK:
        corners = np.geomspace(700 + f_min, 700 + f_max, n_mels + 2) - 700
    else:
        corners = _slaney_corners(f_min, f_max, n_mels + 2)
    filters = _triangles(corners, n_freqs, sample_rate)
    return (filters * 2 / (corners[2:] - corners[:-2]) if norm is NormType.SLANEY else filters).astype(np.float32)
