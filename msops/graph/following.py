"""A call inside a graph: the compiler followed it into the user's functions, and ran some others itself."""

from __future__ import annotations

import builtins
import functools
from collections.abc import Callable
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

import numpy as np

from ..core.state import state
from ..core.tensor import Tensor, tensors_in
from ..core.weights.initializer import initializer
from ..core.weights.parameter import Parameter
from .bytecode import REWRITTEN, is_library_code
from .rewrite import rewritten


def in_dialect(function: Any) -> Any:
    """A user's function as it is meant here and now: rewritten inside a graph, and untouched outside."""
    return function if state.graph is None else follow(state.graph.memory.known(function))


def follow(function: Any) -> Any:
    """The dialect's version of anything that can be called."""
    if state.transcript:
        state.transcript.note_call(function)
    kind = type(function)
    return (_FOLLOWERS.get(kind) or _FOLLOWERS.setdefault(kind, _follower(kind)))(function)


def _function(function: FunctionType) -> Any:
    known = REWRITTEN.get(id(function.__code__))
    if not known and is_library_code(function):
        return _once(function) if function is initializer else function
    code = known[1] if known else rewritten(function)
    if code is function.__code__:
        return function
    closure = (state.graph.memory.known(function) if state.graph else function).__closure__
    twin = FunctionType(code, function.__globals__, function.__name__, function.__defaults__, closure)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


def _method(method: MethodType) -> Any:
    function = follow(method.__func__)
    return _compiled_method(method) if function is method.__func__ else MethodType(function, method.__self__)


def _compiled_method(method: Any) -> Any:
    return _once(method, draws=True) if type(method.__self__).__module__.startswith("numpy.random") else method


def _partial(partial: functools.partial[Any]) -> Callable[..., Any]:
    return functools.partial(follow(partial.func), *partial.args, **partial.keywords)


def _class(cls: type) -> Any:
    return _once(cls) if hasattr(cls, "construct") or cls is Parameter else _EAGER.get(cls, cls)


def _unchanged(function: Any) -> Any:
    return function


def _follower(kind: type) -> Callable[[Any], Any]:
    if issubclass(kind, type):
        return _class
    call = getattr(kind, "__call__", None)  # noqa: B004
    is_ours = any(base.__module__.startswith("msops.") for base in kind.__mro__)  # a cell follows its own `construct`
    if isinstance(call, FunctionType) and not is_ours:
        return lambda instance: MethodType(_function(call), instance)
    return _unchanged


def _once(maker: Callable[..., Any], draws: bool = False) -> Callable[..., Any]:
    """A layer, a weight or a draw of NumPy's was made while the graph was compiled, and was a constant from then on."""

    def make(*args: Any, **kwargs: Any) -> Any:
        graph = state.graph
        if graph is None:
            return maker(*args, **kwargs)
        graph.draws += draws
        key = maker, _outline((args, kwargs)), graph.draws if draws else None
        contents = [hash(x.frozen().tobytes()) for x in tensors_in((args, kwargs))]
        before, made = graph.compiled.constants.get(key, (None, None))
        if before != contents or made is None:
            made = maker(*args, **kwargs)
            graph.compiled.constants[key] = contents, made
        return made.copy() if isinstance(made, np.ndarray) else made

    return make


def _outline(value: Any) -> Any:
    """Equal for the arguments of equal calls, even if those are made anew each time."""
    if isinstance(value, (tuple, list, dict)):
        return tuple(map(_outline, value.items() if isinstance(value, dict) else value))
    if isinstance(value, np.ndarray):
        return value.shape, hash(value.tobytes())
    if isinstance(value, Tensor):
        return value.shape, value.dtype
    if isinstance(value, FunctionType):
        return value.__code__
    if hasattr(value, "construct") or isinstance(value, type):
        return value
    return (type(value), repr(vars(value))) if hasattr(value, "__dict__") else repr(value)


_FOLLOWERS: dict[type, Callable[[Any], Any]] = {
    FunctionType: _function,
    MethodType: _method,
    BuiltinMethodType: _compiled_method,
    functools.partial: _partial,
}
# In a graph these give tuples, which can be indexed and walked twice.
_EAGER: dict[type, Callable[..., Any]] = {
    map: lambda function, *items: tuple(builtins.map(follow(function), *items)),
    filter: lambda function, items: tuple(builtins.filter(follow(function), items)),
    zip: lambda *items, strict=False: tuple(builtins.zip(*items, strict=strict)),
    enumerate: lambda items, start=0: tuple(builtins.enumerate(items, start)),
}
