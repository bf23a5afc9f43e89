"""Entering and leaving a graph: the outermost call of a cell in graph mode, or of an `ms_function`.

A root was compiled once for each phase and each signature of its inputs. `Graphs` keeps those compilations.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np

from ..core.settings import differences
from ..core.state import changed, quietly, state
from ..core.tensor import Tensor, tensors_in
from ..core.tensor.dtype import Type
from ..core.tensor.node import Node
from ..core.weights.parameter import Parameter
from .memory import Memory
from .replay import Replay, is_watched
from .reuse import Passes, takes_gradients
from .sharding import check_strategy, strategies_apply
from .tracing import Trace

_MOST_REPLAYS = 32  # of one root, which may meet any number of shapes


class Compiled:
    """What lasts from one call of a graph to the next."""

    def __init__(self, memory: Memory, takes_gradients: bool) -> None:
        self.memory, self.takes_gradients = memory, takes_gradients
        #: What the compiler itself ran, and so only once: a `constexpr`, or the constructor of a layer.
        self.constants: dict[Hashable, Any] = {}
        self.needs_trace = True
        self.nested: list[Node] = []  # the tensors inside its inputs
        self.replay: Replay | None = None


class Graphs:
    """The compilations of one root."""

    def __init__(self) -> None:
        self._by_signature: dict[Hashable, Compiled] = {}
        self._latest: dict[Hashable, Compiled] = {}  # of each phase
        self._replays = 0

    def compiled(self, root: Any, phase: Hashable, arguments: Any) -> Compiled:
        signature = phase, _signature(arguments)
        found, latest = self._by_signature.get(signature), self._latest.get(phase)
        if latest and not latest.memory.keeps:  # it turned out to be plain Python, which remembers nothing
            latest.constants.clear()
            return latest
        # Tensors inside a tuple were constants, so other ones meant another compilation.
        nested = [x.node for value in arguments if not isinstance(value, Tensor) for x in tensors_in(value)]
        if found and (found.nested == nested or found.memory.is_current()):
            found.nested = nested
            return found
        if _holds_objects(signature[1]):
            return _uncompiled(root)
        if latest and latest.memory.is_current():  # so that many shapes cost no more memory than one
            found = Compiled(latest.memory, latest.takes_gradients)
        else:
            found = Compiled(Memory(root), takes_gradients(root))
        self._by_signature[signature] = self._latest[phase] = found
        found.nested = nested
        return found

    def replay(self, compiled: Compiled, variant: Hashable) -> Replay | None:
        if compiled.replay is None and self._replays < _MOST_REPLAYS:
            compiled.replay, self._replays = Replay(variant), self._replays + 1
        return compiled.replay if compiled.replay and compiled.replay.variant == variant else None

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of a root is compiled anew."""
        return Graphs, ()


def graphs_of(owner: Any) -> Graphs:
    """Those of a cell, or of another object with compiled methods."""
    fields = getattr(owner, "__dict__", {})
    return fields.get("_graphs") or fields.setdefault("_graphs", Graphs())


def _uncompiled(root: Any) -> Compiled:
    return Compiled(Memory(root, keeps=False), takes_gradients(root))


def _signature(value: Any) -> Hashable:
    """Tensors count by shape and dtype, and other inputs by value. An object that no compiler took gives `object`."""
    if isinstance(value, Tensor):
        return value.array.shape, value.array.dtype, isinstance(value, Parameter)
    if isinstance(value, (tuple, list, dict)):
        return type(value), *map(_signature, value.items() if isinstance(value, dict) else value)
    if isinstance(value, (int, float, str, slice, np.generic, Type, type(None))):
        return repr(value)  # 1, 1.0 and True differ
    return object


def _holds_objects(signature: Hashable) -> bool:
    return signature is object or (isinstance(signature, tuple) and any(map(_holds_objects, signature)))


class Graph:
    """What lives as long as one outermost call."""

    def __init__(self, compiled: Compiled, arguments: Any) -> None:
        self.compiled, self.memory, self.takes_gradients = compiled, compiled.memory, compiled.takes_gradients
        self.trace = Trace(arguments) if compiled.needs_trace else None
        self.passes: Passes = {}
        self.draws = 0  # calls of `np.random` so far


def run_graph(
    root: Any,
    function: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    graphs: Graphs | None = None,
    phase: Hashable = None,
    variant: Hashable = None,
) -> Any:
    """Call `function` inside a graph, opening one for `root` (a cell or a user's function) if none is open.

    The graph is one of `graphs`. Without those it is compiled for this call alone. Several functions may share
    a compilation, if each names its `variant`.
    """
    if state.graph is not None:
        return function(*args, **kwargs)
    for position, x in (*enumerate(args), *kwargs.items()):
        if isinstance(x, np.ndarray):
            name = getattr(root, "__name__", type(root).__name__)
            raise TypeError(f"input {position} of {name} is a NumPy array; wrap it in Tensor(...)")
    arguments = (*args, *kwargs, *kwargs.values()) if kwargs else args
    compiled = graphs.compiled(root, phase, arguments) if graphs and state.remembers else _uncompiled(root)
    run = partial(_run, compiled, function)
    repeats = compiled.memory.keeps and not (compiled.needs_trace or is_watched() or strategies_apply())
    replay = graphs.replay(compiled, variant) if graphs and repeats else None
    return replay(run, args, kwargs) if replay else run(args, kwargs)


def _run(compiled: Compiled, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    graph = Graph(compiled, (args, kwargs))
    own: list[Any] = [graph.trace] * bool(graph.trace) + [check_strategy] * strategies_apply()
    state.observers += tuple(own)
    try:
        with changed(graph=graph, on_read=state.on_read or (graph.trace and graph.trace.note_read)):
            result = quietly(function, *args, **kwargs)
    finally:
        if own:  # an operator may have attached another meanwhile
            state.observers = tuple(observer for observer in state.observers if observer not in own)
    if graph.trace:
        graph.trace.finish(result)
        compiled.needs_trace = graph.trace.mattered
    return _returned(result)


def _returned(value: Any) -> Any:
    """Only values leave a graph: a list arrives as a tuple, and a parameter as what it holds now."""
    if isinstance(value, Tensor):
        return value.snapshot()
    if isinstance(value, (tuple, list)):
        return getattr(value, "_make", tuple)(map(_returned, value))
    if isinstance(value, (int, float)) and differences.GRAPHS_RETURN_TENSORS:
        return Tensor(value)
    return value
