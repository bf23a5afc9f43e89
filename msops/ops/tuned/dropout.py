"""Dropout's mask, applied a block at a time."""

import numpy as np

from ...core.operands import Array
from ...core.tuning.attaching import instead_of
from ...core.tuning.blocks import in_blocks
from ..primitives.random import dropout


@instead_of(dropout.masked)
def _masked(x: Array, mask: Array, keep_prob: float) -> Array:
    return in_blocks(lambda x, mask, out: np.divide(x * mask, keep_prob, out=out), x, mask)
