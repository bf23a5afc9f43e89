"""The text of `repr(tensor)`, as MindSpore wrote it."""

from __future__ import annotations

import numpy as np

_EDGE = 3  # an axis longer than twice this is cut in the middle, except that of a vector
_PER_LINE = {"f": 12, "b": 12, "c": 6}


def tensor_repr(array: np.ndarray, dtype_name: str) -> str:
    if array.size == 0:
        value = " "
    elif array.ndim == 0:
        value = f" {array.item():g}" if array.dtype.kind == "f" else f" {array.item()}"
    elif array.ndim == 1:
        words, count = _words(array).tolist(), _PER_LINE.get(array.dtype.kind, 24)
        value = " [" + ", \n ".join(", ".join(words[i : i + count]) for i in range(0, len(words), count)) + "]"
    else:
        shown = array[np.ix_(*(np.r_[:_EDGE, -_EDGE:0] if n > 2 * _EDGE else np.arange(n) for n in array.shape))]
        value = "\n" + _nested(_words(shown), array.shape, indent=1)
    return f"Tensor(shape={list(array.shape)}, dtype={dtype_name}, value={value})"


def _words(array: np.ndarray) -> np.ndarray:
    """The text of each element, all of one width."""
    if array.dtype.kind == "f":
        return np.char.mod("%11.4e" if array.dtype == np.float16 else "%15.8e", array)
    words = array.astype(str)
    return np.char.rjust(words, 5 if array.dtype.kind == "b" else np.char.str_len(words).max())


def _nested(words: np.ndarray, full_shape: tuple[int, ...], indent: int) -> str:
    if words.ndim == 1:
        items, comma, gap = words.tolist(), ", ", " ... "
    else:
        line = "\n" + " " * indent
        items, comma, gap = [_nested(row, full_shape[1:], indent + 1) for row in words], "," + line, f",{line}...{line}"
    if len(items) == full_shape[0]:
        return f"[{comma.join(items)}]"
    return f"[{comma.join(items[:_EDGE])}{gap}{comma.join(items[_EDGE:])}]"
