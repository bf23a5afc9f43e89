"""Convolution and pooling, one window and one tap at a time."""

import itertools
import math

import numpy as np

from . import witness


def first(x, data_format):
    return np.moveaxis(x, -1, 1) if data_format == "NHWC" else x


def back(x, data_format):
    return np.moveaxis(x, 1, -1) if data_format == "NHWC" else x


def axis_windows(side, size, step, gap, mode, before, after, ceil):
    """For each window along one axis, the positions of its taps. Those outside the image are padding."""
    span = (size - 1) * gap + 1
    if mode == "same":
        total = max((math.ceil(side / step) - 1) * step + span - side, 0)
        before, after = total // 2, total - total // 2
    starts = list(range(-before, side + after - span + 1, step))
    if ceil and starts[-1] + span < side + after and starts[-1] + step < side:
        starts.append(starts[-1] + step)
    return [[p for p in range(start, start + span, gap) if p < side + after] for start in starts]


def windows(sides, kernel, stride, mode, pad=0, dilation=None, ceil=False):
    """The shape of the result, and for each of its positions: the (tap, pixel) pairs inside, and the number of taps."""
    pad, dilation = pad or (0,) * 2 * len(sides), dilation or (1,) * len(sides)
    axes = [
        axis_windows(*each, mode, *pad[2 * i : 2 * i + 2], ceil)
        for i, each in enumerate(zip(sides, kernel, stride, dilation))
    ]
    counts, table = tuple(map(len, axes)), {}
    for position in np.ndindex(counts):
        taps = [tuple(zip(*pairs)) for pairs in itertools.product(*[enumerate(a[i]) for a, i in zip(axes, position)])]
        table[position] = [pair for pair in taps if all(0 <= p < n for p, n in zip(pair[1], sides))], len(taps)
    return counts, table


def convolution(x, w, dy, kernel_size, pad_mode, pad, stride, dilation, group, data_format="NCHW", **_):
    """The result, and the gradients of x and w under dy."""
    x, w = first(x, data_format), first(w, data_format)
    counts, table = windows(x.shape[2:], kernel_size, stride, pad_mode, pad, dilation)
    y, dx, dw = np.zeros((len(x), len(w), *counts)), np.zeros(x.shape), np.zeros(w.shape)
    dy = np.zeros(y.shape) if dy is None else first(dy, data_format)
    for g, (position, (taps, _)) in itertools.product(range(group), table.items()):
        ins, outs = (slice(g * n, (g + 1) * n) for n in (w.shape[1], len(w) // group))
        for tap, pixel in taps:
            at_x, at_w, at_y = (slice(None), ins, *pixel), (outs, slice(None), *tap), (slice(None), outs, *position)
            y[at_y] += x[at_x] @ w[at_w].T
            dx[at_x] += dy[at_y] @ w[at_w]
            dw[at_w] += dy[at_y].T @ x[at_x]
    return [back(each, data_format) for each in (y, dx, dw)]


def depthwise(x, w, dy, channel_multiplier, group, **attributes):
    filters = np.stack([w[m, c][None] for c in range(x.shape[1]) for m in range(channel_multiplier)])
    y, dx, dw = convolution(x, filters, dy, group=x.shape[1], **attributes)
    return y, dx, np.stack([dw[m::channel_multiplier, 0] for m in range(channel_multiplier)])


for name, function in {
    "Conv2D Conv3D": lambda x, w, **a: convolution(x, w, None, **a)[0],
    "Conv2DBackpropInput Conv2DTranspose": lambda dy, w, size, **a: convolution(np.zeros(size), w, dy, **a)[1],
    "Conv2DBackpropFilter": lambda dy, x, size, **a: convolution(x, np.zeros(size), dy, **a)[2],
    "Conv3DBackpropInput": lambda w, dy, size, **a: convolution(np.zeros(size), w, dy, **a)[1],
    "Conv3DBackpropFilter": lambda x, dy, size, **a: convolution(x, np.zeros(size), dy, **a)[2],
    "DepthwiseConv2dNative": lambda x, w, **a: depthwise(x, w, None, **a)[0],
    "DepthwiseConv2dNativeBackpropInput": lambda size, w, dy, **a: depthwise(np.zeros(size), w, dy, **a)[1],
    "DepthwiseConv2dNativeBackpropFilter": lambda x, size, dy, **a: depthwise(x, np.zeros(size), dy, **a)[2],
}.items():
    witness(*name.split())(function)


@witness("Conv3DTranspose")
def transposed(x, w, kernel_size, pad_mode, pad, stride, dilation, group, output_padding=(0, 0, 0), **_):
    """Stamp the filters on a large canvas, then cut the padding off."""
    sides, kernel, stride, dilation = map(np.array, (x.shape[2:], kernel_size, stride, dilation))
    full = (sides - 1) * stride + (kernel - 1) * dilation + 1
    y = np.zeros((len(x), group, w.shape[1], *(full + 3)))
    for pixel, tap in itertools.product(np.ndindex(*sides), np.ndindex(*kernel)):
        values, filters = x[(..., *pixel)].reshape(len(x), group, -1), w[(..., *tap)].reshape(group, -1, w.shape[1])
        y[(..., *(pixel * stride + tap * dilation))] += np.einsum("ngi,gio->ngo", values, filters)
    if pad_mode == "pad":
        starts, stops = pad[::2], full - pad[1::2] + output_padding
    else:
        starts = np.maximum(full - sides * stride, 0) // 2 * (pad_mode == "same")
        stops = starts + (sides * stride if pad_mode == "same" else np.maximum(full, sides * stride))
    return y.reshape(len(x), -1, *y.shape[3:])[(..., *map(slice, starts, stops))]


def max_pool(x, dy, ddx, kernel_size, strides, pad_mode, data_format, pad_list=0, ceil_mode=False, dilation=None):
    """The maxima, their positions within a sample, the gradient under dy, and ddx at the maxima."""
    positions = first(np.arange(x[0].size).reshape(1, *x.shape[1:]), data_format)[0]
    x = first(x, data_format)
    counts, table = windows(x.shape[2:], kernel_size, strides, pad_mode, pad_list, dilation, ceil_mode)
    (y, argmax, picked), dx = np.zeros((3, *x.shape[:2], *counts)), np.zeros(x.shape)
    for n, c, *position in np.ndindex(y.shape):
        pixel = max([pixel for _, pixel in table[tuple(position)][0]], key=x[n, c].__getitem__)
        here, there = (n, c, *position), (n, c, *pixel)
        y[here], argmax[here] = x[there], positions[there[1:]]
        dx[there] += 0 if dy is None else first(dy, data_format)[here]
        picked[here] = 0 if ddx is None else first(ddx, data_format)[there]
    return [back(each, data_format) for each in (y, argmax, dx, picked)]


def average_pool(
    x,
    dy,
    kernel_size,
    strides,
    pad_mode,
    data_format,
    pad=0,
    ceil_mode=False,
    count_include_pad=False,
    divisor_override=0,
):
    x = first(x, data_format)
    counts, table = windows(x.shape[2:], kernel_size, strides, pad_mode, pad, None, ceil_mode)
    y, dx = np.zeros((*x.shape[:2], *counts)), np.zeros(x.shape)
    for position, (taps, with_padding) in table.items():
        divisor = divisor_override or (with_padding if count_include_pad else len(taps))
        for _, pixel in taps:
            y[(..., *position)] += x[(..., *pixel)] / divisor
            dx[(..., *pixel)] += 0 if dy is None else first(dy, data_format)[(..., *position)] / divisor
    return back(y, data_format), back(dx, data_format)


for name, function in {
    "MaxPool MaxPool3D": lambda x, **a: max_pool(x, None, None, **a)[0],
    "MaxPoolWithArgmax": lambda x, **a: max_pool(x, None, None, **a)[:2],
    "MaxPoolGrad MaxPool3DGrad": lambda x, y, dy, **a: max_pool(x, dy, None, **a)[2],
    "MaxPoolGradWithArgmax": lambda x, dy, argmax, **a: max_pool(x, dy, None, **a)[2],
    "MaxPoolGradGrad MaxPool3DGradGrad": lambda x, y, ddx, **a: max_pool(x, None, ddx, **a)[3],
    "MaxPoolGradGradWithArgmax": lambda x, ddx, argmax, **a: max_pool(x, None, ddx, **a)[3],
    "AvgPool AvgPool3D": lambda x, **a: average_pool(x, None, **a)[0],
    "AvgPoolGrad": lambda x, y, dy, **a: average_pool(x, dy, **a)[1],
    "AvgPoolGradV1": lambda size, dy, **a: average_pool(np.zeros(size), dy, **a)[1],
    "AvgPool3DGrad": lambda size, dy, **a: average_pool(np.zeros(size), dy, count_include_pad=True, **a)[1],
}.items():
    witness(*name.split())(function)
