"""Every primitive by name. Tensor's operators and the gradient rules reach one another's primitives through it."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from .namespaces import ABSENT, Namespace, homes_in, lacking

if TYPE_CHECKING:
    from .primitive import Primitive

# Set by the package's root, so that the core need not know where the operators live, nor they the formats.
families_package = methods_package = print_files = ""

_classes: dict[str, type[Primitive]] = {}
_functions: dict[str, type[Primitive]] = {}
_users_names: set[str] = set()


def enter(cls: type[Primitive], aliases: Iterable[str], functions: Iterable[str]) -> None:
    """Enter a primitive under its name and old `aliases`, and a ready-made instance under each of `functions`."""
    _classes.update(dict.fromkeys([cls.__name__, *aliases], cls))
    _functions.update(dict.fromkeys(functions, cls))


def register(cls: type[Primitive], aliases: Iterable[str] = (), functions: Iterable[str] = ()) -> type[Primitive]:
    """Enter a user's primitive. No index lists it, so its names are added to those of `ops` here."""
    aliases, functions, ops = [cls.__name__, *aliases], [*functions], families_package.rpartition(".")[0]
    for name in (*aliases, *functions):
        if name in homes_in(ops) and name not in _users_names:
            raise ValueError(f"msops has an operator called {name}; give yours another name")
    enter(cls, aliases, functions)
    _users_names.update(aliases, functions)
    for owner, names in (ops, aliases + functions), (f"{ops}.operations", aliases), (f"{ops}.functional", functions):
        homes_in(owner).update(dict.fromkeys(names, families_package))
        for name in names:  # a notebook declares a class again and again, and each of these remembers the first
            for holder in op, sys.modules[owner], importlib.import_module(families_package):
                vars(holder).pop(name, None)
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
