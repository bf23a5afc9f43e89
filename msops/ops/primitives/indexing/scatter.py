"""Updating the rows that indices select. Every duplicate is applied, and only the selected rows are touched."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ....core.operands import Array, Ints, Shape, require_min_rank, require_shape
from ....core.primitive import Primitive
from ....core.registry import op
from ....core.sampling import ANYWHERE, Call, Draw
from ....core.tensor import Tensor
from ._rows import merged, require_inside, row_numbers, sample_coordinates


def _divide(x: Array, y: Array) -> Array:
    """Integers are rounded towards zero."""
    return x / y if x.dtype.kind in "fc" else (x - np.fmod(x, y)) // y


class Combination:
    """How a row meets its updates: those are reduced to one by `merge`, and then `apply` gives the new row."""

    def __init__(self, merge: np.ufunc, apply: Callable[[Array, Array], Array] | None = None) -> None:
        self.merge, self.apply = merge, apply or merge


ADD, SUB, MAX, MIN = (
    Combination(np.add),
    Combination(np.add, np.subtract),
    Combination(np.maximum),
    Combination(np.minimum),
)
MUL, DIV = Combination(np.multiply), Combination(np.multiply, _divide)


def scatter(x: Array, depth: int, rows: Array, updates: Array, rule: Combination | None) -> Array:
    """Update x in place. `rows` count through its first `depth` axes, and -1 is skipped. Without a rule, replace."""
    if x.dtype == bool and rule in (ADD, SUB, DIV):
        raise TypeError("bools cannot be added, subtracted or divided; cast them first")
    if updates.ndim:
        require_shape("updates", updates, rows.shape + x.shape[depth:])
    updates = np.broadcast_to(updates, rows.shape + x.shape[depth:]).reshape(rows.size, *x.shape[depth:])
    rows = rows.ravel()
    if (rows < 0).any():
        rows, updates = rows[rows >= 0], updates[rows >= 0]
    if rule:  # float16 is widened here, since the call path would widen the whole table
        rows, updates = merged(rule.merge, rows, updates.astype(np.float32) if x.dtype == np.float16 else updates)
    table, index = x[None], np.unravel_index(rows, (1, *x.shape[:depth]))
    table[index] = rule.apply(table[index], updates) if rule else updates
    return x


class Scattering(Primitive, family=True):
    widens = False
    rule: Combination | None = None

    @classmethod
    def sample_updates(cls, draw: Draw, shape: tuple[int, ...]) -> Array:
        return draw.nonzero(shape) if cls.rule is DIV else draw.numbers(shape, -2, 2, ANYWHERE)


class InPlace(Scattering, family=True):
    """Nothing else writes meanwhile, so `use_locking` changes nothing."""

    promotes = ("x", "updates")
    writes: tuple[str, ...] = ("x",)
    blocks_gradient = True

    def __init__(self, use_locking: bool = False) -> None:
        self.use_locking = use_locking


class ByRow(InPlace, family=True):
    def kernel(self, x: Array, indices: Ints, updates: Array) -> Array:
        require_min_rank("x", x, 1)
        require_inside(indices, len(x))
        return scatter(x, 1, indices, updates, self.rule)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.numbers(draw.shape(min_rank=1, min_side=1))
        indices = draw.indices(len(x), (draw.integer(1, len(x)),), unique=cls.rule is None)
        return Call(x, indices, cls.sample_updates(draw, indices.shape + x.shape[1:]))


class Replacing(ByRow, family=True):
    """As in MindSpore, both x and the updates get the whole gradient, whichever of them prevailed."""

    blocks_gradient, surrogate_gradient = False, True

    def grad(self, dout: Tensor, indices: Tensor) -> tuple[Any, ...]:
        return dout, None, op.gather(dout, indices, 0)


class ByCoordinates(InPlace, family=True):
    def kernel(self, x: Array, indices: Ints, updates: Array) -> Array:
        rows = row_numbers(indices, x.shape)
        return scatter(x, indices.shape[-1], rows, updates, self.rule)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.numbers(draw.shape(min_rank=1, min_side=1))
        indices, shape = sample_coordinates(draw, x.shape, unique=cls.rule in (None, MUL, DIV))
        return Call(x, indices, cls.sample_updates(draw, shape))


class OnCopy(ByCoordinates, family=True):
    writes, blocks_gradient = (), False

    def __init__(self) -> None:
        pass

    def kernel(self, x: Array, indices: Ints, updates: Array) -> Array:
        if indices.itemsize < 4:
            raise TypeError("'indices' must be int32 or int64")
        return super().kernel(x.copy(), indices, updates)


class Prevailing(OnCopy, family=True):
    """The values that tie for a place share its gradient evenly."""

    def grad(self, dout: Tensor, x: Tensor, indices: Tensor, updates: Tensor, out: Tensor) -> tuple[Any, ...]:
        kept, taken = op.cast(x == out, dout.dtype), op.cast(updates == op.gather_nd(out, indices), dout.dtype)
        share = dout / op.tensor_scatter_add(kept, indices, taken)
        return kept * share, None, taken * op.gather_nd(share, indices)


class ScatterAdd(ByRow, functions=["scatter_add"]):
    """x[i] ← x[i] + u, for each index i and its update u."""

    rule = ADD


class ScatterSub(ByRow, functions=["scatter_sub"]):
    """x[i] ← x[i] - u, for each index i and its update u."""

    rule = SUB


class ScatterMul(ByRow, functions=["scatter_mul"]):
    """x[i] ← x[i] · u, for each index i and its update u."""

    rule = MUL


class ScatterDiv(ByRow, functions=["scatter_div"]):
    """x[i] ← x[i] / u, for each index i and its update u."""

    rule = DIV


class ScatterMax(Replacing, functions=["scatter_max"]):
    """x[i] ← max(x[i], u), for each index i and its update u."""

    rule = MAX


class ScatterMin(Replacing, functions=["scatter_min"]):
    """x[i] ← min(x[i], u), for each index i and its update u."""

    rule = MIN


class ScatterUpdate(Replacing, functions=["scatter_update"]):
    """x[i] ← u, for each index i and its update u."""


class ScatterNdAdd(ByCoordinates):
    """x[i] ← x[i] + u, for each tuple of coordinates i that lies inside x."""

    rule = ADD


class ScatterNdSub(ByCoordinates):
    """x[i] ← x[i] - u, for each tuple of coordinates i that lies inside x."""

    rule = SUB


class ScatterNdMul(ByCoordinates):
    """x[i] ← x[i] · u, for each tuple of coordinates i that lies inside x."""

    rule = MUL


class ScatterNdDiv(ByCoordinates):
    """x[i] ← x[i] / u, for each tuple of coordinates i that lies inside x."""

    rule = DIV


class ScatterNdMax(ByCoordinates):
    """x[i] ← max(x[i], u), for each tuple of coordinates i that lies inside x."""

    rule = MAX


class ScatterNdMin(ByCoordinates):
    """x[i] ← min(x[i], u), for each tuple of coordinates i that lies inside x."""

    rule = MIN


class ScatterNdUpdate(ByCoordinates, functions=["scatter_nd_update"]):
    """x[i] ← u, for each tuple of coordinates i that lies inside x."""

    blocks_gradient, surrogate_gradient = False, True

    def grad(self, dout: Tensor, indices: Tensor) -> tuple[Any, ...]:
        return dout, None, op.gather_nd(dout, indices)


class TensorScatterAdd(OnCopy, aliases=["ScatterNonAliasingAdd"], functions=["tensor_scatter_add"]):
    """`ScatterNdAdd` on a copy of x."""

    rule = ADD

    def grad(self, dout: Tensor, indices: Tensor) -> tuple[Any, ...]:
        return dout, None, op.gather_nd(dout, indices)


class TensorScatterSub(OnCopy, functions=["tensor_scatter_sub"]):
    """`ScatterNdSub` on a copy of x."""

    rule = SUB

    def grad(self, dout: Tensor, indices: Tensor) -> tuple[Any, ...]:
        return dout, None, -op.gather_nd(dout, indices)


class TensorScatterMul(OnCopy, functions=["tensor_scatter_mul"]):
    """`ScatterNdMul` on a copy of x."""

    rule = MUL

    def grad(self, dout: Tensor, x: Tensor, indices: Tensor, updates: Tensor) -> tuple[Any, ...]:
        return self(dout, indices, updates), None, op.gather_nd(dout * x, indices)


class TensorScatterDiv(OnCopy, functions=["tensor_scatter_div"]):
    """`ScatterNdDiv` on a copy of x."""

    rule = DIV

    def grad(self, dout: Tensor, indices: Tensor, updates: Tensor, out: Tensor) -> tuple[Any, ...]:
        return self(dout, indices, updates), None, -op.gather_nd(dout * out, indices) / updates


class TensorScatterMax(Prevailing, functions=["tensor_scatter_max"]):
    """`ScatterNdMax` on a copy of x."""

    rule = MAX


class TensorScatterMin(Prevailing, functions=["tensor_scatter_min"]):
    """`ScatterNdMin` on a copy of x."""

    rule = MIN


class TensorScatterUpdate(OnCopy, functions=["tensor_scatter_update"]):
    """`ScatterNdUpdate` on a copy of x."""

    def grad(self, dout: Tensor, indices: Tensor, updates_shape: tuple[int, ...]) -> tuple[Any, ...]:
        return self(dout, indices, op.fill(dout.dtype, updates_shape, 0)), None, op.gather_nd(dout, indices)


class ScatterNd(Primitive, functions=["scatter_nd"]):
    """Zeros of `shape`, with each update added at its coordinates."""

    widens = False

    def kernel(self, indices: Ints, updates: Array, shape: Shape) -> Array:
        if min(shape, default=0) < 0:
            raise ValueError("a side cannot be negative")
        rows, depth = row_numbers(indices, shape), indices.shape[-1]
        expected = rows.shape + shape[depth:]
        if updates.size == math.prod(expected):  # MindSpore did not mind axes of length 1
            updates = updates.reshape(expected)
        return scatter(np.zeros(shape, updates.dtype), depth, rows, updates, ADD)

    def grad_updates(self, dout: Tensor, indices: Tensor, updates_shape: tuple[int, ...]) -> Tensor:
        picked = op.gather_nd(dout, indices)
        return op.reshape(picked, updates_shape) if updates_shape else picked

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, indices, updates = ScatterNdAdd.sample(draw).inputs
        return Call(indices, updates, x.shape)
