"""Compiling a cell without running it. There is no compiler, so the cell does run, and its effects are undone."""

from __future__ import annotations

from typing import Any

from ..core.state import changed
from ..core.tensor import Tensor
from .memory import is_cell
from .scope import run_graph
from .trials import effects_undone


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
