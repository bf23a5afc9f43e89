"""The activations that take attributes, and dropout, as functions."""

from ...core.registry import op
from ...core.tensor import Tensor

__all__ = [
    "celu",
    "dropout",
    "dropout2d",
    "dropout3d",
    "hardshrink",
    "hardsigmoid",
    "log_softmax",
    "soft_shrink",
    "softmax",
]


def celu(x: Tensor, alpha: float = 1.0) -> Tensor:
    """x where it is positive, and alpha · (exp(x / alpha) − 1) elsewhere."""
    return op.CeLU(alpha)(x)


def hardshrink(x: Tensor, lambd: float = 0.5) -> Tensor:
    """x where |x| > lambd, and 0 elsewhere."""
    return op.HShrink(lambd)(x)


def soft_shrink(x: Tensor, lambd: float = 0.5) -> Tensor:
    """x moved towards 0 by lambd, and 0 where |x| ≤ lambd."""
    return op.SoftShrink(lambd)(x)


def softmax(x: Tensor, axis: int = -1) -> Tensor:
    """exp(x) / Σ exp(x) along an axis."""
    return op.Softmax(axis)(x)


def log_softmax(logits: Tensor, axis: int = -1) -> Tensor:
    """logits − log Σ exp(logits) along an axis."""
    return op.LogSoftmax(axis)(logits)


def dropout(x: Tensor, p: float = 0.5, seed0: int = 0, seed1: int = 0) -> tuple[Tensor, Tensor]:
    """Like the two below, it takes the probability of dropping, and also gives the mask."""
    return op.Dropout(1 - p, seed0, seed1)(x)


def dropout2d(x: Tensor, p: float = 0.5) -> tuple[Tensor, Tensor]:
    """Zero whole channels of (N, C, H, W) with probability p, and divide the rest by 1 − p. Also gives the mask."""
    return op.Dropout2D(1 - p)(x)


def dropout3d(x: Tensor, p: float = 0.5) -> tuple[Tensor, Tensor]:
    """`dropout2d` for (N, C, D, H, W)."""
    return op.Dropout3D(1 - p)(x)


def hardsigmoid(input_x: Tensor) -> Tensor:
    """(x + 3) / 6, kept from 0 to 1."""
    return op.HSigmoid()(input_x)
