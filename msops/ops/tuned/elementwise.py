"""Large elementwise calls, cut into blocks that the cores share."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...core.operands import Array
from ...core.tuning.attaching import instead_of, shortcuts
from ...core.tuning.blocks import BLOCK, applied
from ..primitives.elementwise._base import Analytic, Binary, NumericUnary, Unary
from ..primitives.elementwise.arithmetic import Mul, Pow, RealDiv
from ..primitives.layers.bias import BiasAdd


def by_blocks(*kernels: Callable[..., Any]) -> None:
    """Run these formulas as they are, but on a block at a time, so that their temporaries stay in the cache."""
    for kernel in kernels:
        quick = instead_of(kernel)(lambda self, *arrays, kernel=kernel: applied(partial(kernel, self), *arrays))
        shortcuts[quick] = lambda self, *shapes, kernel=kernel: partial(kernel, self) if are_small(*shapes) else None


def are_small(*shapes: tuple[int, ...]) -> bool:
    return max(map(math.prod, shapes)) <= BLOCK


for _base in Unary, NumericUnary, Analytic:
    instead_of(_base.kernel)(lambda self, x: applied(type(self).function, x))
for _kernel in Binary.kernel, Mul.kernel:
    instead_of(_kernel)(lambda self, x, y: applied(type(self).function, x, y))
for _family in Unary, NumericUnary, Analytic, Binary, Mul:
    shortcuts[_family.kernel] = lambda self, *shapes: type(self).function if are_small(*shapes) else None
shortcuts[BiasAdd.kernel] = lambda self, x, bias: np.add if len(x) == 2 and are_small(x) else None


@instead_of(_divide := RealDiv.kernel)
def _quotient(self: RealDiv, x: Array, y: Array) -> Array:
    return _divide(self, x, y) if x.dtype.kind in "iu" else applied(np.divide, x, y)


@instead_of(_power := Pow.kernel)
def _raised(self: Pow, x: Array, y: Array) -> Array:
    """A hand-written GELU has a cube, and `pow` is many times slower than two products."""
    if x.dtype.kind != "f" or y.ndim:
        return _power(self, x, y)
    return applied((lambda x: x * x * x) if y == 3 else (lambda x: _power(self, x, y)), x)
