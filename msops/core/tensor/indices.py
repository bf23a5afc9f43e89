"""Where `x[index]` and `x[index] = value` depart from NumPy's rules, which `GetItem` and `SetItem` follow."""

from typing import Any

import numpy as np

from ..checks import describe
from .operators import TensorOperators

_WHOLE = (int, np.integer, np.bool_)


def _as_meant(index: Any) -> Any:
    """A list that holds anything but ints and bools stands for a tuple: `x[[rows, columns]]` is `x[rows, columns]`."""
    return tuple(index) if isinstance(index, list) and not all(isinstance(part, _WHOLE) for part in index) else index


def kind_of(index: Any) -> str:
    """NumPy's kind of dtype, if the index is a tensor."""
    return index.array.dtype.kind if isinstance(index, TensorOperators) else ""  # type: ignore[attr-defined]


def for_reading(index: Any) -> Any:
    index = _as_meant(index)
    if kind_of(index) == "b":
        raise IndexError("a bool tensor cannot be an index to read with; use ops.masked_select or ops.select")
    for part in index if isinstance(index, tuple) else [index]:
        if part is False or (isinstance(part, (list, tuple)) and all(item is False for item in part)):
            raise IndexError(f"{part} cannot be an index to read with, since it would select nothing")
    return index


def for_writing(index: Any, shape: tuple[int, ...], value: Any) -> Any:
    if value is None or isinstance(value, (str, dict)):
        raise ValueError(f"only numbers, sequences and tensors can be assigned to an index, but got {describe(value)}")
    if kind_of(index) == "b" and index.shape != shape:
        raise ValueError(f"a mask must have the tensor's shape {shape}, but has {index.shape}")
    return _as_meant(index)
