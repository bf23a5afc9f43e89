"""Losses as functions."""

from typing import Any, Literal

import numpy as np

from ...core.checks import Probability, checked, describe
from ...core.operands import as_ints, for_a_check, require_min_rank, require_shape
from ...core.registry import op
from ...core.tensor import Tensor
from ..primitives.losses.cross_entropy import require_classes

__all__ = [
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "cross_entropy",
    "ctc_greedy_decoder",
    "ctc_loss",
    "kl_div",
    "nll_loss",
    "smooth_l1_loss",
]

Reduction = Literal["mean", "sum", "none"]


def one_hot_like(logits: Tensor, labels: Tensor, axis: int = -1) -> Tensor:
    """Ones at the labelled classes along `axis`, in the dtype of the logits. A label out of range has none."""
    if not isinstance(labels, Tensor) or labels.array.dtype.kind not in "iu":
        raise TypeError(f"class labels must be an integer tensor, but got {describe(labels)}")
    shape = op.shape(logits)
    classes = np.arange(shape[axis], dtype=np.int32).reshape(-1, *[1] * len(shape[axis:][1:]))
    return op.cast(op.expand_dims(labels, axis) == Tensor(classes), logits.dtype)


def binary_cross_entropy(
    logits: Tensor, labels: Tensor, weight: Tensor | None = None, reduction: str = "mean"
) -> Tensor:
    """−weight · (y · log(p) + (1 − y) · log(1 − p)). Despite its name, `logits` holds the probabilities p."""
    return op.BinaryCrossEntropy(reduction)(logits, labels, weight)


def binary_cross_entropy_with_logits(
    logits: Tensor, label: Tensor, weight: Tensor | None, pos_weight: Tensor | None, reduction: str = "mean"
) -> Tensor:
    """`binary_cross_entropy` of sigmoid(logits), in which `pos_weight` scales the positive term."""
    return op.BCEWithLogitsLoss(reduction)(logits, label, weight, pos_weight)


def kl_div(logits: Tensor, labels: Tensor, reduction: str = "mean") -> Tensor:
    """labels · (log(labels) − logits), where `logits` holds log-probabilities."""
    return op.KLDivLoss(reduction)(logits, labels)


def smooth_l1_loss(logits: Tensor, labels: Tensor, beta: float = 1.0, reduction: str = "none") -> Tensor:
    """d² / (2 · beta) where d = |logits − labels| is below beta, and d − beta / 2 elsewhere."""
    return op.SmoothL1Loss(beta, reduction)(logits, labels)


def _class_axis(inputs: Tensor, weight: Tensor | None) -> int:
    require_min_rank("inputs", inputs, 1)
    axis = min(inputs.ndim - 1, 1)
    if weight is not None:
        require_shape("weight", weight, [inputs.shape[axis]])
    return axis


def _reduced(losses: Tensor, reduction: str, count: Any) -> Tensor:
    if reduction == "none":
        return losses
    return op.reduce_sum(losses) / (count if reduction == "mean" else 1)


@checked
def nll_loss(
    inputs: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    ignore_index: int | None = -100,
    reduction: Reduction = "mean",
    label_smoothing: Probability = 0.0,
) -> Tensor:
    """Minus the log-probability of each target's class, on axis 1, times its weight. The mean is over the weights."""
    axis = _class_axis(inputs, weight)
    classes, shape = inputs.shape[axis], inputs.shape[:axis] + inputs.shape[axis + 1 :]
    if target.ndim == inputs.ndim and target.shape[axis] == 1:
        target = op.reshape(target, shape)
    require_shape("target", target, shape)
    counted = Tensor(np.ones(shape, bool)) if ignore_index is None else target != ignore_index
    chosen = one_hot_like(inputs, target, axis) > 0
    require_classes(for_a_check(target)[for_a_check(counted)], classes)

    weights = op.cast(counted, inputs.dtype) * (1 if weight is None else op.gather(weight, target, 0))
    losses = op.keep_where(counted, -op.reduce_sum(op.keep_where(chosen, inputs), axis)) * weights
    loss = _reduced(losses, reduction, op.reduce_sum(weights))
    if not label_smoothing:
        return loss
    uniform = op.keep_where(counted, -op.reduce_mean(inputs, axis))  # MindSpore gave this part no weights
    return (1 - label_smoothing) * loss + label_smoothing * _reduced(uniform, reduction, uniform.size)


@checked
def cross_entropy(
    inputs: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    ignore_index: int | None = -100,
    reduction: Reduction = "mean",
    label_smoothing: Probability = 0.0,
) -> Tensor:
    """The cross-entropy of softmax(inputs) on axis 1. The target holds class indices, or a probability for each."""
    axis = _class_axis(inputs, weight)
    log_probabilities = op.LogSoftmax(axis)(inputs)
    if target.shape != inputs.shape:
        return nll_loss(log_probabilities, target, weight, ignore_index, reduction, label_smoothing)
    target = target * (1.0 - label_smoothing) + label_smoothing / inputs.shape[axis]
    if weight is not None:
        target = target * op.reshape(weight, (-1,) + (1,) * (inputs.ndim - 2))
    losses = -op.reduce_sum(log_probabilities * target, axis)
    return _reduced(losses, reduction, losses.size)


@checked
def ctc_loss(
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: Any,
    target_lengths: Any,
    blank: int = 0,
    reduction: Reduction = "mean",
    zero_infinity: bool = False,
) -> tuple[Tensor, Tensor]:
    """The results of CTCLossV2. For the mean, each loss is first divided by the length of its target."""
    losses, log_alpha = op.CTCLossV2(blank, "none", zero_infinity)(log_probs, targets, input_lengths, target_lengths)
    if reduction == "mean":
        losses = losses / Tensor(np.maximum(as_ints(target_lengths), 1), losses.dtype)
    return _reduced(losses, reduction, len(losses)), log_alpha


def ctc_greedy_decoder(inputs: Tensor, sequence_length: Tensor, merge_repeated: bool = True) -> tuple[Tensor, ...]:
    """The likeliest class at each step, without blanks, in the sparse form of `CTCGreedyDecoder`."""
    return op.CTCGreedyDecoder(merge_repeated)(inputs, sequence_length)
