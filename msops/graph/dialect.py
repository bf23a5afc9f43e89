"""What rewritten code calls: graph mode's meaning of arithmetic on ints, a call, and a change to a container."""

from __future__ import annotations

import builtins
import functools
import os
import sys
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from ..core.settings import differences
from ..core.state import state
from ..core.tensor import Tensor
from ..core.weights.parameter import Parameter
from .rewrite import Rewriter

# Real graph mode could not have compiled these, so whatever calls them means plain Python.
_LIBRARIES = {"msops", "numpy", "scipy", "pandas", "sklearn", "matplotlib", "PIL", "cv2", "_pytest", "IPython"}
_STANDARD_LIBRARY = os.path.dirname(os.__file__)
_rewriter = Rewriter(sys.modules[__name__])


def _are_ints(a: Any, b: Any) -> bool:
    """The compiler did their arithmetic in C++, where the result is an int too, rounded towards zero."""
    return isinstance(a, (int, np.integer)) and isinstance(b, (int, np.integer))


def divide(a: Any, b: Any) -> Any:
    if _are_ints(a, b):
        return -(-a // b) if (a < 0) != (b < 0) else a // b
    return a / b


def remainder(a: Any, b: Any) -> Any:
    return a - b * divide(a, b) if _are_ints(a, b) else a % b


def power(a: Any, b: Any) -> Any:
    return int(int(a) ** int(b)) if _are_ints(a, b) else a**b


def member(owner: Any, name: str) -> Any:
    """Early compilers read an attribute that was never set as None, and models came to rely on it."""
    try:
        return getattr(owner, name)
    except AttributeError as error:
        if hasattr(type(owner), name):  # a property that failed
            raise
        if differences.UNSET_ATTRIBUTES_ARE_NONE:
            return None
        raise AttributeError(f"{error}.{differences.UNSET_ATTRIBUTES_ARE_NONE.hint()}") from None


def leading(values: Any, count: int, needed: int) -> Any:
    """Unpacking took only the `needed` items, by position, and so never noticed that a tuple had more or fewer."""
    if not isinstance(values, (tuple, list)) or len(values) < needed:
        return values
    return (*values[:count], *[None] * (count - len(values)))


def unshared(value: Any, depth: int) -> Any:
    """A copy that may be changed, `depth` subscripts down, without any other name seeing it."""
    if depth == 0:
        return value
    if isinstance(value, Tensor):
        copy = value.snapshot()
        copy.stored = value.stored
        return copy
    if type(value) is list:
        return [unshared(item, depth - 1) for item in value] if depth > 1 else value.copy()
    if type(value) is dict:
        return {key: unshared(item, depth - 1) for key, item in value.items()}
    return value


def member_or_none(owner: Any, name: str) -> Any:
    return getattr(owner, name, None)


def unshared_weight(value: Any, depth: int) -> Any:
    """A compiler refused to change any other member, so code that does so means plain Python."""
    return unshared(value, depth) if isinstance(value, Parameter) else value


def in_dialect(function: Any) -> Any:
    """A user's function as it is meant here and now: rewritten inside a graph, and untouched outside."""
    return function if state.graph is None else follow(function)


def follow(function: Any) -> Any:
    """The dialect's version of anything that can be called."""
    kind = type(function)
    return (_FOLLOWERS.get(kind) or _FOLLOWERS.setdefault(kind, _follower(kind)))(function)


def is_library_code(function: FunctionType) -> bool:
    package = function.__globals__.get("__name__", "").partition(".")[0]
    if package in sys.stdlib_module_names:  # a project may have a module of that name
        return function.__code__.co_filename.startswith((_STANDARD_LIBRARY, "<frozen"))
    return package in _LIBRARIES


def _function(function: FunctionType) -> FunctionType:
    if is_library_code(function):
        return function
    code = _rewriter.rewritten(function.__code__, function.__globals__)
    if code is function.__code__:
        return function
    twin = FunctionType(code, function.__globals__, function.__name__, function.__defaults__, function.__closure__)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


def _method(method: MethodType) -> MethodType:
    function = follow(method.__func__)
    return method if function is method.__func__ else MethodType(function, method.__self__)


def _partial(partial: functools.partial[Any]) -> Callable[..., Any]:
    return functools.partial(follow(partial.func), *partial.args, **partial.keywords)


def _class(cls: type) -> Any:
    return _EAGER.get(cls, cls)


def _unchanged(function: Any) -> Any:
    return function


def _follower(kind: type) -> Callable[[Any], Any]:
    call = getattr(kind, "__call__", None)  # noqa: B004
    is_ours = any(base.__module__.startswith("msops.") for base in kind.__mro__)  # a cell follows its own `construct`
    if isinstance(call, FunctionType) and not is_ours and not issubclass(kind, type):
        return lambda instance: MethodType(_function(call), instance)
    return _unchanged


_FOLLOWERS: dict[type, Callable[[Any], Any]] = {
    FunctionType: _function,
    MethodType: _method,
    functools.partial: _partial,
    type: _class,
}
# In a graph these give tuples, which can be indexed and walked twice.
_EAGER: dict[type, Callable[..., Any]] = {
    map: lambda function, *items: tuple(builtins.map(follow(function), *items)),
    filter: lambda function, items: tuple(builtins.filter(follow(function), items)),
    zip: lambda *items, strict=False: tuple(builtins.zip(*items, strict=strict)),
    enumerate: lambda items, start=0: tuple(builtins.enumerate(items, start)),
}
