"""Primitives of one's own."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Sequence
from typing import Any

from ..core import registry
from ..core.checks import checked, describe
from ..core.namespaces import lacking
from ..core.primitive import Primitive
from ..nn.cell import Cell
from .cells import as_operator

__all__ = ["register"]


@checked
def register(cls: Any = None, *, aliases: Sequence[str] = (), functions: Sequence[str] = ()) -> Any:
    """A class decorator: the primitive becomes `ops.Name`.

    `aliases` are more names for the class, and `functions` name a ready-made instance.
    """
    if cls is None:
        return functools.partial(register, aliases=aliases, functions=functions)
    _require_primitive(cls)
    return registry.register(cls, aliases, functions)


def is_built_in(cls: type[Primitive]) -> bool:
    return cls.__module__.startswith("msops.")


def operator_class(primitive: Any) -> Any:
    """The class that a name, a class or a cell stands for."""
    if isinstance(primitive, str):
        known = {**registry.functions(), **registry.classes()}
        if primitive not in known:
            raise ValueError(lacking("ops", primitive, known))
        primitive = known[primitive]
    if isinstance(primitive, Cell) or (isinstance(primitive, type) and issubclass(primitive, Cell)):
        return as_operator(primitive)
    _require_primitive(primitive)
    return primitive


def sampled_class(primitive: Any) -> Any:
    """Likewise, provided that calls of it can be drawn."""
    cls = operator_class(primitive)
    sample = inspect.getattr_static(getattr(cls, "cell", cls), "sample", None)
    if sample is None or (inspect.isfunction(sample) and sample.__code__.co_argcount > 1):  # an instance's method
        raise TypeError(f"{cls.name} needs a classmethod `sample(cls, draw)` that returns a valid `Call`")
    return cls


def _require_primitive(cls: Any) -> None:
    if not (isinstance(cls, type) and issubclass(cls, Primitive)):
        raise TypeError(f"expected a subclass of Primitive, but got {describe(cls)}")
