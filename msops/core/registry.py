"""Every primitive by name. Tensor's operators and the gradient rules reach one another's primitives through it."""

from __future__ import annotations

import importlib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from .namespaces import ABSENT, Namespace, homes_in, lacking

if TYPE_CHECKING:
    from .primitive import Primitive

# Set by the package's root, so that the core need not know where the operators live.
families_package = methods_package = ""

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


def _import_families() -> None:
    for home in dict.fromkeys(homes_in(families_package).values()):
        importlib.import_module(home)


def classes() -> dict[str, type[Primitive]]:
    """Every primitive, under each of its names."""
    _import_families()
    return dict(_classes)


def functions() -> dict[str, type[Primitive]]:
    """The primitives that have a ready-made instance, by that instance's name."""
    _import_families()
    return dict(_functions)


def primitives() -> list[type[Primitive]]:
    """Every primitive once, in the order of their names."""
    return sorted(set(classes().values()), key=lambda cls: cls.__name__)


def find(name: str) -> Any:
    """A class such as "MatMul", a ready-made instance such as "add", or `ABSENT`. The index says what to import."""
    if home := homes_in(families_package).get(name):
        importlib.import_module(home)
    return _functions[name]() if name in _functions else _classes.get(name, ABSENT)


class Primitives(Namespace):
    """The registry, seen as a package."""

    def find(self, name: str) -> Any:
        return find(name)


class _ByName:
    """`op.MatMul` and `op.add`. Being looked up late, they let any family use any other."""

    def __getattr__(self, name: str) -> Any:
        found = ABSENT if name.startswith("__") else find(name)
        if found is ABSENT:
            raise AttributeError(lacking("ops", name, homes_in(families_package)), name=name)
        vars(self)[name] = found
        return found


op = _ByName()
