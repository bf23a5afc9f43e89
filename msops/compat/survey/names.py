"""The MindSpore names and keyword arguments that msops lacks."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ...core.namespaces import ABSENT, nearest
from ..facade import Facade, from_sources
from ..out_of_scope import why_lacking
from ..paths import SOURCES
from ..stand_ins import lenient
from .uses import Use


class _Lacking(NamedTuple):
    name: str
    nearest: str | None


def missing(uses: Iterable[Use]) -> list[dict[str, Any]]:
    found = {}
    for use in uses:
        if use.name.partition(".")[0] == "mindspore" and not use.is_optional:
            for name, suggestion in _faults(use):
                reason = why_lacking(name)
                advice = {"nearest": None if reason else suggestion, "reason": reason}
                found[name, use.file, use.line] = {"name": name, **use.place(), **advice}
    return list(found.values())


def _faults(use: Use) -> Iterator[tuple[str, str | None]]:
    value = _resolved(use.name, use.module)
    if isinstance(value, _Lacking):
        yield value
    elif use.keywords() and (accepted := _keywords_of(value)) is not None:
        for keyword in use.keywords():
            if keyword not in accepted:
                yield f"{use.name}({keyword}=)", nearest(keyword, accepted)


@functools.cache
def _resolved(name: str, module: str) -> Any:
    """Follow a path as far as the source alone can tell. The part that is `module` must be made of modules."""
    path, *parts = name.split(".")
    value: Any = Facade(path)
    for part in parts:
        owner, path = value, f"{path}.{part}"
        if len(path) <= len(module):
            value = Facade(path) if path in SOURCES else ABSENT
        elif part.startswith("__"):
            return None
        elif isinstance(owner, Facade):
            value = from_sources(owner.__name__, part)
            if value is ABSENT:
                value = Facade(path) if path in SOURCES else lenient(owner.__name__, part)
        elif isinstance(owner, type):
            value = getattr(owner, part, ABSENT)
        else:
            return None
        if value is ABSENT:
            return _Lacking(path, nearest(part, dir(owner)))
    return value


def _keywords_of(value: Any) -> set[str] | None:
    """The keywords that a class or function takes; None if it may take any."""
    if isinstance(value, type) and inspect.isfunction(value.__new__):  # it may choose another class
        return None
    function = value.__init__ if isinstance(value, type) else value  # type: ignore[misc]
    if not inspect.isfunction(function):
        return None
    parameters = inspect.signature(function).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return None
    return {*parameters, *getattr(function, "old_keywords", ())}
