"""`mindspore._checkparam`: the argument checks that model code borrowed from the framework. Each returns the value."""

from __future__ import annotations

import functools
import inspect
import math
import operator
import re
from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any

import numpy as np

from ..core.checks import describe
from ..core.tensor import dtype as mstype

__all__ = """
    ParamValidator Rel Validator check_bool check_input_data check_int check_int_non_negative check_int_positive
    check_output_data check_string check_type check_typename once triple twice _check_3d_int_or_tuple _expand_tuple
    args_type_check check_is_number check_number validator
""".split()  # noqa: SIM905

Check = Callable[[Any, str], Any]  # of a value and its name


class Rel(Enum):
    """How a value must stand to a bound, to a collection, or to the two ends of a range."""

    EQ = "equal to {}"
    NE = "other than {}"
    LT = "below {}"
    LE = "at most {}"
    GT = "above {}"
    GE = "at least {}"
    IN = "one of {}"
    NOT_IN = "none of {}"
    INC_NEITHER = "in ({}, {})"
    INC_LEFT = "in [{}, {})"
    INC_RIGHT = "in ({}, {}]"
    INC_BOTH = "in [{}, {}]"

    def get_strs(self) -> str:
        return self.value

    def get_fns(self) -> Callable[..., bool]:
        return _TESTS.get(self) or getattr(operator, self.name.lower())


_TESTS: dict[Rel, Callable[..., bool]] = {
    Rel.IN: lambda x, items: x in items,
    Rel.NOT_IN: lambda x, items: x not in items,
    Rel.INC_NEITHER: lambda x, low, high: low < x < high,
    Rel.INC_LEFT: lambda x, low, high: low <= x < high,
    Rel.INC_RIGHT: lambda x, low, high: low < x <= high,
    Rel.INC_BOTH: lambda x, low, high: low <= x <= high,
}


class _Argument:
    """A value under test, with the names for a complaint about it."""

    def __init__(self, value: Any, name: str | None = None, owner: str | None = None) -> None:
        self.value, self.subject = value, f"For '{owner}', " * bool(owner) + (f"'{name}'" if name else "the value")

    def must(self, holds: Any, be: str, error: type[Exception] = ValueError) -> _Argument:
        if not holds:
            raise error(f"{self.subject} must be {be}, but got {describe(self.value)}")
        return self

    def of_type(self, kinds: Any) -> _Argument:
        """A bool does not count as an int."""
        kinds = _several(kinds)
        holds = isinstance(self.value, kinds) and (bool in kinds or not isinstance(self.value, bool))
        return self.must(holds, " or ".join(kind.__name__ for kind in kinds), TypeError)

    def finite(self, kinds: Any) -> _Argument:
        return self.of_type(kinds).must(math.isfinite(self.value), "finite")

    def standing(self, rel: Rel, *bounds: Any, error: type[Exception] = ValueError) -> _Argument:
        return self.must(rel.get_fns()(self.value, *bounds), rel.value.format(*bounds), error)


def _several(items: Any) -> tuple[Any, ...]:
    return tuple(items) if isinstance(items, Iterable) else (items,)


def _element(dtype: Any) -> Any:
    return dtype.element if isinstance(dtype, mstype.TensorType) else dtype


def _number(kind: type, rel: Rel | None = None) -> Any:
    def check(arg_value: Any, arg_name: str | None = None, prim_name: str | None = None) -> Any:
        argument = _Argument(arg_value, arg_name, prim_name).finite(kind)
        return (argument.standing(rel, 0) if rel else argument).value

    return staticmethod(check)


def _each(check_one: Any) -> Any:
    def check(sequence: Any, arg_name: str | None = None, prim_name: str | None = None) -> Any:
        for item in sequence:
            check_one(item, arg_name, prim_name)
        return sequence

    return staticmethod(check)


def _bounded(kind: type) -> Any:
    def check(arg_value: Any, value: Any, rel: Rel, arg_name: str | None = None, prim_name: str | None = None) -> Any:
        return _Argument(arg_value, arg_name, prim_name).finite(kind).standing(rel, value).value

    return staticmethod(check)


def _ranged(*kinds: type) -> Any:
    """The name came first up to 1.0, and after the relation from then on."""

    def check(*args: Any, **named: Any) -> Any:
        order = ["arg_value", "lower_limit", "upper_limit", "rel"]
        order.insert(0 if args and isinstance(args[0], str) else 4, "arg_name")
        named = {"arg_name": None, "prim_name": None, **dict(zip([*order, "prim_name"], args)), **named}
        value, low, high, rel = (named[name] for name in order if name != "arg_name")
        arg_name, prim_name = named["arg_name"], named["prim_name"]
        argument = _Argument(value, arg_name, prim_name).of_type([*kinds, np.generic, np.ndarray])
        return argument.standing(rel, low, high).value

    return staticmethod(check)


def _named(test: Callable[..., _Argument], extras: int) -> Any:
    """A check called as `(name, value, *extras, prim_name)`."""

    def check(arg_name: str, arg_value: Any, *args: Any, prim_name: str | None = None, **named: Any) -> Any:
        owner = args[extras] if len(args) > extras else prim_name
        return test(_Argument(arg_value, arg_name, owner), *args[:extras], *named.values()).value

    return staticmethod(check)


def _is_subtype(argument: _Argument, kinds: Any) -> _Argument:
    holds = any(argument.value is kind or mstype.issubclass_(argument.value, kind) for kind in _several(kinds))
    return argument.must(holds, f"one of {_several(kinds)}", TypeError)


def _has_elements(argument: _Argument, dtypes: Any) -> _Argument:
    argument.value = _element(argument.value)
    return argument.standing(Rel.IN, _several(dtypes), error=TypeError)


def _has_type_or_dtype(argument: _Argument, kinds: Any) -> _Argument:
    return _has_elements(argument, kinds) if isinstance(argument.value, mstype.Type) else argument.of_type(kinds)


def _is_tensor_of(argument: _Argument, dtypes: Any) -> _Argument:
    return _is_subtype(argument, [mstype.TensorType(dtype) for dtype in _several(dtypes)])


def _all_alike(test: Callable[[_Argument, Any], _Argument]) -> Any:
    def check(args: dict[str, Any], valid_values: Any, prim_name: str | None = None, allow_mix: bool = False) -> None:
        dtypes = [_element(dtype) if allow_mix else dtype for dtype in args.values()]
        for name, dtype in zip(args, dtypes):
            test(_Argument(dtype, name, prim_name), valid_values)
            _Argument(dtype, name, prim_name).standing(Rel.EQ, dtypes[0], error=TypeError)

    return staticmethod(check)


class Validator:
    """Checks of arguments. Each raises a TypeError or a ValueError, and most give back what passed."""

    check_is_int, check_is_float = _number(int), _number(float)
    check_positive_int, check_positive_float = _number(int, Rel.GT), _number(float, Rel.GT)
    check_negative_int, check_negative_float = _number(int, Rel.LT), _number(float, Rel.LT)
    check_non_negative_int, check_non_negative_float = _number(int, Rel.GE), _number(float, Rel.GE)
    check_non_positive_int, check_non_positive_float = _number(int, Rel.LE), _number(float, Rel.LE)
    check_positive_int_sequence, check_positive_float_sequence = _each(check_positive_int), _each(check_positive_float)
    check_non_negative_int_sequence = _each(check_non_negative_int)
    check_int, check_float = _bounded(int), _bounded(float)
    check_int_range, check_float_range, check_number_range = _ranged(int), _ranged(float), _ranged(int, float)

    check_value_type, check_type = _named(_Argument.of_type, 1), _named(_has_type_or_dtype, 1)
    check_isinstance = _named(lambda x, kinds: x.must(isinstance(x.value, kinds), f"an instance of {kinds}"), 1)
    check_number = _named(lambda x, bound, rel: x.standing(rel, bound), 2)
    check_integer = _named(lambda x, bound, rel: x.of_type(int).standing(rel, bound), 2)
    check_float_positive = _named(lambda x: x.of_type(float).standing(Rel.GT, 0), 0)
    check_float_legal_value = _named(lambda x: x.finite(float), 0)
    check_const_input = check_valid_input = _named(lambda x: x.must(x.value is not None, "given"), 0)
    check_subclass = _named(_is_subtype, 1)
    check_type_name = check_typename = _named(_has_elements, 1)
    check_tensor_dtype_valid = _named(_is_tensor_of, 1)

    check_types_same_and_valid = check_type_same = _all_alike(_is_subtype)
    check_tensors_dtypes_same_and_valid = check_tensor_type_same = _all_alike(_is_tensor_of)
    check_scalar_or_tensor_types_same = check_scalar_or_tensor_type_same = _all_alike(_has_elements)

    @staticmethod
    def check(
        arg_name: str,
        arg_value: Any,
        value_name: str,
        value: Any,
        rel: Rel = Rel.EQ,
        prim_name: str | None = None,
        excp_cls: type[Exception] = ValueError,
    ) -> Any:
        bound = rel.value.format(f"{value_name} {value}".strip())
        return _Argument(arg_value, arg_name, prim_name).must(rel.get_fns()(arg_value, value), bound, excp_cls).value

    @staticmethod
    def check_equal_int(arg_value: Any, value: int, arg_name: str | None = None, prim_name: str | None = None) -> Any:
        return Validator.check_int(arg_value, value, Rel.EQ, arg_name, prim_name)

    @staticmethod
    def check_element_type_of_iterable(arg_name: str, arg_value: Any, valid_types: Any, prim_name: Any = None) -> None:
        for item in _Argument(arg_value, arg_name, prim_name).of_type([list, tuple]).value:
            _Argument(item, arg_name, prim_name).of_type(valid_types)

    @staticmethod
    def check_axis_in_range(axis: int, ndim: int) -> int:
        return Validator.check_int_range(axis, -ndim, ndim, Rel.INC_LEFT, "axis") % ndim

    @staticmethod
    def check_bool(arg_value: Any, arg_name: str | None = None, prim_name: str | None = None) -> Any:
        return _Argument(arg_value, arg_name, prim_name).of_type(bool).value

    @staticmethod
    def check_string(arg_value: Any, valid_values: Any, arg_name: Any = None, prim_name: str | None = None) -> Any:
        if isinstance(arg_name, (list, tuple, set)):  # the name came first up to 1.0
            arg_name, arg_value, valid_values = arg_value, valid_values, arg_name
        return _Argument(arg_value, arg_name, prim_name).standing(Rel.IN, valid_values).value

    @staticmethod
    def check_str_by_regular(target: str, reg: str | None = None, flag: int = re.ASCII, prim_name: Any = None) -> bool:
        pattern = reg or r"\w[\w.]*$"
        _Argument(target, None, prim_name).must(re.match(pattern, target, flag), f"like {pattern}")
        return True

    @staticmethod
    def check_pad_value_by_mode(pad_mode: str, padding: Any, prim_name: str | None = None) -> Any:
        return _Argument(padding, "padding", prim_name).must(pad_mode == "pad" or padding == 0, "0 in this mode").value


validator = ParamValidator = Validator
check_bool, check_string, check_type = Validator.check_bool, Validator.check_string, Validator.check_type
check_int, check_typename = Validator.check_is_int, Validator.check_typename
check_int_positive, check_int_non_negative = Validator.check_positive_int, Validator.check_non_negative_int


def _repeating(count: int) -> Callable[[Any], tuple[int, ...]]:
    def repeated(value: Any) -> tuple[int, ...]:
        """A tuple of ints of this function's length, as it is or from one int."""
        items = value if isinstance(value, tuple) else (value,) * count
        holds = len(items) == count and all(type(item) is int for item in items)
        _Argument(value).must(holds, f"an int or a tuple of {count}", TypeError)
        return items

    return repeated


once, twice, triple = map(_repeating, (1, 2, 3))
_expand_tuple = _repeating


def _check_3d_int_or_tuple(
    arg_name: str, arg_value: Any, prim_name: str, allow_five: bool = False, ret_five: bool = False, **limits: bool
) -> tuple[int, ...]:
    has_five = allow_five and isinstance(arg_value, tuple) and len(arg_value) == 5
    sides = triple(arg_value[2:] if has_five else arg_value)
    _Argument(arg_value, arg_name, prim_name).must(min(sides) >= limits.get("greater_zero", True), "large enough")
    return (arg_value if has_five else (1, 1, *sides)) if ret_five else sides


def check_is_number(arg_value: Any, arg_type: type, arg_name: str | None = None, prim_name: str | None = None) -> Any:
    """A finite number of this type."""
    return _Argument(arg_value, arg_name, prim_name).finite(arg_type).value


def check_number(arg_value: Any, value: Any, rel: Rel, arg_type: type = int, *names: Any, **named: Any) -> Any:
    """A finite number of this type, which stands so to `value`."""
    return _Argument(check_is_number(arg_value, arg_type, *names, **named), *names).standing(rel, value).value


def checking_arguments(**checks: Check) -> Callable[[Any], Any]:
    """A decorator, which is given a check for some of a function's arguments."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        names = list(inspect.signature(function).parameters)

        @functools.wraps(function)
        def checking(*args: Any, **kwargs: Any) -> Any:
            for name, value in {**dict(zip(names, args)), **kwargs}.items():
                if name in checks:
                    checks[name](value, name)
            return function(*args, **kwargs)

        return checking

    return decorate


def args_type_check(**types: Any) -> Callable[[Any], Any]:
    """A decorator, which is given the types of a function's arguments. None passes for any."""

    def check(value: Any, name: str) -> None:
        holds = value is None or isinstance(value, types[name])
        _Argument(value, name).must(holds, f"of type {types[name]}", TypeError)

    return checking_arguments(**dict.fromkeys(types, check))


def check_input_data(*data: Any, data_class: Any) -> None:
    """Everything in `data`, however nested, is a `data_class` that is not empty."""
    for item in data:
        if isinstance(item, (tuple, list, dict)):
            check_input_data(*item.values() if isinstance(item, dict) else item, data_class=data_class)
        else:
            kinds = tuple(kind or type(None) for kind in _several(data_class))
            _Argument(item).must(isinstance(item, kinds) and getattr(item, "size", 1), f"a {data_class} with values")


def check_output_data(data: Any) -> None:
    """Refuse None."""
    _Argument(data, "output").must(data is not None, "a result", RuntimeError)
