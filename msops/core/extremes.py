"""The values, lengths and orders in memory at which kernels go wrong. A wide `Draw` takes its unusual arrays from here.

A *spread* turns ordinary values, from -3 to 3, into a kind of unusual ones. It works in float64.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

Spread = Callable[[np.ndarray, np.dtype, np.random.Generator], np.ndarray]

#: Around the lengths of vector registers, tiles and blocks.
LENGTHS = (5, 6, 7, 8, 9, 11, 16, 17, 19, 32, 33, 64, 65, 100, 129, 257, 513, 1025, 2051, 4100)
#: Equal arrays in other orders in memory, each with the expression that makes it.
LAYOUTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "np.repeat({}.T, 2, 0)[::2].T": lambda x: np.repeat(x.T, 2, 0)[::2].T,
    "np.asfortranarray({})": np.asfortranarray,
    "np.flip(np.flip({}).copy())": lambda x: np.flip(np.flip(x).copy()),
    "np.repeat({}, 2, 0)[::2]": lambda x: np.repeat(x, 2, 0)[::2],
    "np.repeat({}, 3, -1)[..., 1::3]": lambda x: np.repeat(x, 3, -1)[..., 1::3],
    "np.moveaxis(np.moveaxis({}, 0, -1).copy(), -1, 0)": lambda x: np.moveaxis(np.moveaxis(x, 0, -1).copy(), -1, 0),
}


def limits_of(dtype: np.dtype) -> list[float]:
    """The ends of a dtype's range, and the numbers at which its precision, or that of a narrower one, runs out."""
    if dtype.kind in "iu":
        least, most = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
        return [most, least, most - 1, least + 1, 0, 1, *(n for n in (-1, 2**24 + 1, 2**53 + 1) if least <= n < most)]
    info = np.finfo(dtype)
    top, eps = float(info.max), float(info.eps)
    sizes = [top, top, top / 2, float(info.tiny), float(info.smallest_subnormal), 0.0, 1.0, 1 - eps / 2, 1 + eps]
    return [sign * size for size in (*sizes, 0.5 - eps / 4, 1 / eps + 1) for sign in (1, -1)]


def _decades(dtype: np.dtype, generator: np.random.Generator) -> float:
    """How many powers of ten to span: often a few, and at times all that the dtype has."""
    most = np.log10(float(np.finfo(dtype).max if dtype.kind == "f" else np.iinfo(dtype).max)) - 0.5
    return min(most, generator.choice([4, 12, 24, 400]))


def _large(x: np.ndarray, dtype: np.dtype, generator: np.random.Generator) -> np.ndarray:
    return x * 10 ** (_decades(dtype, generator) * generator.uniform(0.5, 1))


def _tiny(x: np.ndarray, dtype: np.dtype, generator: np.random.Generator) -> np.ndarray:
    return x / 10 ** (_decades(dtype, generator) * generator.uniform(0.5, 1))


def _mixed(x: np.ndarray, dtype: np.dtype, generator: np.random.Generator) -> np.ndarray:
    return x * 10 ** (_decades(dtype, generator) * generator.uniform(-(dtype.kind == "f"), 1, x.shape))


def _offset(x: np.ndarray, dtype: np.dtype, generator: np.random.Generator) -> np.ndarray:
    """Of one sign and close together, so that differences cancel and sums pile up."""
    return x + generator.choice([-1, 1]) * min(generator.choice([4, 100, 1e3, 1e4]), limits_of(dtype)[0] * 0.75)


def _sprinkled(*specials: float) -> Spread:
    return lambda x, _, generator: np.where(generator.random(x.shape) < 0.3, generator.choice(specials, x.shape), x)


SPREADS: dict[str, Spread] = {
    "halves": lambda x, _, generator: np.round(x * generator.choice([2, 5])) / 2,
    "tens": lambda x, _, generator: x * generator.choice([3, 5, 12]),
    "hundreds": lambda x, _, generator: x * generator.choice([40, 100, 400]),
    "zeros": lambda x, _, generator: np.where(generator.random(x.shape) < generator.choice([0.4, 1]), 0, x),
    "offset": _offset,
    "tiny": _tiny,
    "large": _large,
    "mixed": _mixed,
    "limits": lambda x, dtype, generator: generator.choice(np.array(limits_of(dtype), dtype), x.shape),
}
NON_FINITE: dict[str, Spread] = {"nan": _sprinkled(np.nan), "infinity": _sprinkled(np.inf, -np.inf)}
