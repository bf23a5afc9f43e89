"""Large elementwise calls, cut into blocks that the cores share."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...core.operands import Array
from ...core.tuning.attaching import instead_of
from ...core.tuning.blocks import applied
from ..primitives.elementwise._base import Analytic, Binary, NumericUnary, Unary
from ..primitives.elementwise.arithmetic import Mul, RealDiv


def by_blocks(*kernels: Callable[..., Any]) -> None:
    """Run these formulas as they are, but on a block at a time, so that their temporaries stay in the cache."""
    for kernel in kernels:
        instead_of(kernel)(lambda self, *arrays, kernel=kernel: applied(partial(kernel, self), *arrays))


for _base in Unary, NumericUnary, Analytic:
    instead_of(_base.kernel)(lambda self, x: applied(type(self).function, x))
for _kernel in Binary.kernel, Mul.kernel:
    instead_of(_kernel)(lambda self, x, y: applied(type(self).function, x, y))


@instead_of(_divide := RealDiv.kernel)
def _quotient(self: RealDiv, x: Array, y: Array) -> Array:
    return _divide(self, x, y) if x.dtype.kind in "iu" else applied(np.divide, x, y)
