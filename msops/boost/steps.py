"""Training steps that freeze layers, or add up the gradients of several batches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..communication.management import device_count
from ..core.checks import PositiveInt, checked
from ..core.registry import op
from ..core.tensor import Tensor
from ..core.tensor import dtype as mstype
from ..core.weights.parameter import Parameter
from ..nn.cell import Cell
from ..nn.wrappers.loss_scale import TrainOneStepWithLossScaleCell
from ..nn.wrappers.steps import TrainOneStepCell
from .freezing import FreezeOpt
from .levels import AutoBoost

__all__ = ["BoostTrainOneStepCell", "BoostTrainOneStepWithLossScaleCell", "GradientAccumulation", "freeze_cell"]


def _accumulate(gradients: Sequence[Tensor], means: Any, count: Parameter, steps: int, optimizer: Any) -> None:
    for mean, gradient in zip(means, gradients):
        op.assign_add(mean, gradient / steps)
    op.assign(count, (count + 1) % steps)
    if not count:
        optimizer(means)
        for mean in means:
            op.assign(mean, op.zeros_like(mean))


def _counter(name: str) -> Parameter:
    return Parameter(Tensor(0, mstype.int32), name)


class GradientAccumulation(Cell):
    """Takes a loss and its gradients, and gives the loss. Each `max_accumulation_step` calls, their mean is applied."""

    @checked
    def __init__(self, max_accumulation_step: PositiveInt, optimizer: Any) -> None:
        super().__init__()
        self._max_accumulation_step, self.optimizer = max_accumulation_step, optimizer
        self.weights = optimizer.parameters
        self._grad_accumulation = self.weights.clone("grad_accumulation", "zeros")
        self._accumulation_step = _counter("accumulation_step")

    def construct(self, loss: Tensor, grads: Sequence[Tensor]) -> Tensor:
        _accumulate(
            grads, self._grad_accumulation, self._accumulation_step, self._max_accumulation_step, self.optimizer
        )
        return loss


class _Accumulating(TrainOneStepCell):
    def start_accumulating(self, steps: int) -> None:
        self.max_accumulation_step, self.use_grad_accumulation = max(steps, 1), steps > 1
        self.accumulation_step = _counter("accumulation_step")
        if self.use_grad_accumulation:
            self.grad_accumulation = self.weights.clone("grad_accumulation", "zeros")

    def _apply_gradients(self, gradients: Sequence[Tensor]) -> None:
        if self.use_grad_accumulation:
            steps = self.max_accumulation_step
            _accumulate(gradients, self.grad_accumulation, self.accumulation_step, steps, self.optimizer)
        else:
            self.optimizer(gradients)

    def start_boosting(self) -> None:
        self.auto_boost = AutoBoost()
        self.auto_boost.require_supported()
        servers = device_count() // 8
        if getattr(self.optimizer, "adasum", False) and self.reducer_flag and servers > 1 and servers.bit_count() == 1:
            raise NotImplementedError("on this many ranks boost_level='O2' used AdaSum, which msops lacks; use 'O1'")
        is_on = self.auto_boost.boost_config["grad_accumulation"]
        self.start_accumulating(self.auto_boost.grad_accumulation_step if is_on else 1)


def freeze_cell(
    reducer_flag: bool,  # noqa: ARG001  (each step takes this, `mean` and `degree` from the context, as callers do)
    network: Cell,
    optimizer: FreezeOpt,
    sens: Any,
    grad: Any,
    use_grad_accumulation: bool,
    mean: bool | None = None,  # noqa: ARG001
    degree: int | None = None,  # noqa: ARG001
    max_accumulation_step: int = 1,
) -> tuple[Cell, ...]:
    """A training step for each optimizer of a FreezeOpt."""
    steps = tuple(_Accumulating(network, one, sens) for one in optimizer.opts)
    for step in steps:
        step.grad = grad
        step.start_accumulating(max_accumulation_step if use_grad_accumulation else 1)
    return steps


class BoostTrainOneStepCell(_Accumulating):
    """A training step that follows a FreezeOpt's strategy, and accumulates gradients if AutoBoost says so."""

    def __init__(self, network: Cell, optimizer: Any, sens: Any = 1.0) -> None:
        super().__init__(network, optimizer, sens)
        self.start_boosting()
        self.step, self.freeze = _counter("step"), isinstance(optimizer, FreezeOpt)
        if self.freeze:
            accumulation = self.use_grad_accumulation, None, None, self.max_accumulation_step
            self.freeze_nets = freeze_cell(self.reducer_flag, network, optimizer, sens, self.grad, *accumulation)

    def construct(self, *inputs: Any) -> Any:
        if not self.freeze:
            return super().construct(*inputs)
        strategy = self.optimizer.train_strategy
        picks = range(len(self.freeze_nets)) if strategy is None else strategy
        loss = self.freeze_nets[int(picks[int(self.step)])](*inputs)
        op.assign(self.step, (self.step + 1) % len(picks))
        return loss


class BoostTrainOneStepWithLossScaleCell(TrainOneStepWithLossScaleCell, _Accumulating):
    """TrainOneStepWithLossScaleCell, which accumulates the gradients that did not overflow if AutoBoost says so."""

    def __init__(self, network: Cell, optimizer: Any, scale_sense: Any) -> None:
        if isinstance(optimizer, FreezeOpt):
            raise NotImplementedError("as in MindSpore, 'grad_freeze' does not go with a loss scale that skips steps")
        super().__init__(network, optimizer, scale_sense)
        self.start_boosting()
