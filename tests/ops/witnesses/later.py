"""Operators of 1.8 to 1.10 for which no kernel on the CPU can be the witness, an element at a time."""

import math

import numpy as np
from scipy.special import softmax

from . import witness


def winners(x, filter, stride, dilation, pad_mode):
    """For each place in the result, the place in x and the one in the filter whose sum is largest."""
    sides, spans = np.array(x.shape[2:]), (np.array(filter.shape[1:]) - 1) * dilation + 1
    counts = -(-sides // stride) if pad_mode == "SAME" else (sides - spans) // stride + 1
    before = ((counts - 1) * stride + spans - sides).clip(0) // 2 * (pad_mode == "SAME")
    found = {}
    for n, c, *window in np.ndindex(*x.shape[:2], *counts):
        taps = {
            tap: np.multiply(window, stride) + np.multiply(tap, dilation) - before
            for tap in np.ndindex(filter[c].shape)
        }
        pairs = [((n, c, *at), (c, *tap)) for tap, at in taps.items() if ((at >= 0) & (at < sides)).all()]
        found[(n, c, *window)] = max(pairs, key=lambda pair: x[pair[0]] + filter[pair[1]])
    return found, (*x.shape[:2], *counts)


@witness("Dilation2D")
def dilation(x, filter, **geometry):
    found, shape = winners(x, filter, **geometry)
    return np.reshape([x[at] + filter[tap] for at, tap in found.values()], shape)


def dilation_gradient(which, x, filter, dy, **geometry):
    gradient = np.zeros_like((x, filter)[which])
    for place, pair in winners(x, filter, **geometry)[0].items():
        gradient[pair[which]] += dy[place]
    return gradient


witness("Dilation2DBackpropInput")(lambda *inputs, **geometry: dilation_gradient(0, *inputs, **geometry))
witness("Dilation2DBackpropFilter")(lambda *inputs, **geometry: dilation_gradient(1, *inputs, **geometry))


@witness("MaxPool3DGradWithArgmax", "FractionalMaxPoolGradWithFixedKsize")
def returned_to_argmax(x, dy, argmax, **_):
    dx = np.zeros(x.shape)
    for place in np.ndindex(dy.shape):
        dx[place[:2]].flat[argmax[place]] += dy[place]
    return dx


@witness("ExtractGlimpse")
def glimpse(x, size, offsets, centered, normalized, **_):
    out, sides = np.zeros((len(x), *size, x.shape[3])), np.array(x.shape[1:3])
    for n, *pixel in np.ndindex(out.shape[:3]):
        centre = offsets[n] * (sides if normalized else 1)
        source = np.trunc((centre / 2 + sides / 2 if centered else centre) - size / 2).astype(int) + pixel
        if ((source >= 0) & (source < sides)).all():
            out[(n, *pixel)] = x[(n, *source)]
    return out


@witness("PSROIPooling")
def position_sensitive(features, rois, spatial_scale, group_size, output_dim):
    def cell(start, stop, n):
        step = max(stop - start, 0.1) / group_size
        return slice(math.floor(start + n * step), math.ceil(start + (n + 1) * step))

    out = np.zeros((rois.shape[2], output_dim, group_size, group_size))
    for roi, depth, row, column in np.ndindex(out.shape):
        left, top, right, bottom = np.floor(rois[0, 1:, roi] * spatial_scale + 0.5)
        plane = features[0, (depth * group_size + row) * group_size + column]
        pixels = plane[cell(top, bottom, row), cell(left, right, column)]
        out[roi, depth, row, column] = pixels.mean() if pixels.size else 0
    return out


witness("EinsumGrad")(lambda operands, dy, **_: (dy @ operands[1].T, operands[0].T @ dy))


@witness("InplaceUpdateV2")
def rows_replaced(x, indices, v):
    return np.array([dict(zip(indices, v)).get(n, row) for n, row in enumerate(x)])


@witness("BatchNormGradGrad")
def of_inference(x, dy, scale, mean, variance, ddx, ddscale, ddbias):
    """dx = dy · scale / σ, dscale = Σ dy · (x − mean) / σ and dbias = Σ dy."""
    scale, mean, variance, ddscale, ddbias = (v[:, None, None] for v in (scale, mean, variance, ddscale, ddbias))
    deviation = np.sqrt(variance + 1e-5)
    ddy = (ddx * scale + ddscale * (x - mean)) / deviation + ddbias
    return ddscale * dy / deviation, ddy, (ddx * dy / deviation).sum((0, 2, 3))


@witness("SparseSoftmaxCrossEntropyWithLogitsV2")
def cross_entropy(logits, labels):
    probabilities, wanted = softmax(logits, 1), np.eye(logits.shape[1])[labels]
    return -np.log((probabilities * wanted).sum(1)), probabilities - wanted


@witness("TripletMarginLoss")
def triplet(x, positive, negative, margin, p, swap, reduction):
    pairs = (x, positive), (x, negative), (positive, negative)
    near, far, other = (np.linalg.norm(a - b + 1e-6, p, 1) for a, b in pairs)
    losses = (margin + near - (np.minimum(far, other) if swap else far)).clip(0)
    return losses if reduction == "none" else getattr(losses, reduction)()
