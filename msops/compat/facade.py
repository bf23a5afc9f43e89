"""The import hook. Each `mindspore...` module is a facade, which fetches its names from the modules in `paths`."""

from __future__ import annotations

import functools
import importlib
import sys
from collections.abc import Collection, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ..core import namespaces
from ..core.namespaces import ABSENT
from ..core.settings import target
from .out_of_scope import why_lacking
from .paths import INCIDENTAL_MODULES, INCIDENTAL_NAMES, OURS_ALONE, SOURCES
from .stand_ins import stand_in

VERSIONED = "mindspore", "mindspore.version"
# The names of modules, which the package hands out as functions.
_ALSO_FUNCTIONS = {
    "data_sink",
    "mutable",
    "op_info_register",
    "run_check",
    "auc",
    "line_search",
    "minimize",
    "thor",
    "vm_impl_registry",
}


class Facade(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name == "__version__" and self.__name__ in VERSIONED:
            return target.version()
        if name == "__all__":
            return starred(self.__name__)
        if name.startswith("__") and self.__name__ != "mindspore.default_config":
            raise AttributeError(name)
        found = from_sources(self.__name__, name)
        if found is ABSENT and f"{self.__name__}.{name}" in SOURCES:
            found = importlib.import_module(f"{self.__name__}.{name}")
        if found is ABSENT and (found := stand_in(self.__name__, name)) is ABSENT:
            raise AttributeError(_lacking(self, name), name=name)  # given a name, Python adds no guess of its own
        vars(self)[name] = found
        return found

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing the module `nn.optim.thor` must not hide the function `nn.optim.thor`.
        if not isinstance(value, Facade):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*children(self.__name__), *homes(self.__name__)})


def children(path: str) -> list[str]:
    return [child for parent, _, child in (other.rpartition(".") for other in SOURCES) if parent == path]


def homes(path: str) -> dict[str, str]:
    """Each name of a legacy module, and the module of ours that supplies it."""
    offers = ((name, module) for module, picked in SOURCES[path] for name in picked or _offered_by(module))
    return {name: module for name, module in reversed([*offers]) if not _is_withheld(path, name)}


def starred(path: str) -> list[str]:
    """What `from path import *` gives. A submodule would replace the script's own `numpy` or `dataset`."""
    modules = [child for child in children(path) if child in ("config", "dtype")]
    return sorted([*modules, *(name for name in homes(path) if not name.startswith("_"))])


def from_sources(path: str, name: str) -> Any:
    """The value of a legacy module's name, or `ABSENT`. It imports no more sources than it must."""
    for module, picked in SOURCES[path]:
        if name in (picked or _offered_by(module)) and not _is_withheld(path, name):
            return getattr(importlib.import_module(module), name)
    is_incidental = name in INCIDENTAL_NAMES or name in INCIDENTAL_MODULES
    return _incidental(path, name) if is_incidental and _had_imports(path) else ABSENT


def _had_imports(path: str) -> bool:
    """A single file kept what it had imported. Of the packages, only `ops` handed that on."""
    return path == "mindspore.ops" or {*children(path)} <= {"context", "typing"}


@functools.cache
def _unimported(path: str) -> Facade:
    """One for each path, so that a walk through `ops.ops.ops` comes to an end."""
    return Facade(path)


def _incidental(path: str, name: str) -> Any:
    if module := INCIDENTAL_MODULES.get(name):
        is_switched_off = module in SOURCES and not isinstance(sys.modules.get("mindspore"), Facade)
        return _unimported(module) if is_switched_off else importlib.import_module(module)
    return ABSENT if INCIDENTAL_NAMES[name] == path else from_sources(INCIDENTAL_NAMES[name], name)


def _offered_by(module: str) -> Collection[str]:
    return importlib.import_module(module).__all__


def _is_withheld(path: str, name: str) -> bool:
    return name in OURS_ALONE or (f"{path}.{name}" in SOURCES and name not in _ALSO_FUNCTIONS)


def _lacking(owner: ModuleType, name: str) -> str:
    path = f"{owner.__name__}.{name}"
    reason = why_lacking(path)
    return f"{path} {reason}." if reason else namespaces.lacking(owner.__name__, name, dir(owner))


class Finder:
    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        if name.partition(".")[0] != "mindspore":
            return None
        if name in SOURCES:
            return ModuleSpec(name, self, origin="msops", is_package=True)  # type: ignore[arg-type]
        # A probe with `importlib.util.find_spec` expects None. To an import, Python would then not say what is lacking.
        if sys._getframe(2).f_code.co_name == "_find_and_load_unlocked":
            parent, _, child = name.rpartition(".")
            raise ModuleNotFoundError(_lacking(sys.modules[parent], child))
        return None

    def create_module(self, spec: ModuleSpec) -> Facade:
        return Facade(spec.name)

    def exec_module(self, module: Facade) -> None:
        module.__file__ = __file__
