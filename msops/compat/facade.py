"""The import hook. Each `mindspore...` module is a facade, which fetches its names from the modules in `paths`."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ..core import namespaces
from ..core.namespaces import ABSENT
from ..core.settings import target
from .out_of_scope import why_lacking
from .paths import SOURCES

_ALSO_FUNCTIONS = {"auc", "thor", "vm_impl_registry"}  # the names of modules, which the package hands out as functions


class Facade(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name == "__version__" and self.__name__ in ("mindspore", "mindspore.version"):
            return target.version()
        if name == "__all__":
            return [name for name in dir(self) if not name.startswith("_")]
        if name.startswith("__"):
            raise AttributeError(name)
        found = from_sources(self.__name__, name)
        if found is ABSENT:
            if f"{self.__name__}.{name}" not in SOURCES:
                raise AttributeError(_lacking(self, name), name=name)  # given a name, Python adds no guess of its own
            found = importlib.import_module(f"{self.__name__}.{name}")
        vars(self)[name] = found
        return found

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing the module `nn.optim.thor` must not hide the function `nn.optim.thor`.
        if not isinstance(value, Facade):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        children = [path.rpartition(".")[2] for path in SOURCES if path.rpartition(".")[0] == self.__name__]
        return sorted(
            {*children, *(name for source in SOURCES[self.__name__] for name in _public_names(_imported(source)))}
        )


def _imported(source: str) -> ModuleType:
    return importlib.import_module(f"msops.{source}")


def from_sources(path: str, name: str) -> Any:
    """Our own modules are not handed out: their layout is not MindSpore's."""
    if f"{path}.{name}" in SOURCES and name not in _ALSO_FUNCTIONS:
        return ABSENT
    for source in map(_imported, SOURCES[path]):
        value = getattr(source, name) if name in namespaces.offered_by(source) else vars(source).get(name, ABSENT)
        if value is not ABSENT and not _is_our_module(value):
            return value
    return ABSENT


def _is_our_module(value: Any) -> bool:
    return isinstance(value, ModuleType) and value.__name__.startswith("msops")


def _public_names(source: ModuleType) -> list[str]:
    names = getattr(source, "__all__", None) or [name for name in vars(source) if not name.startswith("_")]
    return [name for name in names if not _is_our_module(getattr(source, name))]


def _lacking(owner: ModuleType, name: str) -> str:
    path = f"{owner.__name__}.{name}"
    reason = why_lacking(path)
    return f"{path} {reason}." if reason else namespaces.lacking(owner.__name__, name, dir(owner))


class Finder:
    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        if name.partition(".")[0] != "mindspore":
            return None
        if name not in SOURCES:
            # Raised, not returned: for `from mindspore.nn import Foo`, Python would drop the attribute's message.
            parent, _, child = name.rpartition(".")
            raise ModuleNotFoundError(_lacking(sys.modules[parent], child))
        return ModuleSpec(name, self, origin="msops", is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> Facade:
        return Facade(spec.name)

    def exec_module(self, module: Facade) -> None:
        module.__file__ = __file__
