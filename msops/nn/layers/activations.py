"""Activation functions as cells."""

from typing import Any

from ...core.checks import describe
from ...core.namespaces import lacking
from ...core.primitive import Primitive
from ...core.registry import op
from ...core.tensor import Tensor
from ..cell import Cell

__all__ = ["LogSoftmax", "ReLU", "Sigmoid", "Softmax", "Tanh", "get_activation"]


class Activation(Cell):
    """Applies the primitive that has its name, or the one that `primitive_name` gives."""

    primitive_name = ""

    def __init__(self, *attributes: Any) -> None:
        super().__init__()
        base = next(cls for cls in type(self).__mro__ if cls.__module__ == __name__)
        self.primitive = getattr(op, self.primitive_name or base.__name__)(*attributes)

    def construct(self, x: Tensor) -> Tensor:
        return self.primitive(x)


class ReLU(Activation):
    """max(x, 0)."""


class Sigmoid(Activation):
    """1 / (1 + exp(-x))."""


class Tanh(Activation):
    """The hyperbolic tangent."""


class Softmax(Activation):
    """exp(x) / Σ exp(x), along an axis."""

    def __init__(self, axis: int = -1) -> None:
        super().__init__(axis)


class LogSoftmax(Activation):
    """x - log Σ exp(x), along an axis."""

    def __init__(self, axis: int = -1) -> None:
        super().__init__(axis)


def get_activation(name: str | None, prim_name: str | None = None) -> Cell | None:
    """A new activation cell from its name in lower case, such as "relu"."""
    by_name = {title.lower(): globals()[title] for title in __all__ if title[0].isupper()}
    if name and name not in by_name:
        raise KeyError(lacking(f"{prim_name or 'nn'} activation", name, by_name))
    return by_name[name]() if name else None


def as_activation(activation: Any) -> Cell | Primitive | None:
    """What a layer's `activation` argument means."""
    if not isinstance(activation, (str, Cell, Primitive, type(None))):
        raise TypeError(f"'activation' must be a name, a Cell or a Primitive, but got {describe(activation)}")
    return get_activation(activation) if isinstance(activation, str) else activation
