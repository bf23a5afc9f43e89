"""The Poisson and gamma kernels of the CPU. Each draws until it accepts a value, from a generator of its own."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

import numpy as np

from . import philox
from .engines import marsaglia_tsang

_BLOCKS_RESERVED = 256  # Philox's, for each value
_BLOCKS_LIKELY = 4


def _double(high: int, low: int) -> float:
    """From 0 up to 1, of 52 bits."""
    return ((high & 0xFFFFF) << 32 | low) / 2**52


def _pcg_words(seed: int) -> Iterator[int]:
    """O'Neill's PCG-XSH-RS, as Eigen seeds it."""
    factor = 6364136223846793005
    state = (seed * factor + 0xDA3E39CB94B95BDB) % 2**64
    while True:
        yield (state ^ state >> 22) >> 22 + (state >> 61) & 0xFFFFFFFF
        state = (state * factor + 1) % 2**64


def poissons(seed: int, rates: np.ndarray, count: int) -> np.ndarray:
    """`count` rows, with a value for each rate."""
    words = _pcg_words(seed)
    fractions = map(_double, words, words)
    return np.transpose([[_poisson(rate, fractions) for _ in range(count)] for rate in rates.ravel().tolist()])


def _poisson(rate: float, fractions: Iterator[float]) -> int:
    """By Knuth's product of fractions, or from 10 by Hörmann's transformed rejection, whose constants these are."""
    if rate < 10:
        products = itertools.accumulate(fractions, float.__mul__)
        return next(k for k, product in enumerate(products) if product <= math.exp(-rate))
    b = 0.931 + 2.53 * math.sqrt(rate)
    a = 0.02483 * b - 0.059
    while True:
        u, v = next(fractions) - 0.5, next(fractions)
        margin = 0.5 - abs(u)
        k = math.floor((2 * a / margin + b) * u + rate + 0.43)
        if margin >= 0.07 and v <= 0.9277 - 3.6224 / (b - 2):
            return k
        if k >= 0 and (margin >= 0.013 or v <= margin):
            envelope = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / margin**2 + b)
            if envelope <= math.exp(k * math.log(rate) - rate - math.lgamma(k + 1)):
                return k


def gammas(key: int, stream: int, alphas: np.ndarray, count: int, skip: int) -> np.ndarray:
    """`count` rows, with a value for each alpha, after `skip` earlier values."""
    starts = (skip + np.arange(alphas.size * count)) * _BLOCKS_RESERVED
    likely = philox.words(key, stream, np.add.outer(starts, np.arange(_BLOCKS_LIKELY)).ravel())

    def blocks(start: int, ready: np.ndarray) -> Iterator[list[int]]:
        yield from ready.tolist()
        yield from philox.words(key, stream, start + np.arange(_BLOCKS_LIKELY, _BLOCKS_RESERVED)).tolist()

    sources = map(blocks, starts.tolist(), likely.reshape(len(starts), _BLOCKS_LIKELY, 4))
    return np.reshape(list(map(_gamma, alphas.repeat(count).tolist(), sources)), (-1, count)).T


def _gamma(alpha: float, blocks: Iterator[list[int]]) -> float:
    """A block makes two fractions or two normals, and the last is used first."""

    def box_muller(block: list[int]) -> tuple[float, float]:
        radius, angle = math.sqrt(-2 * math.log(max(_double(*block[:2]), 1e-7))), math.tau * _double(*block[2:])
        return radius * math.cos(angle), radius * math.sin(angle)

    fractions = (_double(*half) for block in blocks for half in (block[2:], block[:2]))
    if alpha == 1:
        return -math.log1p(-next(fractions))
    return marsaglia_tsang(alpha, itertools.chain.from_iterable(map(box_muller, blocks)).__next__, fractions.__next__)
