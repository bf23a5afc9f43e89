"""Finding where speech begins, by the method of SoX's `vad`."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import fft, signal

from ...core.checks import NonNegative, Positive, PositiveInt
from ...core.primitive import attributes
from .base import AudioTensorOperation

__all__ = ["Vad"]


def _window(length: int) -> np.ndarray:
    return signal.get_window("hann", length) * 2 / math.sqrt(length)


@attributes
class Vad(AudioTensorOperation):
    """Cuts the silence and noise before the first voice. Times are in seconds, and frequencies in Hz.

    A voice has harmonics, which show as power in the cepstrum. That is measured `measure_freq` times a second, above
    an estimate of the noise. Once its mean over `trigger_time` reaches `trigger_level`, the last `search_time` is
    searched for earlier bursts no more than `allowed_gap` apart.
    """

    sample_rate: PositiveInt
    trigger_level: float = 7.0
    trigger_time: NonNegative = 0.25
    search_time: Positive = 1.0
    allowed_gap: NonNegative = 0.25
    pre_trigger_time: NonNegative = 0.0
    boot_time: NonNegative = 0.35
    noise_up_time: NonNegative = 0.1
    noise_down_time: NonNegative = 0.01
    noise_reduction_amount: NonNegative = 1.35
    measure_freq: Positive = 20.0
    measure_duration: NonNegative | None = None
    measure_smooth_time: NonNegative = 0.4
    hp_filter_freq: Positive = 50.0
    lp_filter_freq: Positive = 6000.0
    hp_lifter_freq: Positive = 150.0
    lp_lifter_freq: Positive = 2000.0

    def process(self, x: np.ndarray) -> np.ndarray:
        length = self._samples(self.measure_duration or 2 / self.measure_freq)
        period = self._samples(1 / self.measure_freq)
        self.require(length and period, "measures more often, or more briefly, than there are samples")
        channels, count = x.reshape(-1, x.shape[-1]), math.ceil(self.search_time * self.measure_freq)
        history, mean = np.zeros((len(channels), count)), np.zeros(len(channels))  # the latest measure comes first
        end, kept = x.shape[-1], count
        for number, measures in enumerate(self._measures(channels, length, period)):
            history = np.column_stack([measures, history[:, :-1]])
            mean = measures + self._memory(self.trigger_time) * (mean - measures)
            if (triggered := np.flatnonzero(mean >= self.trigger_level)).size:
                end, kept = length + number * period, max(map(self._onset, history[triggered[0] :]))
                break
        return x[..., max(end - length - kept * period - self._samples(self.pre_trigger_time), 0) :]

    def _samples(self, seconds: float) -> int:
        return int(seconds * self.sample_rate + 0.5)

    def _memory(self, seconds: float) -> float:
        """The weight of the past in a moving average."""
        return math.exp(-1 / (seconds * self.measure_freq)) if seconds else 0

    def _measures(self, channels: np.ndarray, length: int, period: int) -> Iterator[np.ndarray]:
        size = max(1 << (length - 1).bit_length(), 16)
        low, high = (int(f / self.sample_rate * size + 0.5) for f in (self.hp_filter_freq, self.lp_filter_freq))
        low, high = max(low, 1), min(high, size // 2)
        first = math.ceil(self.sample_rate / 2 / self.lp_lifter_freq)
        last = min(int(self.sample_rate / 2 / self.hp_lifter_freq), size // 4)
        self.require(low < high and first < last, "has a filter or a lifter that lets nothing through")
        spectrum = noise = np.zeros((len(channels), high - low))
        for number, start in enumerate(range(0, channels.shape[1] - length + 1, period)):
            is_booting = number <= int(self.boot_time * self.measure_freq - 0.5)
            latest = np.abs(fft.rfft(channels[:, start : start + length] * _window(length), size))[:, low:high]
            memory = number / (number + 1) if is_booting else self._memory(self.measure_smooth_time)
            spectrum = latest + memory * (spectrum - latest)
            power = spectrum**2
            inertia = np.where(power > noise, self._memory(self.noise_up_time), self._memory(self.noise_down_time))
            noise = power if is_booting else power + inertia * (noise - power)
            clean = np.sqrt(np.maximum(power - self.noise_reduction_amount * noise, 0)) * _window(high - low)
            cepstrum = np.abs(fft.rfft(clean, size // 2))[:, first:last]
            yield np.maximum(21 + np.log(np.mean(cepstrum**2, 1)), 0)

    def _onset(self, history: np.ndarray) -> int:
        """How many measures back the silence before the first burst ends."""
        burst = silence = len(history)
        for age, measure in enumerate(history):
            if measure >= self.trigger_level and age <= burst + int(self.allowed_gap * self.measure_freq + 0.5):
                burst = silence = age
            elif measure == 0 and burst >= silence:
                silence = age
        return silence
