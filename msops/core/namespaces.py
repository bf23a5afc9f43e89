"""Namespaces that fill on first use, and the error for a name that none of them has."""

from __future__ import annotations

import functools
import importlib
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

ABSENT: Any = object()


def lacking(owner: str, name: str, known: Iterable[str]) -> str:
    """Say that `owner.name` does not exist, and suggest the nearest of the `known` names."""
    return f"msops has no {owner}.{name}.{suggestion_for(name, known)}"


def suggestion_for(name: str, known: Iterable[str]) -> str:
    close = nearest(name, known)
    return f" Did you mean {close}?" if close else ""


def nearest(name: str, known: Iterable[str]) -> str | None:
    import difflib

    by_lower_case = {other.lower(): other for other in known}
    close = difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.7)
    return by_lower_case[close[0]] if close else None


def modules_of(package: str, worth_importing: Callable[[bytes], bool] | None = None) -> Iterator[ModuleType]:
    """Import the public modules of a package, one at a time; or only those whose source passes a test."""
    for module, source in _sources(package).items():
        if not (worth_importing and source) or worth_importing(source):
            yield importlib.import_module(module)


def _may_export(name: str, source: bytes) -> bool:
    """False only if the module spells its `__all__` out, and the name is not in it."""
    listed = re.search(rb'^__all__ = \[([\w\s",]*)\]$', source, re.MULTILINE)
    return not listed or source.count(b"__all__") > 1 or f'"{name}"'.encode() in listed[1]


@functools.cache
def _sources(package: str) -> dict[str, bytes]:
    """Reading every module of a package takes less time than importing one of them."""
    import pkgutil

    folder = importlib.import_module(package).__path__[0]
    sources: dict[str, bytes] = {}
    for found in pkgutil.iter_modules([folder]):
        if found.ispkg and package.endswith(".primitives"):
            sources |= _sources(f"{package}.{found.name}")
        elif not found.name.startswith("_"):
            path = Path(folder, f"{found.name}.py")
            sources[f"{package}.{found.name}"] = path.read_bytes() if path.is_file() else b""
    return sources


class Namespace:
    """The `__getattr__` of a module whose names live elsewhere."""

    def __init__(self, owner: str) -> None:
        self.owner = owner

    def find(self, name: str, everywhere: bool) -> Any:
        """The value, or `ABSENT`. Only with `everywhere` may it import every family of primitives to be sure."""
        raise NotImplementedError

    def names(self) -> list[str]:
        raise NotImplementedError

    def __call__(self, name: str) -> Any:
        if name == "__all__":
            return self.names()
        if name.startswith("__"):
            raise AttributeError(name)
        found = exported([sys.modules[self.owner]], name)
        if found is ABSENT:
            raise AttributeError(lacking(self.owner.removeprefix("msops."), name, self.names()), name=name)
        vars(sys.modules[self.owner])[name] = found
        return found


class Gathered(Namespace):
    """Offers the `__all__` of each source, and the submodules named in `modules`.

    A source is a module's name, relative to the owner, or ".*" for each of the owner's own modules.
    """

    def __init__(self, owner: str, *sources: str, modules: Iterable[str] = ()) -> None:
        super().__init__(owner)
        self.sources, self.modules = sources, modules

    def _imported(self, worth_importing: Callable[[bytes], bool] | None = None) -> Iterator[ModuleType]:
        for source in self.sources:
            if source == ".*":
                yield from modules_of(self.owner, worth_importing)
            else:
                yield importlib.import_module(source, self.owner)

    def find(self, name: str, everywhere: bool) -> Any:
        if name in self.modules:
            return importlib.import_module(f"{self.owner}.{name}")
        return _first(self._imported(functools.partial(_may_export, name)), name, everywhere)

    def names(self) -> list[str]:
        return sorted(
            {*self.modules, *(name for module in self._imported() for name in getattr(module, "__all__", ()))}
        )


def gather(owner: str, *sources: str, modules: Iterable[str] = ()) -> tuple[Namespace, Callable[[], list[str]]]:
    """A module's `__getattr__` and `__dir__`."""
    namespace = Gathered(owner, *sources, modules=modules)
    return namespace, namespace.names


def exported(modules: Sequence[ModuleType], name: str) -> Any:
    """What the first of the modules that has this name offers under it, or `ABSENT`."""
    found = _first(modules, name, everywhere=False)
    return _first(modules, name, everywhere=True) if found is ABSENT else found


def _first(modules: Iterable[ModuleType], name: str, everywhere: bool) -> Any:
    for module in modules:
        if name in vars(module).get("__all__", ()):
            return getattr(module, name)
        namespace = vars(module).get("__getattr__")
        if isinstance(namespace, Namespace) and (found := namespace.find(name, everywhere)) is not ABSENT:
            return found
    return ABSENT


def optional(module: str, extra: str) -> Any:
    """Import a library that one of the package's extras installs."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        advice = f'this needs {error.name}; in the msops folder, run: pip install ".[{extra}]"'
        raise ModuleNotFoundError(advice, name=error.name) from None
