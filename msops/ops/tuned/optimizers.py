"""An optimizer's formula runs on a block at a time, which stays in the cache through all of its steps."""

from collections.abc import Callable, Sequence
from typing import Any

from ...core.operands import Array
from ...core.tuning.attaching import instead_of
from ...core.tuning.blocks import BLOCK, for_blocks
from ..primitives.optimizers._base import Update

instead_of(Update.for_elements)(lambda self, change, *arrays: for_blocks(change, *arrays))


@instead_of(Update.on_elements)
def _on_blocks(self: Update, kernel: Callable[..., Any], inputs: Sequence[Any], places: list[int]) -> Any:
    if inputs[places[0]].size <= BLOCK // 2:  # most weights are one block
        return kernel(self, *inputs)
    returned: Any = None

    def change(*blocks: Array) -> None:
        nonlocal returned
        arguments = list(inputs)
        for place, block in zip(places, blocks):
            arguments[place] = block
        result = kernel(self, *arguments)
        whole = {id(arguments[place]): inputs[place] for place in places}
        returned = tuple([whole[id(x)] for x in result]) if isinstance(result, tuple) else whole[id(result)]

    for_blocks(change, *[inputs[place] for place in places])
    return returned
