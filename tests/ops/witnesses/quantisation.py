import numpy as np

from . import judge, witness


def by_channel(x, vector, axis):
    """A copy of the vector's value for each element of x."""
    if len(vector) == 1:
        return np.full(x.shape, float(vector[0]))
    return np.asarray(vector, float)[np.indices(x.shape)[axis]]


def channel_sums(x, axis):
    return np.array([x.sum()] if axis is None else [part.sum() for part in np.moveaxis(x, axis, 0)])


def assert_nearest_multiple(out, x, step, low, high):
    """Either neighbour will do at a tie, which the rounding of floats decides."""
    slack = np.finfo(out.dtype).eps * 8 + 1e-9
    out = out.astype(float)
    assert (abs(out - np.clip(x, low, high)) <= step / 2 + slack).all()
    assert (abs(out - np.round(out / step) * step) <= slack).all()


def levels(x, low, high, num_bits, narrow_range, channel_axis=-1):
    low, high, count = (
        by_channel(x, low, channel_axis),
        by_channel(x, high, channel_axis),
        2**num_bits - 1 - narrow_range,
    )
    step = (high - low) / count
    below_zero = np.floor(-low / step + 0.5)
    return step, -below_zero * step, (count - below_zero) * step


@judge("FakeQuantWithMinMaxVars", "FakeQuantWithMinMaxVarsPerChannel", "FakeQuantPerLayer", "FakeQuantPerChannel")
def fake_quant(out, x, low, high, **settings):
    assert_nearest_multiple(out, x, *levels(x, low, high, **settings))


@witness("FakeQuantPerLayerGrad", "FakeQuantPerChannelGrad")
def fake_quant_grad(dy, x, low, high, **settings):
    _, low, high = levels(x, low, high, **settings)
    return dy * (low <= x) * (x <= high)


def vars_gradient(axis):
    def gradients(dy, x, low, high, **settings):
        _, low, high = levels(x, low, high, **settings)
        return dy * (low <= x) * (x <= high), channel_sums(dy * (x < low), axis), channel_sums(dy * (x > high), axis)

    return gradients


witness("FakeQuantWithMinMaxVarsGradient")(vars_gradient(None))
witness("FakeQuantWithMinMaxVarsPerChannelGradient")(vars_gradient(-1))


@witness("MinMaxUpdatePerLayer", "MinMaxUpdatePerChannel")
def min_max_update(x, low, high, ema, ema_decay, channel_axis=None):
    parts = [x] if channel_axis is None else np.moveaxis(x, channel_axis, 0)
    new = np.array([[part.min() for part in parts], [part.max() for part in parts]])
    low, high = np.average([[low, high], new], 0, [ema_decay, 1 - ema_decay]) if ema else new
    return low * (low < 0), high * (high > 0)


@judge("FakeLearnedScaleQuantPerLayer", "FakeLearnedScaleQuantPerChannel")
def learned_scale(out, x, alpha, quant_max, neg_trunc, channel_axis=None):
    alpha = by_channel(x, alpha, channel_axis)
    assert_nearest_multiple(out, x, alpha / quant_max, 0 if neg_trunc else -alpha, alpha)


@witness("FakeLearnedScaleQuantPerLayerGradD", "FakeLearnedScaleQuantPerChannelGradD")
def learned_scale_shares(dy, x, alpha, quant_max, neg_trunc, channel_axis=None):
    """Esser et al., Learned Step Size Quantization, equation 3."""
    alpha = by_channel(x, alpha, channel_axis)
    above, below, steps = x > alpha, x < (0 if neg_trunc else -alpha), x / alpha * quant_max
    return dy * ~(above | below), dy * np.select([above, below], [1, -1], (np.floor(steps + 0.5) - steps) / quant_max)


@witness("FakeLearnedScaleQuantPerLayerGrad", "FakeLearnedScaleQuantPerChannelGrad")
def learned_scale_grad(*inputs, neg_trunc, channel_axis=None):
    dx, shares = learned_scale_shares(*inputs, neg_trunc, channel_axis)
    return dx, channel_sums(shares, channel_axis)


@witness("FakeLearnedScaleQuantPerLayerGradDReduce", "FakeLearnedScaleQuantPerChannelGradDReduce")
def learned_scale_sum(shares, channel_axis=None):
    return channel_sums(shares, channel_axis)


@judge("ActsULQ")
def acts_ulq(output, x, low, high, fixed_min):
    step, low, high = levels(x, low.ravel() * (not fixed_min), high.ravel(), 8, False)
    assert_nearest_multiple(output[0], x, step, low, high)
    for mask, distance in (output[1], x - low), (output[2], high - x):
        assert ((mask == (distance >= 0)) | (abs(distance) < 1e-5)).all()
    np.testing.assert_allclose(output[3] * 255 * step, output[0] - np.clip(x, low, high), atol=2e-3)


witness("ActsULQInputGrad")(lambda dy, above_min, below_max: dy * above_min * below_max)
witness("ActULQClampMaxGrad")(lambda dy, mask, loss: np.full([1] * dy.ndim, dy[~mask].sum() + np.vdot(dy, loss)))
witness("ActULQClampMinGrad")(lambda dy, mask, loss: np.full([1] * dy.ndim, dy[~mask].sum() - np.vdot(dy, loss)))


@witness("Quant")
def quant(x, scale, offset, sqrt_mode, round_mode):
    return np.clip(getattr(np, round_mode.lower())(x * scale * (scale if sqrt_mode else 1) + offset), -128, 127)


@witness("Dequant")
def dequant(x, scale, sqrt_mode, relu_flag):
    return (x.clip(0) if relu_flag else x) * by_channel(x, scale * scale if sqrt_mode else scale, 1)


@judge("WtsARQ")
def wts_arq(out, w, low, high, num_bits, offset_flag):
    low, high = low.astype(float).clip(None, 0), high.astype(float).clip(0)
    step = (high - low) / 255 if offset_flag else np.maximum(-low / 128, high / 127)
    assert_nearest_multiple(out, w, np.where(step == 0, 1, step), low, high)


@judge("IFMR")
def ifmr(output, data, low, high, cumsum, with_offset):
    """It does no worse than the data's own range, give or take a bin."""
    (scale,), (offset,) = output
    restored = (np.clip(np.round(data / scale) + offset, -128, 127) - offset) * scale
    assert np.sqrt(np.mean((restored - data) ** 2)) <= (5 / 255 if with_offset else 3 / 127) / 2
    assert offset == round(offset) * with_offset


def nchw(vector):
    return vector[:, None, None]


@witness("BatchNormFold")
def fold(x, mean, variance, step, freeze_bn):
    running, channels = (mean.copy(), np.sqrt(variance + 1e-5)), np.moveaxis(x, 1, 0).reshape(len(mean), -1)
    if step >= freeze_bn:
        return 0 * mean, 0 * mean + 1, *running
    mean[:], variance[:] = 0.9 * mean + 0.1 * channels.mean(1), 0.9 * variance + 0.1 * channels.var(1, ddof=1)
    return channels.mean(1), np.sqrt(channels.var(1) + 1e-5), *running


@witness("BatchNormFoldD")
def fold_from_sums(x, total, squares, mean, variance):
    n = x[:, 0].size
    scatter = squares - total**2 / n
    moved = 0.9 * mean + 0.1 * total / n, 0.9 * variance + 0.1 * scatter / (n - 1)
    return x, total / n, np.sqrt(scatter / n + 1e-5), mean, np.sqrt(variance + 1e-5), *moved


@witness("BatchNormFoldGrad", "BatchNormFoldGradD")
def fold_grad(d_mean, d_std, x, mean, std, step=0, freeze_bn=1):
    return (nchw(d_mean) + nchw(d_std) * (x - nchw(mean)) / nchw(std)) / x[:, 0].size * (step < freeze_bn)


witness("CorrectionMul")(lambda x, gamma, std: np.einsum("oihw,o,o->oihw", x, gamma, 1 / std))
witness("CorrectionMulGradReduce")(lambda x: channel_sums(x, 0))
witness("BatchNormFold2GradReduce")(lambda dy, x: (channel_sums(dy, 1), channel_sums(dy * x, 1)))


@witness("CorrectionMulGrad")
def correction_grad(dy, x, gamma, std):
    return np.einsum("oihw,o->oihw", dy, gamma / std), np.einsum("oihw,oihw->o", dy, x) / std


@witness("BatchNormFold2", "BatchNormFold2D")
def fold2(x, beta, gamma, std, mean, running_std, running_mean=None, step=0, freeze_bn=1):
    """Undo the scaling of the weights, then normalise as usual."""
    std, mean = (std, mean) if step < freeze_bn else (running_std, running_mean)
    return (x * nchw(running_std / gamma) - nchw(mean)) / nchw(std) * nchw(gamma) + nchw(beta)


@witness("BatchNormFold2Grad")
def fold2_grad(dy, x, gamma, std, mean, *rest, freeze_bn):
    """By complex steps. Channels are independent, so all of them can move at once."""
    point = {"x": x, "beta": 0 * gamma, "gamma": gamma, "std": std, "mean": mean}

    def slopes(name):
        return dy * fold2(*{**point, name: point[name] + 1e-20j}.values(), *rest, freeze_bn).imag / 1e-20

    return *(channel_sums(slopes(name), 1) for name in ("std", "mean", "beta", "gamma")), slopes("x")


@witness("BatchNormFold2GradD")
def fold2_grad_from_sums(dy, total, weighted, gamma, std, mean, running_std):
    d_std = total * gamma * mean / std**2 - weighted * running_std / std**2
    return d_std, -total * gamma / std, -total * mean / std, dy * nchw(running_std / std)
