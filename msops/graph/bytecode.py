"""What can be told of a loaded function without its source."""

from __future__ import annotations

import dis
import os
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any

from .syntax import MUTATORS

# Real graph mode could not have compiled these, so whatever calls them means plain Python.
_LIBRARIES = {"msops", "numpy", "scipy", "pandas", "sklearn", "matplotlib", "PIL", "cv2", "_pytest", "IPython"}
_STANDARD_LIBRARY = os.path.dirname(os.__file__)
_OF_THE_DIALECT = {*MUTATORS, "map", "filter", "zip", "enumerate", "/", "%", "/=", "%=", "UNPACK_SEQUENCE"}
_OF_THE_DIALECT |= {"STORE_SUBSCR", "STORE_SLICE", "BINARY_TRUE_DIVIDE", "BINARY_MODULO", "INPLACE_TRUE_DIVIDE"}

#: The dialect's version of each function's code, and that version itself. Keyed by id, since equal code may come from
#: different files; the first of the pair keeps the key's object alive.
REWRITTEN: dict[int, tuple[CodeType, CodeType]] = {}


def is_rewritten(code: CodeType) -> bool:
    return REWRITTEN.get(id(code), (None, None))[1] is code


def is_library_code(function: Any) -> bool:
    package = getattr(function, "__globals__", {}).get("__name__", "").partition(".")[0]
    if package in sys.stdlib_module_names:  # a project may have a module of that name
        return function.__code__.co_filename.startswith((_STANDARD_LIBRARY, "<frozen"))
    return package in _LIBRARIES


def with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_inner(constant)


def names_in(code: CodeType) -> set[str]:
    """The globals and the attributes that it mentions."""
    return {name for each in with_inner(code) for name in each.co_names}


def assigns_to_closure(code: CodeType) -> bool:
    return any(step.opname == "STORE_DEREF" and step.argval in code.co_freevars for step in _steps(code))


def may_differ_in_a_graph(code: CodeType) -> bool:
    """Any float with a fraction counts, since Python may have made it of `7 / 2`."""
    return any(
        not _OF_THE_DIALECT.isdisjoint([step.opname, step.argrepr])
        or (isinstance(step.argval, str) and step.argval in _OF_THE_DIALECT)
        or (isinstance(step.argval, float) and not step.argval.is_integer())
        for step in _steps(code)
    )


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    return (step for each in with_inner(code) for step in dis.get_instructions(each))
