"""Adam and its variants. m averages the gradient and v its square, keeping beta1 and beta2 of themselves."""

import functools
from typing import Any

from ...core.checks import NonNegativeInt, Positive, checked
from ...core.registry import op
from ...core.settings import differences
from ...core.sparse.rows import RowTensor
from ...core.tensor import Tensor
from ...core.weights.parameter import Parameter
from ._rule import Beta, Filter, PerWeight, single
from .optimizer import Gradients
from .schedules import WarmUpThenPolynomial

__all__ = ["AdaMax", "Adam", "AdamOffload", "AdamWeightDecay", "AdamWeightDecayDynamicLR", "LazyAdam"]


class BiasCorrected(PerWeight):
    """Keeps the powers of both betas, by which the averages' start at zero is corrected."""

    @checked
    def __init__(
        self,
        params: Any,
        learning_rate: Any = 1e-3,
        beta1: Beta = 0.9,
        beta2: Beta = 0.999,
        eps: Positive = 1e-8,
        use_locking: bool = False,
        use_nesterov: bool = False,
        weight_decay: Any = 0.0,
        loss_scale: float = 1.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.beta1, self.beta2, self.eps = single(beta1), single(beta2), single(eps)
        self.use_locking, self.use_nesterov = use_locking, use_nesterov
        self.beta1_power = Parameter(single([1]), name="beta1_power")
        self.beta2_power = Parameter(single([1]), name="beta2_power")
        self.moment1 = self.parameters.clone("moment1", "zeros")
        self.moment2 = self.parameters.clone("moment2", "zeros")
        self.opt, self.sparse_opt = self._primitives()

    def _primitives(self) -> tuple[Any, Any]:
        """Those for a dense and for a sparse gradient."""
        raise NotImplementedError

    def _start_step(self) -> Any:
        op.assign(self.beta1_power, self.beta1_power * self.beta1)
        op.assign(self.beta2_power, self.beta2_power * self.beta2)
        return self.get_lr()

    def _state(self, i: int, rate: Any) -> tuple[Any, ...]:
        powers = self.beta1_power, self.beta2_power
        return self.moment1[i], self.moment2[i], *powers, rate, self.beta1, self.beta2, self.eps

    def _update(self, i: int, weight: Parameter, gradient: Any, rate: Any) -> None:
        if isinstance(gradient, RowTensor):
            self.sparse_opt(weight, *self._state(i, rate), gradient.values, gradient.indices)
        else:
            self.opt(weight, *self._state(i, rate), gradient)


class Adam(BiasCorrected):
    """w ← w - rate · √(1 - beta2^t) / (1 - beta1^t) · m / (√v + eps). With `use_amsgrad`, v is the largest so far."""

    @checked
    def __init__(
        self,
        params: Any,
        learning_rate: Any = 1e-3,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-8,
        use_locking: bool = False,
        use_nesterov: bool = False,
        weight_decay: Any = 0.0,
        loss_scale: float = 1.0,
        use_amsgrad: bool = False,
    ) -> None:
        super().__init__(params, learning_rate, beta1, beta2, eps, use_locking, use_nesterov, weight_decay, loss_scale)
        self.use_amsgrad, self._takes_rows = use_amsgrad, not use_amsgrad
        if use_amsgrad or not differences.ADAM_LACKS_VHAT:
            self.vhat = self.parameters.clone("vhat", "zeros")
        if use_amsgrad:
            if use_nesterov:
                raise ValueError("For 'Adam', 'use_nesterov' had no effect with 'use_amsgrad'; give only one of them")
            self.opt = op.ApplyAdamWithAmsgrad(beta1, beta2, eps, use_locking)

    def _primitives(self) -> tuple[Any, Any]:
        return op.Adam(self.use_locking, self.use_nesterov), op.FusedSparseAdam(self.use_locking, self.use_nesterov)

    def _update(self, i: int, weight: Parameter, gradient: Any, rate: Any) -> None:
        if self.use_amsgrad:
            averages = self.moment1[i], self.moment2[i], self.vhat[i]
            self.opt(weight, *averages, self.beta1_power, self.beta2_power, rate, gradient)
        else:
            super()._update(i, weight, gradient, rate)


class LazyAdam(BiasCorrected):
    """Adam, except that a sparse gradient changes only its own rows of the weight and the averages."""

    _takes_rows = True

    def _primitives(self) -> tuple[Any, Any]:
        return op.Adam(self.use_locking, self.use_nesterov), op.FusedSparseLazyAdam(self.use_locking, self.use_nesterov)


class AdamOffload(BiasCorrected):
    """Adam that computes the change apart from the weight, as it did to keep the averages off the device."""

    def _primitives(self) -> tuple[Any, Any]:
        return op.AdamNoUpdateParam(self.use_locking, self.use_nesterov), None

    def _treated(self, gradients: Gradients) -> Gradients:
        return self.scale_grad(self.decay_weight(gradients))

    def _update(self, i: int, weight: Parameter, gradient: Tensor, rate: Any) -> None:
        op.assign_add(weight, self.opt(*self._state(i, rate), gradient))


class AdaMax(PerWeight):
    """v ← max(beta2 · v, |g|);  w ← w - rate / (1 - beta1^t) · m / (v + eps)."""

    @checked
    def __init__(
        self,
        params: Any,
        learning_rate: Any = 1e-3,
        beta1: Beta = 0.9,
        beta2: Beta = 0.999,
        eps: Positive = 1e-8,
        weight_decay: Any = 0.0,
        loss_scale: float = 1.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.beta1, self.beta2, self.eps = single(beta1), single(beta2), single(eps)
        self.beta1_power = Parameter(single([1]), name="beta1_power")
        self.moment1 = self.parameters.clone("moment1", "zeros")
        self.moment2 = self.parameters.clone("moment2", "zeros")
        self.opt = op.ApplyAdaMax()

    def _start_step(self) -> Any:
        op.assign(self.beta1_power, self.beta1_power * self.beta1)
        return self.get_lr()

    def _update(self, i: int, weight: Parameter, gradient: Tensor, rate: Any) -> None:
        averages = self.moment1[i], self.moment2[i]
        self.opt(weight, *averages, self.beta1_power, rate, self.beta1, self.beta2, self.eps, gradient)


class DecoupledDecay(PerWeight):
    """Decay is added to the direction of the step, and so stays out of the averages."""

    _support_parallel_optimizer = True
    _prefix: str

    @checked
    def __init__(
        self,
        params: Any,
        learning_rate: Any = 1e-3,
        beta1: Beta = 0.9,
        beta2: Beta = 0.999,
        eps: Positive = 1e-6,
        weight_decay: Any = 0.0,
        decay_filter: Filter | None = None,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay)
        self._filter_decay(decay_filter)
        self.beta1, self.beta2, self.eps = single([beta1]), single([beta2]), single([eps])
        self.params = self.parameters
        self.moments1 = self.parameters.clone(f"{self._prefix}_m", "zeros")
        self.moments2 = self.parameters.clone(f"{self._prefix}_v", "zeros")

    def _start_step(self) -> Any:
        """Each weight's rate comes with its decay."""
        decays = self._for_each(self.get_weight_decay())
        return tuple(zip(self._for_each(self.get_lr()), decays))

    def _state(self, i: int, rates: Any) -> tuple[Any, ...]:
        rate, decay = rates[0], rates[1] if self.decay_flags[i] else 0.0
        return self.moments1[i], self.moments2[i], rate, self.beta1, self.beta2, self.eps, decay


class AdamWeightDecay(DecoupledDecay):
    """w ← w - rate · (m / (√v + eps) + weight_decay · w). There is no bias correction."""

    _prefix = "adam"
    fused_opt = functools.cached_property(lambda _: op.AdamWeightDecay())

    def _treated(self, gradients: Gradients) -> Gradients:
        return gradients

    def _update(self, i: int, weight: Parameter, gradient: Tensor, rates: Any) -> None:
        if self.optim_filter[i]:
            self.fused_opt(weight, *self._state(i, rates), gradient)


class AdamWeightDecayDynamicLR(AdamWeightDecay):
    """AdamWeightDecay with its schedule built in: a linear warm-up, then polynomial decay."""

    @checked
    def __init__(
        self,
        params: Any,
        decay_steps: int,
        warmup_steps: NonNegativeInt = 0,
        learning_rate: float = 1e-3,
        end_learning_rate: float = 1e-4,
        power: float = 10.0,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-6,
        weight_decay: float = 0.0,
        decay_filter: Filter | None = None,
    ) -> None:
        schedule = WarmUpThenPolynomial(learning_rate, end_learning_rate, decay_steps, power, warmup_steps)
        super().__init__(params, schedule, beta1, beta2, eps, weight_decay, decay_filter)
