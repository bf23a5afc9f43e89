"""Spellings that Python and the libraries have dropped since the code was written, put back as each is imported."""

from __future__ import annotations

import collections.abc
import importlib.util
import sys
import time
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def _numpy(np: Any) -> dict[str, Any]:
    builtins = {kind.__name__: kind for kind in (bool, int, float, complex, object, str)}
    constants = {"Inf": np.inf, "Infinity": np.inf, "infty": np.inf, "PINF": np.inf, "NINF": -np.inf, "NaN": np.nan}
    types = {"float_": np.float64, "complex_": np.complex128, "string_": np.bytes_, "unicode_": np.str_, "long": int}
    functions = {
        "product": np.prod,
        "cumproduct": np.cumprod,
        "alltrue": np.all,
        "sometrue": np.any,
        "round_": np.round,
    }
    return {
        **builtins,
        **constants,
        **types,
        **functions,
        "trapz": vars(np).get("trapezoid"),
        "asscalar": lambda array: array.item(),
    }


# For each module, a function from it to the names that it should have.
_DROPPED: dict[str, Callable[[Any], dict[str, Any]]] = {
    "collections": lambda _: {name: getattr(collections.abc, name) for name in collections.abc.__all__},
    "time": lambda _: {"clock": time.process_time},
    "numpy": _numpy,
}


def restore() -> None:
    sys.meta_path.insert(0, _AfterImport())
    for name in _DROPPED.keys() & sys.modules.keys():
        _put_back(sys.modules[name])


def _put_back(module: ModuleType) -> None:
    for name, value in _DROPPED[module.__name__](module).items():
        vars(module).setdefault(name, value)


class _AfterImport:
    """Lets the usual loader run, then patches. So switching msops on imports no library by itself."""

    def __init__(self) -> None:
        self.searching: set[str] = set()

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        if name not in _DROPPED or name in self.searching:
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
        _put_back(module)
