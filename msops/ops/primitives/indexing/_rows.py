"""Addressing the rows of an array, and combining the updates that meet in one row. Gather and scatter share these."""

import math
from collections.abc import Sequence

import numpy as np

from ....core.operands import Array, normal_axis, require_min_rank
from ....core.sampling import Draw


def inside(indices: Array, length: int) -> Array:
    return (indices >= 0) & (indices < length)


def require_inside(indices: Array, length: int, lowest: int = 0) -> None:
    if indices.size and not lowest <= int(indices.min()) <= int(indices.max()) < length:
        raise RuntimeError(
            f"an index must be from {lowest} to {length - 1}, but they go from {indices.min()} to {indices.max()}"
        )


def row_numbers(indices: Array, shape: Sequence[int]) -> Array:
    """The last axis of `indices` holds coordinates on the first axes of `shape`. Those outside it become -1."""
    require_min_rank("indices", indices, 1)
    sides = shape[: indices.shape[-1]]
    if len(sides) < indices.shape[-1]:
        raise ValueError(f"an index has {indices.shape[-1]} coordinates, but there are only {len(shape)} axes")
    steps = np.array([math.prod(sides[axis + 1 :]) for axis in range(len(sides))], np.int64)
    valid = ((indices >= 0) & (indices < np.array(sides))).all(-1)
    return np.where(valid, indices.astype(np.int64) @ steps, -1)


def along_axis(index: Array, axis: int, shape: Sequence[int]) -> tuple[Array, ...]:
    """The coordinates of each element of `index`, with its value in place of the one on `axis`."""
    axis = normal_axis(axis, len(shape))
    if index.ndim != len(shape) or any(index.shape[i] > n for i, n in enumerate(shape) if i != axis):
        raise ValueError(f"apart from axis {axis}, the indices must fit in shape {tuple(shape)}")
    require_inside(index, shape[axis], -shape[axis])
    grid = np.indices(index.shape, sparse=True)
    return (*grid[:axis], index, *grid[axis + 1 :])


def put(table: Array, rows: Array, values: Array) -> None:
    """`table[rows] = values`. Where a row lies in one piece it is moved as one item, which is several times quicker."""
    if table.ndim > 1 and table.size and table.flags.c_contiguous:
        item = np.dtype((np.void, table[0].nbytes))
        values = np.ascontiguousarray(values, table.dtype).reshape(-1).view(item)
        table = table.reshape(-1).view(item)
    table[rows] = values


def merged(ufunc: np.ufunc, rows: Array, updates: Array) -> tuple[Array, Array]:
    """The distinct rows, and for each of them its updates reduced to one."""
    order = np.argsort(rows, kind="stable")
    in_order = rows[order]
    is_first = np.append(True, in_order[1:] != in_order[:-1])
    if is_first.all():
        return rows, updates
    starts, updates = np.flatnonzero(is_first), updates.take(order, 0)
    if math.prod(updates.shape[1:]) < 4:
        return in_order[starts], ufunc.reduceat(updates, starts)
    # `reduceat` would go a column at a time. So the updates of a row meet in pairs, as in a knockout tournament.
    ranks = np.arange(len(rows)) - starts[np.cumsum(is_first) - 1]
    remaining, distance = np.flatnonzero(ranks), 1
    while remaining.size:
        is_out = (ranks[remaining] & distance) != 0
        losers, remaining = remaining[is_out], remaining[~is_out]
        put(updates, losers - distance, ufunc(updates.take(losers - distance, 0), updates.take(losers, 0)))
        distance *= 2
    return in_order[starts], updates.take(starts, 0)


def sample_coordinates(draw: Draw, shape: Sequence[int], unique: bool = False) -> tuple[Array, tuple[int, ...]]:
    """Indices into the first axes of `shape`, and the shape of what they select."""
    depth = draw.integer(1, len(shape))
    rows = draw.indices(math.prod(shape[:depth]), None if unique else draw.shape(1, 2, 1, 3), unique)
    indices = np.stack(np.unravel_index(rows, shape[:depth]), -1).astype(rows.dtype)
    return indices, (*rows.shape, *shape[depth:])
