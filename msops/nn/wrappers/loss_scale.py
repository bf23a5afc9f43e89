"""A training step whose loss is scaled up, so that small float16 gradients survive. An overflow skips the step."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...core.checks import Positive, PositiveInt, checked, renamed
from ...core.registry import op
from ...core.settings import differences
from ...core.settings.context import ParallelMode
from ...core.sparse.rows import RowTensor
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.parameter import Parameter
from ..cell import Cell
from ..optim.optimizer import on_values
from .steps import TrainOneStepCell

__all__ = ["DynamicLossScaleUpdateCell", "FixedLossScaleUpdateCell", "TrainOneStepWithLossScaleCell"]


class _ScaleUpdate(Cell):
    def __init__(self, loss_scale_value: float) -> None:
        super().__init__()
        self.loss_scale_value = loss_scale_value

    def get_loss_scale(self) -> float:
        """The scale to start with."""
        return self.loss_scale_value


class FixedLossScaleUpdateCell(_ScaleUpdate):
    """Called with the scale and whether the step overflowed, it leaves the first alone and returns the second."""

    def construct(self, loss_scale: Parameter, overflow: Tensor) -> Tensor:
        return overflow


class DynamicLossScaleUpdateCell(_ScaleUpdate):
    """An overflow divides the scale by `scale_factor`, down to 1. `scale_window` good steps in a row multiply it."""

    @checked
    def __init__(self, loss_scale_value: Any, scale_factor: Positive, scale_window: PositiveInt) -> None:
        super().__init__(loss_scale_value)
        self.scale_factor, self.scale_window = Tensor(scale_factor, mstype.float32), Tensor(scale_window, mstype.int32)
        self.minimum_loss_scale = Tensor(1, mstype.float32)
        self.cur_iter = Parameter(1, name="current_iterator_step")
        self.last_overflow_iter = Parameter(0, name="last_overflow_iterator_step")

    def construct(self, loss_scale: Parameter, overflow: Tensor) -> Tensor:
        if overflow or self.cur_iter - self.last_overflow_iter >= self.scale_window:
            lower = op.maximum(loss_scale / self.scale_factor, self.minimum_loss_scale)
            op.assign(loss_scale, lower if overflow else loss_scale * self.scale_factor)
            op.assign(self.last_overflow_iter, self.cur_iter)
        op.assign_add(self.cur_iter, 1)
        return overflow


def _grad_scale(scale: Tensor, gradient: Any) -> Any:
    return on_values(gradient, lambda g: g * op.cast(1 / scale, g.dtype).reshape(()))


def _grad_overflow(gradient: Any) -> Tensor:
    return op.FloatStatus()(gradient.values if isinstance(gradient, RowTensor) else gradient)


class TrainOneStepWithLossScaleCell(TrainOneStepCell):
    """Returns the loss, whether the gradients overflowed, and the scale as it is after the step.

    `scale_sense` is a fixed scale, or a cell that updates it. Without one, the scale is the call's last input.
    """

    @renamed(scale_update_cell="scale_sense")
    @checked
    def __init__(self, network: Any, optimizer: Any, scale_sense: Cell | Tensor | None = None) -> None:
        super().__init__(network, optimizer, sens=None)
        self.base, self.reduce_sum, self.less_equal = Tensor(1, mstype.float32), op.ReduceSum(), op.LessEqual()
        self.is_distributed = self.parallel_mode != ParallelMode.STAND_ALONE
        self.allreduce = op.AllReduce() if self.is_distributed else None
        self.gpu_target = bool(differences.SCALED_STEPS_READ_GRADIENTS)
        self.loss_scaling_manager = scale_sense if isinstance(scale_sense, Cell) else None
        scale = Tensor(scale_sense.get_loss_scale(), mstype.float32) if isinstance(scale_sense, Cell) else scale_sense
        if scale is not None and scale.shape not in ((), (1,)):
            raise ValueError(f"'scale_sense' must have shape () or (1,), but has {scale.shape}")
        name = "loss_scale" if differences.SCALE_IS_NAMED_LOSS_SCALE else "scale_sense"
        self.scale_sense: Any = None if scale is None else Parameter(scale, name)

    def construct(self, *inputs: Any) -> tuple[Tensor, ...]:
        inputs, scale = (inputs[:-1], inputs[-1]) if self.scale_sense is None else (inputs, self.scale_sense)
        loss = self._loss_at(inputs)
        status, scale = self.start_overflow_check(loss, scale)
        sens = op.ones_like(loss) * op.cast(scale, loss.dtype).reshape(())
        gradients = self.grad(self.network, self.weights)(*inputs, sens)
        gradients = self.grad_reducer(tuple(_grad_scale(scale, gradient) for gradient in gradients))
        overflow = self.get_overflow_status(status, gradients)
        if not self.process_loss_scale(overflow):
            self._apply_gradients(gradients)
        return loss, overflow, scale.snapshot()

    @checked
    def set_sense_scale(self, sens: Tensor) -> None:
        if self.scale_sense is None:
            raise TypeError("this step has no scale to set, since it takes one as its last input")
        self.scale_sense.set_data(sens)

    def start_overflow_check(self, pre_cond: Any, compute_input: Any) -> tuple[Any, Any]:
        """Lower the overflow flag. Gives the status for `get_overflow_status`, and `compute_input` as it is."""
        if self.gpu_target:
            return False, compute_input
        status = op.NPUAllocFloatStatus()()
        op.NPUClearFloatStatus()(status)
        return status, compute_input

    def get_overflow_status(self, status: Any, compute_output: Sequence[Any]) -> Tensor:
        """Whether anything overflowed on any rank: on a GPU among `compute_output`, and elsewhere since the start."""
        if self.gpu_target:
            status = op.Concat()(self.hyper_map(_grad_overflow, tuple(compute_output)))
        else:
            op.NPUGetFloatStatus()(status)
        count = self.reduce_sum(status)
        return self.less_equal(self.base, self.allreduce(count) if self.allreduce else count)

    def process_loss_scale(self, overflow: Tensor) -> Tensor:
        """Update the scale. Gives whether to skip the step."""
        manager = self.loss_scaling_manager
        return overflow if manager is None else manager(self.scale_sense, overflow)
