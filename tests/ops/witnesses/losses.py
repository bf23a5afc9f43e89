"""Losses from their definitions, and their gradients by the complex step."""

import numpy as np
from scipy import special

from tests.ops.witnesses import WITNESSES, witness


def divisor(x, reduction):
    return {"mean": x.size, "batchmean": len(x) if x.ndim else 1}.get(reduction, 1)


def reduced(losses, reduction):
    return losses if reduction == "none" else np.sum(losses) / divisor(np.asarray(losses), reduction)


def binary_entropy(p, labels, weight=None):
    return -(labels * np.log(p) + (1 - labels) * np.log(1 - p)) * (1 if weight is None else weight)


def smooth_l1(x, labels, beta):
    distance = (x - labels) * np.sign((x - labels).real)
    return np.where(distance.real < beta, distance**2 / beta / 2, distance - beta / 2)


ELEMENTS = {
    "SigmoidCrossEntropyWithLogits": lambda x, labels: binary_entropy(1 / (1 + np.exp(-x)), labels),
    "SmoothL1Loss": smooth_l1,
    "SoftMarginLoss": lambda x, labels: np.log(1 + np.exp(-x * labels)),
    "KLDivLoss": lambda x, labels: special.xlogy(labels.clip(0), labels.clip(0)) - labels.clip(0) * x,
    "BinaryCrossEntropy": binary_entropy,
}


def enter(name, each):
    @witness(name)
    def loss(*inputs, reduction="none", **attributes):
        return reduced(each(*inputs, **attributes), reduction)

    @witness(f"{name}Grad")
    def gradient(x, labels, dy, reduction="none", **attributes):
        return dy * each(x + 1e-20j, labels, **attributes).imag * 1e20 / divisor(x, reduction)


for name, each in ELEMENTS.items():
    enter(name, each)

kl_gradient = WITNESSES["KLDivLossGrad"]
WITNESSES["KLDivLossGrad"] = lambda dy, x, labels, reduction: kl_gradient(x, labels, dy, reduction)


@witness("BCEWithLogitsLoss")
def bce_with_logits(x, labels, weight, pos_weight, reduction):
    p = special.expit(x)
    return reduced(-weight * (pos_weight * labels * np.log(p) + (1 - labels) * np.log(1 - p)), reduction)
