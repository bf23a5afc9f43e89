"""The cells that stood for compiled code."""

from typing import Any

from ..cell import Cell

__all__ = ["GraphCell", "GraphKernel"]


class GraphCell(Cell):
    """It ran a compiled graph from a MindIR file, which msops cannot load."""

    def __init__(self, graph: Any, params_init: Any = None) -> None:
        raise NotImplementedError("msops cannot run MindIR; build the network from its source, and load its checkpoint")


class GraphKernel(Cell):
    """A cell whose operators were fused into one kernel, by the passes `pips`. Neither changes a number."""

    def __init__(self, auto_prefix: bool = True, flags: dict[str, Any] | None = None, pips: Any = None) -> None:
        super().__init__(auto_prefix, flags)
