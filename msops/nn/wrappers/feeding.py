"""Cells that take their inputs from a data set's queue."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...core.settings import context
from ...core.state import state
from ...graph.scope import graphs_of, run_graph
from ...ops.primitives.control.queues import GetNext, Queue
from ..cell import Cell

__all__ = ["DataWrapper", "GetNextSingleOp"]


class GetNextSingleOp(Cell):
    """Gives the next row of the queue."""

    def __init__(self, dataset_types: Any, dataset_shapes: Any, queue_name: str) -> None:
        super().__init__()
        self.get_next = GetNext(dataset_types, dataset_shapes, len(dataset_types), queue_name)

    def construct(self) -> Any:
        return self.get_next()


class DataWrapper(Cell):
    """Runs a network on rows of the queue. In graph mode one call is a loop of steps, and gives the last result."""

    after_step: Callable[[Any], None] | None = None

    def __init__(self, network: Cell, dataset_types: Any, dataset_shapes: Any, queue_name: str) -> None:
        super().__init__(auto_prefix=False, flags=network.get_flags())
        self.get_next = GetNext(dataset_types, dataset_shapes, len(dataset_types), queue_name)
        self.network = network
        self._queue = Queue.named(queue_name)
        self._loop_sizes: dict[str, int] = {}

    def __call__(self) -> Any:
        # Each phase was compiled once, and kept the loop size of that moment.
        loop_size = self._loop_sizes.setdefault(self.phase, self._queue.loop_size)
        for _ in range(loop_size if context.in_graph_mode() and not state.compiling else 1):
            outputs = self._step() if context.in_graph_mode() else self.construct()
            if self.after_step:
                self.after_step(outputs)
        return outputs

    def _step(self) -> Any:
        return run_graph(self.network, self.network, self.get_next(), {}, graphs_of(self), self.phase)

    def construct(self) -> Any:
        return self.network(*self.get_next())
