"""A student's folder of lessons, each a script or a notebook. Later lessons build on the answers in earlier ones."""

from __future__ import annotations

import functools
import io
import linecache
import runpy
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType
from typing import Any

from ..core.settings import context
from .notebooks import code_of

#: True while a lesson runs only for the sake of what it defines.
is_borrowed = ContextVar("is_borrowed", default=False)


def earlier(number: int, *names: str) -> Any:
    """What your lesson of that number defines under these names. Its output and its pictures are left out."""
    lesson = load(_folder_of(sys._getframe(1).f_globals), number)
    found = tuple(getattr(lesson, name) for name in names)
    return found if len(found) > 1 else found[0]


def check(number: int) -> None:
    """In a notebook, check the answers that are now defined, and print what is still wrong."""
    if is_borrowed.get():
        return
    defined = sys._getframe(1).f_globals
    lesson = ModuleType(f"lesson{number}")
    vars(lesson).update(defined, __name__=lesson.__name__)
    for name, test in checks(_folder_of(defined)).items():
        if name.startswith(f"test_lesson{number}_"):
            try:
                test(lesson)
            except NotImplementedError as error:
                frame = [frame for frame, _ in traceback.walk_tb(error.__traceback__)][-1]
                stub = type(frame.f_locals["self"]).__name__ if "self" in frame.f_locals else frame.f_code.co_name
                print(f"{name}: `{stub}` is not written yet")
            except AssertionError as error:
                print(f"{name}: FAILED\n{error}", *getattr(error, "__notes__", ()), sep="\n")
            else:
                print(f"{name}: passed")


def checks(folder: Path) -> dict[str, Callable[..., None]]:
    """The folder's tests by name. Each takes a lesson."""
    modules = [runpy.run_path(str(path)) for path in sorted(folder.glob("test_*.py"))]
    return {name: test for module in modules for name, test in module.items() if name.startswith("test_")}


def load(folder: Path, number: int) -> ModuleType:
    """Run a lesson quietly: once, until it or an earlier one is edited."""
    pattern = f"lesson{number}_*"
    found = [path for suffix in (".py", ".ipynb") for path in folder.glob(pattern + suffix)]
    if len(found) != 1:
        names = " and ".join(path.name for path in found) or "none"
        raise FileNotFoundError(f"{folder} must hold one file of your answers to lesson {number}, but has {names}")
    before = [path for other in range(1, number + 1) for path in sorted(folder.glob(f"lesson{other}_*.*"))]
    return _run(found[0], tuple(path.read_bytes() for path in before if path.is_file()))


@functools.lru_cache(32)
def _run(path: Path, _contents: tuple[bytes, ...]) -> ModuleType:
    text, name = path.read_text("utf-8-sig"), str(path)
    if path.suffix == ".ipynb":  # graph mode and tracebacks read the source under this name
        text, name = code_of(text), f"{path} (its code)"
        linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    lesson = ModuleType(path.stem)
    lesson.__file__ = str(path)
    mode, token = context.get_context("mode"), is_borrowed.set(True)
    try:
        with redirect_stdout(io.StringIO()):
            exec(compile(text, name, "exec", dont_inherit=True), vars(lesson))
    finally:
        is_borrowed.reset(token)
        context.set_context(mode=mode)
    return lesson


def _folder_of(namespace: dict[str, Any]) -> Path:
    """A notebook has no `__file__`, and runs in its own folder."""
    return Path(namespace["__file__"]).resolve().parent if "__file__" in namespace else Path.cwd()
