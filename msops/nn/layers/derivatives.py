"""Products with a Jacobian, as cells."""

from collections.abc import Callable
from typing import Any

from ...ops.functional.transforms import jvp, vjp
from ..cell import Cell

__all__ = ["Jvp", "Vjp"]


class Jvp(Cell):
    """Called with `(*inputs, v)`, gives the output of `fn` and its Jacobian times v."""

    def __init__(self, fn: Callable[..., Any]) -> None:
        super().__init__()
        self.fn = fn

    def construct(self, *inputs_and_v: Any) -> tuple[Any, Any]:
        return jvp(self.fn, inputs_and_v[:-1], inputs_and_v[-1])


class Vjp(Jvp):
    """Called with `(*inputs, v)`, gives the output of `fn` and v times its Jacobian, for each input."""

    def construct(self, *inputs_and_v: Any) -> tuple[Any, Any]:
        return vjp(self.fn, inputs_and_v[:-1], inputs_and_v[-1])
