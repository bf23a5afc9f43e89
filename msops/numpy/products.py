"""Products of vectors and matrices, and sliding products."""

import functools
from typing import Any, Literal

from ..core.checks import NonNegativeInt, checked
from ..core.operands import require_rank, require_square
from ..core.registry import op
from ..core.tensor import Tensor
from ..ops.functional import products
from ._arguments import as_tensor, at_least_float32, cast, promoted, vector
from .creation import eye
from .padding import pad
from .shapes import broadcast_to, moveaxis

__all__ = "convolve correlate cross dot inner kron matmul matrix_power multi_dot outer tensordot".split()  # noqa: SIM905

Overlap = Literal["full", "same", "valid"]


def matmul(x1: Any, x2: Any, dtype: Any = None) -> Tensor:
    """The matrix product over the last two axes. The others are broadcast."""
    return products.matmul(as_tensor(x1), as_tensor(x2), dtype)


def tensordot(a: Any, b: Any, axes: Any = 2) -> Tensor:
    """The sum of products over pairs of axes. A number n pairs the last n of a with the first n of b."""
    a, b = promoted(a, b)
    return products.tensor_dot(a, b, axes)


def inner(a: Any, b: Any) -> Tensor:
    """The sum of products over the last axis of each."""
    a, b = promoted(a, b)
    return tensordot(a, b, (-1, -1)) if a.ndim and b.ndim else a * b


def dot(a: Any, b: Any) -> Tensor:
    """The sum of products over the last axis of `a`, and the last but one of b if it has that."""
    a, b = promoted(a, b)
    return tensordot(a, b, (-1, -2)) if a.ndim and b.ndim > 1 else inner(a, b)


def outer(a: Any, b: Any) -> Tensor:
    """out[i, j] = a[i] · b[j], of the flattened tensors."""
    a, b = promoted(a, b)
    return products.outer(a.ravel(), b.ravel())


def kron(a: Any, b: Any) -> Tensor:
    """The Kronecker product: a block a[i, j] · b for each element of a."""
    return products.kron(*promoted(a, b))


def cross(a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None) -> Tensor:
    """The cross product. A vector of two has no z, and two such give only the z of their product."""
    if axis is not None:
        axisa = axisb = axisc = axis
    u, v = (list(moveaxis(x, along, 0)) for x, along in zip(promoted(a, b), (axisa, axisb)))
    if not {len(u), len(v)} <= {2, 3}:
        raise ValueError(f"For 'cross', the vectors must have 2 or 3 elements, but have {len(u)} and {len(v)}")
    z = u[0] * v[1] - u[1] * v[0]
    if len(u) == len(v) == 2:
        return z
    u, v = ([*w, op.zeros_like(w[0])] for w in (u, v))
    return op.Stack(axisc)([u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], z])


@checked
def matrix_power(a: Any, n: NonNegativeInt) -> Tensor:
    """The product of n copies of a square matrix, by repeated squaring."""
    a = as_tensor(a)
    require_square("a", a)
    if n < 2:
        return a if n else broadcast_to(eye(a.shape[-1], dtype=a.dtype), a.shape)
    even = matrix_power(matmul(a, a), n // 2)
    return matmul(even, a) if n % 2 else even


def multi_dot(arrays: Any) -> Tensor:
    """The product of a chain of matrices, in the order that costs least. The first and the last may be vectors."""
    chain = promoted(*arrays)
    if len(chain) < 2:
        raise ValueError(f"For 'multi_dot', there must be at least two factors, but got {len(chain)}")
    if len(chain) == 2:
        return dot(*chain)
    for position, x in enumerate(chain):
        require_rank("arrays", x, *((1, 2) if position in (0, len(chain) - 1) else (2,)))
    first, last = chain[0], chain[-1]
    sides = [len(first) if first.ndim == 2 else 1, *map(len, chain[1:]), last.shape[1] if last.ndim == 2 else 1]

    @functools.cache
    def cheapest(start: int, stop: int) -> tuple[int, int]:
        """The fewest multiplications for chain[start:stop], and the cut that achieves it."""
        costs = [
            (cheapest(start, cut)[0] + cheapest(cut, stop)[0] + sides[start] * sides[cut] * sides[stop], cut)
            for cut in range(start + 1, stop)
        ]
        return min(costs, default=(0, start))

    def product(start: int, stop: int) -> Tensor:
        cut = cheapest(start, stop)[1]
        return chain[start] if cut == start else dot(product(start, cut), product(cut, stop))

    return product(0, len(chain))


def _slid(signal: Tensor, window: Tensor, mode: Overlap) -> Tensor:
    """The sum of products at each place of a window that is no longer than the signal."""
    length = len(window)
    if not length:
        raise ValueError("neither vector may be empty")
    margins = {"full": length - 1, "same": (length // 2, (length - 1) // 2), "valid": 0}[mode]
    image, kernel = (op.reshape(at_least_float32(x), (1, 1, 1, -1)) for x in (pad(signal, margins), window))
    return op.Conv2D(1, (1, length))(image, kernel).ravel()


@checked
def convolve(a: Any, v: Any, mode: Overlap = "full") -> Tensor:
    """out[n] = Σ a[m] · v[n - m]."""
    window, signal = sorted(promoted(vector("v", v), vector("a", a)), key=len)
    return cast(_slid(signal, window[::-1], mode), signal.dtype)


@checked
def correlate(a: Any, v: Any, mode: Overlap = "valid") -> Tensor:
    """out[n] = Σ a[n + m] · v[m]. Integers give float32."""
    a, v = promoted(vector("a", a), vector("v", v))
    out = _slid(a, v, mode) if len(a) >= len(v) else _slid(v, a, mode)[::-1]
    return cast(out, a.dtype) if a.array.dtype.kind == "f" else out
