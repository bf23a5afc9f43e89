"""Functions that watch, or replace, what goes into and out of a cell. Only PyNative mode calls them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..core.checks import describe
from ..core.settings import context, log
from ..core.tape.gradients import with_gradient
from ..core.tensor import tensors_in

Hook = Callable[..., Any]


class HookHandle:
    def __init__(self, siblings: dict[HookHandle, Hook]) -> None:
        self.siblings = siblings

    def remove(self) -> None:
        self.siblings.pop(self, None)


class Hooks:
    """Those of one cell. A hook's first argument is the cell's id, and one that returns None changes nothing."""

    def __init__(self, cell: Any) -> None:
        self.cell_id = f"{type(cell).__name__}({id(cell)})"
        self.before: dict[HookHandle, Hook] = {}
        self.after: dict[HookHandle, Hook] = {}
        self.backward: dict[HookHandle, Hook] = {}

    def add(self, kind: dict[HookHandle, Hook], hook: Hook) -> HookHandle:
        if not callable(hook):
            raise TypeError(f"a hook must be a function, but got {describe(hook)}")
        if context.in_graph_mode():
            log.warning("hooks are called only in PyNative mode")
        handle = HookHandle(kind)
        kind[handle] = hook
        return handle

    def around(self, call: Callable[..., Any], inputs: tuple[Any, ...], has_bprop: bool) -> Any:
        """A cell's own `bprop` takes the place of its backward hooks."""
        inputs = self._through(self.before, (), inputs)
        output = self._watching_gradients(call, inputs) if self.backward and not has_bprop else call(*inputs)
        for hook in list(self.after.values()):
            replacement = hook(self.cell_id, inputs, output)
            output = output if replacement is None else replacement
        return output

    def _through(self, hooks: dict[HookHandle, Hook], first: tuple[Any, ...], values: tuple[Any, ...]) -> Any:
        for hook in list(hooks.values()):
            replacement = hook(self.cell_id, *first, values)
            if replacement is not None:
                values = replacement if isinstance(replacement, tuple) else (replacement,)
        return values

    def _watching_gradients(self, call: Callable[..., Any], inputs: tuple[Any, ...]) -> Any:
        """As in MindSpore, the hooks are called only if a wanted gradient lies behind the cell's inputs."""
        arrived: list[tuple[Any, ...]] = []

        def on_arrival(*arguments: Any) -> Any:
            arrived.append(tuple(tensors_in(arguments[-1])))
            return arguments[-1:]

        def on_leaving(*arguments: Any) -> Any:
            return self._through(self.backward, (arrived.pop() if arrived else (),), arguments[-1])

        output = call(*with_gradient(inputs, inputs, on_leaving, "a backward hook"))
        return with_gradient(output, (output,), on_arrival, "a backward hook")
