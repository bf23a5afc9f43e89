"""Handing a data set to a network. In sink mode the rows went straight to the device, which looped by itself.

Nothing is faster for it here. It still decides how many steps make an epoch, and how often callbacks are called.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Annotated, Any

from ..core.checks import Must, PositiveInt, checked, describe
from ..core.settings import context, differences
from ..core.tensor import Tensor
from ..core.tensor import dtype as mstype
from ..graph.decorators import ms_function
from ..nn.cell import Cell
from ..nn.wrappers.feeding import DataWrapper
from ..ops.primitives.control.queues import Queue, Row

__all__ = ["DatasetHelper", "connect_network_with_dataset", "data_sink"]

SinkSize = Annotated[int, Must("above 0, or -1 for the whole data set", lambda n: n == -1 or n > 0)]


def _as_row(columns: Any) -> Row:
    columns = columns if isinstance(columns, (tuple, list)) else [columns]
    return tuple(column if isinstance(column, Tensor) else Tensor(column) for column in columns)


def endless_rows(dataset: Any) -> Iterator[Row]:
    """One epoch after another."""
    iterator = dataset.create_tuple_iterator()
    while True:
        row = None
        for row in iterator:
            yield _as_row(row)
        if row is None:
            raise RuntimeError("the data set has no rows left; a generator object can be read only once")
        dataset.reset()


def steps_in(dataset: Any) -> int:
    if not hasattr(dataset, "get_dataset_size"):
        raise TypeError(f"a Model needs a data set, but got {describe(dataset)}; put arrays in a NumpySlicesDataset")
    return dataset.get_dataset_size()


def types_and_shapes(dataset: Any) -> tuple[list[mstype.DType], list[Any]]:
    return [mstype.pytype_to_dtype(dtype) for dtype in dataset.output_types()], dataset.output_shapes()


class DatasetHelper:
    """Each pass over it is an epoch, and yields the arguments of each call of the network.

    In sink mode those are empty, since the network of `connect_network_with_dataset` fetches its own. An epoch is
    then `sink_size` steps, and starts at the row where the last one stopped. Rows are made on demand, so there
    is no limit for `epoch_num` to set.
    """

    @checked
    def __init__(
        self, dataset: Any, dataset_sink_mode: bool = True, sink_size: SinkSize = -1, epoch_num: int = 1
    ) -> None:
        self.dataset, self.sinks = dataset, dataset_sink_mode
        #: Whether a pass yields the rows themselves.
        self.gives_rows = not dataset_sink_mode or self._sinks_single_steps()
        if not dataset_sink_mode and not differences.REPEATS_ARE_EPOCHS:
            self.queue, self._iterator = None, dataset.create_tuple_iterator()
            return
        steps = sink_size if dataset_sink_mode and sink_size > 0 else dataset.get_dataset_size()
        if self.gives_rows or not context.in_graph_mode():
            loop_size, self.calls = 1, steps
        elif loop_size := getattr(dataset, "__loop_size__", 0):
            self.calls = math.ceil(dataset.get_dataset_size() / loop_size)
        else:
            loop_size, self.calls = steps, 1
        self.queue = Queue(endless_rows(dataset), loop_size)

    def _sinks_single_steps(self) -> bool:
        return bool(differences.GPU_SINKS_SINGLE_STEPS)

    def __iter__(self) -> Iterator[Row]:
        if self.queue is None:
            return map(_as_row, self._iterator)
        return itertools.islice(self.queue.rows if self.gives_rows else itertools.repeat(()), self.calls)

    def types_shapes(self) -> tuple[list[mstype.DType], list[Any]]:
        """The dtypes and the shapes of the columns."""
        return types_and_shapes(self.dataset)

    def sink_size(self) -> int:
        """The number of steps in one call of the network."""
        return self.queue.loop_size if self.queue else 1

    loop_size = sink_size  # in 0.5

    def get_data_info(self) -> tuple[list[Any], list[Any]]:
        """The NumPy dtypes and the shapes of the columns."""
        return self.dataset.output_types(), self.dataset.output_shapes()

    def dynamic_min_max_shapes(self) -> Any:
        """The least and the greatest shape of each column."""
        return self.dataset.dynamic_min_max_shapes()

    def stop_send(self) -> None:
        """Rows are made when they are taken, so there is no sender to pause or stop."""

    continue_send = release = stop_send


def sinking_is_possible() -> bool:
    """Elsewhere, Model fed the rows one by one whatever it was asked."""
    return not differences.CPU_CANNOT_SINK and (context.in_graph_mode() or not differences.PYNATIVE_CANNOT_SINK)


@checked
def connect_network_with_dataset(network: Cell, dataset_helper: Any) -> Cell:
    """A cell without arguments, which runs `network` on the helper's rows."""
    if not isinstance(dataset_helper, DatasetHelper):  # a project's own copy, which keeps the queue on the data set
        queue = dataset_helper.iter.dataset.__transfer_dataset__
    elif not dataset_helper.sinks:
        raise RuntimeError("only a DatasetHelper with dataset_sink_mode=True can be connected to a network")
    elif dataset_helper.gives_rows:
        return network
    else:
        queue = dataset_helper.queue
    if isinstance(network, DataWrapper):
        network = network.network
    types, shapes = dataset_helper.types_shapes()
    return DataWrapper(network, types, shapes, queue.queue_name)


@checked
def data_sink(
    fn: Callable[..., Any],
    dataset: Any,
    steps: PositiveInt,  # noqa: ARG001
    sink_size: PositiveInt = 1,
    jit: bool = False,
) -> Callable[[], Any]:
    """A function that calls `fn` on the next `sink_size` rows, and gives the last result.

    `steps` told the sender when to stop; here the rows never run out.
    """
    rows, step = endless_rows(dataset), ms_function(fn) if jit else fn

    @functools.wraps(fn)
    def run_steps() -> Any:
        for row in itertools.islice(rows, sink_size):
            outputs = step(*row)
        return outputs

    return run_steps
