"""Products with a Jacobian, as cells."""

from collections.abc import Callable
from typing import Any

from ...ops.functional.transforms import jvp, vjp
from ..cell import Cell

__all__ = ["Jvp", "Vjp"]


class _Product(Cell):
    def __init__(self, fn: Callable[..., Any]) -> None:
        super().__init__()
        self.fn = fn


class Jvp(_Product):
    """Called with `(*inputs, v)`, gives the output of `fn` and its Jacobian times v."""

    def construct(self, *inputs_and_v: Any) -> tuple[Any, Any]:
        *inputs, v = inputs_and_v
        if len(inputs) == 1 and isinstance(v, (tuple, list)):
            raise TypeError("there is one input, so 'v' must be one tensor and not a tuple")
        return jvp(self.fn, inputs, v)


class Vjp(_Product):
    """Called with `(*inputs, v)`, gives the output of `fn` and v times its Jacobian, for each input."""

    def construct(self, *inputs_and_v: Any) -> tuple[Any, Any]:
        *inputs, v = inputs_and_v
        output, products = vjp(self.fn, inputs, v)
        return output, products[0] if len(inputs) == 1 else products
