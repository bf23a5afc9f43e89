"""Running a graph to see what it raises."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..core.primitive import Primitive
from ..core.random import seed
from ..core.state import observing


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
