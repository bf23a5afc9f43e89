"""The means of a repair. None replaces a name that the library still has with another meaning."""

from __future__ import annotations

import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any

Repair = Callable[[Any], None]

REPAIRS: dict[str, Repair] = {}
_IMMUTABLE = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE


def repairs(module: str) -> Callable[[Repair], Repair]:
    """Run the function on that module, once it has been imported."""
    return lambda repair: REPAIRS.setdefault(module, repair)


def supply(owner: Any, **names: Any) -> None:
    """Give a module or class those of the names that it lacks."""
    for name, value in names.items():
        if name not in vars(owner):
            assign(owner, name, value)


def alias(owner: Any, **new_names: str) -> None:
    """Bring old names back for what still exists: `alias(np, product="prod")`."""
    supply(owner, **{old: getattr(owner, new) for old, new in new_names.items() if hasattr(owner, new)})


def import_on_use(package: Any, *modules: str) -> None:
    """MindSpore imported these, so a script that imports only their package found them there."""

    def __getattr__(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package.__name__!r} has no attribute {name!r}")
        return importlib.import_module(f"{package.__name__}.{name}")

    supply(package, __getattr__=__getattr__)


def wrap(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Send the calls of a function through `wrapper`, which gets the original as its first argument."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    assign(owner, name, wrapped)


def assign(owner: Any, name: str, value: Any) -> None:
    """`setattr`, also on a class written in C, such as `ndarray`. Where that cannot be done, nothing changes."""
    if not (isinstance(owner, type) and owner.__flags__ & _IMMUTABLE):
        setattr(owner, name, value)
    elif (flags := _flags_of(owner)) is not None:
        flags.value &= ~_IMMUTABLE
        try:
            setattr(owner, name, value)
        finally:
            flags.value |= _IMMUTABLE


def _flags_of(kind: type) -> Any:
    """The class's `tp_flags` in memory; None unless the interpreter is laid out as expected."""
    if sys.implementation.name != "cpython":
        return None
    try:
        import ctypes
    except ImportError:
        return None
    fields_before = 19  # each as wide as a pointer, after the header that every object has
    address = id(kind) + object.__basicsize__ + fields_before * ctypes.sizeof(ctypes.c_void_p)
    flags = ctypes.c_ulong.from_address(address)
    return flags if flags.value == kind.__flags__ else None
