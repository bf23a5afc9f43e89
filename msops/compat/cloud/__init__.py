"""`moxing`, with which scripts on Huawei's cloud fetched their data and stored their results, on local folders."""

from __future__ import annotations

import ast
import importlib
import linecache
import os
import sys
import warnings
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any

from . import buckets

MODULES = "moxing", "moxing.file", "moxing.framework", "moxing.framework.file"


class Finder:
    """It is asked last, so a real `moxing`, or a project's own, wins."""

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        if name not in MODULES or (name == "moxing" and not os.environ.get(buckets.VARIABLE) and _asks_where_it_is()):
            return None
        return ModuleSpec(name, self, origin="msops", is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(contents(module.__name__))
        for child in MODULES:
            if child.rpartition(".")[0] == module.__name__:
                importlib.import_module(child)


def contents(module: str) -> dict[str, Any]:
    """The functions and classes in one of `MODULES`."""
    from . import files

    return {name: getattr(files, name) for name in files.__all__} if module.endswith(".file") else {}


def _asks_where_it_is() -> bool:
    """Whether the program only probes, as in `except ImportError: ON_CLOUD = False`. It is not on the cloud."""
    frame: FrameType = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__", "").lstrip("_").startswith(
        ("importlib", "frozen_importlib")
    ):
        if frame.f_code.co_name == "find_spec":
            return True
        frame = frame.f_back
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))
    except SyntaxError:
        return False
    return any(
        isinstance(statement, (ast.Assign, ast.AnnAssign, ast.Return))
        for node in ast.walk(tree)
        if isinstance(node, ast.Try) and node.handlers and node.lineno <= frame.f_lineno < node.handlers[0].lineno
        for handler in node.handlers
        for statement in handler.body
    )
