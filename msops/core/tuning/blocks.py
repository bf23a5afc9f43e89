"""Cutting arrays into blocks, which stay in the cache through a formula of many steps, and which cores can share."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .blas import one_blas_thread
from .buffers import empty, empty_like
from .threads import each, team, this_thread, total

#: Elements. Threads queue for the GIL between two calls of NumPy, so with much smaller blocks two are slower than one.
BLOCK = 1 << 18
#: Multiplications. Below the first BLAS uses one thread anyway, and below the second one is quicker.
_SMALL_PRODUCT, _LARGE_PRODUCT = 1 << 18, 1 << 23


def runs(length: int, most: float) -> list[slice]:
    """Even slices of at most about `most` items: one, or else a number that keeps all cores busy to the end."""
    count = math.ceil(length / max(most, 1))
    if count < 2:
        return [slice(0, length)]
    cores = min(team.size, 2 * count)
    count = min(math.ceil(count / cores) * cores, length)
    return [slice(length * i // count, length * (i + 1) // count) for i in range(count)]


def runs_of_rows(x: np.ndarray, most: int = 0) -> list[slice]:
    """Slices of the first axis, each with at most about `most` elements, or by default a block."""
    return runs(len(x), (most or BLOCK) * len(x) / max(x.size, 1))


def for_blocks(change: Callable[..., Any], *arrays: np.ndarray) -> None:
    """Call `change` on views that cut arrays of one shape into the same blocks, in the order of their memory."""
    most = BLOCK // 2  # such a change is a formula of many steps, so half a block is worth sharing
    if arrays[0].size <= most:
        change(*[x if x.ndim else x[None] for x in arrays])  # NumPy would turn 0-d results into scalars
        return
    modes: Any = [["readwrite" if x.flags.writeable else "readonly"] for x in arrays]
    views = np.nditer(arrays, op_flags=modes).itviews  # their axes are sorted by stride, and merged where they can be
    each(lambda run: change(*[view[run] for view in views]), runs_of_rows(views[0], most))


def in_blocks(fill: Callable[..., Any], *arrays: np.ndarray, dtype: Any = None, most: int = 0) -> np.ndarray:
    """The result of an elementwise `fill(*blocks, out)`, which writes each block of it into `out`.

    The arrays are broadcast. The result follows their memory order, and by default has the first one's dtype.
    """
    first = arrays[0]
    if first.ndim and first.size <= (most or BLOCK) and all(x.shape == first.shape for x in arrays[1:]):
        fill(*arrays, out := empty_like(first, dtype))
        return out
    dtypes = [*[x.dtype for x in arrays], dtype or first.dtype]
    modes: Any = [["readonly"]] * len(arrays) + [["writeonly", "allocate"]]
    shape = np.broadcast(*arrays).shape
    given = next((empty_like(x, dtypes[-1]) for x in arrays if x.shape == shape and 0 not in x.strides), None)
    together = np.nditer([*arrays, given], ["zerosize_ok"], modes, dtypes)  # type: ignore[list-item]
    if together.itersize:
        views = [np.atleast_1d(view) for view in together.itviews]
        each(lambda run: fill(*[view[run] for view in views]), runs_of_rows(views[0], most))
    return together.operands[-1]


def applied(function: Callable[..., Any], x: np.ndarray, y: np.ndarray | None = None) -> Any:
    """An elementwise `function(x)` or `function(x, y)`. One pass over less than a block is too short to share."""
    if y is None:
        return function(x) if x.size <= BLOCK else _applied_in_blocks(function, x)
    return function(x, y) if x.size <= BLOCK >= y.size else _applied_in_blocks(function, x, y)


def _applied_in_blocks(function: Callable[..., Any], *arrays: np.ndarray) -> np.ndarray:
    dtype = function(*[np.empty(0, x.dtype) for x in arrays]).dtype
    if isinstance(function, np.ufunc):
        return in_blocks(lambda *blocks: function(*blocks[:-1], out=blocks[-1]), *arrays, dtype=dtype)
    return in_blocks(lambda *blocks: np.copyto(blocks[-1], function(*blocks[:-1])), *arrays, dtype=dtype)


def copy_into(target: np.ndarray, source: np.ndarray) -> np.ndarray:
    """`target[...] = source`, for arrays of one shape."""
    if target.size <= BLOCK or this_thread.is_in_a_piece:
        target[...] = source
    else:
        axis = next((axis for axis, side in enumerate(target.shape) if side >= 4), 0)
        into, out_of = target.swapaxes(0, axis), source.swapaxes(0, axis)
        each(lambda run: np.copyto(into[run], out_of[run]), runs_of_rows(into))
    return target


def contiguous(x: np.ndarray) -> np.ndarray:
    """`np.ascontiguousarray(x)`."""
    return x if x.flags.c_contiguous else copy_into(empty(x.shape, x.dtype), x)


def matmul(a: np.ndarray, b: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """`np.matmul` of matrices or stacks of them. A large product is cut along a stack, or else its longest side."""
    rows, inner, columns = *a.shape[-2:], b.shape[-1]
    work = max(a.size * columns, b.size * rows)
    if work <= _SMALL_PRODUCT or this_thread.is_in_a_piece:
        return np.matmul(a, b, out=out)
    if work + 8 * (a.size + b.size) <= _LARGE_PRODUCT or (threads := team.size) == 1:
        with one_blas_thread:
            return np.matmul(a, b, out=out)
    stack = a.shape[:-2]
    if b.shape[:-2] != stack:
        stack = np.broadcast_shapes(stack, b.shape[:-2])
        a, b = np.broadcast_to(a, (*stack, rows, inner)), np.broadcast_to(b, (*stack, inner, columns))
    result = empty((*stack, rows, columns), np.result_type(a, b)) if out is None else out

    def shares(length: int) -> Sequence[slice]:
        return runs(length, length / threads)

    if max(stack, default=1) >= threads:
        parts = [(slice(None),) * stack.index(max(stack)) + (run,) for run in shares(max(stack))]
        each(lambda part: np.matmul(a[part], b[part], out=result[part]), parts)
    elif inner > 8 * max(rows, columns) or (inner >= rows and _is_own_transpose(a, b)):
        result[...] = total(lambda run: a[..., run] @ b[..., run, :], shares(inner))
    elif 2 * rows > columns:
        # BLAS clears the result and then adds to it, which is quicker while a piece of it stays in the cache.
        bands = runs(rows, min(rows / threads, max(BLOCK / columns, 4 * inner)))
        each(lambda run: np.matmul(a[..., run, :], b, out=result[..., run, :]), bands)
    else:
        each(lambda run: np.matmul(a, b[..., run], out=result[..., run]), shares(columns))
    return result


def _is_own_transpose(a: np.ndarray, b: np.ndarray) -> bool:
    """BLAS then computes only half of the product, which is symmetric, unless the cut hides that from it."""
    return (a.shape, a.strides) == (b.shape[::-1], b.strides[::-1]) and a.ctypes.data == b.ctypes.data
