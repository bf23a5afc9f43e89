"""A formula of many steps runs faster on pieces that stay in the cache than on whole arrays."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ...core.operands import Array

BLOCK = 1 << 15  # elements


def runs_of_rows(x: Array, most: int = 2 * BLOCK) -> Iterator[slice]:
    """Slices of the first axis, each with at `most` so many elements, or else one row."""
    height = max(most // max(math.prod(x.shape[1:]), 1), 1)
    return (slice(start, start + height) for start in range(0, len(x), height))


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
