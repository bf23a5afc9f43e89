"""A primitive declares its attributes once, as annotated fields."""

from __future__ import annotations

import functools
import inspect
import sys
from types import CodeType, FunctionType
from typing import TYPE_CHECKING, Any, TypeVar

from ..checks import checked

Class = TypeVar("Class", bound=type)

if TYPE_CHECKING:  # editors then show the constructor; Python itself has this only from 3.11
    from typing_extensions import dataclass_transform
else:

    def dataclass_transform(**_: Any) -> Any:
        return lambda decorator: decorator


@dataclass_transform(eq_default=False)
def attributes(cls: Class) -> Class:
    """Give a class the `__init__` that checks and stores its fields, which come after those of its base.

    It is like `dataclass`, without the comparisons, and quicker to import.
    """
    fields = getattr(cls, "_fields", {}) | inspect.get_annotations(cls, eval_str=True)
    defaults = [getattr(cls, name) for name in fields if hasattr(cls, name)]
    if not all(hasattr(cls, name) for name in [*fields][len(fields) - len(defaults) :]):
        raise TypeError(f"{cls.__name__} has a field without a default after one that has a default")
    init = FunctionType(_storing(tuple(fields)), vars(sys.modules[cls.__module__]), "__init__", tuple(defaults))
    init.__annotations__, init.__qualname__ = {**fields, "return": None}, f"{cls.__qualname__}.__init__"
    for name, value in ("_fields", fields), ("__init__", checked(init)):
        setattr(cls, name, value)
    return cls


@functools.cache
def _storing(names: tuple[str, ...]) -> CodeType:
    source = f"def __init__(self, {', '.join(names)}): self.__dict__.update({', '.join(f'{n}={n}' for n in names)})"
    return compile(source, "<attributes>", "exec").co_consts[0]
