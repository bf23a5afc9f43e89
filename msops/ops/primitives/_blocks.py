"""A formula of many steps runs faster on pieces that stay in the cache than on whole arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.operands import Array

BLOCK = 1 << 15  # elements


def in_blocks(fill: Callable[..., Any], *arrays: Array) -> Array:
    """The result of an elementwise `fill(*pieces, out)`, which writes each piece of it into `out`."""
    first = arrays[0]
    if first.ndim and first.size <= BLOCK and all(x.shape == first.shape for x in arrays):
        fill(*arrays, out := np.empty_like(first))
        return out
    operands: list[Any] = [*arrays, None]
    with np.nditer(operands, ["external_loop", "buffered", "zerosize_ok"], buffersize=BLOCK) as blocks:
        for pieces in blocks:
            fill(*pieces)
        return blocks.operands[-1]
