"""Updates that divide by the root of all squared gradients so far: Adagrad, its dual averaging, and FTRL."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from ....core.checks import Must, NonNegative, Positive
from ....core.operands import Array, Floats, Ints
from ....core.primitive import attributes
from ._base import (
    LockingUpdate,
    Number,
    Squares,
    Update,
    Written,
    elementwise,
    over_root,
    proximal_step,
    rows,
    shrunk,
)

NonPositive = Annotated[float, Must("0 or less", lambda x: x <= 0)]


class AdagradUpdate(Update, family=True):
    epsilon = 0.0
    update_slots: bool

    def apply(self, arrays: Sequence[Array], lr: float) -> None:
        w, total, g = arrays
        if self.update_slots:
            total += g * g
        w -= lr * over_root(g, total, self.epsilon)


@attributes
class ApplyAdagrad(AdagradUpdate):
    """accum ← accum + g², if `update_slots`;  var ← var - lr · g / √accum."""

    update_slots: bool = True

    @elementwise
    def kernel(self, var: Written, accum: Squares, lr: Number, grad: Floats) -> tuple[Array, ...]:
        self.apply((var, accum, grad), lr)
        return var, accum


class ApplyAdagradV2(ApplyAdagrad):
    """ApplyAdagrad with ε added to the root."""

    def __init__(self, epsilon: float, update_slots: bool = True) -> None:
        self.epsilon, self.update_slots = epsilon, update_slots


@attributes
class SparseApplyAdagrad(AdagradUpdate):
    """ApplyAdagrad on the rows at `indices`. The gradients of a repeated index are added first."""

    widens = False
    merges = True

    lr: float
    update_slots: bool = True
    use_locking: bool = False

    def kernel(self, var: Written, accum: Squares, grad: Floats, indices: Ints) -> tuple[Array, ...]:
        for arrays in rows(indices, grad, merged=self.merges, var=var, accum=accum):
            self.apply(arrays, self.lr)
        return var, accum


class SparseApplyAdagradV2(SparseApplyAdagrad):
    """ApplyAdagradV2 on the rows at `indices`. A repeated index takes a step each time."""

    merges = False

    def __init__(self, lr: float, epsilon: float, use_locking: bool = False, update_slots: bool = True) -> None:
        super().__init__(lr, update_slots, use_locking)
        self.epsilon = epsilon


def _proximal_adagrad(arrays: Sequence[Array], lr: float, l1: float, l2: float) -> None:
    w, total, g = arrays
    total += g * g
    proximal_step(w, g, lr / np.sqrt(total), l1, l2)


class ApplyProximalAdagrad(LockingUpdate):
    """accum ← accum + g², then ApplyProximalGradientDescent at the rate lr / √accum."""

    @elementwise
    def kernel(
        self, var: Written, accum: Squares, lr: Number, l1: Number, l2: Number, grad: Floats
    ) -> tuple[Array, ...]:
        _proximal_adagrad((var, accum, grad), lr, l1, l2)
        return var, accum


class SparseApplyProximalAdagrad(LockingUpdate):
    """ApplyProximalAdagrad on the rows at `indices`."""

    widens = merges = False

    def kernel(
        self, var: Written, accum: Squares, lr: Number, l1: Number, l2: Number, grad: Floats, indices: Ints
    ) -> tuple[Array, ...]:
        for arrays in rows(indices, grad, merged=self.merges, var=var, accum=accum):
            _proximal_adagrad(arrays, lr, l1, l2)
        return var, accum


class FusedSparseProximalAdagrad(SparseApplyProximalAdagrad):
    """SparseApplyProximalAdagrad that first adds up the gradients of a repeated index."""

    merges = True


def _dual_average(arrays: Sequence[Array], lr: float, l1: float, l2: float) -> None:
    w, total, squares, g = arrays
    total += g
    squares += g * g
    w[...] = over_root(-lr * (shrunk(total, l1) if l1 > 0 else total), squares, lr * l2)


class ApplyAdagradDA(LockingUpdate):
    """var ← -lr · (Σg, moved l1 · step towards zero) / (√Σg² + lr · l2 · step)."""

    @elementwise
    def kernel(
        self,
        var: Written,
        gradient_accumulator: Written,
        gradient_squared_accumulator: Squares,
        grad: Floats,
        lr: Number,
        l1: Number,
        l2: Number,
        global_step: Number,
    ) -> tuple[Array, ...]:
        total, squares = gradient_accumulator, gradient_squared_accumulator
        _dual_average((var, total, squares, grad), lr, l1 * global_step, l2 * global_step)
        return var, total, squares


class SparseApplyAdagradDA(LockingUpdate):
    """ApplyAdagradDA on the rows at `indices`."""

    widens = False

    def kernel(
        self,
        var: Written,
        grad_accum: Written,
        grad_square_accum: Squares,
        grad: Floats,
        indices: Ints,
        lr: Number,
        l1: Number,
        l2: Number,
        global_step: Number,
    ) -> Array:
        for arrays in rows(
            indices, grad, merged=False, var=var, grad_accum=grad_accum, grad_square_accum=grad_square_accum
        ):
            _dual_average(arrays, lr, l1 * global_step, l2 * global_step)
        return var


def _follow_the_leader(
    arrays: Sequence[Array], lr: float, l1: float, l2: float, lr_power: float, shrinkage: float = 0
) -> None:
    w, total, linear, g = arrays
    before = total**-lr_power
    total += g * g
    after = total**-lr_power
    linear += g + 2 * shrinkage * w if shrinkage else g
    linear -= (after - before) / lr * w
    w[...] = np.where(np.abs(linear) <= l1, 0, -shrunk(linear, l1) / (after / lr + 2 * l2))


class ApplyFtrl(LockingUpdate):
    """With s = accum^-lr_power / lr, which g² in accum raises by Δs:

    linear ← linear + g - Δs · var;  var ← -(linear, moved l1 towards zero) / (s + 2 · l2).
    """

    @elementwise
    def kernel(
        self,
        var: Written,
        accum: Squares,
        linear: Written,
        grad: Floats,
        lr: Number,
        l1: Number,
        l2: Number,
        lr_power: Number,
    ) -> Array:
        _follow_the_leader((var, accum, linear, grad), lr, l1, l2, lr_power)
        return var


@attributes
class SparseApplyFtrl(Update):
    """ApplyFtrl on the rows at `indices`."""

    widens = merges = False
    l2_shrinkage = 0.0

    lr: Positive
    l1: NonNegative
    l2: NonNegative
    lr_power: NonPositive
    use_locking: bool = False

    def kernel(self, var: Written, accum: Squares, linear: Written, grad: Floats, indices: Ints) -> tuple[Array, ...]:
        for arrays in rows(indices, grad, merged=self.merges, var=var, accum=accum, linear=linear):
            _follow_the_leader(arrays, self.lr, self.l1, self.l2, self.lr_power, self.l2_shrinkage)
        return var, accum, linear


class FusedSparseFtrl(SparseApplyFtrl):
    """SparseApplyFtrl that first adds up the gradients of a repeated index."""

    merges = True


class SparseApplyFtrlV2(SparseApplyFtrl):
    """SparseApplyFtrl whose linear term also takes 2 · l2_shrinkage · var."""

    def __init__(
        self,
        lr: Positive,
        l1: NonNegative,
        l2: NonNegative,
        l2_shrinkage: float,
        lr_power: NonPositive,
        use_locking: bool = False,
    ) -> None:
        super().__init__(lr, l1, l2, lr_power, use_locking)
        self.l2_shrinkage = l2_shrinkage
