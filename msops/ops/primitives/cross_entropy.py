"""Softmax cross-entropy, fused with its gradient."""

import numpy as np

from ...core.operands import Array, Floats, Ints, require_rank, require_shape
from ...core.primitive import Primitive
from ...core.registry import op
from ...core.sampling import Call, Draw
from ...core.tensor import Tensor


def _log_softmax(logits: Array) -> Array:
    require_rank("logits", logits, 2)
    shifted = logits - logits.max(1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(1, keepdims=True))


class SoftmaxCrossEntropyWithLogits(Primitive):
    """-Σ labels · log softmax(logits) for each row; and softmax - labels, which is its gradient if labels sum to 1."""

    outputs = ("loss", "backprop")
    constants = ("labels",)

    def kernel(self, logits: Floats, labels: Floats) -> tuple[Array, Array]:
        log_probabilities = _log_softmax(logits)
        require_shape("labels", labels, logits.shape)
        terms = np.where(labels == 0, 0, labels * log_probabilities)  # a logit may be masked with -inf
        return -terms.sum(1), np.exp(log_probabilities) - labels

    def grad(self, dloss: Tensor, logits: Tensor, labels: Tensor) -> Tensor:
        return op.expand_dims(dloss, 1) * (op.Softmax()(logits) - op.stop_gradient(labels))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        logits = draw.floats(draw.shape(2, 2, min_side=1))
        weights = draw.floats(logits.shape, 0.1, 1)
        return Call(logits, weights / weights.sum(1, keepdims=True))


class SparseSoftmaxCrossEntropyWithLogits(Primitive):
    """The mean cross-entropy of class indices; or with `is_grad`, its gradient."""

    def __init__(self, is_grad: bool = False) -> None:
        self.is_grad = is_grad

    def kernel(self, logits: Floats, labels: Ints) -> Array:
        log_probabilities = _log_softmax(logits)
        require_shape("labels", labels, logits.shape[:1])
        if ((labels < 0) | (labels >= logits.shape[1])).any():
            raise ValueError(
                f"a label must be from 0 to {logits.shape[1] - 1}, but they span {labels.min()} to {labels.max()}"
            )
        chosen = labels[:, None] == np.arange(logits.shape[1])
        if self.is_grad:
            return (np.exp(log_probabilities) - chosen) / len(logits)
        return -log_probabilities[chosen].mean()

    def grad(self, dout: Tensor, logits: Tensor, labels: Tensor) -> Tensor:
        if self.is_grad:
            softmax = op.Softmax()
            return softmax.grad(dout, softmax(logits)) / len(logits)
        return dout * type(self)(is_grad=True)(logits, labels)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        logits = draw.floats(draw.shape(2, 2, min_side=1))
        return Call(logits, draw.indices(logits.shape[1], logits.shape[:1]), is_grad=draw.boolean())
