"""What a primitive's `sample` draws from. Every choice is an integer, so Hypothesis can supply and shrink them all."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

FLOATS = ("float32", "float64", "float16")
INTS = ("int32", "int64", "int8", "uint8", "int16")


class Call:
    """A primitive's inputs, with arrays for tensors, and the attributes to build it with."""

    def __init__(self, *inputs: Any, **attributes: Any) -> None:
        self.inputs, self.attributes = inputs, attributes


class Draw:
    """The choices of one call. Its float arrays share a dtype, and so do its `numbers` and its `array`s.

    `integer(low, high)` includes both ends. The first of `dtypes` is the simplest. With `non_finite`, arrays that
    have no bounds may hold NaN and infinity.
    """

    def __init__(
        self,
        integer: Callable[[int, int], int],
        dtypes: Sequence[str] = (*FLOATS, *INTS, "bool"),
        non_finite: bool = False,
    ) -> None:
        self.integer, self.dtypes, self.non_finite = integer, [np.dtype(name) for name in dtypes], non_finite
        self._chosen: dict[str, np.dtype] = {}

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

    def side(self, low: int = 0, high: int = 4) -> int:
        """The length of an axis. It is seldom 0, since an empty array tests little."""
        return 0 if low == 0 and self.integer(0, 15) == 15 else self.integer(max(low, 1), high)

    def shape(self, min_rank: int = 0, max_rank: int = 3, min_side: int = 0, max_side: int = 4) -> tuple[int, ...]:
        """A small shape. By default it may have no axes, or no elements."""
        return tuple(self.side(min_side, max_side) for _ in range(self.integer(min_rank, max_rank)))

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

    def floats(self, shape: Sequence[int], low: float | None = None, high: float | None = None) -> np.ndarray:
        """Values from `low` to `high`; by default from -3 to 3."""
        return self._values(shape, self.dtype("f"), low, high)

    def numbers(self, shape: Sequence[int], low: float | None = None, high: float | None = None) -> np.ndarray:
        """Floats or integers."""
        return self._values(shape, self.dtype("iuf"), low, high)

    def array(self, shape: Sequence[int]) -> np.ndarray:
        """Values of any dtype."""
        return self._values(shape, self.dtype("biuf"), None, None)

    def nonzero(self, shape: Sequence[int]) -> np.ndarray:
        """Floats or integers that are safe to divide by."""
        values = self.numbers(shape, 0.5, 3)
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

    def _values(self, shape: Sequence[int], dtype: np.dtype, low: float | None, high: float | None) -> np.ndarray:
        unbounded = low is None and high is None
        low = (-3 if high is None else high - 6) if low is None else low
        high = max(3, low + 3) if high is None else high
        generator = np.random.default_rng(self.integer(0, 9999))
        if dtype.kind == "b":
            values = generator.integers(0, 2, shape)
        elif dtype.kind in "iu":
            values = generator.integers(max(math.ceil(low), np.iinfo(dtype).min), math.floor(high) + 1, shape)
        elif self.integer(0, 3) == 0:  # few distinct values: ties, zeros and kinks
            values = generator.choice(np.linspace(low, high, 7), shape)
        else:
            values = generator.uniform(low, high, shape).round(3).clip(low, high)
        if self.non_finite and unbounded and dtype.kind == "f":
            values = np.where(generator.random(shape) < 0.3, generator.choice([np.nan, np.inf, -np.inf], shape), values)
        values = np.asarray(values, dtype)
        return np.repeat(values.T, 2, 0)[::2].T if values.ndim and self.integer(0, 3) == 3 else values  # strided
