"""How quick code takes the place of a plain formula, which stays where a reader finds it, and serves as its oracle."""

from __future__ import annotations

import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any

#: Each formula that has been replaced, with the class or module that held it.
replaced: list[tuple[Any, Callable[..., Any]]] = []
#: For a module of formulas, the module that tunes it. It is imported when one of its primitives is first called.
tuners: dict[str, str] = {}
#: The modules and the names of the primitives that a graph may replay. They have no effect but their declared writes
#: and draws, and the shapes of their results never depend on the values in their tensors.
steady: set[str] = set()
#: The modules of steady primitives that leave their threads to BLAS, where the others use ours.
threaded_by_blas: set[str] = set()
#: A replay knows that a kernel took inputs of certain shapes. From the primitive and those, the kernel's entry here
#: may give a function that does the same with no checks and no choices.
shortcuts: dict[Any, Callable[..., Callable[..., Any] | None]] = {}


def instead_of(formula: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A decorator, whose function now runs wherever this method or function would. It must give the same results."""

    def attach(quick: Callable[..., Any]) -> Callable[..., Any]:
        *path, name = formula.__qualname__.split(".")
        owner = functools.reduce(getattr, path, sys.modules[formula.__module__])
        setattr(owner, name, functools.wraps(formula)(quick))
        replaced.append((owner, formula))
        return quick

    return attach


def tune(cls: type) -> None:
    for base in cls.__mro__:
        if base.__module__ in tuners:
            importlib.import_module(tuners[base.__module__])
