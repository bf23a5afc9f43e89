"""Softmax cross-entropy, for a block of rows at a time."""

import numpy as np

from ...core.operands import Array
from ...core.tuning.attaching import instead_of
from ...core.tuning.blocks import BLOCK, runs_of_rows
from ...core.tuning.threads import each
from ..primitives.losses.cross_entropy import (
    SoftmaxCrossEntropyWithLogits,
    SparseSoftmaxCrossEntropyWithLogits,
    as_on_the_device,
    as_rows,
    chosen_classes,
)
from . import softmax  # noqa: F401  (the formula calls its kernel)


@instead_of(_formula := SoftmaxCrossEntropyWithLogits.kernel)
def _of_probabilities(self: SoftmaxCrossEntropyWithLogits, logits: Array, labels: Array) -> tuple[Array, ...]:
    if logits.size <= BLOCK or logits.shape != labels.shape:
        return _formula(self, logits, labels)
    loss, backprop = np.empty(len(logits), logits.dtype), np.empty(logits.shape, logits.dtype)

    def fill(rows: slice) -> None:
        loss[rows], backprop[rows] = _formula(self, logits[rows], labels[rows])

    each(fill, runs_of_rows(logits))
    return loss, backprop


@instead_of(SparseSoftmaxCrossEntropyWithLogits.kernel)
def _of_classes(self: SparseSoftmaxCrossEntropyWithLogits, logits: Array, labels: Array) -> Array:
    logits, labels, shape = *as_rows(logits, labels), logits.shape
    places = chosen_classes(logits, labels)[0]
    losses, gradient = np.empty(len(logits), logits.dtype), np.empty(logits.shape, logits.dtype)

    def fill(rows: slice) -> None:
        part, chosen = gradient[rows], (places[: rows.stop - rows.start], labels[rows])
        np.subtract(logits[rows], logits[rows].max(1, keepdims=True, initial=-np.inf), out=part)
        losses[rows] = -part[chosen]
        sums = np.exp(part, out=part).sum(1)
        if self.is_grad:
            part /= sums[:, None]
            part[chosen] -= 1
            part /= len(logits)
        else:
            losses[rows] = -as_on_the_device(-losses[rows] - np.log(sums))

    each(fill, runs_of_rows(logits))
    return gradient.reshape(shape) if self.is_grad else losses.sum() / losses.dtype.type(len(losses))
