"""A network with its loss, and a whole step of training."""

from typing import Any

from ...core.registry import op
from ...core.tensor import Tensor
from ...ops.composite.gradients import GradOperation
from ..cell import Cell
from ..optim.optimizer import Optimizer

__all__ = ["TrainOneStepCell", "WithLossCell"]


class WithLossCell(Cell):
    """loss_fn(backbone(data), label)."""

    def __init__(self, backbone: Cell, loss_fn: Cell) -> None:
        super().__init__(auto_prefix=False)
        self._backbone, self._loss_fn = backbone, loss_fn

    def construct(self, data: Tensor, label: Tensor) -> Tensor:
        return self._loss_fn(self._backbone(data), label)

    @property
    def backbone_network(self) -> Cell:
        return self._backbone


class TrainOneStepCell(Cell):
    """Computes the loss, its gradients times `sens`, and the update. Returns the loss from before the update."""

    def __init__(self, network: Cell, optimizer: Optimizer, sens: float = 1.0) -> None:
        super().__init__(auto_prefix=False)
        self.network, self.optimizer, self.sens = network.set_grad(), optimizer, sens
        self.weights = optimizer.parameters
        self.grad = GradOperation(get_by_list=True, sens_param=True)

    def construct(self, *inputs: Any) -> Tensor:
        loss = self.network(*inputs)
        sens = op.fill(op.dtype(loss), loss.shape, self.sens)
        self.optimizer(self.grad(self.network, self.weights)(*inputs, sens))
        return loss
