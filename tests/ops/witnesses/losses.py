"""Losses from their definitions, and their gradients by the complex step."""

import numpy as np
from scipy import special

from tests.ops.witnesses import WITNESSES, judge, witness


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
    def gradient(x, labels, dy, weight=None, reduction="none", **attributes):
        dy = dy if weight is None else dy * weight
        return dy * each(x + 1e-20j, labels, **attributes).imag * 1e20 / divisor(x, reduction)


for name, each in ELEMENTS.items():
    enter(name, each)

smooth_l1_loss = WITNESSES["SmoothL1Loss"]


@witness("SmoothL1Loss")
def smooth_l1_as_a_vector(x, labels, beta, reduction):
    return np.reshape(smooth_l1_loss(x, labels, beta=beta, reduction=reduction), x.shape if reduction == "none" else 1)


kl_gradient = WITNESSES["KLDivLossGrad"]
WITNESSES["KLDivLossGrad"] = lambda dy, x, labels, reduction: kl_gradient(x, labels, dy, reduction=reduction)


@witness("BCEWithLogitsLoss")
def bce_with_logits(x, labels, weight, pos_weight, reduction):
    p = special.expit(x)
    return reduced(-weight * (pos_weight * labels * np.log(p) + (1 - labels) * np.log(1 - p)), reduction)


def complex_step(function, x, dy):
    """The gradient of Σ dy · function(x)."""
    steps = 1e-20j * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([np.sum(dy * function(x + step)).imag * 1e20 for step in steps], x.shape)


def hinge(z):
    return z if z.real > 0 else 0


@witness("NLLLoss")
def nll(x, labels, weight, reduction, total=None):
    losses = np.array([-weight[label] * row[label] for row, label in zip(x, labels)])
    total = weight[labels].sum() if total is None else total
    return {"none": losses, "sum": losses.sum(), "mean": losses.sum() / total}[reduction], total


@witness("NLLLossGrad")
def nll_grad(x, dy, labels, weight, total, reduction):
    return complex_step(lambda z: nll(z, labels, weight, reduction, total)[0], x, dy)


@witness("MultiMarginLoss")
def multi_margin(x, labels, weight, p, margin, reduction):
    sums = [sum(hinge(margin - row[k] + other) ** p for other in np.delete(row, k)) for row, k in zip(x, labels)]
    return reduced(weight[labels] * sums / x.shape[1], reduction)


@witness("MultiMarginLossGrad")
def multi_margin_grad(dy, x, *others, **attributes):
    return complex_step(lambda z: multi_margin(z, *others, **attributes), x, dy)


@witness("MultilabelMarginLoss")
def multilabel_margin(x, target, reduction):
    lists = [row[: [*row, -1].index(-1)] for row in target]
    pairs = [
        [(right, wrong) for right in own for wrong in np.delete(row, listed)]
        for row, listed, own in zip(x, lists, map(np.take, x, lists))
    ]
    losses = np.array([sum(hinge(1 - right + wrong) for right, wrong in row) / x.shape[1] for row in pairs])
    return reduced(losses, reduction), [np.isin(range(x.shape[1]), listed) for listed in lists]


@witness("MultilabelMarginLossGrad")
def multilabel_margin_grad(dy, x, target, reduction):
    return complex_step(lambda z: multilabel_margin(z, target, reduction)[0], x, dy)


@judge("UniformSampler", "UniformCandidateSampler")
def uniform_sampler(result, true_classes, num_true, **attributes):
    candidates(lambda k: 0 * k + 1 / attributes["range_max"], result, true_classes, **attributes)


@judge("LogUniformCandidateSampler")
def log_uniform_sampler(result, true_classes, num_true, **attributes):
    candidates(
        lambda k: np.log((k + 2) / (k + 1)) / np.log(attributes["range_max"] + 1), result, true_classes, **attributes
    )


def candidates(chance, result, true_classes, num_sampled, unique, range_max):
    sampled, true_counts, sampled_counts = result
    assert sampled.shape == (num_sampled,) and true_counts.shape == true_classes.shape
    assert set(sampled) <= set(range(range_max)) and (len(set(sampled)) == num_sampled or not unique)
    p, counts = chance(np.append(true_classes, sampled)), np.append(true_counts, sampled_counts)
    after_redraws = [1 - (1 - p) ** tries for tries in range(num_sampled + 1, 200)] * unique
    assert np.isclose([p * num_sampled, *after_redraws], counts, rtol=1e-5).all(1).any()


@witness("ComputeAccidentalHits")
def accidental_hits(true_classes, sampled, num_true):
    hits = [(row, list(sampled).index(k)) for (row, _), k in np.ndenumerate(true_classes) if k in sampled]
    return *np.reshape(hits, (-1, 2)).T, [-3.4028235e38] * len(hits)


@judge("NoRepeatNGram")
def no_repeat(result, sequences, log_probs, ngram_size):
    for (item, beam, word), value in np.ndenumerate(result):
        longer = [*sequences[item, beam], word]
        *earlier, last = (longer[k : k + ngram_size] for k in range(len(longer) - ngram_size + 1))
        assert value == (np.finfo(result.dtype).min if last in earlier else log_probs[item, beam, word])
