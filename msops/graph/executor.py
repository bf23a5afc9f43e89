"""Compiling a cell without running it. There is no compiler, so the cell does run, and its effects are undone."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..core.primitive import Primitive
from ..core.random import seed
from ..core.state import changed, observing
from ..core.tensor import Tensor
from .memory import is_cell
from .scope import run_graph


@contextmanager
def effects_undone(root: Any) -> Iterator[None]:
    """After the block, random streams, the weights of `root`, and whatever an operator wrote to are as they were."""
    before = {parameter: parameter.frozen() for parameter in getattr(root, "get_parameters", tuple)()}

    def note_writes(primitive: Primitive, inputs: tuple[Any, ...], proceed: Callable[[], Any]) -> Any:
        for position in primitive.written_positions(inputs):
            before.setdefault(inputs[position], inputs[position].frozen())
        return proceed()

    try:
        with observing(note_writes), seed.streams_kept():
            yield
    finally:
        for tensor, array in before.items():
            tensor.rebind(array)


class GraphExecutor:
    def compile(
        self, obj: Any, *args: Any, phase: str = "predict", do_convert: bool = True, auto_parallel_mode: bool = False
    ) -> tuple[str, bool]:
        """Raise what running would, and leave every weight and every random stream as it was."""
        if hasattr(obj, "check_names"):
            obj.check_names()
        with effects_undone(obj), changed(compiling=True):
            self.run(obj, *args)
        return phase, True

    def __call__(self, obj: Any, *args: Tensor, phase: str = "predict") -> Any:
        return obj.compile_and_run(*args) if is_cell(obj) else run_graph(obj, obj, args, {})

    run = __call__


_cell_graph_executor = _executor = GraphExecutor()
