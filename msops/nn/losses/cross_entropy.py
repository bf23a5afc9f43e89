"""Cross-entropies: of a softmax over classes, and of single probabilities."""

from typing import Any

from ...core.checks import Probability, checked
from ...core.editors import shown_as
from ...core.registry import op
from ...core.settings import differences
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.parameter import Parameter
from ...ops.functional.losses import one_hot_like
from ..cell import Cell
from .base import LossBase

__all__ = ["BCELoss", "BCEWithLogitsLoss", "SoftmaxCrossEntropyExpand", "SoftmaxCrossEntropyWithLogits"]


class SoftmaxCrossEntropyWithLogits(LossBase):
    """-Σ labels · log softmax(logits) for each row. With `sparse`, the labels are class indices.

    The arguments are `(sparse=False, reduction="none")`. Up to 0.7 they were `(is_grad, sparse, reduction,
    smooth_factor, num_classes)`, and off Ascend `sparse` then meant the plain mean, whatever the others said.
    The result is the loss whatever `is_grad` says; that chose how the device got its gradient.
    """

    @shown_as(lambda self, sparse=False, reduction="none", *old, **old_keywords: None)
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        is_old = (
            differences.CROSS_ENTROPY_TAKES_IS_GRAD
            or kwargs.keys() & {"is_grad", "smooth_factor", "num_classes"}
            or (args and "sparse" in kwargs)
            or (len(args) > 1 and isinstance(args[1], bool))
        )
        self._configure(*args if is_old else (False, *args), **kwargs)
        if is_old and self.sparse and differences.OLD_SPARSE_CROSS_ENTROPY_IS_A_MEAN:
            self.reduction, self._smooths = "mean", False

    @checked
    def _configure(
        self,
        is_grad: bool = True,
        sparse: bool = False,
        reduction: Any = "none",
        smooth_factor: Probability = 0,
        num_classes: int = 2,
    ) -> None:
        super().__init__(reduction)
        if smooth_factor and num_classes < 2:
            raise ValueError(f"For '{self.cls_name}', smoothing needs 'num_classes' above 1, but got {num_classes}")
        self.is_grad, self.sparse = is_grad, sparse
        self.smooth_factor, self.num_classes, self._smooths = smooth_factor, num_classes, bool(smooth_factor)
        self.on_value = Tensor(1 - smooth_factor, mstype.float32)
        self.off_value = Tensor(smooth_factor and smooth_factor / (num_classes - 1), mstype.float32)
        self.softmax_cross_entropy = op.SoftmaxCrossEntropyWithLogits()
        self.sparse_softmax_cross_entropy = op.SparseSoftmaxCrossEntropyWithLogits()

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        if self.sparse and self.reduction == "mean" and not self._smooths:
            return self.sparse_softmax_cross_entropy(logits, labels)
        if self.sparse:
            labels = one_hot_like(logits, labels)
            if (on_and_off := (float(self.on_value), float(self.off_value))) != (1, 0):
                labels = labels * on_and_off[0] + (1 - labels) * on_and_off[1]
        return self.get_loss(self.softmax_cross_entropy(logits, labels)[0])


class SoftmaxCrossEntropyExpand(Cell):
    """The mean softmax cross-entropy, made of plain operators, so that dense labels have a gradient too."""

    def __init__(self, sparse: bool = False) -> None:
        super().__init__()
        self.sparse = sparse

    def construct(self, logit: Tensor, label: Tensor) -> Tensor:
        terms = op.LogSoftmax()(logit) * (one_hot_like(logit, label) if self.sparse else label)
        return -op.reduce_mean(op.reduce_sum(terms, -1), -1)


class BCELoss(LossBase):
    """-weight · (labels · log p + (1 - labels) · log(1 - p)), of probabilities p. By default it does not reduce."""

    def __init__(self, weight: Tensor | None = None, reduction: str = "none") -> None:
        super().__init__()
        self.weight, self.weight_one = weight, weight is None
        self.binary_cross_entropy = op.BinaryCrossEntropy(reduction)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return self.binary_cross_entropy(logits, labels, None if self.weight_one else self.weight)


class BCEWithLogitsLoss(LossBase):
    """BCELoss of sigmoid(logits), in which `pos_weight` scales the term of the positive labels."""

    @checked
    def __init__(self, reduction: str = "mean", weight: Tensor | None = None, pos_weight: Tensor | None = None) -> None:
        super().__init__()
        if isinstance(weight, Parameter) or isinstance(pos_weight, Parameter):
            raise TypeError("For 'BCEWithLogitsLoss', the weights get no gradient, so give Tensors, not Parameters")
        self.reduction, self.weight, self.pos_weight = reduction, weight, pos_weight
        self.bce_with_logits_loss = op.BCEWithLogitsLoss(reduction)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return self.bce_with_logits_loss(logits, labels, self.weight, self.pos_weight)
