"""Repairs that only the project's own code meets, since today's libraries count on today's behaviour.

The name becomes a descriptor, which looks at the file that asks for it. A library gets the original, and so calls it
with no frame of ours in between.
"""

from __future__ import annotations

import functools
import importlib
import os
import sys
from collections.abc import Callable
from types import FrameType, MethodType, ModuleType
from typing import Any

from ..tracebacks import PACKAGE
from .patching import assign

_OURS = os.path.dirname(__file__)


@functools.cache
def is_library(file: str) -> bool:
    """Whether code from this file is installed, rather than the project's own."""
    standard = os.path.dirname(os.__file__) + os.sep
    return file.startswith((PACKAGE, standard, "<frozen")) or "site-packages" in file or "dist-packages" in file


def replace_method(kind: type, name: str, old: Callable[..., Any]) -> None:
    """The project's calls of a method, or uses of an operator, go to `old`."""
    assign(kind, name, _Method(getattr(kind, name), old))


def wrap_function(module: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Like `patching.wrap`, for the project's calls of a module's function."""
    if type(module) is ModuleType:  # only a class can hold descriptors
        module.__class__ = type("module", (_Module,), {})
    setattr(type(module), name, _Function(vars(module), name, StandIn(vars(module)[name], wrapper)))


class _Module(ModuleType):
    def __reduce__(self) -> Any:  # cloudpickle knows plain modules only
        return importlib.import_module, (self.__name__,)


class _Method:
    def __init__(self, original: Any, old: Callable[..., Any]) -> None:
        self.bind_original, self.old = original.__get__, old

    def __get__(self, instance: Any, owner: type) -> Any:
        frame = sys._getframe().f_back
        if instance is None or frame is None or is_library(frame.f_code.co_filename):
            return self.bind_original(instance, owner)
        return MethodType(self.old, instance)


class _Function:
    def __init__(self, namespace: dict[str, Any], name: str, old: StandIn) -> None:
        self.namespace, self.name, self.original, self.old = namespace, name, namespace[name], old

    def __get__(self, module: ModuleType | None, owner: type) -> Any:
        frame, found = sys._getframe().f_back, self.namespace[self.name]
        if frame is None or is_library(frame.f_code.co_filename) or found is not self.original:
            return found
        return self.old

    def __set__(self, module: ModuleType, value: Any) -> None:
        self.namespace[self.name] = self.original if value is self.old else value


class StandIn:
    """Passes for the function that it wraps, down to `np.add.reduce`, `isinstance` and pickles."""

    def __init__(self, original: Any, wrapper: Callable[..., Any]) -> None:
        self.__wrapped__, self._wrapper, self.__doc__ = original, wrapper, original.__doc__

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return self._wrapper(MethodType(caller_at(sys._getframe().f_back), self.__wrapped__), *args, **kwargs)
        except BaseException as error:
            drop_own_frames(error)
            raise

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # type: ignore[override]
        return type(self.__wrapped__)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self.__wrapped__

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return getattr, (sys.modules[getattr(self.__wrapped__, "__module__", "numpy")], self.__name__)


def caller_at(frame: FrameType | None) -> Callable[..., Any]:
    """A function that makes a call as if from the project's line, which is the one that a warning must name."""
    frame = frame or sys._getframe()
    return _caller_at(frame.f_code.co_filename, frame.f_lineno or 1, frame.f_globals.get("__name__", ""))


@functools.cache
def _caller_at(file: str, line: int, module: str) -> Callable[..., Any]:
    names = {"__name__": module, "__file__": __file__}
    call = eval("lambda function, /, *args, **kwargs: function(*args, **kwargs)", names)
    call.__code__ = call.__code__.replace(co_filename=file, co_firstlineno=line)
    return call


def drop_own_frames(error: BaseException) -> None:
    """So that a traceback, and a debugger, end at the project's line."""
    while (entry := error.__traceback__) and os.path.dirname(entry.tb_frame.f_globals.get("__file__", "")) == _OURS:
        error.__traceback__ = entry.tb_next
