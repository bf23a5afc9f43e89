"""The activations that take attributes, and dropout, as functions."""

from ...core.registry import op
from ...core.tensor import Tensor

__all__ = [
    "celu",
    "dropout",
    "dropout2d",
    "dropout3d",
    "hardshrink",
    "log_softmax",
    "soft_shrink",
    "softmax",
]


def celu(x: Tensor, alpha: float = 1.0) -> Tensor:
    return op.CeLU(alpha)(x)


def hardshrink(x: Tensor, lambd: float = 0.5) -> Tensor:
    return op.HShrink(lambd)(x)


def soft_shrink(x: Tensor, lambd: float = 0.5) -> Tensor:
    return op.SoftShrink(lambd)(x)


def softmax(x: Tensor, axis: int = -1) -> Tensor:
    return op.Softmax(axis)(x)


def log_softmax(logits: Tensor, axis: int = -1) -> Tensor:
    return op.LogSoftmax(axis)(logits)


def dropout(x: Tensor, p: float = 0.5, seed0: int = 0, seed1: int = 0) -> tuple[Tensor, Tensor]:
    """Like the two below, it takes the probability of dropping, and also gives the mask."""
    return op.Dropout(1 - p, seed0, seed1)(x)


def dropout2d(x: Tensor, p: float = 0.5) -> tuple[Tensor, Tensor]:
    return op.Dropout2D(1 - p)(x)


def dropout3d(x: Tensor, p: float = 0.5) -> tuple[Tensor, Tensor]:
    return op.Dropout3D(1 - p)(x)
