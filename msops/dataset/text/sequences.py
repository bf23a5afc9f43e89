"""Transforms of a sequence of tokens."""

from __future__ import annotations

import re
from typing import Annotated, Any

import numpy as np

from ...core.checks import Must, NonNegativeInt, PositiveInt, checked
from ..rows import listed
from .base import TextTensorOperation
from .vocabulary import numeric_type

__all__ = ["Ngram", "SlidingWindow", "ToNumber", "TruncateSequencePair"]


def _is_pad(pad: Any) -> bool:
    is_pair = isinstance(pad, tuple) and len(pad) == 2
    return pad is None or (is_pair and isinstance(pad[0], str) and isinstance(pad[1], int) and pad[1] >= 0)


Pad = Annotated[Any, Must("(token, width), with a width of 0 or more", _is_pad)]
Lengths = PositiveInt | Annotated[list[PositiveInt], Must("not empty", bool)]

_INTEGER = r"\s*[-+]?\d+"
_REAL = r"(?i)\s*[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|nan)"


def _sequence(column: np.ndarray) -> np.ndarray:
    if column.ndim != 1:
        raise RuntimeError(f"a sequence must be 1-D, but got the shape {column.shape}")
    return column


class Ngram(TextTensorOperation):
    """Every `n` tokens in a row, joined, for each `n`. Too few tokens give one empty string."""

    @checked
    def __init__(
        self, n: Lengths, left_pad: Pad = ("", 0), right_pad: Pad = ("", 0), separator: str | None = " "
    ) -> None:
        self.lengths, self.separator = listed(n), " " if separator is None else separator
        self.left, self.right = ([token] * width for token, width in (left_pad or ("", 0), right_pad or ("", 0)))

    def apply(self, column: np.ndarray) -> np.ndarray:
        tokens, grams = self.strings(column, 1), []
        for n in self.lengths:
            padded = self.left[: n - 1] + tokens + self.right[: n - 1]
            grams += [self.separator.join(padded[start : start + n]) for start in range(len(padded) - n + 1)] or [""]
        return np.array(grams)


class SlidingWindow(TextTensorOperation):
    """A row for every `width` elements in a row. Too few elements give an empty 1-D array."""

    @checked
    def __init__(self, width: PositiveInt, axis: int = 0) -> None:
        self.width, self.axis = width, axis

    def apply(self, column: np.ndarray) -> np.ndarray:
        if self.axis not in (0, -1):
            raise RuntimeError(f"'axis' must be 0 or -1, but got {self.axis}")
        if len(_sequence(column)) < self.width:
            return column[:0]
        return np.lib.stride_tricks.sliding_window_view(column, self.width).copy()


class TruncateSequencePair(TextTensorOperation):
    """Drops the last element of the longer sequence, or at a tie of the second, until both fit in `max_length`."""

    @checked
    def __init__(self, max_length: NonNegativeInt) -> None:
        self.max_length = max_length

    def apply(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        first = _sequence(first)[: max((self.max_length + 1) // 2, self.max_length - len(_sequence(second)))]
        return first, second[: self.max_length - len(first)]


class ToNumber(TextTensorOperation):
    """The number at the start of each string, as C reads it: "1.5 kg" is 1.5, or as an integer 1."""

    def __init__(self, data_type: Any) -> None:
        self.data_type = numeric_type(data_type)
        if self.data_type.kind == "b":
            raise TypeError("'data_type' must be a type of numbers, and not bool")

    def _number(self, text: str) -> float:
        is_real = self.data_type.kind == "f"
        if not (found := re.match(_REAL if is_real else _INTEGER, text)):
            raise RuntimeError(f"{text!r} is not a number")
        number = float(found[0]) if is_real else int(found[0])
        with np.errstate(over="ignore"):
            limits = None if is_real else np.iinfo(self.data_type)
            fits = limits.min <= number <= limits.max if limits else not np.isinf(self.data_type.type(number))
        if not fits:
            raise RuntimeError(f"{text} is out of the range of {self.data_type}")
        return number

    def apply(self, column: np.ndarray) -> np.ndarray:
        return np.array([self._number(text) for text in self.strings(column)], self.data_type).reshape(column.shape)
