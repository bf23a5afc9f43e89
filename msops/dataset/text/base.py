"""The families of text transforms, and the two kinds of NumPy string."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...core.checks import checked, describe
from ..rows import is_text
from ..transforms.base import TensorOperation

__all__ = ["TextTensorOperation", "to_bytes", "to_str"]

Token = tuple[str, int, int]  # the text, and where it starts and ends among the input's UTF-8 bytes


def _strings(array: Any) -> np.ndarray:
    if not isinstance(array, np.ndarray):
        raise ValueError(f"'array' must be a NumPy array of strings, but got {describe(array)}")
    return array


def to_str(array: np.ndarray, encoding: str = "utf8") -> np.ndarray:
    """Decode an array of bytes. One of `str_`, as releases from 1.8 give, stays as it is."""
    return array if _strings(array).dtype.kind == "U" else np.char.decode(array, encoding)


def to_bytes(array: np.ndarray, encoding: str = "utf8") -> np.ndarray:
    """An array of strings, encoded."""
    return array if _strings(array).dtype.kind == "S" else np.char.encode(array, encoding)


def byte_length(text: str) -> int:
    return len(text.encode())


class TextTensorOperation(TensorOperation):
    """The base of the transforms for columns of strings."""

    def strings(self, column: np.ndarray, *ranks: int) -> list[str]:
        """The column's elements. If `ranks` are given, it must have one of them."""
        if not is_text(column) or (ranks and column.ndim not in ranks):
            needed = f"strings with {' or '.join(map(str, ranks))} axes" if ranks else "strings"
            raise RuntimeError(f"{type(self).__name__} takes {needed}, but got {column.dtype}{list(column.shape)}")
        try:
            return to_str(column).ravel().tolist()
        except UnicodeDecodeError as error:
            raise RuntimeError(f"{type(self).__name__} takes UTF-8, but got {describe(error.object)}") from None


class Rewriter(TextTensorOperation):
    """Changes each string of a column. A subclass defines `rewrite`."""

    def rewrite(self, text: str) -> str:
        raise NotImplementedError

    def apply(self, column: np.ndarray) -> np.ndarray:
        return np.array([self.rewrite(text) for text in self.strings(column)], str).reshape(column.shape)


class Tokenizer(TextTensorOperation):
    """Cuts one string into tokens. `with_offsets` adds two columns: each token's first byte, and its end."""

    @checked
    def __init__(self, with_offsets: bool = False) -> None:
        self.with_offsets = with_offsets

    def pieces(self, text: str) -> Iterable[tuple[str, bool]]:
        """All of the text, in order, and whether each piece is kept."""
        raise NotImplementedError

    def tokens(self, text: str) -> Iterable[Token]:
        start = 0
        for piece, is_kept in self.pieces(text):
            end = start + byte_length(piece)
            if piece and is_kept:
                yield piece, start, end
            start = end

    def columns(self, tokens: Iterable[Token]) -> Any:
        """No token at all gives one empty one, as in MindSpore."""
        texts, starts, ends = zip(*(list(tokens) or [("", 0, 0)]))
        if self.with_offsets:
            return np.array(texts), np.array(starts, np.uint32), np.array(ends, np.uint32)
        return np.array(texts)

    def apply(self, column: np.ndarray) -> Any:
        return self.columns(self.tokens(*self.strings(column, 0)))
