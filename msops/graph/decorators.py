"""Crossing the border of graph mode by hand."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable
from types import MethodType
from typing import Any
from weakref import WeakKeyDictionary

from ..core.state import changed, state
from ..core.tensor import map_tensors
from ..core.tensor.dtype import Type
from .dialect import follow
from .scope import run_graph


def ms_function(fn: Callable[..., Any] | None = None, *compiler_hints: Any, **named_hints: Any) -> Any:
    """Run a function as a graph, in either mode. Its input signature and the other hints only served the compiler."""
    if unknown := named_hints.keys() - {"obj", "input_signature", "hash_args", "jit_config"}:
        raise TypeError(f"ms_function takes no argument {min(unknown)!r}")
    if fn is None:
        return lambda function: ms_function(function, *compiler_hints)

    @functools.wraps(fn)
    def as_graph(*args: Any, **kwargs: Any) -> Any:
        root = MethodType(fn, args[0]) if args and hasattr(args[0], "construct") else fn
        return run_graph(root, follow(fn), args, kwargs)

    return as_graph


def constexpr(
    fn: Callable[..., Any] | None = None,
    get_instance: bool = True,
    name: str | None = None,
    reuse_result: bool = True,
    check: bool = True,
) -> Any:
    """Run a function as plain Python, even inside a graph. There, its result for plain values is computed once."""
    if fn is None:
        return lambda function: constexpr(function, get_instance, name, reuse_result, check)
    function = fn
    by_graph: WeakKeyDictionary[Any, dict[str, Any]] = WeakKeyDictionary()

    class Constant:  # not a function, so that it stays unbound as an attribute of a class
        def __init__(self) -> None:
            self.name = self.__name__ = name or function.__name__
            self.__doc__ = function.__doc__

        def __call__(self, *args: Any, **kwargs: Any) -> Any:
            root = state.graph and state.graph.owner
            given = (args, tuple(kwargs.items()))
            with changed(graph=None):
                if root is None or not reuse_result or not _is_plain(given):
                    return function(*args, **kwargs)
                results, key = by_graph.setdefault(root, {}), repr(given)  # 1, 1.0 and True are different keys
                if key not in results:
                    results[key] = function(*args, **kwargs)
                return map_tensors(copy.copy, results[key])

    return Constant() if get_instance else Constant


def _is_plain(value: Any) -> bool:
    if isinstance(value, (tuple, list)):
        return all(map(_is_plain, value))
    return isinstance(value, (int, float, str, type(None), Type))


def ms_class(cls: type) -> type:
    """Let a graph use a class of one's own. Every class is followed here, so this only checks the request."""
    if not isinstance(cls, type) or hasattr(cls, "construct"):
        raise TypeError(f"ms_class is for a class that is not a Cell, but got {cls!r}")
    return cls
