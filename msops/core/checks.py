"""Arguments are checked against their annotations, so a signature states each requirement once.

A value of the wrong type is a TypeError, and one of the right type but out of range a ValueError, as in MindSpore.
"""

from __future__ import annotations

import functools
import math
import numbers
import types
import typing
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, TypeVar, Union, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])
Test = Callable[[Any], Any]


class Must:
    """A condition on a value, for use in `Annotated`: `Must("even", lambda n: n % 2 == 0)`."""

    def __init__(self, be: str, holds: Test) -> None:
        self.be, self.holds = be, holds

    def __repr__(self) -> str:
        return f"Must({self.be!r})"


def between(low: float, high: float) -> Must:
    """From `low` to `high`, both included."""
    return Must(f"from {low} to {high}", lambda value: low <= value <= high)


def one_of(*options: str) -> Must:
    """One of these words, in either case."""
    lower_case = [option.lower() for option in options]
    return Must(" or ".join(map(repr, options)), lambda word: word.lower() in lower_case)


PositiveInt = Annotated[int, Must("above 0", lambda n: n > 0)]
NonNegativeInt = Annotated[int, Must("0 or more", lambda n: n >= 0)]
Positive = Annotated[float, Must("finite and above 0", lambda x: 0 < x < math.inf)]
NonNegative = Annotated[float, Must("finite and 0 or more", lambda x: 0 <= x < math.inf)]
Probability = Annotated[float, Must("from 0 to 1", lambda x: 0 <= x <= 1)]
Reduction = Annotated[str, one_of("none", "mean", "sum")]


class Requirement:
    """What one annotation asks of a value."""

    def __init__(self, needs: str, has_type: Test, has_value: Test | None = None) -> None:
        self.needs, self.has_type, self.has_value = needs, has_type, has_value

    def is_met(self, value: Any) -> bool:
        return self.has_type(value) and (self.has_value is None or self.has_value(value))

    def enforce(self, name: str, value: Any) -> Any:
        if not self.is_met(value):
            error = ValueError if self.has_type(value) else TypeError
            raise error(f"'{name}' must be {self.needs}, but got {describe(value)}")
        return value


def describe(value: Any) -> str:
    """A value, short enough for a message."""
    if isinstance(value, np.ndarray):
        return f"a NumPy array of shape {value.shape}"
    if hasattr(value, "asnumpy"):
        return f"{value.dtype}{list(value.shape)}"
    if isinstance(value, (tuple, list)) and len(value) <= 8:
        return ("[{}]" if isinstance(value, list) else "({})").format(", ".join(map(describe, value)))
    text = repr(value)
    return text if len(text) <= 60 else f"a {type(value).__name__}"


def _is_a(*kinds: type) -> Test:
    return lambda value: isinstance(value, kinds) and not isinstance(value, bool)


_SIMPLE = {
    Any: Requirement("anything", lambda _: True),
    bool: Requirement("a bool", lambda value: isinstance(value, (bool, np.bool_))),
    int: Requirement("an int", _is_a(int, np.integer)),
    float: Requirement("a number", _is_a(float, int, numbers.Real)),
    type(None): Requirement("None", lambda value: value is None),
}


def requirement(annotation: Any) -> Requirement:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        return _narrowed(requirement(arguments[0]), [must for must in arguments[1:] if isinstance(must, Must)])
    if origin is Literal:
        kinds = tuple({type(option) for option in arguments})
        return Requirement(" or ".join(map(repr, arguments)), lambda v: isinstance(v, kinds), arguments.__contains__)
    if origin in (Union, types.UnionType):
        options = [requirement(option) for option in arguments]
        return Requirement(
            " or ".join(option.needs for option in options),
            lambda value: any(option.has_type(value) for option in options),
            lambda value: any(option.is_met(value) for option in options),
        )
    if origin in (Sequence, tuple, list):
        return _sequence(origin, arguments)
    if annotation in _SIMPLE:
        return _SIMPLE[annotation]
    kind = origin or annotation
    return Requirement(f"a {kind.__name__}", lambda value: isinstance(value, kind))


def _narrowed(base: Requirement, musts: list[Must]) -> Requirement:
    if not musts:
        return base
    return Requirement(
        f"{base.needs} that is {' and '.join(must.be for must in musts)}",
        base.has_type,
        lambda value: base.is_met(value) and all(must.holds(value) for must in musts),
    )


def _sequence(origin: Any, arguments: tuple[Any, ...]) -> Requirement:
    kinds = (tuple, list) if origin is Sequence else (origin,)
    length = len(arguments) if origin is tuple and ... not in arguments else None
    item = requirement(Union[tuple(set(arguments) - {...})])  # noqa: UP007
    return Requirement(
        f"a {' or '.join(kind.__name__ for kind in kinds)}{f' of {length}' if length else ''}, each {item.needs}",
        lambda value: isinstance(value, kinds) and all(map(item.has_type, value)),
        lambda value: length in (None, len(value)) and all(map(item.is_met, value)),
    )


def annotations_of(function: Callable[..., Any]) -> dict[str, Any]:
    hints = typing.get_type_hints(function, include_extras=True)
    hints.pop("return", None)
    return hints


def checked(function: Function) -> Function:
    """Make a function, or a constructor, refuse the arguments that its annotations rule out."""
    code = function.__code__
    positional = code.co_varnames[: code.co_argcount]
    named = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]

    @functools.cache
    def requirements() -> dict[str, Requirement]:
        return {name: requirement(hint) for name, hint in annotations_of(function).items() if name in named}

    @functools.wraps(function)
    def checking(*args: Any, **kwargs: Any) -> Any:
        table = requirements()
        try:
            for name, value in (*zip(positional, args), *kwargs.items()):
                if name in table:
                    table[name].enforce(name, value)
        except (TypeError, ValueError) as error:
            owner = type(args[0]).__name__ if function.__name__ == "__init__" else function.__name__
            raise type(error)(f"For '{owner}', {error}") from None
        return function(*args, **kwargs)

    return cast(Function, checking)


def renamed(**new_names: str) -> Callable[[Function], Function]:
    """Accept the keywords of earlier releases: `@renamed(ksize="kernel_size")`. It goes above `@checked`."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def translating(*args: Any, **kwargs: Any) -> Any:
            for old in new_names.keys() & kwargs.keys():
                if new_names[old] in kwargs:
                    raise TypeError(f"'{old}' is an old name for '{new_names[old]}'; give only one of them")
                kwargs[new_names[old]] = kwargs.pop(old)
            return function(*args, **kwargs)

        vars(translating)["old_keywords"] = {*new_names, *getattr(function, "old_keywords", ())}
        return cast(Function, translating)

    return decorate
