"""What a primitive's `sample` draws from. Every choice is an integer, so a search can supply and shrink them all."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from .extremes import LAYOUTS, LENGTHS, NON_FINITE, SPREADS

T = TypeVar("T")

FLOATS = ("float32", "float64", "float16")
INTS = ("int32", "int64", "int8", "uint8", "int16")

Bounds = tuple[float | None, float | None]
Reach = tuple[float, float]
ANYWHERE: Reach = (-math.inf, math.inf)
POSITIVE: Reach = (math.ulp(0), math.inf)
RARE = 15  # the odds against an empty axis
MOST_ELEMENTS = 40_000  # in an array of a wide call


class TooLarge(ValueError):
    """Long sides have met in one array. The call is drawn again."""


class Call:
    """A primitive's inputs, with arrays for tensors, and the attributes to build it with."""

    def __init__(self, *inputs: Any, **attributes: Any) -> None:
        self.inputs, self.attributes = inputs, attributes


class Draw:
    """The choices of one call. Its float arrays share a dtype, and so do its `numbers` and its `array`s.

    `integer(low, high)` includes both ends. The first of `dtypes` is the simplest. With `non_finite`, arrays that
    have no bounds may hold NaN and infinity. A `wide` call may be unusual in its sizes and in its values, wherever
    the sample sets no bound: see `extremes`.
    """

    def __init__(
        self,
        integer: Callable[[int, int], int],
        dtypes: Sequence[str] = (*FLOATS, *INTS, "bool"),
        non_finite: bool = False,
        wide: bool = False,
    ) -> None:
        self.integer, self.dtypes, self.wide = integer, [np.dtype(name) for name in dtypes], wide
        self._chosen: dict[str, np.dtype] = {}
        self._room = LENGTHS[-1]  # for the product of the long sides
        # One theme for the whole call: a fault that needs every input to be large would otherwise be rare.
        spreads = [*SPREADS.values()] * wide + [*NON_FINITE.values()] * non_finite
        self._spread = self.choice(*[None] * (1 + len(spreads) // 3), *spreads) if spreads else None
        self._sizes = self.choice(*["small"] * 5, "deep", "long", "long") if wide else "small"

    def boolean(self) -> bool:
        """True or False."""
        return bool(self.integer(0, 1))

    def choice(self, *options: T) -> T:
        """One of the options."""
        return options[self.integer(0, len(options) - 1)]

    def number(self, low: float, high: float) -> float:
        """A Python float, on a grid that keeps it short to read."""
        return float(f"{low + (high - low) * self.integer(0, 16) / 16:.6g}")

    def permutation(self, length: int) -> tuple[int, ...]:
        """The numbers below `length`, in some order."""
        rest = list(range(length))
        return tuple(rest.pop(self.integer(0, len(rest) - 1)) for _ in range(length))

    def side(self, low: int = 0, high: int | None = None, usual: int | None = None) -> int:
        """The length of an axis. It is seldom 0, and seldom above `usual`, which is `high` or else 4."""
        usual = max(low, usual or (4 if high is None else high))
        if self._sizes == "long":
            lengths = [n for n in LENGTHS if usual < n <= min(self._room, high or n)]
            if lengths and self.boolean():
                length = self.choice(*lengths)
                self._room //= length
                return length
        return 0 if low == 0 and self.integer(0, RARE) == RARE else self.integer(max(low, 1), usual)

    def shape(
        self, min_rank: int = 0, max_rank: int | None = None, min_side: int = 0, max_side: int | None = None
    ) -> tuple[int, ...]:
        """A shape, which by default may have no axes, or no elements. Its rank is seldom above 3."""
        if max_rank is None and self._sizes == "deep":
            rank = max(min_rank, self.choice(4, 4, 5, 6, 7))
            return tuple(self.side(min_side, min(max_side or 3, 3 if rank < 6 else 2)) for _ in range(rank))
        rank = self.integer(min_rank, max(3, min_rank) if max_rank is None else max_rank)
        return tuple(self.side(min_side, max_side) for _ in range(rank))

    def broadcastable_to(self, shape: Sequence[int]) -> tuple[int, ...]:
        """A shape that broadcasts to this one."""
        return tuple(self.choice(n, n, 1) for n in shape[self.choice(0, self.integer(0, len(shape))) :])

    def broadcastable(self, count: int = 2) -> list[tuple[int, ...]]:
        """Shapes that broadcast together."""
        shape = self.shape()
        return [self.broadcastable_to(shape) for _ in range(count)]

    def axis(self, rank: int) -> int:
        """An axis, counted from either end."""
        return self.integer(0, rank - 1) - rank * self.boolean()

    def axes(self, rank: int) -> tuple[int, ...]:
        """Some different axes, each counted from either end."""
        return tuple(axis - rank * self.boolean() for axis in self.permutation(rank)[: self.integer(0, rank)])

    def dtype(self, kinds: str = "f") -> np.dtype:
        """This call's dtype among those NumPy kinds."""
        if kinds not in self._chosen:
            usual = [dtype for dtype in map(np.dtype, (*FLOATS, *INTS, "bool", "complex64")) if dtype.kind in kinds]
            self._chosen[kinds] = self.choice(*([dtype for dtype in self.dtypes if dtype.kind in kinds] or usual[:1]))
        return self._chosen[kinds]

    def floats(
        self, shape: Sequence[int], low: float | None = None, high: float | None = None, reach: Reach | None = None
    ) -> np.ndarray:
        """Values from `low` to `high`, and mostly from -3 to 3. With a `reach`, unusual ones go that far instead."""
        return self._values(shape, self.dtype("f"), low, high, reach)

    def numbers(
        self, shape: Sequence[int], low: float | None = None, high: float | None = None, reach: Reach | None = None
    ) -> np.ndarray:
        """Floats or integers; complex numbers too, if they are among the dtypes."""
        return self._values(shape, self.dtype("iufc"), low, high, reach)

    def array(self, shape: Sequence[int]) -> np.ndarray:
        """Values of any dtype."""
        return self._values(shape, self.dtype("biufc"), None, None)

    def nonzero(self, shape: Sequence[int]) -> np.ndarray:
        """Floats or integers other than 0."""
        values = self.numbers(shape, 0.5, 3, POSITIVE)
        return values if values.dtype.kind == "u" else np.where(self.bools(shape), -values, values)

    def ints(self, shape: Sequence[int], low: int, high: int, dtype: Any = np.int32) -> np.ndarray:
        """An array of integers in a range."""
        return self._values(shape, np.dtype(dtype), low, high)

    def bools(self, shape: Sequence[int]) -> np.ndarray:
        """An array of bools."""
        return self._values(shape, np.dtype(bool), None, None)

    def indices(self, below: int, shape: Sequence[int] | None = None, unique: bool = False) -> np.ndarray:
        """Valid positions on an axis of length `below`."""
        dtype = self.choice(np.int32, np.int64)
        if not unique:
            return self.ints(self.shape(max_rank=2, max_side=3) if shape is None else shape, 0, below - 1, dtype)
        shape = (self.integer(1, below),) if shape is None else shape
        return np.array(self.permutation(below)[: math.prod(shape)], dtype).reshape(shape)

    def _values(
        self, shape: Sequence[int], dtype: np.dtype, low: float | None, high: float | None, reach: Reach | None = None
    ) -> np.ndarray:
        if self._sizes == "long" and math.prod(shape) > MOST_ELEMENTS:
            raise TooLarge(shape)
        if dtype.kind == "c":
            real, imaginary = (self._values(shape, np.finfo(dtype).dtype, low, high, (-100, 100)) for _ in range(2))
            return np.asarray(real + 1j * imaginary, dtype)
        generator = np.random.default_rng(self.integer(0, 9999))
        values = np.asarray(self._usual(generator, shape, dtype, low, high), dtype)
        if self._spread and dtype.kind != "b" and self.integer(0, 3):
            reach = reach or (-math.inf if low is None else low, math.inf if high is None else high)
            values = self._unusual(generator, values, reach)
        if values.ndim and self.integer(0, 3) == 3:
            layouts = [*LAYOUTS.values()]
            return (self.choice(*layouts) if self.wide else layouts[0])(values)
        return values

    def _usual(
        self, generator: np.random.Generator, shape: Sequence[int], dtype: np.dtype, low: Any, high: Any
    ) -> np.ndarray:
        low = (-3 if high is None else high - 6) if low is None else low
        high = max(3, low + 3) if high is None else high
        if dtype.kind == "b":
            share = generator.choice([0.5, 0.5, 0.02, 0.98]) if self.wide else None
            return generator.random(shape) < share if share else generator.integers(0, 2, shape)
        if dtype.kind in "iu":
            return generator.integers(max(math.ceil(low), np.iinfo(dtype).min), math.floor(high) + 1, shape)
        if self.integer(0, 3) == 0:  # few distinct values: ties, zeros and kinks
            return generator.choice(np.linspace(low, high, 7), shape)
        return generator.uniform(low, high, shape).round(3).clip(low, high)

    def _unusual(self, generator: np.random.Generator, usual: np.ndarray, reach: Reach) -> np.ndarray:
        """A value of this call's spread wherever it, or its opposite, is in reach. Elsewhere the usual one stays."""
        assert self._spread
        dtype, (low, high) = usual.dtype, reach
        if self._spread in NON_FINITE.values():
            is_free = reach == ANYWHERE and dtype.kind == "f"
            return np.asarray(self._spread(usual, dtype, generator), dtype) if is_free else usual
        with np.errstate(all="ignore"):
            ordinary = np.asarray(generator.uniform(-3, 3, usual.shape).round(3))
            spread = np.asarray(self._spread(ordinary, dtype, generator))
            info: Any = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
            for candidate in -spread.astype(float), spread:
                values = np.asarray(candidate).astype(dtype)
                fits = (candidate >= info.min) & (candidate < info.max) if candidate.dtype != dtype else True
                usual = np.where(fits & (values.astype(float) >= low) & (values.astype(float) <= high), values, usual)
        return usual
