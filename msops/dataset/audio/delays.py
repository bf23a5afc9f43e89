"""Transforms that mix a wave with delayed copies of itself, or read it at another rate."""

import math
from typing import Annotated

import numpy as np
from scipy import signal, special

from ...core.checks import Must, Positive, PositiveInt, Probability, between
from ...core.primitive import attributes
from .base import AudioTensorOperation, Percentage
from .utils import Interpolation, Modulation, ResampleMethod

__all__ = ["Flanger", "Phaser", "Resample"]


def _sweep(modulation: Modulation, period: int, start: float, times: np.ndarray) -> np.ndarray:
    """A wave between 0 and 1 that has gone through the fraction `start` of its period at time 0."""
    turns = (times + int(start * period + 0.5)) % period / period
    if modulation is Modulation.SINUSOIDAL:
        return (1 + np.sin(2 * np.pi * turns)) / 2
    return (1 + signal.sawtooth(2 * np.pi * (turns + 0.25), width=0.5)) / 2


@attributes
class Phaser(AudioTensorOperation):
    """Feeds the output back with a delay that sweeps up to `delay_ms`, `mod_speed` times a second."""

    sample_rate: int
    gain_in: Probability = 0.4
    gain_out: Annotated[float, between(0, 1e9)] = 0.74
    delay_ms: Annotated[float, between(0, 5)] = 3.0
    decay: Annotated[float, between(0, 0.99)] = 0.4
    mod_speed: Annotated[float, between(0.1, 2)] = 0.5
    sinusoidal: bool = True

    def process(self, x: np.ndarray) -> np.ndarray:
        longest = int(self.delay_ms * 0.001 * self.sample_rate + 0.5)
        self.require(longest > 0, "needs a delay of at least one sample")
        modulation = Modulation.SINUSOIDAL if self.sinusoidal else Modulation.TRIANGULAR
        sweep = _sweep(modulation, int(self.sample_rate / self.mod_speed + 0.5), 0.25, np.arange(x.shape[-1]))
        delays = longest - (sweep * (longest - 1) + 0.5).astype(int)
        out = np.moveaxis(x.astype(float) * self.gain_in, -1, 0).copy()
        for time, delay in enumerate(delays.tolist()):
            if delay <= time:
                out[time] += self.decay * out[time - delay]
        return np.clip(np.moveaxis(out, 0, -1) * self.gain_out, -1, 1)


@attributes
class Flanger(AudioTensorOperation):
    """Mixes in a copy whose delay sweeps from `delay` to `delay + depth` ms, `speed` times a second.

    `regen` is the share of the copy that is fed back, `width` its share of the mix, and `phase` the lag of each
    channel's sweep behind the one before, all in percent.
    """

    axes = ("channel", "time")

    sample_rate: PositiveInt
    delay: Annotated[float, between(0, 30)] = 0.0
    depth: Annotated[float, between(0, 10)] = 2.0
    regen: Annotated[float, between(-95, 95)] = 0.0
    width: Percentage = 71.0
    speed: Annotated[float, between(0.1, 10)] = 0.5
    phase: Percentage = 25.0
    modulation: Modulation = Modulation.SINUSOIDAL
    interpolation: Interpolation = Interpolation.LINEAR

    def process(self, x: np.ndarray) -> np.ndarray:
        self.require(x.shape[-2] <= 4, f"takes at most 4 channels, but got {x.shape[-2]}")
        self.require(self.sample_rate >= self.speed, "needs a sample rate above its speed")
        delayed = np.stack([self._delayed(x[..., channel, :], channel) for channel in range(x.shape[-2])], -2)
        share = self.width / 100
        return np.clip((x + delayed * share * (1 - abs(self.regen) / 100)) / (1 + share), -1, 1)

    def _delayed(self, x: np.ndarray, channel: int) -> np.ndarray:
        times, period = np.arange(x.shape[-1]), int(self.sample_rate / self.speed)
        low, high = (int(ms / 1000 * self.sample_rate + 0.5) for ms in (self.delay, self.delay + self.depth))
        sweep = _sweep(self.modulation, period, 0.75, times + int(channel * period * self.phase / 100 + 0.5))
        part, whole = np.modf(low + (high - low) * sweep)
        if self.interpolation is Interpolation.LINEAR:
            weights = np.stack([1 - part, part], 1)
        else:
            weights = np.stack([(1 - part) * (2 - part) / 2, part * (2 - part), part * (part - 1) / 2], 1)
        line = np.concatenate([np.zeros((high + 2, *x.shape[:-1])), np.moveaxis(x, -1, 0)])
        taps = high + 2 + times[:, None] - (whole.astype(int)[:, None] + np.arange(weights.shape[1])) % (high + 2)
        for time in times[:-1] if self.regen else ():
            line[high + 3 + time] += self.regen / 100 * np.tensordot(weights[time], line[taps[time]], 1)
        return np.einsum("tk,tk...->...t", weights, line[taps])


@attributes
class Resample(AudioTensorOperation):
    """Another sample rate, through a windowed sinc that cuts off at `rolloff` of the lower Nyquist frequency."""

    orig_freq: Positive = 16000
    new_freq: Positive = 16000
    resample_method: ResampleMethod = ResampleMethod.SINC_INTERPOLATION
    lowpass_filter_width: PositiveInt = 6
    rolloff: Annotated[float, Must("above 0 and at most 1", lambda x: 0 < x <= 1)] = 0.99
    beta: float | None = None

    def apply(self, x: np.ndarray) -> np.ndarray:
        return x if self.orig_freq == self.new_freq else super().apply(x)

    def process(self, x: np.ndarray) -> np.ndarray:
        self.require(min(self.orig_freq, self.new_freq) >= 1, "needs rates of 1 or more")
        common = math.gcd(int(self.orig_freq), int(self.new_freq))
        down, up = int(self.orig_freq) // common, int(self.new_freq) // common
        cutoff, width = self.rolloff * min(down, up), self.lowpass_filter_width
        reach = up * math.ceil(width * down / cutoff)
        crossings = np.clip(np.arange(-reach, reach + 1) * cutoff / (up * down), -width, width)
        taps = np.sinc(crossings) * self._window(crossings / width) * cutoff / (up * down)
        return signal.resample_poly(x, up, down, -1, taps)

    def _window(self, places: np.ndarray) -> np.ndarray:
        if self.resample_method is ResampleMethod.SINC_INTERPOLATION:
            return np.cos(places * np.pi / 2) ** 2
        beta = 14.769656459379492 if self.beta is None else self.beta
        return special.iv(3, beta * np.sqrt(1 - places**2)) / special.iv(3, beta)  # Kaiser's own has the order 0
