"""Adam's direction with one temporary array, so that a block and all that it needs stay in the cache."""

import numpy as np

from ...core.operands import Array
from ...core.tuning.attaching import instead_of
from ..primitives.optimizers import adam


@instead_of(_formula := adam.direction)
def _direction(m: Array, v: Array, g: Array, beta1: float, beta2: float, epsilon: float, ahead: bool = False) -> Array:
    if ahead or not m.ndim or not m.dtype == v.dtype == g.dtype:
        return _formula(m, v, g, beta1, beta2, epsilon, ahead)
    scratch = np.multiply(g, 1 - beta1, out=np.empty_like(m))
    m *= beta1
    m += scratch
    np.square(g, out=scratch)
    scratch *= 1 - beta2
    v *= beta2
    v += scratch
    np.sqrt(v, out=scratch)
    scratch += epsilon
    return np.divide(m, scratch, out=scratch)
