"""The dtype in which MindSpore combines operands of different types. NumPy's rule would widen much more."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce

import numpy as np

from . import dtype as mstype

SCALARS = (bool, int, float, complex, np.bool_, np.number)
_RANK = {dtype.numpy: rank for dtype, rank in mstype.implicit_conversion_seq.items()}
_BYTES = {np.dtype(np.int8), np.dtype(np.uint8)}
# A scalar widens a tensor only if the tensor's kind cannot hold it, and then to the last type of its row.
_SCALAR_NEEDS = [
    ((bool, np.bool_), "biufc", np.bool_),
    ((int, np.integer), "iufc", np.int64),
    ((float, np.floating), "fc", np.float32),
    ((complex, np.complexfloating), "c", np.complex64),
]


def promote(dtypes: Iterable[np.dtype], scalars: Iterable[type] = ()) -> np.dtype:
    """The common dtype of tensors of `dtypes` and of Python or NumPy scalars of the types `scalars`."""
    common: np.dtype = reduce(_higher, dtypes, np.dtype(bool))
    for scalar in scalars:
        kinds, fallback = next(row[1:] for row in _SCALAR_NEEDS if issubclass(scalar, row[0]))
        if common.kind not in kinds:
            common = np.dtype(fallback)
    return common


def _higher(a: np.dtype, b: np.dtype) -> np.dtype:
    if a == b or a.kind == "b":
        return b
    if {a, b} == _BYTES:
        return np.dtype(np.int16)
    if a not in _RANK or b not in _RANK:
        raise TypeError(f"{a} and {b} have no common type; cast one of them")
    return max(a, b, key=_RANK.__getitem__)
