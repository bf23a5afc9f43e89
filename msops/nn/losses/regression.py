"""Losses on the difference between predictions and targets."""

from ...core.registry import op
from ...core.tensor import Tensor
from .base import LossBase

__all__ = ["L1Loss", "MSELoss"]


class L1Loss(LossBase):
    """|logits - labels|."""

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return self.get_loss(op.abs(op.sub(logits, labels)))


class MSELoss(LossBase):
    """(logits - labels)²."""

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return self.get_loss(op.square(op.sub(logits, labels)))
