"""The checks of `dataset.core.validator_helpers`, which libraries borrowed for their own sources and transforms."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from .checkparam import Rel, Validator

INT32_MAX, INT32_MIN, UINT32_MAX, UINT8_MAX = 2**31 - 1, -(2**31), 2**32 - 1, 255
INT64_MAX, INT64_MIN, UINT64_MAX = 2**63 - 1, -(2**63), 2**64 - 1
FLOAT_MAX_INTEGER, FLOAT_MIN_INTEGER, DOUBLE_MAX_INTEGER = 2**24, -(2**24), 2**53

_RANGES = {
    "uint8": (0, UINT8_MAX),
    "uint32": (0, UINT32_MAX),
    "int32": (INT32_MIN, INT32_MAX),
    "pos_int32": (1, INT32_MAX),
    "pos_int64": (1, INT64_MAX),
}

__all__ = [
    *(name for name in list(globals()) if "_M" in name),
    *(f"check_{kind}" for kind in _RANGES),
    *("check_positive", "check_range", "check_value", "parse_user_args", "replace_none", "type_check"),
]


def type_check(arg: Any, types: Sequence[type], arg_name: str) -> None:
    """Refuse other types. A bool is no int."""
    Validator.check_value_type(arg_name, arg, types)


def check_value(
    value: Any,
    valid_range: Sequence[Any],
    arg_name: str = "",
    left_open_interval: bool = False,
    right_open_interval: bool = False,
) -> None:
    """Refuse a number outside the range."""
    rel = [[Rel.INC_BOTH, Rel.INC_LEFT], [Rel.INC_RIGHT, Rel.INC_NEITHER]][left_open_interval][right_open_interval]
    Validator.check_number_range(value, *valid_range, rel, arg_name)


def check_range(values: Sequence[Any], valid_range: Sequence[Any], arg_name: str = "") -> None:
    """Refuse a pair that is not a range within this one."""
    check_value(values[0], valid_range, arg_name)
    check_value(values[1], (values[0], valid_range[1]), arg_name)


def check_positive(value: Any, arg_name: str = "") -> None:
    """Refuse 0 and less."""
    Validator.check_number(arg_name, value, 0, Rel.GT)


def parse_user_args(method: Callable[..., Any], *args: Any, **kwargs: Any) -> tuple[list[Any], dict[str, Any]]:
    """A call's arguments with their defaults: in order and without `self`, and by name."""
    signature = inspect.signature(method)
    owner = [method] if signature.parameters.keys() & {"self", "cls"} else []
    bound = signature.bind(*owner, *args, **kwargs)
    bound.apply_defaults()
    return list(bound.arguments.values())[len(owner) :], bound.arguments


def replace_none(value: Any, default: Any) -> Any:
    """`value`, or `default` if that is None."""
    return default if value is None else value


def _whole_number(low: int, high: int) -> Callable[..., None]:
    def check(value: Any, arg_name: str = "") -> None:
        """Refuse all but the ints of this function's range."""
        Validator.check_int_range(value, low, high, Rel.INC_BOTH, arg_name)

    return check


globals().update({f"check_{kind}": _whole_number(*ends) for kind, ends in _RANGES.items()})
