"""Normalisations from their definitions, and their gradients by the complex step, which is exact to rounding."""

import numpy as np

from . import witness


def gradient(function, x):
    """Of a function with one real value, which extends to complex arguments."""
    steps = np.eye(x.size).reshape(-1, *x.shape) * 1e-30j
    return np.reshape([function(x + step).imag * 1e30 for step in steps], x.shape)


def standard(x, axes, epsilon):
    centred = x - x.mean(axes, keepdims=True)
    return centred / np.sqrt((centred**2).mean(axes, keepdims=True) + epsilon)


def over_batch(x, data_format):
    """The axes that are not the channels', and the shape in which a value for each channel broadcasts."""
    channel = x.ndim - 1 if data_format == "NHWC" else 1
    return tuple(a for a in range(x.ndim) if a != channel), [-1 if a == channel else 1 for a in range(x.ndim)]


@witness("BatchNorm")
def batch_norm(x, scale, bias, mean, variance, epsilon, momentum, is_training, data_format="NCHW"):
    axes, shape = over_batch(x, data_format)
    used = (x.mean(axes), x.var(axes)) if is_training else (mean, variance)
    y = (x - used[0].reshape(shape)) * (scale / np.sqrt(used[1] + epsilon)).reshape(shape) + bias.reshape(shape)
    mean[:], variance[:] = (1 - momentum) * np.array([mean, variance]) + momentum * np.array(used)
    return y, *used


@witness("BatchNormGrad", "FusedBatchNormGrad", "SyncBatchNormGrad")
def batch_norm_grad(dy, x, scale, mean, variance, reserve, epsilon, is_training=True, data_format="NCHW"):
    axes, shape = over_batch(x, data_format)

    def normal(x):
        return (
            standard(x, axes, epsilon)
            if is_training
            else (x - mean.reshape(shape)) / np.sqrt(variance + epsilon).reshape(shape)
        )

    return (
        gradient(lambda x: (dy * normal(x) * scale.reshape(shape)).sum(), x),
        (dy * normal(x)).sum(axes),
        dy.sum(axes),
    )


witness("FusedBatchNorm", "FusedBatchNormEx", "SyncBatchNorm")(
    lambda *inputs, **a: batch_norm(*inputs, is_training=True, **a)
)
witness("FusedBatchNormGradCPU")(lambda dy, x, scale, bias, *rest, **a: batch_norm_grad(dy, x, scale, *rest, None, **a))
witness("BNTrainingUpdateGrad")(lambda dy, x, mean, var, **a: batch_norm_grad(dy, x, mean, mean, var, None, **a)[1:])


@witness("BNTrainingReduce")
def sums(x, data_format):
    axes, _ = over_batch(x, data_format)
    return x.sum(axes), (x * x).sum(axes)


@witness("BNTrainingUpdate")
def update(x, total, squares, scale, bias, mean, variance, epsilon):
    axes, shape = over_batch(x, "NCHW")
    mean[:] = 0.9 * mean + 0.1 * x.mean(axes)
    variance[:] = 0.9 * variance + 0.1 * x.var(axes, ddof=x.size > mean.size)
    return standard(x, axes, epsilon) * scale.reshape(shape) + bias.reshape(shape), mean, variance, x.mean(axes)


@witness("BNTrainingReduceGrad")
def reduce_grad(dy, x, dscale, dbias, scale, mean, variance, epsilon):
    axes, shape = over_batch(x, "NCHW")
    through_statistics = (
        (dbias.reshape(shape) + dscale.reshape(shape) * standard(x, axes, epsilon)) * mean.size / x.size
    )
    return (dy - through_statistics) * (scale / np.sqrt(variance + epsilon)).reshape(shape)


@witness("LayerNorm")
def layer_norm(x, gamma, beta, begin_norm_axis, begin_params_axis, epsilon):
    axes = tuple(range(x.ndim))[begin_norm_axis:]
    return standard(x, axes, epsilon) * gamma + beta, x.mean(axes, keepdims=True), x.var(axes, keepdims=True)


@witness("LayerNormGrad")
def layer_norm_grad(x, dy, variance, mean, gamma, **attributes):
    def total(x, gamma, beta):
        return (dy * layer_norm(x, gamma, beta, **attributes)[0]).sum()

    return (
        gradient(lambda x: total(x, gamma, 0), x),
        gradient(lambda gamma: total(x, gamma, 0), gamma),
        gradient(lambda beta: total(x, gamma, beta), gamma),
    )


@witness("LayerNormGradGrad")
def layer_norm_grad_grad(
    x, dy, variance, mean, gamma, ddx, ddgamma, ddbeta, begin_norm_axis, begin_params_axis, epsilon
):
    axes = tuple(range(x.ndim))[begin_norm_axis:]

    def total(x, dy, gamma):
        """Σ dy · (the change of LayerNorm's result in the direction ddx, ddgamma, ddbeta)."""
        centred, moved = x - x.mean(axes, keepdims=True), ddx - ddx.mean(axes, keepdims=True)
        spread = (centred**2).mean(axes, keepdims=True) + epsilon
        change = moved * spread**-0.5 - centred * (centred * moved).mean(axes, keepdims=True) * spread**-1.5
        return (dy * (gamma * change + ddgamma * standard(x, axes, epsilon) + ddbeta)).sum()

    return (
        gradient(lambda x: total(x, dy, gamma), x),
        gradient(lambda dy: total(x, dy, gamma), dy),
        gradient(lambda gamma: total(x, dy, gamma), gamma),
    )


@witness("InstanceNorm")
def instance_norm(x, gamma, beta, mean, variance, epsilon, is_training):
    def alone(sample):
        return batch_norm(sample[None], gamma, beta, mean.copy(), variance.copy(), epsilon, 0, is_training)

    y, means, variances = map(np.concatenate, zip(*map(alone, x)))
    return y, means, (variances + epsilon) ** -0.5


@witness("InstanceNormGrad")
def instance_norm_grad(dy, x, gamma, mean, inverse):
    rows, dy = x.reshape(len(mean), -1), dy.reshape(len(mean), -1)
    normal, count = (rows - mean[:, None]) * inverse[:, None], rows.shape[1]
    jacobians = np.eye(count) - (1 + normal[:, None] * normal[..., None]) / count
    dx = np.einsum("r,rij,rj->ri", np.tile(gamma, len(x)) * inverse, jacobians, dy)
    return dx.reshape(x.shape), *[each.reshape(*x.shape[:2], -1).sum((0, 2)) for each in (dy * normal, dy)]


@witness("L2Normalize")
def unit(x, axis, epsilon):
    return x / np.linalg.norm(x, axis=axis, keepdims=True).clip(epsilon**0.5)


@witness("L2NormalizeGrad")
def unit_grad(x, y, dy, axis, epsilon):
    norm = np.linalg.norm(x, axis=axis, keepdims=True)
    return np.where(norm**2 < epsilon, dy, dy - y * (y * dy).sum(axis, keepdims=True)) / norm.clip(epsilon**0.5)


@witness("LRN")
def local_response(x, depth_radius, bias, alpha, beta):
    sums = [(x[:, max(c - depth_radius, 0) : c + depth_radius + 1] ** 2).sum(1) for c in range(x.shape[1])]
    return x / (bias + alpha * np.stack(sums, 1)) ** beta


witness("LRNGrad")(lambda dy, x, y, **a: gradient(lambda x: (dy * local_response(x, **a)).sum(), x))
