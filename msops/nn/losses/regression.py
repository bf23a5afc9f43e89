"""Losses on the difference between predictions and targets."""

from ...core.checks import Positive, checked, renamed
from ...core.operands import require_shape
from ...core.registry import op
from ...core.tensor import Tensor
from .base import LossBase

__all__ = ["CosineEmbeddingLoss", "HuberLoss", "L1Loss", "MAELoss", "MSELoss", "RMSELoss", "SmoothL1Loss"]

Target = Tensor | float  # a number, up to 1.2


class _Absolute(LossBase):
    @renamed(base="logits", target="labels", label="labels")
    @checked
    def construct(self, logits: Tensor, labels: Target) -> Tensor:
        return self.get_loss(op.abs(logits - labels))


class L1Loss(_Absolute):
    """|logits - labels|."""


class MAELoss(_Absolute):
    """|logits - labels|, under its statistical name."""


class MSELoss(LossBase):
    """(logits - labels)²."""

    @renamed(base="logits", target="labels")
    @checked
    def construct(self, logits: Tensor, labels: Target) -> Tensor:
        return self.get_loss(op.square(logits - labels))


class RMSELoss(LossBase):
    """The root of the mean of (logits - label)²."""

    def __init__(self) -> None:
        super().__init__()
        self.MSELoss = MSELoss()

    def construct(self, logits: Tensor, label: Tensor) -> Tensor:
        return op.sqrt(self.MSELoss(logits, label))


class SmoothL1Loss(LossBase):
    """d² / (2 beta) while the distance d is below beta, and d - beta / 2 from there. By default it does not reduce."""

    @renamed(sigma="beta")
    def __init__(self, beta: float = 1.0, reduction: str = "none") -> None:
        super().__init__(reduction)
        self.beta = self.sigma = beta
        self.smooth_l1_loss = op.SmoothL1Loss(beta, reduction)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return self.smooth_l1_loss(logits, labels)


class HuberLoss(LossBase):
    """d² / 2 while the distance d is below delta, and delta · (d - delta / 2) from there."""

    @checked
    def __init__(self, reduction: str = "mean", delta: Positive = 1.0) -> None:
        super().__init__(reduction)
        self.delta, self.delta_half = delta, delta / 2

    @checked
    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        if logits.dtype != labels.dtype:
            raise TypeError(f"For 'HuberLoss', 'labels' must be {logits.dtype} like 'logits', but got {labels.dtype}")
        distance = op.abs(logits - labels)
        near, far = 0.5 * op.square(distance), self.delta * (distance - self.delta_half)
        return self.get_loss(op.select(distance < self.delta, near, far))


class CosineEmbeddingLoss(LossBase):
    """1 - cos(x1, x2) for a pair of rows with label 1, and max(cos(x1, x2) - margin, 0) for one with label -1."""

    @checked
    def __init__(self, margin: float = 0.0, reduction: str = "mean") -> None:
        super().__init__(reduction)
        if not -1 <= margin <= 1:
            raise ValueError(f"For 'CosineEmbeddingLoss', 'margin' must be from -1 to 1, but got {margin}")
        self.margin = margin

    @renamed(x1="logits_x1", x2="logits_x2", y="labels")
    @checked
    def construct(self, logits_x1: Tensor, logits_x2: Tensor, labels: Tensor) -> Tensor:
        require_shape("logits_x2", logits_x2, logits_x1.shape)
        norm1, norm2 = (op.sqrt(op.reduce_sum(op.square(x), 1)) for x in (logits_x1, logits_x2))
        require_shape("labels", labels, norm1.shape)
        cosine = op.reduce_sum(logits_x1 * logits_x2, 1) / (norm1 * norm2)
        apart = op.maximum(cosine - self.margin, 0)
        return self.get_loss(op.keep_where(labels == 1, 1 - cosine) + op.keep_where(labels == -1, apart))
