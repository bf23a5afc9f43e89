"""Private helpers of `mindspore.numpy` that model code borrowed."""

from collections.abc import Sequence
from typing import Any

from ..core.checks import describe
from ..core.tensor import Tensor
from ..core.tensor import dtype as mstype
from ..numpy import _arguments, dtypes, shapes

__all__ = """
    _broadcast_to_shape _check_axis_valid _check_dtype _check_input_tensor _check_is_float _check_shape _infer_out_shape
    _is_shape_empty _promote _raise_type_error _raise_value_error _to_tensor
""".split()  # noqa: SIM905

_check_dtype, _promote = dtypes.as_dtype, dtypes.promote_types
_check_shape, _check_axis_valid = _arguments.as_shape, _arguments.axes_of
_broadcast_to_shape, _infer_out_shape = shapes.broadcast_to, _arguments.common_shape


def _to_tensor(*values: Any) -> Any:
    return _arguments.as_tensor(values[0]) if len(values) == 1 else tuple(map(_arguments.as_tensor, values))


def _check_input_tensor(*values: Any) -> bool:
    if not all(isinstance(value, Tensor) for value in values):
        raise TypeError(f"only tensors will do, but got {describe(values)}")
    return True


def _check_is_float(dtype: mstype.Type) -> bool:
    return dtype in (mstype.float16, mstype.float32)


def _is_shape_empty(shape: int | Sequence[int]) -> bool:
    return 0 in _arguments.as_shape(shape)


def _raise_type_error(info: str, param: Any = "") -> None:
    raise TypeError(f"{info}{param}")


def _raise_value_error(info: str, param: Any = "") -> None:
    raise ValueError(f"{info}{param}")
