"""A network with its loss, its gradients, or a whole step of training."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ...communication.management import device_count
from ...core.checks import checked, describe
from ...core.registry import op
from ...core.settings import context
from ...core.settings.context import ParallelMode
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.parameter import Parameter, ParameterTuple
from ...ops.composite.gradients import GradOperation
from ...ops.composite.maps import HyperMap
from ...ops.functional.language import mixed_precision_cast
from ..cell import Cell
from .parallel import DistributedGradReducer

__all__ = [
    "ForwardValueAndGrad",
    "ParameterUpdate",
    "TrainOneStepCell",
    "WithEvalCell",
    "WithGradCell",
    "WithLossCell",
]


class _WithLoss(Cell):
    def __init__(self, backbone: Cell, loss_fn: Cell) -> None:
        super().__init__(auto_prefix=False)
        self._backbone, self._loss_fn = backbone, loss_fn

    def construct(self, data: Tensor, label: Tensor) -> Tensor:
        return self._loss_fn(self._backbone(data), label)

    @property
    def backbone_network(self) -> Cell:
        return self._backbone


class WithLossCell(_WithLoss):
    """loss_fn(backbone(data), label)."""


class WithEvalCell(Cell):
    """Gives what metrics read: the loss, the network's output and the label."""

    @checked
    def __init__(self, network: Any, loss_fn: Any, add_cast_fp32: bool = False) -> None:
        super().__init__(auto_prefix=False)
        self._network, self._loss_fn, self.add_cast_fp32 = network, loss_fn, add_cast_fp32

    def construct(self, data: Tensor, label: Tensor) -> tuple[Any, ...]:
        outputs = self._network(data)
        if self.add_cast_fp32:
            outputs, label = mixed_precision_cast(mstype.float32, (outputs, label))
        return self._loss_fn(outputs, label), outputs, label


class WithGradCell(Cell):
    """Gives the gradients of the network's trainable weights. It puts the network in training mode."""

    def __init__(self, network: Cell, loss_fn: Cell | None = None, sens: Any = None) -> None:
        super().__init__(auto_prefix=False)
        self.network, self.loss_fn, self.sens = network, loss_fn, sens
        self.weights = ParameterTuple(network.trainable_params())
        self.grad = GradOperation(get_by_list=True, sens_param=sens is not None)
        self.network_with_loss = network if loss_fn is None else WithLossCell(network, loss_fn)
        self.network_with_loss.set_train()

    def construct(self, *inputs: Any) -> Any:
        sens = () if self.sens is None else (self.sens,)
        return self.grad(self.network_with_loss, self.weights)(*inputs, *sens)


class ForwardValueAndGrad(Cell):
    """Gives the network's output, and the gradients that GradOperation would."""

    @checked
    def __init__(
        self,
        network: Callable[..., Any],
        weights: Any = None,
        get_all: bool = False,
        get_by_list: bool = False,
        sens_param: bool = False,
    ) -> None:
        super().__init__(auto_prefix=False)
        if get_by_list and not isinstance(weights, (tuple, list)):
            raise TypeError(f"'get_by_list' needs a ParameterTuple as 'weights', but got {describe(weights)}")
        if isinstance(network, Cell):
            network.set_grad()
        self.network, self.weights = network, weights
        self.get_all, self.get_by_list, self.sens_param = get_all, get_by_list, sens_param
        self.grad = GradOperation(get_all=get_all, get_by_list=get_by_list, sens_param=sens_param)

    def construct(self, *inputs: Any) -> tuple[Any, Any]:
        output = self.network(*inputs[:-1] if self.sens_param else inputs)
        gradient = self.grad(self.network, self.weights) if self.get_by_list else self.grad(self.network)
        return output, gradient(*inputs)


def _as_they_are(gradients: Sequence[Any]) -> Sequence[Any]:
    return gradients


class TrainOneStepCell(Cell):
    """Computes the loss, its gradients times `sens`, and the update. Returns the loss from before the update.

    In data parallel mode, `grad_reducer` adds up the gradients of all ranks.
    """

    def __init__(self, network: Cell, optimizer: Any, sens: Any = 1.0) -> None:
        super().__init__(auto_prefix=False)
        network.set_grad()
        self.network, self.optimizer, self.sens = network, optimizer, sens
        self.weights = optimizer.parameters
        self.grad, self.hyper_map = GradOperation(get_by_list=True, sens_param=True), HyperMap()
        self.parallel_mode = context.get_auto_parallel_context("parallel_mode")
        self.reducer_flag = self.parallel_mode in (ParallelMode.DATA_PARALLEL, ParallelMode.HYBRID_PARALLEL)
        self.grad_reducer: Callable[..., Any] = _as_they_are
        if self.reducer_flag:
            self.mean = context.get_auto_parallel_context("gradients_mean")
            self.degree = device_count()
            self.grad_reducer = DistributedGradReducer(self.weights, self.mean, self.degree)

    def construct(self, *inputs: Any) -> Any:
        loss = self._loss_at(inputs)
        sens = op.fill(loss.dtype, loss.shape, self.sens)
        self._apply_gradients(self.grad_reducer(self.grad(self.network, self.weights)(*inputs, sens)))
        return loss

    def _apply_gradients(self, gradients: Any) -> None:
        self.optimizer(gradients)

    def _loss_at(self, inputs: tuple[Any, ...]) -> Tensor:
        loss = self.network(*inputs)
        if not isinstance(loss, Tensor):
            raise TypeError(f"{self.cls_name} needs a network that returns one loss, but got {describe(loss)}")
        return loss


class ParameterUpdate(Cell):
    """Assigns its input to `param`, and returns the input."""

    @checked
    def __init__(self, param: Parameter) -> None:
        super().__init__(auto_prefix=False)
        self._param = param

    def construct(self, x: Tensor) -> Tensor:
        op.assign(self._param, x)
        return x
