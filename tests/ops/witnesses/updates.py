"""Each update rule in its textbook form. A sparse one is its dense rule, applied row by row."""

import numpy as np

from . import judge, witness


def put(*pairs):
    for array, value in pairs:
        array[...] = value
    return tuple(array for array, _ in pairs)


def soft_threshold(x, by):
    return np.sign(x) * np.maximum(np.abs(x) - by, 0)


def row_by_row(rule, tables, gradient, indices, merged=False):
    for place, index in enumerate(indices):
        if not (merged and index in indices[:place]):
            g = gradient[indices == index].sum(0) if merged else gradient[place]
            rule(*[table[index, ...] for table in tables], g)
    return tables


@witness("ApplyGradientDescent")
def descent(w, rate, g):
    return put((w, w - rate * g))[0]


@witness("ApplyProximalGradientDescent")
def proximal(w, rate, l1, l2, g):
    return put((w, soft_threshold(w - rate * g, rate * l1) / (1 + rate * l2)))[0]


@witness("SparseApplyProximalGradientDescent")
def sparse_proximal(w, rate, l1, l2, g, indices):
    return row_by_row(lambda w, g: proximal(w, rate, l1, l2, g), [w], g, indices)[0]


@witness("ApplyMomentum")
def momentum(w, velocity, rate, g, keep, use_nesterov=False, gradient_scale=1):
    put((velocity, keep * velocity + g))
    return descent(w, rate, g + keep * velocity if use_nesterov else velocity)


@witness("FusedWeightScaleApplyMomentum")
def scaled_momentum(decay, scale, w, velocity, rate, g, keep):
    return momentum(w, velocity, rate, scale * g + scale * decay * w, keep)


@witness("SparseApplyMomentum")
def sparse_momentum(w, velocity, rate, g, indices, keep, use_nesterov):
    return row_by_row(lambda w, v, g: momentum(w, v, rate, g, keep, use_nesterov), [w, velocity], g, indices)[0]


@witness("ApplyKerasMomentum")
def keras_momentum(w, velocity, rate, g, keep, use_nesterov):
    new = keep * velocity - rate * g
    return put((w, w + (keep * new - rate * g if use_nesterov else new)), (velocity, new))


@witness("SGD")
def sgd(w, g, rate, velocity, keep, stat, dampening=0, weight_decay=0, nesterov=False):
    g = g + weight_decay * w
    if keep:
        put((velocity, np.where(stat > 0, g, keep * velocity + (1 - dampening) * g)), (stat, np.minimum(stat, 0)))
        g = g + keep * velocity if nesterov else velocity
    return descent(w, rate, g)


@witness("ApplyAddSign")
def add_sign(w, m, rate, alpha, decay, beta, g):
    put((m, beta * m + (1 - beta) * g))
    return descent(w, rate, (alpha + decay * np.sign(g * m)) * g), m


@witness("ApplyPowerSign")
def power_sign(w, m, rate, logbase, decay, beta, g):
    put((m, beta * m + (1 - beta) * g))
    return descent(w, rate, np.exp(logbase) ** (decay * np.sign(g * m)) * g), m


def averages(m, v, beta1, beta2, g):
    put((m, m + (1 - beta1) * (g - m)), (v, v + (1 - beta2) * (g**2 - v)))


@witness("AdamNoUpdateParam")
def adam_change(m, v, power1, power2, rate, beta1, beta2, eps, g, use_nesterov):
    averages(m, v, beta1, beta2, g)
    first = (beta1 * m + (1 - beta1) * g if use_nesterov else m) / (1 - power1)
    return -rate * first / (np.sqrt(v / (1 - power2)) + eps / np.sqrt(1 - power2))


@witness("Adam")
def adam(w, m, v, *rest, use_nesterov):
    return descent(w, -1, adam_change(m, v, *rest, use_nesterov)), m, v


@witness("FusedSparseAdam")
def sparse_adam(w, *rest, use_nesterov):
    dense = np.zeros_like(w)
    np.add.at(dense, rest[-1], rest[-2])
    return adam(w, *rest[:-2], dense, use_nesterov=use_nesterov)


@witness("FusedSparseLazyAdam")
def lazy_adam(w, m, v, *rest, use_nesterov):
    def rule(w, m, v, g):
        adam(w, m, v, *rest[:-2], g, use_nesterov=use_nesterov)

    return row_by_row(rule, [w, m, v], *rest[-2:], merged=True)


@witness("ApplyAdamWithAmsgrad")
def amsgrad(w, m, v, top, power1, power2, rate, g, beta1, beta2, epsilon):
    averages(m, v, beta1, beta2, g)
    put((top, np.maximum(top, v)))
    return descent(w, rate * (1 - power2) ** 0.5 / (1 - power1), m / (top**0.5 + epsilon)), m, v, top


@witness("ApplyAdaMax")
def adamax(w, m, v, power, rate, beta1, beta2, eps, g):
    put((m, beta1 * m + (1 - beta1) * g), (v, np.maximum(beta2 * v, abs(g))))
    return descent(w, rate / (1 - power), m / (v + eps)), m, v


@witness("AdamWeightDecay", "FusedCastAdamWeightDecay")
def adamw(w, m, v, rate, beta1, beta2, eps, decay, g, norm=1):
    averages(m, v, beta1, beta2, g / norm)
    return descent(w, rate, m / (v**0.5 + eps) + decay * w), m, v


@witness("ApplyAdagrad", "ApplyAdagradV2")
def adagrad(w, total, rate, g, update_slots, epsilon=0):
    total += update_slots * g**2
    return descent(w, rate, g / (total**0.5 + epsilon)), total


@witness("SparseApplyAdagrad", "SparseApplyAdagradV2")
def sparse_adagrad(w, total, g, indices, lr, **options):
    merged = "epsilon" not in options  # as the real kernels do
    return row_by_row(lambda w, total, g: adagrad(w, total, lr, g, **options), [w, total], g, indices, merged=merged)


@witness("ApplyProximalAdagrad")
def proximal_adagrad(w, total, rate, l1, l2, g):
    total += g**2
    return proximal(w, rate / total**0.5, l1, l2, g), total


@witness("SparseApplyProximalAdagrad")
def sparse_proximal_adagrad(w, total, rate, l1, l2, g, indices, merged=False):
    return row_by_row(lambda w, total, g: proximal_adagrad(w, total, rate, l1, l2, g), [w, total], g, indices, merged)


@witness("FusedSparseProximalAdagrad")
def fused_proximal_adagrad(*inputs):
    return sparse_proximal_adagrad(*inputs, merged=True)


@witness("ApplyAdagradDA")
def dual_averaging(w, total, squares, g, rate, l1, l2, step):
    put((total, total + g), (squares, squares + g**2))
    return *put((w, -soft_threshold(total, l1 * step) / (l2 * step + squares**0.5 / rate))), total, squares


@witness("SparseApplyAdagradDA")
def sparse_dual_averaging(w, total, squares, g, indices, *rest):
    return row_by_row(lambda *row: dual_averaging(*row, *rest), [w, total, squares], g, indices)[0]


@witness("ApplyFtrl")
def ftrl(w, n, z, g, lr, l1, l2, lr_power, l2_shrinkage=0):
    sigma = ((n + g**2) ** -lr_power - n**-lr_power) / lr
    put((z, z + g + 2 * l2_shrinkage * w - sigma * w), (n, n + g**2))
    return put((w, -soft_threshold(z, l1) / (n**-lr_power / lr + 2 * l2)))[0]


@witness("SparseApplyFtrl", "SparseApplyFtrlV2")
def sparse_ftrl(w, n, z, g, indices, merged=False, **options):
    return row_by_row(lambda *row: ftrl(*row, **options), [w, n, z], g, indices, merged)


@witness("FusedSparseFtrl")
def fused_ftrl(*inputs, **options):
    return sparse_ftrl(*inputs, merged=True, **options)


@witness("ApplyRMSProp")
def rmsprop(w, square, velocity, rate, g, rho, keep, eps, mean=0):
    put((square, rho * square + (1 - rho) * g**2))
    put((velocity, keep * velocity + rate * g / np.sqrt(square - mean**2 + eps)))
    return descent(w, 1, velocity)


@witness("SparseApplyRMSProp")
def sparse_rmsprop(w, square, velocity, rate, g, indices, rho, momentum, epsilon):
    def rule(w, square, velocity, g):
        rmsprop(w, square, velocity, rate, g, rho, momentum, epsilon)

    return row_by_row(rule, [w, square, velocity], g, indices)


@witness("ApplyCenteredRMSProp")
def centered_rmsprop(w, mean, square, velocity, g, rate, rho, keep, eps):
    put((mean, rho * mean + (1 - rho) * g))
    return rmsprop(w, square, velocity, rate, g, rho, keep, eps, mean)


@witness("SparseApplyCenteredRMSProp")
def sparse_centered_rmsprop(*inputs):
    return row_by_row(lambda *row: centered_rmsprop(*row, *inputs[4:8]), inputs[:4], *inputs[8:])[0]


@witness("ApplyAdadelta")
def adadelta(w, square, moved, rate, rho, eps, g):
    put((square, rho * square + (1 - rho) * g**2))
    change = g * np.sqrt((moved + eps) / (square + eps))
    return descent(w, rate, change), square, *put((moved, rho * moved + (1 - rho) * change**2))


@witness("SparseApplyAdadelta")
def sparse_adadelta(w, square, moved, rate, rho, g, indices, epsilon):
    return row_by_row(lambda w, s, m, g: adadelta(w, s, m, rate, rho, epsilon, g), [w, square, moved], g, indices)


@witness("LARSUpdate")
def lars(w, g, w_squared, g_squared, decay, rate, epsilon, hyperpara, use_clip):
    local = hyperpara * w_squared**0.5 / (g_squared**0.5 + decay * w_squared**0.5 + epsilon)
    return (min(local, rate) / rate if use_clip else local) * (g + decay * w)


@witness("Lamb")
def lamb(w, m, v, rate, beta1, beta2, eps, decay, step, g):
    averages(m, v, beta1, beta2, g)
    first, second = m / (1 - beta1**step), v / (1 - beta2**step)
    length = np.linalg.norm(first / np.sqrt(second + eps) + decay * w)
    trust = min(np.linalg.norm(w) / length, 10) if w.any() and g.any() else 1
    return descent(w, rate * trust, first / (np.sqrt(second) + eps) + decay * w)


@witness("LambApplyOptimizerAssign")
def lamb_direction(g, v, m, w, beta1, share1, beta2, share2, eps, step, flag, decay):
    put((m, beta1 * m + share1 * g), (v, beta2 * v + share2 * g**2))
    return m / (1 - beta1**step) / (np.sqrt(v / (1 - beta2**step)) + eps) + flag * decay * w, v, m


@witness("LambApplyWeightAssign")
def lamb_step(size, length, rate, direction, w):
    return descent(w, rate * size / length, direction)


@witness("FusedAdaFactor", "FusedAdaFactorWithGlobalNorm")
def adafactor(eps, limit, beta1, beta2, decay, rate, g, w, m, by_row, by_column, v, norm=1, **enabled):
    g = g / norm
    fresh = (1 - beta2) * (g**2 + eps[0])
    if w.ndim > 1:
        put((by_row, beta2 * by_row + fresh.mean(-1)), (by_column, beta2 * by_column + fresh.mean(-2)))
        v = np.einsum("...i,...j,...->...ij", by_row, by_column, 1 / by_row.mean(-1))
    else:
        put((v, beta2 * v + fresh))
    if enabled["enable_scale_parameter"]:
        rate = rate * max(eps[1], np.mean(w**2) ** 0.5)
    change = rate * g / v**0.5 / max(1, np.mean(g**2 / v) ** 0.5 / limit)
    if enabled["enable_first_moment"]:
        (change,) = put((m, beta1 * m + (1 - beta1) * change))
    return descent(w, 1, change + enabled["enable_weight_decay"] * decay * rate * w)


@witness("FloatStatus")
def float_status(x):
    return [float(np.isnan(x).any() or np.isinf(x).any())]


@judge("NPUAllocFloatStatus", "NPUClearFloatStatus", "NPUGetFloatStatus")
def eight_zeros(result, *status):
    assert result.dtype == np.float32
    assert result.tolist() == [0] * 8
