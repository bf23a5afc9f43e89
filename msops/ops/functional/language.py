"""Python's own operations, which a graph spelled as functions."""

from typing import Any

from ...core import dtype as mstype
from ...core.registry import op
from ...core.tensor import Tensor, map_tensors
from ..composite.maps import partial

__all__ = ["mixed_precision_cast", "partial", "typeof"]


def typeof(value: Any) -> mstype.Type:
    return mstype.get_py_obj_dtype(value)


def mixed_precision_cast(dtype: mstype.DType, value: Any) -> Any:
    """Cast the float tensors in `value`, however it is nested, and leave the rest."""

    def cast(x: Tensor) -> Tensor:
        return op.cast(x, dtype) if x.array.dtype.kind == "f" and x.dtype is not dtype else x

    return map_tensors(cast, value)
