"""The queues through which a data set fed a device, and the operator that read them."""

from __future__ import annotations

import functools
import itertools
import weakref
from collections.abc import Iterator, Sequence
from typing import Any

from ....core.primitive import attributes
from ....core.sampling import Call, Draw
from ....core.state import state
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype
from .steering import Statement

Row = tuple[Tensor, ...]


class Queue:
    """Rows, under a name. One call of a graph that reads them runs `loop_size` steps."""

    _open: weakref.WeakValueDictionary[str, Queue] = weakref.WeakValueDictionary()
    _numbers = itertools.count()

    def __init__(self, rows: Iterator[Row], loop_size: int = 1) -> None:
        self.rows, self.loop_size = rows, loop_size
        self.queue_name = f"queue-{next(self._numbers)}"
        self._open[self.queue_name] = self

    @classmethod
    def named(cls, name: str) -> Queue:
        if name not in cls._open:
            raise RuntimeError(f"no data set feeds a queue named {name!r}; a DatasetHelper in sink mode opens one")
        return cls._open[name]

    def take(self) -> Row:
        row = next(self.rows)
        if state.compiling:  # which must leave everything as it was
            self.rows = itertools.chain([row], self.rows)
        return row

    def send(self, num_epochs: int = -1) -> None:
        """Rows are made when they are taken, so there is no sender to start, pause or stop."""

    stop_send = continue_send = release = send


@attributes
class GetNext(Statement):
    """The next row of the queue `shared_name`, as it is: `types` and `shapes` only described it to the compiler."""

    random = True

    types: Sequence[Any]
    shapes: Sequence[Any]
    output_num: int
    shared_name: str

    def run(self) -> Row:
        row = Queue.named(self.shared_name).take()
        if len(row) != self.output_num:
            raise ValueError(f"For 'GetNext', 'output_num' is {self.output_num}, but a row has {len(row)} columns")
        return row

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(types=[mstype.int32], shapes=[(2,)], output_num=1, shared_name=_sample_queue().queue_name)


@functools.cache
def _sample_queue() -> Queue:
    return Queue(itertools.repeat((Tensor([3, 4], mstype.int32),)))
