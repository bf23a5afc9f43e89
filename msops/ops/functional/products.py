"""Products of vectors, matrices and tensors, each brought to the form of one matrix product."""

import math
from collections.abc import Sequence
from typing import Any

from ...core.checks import checked
from ...core.operands import as_axes, normal_axes, require_min_rank, require_rank
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype

__all__ = ["addmv", "addr", "baddbmm", "batch_dot", "bmm", "dot", "kron", "matmul", "mv", "outer", "tensor_dot"]


@checked
def matmul(x1: Tensor, x2: Tensor, dtype: Any = None) -> Tensor:
    """The matrix product by NumPy's rules for vectors and batches. Operands of two dtypes become float32."""
    require_min_rank("x1", x1, 1)
    require_min_rank("x2", x2, 1)
    if x1.dtype is not x2.dtype:
        x1, x2 = op.cast(x1, mstype.float32), op.cast(x2, mstype.float32)
    if x2.ndim <= 2:
        out = _contracted(x1, x2, (x1.ndim - 1,), (0,))
    elif x1.ndim == 1:
        out = _contracted(x1, x2, (0,), (x2.ndim - 2,))
    else:
        out = op.BatchMatMul()(x1, x2)
    return out if dtype is None else out.astype(dtype)


def _contracted(x1: Tensor, x2: Tensor, axes1: Sequence[int], axes2: Sequence[int], batch: int = 0) -> Tensor:
    """The sum of products over pairs of axes. The first `batch` axes are common to both operands."""
    sides1, sides2 = [x1.shape[axis] for axis in axes1], [x2.shape[axis] for axis in axes2]
    if math.prod(sides1) != math.prod(sides2) or sides1 not in (sides2, sides2[::-1]):  # MindSpore let the reverse pass
        raise ValueError(f"cannot multiply {x1.shape} by {x2.shape}: the summed axes have sides {sides1} and {sides2}")
    free1 = [axis for axis in range(batch, x1.ndim) if axis not in axes1]
    free2 = [axis for axis in range(batch, x2.ndim) if axis not in axes2]
    product = op.BatchMatMul() if batch else op.MatMul()
    out = product(_as_matrices(x1, batch, free1, axes1), _as_matrices(x2, batch, axes2, free2))
    shape = (*x1.shape[:batch], *(x1.shape[axis] for axis in free1), *(x2.shape[axis] for axis in free2))
    return out if out.shape == shape else op.reshape(out, shape)


def _as_matrices(x: Tensor, batch: int, rows: Sequence[int], columns: Sequence[int]) -> Tensor:
    order = [*range(batch), *rows, *columns]
    shape = (*x.shape[:batch], *(math.prod(x.shape[axis] for axis in axes) for axes in (rows, columns)))
    x = x if order == sorted(order) else op.transpose(x, order)
    return x if x.shape == shape else op.reshape(x, shape)


@checked
def tensor_dot(x1: Tensor, x2: Tensor, axes: int | Sequence[int | Sequence[int]]) -> Tensor:
    """The sum of products over the last `axes` axes of x1 and the first of x2, or over the two groups named."""
    if isinstance(axes, int):
        if not 0 <= axes <= min(x1.ndim, x2.ndim):
            raise ValueError(f"For 'tensor_dot', 'axes' must be from 0 to the lower rank, but got {axes}")
        axes = list(range(-axes, 0)), list(range(axes))
    if len(axes) != 2:
        raise ValueError(f"For 'tensor_dot', 'axes' must be an int or a pair, but got {axes}")
    axes1, axes2 = normal_axes(as_axes(axes[0]), x1.ndim), normal_axes(as_axes(axes[1]), x2.ndim)
    if not len(axes1) == len(axes2) == len(set(axes1)) == len(set(axes2)):
        raise ValueError(f"For 'tensor_dot', 'axes' must name equally many distinct axes of each, but got {axes}")
    return _contracted(x1, x2, axes1, axes2)


@checked
def dot(x1: Tensor, x2: Tensor) -> Tensor:
    """The sum of products over the last axis of x1 and the last but one of x2."""
    require_min_rank("x1", x1, 2)
    require_min_rank("x2", x2, 2)
    return _contracted(x1, x2, (x1.ndim - 1,), (x2.ndim - 2,))


@checked
def batch_dot(x1: Tensor, x2: Tensor, axes: Any = None) -> Tensor:
    """For each position on the first axis, the sum of products over one other axis of each operand."""
    require_min_rank("x1", x1, 2)
    require_min_rank("x2", x2, 2)
    if len(x1) != len(x2):
        raise ValueError(f"For 'batch_dot', the batch sizes must be equal, but are {len(x1)} and {len(x2)}")
    if axes is None:
        axes = -1, max(x2.ndim - 2, 1)
    pair = (axes, axes) if isinstance(axes, int) else axes
    if not isinstance(pair, (tuple, list)) or len(pair) != 2:
        raise ValueError(f"For 'batch_dot', 'axes' must be an int or a pair, but got {axes!r}")
    axes1, axes2 = normal_axes(as_axes(pair[:1]), x1.ndim), normal_axes(as_axes(pair[1:]), x2.ndim)
    if 0 in axes1 + axes2:
        raise ValueError("For 'batch_dot', 'axes' must not name the batch axis")
    out = _contracted(x1, x2, axes1, axes2, batch=1)
    return op.expand_dims(out, 1) if out.ndim == 1 else out


def bmm(input_x: Tensor, mat2: Tensor) -> Tensor:
    """The matrix product over the last two axes."""
    return op.BatchMatMul()(input_x, mat2)


@checked
def mv(mat: Tensor, vec: Tensor) -> Tensor:
    """A matrix times a vector."""
    require_rank("mat", mat, 2)
    require_rank("vec", vec, 1)
    return _contracted(mat, vec, (1,), (0,))


@checked
def outer(x1: Tensor, x2: Tensor) -> Tensor:
    """The product of each element of one vector with each of another."""
    require_rank("x1", x1, 1)
    require_rank("x2", x2, 1)
    return op.expand_dims(x1, 1) * x2


@checked
def kron(x: Tensor, y: Tensor) -> Tensor:
    """The Kronecker product: a copy of y in the place of each element of x, scaled by that element."""
    rank = max(x.ndim, y.ndim)
    blocks, within = ((1,) * (rank - z.ndim) + z.shape for z in (x, y))
    x = op.reshape(x, [side for n in blocks for side in (n, 1)])
    y = op.reshape(y, [side for n in within for side in (1, n)])
    return op.reshape(x * y, [m * n for m, n in zip(blocks, within)])


def _blended(x: Tensor, product: Tensor, beta: float, alpha: float) -> Tensor:
    if x.dtype is not product.dtype:
        raise TypeError(f"'x' must have the dtype of the factors, {product.dtype}, but has {x.dtype}")
    if x.array.dtype.kind in "iu":
        beta, alpha = int(beta), int(alpha)
    return beta * x + alpha * product


@checked
def addmv(x: Tensor, mat: Tensor, vec: Tensor, beta: float | bool = 1, alpha: float | bool = 1) -> Tensor:
    """beta · x + alpha · mv(mat, vec)."""
    return _blended(x, mv(mat, vec), beta, alpha)


@checked
def addr(x: Tensor, vec1: Tensor, vec2: Tensor, beta: float | bool = 1, alpha: float | bool = 1) -> Tensor:
    """beta · x + alpha · outer(vec1, vec2)."""
    return _blended(x, outer(vec1, vec2), beta, alpha)


@checked
def baddbmm(x: Tensor, batch1: Tensor, batch2: Tensor, beta: float = 1, alpha: float = 1) -> Tensor:
    """beta · x + alpha · bmm(batch1, batch2)."""
    require_rank("batch1", batch1, 3)
    require_rank("batch2", batch2, 3)
    return _blended(x, bmm(batch1, batch2), beta, alpha)
