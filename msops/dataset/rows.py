"""Rows, and their passage to and from the user's code. Inside a pipeline, text is always NumPy's `str_`."""

from __future__ import annotations

import collections
import contextlib
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from ..core.checks import Must, describe
from ..core.settings import differences

Row = tuple[np.ndarray, ...]
HIDDEN = "_meta-"  # iterators leave out a column whose name starts so, unless it is renamed


def listed(value: Any) -> list[Any]:
    """None as no items, and anything but a list or tuple as one."""
    if value is None:
        return []
    return list(value) if isinstance(value, (list, tuple)) else [value]


def _are_names(names: Any) -> bool:
    return bool(names) and all(listed(names)) and len(set(listed(names))) == len(listed(names))


Names = Annotated[str | Sequence[str], Must("not empty, with no name twice", _are_names)]


class PipelineError(RuntimeError):
    """A fault met while rows flow. If the user's code raised it, that error is the cause."""


def failure(place: str, error: Exception) -> PipelineError:
    return PipelineError(f"{place} failed with {type(error).__name__}: {error}")


def positions(names: Sequence[str], among: Sequence[str]) -> list[int]:
    places = {name: place for place, name in reversed(list(enumerate(among)))}
    for name in names:
        if name not in places:
            raise RuntimeError(f"there is no column {name!r}; the columns are {list(among)}")
    return [places[name] for name in names]


def unique(names: list[str]) -> list[str]:
    for name, count in collections.Counter(names).items():
        if count > 1:
            raise RuntimeError(f"two columns would be named {name!r}; rename one of them")
    return names


def from_user(value: Any) -> np.ndarray:
    """A value as a column. It is a copy, since the user may fill the same buffer again."""
    if isinstance(value, bytes) and not isinstance(value, np.bytes_):
        return np.frombuffer(value, np.uint8).copy()
    array = np.array(value, order="C")
    if array.dtype.kind not in "biufSU":
        raise TypeError(f"a column must hold numbers or strings, but got {describe(value)} of dtype {array.dtype}")
    if array.dtype.kind == "S" and differences.STRINGS_ARE_BYTES:
        with contextlib.suppress(UnicodeDecodeError):
            return np.char.decode(array, "utf-8").astype(str)
    return array


def to_user(array: np.ndarray) -> np.ndarray:
    """A column as the user's code expects it: contiguous and writable."""
    if array.dtype.kind == "U" and differences.STRINGS_ARE_BYTES:
        return np.char.encode(array, "utf-8", "surrogateescape").astype(bytes)
    return array if array.flags.carray else np.array(array, order="C")


def is_text(array: np.ndarray) -> bool:
    return array.dtype.kind in "SU"


def padded(array: np.ndarray, shape: Sequence[int | None], value: Any) -> np.ndarray:
    """The array, cut or filled with `value` at the end of each axis. None or -1 in `shape` keeps a length."""
    if array.ndim == 0:
        return array
    if len(shape) != array.ndim:
        raise RuntimeError(f"cannot pad an array of shape {array.shape} to {list(shape)}: the ranks differ")
    filler = np.zeros((), array.dtype) if value is None else np.asarray(value)
    if is_text(filler) != is_text(array):
        raise RuntimeError(f"cannot pad {array.dtype} with {value!r}: both must be strings, or both numbers")
    lengths = [own if length is None or length == -1 else length for own, length in zip(array.shape, shape)]
    result = np.full(lengths, filler, np.result_type(array, filler) if is_text(array) else array.dtype)
    kept = tuple(slice(min(pair)) for pair in zip(array.shape, lengths))
    result[kept] = array[kept]
    return result
