"""Normalisation, resizing, recurrence and losses, in terms of simpler operators."""

# ruff: noqa: ARG001  (every converter has the same first three parameters)

import math
from typing import Any

import numpy as np

from ...core.registry import op
from ...core.settings import differences
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...ops.primitives.images._resampling import _METHODS
from ...ops.primitives.layers.layer_norm import _FIXED_EPSILON
from ...ops.primitives.losses.cross_entropy import _LOG_OF_NOTHING, _LOG_OF_TINY
from .formulas import like
from .graph import Graph, Unsupported, formula
from .indexing import counting


def _standardized(x: Tensor, axes: tuple[int, ...], epsilon: float) -> tuple[Tensor, Tensor, Tensor]:
    mean = op.ReduceMean(True)(x, axes)
    centred = x - mean
    variance = op.ReduceMean(True)(op.square(centred), axes)
    return centred / op.sqrt(variance + epsilon), mean, variance


@formula("LayerNorm")
def _layer_norm(graph: Graph, p: Any, out: Any, x: Tensor, gamma: Tensor, beta: Tensor) -> tuple[Tensor, ...]:
    epsilon = _FIXED_EPSILON if differences.LAYER_NORM_EPSILON_IS_FIXED else p.epsilon
    y, mean, variance = _standardized(x, tuple(range(p.begin_norm_axis % x.ndim, x.ndim)), epsilon)
    return y * gamma + beta, mean, variance


@formula("BatchNorm FusedBatchNorm FusedBatchNormEx")
def batch_norm(graph: Graph, p: Any, out: Any, x: Tensor, *parameters: Any) -> Tensor:
    axis = x.ndim - 1 if p.data_format == "NHWC" else 1
    shape = (-1, *[1] * (x.ndim - axis - 1))
    scale, bias, *statistics = (op.cast(value, x.dtype).reshape(shape) for value in parameters if value is not None)
    if p.is_training:
        return _standardized(x, tuple(other for other in range(x.ndim) if other != axis), p.epsilon)[0] * scale + bias
    return (x - statistics[0]) * (scale / op.sqrt(statistics[1] + p.epsilon)) + bias


@formula("BiasAdd")
def _bias_add(graph: Graph, p: Any, out: Tensor, x: Tensor, bias: Tensor) -> Tensor:
    return x + bias.reshape(p.channel_shape(x.shape))


@formula("DepthwiseConv2dNative")
def _depthwise(graph: Graph, p: Any, out: Tensor, x: Tensor, w: Tensor) -> Tensor:
    sides = {"stride": p.stride[2:], "dilation": p.dilation[2:], "pad": p.pad if p.pad_mode == "pad" else 0}
    convolution = op.Conv2D(int(out.shape[1]), p.kernel_size, pad_mode=p.pad_mode, group=int(x.shape[1]), **sides)
    return convolution(x, w.swapaxes(0, 1).reshape(-1, 1, *p.kernel_size))


@formula("Resample")
def _resample(graph: Graph, p: Any, out: Tensor, x: Tensor) -> Tensor:
    """Along each axis in turn, gather the few positions that each result reads, and weigh them."""
    if p.transposed:
        raise Unsupported("transposed")
    method, alignment, source, target = p.scheme
    for axis, (old, new) in enumerate(zip(source, target), 1 if p.data_format == "NHWC" else 2):
        positions, weights = _METHODS[method](alignment, int(old), int(new))
        places = Tensor(positions.clip(0, old - 1), mstype.int32)
        if method == "nearest":
            x = op.gather(x, places[:, 0], axis)
        else:
            weights = weights.reshape(*weights.shape, *[1] * (x.ndim - axis - 1))
            x = op.reduce_sum(
                op.keep_where(Tensor(weights != 0), op.gather(x, places, axis)) * like(x, weights), axis + 1
            )
    return x


@formula("ResizeNearestNeighbor ResizeNearestNeighborV2 DynamicResizeNearestNeighbor")
@formula("ResizeBilinear ResizeBilinearV2 ResizeLinear1D")
def resize(graph: Graph, p: Any, out: Tensor, x: Tensor, *size: Any) -> Tensor:
    return _resample(graph, p.linear_map(p.sides(x.shape), p.sides(out.shape)), out, x)


def _recurrent(h: Tensor, w_hh: Tensor) -> Tensor:
    return op.MatMul(transpose_b=True)(h, w_hh)


def _gates(packed: Tensor, order: str, wanted: str) -> list[Tensor]:
    parts = op.Split(1, len(order))(packed)
    return [parts[order.index(gate)] for gate in wanted]


@formula("RNNScan")
def _rnn(graph: Graph, p: Any, out: Tensor, projected: Tensor, h0: Tensor, w_hh: Tensor) -> list[Tensor]:
    return graph.scan(lambda h, x: [getattr(op, p.nonlinearity)(x + _recurrent(h, w_hh))], [h0], projected)


@formula("LSTMScan")
def _lstm(graph: Graph, p: Any, out: Any, projected: Tensor, h0: Tensor, c0: Tensor, w_hh: Tensor) -> list[Tensor]:
    def step(h: Tensor, c: Tensor, x: Tensor) -> list[Tensor]:
        i, f, g, o = _gates(x + _recurrent(h, w_hh), p.gate_order, "ifgo")
        c = op.sigmoid(f) * c + op.sigmoid(i) * op.tanh(g)
        return [op.sigmoid(o) * op.tanh(c), c]

    return graph.scan(step, [h0, c0], projected)


@formula("GRUScan")
def _gru(graph: Graph, p: Any, out: Any, projected: Tensor, h0: Tensor, w_hh: Tensor, b_hh: Any) -> list[Tensor]:
    def step(h: Tensor, x: Tensor) -> list[Tensor]:
        recurrent = _recurrent(h, w_hh) if b_hh is None else _recurrent(h, w_hh) + b_hh
        (xr, xz, xn), (hr, hz, hn) = (_gates(packed, p.gate_order, "rzh") for packed in (x, recurrent))
        new = op.tanh(xn + op.sigmoid(xr + hr) * hn)
        return [new + op.sigmoid(xz + hz) * (h - new)]

    return graph.scan(step, [h0], projected)


def _row_losses(logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """Each row's cross-entropy, with the device's guard against a probability that vanished; and its gradient."""
    guarded = logarithms = op.LogSoftmax()(logits)
    if logits.dtype is mstype.float32 and differences.VANISHED_PROBABILITY_IS_REPLACED:
        guarded = op.select(logarithms < float(_LOG_OF_NOTHING), like(logits, math.log(1e-6)), logarithms)
    elif logits.dtype is mstype.float32 and differences.CROSS_ENTROPY_IS_CAPPED:
        guarded = op.maximum(logarithms, float(_LOG_OF_TINY))
    return -op.reduce_sum(op.keep_where(labels != 0, labels * guarded), 1), op.exp(logarithms) - labels


formula["SoftmaxCrossEntropyWithLogits"] = lambda graph, p, out, logits, labels: _row_losses(logits, labels)


@formula("SparseSoftmaxCrossEntropyWithLogits")
def _sparse_cross_entropy(graph: Graph, p: Any, out: Tensor, logits: Tensor, labels: Tensor) -> Tensor:
    losses, gradient = _row_losses(logits, op.cast(labels.reshape(-1, 1) == counting(logits.shape[1]), logits.dtype))
    return gradient / len(logits) if p.is_grad else op.reduce_mean(losses)


@formula("InTopK")
def _in_top_k(graph: Graph, p: Any, out: Tensor, scores: Tensor, targets: Tensor) -> Tensor:
    is_own = targets.reshape(-1, 1) == counting(scores.shape[1])
    own = op.ReduceSum(True)(op.keep_where(is_own, scores), 1)
    better = op.reduce_sum(op.cast(scores > own, mstype.int32), 1)
    return is_own.any(1) & op.isfinite(own[:, 0]) & (better < p.k)


@formula("CumProd")
def _running_product(graph: Graph, p: Any, out: Tensor, x: Tensor, axis: int) -> Tensor:
    order = (axis % x.ndim, *(other for other in range(x.ndim) if other != axis % x.ndim))
    direction = slice(None, None, -1 if p.reverse else 1)
    x = op.transpose(x, order)[direction]
    ones = like(x, np.ones(x.shape[1:]))
    [products] = graph.scan(lambda product, item: [product * item], [ones], x)
    products = op.Concat(0)([ones[None], products])[:-1] if p.exclusive else products
    return op.transpose(products[direction], np.argsort(order).tolist())
