"""The mathematics of the operators that a student meets first, in the names that their rules use.

Any other operator is shown by its docstring and the source of its rules.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from ..core.primitive import Primitive


class Formula(NamedTuple):
    forward: str
    backward: str  # a line for each input
    reason: str


_SAME = "Only the arrangement of the numbers changed, so the gradient is arranged back."
_WINDOWS = " The indices are written for NCHW, one group, a stride and a dilation of 1, and no padding."
_RESHAPED = Formula("out = x, in another shape", "dx = dout, in the shape of x", _SAME)

FORMULAS = {
    "Add": Formula("out = x + y", "dx = dout\ndy = dout", "A sum moves exactly as much as either of its terms."),
    "Sub": Formula("out = x − y", "dx = dout\ndy = −dout", "A difference moves with x, and against y."),
    "Mul": Formula("out = x · y", "dx = dout · y\ndy = dout · x", "Each factor's slope is the other factor."),
    "Sin": Formula("out = sin x", "dx = dout · cos x", "The slope of the sine is the cosine."),
    "Cos": Formula("out = cos x", "dx = −dout · sin x", "The slope of the cosine is minus the sine."),
    "Exp": Formula("out = exp x", "dx = dout · out", "The exponential is its own slope."),
    "Log": Formula("out = log x", "dx = dout / x", "The slope grows without bound as x nears 0."),
    "ReLU": Formula(
        "out = max(x, 0)",
        "dx = dout where x > 0, and 0 elsewhere",
        "The slope is 1 where the input passed, and 0 where it was cut off.",
    ),
    "Tanh": Formula(
        "out = tanh x",
        "dx = dout · (1 − out²)",
        "The slope is at most 1, and near 0 where the result is near ±1. So a chain of these shrinks a gradient.",
    ),
    "Sigmoid": Formula("out = 1 / (1 + exp(−x))", "dx = dout · out · (1 − out)", "The slope is at most ¼."),
    "Softmax": Formula(
        "out[i] = exp(logits[i]) / Σⱼ exp(logits[j])",
        "dlogits[i] = out[i] · (dout[i] − Σⱼ dout[j] · out[j])",
        "The results sum to 1, so one gains only what the others lose. A dout that is equal everywhere gives 0.",
    ),
    "LogSoftmax": Formula(
        "out[i] = logits[i] − log Σⱼ exp(logits[j])",
        "dlogits[i] = dout[i] − exp(out[i]) · Σⱼ dout[j]",
        "Each logit raises its own result, and lowers every result by its probability.",
    ),
    "SoftmaxCrossEntropyWithLogits": Formula(
        "loss = −Σᵢ labels[i] · log softmax(logits)[i]",
        "dlogits = dloss · (softmax(logits) − labels)",
        "The gradient is the prediction's error.",
    ),
    "BiasAdd": Formula(
        "out[n,c] = x[n,c] + bias[c]",
        "dx = dout\ndbias[c] = Σₙ dout[n,c]",
        "One bias is broadcast to every place in its channel c, so its gradient is summed over those places.",
    ),
    "Conv2D": Formula(
        "out[n,o,r,s] = Σ w[o,c,i,j] · x[n,c,r+i,s+j],  over c, i, j",
        "dx[n,c,r,s] = Σ dout[n,o,r−i,s−j] · w[o,c,i,j],  over o, i, j\n"
        "dw[o,c,i,j] = Σ dout[n,o,r,s] · x[n,c,r+i,s+j],  over n, r, s",
        "A pixel lies in many windows, and a weight meets every window. Each sums over all its uses." + _WINDOWS,
    ),
    "MaxPool": Formula(
        "out[window] = the largest x in that window",
        "dx[p] = Σ dout[window],  over the windows that p won",
        "Only a window's largest value reached the result. The others could move a little and change nothing.",
    ),
    "AvgPool": Formula(
        "out[window] = Σ x[p] / size,  over the p in that window",
        "dx[p] = Σ dout[window] / size,  over the windows that hold p",
        "Every value counted equally, so a window's gradient is shared out equally.",
    ),
    "ReduceSum": Formula("out = Σᵢ x[i]", "dx[i] = dout", "Each term gets a copy of its sum's gradient."),
    "ReduceMean": Formula("out = Σᵢ x[i] / n", "dx[i] = dout / n", "The n terms share their mean's gradient."),
    "Reshape": _RESHAPED,
    "Flatten": _RESHAPED,
}


def formula_of(primitive: Primitive) -> Formula | None:
    """A user's own operator may share a name with one of ours, but not its mathematics."""
    if not type(primitive).__module__.startswith("msops."):
        return None
    if primitive.name == "BatchNorm":
        return _normalisation(primitive)
    return _product(primitive) if primitive.name in ("MatMul", "BatchMatMul") else FORMULAS.get(primitive.name)


def _normalisation(batch_norm: Any) -> Formula:
    forward = "out = scale · z + bias,  z = (x − mean) / s,  s = √(variance + ε)"
    weights = "\ndscale = Σ dout · z\ndbias = Σ dout"
    if not batch_norm.is_training:
        reason = "Outside training the mean and the variance are constants. The sums are over each channel."
        return Formula(forward, "dx = dout · scale / s" + weights, reason)
    reason = "Every x also moves its channel's mean and variance, which gives the two terms that are subtracted."
    return Formula(forward, "dx = (dout − mean(dout) − z · mean(dout · z)) · scale / s" + weights, reason)


def _product(matmul: Any) -> Formula:
    a, a_flipped = ("aᵀ", "a") if matmul.transpose_a else ("a", "aᵀ")
    b, b_flipped = ("bᵀ", "b") if matmul.transpose_b else ("b", "bᵀ")
    da = f"{b} @ doutᵀ" if matmul.transpose_a else f"dout @ {b_flipped}"
    db = f"doutᵀ @ {a}" if matmul.transpose_b else f"{a_flipped} @ dout"
    reason = "Each element was multiplied into a whole row or column of the result, and sums over those uses."
    return Formula(f"out = {a} @ {b}", f"da = {da}\ndb = {db}", reason)
