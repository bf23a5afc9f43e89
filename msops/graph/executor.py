"""Compiling a cell without running it. There is no compiler, so the cell does run, and its effects are undone."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..core import seed
from ..core.primitive import Primitive
from ..core.state import changed, observing
from ..core.tensor import Tensor
from .scope import run_graph


class GraphExecutor:
    def compile(
        self, obj: Any, *args: Any, phase: str = "predict", do_convert: bool = True, auto_parallel_mode: bool = False
    ) -> tuple[str, bool]:
        """Raise what running would, and leave every weight and every random stream as it was."""
        before = {parameter: parameter.frozen() for parameter in getattr(obj, "get_parameters", tuple)()}

        def note_writes(primitive: Primitive, inputs: tuple[Any, ...], proceed: Callable[[], Any]) -> Any:
            for position in primitive.written_positions(inputs):
                before.setdefault(inputs[position], inputs[position].frozen())
            return proceed()

        try:
            with observing(note_writes), changed(compiling=True), seed.streams_kept():
                run_graph(obj, obj, args, {})
        finally:
            for tensor, array in before.items():
                tensor.rebind(array)
        return phase, True

    def __call__(self, obj: Any, *args: Tensor, phase: str = "predict") -> Any:
        return run_graph(obj, obj, args, {})

    run = __call__


_cell_graph_executor = _executor = GraphExecutor()
