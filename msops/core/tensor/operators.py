"""Tensor's operators. Each only names the primitive that does the work."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..registry import op
from .methods import TensorMethods
from .promotion import SCALARS

if TYPE_CHECKING:
    from . import Tensor


def _unary(name: str) -> Callable[[Any], Tensor]:
    return lambda self: getattr(op, name)(self)


def _binary(name: str) -> Callable[[Any, Any], Tensor]:
    def method(self: Any, other: Any) -> Tensor:
        if not isinstance(other, _READY):
            if hasattr(other, "dense_shape"):  # a sparse tensor knows how to meet a dense one
                return NotImplemented
            other = self._operand(other)
        return getattr(op, name).__call__(self, other)  # spelled out, which spares the interpreter a detour through C

    return method


def _reflected(name: str) -> Callable[[Any, Any], Tensor]:
    return lambda self, other: getattr(op, name)(self._operand(other), self)


def _equality(name: str) -> Callable[[Any, Any], Any]:
    compare = _binary(name)
    return lambda self, other: compare(self, other) if isinstance(other, (*_READY, np.ndarray)) else NotImplemented


class TensorOperators(TensorMethods):
    """There are no in-place operators: `x += y` makes a new tensor, as it did in MindSpore."""

    __array_priority__ = 100  # so that NumPy leaves `np.float64(2) * x` to us

    __add__, __radd__ = _binary("add"), _reflected("add")
    __sub__, __rsub__ = _binary("sub"), _reflected("sub")
    __mul__, __rmul__ = _binary("mul"), _reflected("mul")
    __truediv__, __rtruediv__ = _binary("div"), _reflected("div")
    __floordiv__, __rfloordiv__ = _binary("floor_div"), _reflected("floor_div")
    __mod__, __rmod__ = _binary("floor_mod"), _reflected("floor_mod")
    __pow__, __rpow__ = _binary("pow"), _reflected("pow")
    __and__, __rand__ = _binary("bitwise_and"), _reflected("bitwise_and")
    __or__, __ror__ = _binary("bitwise_or"), _reflected("bitwise_or")
    __xor__, __rxor__ = _binary("bitwise_xor"), _reflected("bitwise_xor")
    __lt__, __le__, __gt__, __ge__ = _binary("less"), _binary("le"), _binary("gt"), _binary("ge")
    __neg__, __abs__, __invert__, __round__ = _unary("neg"), _unary("abs"), _unary("logical_not"), _unary("round")
    __eq__, __ne__ = _equality("equal"), _equality("not_equal")  # type: ignore[assignment]
    __iadd__, __isub__, __imul__, __ifloordiv__, __imod__ = __add__, __sub__, __mul__, __floordiv__, __mod__
    __hash__ = object.__hash__

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        """`np.sum(x)` and its like work on the values. NumPy would call our method, with keywords that it lacks."""
        if function.__name__ in _NUMPY_REDUCTIONS and args and args[0] is self:
            args = (np.asarray(self), *args[1:])
        return getattr(function, "_implementation", function)(*args, **kwargs)

    def __pos__(self) -> Any:
        return self

    @property
    def T(self) -> Tensor:
        """The tensor with its axes in reverse order."""
        return self.transpose()

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Callable[..., Any]: ...


_NUMPY_REDUCTIONS = {"all", "amax", "amin", "any", "max", "mean", "min", "prod", "ptp", "std", "sum", "var"}
_READY = (TensorOperators, *SCALARS)
