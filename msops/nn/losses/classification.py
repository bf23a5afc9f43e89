"""Further losses on class scores: weighted, focused on hard cases, with a margin, or over a sample of the classes."""

from collections.abc import Sequence
from typing import Any

from ...core.checks import NonNegativeInt, PositiveInt, Probability, checked, describe, renamed
from ...core.operands import require_rank, require_shape
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...ops.functional.losses import cross_entropy, nll_loss, one_hot_like
from ..layers.activations import LogSoftmax
from .base import LossBase

__all__ = [
    "CrossEntropyLoss",
    "FocalLoss",
    "MultiMarginLoss",
    "MultilabelMarginLoss",
    "NLLLoss",
    "SampledSoftmaxLoss",
    "SoftMarginLoss",
    "TripletMarginLoss",
]


class _ByClass(LossBase):
    @checked
    def __init__(self, weight: Tensor | None = None, ignore_index: int = -100, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight, self.ignore_index = weight, ignore_index


class NLLLoss(_ByClass):
    """-weight[label] · logits[label], for log-probabilities on axis 1. The mean is over the weights."""

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return nll_loss(logits, labels, self.weight, self.ignore_index, self.reduction)


class CrossEntropyLoss(_ByClass):
    """NLLLoss of log softmax(logits). The labels are class indices, or a probability for each class."""

    @checked
    def __init__(
        self,
        weight: Tensor | None = None,
        ignore_index: int = -100,
        reduction: str = "mean",
        label_smoothing: Probability = 0.0,
    ) -> None:
        super().__init__(weight, ignore_index, reduction)
        self.label_smoothing = label_smoothing

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return cross_entropy(logits, labels, self.weight, self.ignore_index, self.reduction, self.label_smoothing)


class FocalLoss(LossBase):
    """-weight · (1 - p)^gamma · log p, averaged over positions, where p is the softmax of the logits on axis 1.

    On that axis, the labels hold one class index, or a share for each class.
    """

    @checked
    def __init__(self, weight: Tensor | None = None, gamma: float = 2.0, reduction: str = "mean") -> None:
        super().__init__(reduction)
        if weight is not None:
            require_rank("weight", weight, 1)
        self.weight, self.gamma, self.logsoftmax = weight, gamma, LogSoftmax(1)

    @renamed(predict="logits", target="labels")
    @checked
    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        require_rank("logits", logits, 2, 3, 4)
        require_rank("labels", labels, logits.ndim)
        batch, classes = logits.shape[:2]
        if classes == 1 or labels.shape[1] not in (1, classes):
            given = describe((logits, labels))
            raise ValueError(f"FocalLoss needs several classes on axis 1, and one label or one for each, not {given}")
        log_p = self.logsoftmax(op.reshape(logits, (batch, classes, -1)))
        losses = -op.pow(1 - op.exp(log_p), self.gamma) * log_p
        if self.weight is not None:
            losses = losses * op.reshape(self.weight, (-1, 1))
        if labels.shape[1] == 1:
            is_label = one_hot_like(log_p, op.cast(op.reshape(labels, (batch, -1)), mstype.int32), 1) > 0
            losses = op.reduce_sum(op.keep_where(is_label, losses), 1)
        else:
            losses = losses * op.reshape(labels, (batch, classes, -1))
        return self.get_loss(op.reduce_mean(losses, -1))


class SoftMarginLoss(LossBase):
    """log(1 + exp(-labels · logits)), for labels of 1 or -1."""

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        self.soft_margin_loss = op.SoftMarginLoss(reduction)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return self.soft_margin_loss(logits, labels)


class MultiMarginLoss(LossBase):
    """weight[target] · Σ max(0, margin - x[target] + x[other])ᵖ / classes."""

    def __init__(self, p: int = 1, margin: float = 1.0, reduction: str = "mean") -> None:
        super().__init__()
        self.multi_margin_loss = op.MultiMarginLoss(p, margin, reduction)

    def construct(self, x: Tensor, target: Tensor, weight: Tensor | None = None) -> Tensor:
        return self.multi_margin_loss(x, target, weight)


class SampledSoftmaxLoss(LossBase):
    """The softmax cross-entropy of an output layer, over each row's true classes and a few sampled ones.

    As in MindSpore, there is a loss for each row whatever `reduction` says, and `sampled_values` are used as they are.
    """

    @checked
    def __init__(
        self,
        num_sampled: PositiveInt,
        num_classes: PositiveInt,
        num_true: PositiveInt = 1,
        sampled_values: Sequence[Any] | None = None,
        remove_accidental_hits: bool = True,
        seed: NonNegativeInt = 0,
        reduction: str = "none",
    ) -> None:
        super().__init__(reduction)
        if num_true > num_classes:
            raise ValueError(f"For 'SampledSoftmaxLoss', 'num_true' must be at most {num_classes}, but is {num_true}")
        if sampled_values is not None and len(sampled_values) != 3:
            raise ValueError(f"'sampled_values' must be a sampler's three results, but got {describe(sampled_values)}")
        self.num_sampled, self.num_classes, self.num_true = num_sampled, num_classes, num_true
        self.sampled_values, self.remove_accidental_hits, self.seed = sampled_values, remove_accidental_hits, seed
        self.sampler = op.UniformCandidateSampler(
            num_true, num_sampled, True, num_classes, seed, remove_accidental_hits
        )

    @renamed(inputs="logits")
    @checked
    def construct(self, weights: Tensor, biases: Tensor, labels: Tensor, logits: Tensor) -> Tensor:
        require_rank("logits", logits, 2)
        labels = op.reshape(labels, (-1, self.num_true))
        require_shape("labels", labels, (len(logits), self.num_true))
        sampled, true_counts, sampled_counts = self.sampled_values or self.sampler(labels)
        sampled = op.cast(sampled, mstype.int32)
        true_scores = op.reduce_sum(op.expand_dims(logits, 1) * op.gather(weights, labels, 0), 2)
        true_scores += op.gather(biases, labels, 0) - op.log(true_counts)
        sampled_scores = op.MatMul(transpose_b=True)(logits, op.gather(weights, sampled, 0))
        sampled_scores += op.gather(biases, sampled, 0) - op.log(sampled_counts)
        probabilities = op.Softmax()(op.Concat(1)((true_scores, sampled_scores)))
        return -op.reduce_mean(op.log(probabilities[:, : self.num_true] + 1e-20), 1)


class MultilabelMarginLoss(LossBase):
    """Σ max(0, 1 - x[target] + x[other]) / classes, over a row's targets, which end at the first -1."""

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        self.multilabel_margin_loss = op.MultilabelMarginLoss(reduction)

    def construct(self, x: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        return self.multilabel_margin_loss(x, target)


class TripletMarginLoss(LossBase):
    """max(0, margin + the distance from x to `positive` - that to `negative`), by the p-norm."""

    def __init__(self, p: int = 2, swap: bool = False, eps: float = 1e-6, reduction: str = "mean") -> None:
        super().__init__()
        self.triplet_margin_loss = op.TripletMarginLoss(p, swap, eps, reduction)

    def construct(self, x: Tensor, positive: Tensor, negative: Tensor, margin: Tensor) -> Tensor:
        return self.triplet_margin_loss(x, positive, negative, margin)
