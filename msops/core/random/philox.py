"""Philox4x32-10 (Salmon et al., 2011), from which MindSpore drew weights. It scrambles a counter of four words."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ..tuning.threads import each

single = np.float32
_ROUNDS = 10
_FACTORS = 0xD2511F53, 0xCD9E8D57
_KEY_STEPS = 0x9E3779B9, 0xBB67AE85
_WORD = 2**32 - 1
_PIECE = 1 << 16  # values at a time, so that the ten rounds stay in the cache


def words(key: int, stream: int, counters: np.ndarray) -> np.ndarray:
    """A row of four words for each counter. It depends on the key, the stream and that counter alone."""
    counters, count = counters.astype(np.uint64), len(counters)
    a, b = counters.astype(np.uint32), (counters >> np.uint64(32)).astype(np.uint32)
    c, d = (np.full(count, half, np.uint32) for half in (stream & _WORD, stream >> 32))
    for turn in range(_ROUNDS):
        keys = [np.uint32(half + turn * step & _WORD) for half, step in zip((key, key >> 32), _KEY_STEPS)]
        (low_a, high_a), (low_c, high_c) = _halves(a, _FACTORS[0]), _halves(c, _FACTORS[1])
        a, b, c, d = high_c ^ b ^ keys[0], low_c, high_a ^ d ^ keys[1], low_a
    return np.stack([a, b, c, d], 1)


def _halves(x: np.ndarray, factor: int) -> tuple[np.ndarray, np.ndarray]:
    product = np.multiply(x, np.uint64(factor), dtype=np.uint64)
    return product.astype(np.uint32), (product >> np.uint64(32)).astype(np.uint32)


def _fractions(drawn: np.ndarray) -> np.ndarray:
    """float32 above 0 and below 1, from the low 23 bits."""
    return np.maximum((drawn & np.uint32(2**23 - 1)).astype(single) / single(2**23), single(1e-7))


def _filled(seed: int, size: int, convert: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    values = np.empty(size, single)

    def fill(start: int) -> None:
        piece = values[start : start + _PIECE]
        piece[:] = convert(words(seed, seed, np.arange(start, start + len(piece), 4) // 4).ravel())[: len(piece)]

    each(fill, range(0, size, _PIECE))
    return values


# From 1.9. The arguments are rounded to float32, and the arithmetic is float64.


def uniform(seed: int, size: int, bound: float) -> np.ndarray:
    """Even from -bound to bound."""
    bound = float(single(bound))
    return _filled(seed, size, lambda drawn: drawn * (2 * bound / 2**32) - bound)


def normal(seed: int, size: int, sigma: float, mean: float) -> np.ndarray:
    """By the method of Box and Muller: two words are the radius and the angle of a point."""

    def convert(drawn: np.ndarray) -> np.ndarray:
        first, second = _fractions(drawn).reshape(-1, 2).T.astype(float, order="C")
        radius, angle = np.sqrt(-2 * np.log(first)) * float(single(sigma)), 2 * float(single(3.1415926)) * second
        return np.stack([radius * np.cos(angle), radius * np.sin(angle)], 1).ravel() + float(single(mean))

    return _filled(seed, size, convert)


def truncated_normal(seed: int, size: int, sigma: float) -> np.ndarray:
    """Normal between -2 and 2, whatever sigma is."""
    from scipy.special import erfcinv

    spread = float(single(sigma)) * float(single(1.4142135))
    low, high = math.erfc(2 / spread), math.erfc(-2 / spread)
    return _filled(seed, size, lambda drawn: erfcinv(np.maximum(low + drawn * ((high - low) / 2**32), 1e-45)) * -spread)


# From 0.7 to 1.8.

_THREADS = 16


def chained_normal(key: int, stream: int, size: int, sigma: float, mean: float) -> np.ndarray:
    """Box and Muller again, in float32 and with 3.14 for π. Each of 16 threads filled a run of the values."""
    lengths = [size] if size <= _THREADS else [size // _THREADS] * (_THREADS - 1) + [size // _THREADS + size % _THREADS]
    starts = [-(-length * run // 4) for run, length in enumerate(lengths)]
    drawn = _chained_words(key, stream, starts, -(-lengths[-1] // 4))
    values = np.empty(size, single)
    for run, length in enumerate(lengths):
        first, second = _fractions(drawn[:, :, run]).reshape(-1, 2).T
        radius, angle = np.sqrt(-2 * np.log(first).astype(float)), 2 * single(3.14) * second
        pairs = np.stack([radius * np.sin(angle), radius * np.cos(angle)], 1)
        values[run * lengths[0] :][:length] = pairs.ravel()[:length]
    return values * single(sigma) + single(mean)


def _chained_words(key: int, stream: int, starts: list[int], count: int) -> np.ndarray:
    """Words by row, place and run, of a variant whose result, plus 1, is the next counter. Its key is never reset.

    So only the runs can advance together. They are the 64-bit lanes of Python ints, which beat arrays this short.
    """
    size = 8 * len(starts)
    ones = sum(1 << 64 * lane for lane in range(len(starts)))
    low, step, (first_factor, second_factor) = ones * _WORD, ones * _KEY_STEPS[0], _FACTORS
    a, b, c, d = sum(start << 64 * lane for lane, start in enumerate(starts)), 0, ones * stream, 0
    keys, rows = ones * key, bytearray()
    for _ in range(count):
        for _ in range(_ROUNDS):  # the upper half of a lane is cleared only where it would matter
            first, second = a * first_factor, c * second_factor
            a, b, c, d = (second >> 32 ^ b ^ keys) & low, second, (first >> 32 ^ d ^ keys) & low, first
            keys += step
        a, keys = a + ones, keys & low
        b += a >> 32 & ones
        a &= low
        rows += (a | (b & low) << 32).to_bytes(size, "little") + (c | (d & low) << 32).to_bytes(size, "little")
    return np.frombuffer(rows, "<u4").reshape(count, 2, len(starts), 2).swapaxes(2, 3).reshape(count, 4, len(starts))
