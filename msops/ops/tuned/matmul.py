"""Matrix products, cut into pieces for the cores."""

import numpy as np

from ...core.operands import Array
from ...core.tuning.attaching import instead_of
from ...core.tuning.blocks import matmul
from ..primitives.linalg.matmul import BatchMatMul


@instead_of(BatchMatMul.product)
def _product(self: BatchMatMul, a: Array, b: Array) -> Array:
    return matmul(_for_blas(a), _for_blas(b))


def _for_blas(x: Array) -> Array:
    """NumPy falls back to a slow loop unless rows or columns are contiguous, which a broadcast gradient's are not."""
    strides = x.strides[-2:]
    return x if x.itemsize in strides and min(strides) > 0 else np.ascontiguousarray(x)
