"""Losses of a row of class scores, given the indices of the right classes."""

from typing import Any, Literal

import numpy as np

from ....core.checks import Reduction
from ....core.operands import FloatTensor, IntTensor, for_a_check, require_rank, require_shape
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor, wrap
from ....core.tensor import dtype as mstype
from ..reductions.norms import p_norm
from .cross_entropy import chosen_classes, require_classes
from .pointwise import REDUCTIONS, Reducing


def _is_target(x: Tensor, target: Tensor, weight: Tensor | None) -> tuple[Tensor, Any]:
    """A mask of the right class in each row, and the weight of that class."""
    require_rank("x", x, 2)
    chosen_classes(for_a_check(x), for_a_check(target))
    mask = op.expand_dims(target, 1) == wrap(np.arange(x.shape[1]))
    if weight is None:
        return mask, 1
    require_shape("weight", weight, x.shape[1:])
    return mask, op.gather(weight, target, 0)


def _sample_scores(draw: Draw) -> tuple[np.ndarray, ...]:
    x = draw.floats(draw.shape(2, 2, min_side=1))
    return x, draw.indices(x.shape[1], x.shape[:1]), draw.floats(x.shape[1:], 0.5, 2)


def _sample_incoming(draw: Draw, call: Call) -> np.ndarray:
    return draw.floats(call.inputs[0].shape[:1] if call.attributes["reduction"] == "none" else ())


class NLLLoss(Reducing):
    """-weight[label] · logits[label] for each row, whose mean is over those weights; and their total."""

    outputs = ("loss", "total_weight")
    constants = mixes = ("weight",)
    own_dtype, widens = True, False  # the total has the dtype of the weights

    def compose(self, logits: FloatTensor, labels: IntTensor, weight: FloatTensor) -> tuple[Tensor, Tensor]:
        rows = op.expand_dims(logits, 0) if logits.ndim == 1 else logits
        is_target, weights = _is_target(rows, labels, op.cast(weight, mstype.float64))
        losses, total = -weights * op.reduce_sum(op.keep_where(is_target, rows), 1), op.reduce_sum(weights)
        if self.reduction != "none":
            losses = op.reduce_sum(losses) / (total if self.reduction == "mean" else 1)
        return op.cast(losses, logits.dtype), op.cast(total, weight.dtype)

    def grad(self, dloss: Tensor, logits: Tensor, labels: Tensor, weight: Tensor, total_weight: Tensor) -> Tensor:
        return NLLLossGrad(self.reduction)(logits, dloss, labels, weight, total_weight)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*_sample_scores(draw), reduction=draw.choice(*REDUCTIONS))


class NLLLossGrad(Reducing):
    """The gradient of NLLLoss's logits."""

    mixes = ("dy", "weight", "total_weight")

    def compose(
        self, x: FloatTensor, dy: FloatTensor, target: IntTensor, weight: FloatTensor, total_weight: FloatTensor
    ) -> Tensor:
        is_target, weights = _is_target(op.expand_dims(x, 0) if x.ndim == 1 else x, target, weight)
        slopes = -dy * weights / (total_weight if self.reduction == "mean" else 1)
        return op.reshape(op.keep_where(is_target, op.expand_dims(slopes, 1)), x.shape)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = NLLLoss.sample(draw)
        x, target, weight = call.inputs
        return Call(x, _sample_incoming(draw, call), target, weight, draw.floats((), 1, 3), **call.attributes)


class WithMargin(Reducing, family=True):
    def __init__(self, p: Literal[1, 2] = 1, margin: float = 1.0, reduction: Reduction = "mean") -> None:
        super().__init__(reduction)
        self.p, self.margin = p, margin

    def shortfalls(self, x: Tensor, is_target: Tensor) -> Tensor:
        """By how much the right score fails to exceed each other one by the margin."""
        right = op.ReduceSum(keep_dims=True)(op.keep_where(is_target, x), 1)
        return op.keep_where(~is_target, op.relu(self.margin - right + x))


class MultiMarginLoss(WithMargin):
    """weight[target] · Σ max(0, margin - x[target] + x[other])ᵖ / classes, for each row."""

    constants = ("weight",)

    def compose(self, x: FloatTensor, target: IntTensor, weight: FloatTensor | None = None) -> Tensor:
        is_target, weights = _is_target(x, target, weight)
        return self.reduced(weights * op.reduce_mean(self.shortfalls(x, is_target) ** self.p, 1))

    def grad(self, dout: Tensor, x: Tensor, target: Tensor, weight: Tensor | None) -> Tensor:
        return MultiMarginLossGrad(self.p, self.margin, self.reduction)(dout, x, target, weight)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        attributes = {"p": draw.choice(1, 2), "margin": draw.choice(0.7005, 1.3005)}  # off the grid of the scores
        return Call(*_sample_scores(draw), **attributes, reduction=draw.choice(*REDUCTIONS))


class MultiMarginLossGrad(WithMargin):
    """The gradient of MultiMarginLoss's scores."""

    def compose(self, dy: FloatTensor, x: FloatTensor, target: IntTensor, weight: FloatTensor | None = None) -> Tensor:
        is_target, weights = _is_target(x, target, weight)
        shortfalls = self.shortfalls(x, is_target)
        slopes = 2 * shortfalls if self.p == 2 else op.cast(op.stop_gradient(shortfalls) > 0, x.dtype)
        slopes = slopes - op.keep_where(is_target, op.ReduceSum(keep_dims=True)(slopes, 1))
        return slopes * op.reshape(self.shared(dy, target.shape) * weights, (-1, 1)) / x.shape[1]

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = MultiMarginLoss.sample(draw)
        return Call(_sample_incoming(draw, call), *call.inputs, **call.attributes)


def _multilabel_pairs(x: Tensor, target: Tensor) -> tuple[Tensor, Tensor, np.ndarray]:
    """For [right class, wrong class]: 1 - x[right] + x[wrong], and how often the pair counts; and which are right."""
    require_rank("x", x, 1, 2)
    require_shape("target", target, x.shape)
    is_listed = np.logical_and.accumulate(target.frozen() >= 0, -1)
    require_classes(target.frozen()[is_listed], x.shape[-1])
    listings = np.sum((target.frozen()[..., None] == np.arange(x.shape[-1])) & is_listed[..., None], -2)
    counts = listings[..., None] * (listings == 0)[..., None, :]
    return 1 - op.expand_dims(x, -1) + op.expand_dims(x, -2), Tensor(counts, x.dtype), listings > 0


class MultilabelMarginLoss(Reducing):
    """Σ max(0, 1 - x[right] + x[wrong]) / classes for each row, whose target lists the right classes up to a -1."""

    outputs = ("loss", "is_target")

    def compose(self, x: FloatTensor, target: IntTensor) -> tuple[Tensor, Tensor]:
        shortfalls, counts, is_target = _multilabel_pairs(x, target)
        losses = op.reduce_sum(op.relu(shortfalls) * counts, (-2, -1)) / x.shape[-1]
        return self.reduced(losses), wrap(is_target.astype(np.int32))

    def grad(self, dloss: Tensor, x: Tensor, target: Tensor) -> Tensor:
        return MultilabelMarginLossGrad(self.reduction)(dloss, x, target)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(2, 2, min_side=1), -0.7, 0.7)
        return Call(x, draw.ints(x.shape, -1, x.shape[1] - 1), reduction=draw.choice(*REDUCTIONS))


class MultilabelMarginLossGrad(Reducing):
    """The gradient of MultilabelMarginLoss's scores. MindSpore also passed `is_target`, which is not needed."""

    def compose(self, dy: FloatTensor, x: FloatTensor, target: IntTensor, is_target: IntTensor | None = None) -> Tensor:
        shortfalls, counts, _ = _multilabel_pairs(op.stop_gradient(x), target)
        active = op.keep_where(shortfalls > 0, counts)
        slopes = (op.reduce_sum(active, -2) - op.reduce_sum(active, -1)) / x.shape[-1]
        return slopes * op.expand_dims(self.shared(dy, x.shape[:-1]), -1)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = MultilabelMarginLoss.sample(draw)
        return Call(_sample_incoming(draw, call), *call.inputs, **call.attributes)


class TripletMarginLoss(Reducing):
    """max(0, margin + d(x, positive) − d(x, negative)), where d is the p-norm along axis 1 of the difference + eps.

    With `swap`, d(positive, negative) stands in for the second distance where it is smaller.
    """

    mixes = constants = ("margin",)

    def __init__(self, p: int = 2, swap: bool = False, eps: float = 1e-6, reduction: Reduction = "mean") -> None:
        super().__init__(reduction)
        self.p, self.swap, self.eps = p, swap, eps

    def compose(self, x: FloatTensor, positive: FloatTensor, negative: FloatTensor, margin: FloatTensor) -> Tensor:
        require_rank("margin", margin, 0)

        def distance(a: Tensor, b: Tensor) -> Tensor:
            return p_norm(a - b + self.eps, self.p, 1)

        far = op.minimum(distance(x, negative), distance(positive, negative)) if self.swap else distance(x, negative)
        return self.reduced(op.relu(op.cast(margin, x.dtype) + distance(x, positive) - far))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(2, 2, 1, 3)
        points = [draw.floats(shape, low, low + 0.3) for low in draw.choice((0, 1, 3), (0, 3, 1))]
        choices = {"p": draw.integer(1, 3), "swap": draw.boolean(), "reduction": draw.choice(*REDUCTIONS)}
        return Call(*points, np.array(1.5005, np.float32), **choices)
