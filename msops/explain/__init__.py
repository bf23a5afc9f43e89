"""Seeing what a program does: a picture of the tape, the origin of a NaN, a profile, a summary of a network.

Each tool is an observer of the call path (`core/state.py`), so none costs anything while it is off.
"""

import sys
from types import ModuleType
from typing import Any

from ..core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".nans", ".profiling", ".layers", ".explanation")


class _CallablePackage(ModuleType):
    """`msops.explain` names both this package and its main function."""

    def __call__(self, function: Any, /, *inputs: Any, **options: Any) -> Any:
        return self.explain(function, *inputs, **options)


sys.modules[__name__].__class__ = _CallablePackage
