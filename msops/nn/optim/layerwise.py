"""Optimizers that fit each weight's step to the size of that weight."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Annotated, Any

from ...core.checks import Must, NonNegative, checked, renamed
from ...core.registry import op
from ...core.settings import differences
from ...core.sparse.rows import RowTensor
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.initializer import initializer
from ...core.weights.parameter import Parameter, ParameterTuple
from ._rule import Beta, Filter, PerWeight, single
from .adam import DecoupledDecay
from .optimizer import Gradients, Optimizer
from .schedules import WarmUpThenPolynomial

__all__ = ["LARS", "AdaFactor", "Lamb"]


def _squared_norms(*tensors: Tensor) -> tuple[Tensor, ...]:
    return op.SquareSumAll()(*[op.cast(x, mstype.float32) for x in tensors])


class Lamb(DecoupledDecay):
    """w ← w - rate · |w| / |d| · d, where d is Adam's corrected direction plus weight_decay · w.

    With an int as second argument, or `decay_steps`, it has the arguments of 0.5 and their built-in schedule.
    """

    _prefix, _reads_step = "lamb", True

    def __init__(self, params: Any, *args: Any, **kwargs: Any) -> None:
        has_schedule = "decay_steps" in kwargs or (bool(args) and type(args[0]) is int and args[0] > 0)
        if not (args or has_schedule or "learning_rate" in kwargs):
            raise TypeError("For 'Lamb', 'learning_rate' is missing")
        if has_schedule:
            super().__init__(params, *_with_schedule(*args, **kwargs))
        else:
            super().__init__(params, *args, **kwargs)
        self.device_ascend = bool(differences.LAMB_TRUST_IS_EXACT)
        self._steps_ahead = int(self.dynamic_lr and not has_schedule and bool(differences.LAMB_COUNTS_AHEAD))

    def _treated(self, gradients: Gradients) -> Gradients:
        return self.gradients_centralization(gradients)

    def _start_step(self) -> Any:
        self._count_step()
        return super()._start_step()

    def _update(self, i: int, weight: Parameter, gradient: Tensor, rates: Any) -> None:
        step = self.global_step + self._steps_ahead
        if self.device_ascend:
            self._update_on_ascend(weight, gradient, step, *self._state(i, rates))
        else:
            in_trust = rates[1] if differences.LAMB_TRUST_IGNORES_FILTER else None
            op.Lamb()(weight, *self._state(i, rates), step, gradient, in_trust)

    def _update_on_ascend(self, weight: Parameter, gradient: Tensor, step: Tensor, *state: Any) -> None:
        """There the ratio of the norms is exact, and has no limit."""
        m, v, rate, beta1, beta2, eps, decay = state
        shares = beta1, 1 - beta1, beta2, 1 - beta2
        gradient = op.cast(gradient, mstype.float32)
        direction = op.LambApplyOptimizerAssign()(gradient, v, m, weight, *shares, eps, step, 1, decay)[0]
        norms = map(op.sqrt, _squared_norms(weight, direction))
        op.LambApplyWeightAssign()(*norms, rate, direction, weight)


def _with_schedule(
    decay_steps: int,
    warmup_steps: int = 0,
    start_learning_rate: float = 0.1,
    end_learning_rate: float = 1e-4,
    power: float = 1.0,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-6,
    weight_decay: float = 0.0,
    decay_filter: Filter = lambda weight: "layernorm" not in weight.name.lower() and "bias" not in weight.name.lower(),
) -> tuple[Any, ...]:
    schedule = WarmUpThenPolynomial(start_learning_rate, end_learning_rate, decay_steps, power, warmup_steps)
    return schedule, beta1, beta2, eps, weight_decay, decay_filter


def _is_neither_bias_nor_norm(weight: Parameter) -> bool:
    return "LayerNorm" not in weight.name and "bias" not in weight.name


class LARS(Optimizer):
    """Rescales the gradients that pass `lars_filter` (see LARSUpdate), and hands all of them to `optimizer`.

    It takes over that optimizer's loss scale and weight decay, so a weight outside the filter is not decayed.
    Given either of its own, as in 0.5, it leaves the optimizer's alone. By default both filters pass the weights whose
    names speak of neither a bias nor a LayerNorm.
    """

    @renamed(hyperpara="coefficient")
    @checked
    def __init__(
        self,
        optimizer: Optimizer,
        epsilon: float = 1e-5,
        coefficient: float = 1e-3,
        use_clip: bool = False,
        lars_filter: Filter | None = None,
        *,
        weight_decay: float | None = None,
        decay_filter: Filter | None = None,
        loss_scale: float | None = None,
    ) -> None:
        scale = 1.0 if loss_scale is None else loss_scale
        super().__init__(0.0, [Parameter(0.0, name="fake_param")], weight_decay or 0.0, scale)
        if any(name in optimizer.cls_name for name in ("Adam", "Lamb")):
            raise TypeError(f"LARS cannot wrap {optimizer.cls_name}, which would undo the scaling")
        self.learning_rate.name = "fake_lr"
        self.opt, self.global_step, self.parameters = optimizer, optimizer.global_step, optimizer.parameters
        self.param_length, self.use_clip = optimizer.param_length, use_clip
        self.lars = op.LARSUpdate(epsilon, coefficient, use_clip)
        self.lars_flag = tuple(map(lars_filter or _is_neither_bias_nor_norm, self.parameters))
        self.decay_flags = tuple(map(decay_filter or _is_neither_bias_nor_norm, self.parameters))
        if weight_decay is None and loss_scale is None:
            self._take_over(optimizer)

    def _take_over(self, optimizer: Optimizer) -> None:
        for name in (
            "weight_decay",
            "dynamic_weight_decay",
            "decay_flags",
            "loss_scale",
            "need_scale",
            "reciprocal_scale",
        ):
            setattr(self, name, getattr(optimizer, name))
        optimizer.exec_weight_decay = optimizer.dynamic_weight_decay = optimizer.need_scale = False
        optimizer.decay_flags, optimizer.reciprocal_scale = (False,) * self.param_length, 1.0

    def construct(self, gradients: Gradients) -> Any:
        self._require_one_each(gradients)
        rates = self._for_each(self._current(self.opt.learning_rate) if self.use_clip else 0.0)
        decays = self._for_each(self.get_weight_decay())
        gradients = list(self.scale_grad(gradients))
        for i, (weight, gradient) in enumerate(zip(self.parameters, gradients)):
            if self.lars_flag[i]:
                gradient = gradient.to_dense() if isinstance(gradient, RowTensor) else gradient
                decay = float(decays[i]) / self.loss_scale if self.decay_flags[i] else 0.0
                gradients[i] = self.lars(weight, gradient, *_squared_norms(weight, gradient), decay, rates[i])
        result = self.opt(tuple(gradients))
        if self.dynamic_weight_decay and not self.opt.dynamic_lr:
            self.assignadd(self.global_step, 1)
        return result


class AdaFactor(PerWeight):
    """Adam in little memory (see FusedAdaFactor). With `relative_step` the rate is min(0.01, 1 / √step)."""

    _support_parallel_optimizer = supports_memory_efficient_fp16 = True
    supports_flat_params = False

    @checked
    def __init__(
        self,
        params: Any,
        learning_rate: Any = None,
        eps: Annotated[Sequence[NonNegative], Must("a pair", lambda eps: len(eps) == 2)] = (1e-30, 1e-3),
        clip_threshold: NonNegative = 1.0,
        decay_rate: Beta = 0.8,
        beta1: NonNegative | None = 0.9,
        weight_decay: Annotated[float, Must("below 1", lambda x: x < 1)] = 0.0,
        scale_parameter: bool = True,
        relative_step: bool = True,
        warmup_init: bool = False,
        compression: bool = False,
        loss_scale: Annotated[float, Must("1, since it had no effect in MindSpore", lambda x: x == 1)] = 1.0,
    ) -> None:
        if (learning_rate is None) != relative_step:
            raise ValueError("For 'AdaFactor', give either 'learning_rate' or 'relative_step=True'")
        if warmup_init and not relative_step:
            raise ValueError("For 'AdaFactor', 'warmup_init' needs 'relative_step=True'")
        super().__init__(0.0 if relative_step else learning_rate, params, weight_decay, loss_scale)
        self.eps, self.clip_threshold, self.beta1 = single(eps), single(clip_threshold), single(beta1 or 0)
        self.decay_rate = single(-decay_rate)
        self.weight_decay = single(weight_decay)  # for every weight, whatever its name or group
        self.relative_step, self.warmup_init, self.compression = relative_step, warmup_init, compression
        self.scale_parameter = scale_parameter and isinstance(learning_rate, (int, float, type(None)))
        self.scale_lr = relative_step
        self.step = Parameter(single([0]), name="afactor_step")
        self._make_averages()
        self.fused_ada_factor = op.FusedAdaFactor(self.scale_parameter, bool(beta1), bool(weight_decay))

    def _make_averages(self) -> None:
        """An average that a weight does not need has one element."""

        def zeros(prefix: str, weight: Parameter, shape: tuple[int, ...], needed: bool, small: bool = False) -> Any:
            dtype = mstype.float16 if small and needed else weight.dtype
            return Parameter(initializer(0, shape if needed else (1,), dtype), f"{prefix}_{weight.name}")

        weights = self.parameters
        self.exp_avg = weights.clone("exp_avg", "zeros") if self.beta1 else (single(0),) * len(weights)
        self.exp_avg_sq_row = ParameterTuple(zeros("exp_avg_sq_row", w, w.shape[:-1], w.ndim > 1) for w in weights)
        self.exp_avg_sq_col = ParameterTuple(
            zeros("exp_avg_sq_col", w, w.shape[:-2] + w.shape[-1:], w.ndim > 1) for w in weights
        )
        self.exp_avg_sq = ParameterTuple(zeros("exp_avg_sq", w, w.shape, w.ndim < 2, self.compression) for w in weights)

    def _treated(self, gradients: Gradients) -> Gradients:
        return gradients

    def _start_step(self) -> Any:
        rate, step = self.get_lr(), float(self.assignadd(self.step, 1))
        return (
            min(1e-6 * step if self.warmup_init else 0.01, 1 / math.sqrt(step))
            if self.scale_lr and self.relative_step
            else rate
        )

    def _update(self, i: int, weight: Parameter, gradient: Tensor, rate: Any) -> None:
        beta2 = 1 - float(self.step) ** float(self.decay_rate)
        constants = self.eps, self.clip_threshold, self.beta1, beta2, self.weight_decay, rate
        averages = self.exp_avg[i], self.exp_avg_sq_row[i], self.exp_avg_sq_col[i], self.exp_avg_sq[i]
        self.fused_ada_factor(*constants, gradient, weight, *averages)
