"""Tensor's methods are the functions in the index of `ops.methods`. The stub beside this file shows them to editors."""

import functools
import importlib
from typing import Any

from .. import registry
from ..namespaces import homes_in


class TensorMethods:
    pass


class _Method:
    """Replaces itself with the real method on first use."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, tensor: Any, owner: type) -> Any:
        function = getattr(importlib.import_module(registry.methods_package), self.name)
        method = function if hasattr(function, "__get__") else _calling(function, self.name)
        setattr(TensorMethods, self.name, method)
        return method.__get__(tensor, owner)


def _calling(primitive: Any, name: str) -> Any:
    """A function in place of a ready-made primitive, since only a function is given the tensor before the dot."""

    def method(*inputs: Any, **named: Any) -> Any:
        return primitive(*inputs, **named)

    method.__name__, method.__qualname__ = name, f"Tensor.{name}"
    return functools.update_wrapper(method, primitive, ["__doc__"], [])


for _name in homes_in(registry.methods_package):
    setattr(TensorMethods, _name, _Method(_name))
