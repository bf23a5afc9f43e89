"""Losses on the overlap of predicted and true regions."""

from typing import Literal

from ...core.checks import Positive, checked
from ...core.operands import require_min_rank, require_rank, require_shape
from ...core.registry import op
from ...core.tensor import Tensor
from ..cell import Cell
from ..layers.activations import as_activation
from .base import LossBase

__all__ = ["DiceLoss", "MultiClassDiceLoss"]


class DiceLoss(LossBase):
    """1 - 2 Σ logits · label / (Σ logits² + Σ label² + smooth)."""

    @checked
    def __init__(self, smooth: Positive = 1e-5) -> None:
        super().__init__()
        self.smooth = smooth

    @checked
    def construct(self, logits: Tensor, label: Tensor) -> Tensor:
        require_shape("label", label, logits.shape)
        sizes = self.reduce_sum(logits * logits) + self.reduce_sum(label * label)
        return 1 - 2 * self.reduce_sum(logits * label) / (sizes + self.smooth)


class MultiClassDiceLoss(LossBase):
    """The mean DiceLoss of the classes on axis 1, each times its row of `weights`. An ignored class counts as 0."""

    @checked
    def __init__(
        self,
        weights: Tensor | None = None,
        ignore_indiex: int | None = None,  # MindSpore's spelling
        activation: Literal["softmax", "logsoftmax", "relu", "relu6", "tanh", "sigmoid"] | Cell | None = "softmax",
    ) -> None:
        super().__init__()
        if weights is not None:
            require_rank("weights", weights, 2)
        self.weights, self.ignore_indiex = weights, ignore_indiex
        self.binarydiceloss, self.activation = DiceLoss(), as_activation(activation)

    @checked
    def construct(self, logits: Tensor, label: Tensor) -> Tensor:
        require_min_rank("logits", logits, 2)
        require_shape("label", label, logits.shape)
        classes = label.shape[1]
        if self.weights is not None:
            require_shape("weights", self.weights, (classes, self.weights.shape[1]))
        if self.activation is not None:
            logits = self.activation(logits)
        total = op.fill(logits.dtype, (), 0)
        for k in range(classes):
            if k != self.ignore_indiex:
                loss = self.binarydiceloss(logits[:, k], label[:, k])
                total += loss if self.weights is None else loss * self.weights[k]
        return total / classes
