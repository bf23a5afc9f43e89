"""The frame around an elementwise function: operands become tensors of one dtype, and `dtype` casts the result."""

from collections.abc import Callable
from typing import Any, Protocol

from ..core.registry import op
from ..core.tensor import Tensor
from ._arguments import as_tensor, cast, promoted

Function = Callable[..., Tensor]


class Unary(Protocol):
    def __call__(self, x: Any, dtype: Any = None) -> Tensor: ...


class Binary(Protocol):
    def __call__(self, x1: Any, x2: Any, dtype: Any = None) -> Tensor: ...


def primitive(name: str, meaning: str, function: str | None = None) -> Function:
    """A formula called `name` that is just one primitive, which is looked up on use."""

    def formula(*operands: Tensor) -> Tensor:
        return getattr(op, function or name)(*operands)

    formula.__name__, formula.__doc__ = name, meaning
    return formula


def _named_after(formula: Function, function: Function) -> Function:
    function.__name__ = function.__qualname__ = formula.__name__
    function.__doc__ = formula.__doc__
    return function


def unary(formula: Function, prepare: Function = as_tensor) -> Unary:
    def function(x: Any, dtype: Any = None) -> Tensor:
        return cast(formula(prepare(x)), dtype)

    return _named_after(formula, function)


def binary(formula: Function, prepare: Function = as_tensor) -> Binary:
    def function(x1: Any, x2: Any, dtype: Any = None) -> Tensor:
        return cast(formula(*map(prepare, promoted(x1, x2))), dtype)

    return _named_after(formula, function)
