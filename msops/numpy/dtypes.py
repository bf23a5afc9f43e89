"""The dtypes and constants, and the dtype in which two others meet."""

import functools
from math import inf, nan, pi  # noqa: F401
from typing import Any

import numpy as np

from ..core.tensor import Tensor
from ..core.tensor.dtype import (  # noqa: F401
    FROM_NUMPY,
    DType,
    bool_,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
)
from ..ops.methods import shaping

__all__ = """
    NINF PINF bool_ float16 float32 float64 float_ inf int8 int16 int32 int64 int_ nan numeric_types pi promote_types
    result_type uint uint8 uint16 uint32 uint64
""".split()  # noqa: SIM905

int_, uint, float_ = int32, uint32, float32
_SHORT: dict[Any, DType] = {int: int_, "int": int_, "uint": uint, float: float_, "float": float_}
PINF, NINF = inf, -inf
numeric_types = [name for name in __all__ if name.startswith(("bool", "float", "int", "uint")) and name != "uint"]


def as_dtype(dtype: Any) -> DType:
    """From a dtype, a Python or NumPy type, or a name in either case. Here `int` and `float` have 32 bits."""
    dtype = dtype.lower() if isinstance(dtype, str) else dtype
    return _SHORT.get(dtype) or shaping.as_dtype(dtype)


def promote_types(type1: Any, type2: Any) -> DType:
    """The smallest dtype that holds both, except that an integer never widens a float."""
    both = [as_dtype(type1).numpy, as_dtype(type2).numpy]
    inexact = [dtype for dtype in both if dtype.kind in "fc"]
    return FROM_NUMPY[np.result_type(*(inexact or both))]


def _dtype_of(value: Any) -> DType:
    if isinstance(value, Tensor):
        return value.dtype
    if isinstance(value, (int, float)):
        return as_dtype(type(value))
    is_code = isinstance(value, str) and len(value) <= 3 and value != "int"  # such as "i2" or "?"
    return as_dtype(np.dtype(value) if is_code else value)


def result_type(*arrays_and_dtypes: Any) -> DType:
    """The dtype in which all these tensors, numbers and dtypes meet."""
    if not arrays_and_dtypes:
        raise ValueError("For 'result_type', give at least one tensor, number or dtype")
    return functools.reduce(promote_types, map(_dtype_of, arrays_and_dtypes))
