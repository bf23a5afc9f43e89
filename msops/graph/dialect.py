"""What rewritten code calls: graph mode's meaning of arithmetic on ints, of a name, and of a change to a container.

A function that a graph defined may outlive it, so each of these also works with no graph open.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Container
from typing import Any

import numpy as np

from ..core.settings import differences
from ..core.state import note_effect, state
from ..core.tensor import Tensor
from ..core.weights.parameter import Parameter
from .memory import is_cell
from .pruning import Pruning


def _are_ints(a: Any, b: Any) -> bool:
    """The compiler did their arithmetic in C++, where the result is an int too, rounded towards zero."""
    return isinstance(a, (int, np.integer)) and isinstance(b, (int, np.integer))


def divide(a: Any, b: Any) -> Any:
    """a / b. Of two ints, an int, rounded towards zero."""
    if _are_ints(a, b):
        return -(-a // b) if (a < 0) != (b < 0) else a // b
    return a / b


def remainder(a: Any, b: Any) -> Any:
    """a % b. Of two ints, with the sign of a."""
    return a - b * divide(a, b) if _are_ints(a, b) else a % b


def power(a: Any, b: Any) -> Any:
    """a to the power of b. Of two ints, an int."""
    return int(int(a) ** int(b)) if _are_ints(a, b) else a**b


def compared(value: Any) -> Any:
    if state.on_compare:
        state.on_compare(value)
    return value


def global_value(name: str, value: Any) -> Any:
    return state.graph.memory.global_value(sys._getframe(1).f_globals, name, value) if state.graph else value


def member(owner: Any, name: str) -> Any:
    return state.graph.memory.member(owner, name) if state.graph else getattr(owner, name)


def own_member(owner: Any, name: str) -> Any:
    """Early compilers read an attribute that was never set as None, and models came to rely on it."""
    try:
        return member(owner, name)
    except AttributeError as error:
        if hasattr(type(owner), name):  # a property that failed
            raise
        if differences.UNSET_ATTRIBUTES_ARE_NONE:
            return None
        raise AttributeError(f"{error}.{differences.UNSET_ATTRIBUTES_ARE_NONE.hint()}") from None


def leading(values: Any, count: int, needed: int, ignored: tuple[int, ...]) -> Any:
    """Unpacking took only the `needed` items, by position, and so never noticed that a tuple had more or fewer."""
    if isinstance(values, Tensor) and values.ndim:
        values = [values[row] for row in range(min(count, len(values)))]
    if not isinstance(values, (tuple, list)) or len(values) < needed:
        return values
    for position in ignored:
        droppable(values[position : position + 1])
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
    note_effect()
    return value


def stand_in(owner: Any, name: str) -> Any:
    """For `self.name[i] = v`. A compiler refused to change any member but a weight, so else it is plain Python."""
    if not isinstance(getattr(owner, name, None), (Parameter, type(None))):
        forget()
    return getattr(owner, name, None)


def unshared_weight(value: Any, depth: int) -> Any:
    return unshared(value, depth) if isinstance(value, Parameter) else value


def mutated(container: Any, owner: Any, method: str) -> Any:
    """What a change reaches, when the list or dict is not a local. The graph's own constant stays as it is."""
    original = state.graph.memory.original(container) if state.graph else container
    if original is not container and is_cell(owner) and method == "append":
        return container.copy()  # the compiler let this pass, and it had no effect
    if original is not container and owner is not None:
        forget()
    note_effect()
    return original


def assigning(owner: Any) -> Any:
    """Before `owner.name = value`. A cell sees to this itself."""
    if state.graph and not is_cell(owner):
        state.graph.memory.note_change(owner)
        note_effect()
    return owner


def forget() -> None:
    if state.graph:
        state.graph.memory.forget()


def item(values: Any, index: int) -> Any:
    return (droppable(values) if type(values) in (tuple, list) else values)[index]


def droppable(value: Any) -> Any:
    """Unless something that the graph needs is made of this value, the compiler did not compute it."""
    if state.graph and state.graph.trace:
        state.graph.trace.may_drop(value)
    return value


def dead(pruning: Pruning, *conditions: Callable[[], Any]) -> Container[tuple[int, int]]:
    return pruning.dead(*conditions) if state.graph else ()
