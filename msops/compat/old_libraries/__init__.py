"""Spellings that Python and the libraries have dropped since the code was written, put back as each is imported."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from . import arrays, images, libraries, standard, tables
from .patching import REPAIRS

__all__ = ["REMOVED_MODULES", "arrays", "images", "libraries", "restore", "standard", "tables"]

REMOVED_MODULES = standard.REMOVED_MODULES | arrays.REMOVED_MODULES


def restore() -> None:
    sys.meta_path.insert(0, _AfterImport())
    sys.meta_path.append(_LastResort())
    for name in REPAIRS.keys() & sys.modules.keys():
        if sys.modules[name] is not None:
            REPAIRS[name](sys.modules[name])


class _AfterImport:
    """Lets the usual loader run, then patches. So switching msops on imports no library by itself."""

    def __init__(self) -> None:
        self.searching: set[str] = set()

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        if name not in REPAIRS or name in self.searching:
            return None
        self.searching.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.searching.remove(name)
        if spec and spec.loader:
            spec.loader = _Patching(spec.loader)  # type: ignore[assignment]
        return spec


class _Patching:
    def __init__(self, loader: Any) -> None:
        self.loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("loader"), name)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        module.__loader__ = module.__spec__.loader = self.loader
        self.loader.exec_module(module)
        REPAIRS[module.__name__](module)


class _LastResort:
    """Supplies a module that was removed whole. It is asked last, so a real one always wins."""

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        if name not in REMOVED_MODULES:
            return None
        return ModuleSpec(name, self, origin="msops", is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(REMOVED_MODULES[module.__name__]())
