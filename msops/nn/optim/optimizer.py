"""What all optimizers share: parameter groups, learning rates, weight decay and loss scale."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ...core import dtype as mstype
from ...core.checks import NonNegative, Positive, checked, describe, requirement
from ...core.parameter import Parameter, ParameterTuple
from ...core.registry import op
from ...core.sparse import RowTensor
from ...core.state import changed
from ...core.tensor import Tensor
from ...ops.composite.maps import HyperMap, Map
from ..cell import Cell
from ..layers.containers import CellList

__all__ = ["Optimizer"]

Gradients = Sequence[Any]
_GROUP_KEYS = {"params", "lr", "weight_decay", "order_params", "grad_centralization"}


class Optimizer(Cell):
    """Called with a gradient for each of `parameters`, it updates them.

    `parameters` may instead be groups: dicts with "params", and their own "lr", "weight_decay" or
    "grad_centralization". A learning rate is a number, a value for each step, or a cell that is given the step.
    """

    updates_weights = True

    @checked
    def __init__(
        self, learning_rate: Any, parameters: Any, weight_decay: NonNegative = 0.0, loss_scale: Positive = 1.0
    ) -> None:
        super().__init__(auto_prefix=False)
        given = _listed(parameters)
        self.is_group = isinstance(given[0], dict)
        settings = _settings_by_parameter(given) if self.is_group else dict.fromkeys(given, {})
        self.is_group_lr = any("lr" in own for own in settings.values())
        self.loss_scale, self.reciprocal_scale = float(loss_scale), Tensor(1 / loss_scale, mstype.float32)
        self.global_step = Parameter(Tensor([0], mstype.int32), name="global_step")
        self._set_rates(
            [own.get("lr", learning_rate) for own in settings.values()] if self.is_group_lr else [learning_rate]
        )
        self.parameters, self.param_length = ParameterTuple(settings), len(settings)

        # Decay is added before the loss scale is divided out, so it is scaled too.
        decays = tuple(own.get("weight_decay", weight_decay) * self.loss_scale for own in settings.values())
        self.weight_decay: Any = decays if self.is_group else decays[0]
        self.decay_flags = tuple(
            decay > 0 if self.is_group else "beta" not in weight.name and "gamma" not in weight.name
            for weight, decay in zip(self.parameters, decays)
        )
        self.grad_centralization_flags = tuple(own.get("grad_centralization", False) for own in settings.values())
        self.hyper_map, self.map_ = HyperMap(), Map()

    def _set_rates(self, rates: list[Any]) -> None:
        rates = [_normal_rate(rate) for rate in rates]
        self.dynamic_lr = any(isinstance(rate, Cell) or rate.ndim for rate in rates)
        names = [f"learning_rate_group_{i}" for i in range(len(rates))] if self.is_group_lr else ["learning_rate"]
        rates = [rate if isinstance(rate, Cell) else Parameter(rate, name) for rate, name in zip(rates, names)]
        if self.dynamic_lr:
            rates = [rate if isinstance(rate, Cell) else _StoredRate(rate) for rate in rates]
        grouped = (
            (CellList(rates, auto_prefix=False) if self.dynamic_lr else ParameterTuple(rates))
            if self.is_group_lr
            else None
        )
        self.learning_rate: Any = rates[0] if grouped is None else grouped

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with changed(tape=None):
            return super().__call__(*args, **kwargs)

    def get_lr(self) -> Any:
        """This step's rate, or with group rates one for each parameter. The call counts the step."""
        rate = self.learning_rate
        if self.dynamic_lr:
            step = self.global_step.snapshot()
            rate = tuple(schedule(step) for schedule in rate) if self.is_group_lr else rate(step)
        op.assign_add(self.global_step, 1)
        return rate

    def for_each_parameter(self, setting: Any) -> Sequence[Any]:
        """A rate or a decay that may be shared, as one value for each parameter."""
        return setting if isinstance(setting, tuple) else (setting,) * self.param_length

    def decay_weight(self, gradients: Gradients) -> Gradients:
        def decayed(gradient: Any, weight: Parameter, decay: float, applies: bool) -> Any:
            if not (applies and decay):
                return gradient
            if isinstance(gradient, RowTensor):
                rows = op.gather(weight, gradient.indices, 0)
                return RowTensor(gradient.indices, gradient.values + rows * decay, gradient.dense_shape)
            return gradient + weight * decay

        return self.map_(
            decayed, gradients, self.parameters, self.for_each_parameter(self.weight_decay), self.decay_flags
        )

    def gradients_centralization(self, gradients: Gradients) -> Gradients:
        def centred(gradient: Any, applies: bool) -> Any:
            if not applies or len(gradient.shape) < 2:
                return gradient
            return _on_values(gradient, lambda g: g - g.mean(tuple(range(1, g.ndim)), keep_dims=True))

        return self.map_(centred, gradients, self.grad_centralization_flags)

    def scale_grad(self, gradients: Gradients) -> Gradients:
        if self.loss_scale == 1:
            return gradients
        return tuple(_on_values(gradient, lambda g: g * (1 / self.loss_scale)) for gradient in gradients)

    def prepared(self, gradients: Gradients) -> Gradients:
        """The gradients after the three treatments that most rules share."""
        if not isinstance(gradients, (tuple, list)) or len(gradients) != self.param_length:
            raise ValueError(f"{self.cls_name} needs {self.param_length} gradients, but got {describe(gradients)}")
        return self.scale_grad(self.gradients_centralization(self.decay_weight(gradients)))


class _StoredRate(Cell):
    """A parameter that holds a rate for each step, or one rate for all."""

    def __init__(self, rates: Parameter) -> None:
        super().__init__(auto_prefix=False)
        self.learning_rate = rates

    def construct(self, global_step: Tensor) -> Tensor:
        return op.gather(self.learning_rate, global_step, 0) if self.learning_rate.ndim else self.learning_rate


def _on_values(gradient: Any, function: Any) -> Any:
    if isinstance(gradient, RowTensor):
        return RowTensor(gradient.indices, function(gradient.values), gradient.dense_shape)
    return function(gradient)


def _listed(parameters: Any) -> list[Any]:
    if parameters is not None and (isinstance(parameters, Tensor) or not isinstance(parameters, Iterable)):
        raise TypeError(f"an optimizer needs a list of parameters, but got {describe(parameters)}")
    if not (items := list(parameters or ())):
        raise ValueError("an optimizer needs at least one parameter")
    if not any(all(isinstance(item, kind) for item in items) for kind in (Parameter, dict)):
        raise TypeError(f"an optimizer needs all Parameters or all groups, but got {describe(items)}")
    return items


def _settings_by_parameter(groups: list[dict[str, Any]]) -> dict[Parameter, dict[str, Any]]:
    settings: dict[Parameter, dict[str, Any]] = {}
    order = None
    for group in groups:
        if unknown := group.keys() - _GROUP_KEYS:
            raise KeyError(f"a parameter group takes {sorted(_GROUP_KEYS)}, but has {sorted(unknown)}")
        if "order_params" in group:
            if len(group) > 1:
                raise ValueError("'order_params' must be alone in its group")
            order = _listed(group["order_params"])
            continue
        requirement(NonNegative).enforce("weight_decay", group.get("weight_decay", 0.0))
        requirement(bool).enforce("grad_centralization", group.get("grad_centralization", False))
        for parameter in ParameterTuple(_listed(group["params"])):
            if parameter in settings:
                raise RuntimeError(f"{parameter.name} is in more than one group")
            settings[parameter] = group
    if order is not None and {*order} != {*settings}:
        raise ValueError("'order_params' must list exactly the parameters of the groups")
    return {parameter: settings[parameter] for parameter in order or settings}


def _normal_rate(rate: Any) -> Tensor | Cell:
    if isinstance(rate, Tensor) and rate.ndim > 1:
        raise ValueError(f"a tensor of learning rates must have rank 0 or 1, but has shape {rate.shape}")
    if isinstance(rate, (Tensor, Cell)):
        return rate
    if isinstance(rate, Iterable) and not isinstance(rate, str):
        return Tensor(np.array(list(rate), np.float32))
    return Tensor(requirement(NonNegative).enforce("learning_rate", rate), mstype.float32)
