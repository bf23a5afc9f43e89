"""The cell that ran a compiled graph."""

from typing import Any

from ..cell import Cell

__all__ = ["GraphCell"]


class GraphCell(Cell):
    def __init__(self, graph: Any, params_init: Any = None) -> None:
        raise NotImplementedError("msops cannot run MindIR; build the network from its source, and load its checkpoint")
