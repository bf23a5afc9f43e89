"""Gradient descent with a velocity."""

from typing import Any

from ...core.checks import NonNegative, checked
from ...core.parameter import Parameter
from ...core.registry import op
from .optimizer import Gradients, Optimizer

__all__ = ["Momentum"]


class Momentum(Optimizer):
    """v ← momentum · v + g;  w ← w - rate · v."""

    @checked
    def __init__(
        self,
        params: Any,
        learning_rate: Any,
        momentum: NonNegative,
        weight_decay: float = 0.0,
        loss_scale: float = 1.0,
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.momentum = Parameter(float(momentum), name="momentum")
        self.params, self.use_nesterov = self.parameters, use_nesterov
        self.moments = self.parameters.clone("moments", "zeros")
        self.opt = op.ApplyMomentum(use_nesterov)

    def construct(self, gradients: Gradients) -> tuple[bool, ...]:
        gradients, rates = self.prepared(gradients), self.for_each_parameter(self.get_lr())
        for weight, moment, rate, gradient in zip(self.parameters, self.moments, rates, gradients):
            self.opt(weight, moment, rate, gradient, self.momentum)
        return (True,) * self.param_length
