"""Entering and leaving a graph: the outermost call of a cell in graph mode, or of an `ms_function`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from types import FunctionType
from typing import Any

import numpy as np

from ..core.settings import differences
from ..core.state import changed, observing, quietly, state
from ..core.tensor import Tensor
from .reuse import Passes, takes_gradients
from .sharding import check_strategy, strategies_apply


class Graph:
    """What lives as long as one outermost call."""

    def __init__(self, root: Any) -> None:
        #: The cell or function whose graph this is, and with which its constants live.
        owner = getattr(root, "__self__", root)
        self.owner = owner if isinstance(owner, FunctionType) or hasattr(owner, "construct") else None
        self.takes_gradients = takes_gradients(root)
        self.passes: Passes = {}


def run_graph(root: Any, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Call `function` inside a graph, opening one for `root` (a cell or a user's function) if none is open."""
    if state.graph is not None:
        return function(*args, **kwargs)
    for position, x in (*enumerate(args), *kwargs.items()):
        if isinstance(x, np.ndarray):
            name = getattr(root, "__name__", type(root).__name__)
            raise TypeError(f"input {position} of {name} is a NumPy array; wrap it in Tensor(...)")
    with changed(graph=Graph(root)), observing(check_strategy) if strategies_apply() else nullcontext():
        return _returned(quietly(function, *args, **kwargs))


def _returned(value: Any) -> Any:
    """Only values leave a graph: a list arrives as a tuple, and a parameter as what it holds now."""
    if isinstance(value, Tensor):
        return value.snapshot()
    if isinstance(value, (tuple, list)):
        return getattr(value, "_make", tuple)(map(_returned, value))
    if isinstance(value, (int, float)) and differences.GRAPHS_RETURN_TENSORS:
        return Tensor(value)
    return value
