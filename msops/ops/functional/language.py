"""Python's own operations, which a graph spelled as functions."""

import math
import operator
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

from ...core.registry import op
from ...core.tensor import Tensor, map_tensors, tensors_in
from ...core.tensor import dtype as mstype
from ...graph.dialect import divide, power, remainder
from ..composite.maps import partial


def typeof(value: Any) -> mstype.Type:
    return mstype.get_py_obj_dtype(value)


def mixed_precision_cast(dtype: mstype.DType, value: Any) -> Any:
    """Cast the float tensors in `value`, however it is nested, and leave the rest."""

    def cast(x: Tensor) -> Tensor:
        return op.cast(x, dtype) if x.array.dtype.kind == "f" and x.dtype is not dtype else x

    return map_tensors(cast, value)


def isconstant(value: Any) -> bool:
    """Whether a compiler would have known the value, which it did not for a tensor."""
    return not tensors_in(value)


def reduced_shape(shape: Sequence[int], axis: int | Sequence[int]) -> tuple[int, ...]:
    axes = {i % len(shape) for i in ([axis] if isinstance(axis, int) else axis)}
    return tuple(1 if i in axes or not axes else n for i, n in enumerate(shape))


def broadcast_gradient_args(x_shape: Sequence[int], y_shape: Sequence[int]) -> tuple[tuple[int, ...], ...]:
    """For each of two broadcast shapes, the axes over which its gradient is summed."""
    sides = list(zip_longest(x_shape[::-1], y_shape[::-1], fillvalue=1))[::-1]
    return tuple(tuple(i for i, pair in enumerate(sides) if pair[which] == 1) for which in (0, 1))


def _with_item(container: Any, key: Any, value: Any) -> Any:
    changed = dict(container) if isinstance(container, dict) else list(container)
    changed[key] = value
    return tuple(changed) if isinstance(container, tuple) else changed


_SPELLINGS: dict[str, Callable[..., Any]] = {
    "scalar_add string_concat": operator.add,
    "scalar_sub": operator.sub,
    "scalar_mul": operator.mul,
    "scalar_div": divide,
    "scalar_floordiv": operator.floordiv,
    "scalar_mod": remainder,
    "scalar_pow": power,
    "scalar_log": math.log,
    "scalar_uadd": operator.pos,
    "scalar_usub": operator.neg,
    "scalar_eq bool_eq string_eq tuple_equal list_equal": operator.eq,
    "scalar_ne": operator.ne,
    "scalar_lt": operator.lt,
    "scalar_le": operator.le,
    "scalar_gt": operator.gt,
    "scalar_ge": operator.ge,
    "bool_not": operator.not_,
    "bool_and": lambda a, b: a and b,
    "bool_or": lambda a, b: a or b,
    "is_": operator.is_,
    "is_not": operator.is_not,
    "in_dict": lambda key, items: key in items,
    "not_in_dict": lambda key, items: key not in items,
    "tuple_len list_len": len,
    "tuple_getitem list_getitem dict_getitem": operator.getitem,
    "tuple_setitem list_setitem dict_setitem": _with_item,
    "tuple_reversed": lambda items: tuple(reversed(items)),
    "tuple_div": lambda a, b: tuple(map(operator.floordiv, a, b)),
    "shape_mul": math.prod,
    "make_tuple": lambda *items: items,
    "make_list": lambda *items: list(items),
    "make_dict": lambda keys, values: dict(zip(keys, values)),
    "make_slice": slice,
    "make_range": lambda *bounds: tuple(range(*bounds)),
    "array_to_scalar": lambda x: x.array.item(),
    "switch": lambda condition, if_true, if_false: if_true if condition else if_false,
    "switch_layer": lambda index, layers: layers[index],
}
_spelled = {name: function for names, function in _SPELLINGS.items() for name in names.split()}
globals().update(_spelled)

__all__ = ["broadcast_gradient_args", "isconstant", "mixed_precision_cast", "partial", "reduced_shape", "typeof"]
__all__ += _spelled
