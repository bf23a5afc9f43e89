"""`loss = net(x)` and then `grad(net, weights)(x)` run the network once.

For that the first call must be recorded before anybody has asked for a gradient, while inference must record
nothing. So a cell's call is recorded if it has `set_grad`, or if the graph around it can reach a GradOperation.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Iterator
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any

from ..core.settings import differences
from ..core.state import state
from ..core.tape import Step, recording
from ..core.tape.gradients import linked, nodes_of
from ..core.tensor import Tensor
from .bytecode import is_library_code, names_in

#: The names in msops's namespaces through which a function can reach a gradient.
_LAZY_NAMES = {"ops", "composite", "functional", "GradOperation", "grad", "grad_all", "grad_by_list"}
_LAZY_NAMES |= {"grad_all_parameters", "grad_first_parameter"}
_LAZY_NAMES |= {"grad_with_sens", "grad_all_with_sens", "grad_by_list_with_sens"}


class Pass:
    """A recorded call: its steps, and the nodes of its arguments and its output."""

    def __init__(self, steps: list[Step], inputs: tuple[Any, ...], output: Any) -> None:
        self.steps, self.inputs, self.output = steps, inputs, nodes_of(output)


Passes = dict[Hashable, Pass]


def remember(cell: Any, forward: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Call `forward`, and keep the recording: until the graph ends, or outside one until the cell's next call."""
    if state.graph is None:
        vars(vars(cell).setdefault("_recorded_passes", threading.local())).clear()  # each thread has its own
    key = _call_key(cell, args, kwargs)
    # A tensor that is passed twice gets a gradient for each position.
    if len(args) > 1:
        args = tuple([linked(x) if any(x is other for other in args[:i]) else x for i, x in enumerate(args)])
    inputs = nodes_of((*args, *kwargs.values()))
    with recording() as steps:
        output = forward(*args, **kwargs)
    _passes_of(cell)[key] = Pass(steps, inputs, output)
    if state.graph is None:
        state.last_recorded = id(cell)
    return output


def recall(cell: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Pass | None:
    """Take the recording of an earlier call with these very arguments, unless a gradient has used part of it up."""
    found = _passes_of(cell).pop(_call_key(cell, args, kwargs), None)
    if found is None or not all(step.pullback for step in found.steps):
        return None
    if state.tape is not None:
        state.tape += found.steps
    elif state.graph is None and differences.LATER_PASS_HIDES_EARLIER:
        if state.last_recorded not in (None, id(cell)):  # so a GAN's generator sees the critic after its update
            return None
        state.last_recorded = None
    return found


def _passes_of(cell: Any) -> Passes:
    if state.graph is None:
        return vars(cell._recorded_passes) if hasattr(cell, "_recorded_passes") else {}
    return state.graph.passes


def _call_key(cell: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Hashable:
    cell = state.graph.memory.original(cell) if state.graph else cell
    return _key(cell), *map(_key, args), _key(kwargs) if kwargs else ()


def _key(value: Any) -> Hashable:
    if isinstance(value, Tensor):
        return value.node
    if isinstance(value, (tuple, list, dict)):
        return tuple(map(_key, value.items() if isinstance(value, dict) else value))
    return (type(value), value) if isinstance(value, Hashable) else object()


def takes_gradients(root: Any) -> bool:
    """Whether a cell or a function holds or names something marked `differentiates`, however indirectly."""
    pending, seen = [root], {}
    while pending:
        value = pending.pop()
        if id(value) not in seen:
            seen[id(value)] = value
            if not isinstance(value, (ModuleType, dict)) and getattr(value, "differentiates", False) is True:
                return True
            pending += _within(value)
    return False


def _within(value: Any) -> Iterator[Any]:
    """What a graph can reach through a cell's attributes and methods, or a function's free names."""
    if isinstance(value, (tuple, list, dict)):
        yield from filter(callable, value.values() if isinstance(value, dict) else value)
    elif isinstance(value, MethodType):
        yield from (value.__func__, value.__self__)
    elif isinstance(value, FunctionType):
        yield getattr(value, "__wrapped__", None)
        if not is_library_code(value):
            yield from _named_by(value)
    elif not isinstance(value, (type, ModuleType)) and hasattr(value, "construct"):
        yield from vars(value).values()
        for cls in type(value).__mro__:
            yield from (item for name, item in vars(cls).items() if not name.startswith("__"))


def _named_by(function: FunctionType) -> Iterator[Any]:
    names = names_in(function.__code__)
    pending = [function.__globals__[name] for name in names & function.__globals__.keys()]
    pending += [cell.cell_contents for cell in function.__closure__ or () if cell != CellType()]
    modules = set()
    for value in pending:
        if not isinstance(value, ModuleType):
            yield value
        elif value not in modules:
            modules.add(value)
            is_ours = value.__name__.partition(".")[0] in ("msops", "mindspore")  # these fill on first use
            lazy = [getattr(value, name, None) for name in names & _LAZY_NAMES] if is_ours else []
            pending += [*lazy, *(vars(value)[name] for name in names & vars(value).keys())]
