"""Every primitive by name. Tensor's operators and the gradient rules reach one another's primitives through it."""

from __future__ import annotations

import importlib
import itertools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from .namespaces import ABSENT, lacking, modules_of

if TYPE_CHECKING:
    from .primitive import Primitive

# Set by the package's root, so that the core need not know where the operators live.
families_package = methods_module = ""

_classes: dict[str, type[Primitive]] = {}
_functions: dict[str, type[Primitive]] = {}


def register(cls: type[Primitive], aliases: Iterable[str] = (), functions: Iterable[str] = ()) -> type[Primitive]:
    """Enter a primitive under its name and old `aliases`, and a ready-made instance under each of `functions`."""
    for table, names in (_classes, [cls.__name__, *aliases]), (_functions, functions):
        for name in names:
            taken = table.get(name, cls)
            if taken is not cls and taken.__module__.startswith("msops."):
                raise ValueError(f"the name {name} belongs to a primitive of {taken.__module__}")
            table[name] = cls
            vars(op).pop(name, None)
    return cls


def classes() -> dict[str, type[Primitive]]:
    """Every primitive, under each of its names."""
    list(modules_of(families_package))
    return dict(_classes)


def functions() -> dict[str, type[Primitive]]:
    """The primitives that have a ready-made instance, by that instance's name."""
    list(modules_of(families_package))
    return dict(_functions)


def primitives() -> list[type[Primitive]]:
    """Every primitive once, in the order of their names."""
    return sorted(set(classes().values()), key=lambda cls: cls.__name__)


def tensor_method(name: str) -> Callable[..., Any]:
    return getattr(importlib.import_module(methods_module), name)


def find(name: str, everywhere: bool = True) -> Any:
    """A class such as "MatMul", a ready-made instance such as "add", or `ABSENT`. Families are imported as needed."""
    declarations = f"class {name}(".encode(), f'"{name}"'.encode()
    likely = modules_of(families_package, lambda source: any(text in source for text in declarations))
    families = itertools.chain(likely, modules_of(families_package) if everywhere else ())
    while name not in _classes and name not in _functions:
        if next(families, None) is None:
            return ABSENT
    return _classes[name] if name in _classes else _functions[name]()


class _ByName:
    """`op.MatMul` and `op.add`. Being looked up late, they let any family use any other."""

    def __getattr__(self, name: str) -> Any:
        found = ABSENT if name.startswith("__") else find(name)
        if found is ABSENT:
            raise AttributeError(lacking("ops", name, [*_classes, *_functions]), name=name)
        vars(self)[name] = found
        return found


op = _ByName()
