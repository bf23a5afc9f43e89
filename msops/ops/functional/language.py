"""Python's own operations, which a graph spelled as functions."""

import math
import operator
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from ...core.editors import described
from ...core.registry import op
from ...core.tensor import Tensor, map_tensors, tensors_in
from ...core.tensor import dtype as mstype
from ...graph.dialect import divide, power, remainder
from ..composite.maps import partial as partial

__all__ = """
    array_to_scalar bool_and bool_eq bool_not bool_or broadcast_gradient_args dict_getitem dict_setitem in_dict is_
    is_not isconstant list_equal list_getitem list_len list_setitem make_dict make_list make_range make_slice make_tuple
    mixed_precision_cast not_in_dict partial reduced_shape scalar_add scalar_div scalar_eq scalar_floordiv scalar_ge
    scalar_gt scalar_le scalar_log scalar_lt scalar_mod scalar_mul scalar_ne scalar_pow scalar_sub scalar_uadd
    scalar_usub shape_mul string_concat string_eq switch switch_layer tuple_div tuple_equal tuple_getitem tuple_len
    tuple_reversed tuple_setitem typeof
""".split()  # noqa: SIM905


def typeof(value: Any) -> mstype.Type:
    """The MindSpore type of a value."""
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
    """The shape that a reduction of these axes leaves with `keep_dims`."""
    axes = {i % len(shape) for i in ([axis] if isinstance(axis, int) else axis)}
    return tuple(1 if i in axes or not axes else n for i, n in enumerate(shape))


def broadcast_gradient_args(x_shape: Sequence[int], y_shape: Sequence[int]) -> tuple[tuple[int, ...], ...]:
    """For each of two broadcast shapes, the axes over which its gradient is summed."""
    sides = list(zip_longest(x_shape[::-1], y_shape[::-1], fillvalue=1))[::-1]
    return tuple(tuple(i for i, pair in enumerate(sides) if pair[which] == 1) for which in (0, 1))


def tuple_setitem(container: Any, key: Any, value: Any) -> Any:
    """A copy of a tuple, a list or a dict, in which `key` holds `value`."""
    changed = dict(container) if isinstance(container, dict) else list(container)
    changed[key] = value
    return tuple(changed) if isinstance(container, tuple) else changed


list_setitem = dict_setitem = tuple_setitem
scalar_div, scalar_mod, scalar_pow = divide, remainder, power
scalar_add = string_concat = described("a + b.", lambda a, b: a + b)
scalar_sub = described("a − b.", lambda a, b: a - b)
scalar_mul = described("a · b.", lambda a, b: a * b)
scalar_floordiv = described("a / b, rounded down.", lambda a, b: a // b)
scalar_log = described("The natural logarithm of a number.", lambda a: math.log(a))
scalar_uadd, scalar_usub = described("+a.", lambda a: +a), described("−a.", lambda a: -a)
scalar_eq = bool_eq = string_eq = tuple_equal = list_equal = described("a == b.", lambda a, b: a == b)
scalar_ne = described("a != b.", lambda a, b: a != b)
scalar_lt, scalar_le = described("a < b.", lambda a, b: a < b), described("a <= b.", lambda a, b: a <= b)
scalar_gt, scalar_ge = described("a > b.", lambda a, b: a > b), described("a >= b.", lambda a, b: a >= b)
is_, is_not = described("a is b.", lambda a, b: a is b), described("a is not b.", lambda a, b: a is not b)
shape_mul = described("The number of elements in a tensor of this shape.", lambda shape: math.prod(shape))
make_slice = described("slice(*bounds).", lambda *bounds: slice(*bounds))
tuple_len = list_len = described("len(items).", lambda items: len(items))
tuple_getitem = list_getitem = dict_getitem = described("items[key].", lambda items, key: items[key])
bool_not = described("not a.", lambda a: not a)
bool_and = described("a and b.", lambda a, b: a and b)
bool_or = described("a or b.", lambda a, b: a or b)
in_dict = described("key in items.", lambda key, items: key in items)
not_in_dict = described("key not in items.", lambda key, items: key not in items)
tuple_reversed = described("The items from last to first, as a tuple.", lambda items: tuple(reversed(items)))
tuple_div = described("a // b for two tuples, item by item.", lambda a, b: tuple(map(operator.floordiv, a, b)))
make_tuple = described("The arguments as a tuple.", lambda *items: items)
make_list = described("The arguments as a list.", lambda *items: list(items))
make_dict = described("A dict that pairs the keys with the values.", lambda keys, values: dict(zip(keys, values)))
make_range = described("range(*bounds), as a tuple.", lambda *bounds: tuple(range(*bounds)))
array_to_scalar = described("The one element of a tensor, as a Python number.", lambda x: x.frozen().item())
switch = described("One of two values.", lambda condition, if_true, if_false: if_true if condition else if_false)
switch_layer = described("layers[index].", lambda index, layers: layers[index])
