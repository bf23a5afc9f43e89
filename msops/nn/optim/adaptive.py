"""Optimizers that scale each element's step by the size of its past gradients."""

from typing import Any

from ...core.checks import NonNegative, Positive, Probability, checked
from ...core.registry import op
from ...core.settings import differences
from ...core.sparse.rows import RowTensor
from ...core.tensor import Tensor
from ...core.weights.parameter import Parameter
from ._rule import PerWeight, single

__all__ = ["FTRL", "Adadelta", "Adagrad", "ProximalAdagrad", "RMSProp"]


class Adagrad(PerWeight):
    """accum ← accum + g²;  w ← w - rate · g / √accum."""

    @checked
    def __init__(
        self,
        params: Any,
        accum: NonNegative = 0.1,
        learning_rate: Any = 1e-3,
        update_slots: bool = True,
        loss_scale: float = 1.0,
        weight_decay: Any = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self._require_floats(accum=accum)
        self.accum, self.update_slots = self.parameters.clone("accum", accum), update_slots
        self.opt = op.ApplyAdagrad(update_slots)

    def _update(self, i: int, weight: Parameter, gradient: Tensor, rate: Any) -> None:
        self.opt(weight, self.accum[i], rate, gradient)


class ProximalAdagrad(PerWeight):
    """Adagrad, after whose step l1 moves the weight towards zero and l2 divides it."""

    _takes_rows = True

    @checked
    def __init__(
        self,
        params: Any,
        accum: NonNegative = 0.1,
        learning_rate: Any = 1e-3,
        l1: NonNegative = 0.0,
        l2: NonNegative = 0.0,
        use_locking: bool = False,
        loss_scale: float = 1.0,
        weight_decay: Any = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self._require_floats(accum=accum, l1=l1, l2=l2)
        self.accum = self.parameters.clone("accum", accum)
        self.l1, self.l2, self.use_locking = single(l1), single(l2), use_locking
        self.opt, self.sparse_opt = op.ApplyProximalAdagrad(use_locking), op.FusedSparseProximalAdagrad(use_locking)

    def _update(self, i: int, weight: Parameter, gradient: Any, rate: Any) -> None:
        if isinstance(gradient, RowTensor):
            self.sparse_opt(weight, self.accum[i], rate, self.l1, self.l2, gradient.values, gradient.indices)
        else:
            self.opt(weight, self.accum[i], rate, self.l1, self.l2, gradient)


class FTRL(PerWeight):
    """Follow the regularised leader: each step computes the weight afresh (see ApplyFtrl). Its rate is fixed."""

    _takes_rows = True

    @checked
    def __init__(
        self,
        params: Any,
        initial_accum: NonNegative = 0.1,
        learning_rate: Any = 1e-3,
        lr_power: float = -0.5,
        l1: float = 0.0,
        l2: float = 0.0,
        use_locking: bool = False,
        loss_scale: float = 1.0,
        weight_decay: Any = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self._require_floats(initial_accum=initial_accum, lr_power=lr_power, l1=l1, l2=l2)
        if self.dynamic_lr or self.is_group_lr:
            raise ValueError("For 'FTRL', the learning rate must be one number, for all steps and groups")
        if not self.is_group:
            self._filter_decay(lambda _: True)
        self.moments = self.parameters.clone("moments", initial_accum)
        self.linear = self.parameters.clone("linear", "zeros")
        self.lr, self.l1, self.l2, self.lr_power, self.use_locking = learning_rate, l1, l2, lr_power, use_locking
        self.opt = op.ApplyFtrl(use_locking)
        self.sparse_opt = op.FusedSparseFtrl(float(learning_rate), l1, l2, lr_power, use_locking)

    def _update(self, i: int, weight: Parameter, gradient: Any, rate: Any) -> None:
        if isinstance(gradient, RowTensor):
            self.sparse_opt(weight, self.moments[i], self.linear[i], gradient.values, gradient.indices)
        else:
            self.opt(weight, self.moments[i], self.linear[i], gradient, rate, self.l1, self.l2, self.lr_power)


class RMSProp(PerWeight):
    """ms averages g², from 1;  v ← momentum · v + rate · g / √(ms + epsilon);  w ← w - v.

    If `centered`, the square of the average gradient is taken from ms.
    """

    @checked
    def __init__(
        self,
        params: Any,
        learning_rate: Any = 0.1,
        decay: NonNegative = 0.9,
        momentum: NonNegative = 0.0,
        epsilon: Positive = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        loss_scale: float = 1.0,
        weight_decay: Any = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self._require_floats(decay=decay, momentum=momentum, epsilon=epsilon)
        self.decay, self.momentum, self.epsilon, self.centered = decay, momentum, epsilon, centered
        self.opt = op.ApplyCenteredRMSProp(use_locking) if centered else op.ApplyRMSProp(use_locking)
        if centered:
            self.mg = self.parameters.clone("mean_grad", "zeros")
        self.ms = self.parameters.clone("mean_square", "zeros" if differences.MEAN_SQUARE_STARTS_AT_0 else "ones")
        self.moment = self.parameters.clone("moment", "zeros")

    def _update(self, i: int, weight: Parameter, gradient: Tensor, rate: Any) -> None:
        constants = self.decay, self.momentum, self.epsilon
        if self.centered:
            self.opt(weight, self.mg[i], self.ms[i], self.moment[i], gradient, rate, *constants)
        else:
            self.opt(weight, self.ms[i], self.moment[i], rate, gradient, *constants)


class Adadelta(PerWeight):
    """w ← w - rate · g · (root mean square of past steps) / (that of past gradients)."""

    @checked
    def __init__(
        self,
        params: Any,
        learning_rate: Any = 1.0,
        rho: Probability = 0.9,
        epsilon: NonNegative = 1e-6,
        loss_scale: float = 1.0,
        weight_decay: Any = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.accum = self.parameters.clone("accum", "zeros")
        self.accum_update = self.parameters.clone("accum_update", "zeros")
        self.rho, self.epsilon, self.opt = rho, epsilon, op.ApplyAdadelta()

    def _update(self, i: int, weight: Parameter, gradient: Tensor, rate: Any) -> None:
        self.opt(weight, self.accum[i], self.accum_update[i], rate, self.rho, self.epsilon, gradient)
