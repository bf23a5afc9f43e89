"""Gradient descent with a velocity, an average, or a step size for each element."""

from typing import Annotated, Any

from ...core.checks import Must, NonNegative, checked
from ...core.registry import op
from ...core.settings import log
from ...core.tensor import Tensor
from ...core.weights.parameter import Parameter, ParameterTuple
from ._rule import Filter, PerWeight, single
from .optimizer import Gradients

__all__ = ["ASGD", "SGD", "Momentum", "Rprop"]


class Momentum(PerWeight):
    """v ← momentum · v + g;  w ← w - rate · v."""

    @checked
    def __init__(
        self,
        params: Any,
        learning_rate: Any,
        momentum: NonNegative,
        weight_decay: Any = 0.0,
        loss_scale: float = 1.0,
        use_nesterov: bool = False,
        *,
        decay_filter: Filter | None = None,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self._filter_decay(decay_filter)
        self.momentum = Parameter(float(momentum), name="momentum")
        self.params, self.use_nesterov = self.parameters, use_nesterov
        self.moments = self.parameters.clone("moments", "zeros")
        self.opt = op.ApplyMomentum(use_nesterov)

    def _update(self, i: int, weight: Parameter, gradient: Tensor, rate: Any) -> None:
        self.opt(weight, self.moments[i], rate, gradient, self.momentum)


class SGD(PerWeight):
    """v ← momentum · v + (1 - dampening) · g, or g at the first step;  w ← w - rate · v.

    `weight_decay` applies to every weight, whatever its name or its group says.
    """

    @checked
    def __init__(
        self,
        params: Any,
        learning_rate: Any = 0.1,
        momentum: NonNegative = 0.0,
        dampening: NonNegative = 0.0,
        weight_decay: NonNegative = 0.0,
        nesterov: bool = False,
        loss_scale: float = 1.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        if nesterov and (dampening or not momentum):
            raise ValueError("For 'SGD', 'nesterov' needs a 'momentum' above 0 and no 'dampening'")
        shared = float(self.weight_decay_tensor)
        if self.dynamic_weight_decay or any(float(own) != shared for own in self.group_weight_decay):
            log.warning("as in MindSpore, SGD decays every weight by %s, and not by its group's value", weight_decay)
        self.dampening, self.nesterov = dampening, nesterov
        self.opt = op.SGD(dampening, weight_decay, nesterov)
        self.momentum = Parameter(float(momentum), name="momentum")
        self.accum = self.parameters.clone("accum", "zeros")
        self.stat = self.parameters.clone("stat", "ones")

    def _treated(self, gradients: Gradients) -> Gradients:
        return self.scale_grad(self.gradients_centralization(gradients))

    def _update(self, i: int, weight: Parameter, gradient: Tensor, rate: Any) -> None:
        self.opt(weight, gradient, rate, self.accum[i], self.momentum, self.stat[i])


class ASGD(PerWeight):
    """w ← w · (1 - lambd · η) - η · g, with η = rate / (1 + lambd · rate · step)^alpha. `ax` averages w from t0."""

    _reads_step = True

    @checked
    def __init__(
        self,
        params: Any,
        learning_rate: Any = 0.1,
        lambd: float = 1e-4,
        alpha: float = 0.75,
        t0: float = 1e6,
        weight_decay: Any = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay)
        self.lambd, self.alpha, self.t0 = lambd, alpha, single([t0])
        self.mu = ParameterTuple(Parameter(1.0, f"mu_{weight.name}") for weight in self.parameters)
        self.eta = ParameterTuple(Parameter(0.0, f"eta_{weight.name}") for weight in self.parameters)
        self.ax = self.parameters.clone("ax_", "zeros")

    def _start_step(self) -> Any:
        self._count_step()
        return self.get_lr()

    def _update(self, i: int, weight: Parameter, gradient: Tensor, rate: Any) -> None:
        step, rate = int(self.global_step), float(rate)
        eta = rate if step == 1 else float(self.eta[i])
        op.assign(weight, weight * (1 - self.lambd * eta) - eta * gradient)
        mu = float(self.mu[i])
        op.assign(self.ax[i], weight if mu == 1 else self.ax[i] + (weight - self.ax[i]) * mu)
        op.assign(self.eta[i], rate / (1 + self.lambd * rate * step) ** self.alpha)
        op.assign(self.mu[i], 1 / max(1, step - float(self.t0)))


class Rprop(PerWeight):
    """Each element moves by its own step, which grows while its gradient keeps its sign, and shrinks when it turns."""

    _reads_step = True

    @checked
    def __init__(
        self,
        params: Any,
        learning_rate: Any = 0.1,
        etas: Annotated[tuple[float, float], Must("(below 1, above 1)", lambda e: 0 < e[0] < 1 < e[1])] = (0.5, 1.2),
        step_sizes: Annotated[tuple[float, float], Must("in order", lambda s: s[0] <= s[1])] = (1e-6, 50.0),
        weight_decay: Any = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay)
        self.etaminus, self.etaplus = etas
        self.step_size_min, self.step_size_max = step_sizes
        self.prev = self.parameters.clone("prev", "zeros")
        self.step_size = self.parameters.clone("step_size", "zeros")

    def _start_step(self) -> Any:
        self._count_step()
        return self.get_lr()

    def _update(self, i: int, weight: Parameter, gradient: Tensor, rate: Any) -> None:
        agreement = op.sign(gradient) * op.sign(self.prev[i])
        kept, turned = op.maximum(agreement, 0), op.maximum(-agreement, 0)
        size = float(rate) if int(self.global_step) == 1 else self.step_size[i]
        size = size * (1 + kept * (self.etaplus - 1) + turned * (self.etaminus - 1))
        op.assign(self.step_size[i], op.minimum(op.maximum(size, self.step_size_min), self.step_size_max))
        op.assign(self.prev[i], gradient * (1 - turned))  # an element that has turned rests for a step
        op.assign_sub(weight, op.sign(self.prev[i]) * self.step_size[i])
