"""Policies for the loss scale: managers, which a Model is given, and scalers, for a training loop of one's own."""

from __future__ import annotations

import abc
from typing import Annotated, Any

from ..core.checks import Must, Positive, PositiveInt, checked
from ..core.registry import op
from ..core.tensor import Tensor, map_tensors
from ..core.tensor import dtype as mstype
from ..core.weights.parameter import Parameter

__all__ = ["DynamicLossScaleManager", "FixedLossScaleManager", "LossScaleManager"]

Scale = Annotated[float, Must("1 or more", lambda x: x >= 1)]


class LossScaleManager:
    """A subclass gives the scale, and may give a cell that updates it within the training step."""

    def get_loss_scale(self) -> Any:
        """The present scale."""

    def update_loss_scale(self, overflow: bool) -> None:
        """Told after each step whether it overflowed."""

    def get_update_cell(self) -> Any:
        """The cell for TrainOneStepWithLossScaleCell, or None for a step that never looks for overflow."""


class FixedLossScaleManager(LossScaleManager):
    """Without `drop_overflow_update` the step does not divide the scale out: the optimizer needs it as `loss_scale`."""

    @checked
    def __init__(self, loss_scale: Scale = 128.0, drop_overflow_update: Any = True) -> None:
        self._loss_scale, self._drop_overflow_update = loss_scale, drop_overflow_update

    def get_loss_scale(self) -> float:
        return self._loss_scale

    def get_drop_overflow_update(self) -> bool:
        return self._drop_overflow_update

    def get_update_cell(self) -> Any:
        from ..nn.wrappers.loss_scale import FixedLossScaleUpdateCell

        return FixedLossScaleUpdateCell(self._loss_scale) if self._drop_overflow_update else None


class DynamicLossScaleManager(LossScaleManager):
    """An overflow divides the scale by `scale_factor`, down to 1. `scale_window` good steps in a row multiply it."""

    bad_step_max = 1000

    @checked
    def __init__(
        self, init_loss_scale: Scale = 2**24, scale_factor: Positive = 2, scale_window: PositiveInt = 2000
    ) -> None:
        self.loss_scale, self.scale_factor, self.scale_window = init_loss_scale, scale_factor, scale_window
        self.increase_ratio, self.decrease_ratio = scale_factor, 1 / scale_factor
        self.cur_iter, self.last_overflow_iter, self.bad_step = 1, 0, 0

    def get_loss_scale(self) -> float:
        return self.loss_scale

    def update_loss_scale(self, overflow: bool) -> None:
        self.bad_step = self.bad_step + 1 if overflow else 0
        if self.bad_step > self.bad_step_max:
            raise RuntimeError(f"the gradients have overflowed for {self.bad_step} steps in a row, at any loss scale")
        if overflow:
            self.loss_scale, self.last_overflow_iter = max(self.loss_scale * self.decrease_ratio, 1), self.cur_iter
        elif (self.cur_iter - self.last_overflow_iter) % self.scale_window == 0:
            self.loss_scale *= self.increase_ratio
        self.cur_iter += 1

    def get_drop_overflow_update(self) -> bool:
        return True

    def get_update_cell(self) -> Any:
        from ..nn.wrappers.loss_scale import DynamicLossScaleUpdateCell

        return DynamicLossScaleUpdateCell(self.loss_scale, self.scale_factor, self.scale_window)


class LossScaler(abc.ABC):
    """Scales a loss, unscales its gradients, and is then told whether they were finite."""

    @abc.abstractmethod
    def scale(self, inputs: Any) -> Any: ...

    @abc.abstractmethod
    def unscale(self, inputs: Any) -> Any: ...

    @abc.abstractmethod
    def adjust(self, grads_finite: Any) -> bool: ...


class StaticLossScaler(LossScaler):
    """Its scale never changes."""

    @checked
    def __init__(self, scale_value: Scale) -> None:
        self.scale_value = Parameter(Tensor(scale_value, mstype.float32), name="scale_value")

    def scale(self, inputs: Any) -> Any:
        return map_tensors(lambda x: x * op.cast(self.scale_value, x.dtype), inputs)

    def unscale(self, inputs: Any) -> Any:
        return map_tensors(lambda x: x * op.cast(1 / self.scale_value, x.dtype), inputs)

    def adjust(self, grads_finite: Any) -> bool:
        return False


class DynamicLossScaler(StaticLossScaler):
    """Its scale follows the rule of DynamicLossScaleManager, but stops short of infinity."""

    @checked
    def __init__(self, scale_value: float, scale_factor: PositiveInt, scale_window: PositiveInt) -> None:
        super().__init__(scale_value)
        self.scale_factor, self.scale_window = scale_factor, scale_window
        self.counter = Parameter(0, name="counter")

    def adjust(self, grads_finite: Any) -> bool:
        good_steps = int(self.counter) + 1 if grads_finite else 0
        if not grads_finite:
            op.assign(self.scale_value, op.maximum(self.scale_value / self.scale_factor, 1))
        elif good_steps == self.scale_window and op.isfinite(larger := self.scale_value * self.scale_factor):
            op.assign(self.scale_value, larger)
        op.assign(self.counter, good_steps % self.scale_window)
        return True
