"""The activations that take attributes, and dropout, as functions."""

import numpy as np

from ...core.checks import Positive, checked
from ...core.registry import op
from ...core.seed import stream
from ...core.tensor import Tensor
from .losses import one_hot_like

__all__ = [
    "celu",
    "dropout",
    "dropout2d",
    "dropout3d",
    "gumbel_softmax",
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


@checked
def gumbel_softmax(logits: Tensor, tau: Positive = 1, hard: bool = False, dim: int = -1) -> Tensor:
    """A soft draw of a class. With `hard` the values are one-hot, and the gradient is still that of the soft draw."""
    if logits.array.dtype.kind != "f":
        raise TypeError(f"For 'gumbel_softmax', 'logits' must hold floats, but is {logits.dtype}")
    noise = Tensor(stream("gumbel_softmax").gumbel(size=logits.shape), logits.dtype)
    soft = softmax((logits + noise) / tau, dim)
    if not hard:
        return soft
    return one_hot_like(soft, Tensor(np.argmax(soft.array, dim)), dim) + (soft - op.stop_gradient(soft))


def dropout(x: Tensor, p: float = 0.5, seed0: int = 0, seed1: int = 0) -> tuple[Tensor, Tensor]:
    """Like the two below, it takes the probability of dropping, and also gives the mask."""
    return op.Dropout(1 - p, seed0, seed1)(x)


def dropout2d(x: Tensor, p: float = 0.5) -> tuple[Tensor, Tensor]:
    return op.Dropout2D(1 - p)(x)


def dropout3d(x: Tensor, p: float = 0.5) -> tuple[Tensor, Tensor]:
    return op.Dropout3D(1 - p)(x)
