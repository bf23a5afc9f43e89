"""From waves to spectrograms and back."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, signal

from ...core.checks import NonNegative, NonNegativeInt, Positive, PositiveInt, checked
from ...core.primitive import attributes
from .base import AudioTensorOperation
from .utils import BorderType, MelType, NormType, WindowType, melscale_fbanks

__all__ = [
    *("Angle", "ComplexNorm", "GriffinLim", "InverseMelScale", "Magphase", "MelScale"),
    *("PhaseVocoder", "SpectralCentroid", "Spectrogram", "TimeStretch"),
]


def _as_complex(pairs: np.ndarray) -> np.ndarray:
    return pairs[..., 0] + 1j * pairs[..., 1]


def _as_pairs(z: np.ndarray) -> np.ndarray:
    return np.stack([z.real, z.imag], -1)


def pad_time(x: np.ndarray, before: int, after: int, mode: Any = "constant") -> np.ndarray:
    return np.pad(x, [(0, 0)] * (x.ndim - 1) + [(before, after)], mode)


class Framed(AudioTensorOperation):
    """A transform that looks at a wave through a sliding window."""

    def set_frames(self, n_fft: int, win_length: int | None, hop_length: int | None, window: WindowType) -> None:
        self.n_fft, self.win_length, self.window = n_fft, win_length or n_fft, window
        self.hop_length = hop_length or self.win_length // 2
        if self.win_length > n_fft or not self.hop_length:
            raise ValueError("'win_length' must be at most 'n_fft', and 'hop_length' at least 1")

    def weights(self) -> np.ndarray:
        kind = ("kaiser", 12) if self.window is WindowType.KAISER else self.window.value
        spare = self.n_fft - self.win_length
        return pad_time(signal.get_window(kind, self.win_length), spare // 2, spare - spare // 2)

    def spectra(self, x: np.ndarray, border: BorderType | None = BorderType.REFLECT) -> np.ndarray:
        """The complex spectrogram. With a border, each frame is centred on its time."""
        x = pad_time(x, self.n_fft // 2, self.n_fft // 2, border.value) if border else x
        self.require(x.shape[-1] >= self.n_fft, f"needs n_fft={self.n_fft} samples, but got {x.shape[-1]}")
        frames = sliding_window_view(x, self.n_fft, -1)[..., :: self.hop_length, :]
        return fft.rfft(frames * self.weights()).swapaxes(-1, -2)


class Spectrogram(Framed):
    """|STFT| to the `power`, of shape (..., freq, time). With the power 0, the complex STFT itself."""

    @checked
    def __init__(
        self,
        n_fft: PositiveInt = 400,
        win_length: PositiveInt | None = None,
        hop_length: PositiveInt | None = None,
        pad: NonNegativeInt = 0,
        window: WindowType = WindowType.HANN,
        power: NonNegative = 2.0,
        normalized: bool = False,
        center: bool = True,
        pad_mode: BorderType = BorderType.REFLECT,
        onesided: bool = True,
    ) -> None:
        self.set_frames(n_fft, win_length, hop_length, window)
        self.pad, self.power, self.normalized = pad, power, normalized
        self.center, self.pad_mode, self.onesided = center, pad_mode, onesided

    def process(self, x: np.ndarray) -> np.ndarray:
        spectra = self.spectra(pad_time(x, self.pad, self.pad), self.pad_mode if self.center else None)
        if self.normalized:
            spectra /= np.linalg.norm(self.weights())
        if not self.onesided:  # MindSpore mirrored the upper half without conjugating it
            spectra = spectra[..., np.minimum(np.arange(self.n_fft), np.arange(self.n_fft, 0, -1)), :]
        return np.abs(spectra) ** self.power if self.power else _as_pairs(spectra)


class SpectralCentroid(Framed):
    """The mean frequency of each frame, weighted by magnitude, of shape (..., 1, time)."""

    @checked
    def __init__(
        self,
        sample_rate: NonNegativeInt,
        n_fft: PositiveInt = 400,
        win_length: PositiveInt | None = None,
        hop_length: PositiveInt | None = None,
        pad: NonNegativeInt = 0,
        window: WindowType = WindowType.HANN,
    ) -> None:
        self.set_frames(n_fft, win_length, hop_length, window)
        self.sample_rate, self.pad = sample_rate, pad

    def process(self, x: np.ndarray) -> np.ndarray:
        magnitudes = np.abs(self.spectra(pad_time(x, self.pad, self.pad)))
        frequencies = np.linspace(0, self.sample_rate // 2, magnitudes.shape[-2])
        return frequencies[None] @ magnitudes / magnitudes.sum(-2, keepdims=True)


class GriffinLim(Framed):
    """A wave that has this spectrogram. Each round keeps the phases of the last wave, and restores the magnitudes."""

    axes = ("freq", "time")
    is_random = True

    @checked
    def __init__(
        self,
        n_fft: PositiveInt = 400,
        n_iter: PositiveInt = 32,
        win_length: NonNegativeInt | None = None,
        hop_length: NonNegativeInt | None = None,
        window_type: WindowType = WindowType.HANN,
        power: Positive = 2,
        momentum: NonNegative = 0.99,
        length: NonNegativeInt | None = None,
        rand_init: bool = True,
    ) -> None:
        self.set_frames(n_fft, win_length, hop_length, window_type)
        self.n_iter, self.power, self.momentum, self.length, self.rand_init = n_iter, power, momentum, length, rand_init

    def process(self, x: np.ndarray) -> np.ndarray:
        self.require(x.shape[-2] == self.n_fft // 2 + 1, f"needs n_fft / 2 + 1 frequencies, but got {x.shape[-2]}")
        magnitudes = x.reshape(-1, *x.shape[-2:]).astype(float) ** (1 / self.power)
        phases: Any = 1
        earlier: Any = 0
        if self.rand_init:
            pairs = self.draws().doubles(2 * x.size).reshape(len(magnitudes), *x.shape[:-3:-1], 2)
            phases = _as_complex(pairs[..., ::-1]).swapaxes(1, 2)
        for _ in range(self.n_iter):
            rebuilt = self.spectra(self._wave(magnitudes * phases))[..., : x.shape[-1]]
            rebuilt = pad_time(rebuilt, 0, x.shape[-1] - rebuilt.shape[-1])
            phases, earlier = rebuilt - self.momentum / (1 + self.momentum) * earlier, rebuilt
            phases /= np.abs(phases) + 1e-16
        wave = self._wave(magnitudes * phases)
        return wave[0] if x.ndim == 2 else wave

    def _wave(self, spectra: np.ndarray) -> np.ndarray:
        """The wave whose frames are nearest to these, by least squares."""
        count, weights = spectra.shape[-1], self.weights()
        places = (self.hop_length * np.arange(count) + np.arange(self.n_fft)[:, None]).ravel()
        sums = np.array([np.bincount(places, (fft.irfft(one.T, self.n_fft) * weights).T.ravel()) for one in spectra])
        cover = np.bincount(places, np.repeat(weights**2, count))
        wave = (sums / np.where(cover > 1e-30, cover, 1))[:, self.n_fft // 2 :]
        length = self.length or wave.shape[1] - self.n_fft // 2
        return pad_time(wave, 0, length)[:, :length]


class Angle(AudioTensorOperation):
    """The phase of each complex number."""

    axes = ("complex",)

    def process(self, x: np.ndarray) -> np.ndarray:
        return np.arctan2(x[..., 1], x[..., 0])


@attributes
class ComplexNorm(AudioTensorOperation):
    """The magnitude of each complex number, to the `power`."""

    axes = ("complex",)

    power: NonNegative = 1.0

    def process(self, x: np.ndarray) -> Any:
        return np.square(x, dtype=float).sum(-1) ** (self.power / 2)


class Magphase(ComplexNorm):
    """Two columns: that of `ComplexNorm`, and that of `Angle`."""

    def process(self, x: np.ndarray) -> Any:
        return super().process(x), Angle().process(x)


@attributes
class PhaseVocoder(AudioTensorOperation):
    """Speeds a complex spectrogram up by `rate`, at the same pitch. `phase_advance` has a row for each frequency."""

    axes = ("freq", "time", "complex")

    rate: Positive
    phase_advance: np.ndarray

    def process(self, x: np.ndarray) -> np.ndarray:
        if self.rate == 1:
            return x
        count = len(self.phase_advance)
        self.require(count == x.shape[-3], f"is for {count} frequencies, but got {x.shape[-3]}")
        times = np.arange(x.shape[-2] / self.rate + 1, dtype=x.dtype) * np.float32(self.rate)
        part, whole = np.modf(times[times < x.shape[-2]])
        spectra = pad_time(_as_complex(x.astype(float)), 0, 1)
        before, after = spectra[..., whole.astype(int)], spectra[..., whole.astype(int) + 1]
        # The phase advance only says how many whole turns lie between two frames, and no sine can tell.
        turns = pad_time(np.angle(after) - np.angle(before), 1, 0)[..., :-1]
        phases = np.angle(spectra[..., :1]) + turns.cumsum(-1)
        return _as_pairs((part * np.abs(after) + (1 - part) * np.abs(before)) * np.exp(1j * phases))


class TimeStretch(PhaseVocoder):
    """`PhaseVocoder` for a spectrogram of `n_freq` frequencies, whose frames are `hop_length` apart."""

    @checked
    def __init__(
        self, hop_length: PositiveInt | None = None, n_freq: PositiveInt = 201, fixed_rate: Positive | None = None
    ) -> None:
        super().__init__(fixed_rate or 1, np.linspace(0, np.pi * (hop_length or n_freq - 1), n_freq))


class MelScale(AudioTensorOperation):
    """Regroups a spectrogram's `n_stft` frequencies into `n_mels` bands."""

    axes = ("freq", "time")

    @checked
    def __init__(
        self,
        n_mels: PositiveInt = 128,
        sample_rate: PositiveInt = 16000,
        f_min: NonNegative = 0,
        f_max: Positive | None = None,
        n_stft: PositiveInt = 201,
        norm: NormType = NormType.NONE,
        mel_type: MelType = MelType.HTK,
    ) -> None:
        f_max = f_max or sample_rate // 2
        if f_min >= f_max:
            raise ValueError(f"'f_min' must be below 'f_max', which is {f_max}")
        self.filters = melscale_fbanks(n_stft, f_min, f_max, n_mels, sample_rate, norm, mel_type)

    def process(self, x: np.ndarray) -> np.ndarray:
        self.require(x.shape[-2] == len(self.filters), f"has n_stft={len(self.filters)}, but got {x.shape[-2]} rows")
        return self.filters.T @ x


class InverseMelScale(AudioTensorOperation):
    """A spectrogram with these mel bands, found by gradient descent from noise. "sgd_momentum" never had an effect."""

    axes = ("mel", "time")
    is_random = True

    @checked
    def __init__(
        self,
        n_stft: PositiveInt,
        n_mels: PositiveInt = 128,
        sample_rate: PositiveInt = 16000,
        f_min: NonNegative = 0.0,
        f_max: Positive | None = None,
        max_iter: PositiveInt = 100000,
        tolerance_loss: Positive = 1e-5,
        tolerance_change: Positive = 1e-8,
        sgdargs: dict | None = None,
        norm: NormType = NormType.NONE,
        mel_type: MelType = MelType.HTK,
    ) -> None:
        self.filters = MelScale(n_mels, sample_rate, f_min, f_max, n_stft, norm, mel_type).filters
        self.max_iter, self.tolerance_loss, self.tolerance_change = max_iter, tolerance_loss, tolerance_change
        self.learning_rate = sgdargs["sgd_lr"] if sgdargs else 0.1

    def process(self, x: np.ndarray) -> np.ndarray:
        self.require(x.shape[-2] == self.filters.shape[1], f"has n_mels={self.filters.shape[1]}, but got {x.shape}")
        draws = self.draws()
        found = np.array([self._descend(bands, draws) for bands in x.reshape(-1, *x.shape[-2:])])
        return np.maximum(found, 0).reshape(*(x.shape[:-2] or (1,)), *found.shape[1:])

    def _descend(self, bands: np.ndarray, draws: Any) -> np.ndarray:
        frames, loss = bands.shape[1], np.inf
        noise = draws.doubles if bands.dtype == np.float64 else draws.floats
        guess = noise(len(self.filters) * frames).reshape(-1, frames)
        for _ in range(self.max_iter):
            error = bands - self.filters.T @ guess
            earlier, loss = loss, np.mean(error**2)
            if loss < self.tolerance_loss or abs(earlier - loss) < self.tolerance_change:
                break
            guess = guess + self.learning_rate / frames * (self.filters @ error)
        return guess
