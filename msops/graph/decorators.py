"""Crossing the border of graph mode by hand."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable
from types import MethodType
from typing import Any

from ..core.settings import differences
from ..core.state import changed, state
from ..core.tensor import map_tensors, tensors_in
from ..core.tensor.dtype import Type
from . import source
from .following import in_dialect
from .memory import is_cell
from .scope import Graph, Graphs, graphs_of, run_graph


def ms_function(fn: Callable[..., Any] | None = None, *compiler_hints: Any, **named_hints: Any) -> Any:
    """Run a function as a graph, in either mode. Its input signature and the other hints only served the compiler."""
    if unknown := named_hints.keys() - {"obj", "input_signature", "hash_args", "jit_config"}:
        raise TypeError(f"ms_function takes no argument {min(unknown)!r}")
    if fn is None:
        return lambda function: ms_function(function, *compiler_hints)
    source.keep_imported(fn)
    graphs = Graphs()

    def call(*args: Any, **kwargs: Any) -> Any:
        return in_dialect(fn)(*args, **kwargs)

    @functools.wraps(fn)
    def as_graph(*args: Any, **kwargs: Any) -> Any:
        if state.graph or not (args and _is_owner(args[0], as_graph)):
            return run_graph(fn, call, args, kwargs, None if differences.FUNCTIONS_ARE_NOT_KEPT else graphs)
        owner, *rest = args  # a method has graphs of its own for each object, whatever the phase

        def call_method(*args: Any, **kwargs: Any) -> Any:
            return call(state.graph.memory.known(owner), *args, **kwargs)

        return run_graph(MethodType(fn, owner), call_method, tuple(rest), kwargs, graphs_of(owner), fn)

    return as_graph


def _is_owner(value: Any, method: Any) -> bool:
    return is_cell(value) or getattr(type(value), method.__name__, None) is method


def constexpr(
    fn: Callable[..., Any] | None = None,
    get_instance: bool = True,
    name: str | None = None,
    reuse_result: bool = True,
    check: bool = True,
) -> Any:
    """Run a function as plain Python, even inside a graph. There it runs once, and sees only constant tensors."""
    if fn is None:
        return lambda function: constexpr(function, get_instance, name, reuse_result, check)
    function = fn

    class Constant:  # not a function, so that it stays unbound as an attribute of a class
        def __init__(self) -> None:
            self.name = self.__name__ = name or function.__name__
            self.__doc__ = function.__doc__

        def __call__(self, *args: Any, **kwargs: Any) -> Any:
            graph = state.graph
            if graph is None:
                return function(*args, **kwargs)
            args, kwargs = _as_compiled((args, kwargs), graph)
            given = (args, tuple(kwargs.items()))
            with changed(graph=None):
                if not reuse_result or not _is_plain(given):
                    return function(*args, **kwargs)
                results, key = graph.compiled.constants, (function, repr(given))  # 1, 1.0 and True are different keys
                if key not in results:
                    results[key] = function(*args, **kwargs)
                return map_tensors(copy.copy, results[key])

    return Constant() if get_instance else Constant


def _as_compiled(arguments: Any, graph: Graph) -> Any:
    """A tensor whose value the compiler could not know arrives as None."""
    trace = graph.trace
    if trace is None or not tensors_in(arguments):
        return arguments
    trace.mattered = True
    return map_tensors(lambda x: x if trace.is_constant(x) else None, arguments)


def _is_plain(value: Any) -> bool:
    if isinstance(value, (tuple, list)):
        return all(map(_is_plain, value))
    return isinstance(value, (int, float, str, type(None), Type))


def ms_class(cls: type) -> type:
    """Let a graph use a class of one's own. Every class is followed here, so this only checks the request."""
    if not isinstance(cls, type) or hasattr(cls, "construct"):
        raise TypeError(f"ms_class is for a class that is not a Cell, but got {cls!r}")
    return cls
