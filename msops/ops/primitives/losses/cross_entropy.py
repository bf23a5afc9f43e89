"""Softmax cross-entropy, fused with its gradient."""

import math

import numpy as np

from ....core.operands import Array, Floats, FloatTensor, Ints, IntTensor, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.settings import differences
from ....core.tensor import Tensor
from ..elementwise.comparison import kept_where

_LOG_OF_TINY, _LOG_OF_NOTHING = -126 * math.log(2), -150 * math.log(2)  # the least normal float32; what rounds to 0


def require_classes(labels: Array, count: int) -> None:
    if labels.size and not 0 <= labels.min() <= labels.max() < count:
        raise ValueError(f"a label must be from 0 to {count - 1}, but they span {labels.min()} to {labels.max()}")


def chosen_classes(logits: Array, labels: Array) -> tuple[Array, Array]:
    """The index of each row's labelled element."""
    require_shape("labels", labels, logits.shape[:1])
    require_classes(labels, logits.shape[1])
    return np.arange(len(labels)), labels


def as_on_the_device(log_probabilities: Array) -> Array:
    """Kernels that took the log of a float32 softmax guarded it against a probability that had vanished."""
    if log_probabilities.dtype != np.float32:
        return log_probabilities
    if differences.VANISHED_PROBABILITY_IS_REPLACED:
        return np.where(log_probabilities < _LOG_OF_NOTHING, np.float32(math.log(1e-6)), log_probabilities)
    return log_probabilities.clip(_LOG_OF_TINY, 0) if differences.CROSS_ENTROPY_IS_CAPPED else log_probabilities


def _sample_logits(draw: Draw) -> Array:
    """Of any size, but with no probability that vanishes: there float32 knowingly parts from float64."""
    logits = draw.floats(draw.shape(2, 2, min_side=1))
    return np.maximum(logits, logits.max(1, keepdims=True) - 60)


class SoftmaxCrossEntropyWithLogits(Primitive):
    """-Σ labels · log softmax(logits) for each row; and softmax - labels, which is its gradient if labels sum to 1."""

    outputs = ("loss", "backprop")
    constants = ("labels",)

    def kernel(self, logits: Floats, labels: Floats) -> tuple[Array, Array]:
        require_rank("logits", logits, 2)
        require_shape("labels", labels, logits.shape)
        log_probabilities = op.LogSoftmax().kernel(logits)
        terms = kept_where(labels != 0, labels * as_on_the_device(log_probabilities))  # a logit may be masked with -inf
        return -terms.sum(1), np.exp(log_probabilities) - labels

    def grad(self, dloss: Tensor, logits: Tensor, labels: Tensor) -> Tensor:
        return op.expand_dims(dloss, 1) * (op.Softmax()(logits) - op.stop_gradient(labels))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        logits = _sample_logits(draw)
        totals = draw.floats(logits.shape, 0.1, 1).cumsum(1, float)
        steps = np.rint(1024 * totals / totals[:, -1:])  # so that the labels sum to exactly 1, in float16 too
        return Call(logits, (np.diff(steps, prepend=0) / 1024).astype(logits.dtype))


def as_rows(logits: Array, labels: Array) -> tuple[Array, Array]:
    """The GPU took sequences too, and made a row of each step."""
    if logits.ndim > 2 and labels.shape == logits.shape[:-1]:
        return logits.reshape(-1, logits.shape[-1]), labels.ravel()
    require_rank("logits", logits, 2)
    return logits, labels


@attributes
class SparseSoftmaxCrossEntropyWithLogits(Primitive):
    """The mean cross-entropy of class indices; or with `is_grad`, its gradient."""

    is_grad: bool = False

    def kernel(self, logits: Floats, labels: Ints) -> Array:
        logits, labels, shape = *as_rows(logits, labels), logits.shape
        chosen, log_probabilities = chosen_classes(logits, labels), op.LogSoftmax().kernel(logits)
        if not self.is_grad:
            return -as_on_the_device(log_probabilities[chosen]).sum() / logits.dtype.type(len(logits))
        gradient = np.exp(log_probabilities)
        gradient[chosen] -= 1
        return gradient.reshape(shape) / len(logits)

    def grad(self, dout: Tensor, logits: Tensor, labels: Tensor) -> Tensor:
        if self.is_grad:
            softmax = op.Softmax()
            return softmax.grad(dout, softmax(logits)) / int(labels.size)
        return dout * _gradient_of_the_mean(logits, labels)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        logits = _sample_logits(draw)
        return Call(logits, draw.indices(logits.shape[1], logits.shape[:1]), is_grad=draw.boolean())


_gradient_of_the_mean = SparseSoftmaxCrossEntropyWithLogits(is_grad=True)


class SparseSoftmaxCrossEntropyWithLogitsV2(Primitive):
    """SoftmaxCrossEntropyWithLogits, for class indices."""

    outputs = ("loss", "backprop")

    def compose(self, logits: FloatTensor, labels: IntTensor) -> tuple[Tensor, Tensor]:
        require_rank("logits", logits, 2)
        one_hot = np.zeros_like(logits.frozen())
        one_hot[chosen_classes(logits.frozen(), labels.frozen())] = 1
        return SoftmaxCrossEntropyWithLogits()(logits, Tensor(one_hot))[0], op.Softmax()(logits) - Tensor(one_hot)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        logits = _sample_logits(draw)
        return Call(logits, draw.ints([len(logits)], 0, logits.shape[1] - 1))
