"""Losses that compare each prediction with its own label. Their `Grad` operators run the same rules."""

import math
from typing import Annotated, Any

from ....core.checks import Positive, Reduction, checked, one_of, renamed
from ....core.operands import FloatTensor, require_shape
from ....core.primitive import Primitive
from ....core.registry import op
from ....core.sampling import Bounds, Call, Draw
from ....core.settings import differences
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype

REDUCTIONS = ("mean", "sum", "none")


class Reducing(Primitive, family=True):
    """A loss that is averaged, summed, or left as it is."""

    def __init__(self, reduction: Reduction = "mean") -> None:
        self.reduction = reduction.lower()

    def reduced(self, losses: Tensor) -> Tensor:
        if self.reduction == "none":
            return losses
        total = op.reduce_sum(op.cast(losses, mstype.float64))  # so that the order of the terms does not show
        return op.cast(self.shared(total, losses.shape), losses.dtype)

    def shared(self, x: Tensor, shape: tuple[int, ...]) -> Tensor:
        """x over the count that the reduction divides by."""
        if self.reduction in ("none", "sum"):
            return x
        return x / math.prod(shape[:1] if self.reduction == "batchmean" else shape)


class Pointwise(Reducing, family=True):
    """A member gives the loss of `each` element, and its `slope` in the prediction."""

    each: Any
    slope: Any
    logit_range: Bounds = (None, None)
    label_range: Bounds = (None, None)

    def compose(self, logits: FloatTensor, labels: FloatTensor) -> Tensor:
        require_shape("labels", labels, logits.shape)
        return self.reduced(self.each(logits, labels))

    def grad_logits(self, dout: Tensor, logits: Tensor, labels: Tensor) -> Tensor:
        return self.shared(dout, logits.shape) * self.slope(logits, labels)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(min_side=1)
        logits, labels = draw.floats(shape, *cls.logit_range), draw.floats(shape, *cls.label_range)
        return Call(logits, labels, **cls.sample_attributes(draw))

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        return {"reduction": draw.choice(*REDUCTIONS)}


class PointwiseGrad(Primitive, family=True):
    """The gradient of the predictions, from the attributes and inputs of the loss `of`, and the incoming gradient."""

    of: type[Pointwise]

    def __init__(self, *attributes: Any, **named: Any) -> None:
        self._loss = self.of(*attributes, **named)
        vars(self).update(self._loss.attrs)

    def compose(self, logits: FloatTensor, labels: FloatTensor, dy: FloatTensor) -> Tensor:
        require_shape("labels", labels, logits.shape)
        return self._loss.grad_logits(dy, logits, labels)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = cls.of.sample(draw)
        logits, labels = call.inputs[:2]
        dy = draw.floats(logits.shape if call.attributes.get("reduction", "none") == "none" else ())
        return Call(logits, labels, dy, **call.attributes)


class SigmoidCrossEntropyWithLogits(Pointwise):
    """-labels · log p - (1 - labels) · log(1 - p), where p = sigmoid(logits)."""

    constants = ("labels",)
    label_range = (0, 1)
    reduction = "none"

    def __init__(self) -> None:
        pass

    def each(self, logits: Tensor, labels: Tensor) -> Tensor:
        return op.relu(logits) - logits * labels + op.Softplus()(-op.abs(logits))

    def slope(self, logits: Tensor, labels: Tensor) -> Tensor:
        return op.sigmoid(logits) - labels

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        return {}


class SigmoidCrossEntropyWithLogitsGrad(PointwiseGrad):
    """dy · (sigmoid(logits) - labels)."""

    of = SigmoidCrossEntropyWithLogits


class SmoothL1Loss(Pointwise):
    """d² / (2 beta) while the distance d = |logits - labels| is below beta, and d - beta / 2 from there."""

    @renamed(sigma="beta")
    @checked
    def __init__(self, beta: Positive = 1.0, reduction: Reduction = "none") -> None:
        super().__init__(reduction)
        self.beta = beta

    def reduced(self, losses: Tensor) -> Tensor:
        """This one alone gave a vector of one element."""
        return losses if self.reduction == "none" else op.reshape(super().reduced(losses), (1,))

    def each(self, logits: Tensor, labels: Tensor) -> Tensor:
        distance = op.abs(logits - labels)
        near = op.minimum(distance, self.beta)
        return near * near / (2 * self.beta) + (distance - near)

    def slope(self, logits: Tensor, labels: Tensor) -> Tensor:
        return op.minimum(op.maximum((logits - labels) / self.beta, -1), 1)

    def grad_labels(self, dout: Tensor, logits: Tensor, labels: Tensor) -> Tensor:
        return self.grad_logits(dout, labels, logits)

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        return {"beta": draw.number(0.5, 2.5), **super().sample_attributes(draw)}


class SmoothL1LossGrad(PointwiseGrad):
    """dy times (logits - labels) / beta, clipped to [-1, 1]."""

    of = SmoothL1Loss


class SoftMarginLoss(Pointwise):
    """log(1 + exp(-labels · logits))."""

    def each(self, logits: Tensor, labels: Tensor) -> Tensor:
        return op.Softplus()(-labels * logits)

    def slope(self, logits: Tensor, labels: Tensor) -> Tensor:
        return -labels * op.sigmoid(-labels * logits)

    def grad_labels(self, dout: Tensor, logits: Tensor, labels: Tensor) -> Tensor:
        return self.grad_logits(dout, labels, logits)


class SoftMarginLossGrad(PointwiseGrad):
    """-dy · labels · sigmoid(-labels · logits)."""

    of = SoftMarginLoss


class KLDivLoss(Pointwise):
    """labels · (log labels - logits), or 0 where a label is not positive. The logits are log-probabilities."""

    constants = ("labels",)
    label_range = (-0.5, 1)

    def __init__(self, reduction: Annotated[str, one_of(*REDUCTIONS, "batchmean")] = "mean") -> None:
        self.reduction = reduction.lower()

    def each(self, logits: Tensor, labels: Tensor) -> Tensor:
        return op.keep_where(labels > 0, labels * (op.log(labels) - logits))

    def slope(self, logits: Tensor, labels: Tensor) -> Tensor:
        return -op.relu(labels)

    def grad_labels(self, dout: Tensor, logits: Tensor, labels: Tensor) -> Tensor | None:
        if not differences.KL_LABELS_HAVE_GRADIENTS:
            return None
        return self.shared(dout, logits.shape) * op.keep_where(labels > 0, op.log(labels) + 1 - logits)

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        return {"reduction": draw.choice(*REDUCTIONS, "batchmean")}


class KLDivLossGrad(PointwiseGrad):
    """-dy · labels, from (dy, logits, labels). While labels had a gradient, it gave both, from (logits, labels, dy)."""

    of = KLDivLoss
    _loss: KLDivLoss

    def compose(self, first: FloatTensor, second: FloatTensor, third: FloatTensor) -> Any:
        if differences.KL_LABELS_HAVE_GRADIENTS:
            return super().compose(first, second, third), self._loss.grad_labels(third, first, second)
        return super().compose(second, third, first)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = super().sample(draw)
        logits, labels, dy = call.inputs
        return Call(dy, logits, labels, **call.attributes)


_TINY = 1e-12


class BinaryCrossEntropy(Pointwise):
    """-weight · (labels · log p + (1 - labels) · log(1 - p)). The `logits` are the probabilities p."""

    constants = ("labels", "weight")
    logit_range, label_range = (0.05, 0.95), (0, 1)

    def compose(self, logits: FloatTensor, labels: FloatTensor, weight: FloatTensor | None = None) -> Tensor:
        require_shape("labels", labels, logits.shape)
        losses = -(labels * op.log(logits + _TINY) + (1 - labels) * op.log(1 - logits + _TINY))
        return self.reduced(_weighted(losses, "weight", weight))

    def grad_logits(self, dout: Tensor, logits: Tensor, labels: Tensor, weight: Tensor | None = None) -> Tensor:
        return BinaryCrossEntropyGrad(self.reduction)(logits, labels, dout, weight)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = super().sample(draw)
        return Call(*call.inputs, draw.choice(None, draw.floats(call.inputs[0].shape, 0, 2)), **call.attributes)


class BinaryCrossEntropyGrad(PointwiseGrad):
    """dy · weight · (p - labels) / (p · (1 - p))."""

    of = BinaryCrossEntropy

    def compose(
        self, logits: FloatTensor, labels: FloatTensor, dy: FloatTensor, weight: FloatTensor | None = None
    ) -> Tensor:
        require_shape("labels", labels, logits.shape)
        slope = (logits - labels) / op.maximum(logits * (1 - logits), _TINY)
        return self._loss.shared(dy, logits.shape) * _weighted(slope, "weight", weight)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = super().sample(draw)
        return Call(*call.inputs, draw.choice(None, draw.floats(call.inputs[0].shape, 0, 2)), **call.attributes)


class BCEWithLogitsLoss(Reducing):
    """-weight · (pos_weight · label · log p + (1 - label) · log(1 - p)), where p = sigmoid(logits)."""

    constants = ("weight", "pos_weight")
    mixes = ("label", "weight", "pos_weight")

    def compose(
        self, logits: FloatTensor, label: FloatTensor, weight: FloatTensor | None, pos_weight: FloatTensor | None
    ) -> Tensor:
        require_shape("label", label, logits.shape)
        softplus = op.Softplus()
        losses = _weighted(label * softplus(-logits), "pos_weight", pos_weight) + (1 - label) * softplus(logits)
        return self.reduced(_weighted(losses, "weight", weight))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(min_side=1)
        weights = [draw.floats(draw.broadcastable_to(shape), 0, 2) for _ in range(2)]
        return Call(draw.floats(shape), draw.floats(shape, 0, 1), *weights, reduction=draw.choice(*REDUCTIONS))


def _weighted(losses: Tensor, name: str, weight: Tensor | None) -> Tensor:
    if weight is None:
        return losses
    if weight.ndim > losses.ndim or any(n not in (1, m) for n, m in zip(weight.shape[::-1], losses.shape[::-1])):
        raise ValueError(f"'{name}' must broadcast to shape {losses.shape}, but has {weight.shape}")
    return losses * weight
