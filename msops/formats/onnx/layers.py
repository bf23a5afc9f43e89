"""Converters for convolution, pooling, normalisation, resizing and recurrence."""

# ruff: noqa: ARG001  (every converter has the same first three parameters)

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...core.registry import op
from ...core.tensor import Tensor, tensors_in
from ...ops.primitives.layers.scans import gates_of
from .graph import Graph, Unsupported, converts


def _channels_first(graph: Graph, p: Any, x: Any) -> Any:
    return graph.Transpose(x, perm=[0, 3, 1, 2]) if p.data_format == "NHWC" else x


def _in_format(graph: Graph, p: Any, y: str) -> str:
    return graph.Transpose(y, perm=[0, 2, 3, 1]) if p.data_format == "NHWC" else y


def _geometry(windows: Any) -> dict[str, Any]:
    before = [pair[0] for pair in windows.pads]
    after = [padded - side - first for padded, side, first in zip(windows.padded_sides, windows.sides, before)]
    return {"kernel_shape": windows.kernel, "strides": windows.stride, "pads": before + after}


@converts("Conv2D Conv3D DepthwiseConv2dNative")
def _convolution(graph: Graph, p: Any, out: Tensor, x: Tensor, w: Tensor) -> str:
    windows, group = p.windows(x.shape, w.shape), p.group
    if x.array.dtype.kind != "f":
        raise Unsupported("on integers")
    if p.name == "DepthwiseConv2dNative":
        w, group = w.swapaxes(0, 1).reshape(-1, 1, *windows.kernel), x.shape[1]
    operands = (_channels_first(graph, p, operand) for operand in (x, w))
    return _in_format(graph, p, graph.Conv(*operands, group=group, dilations=windows.dilation, **_geometry(windows)))


@converts("Conv2DBackpropInput Conv2DTranspose Conv3DBackpropInput")
def _transposed_convolution(graph: Graph, p: Any, out: Tensor, first: Tensor, second: Tensor, size: Any) -> str:
    """The whole result, lengthened to the padded image, and then cut back to the image."""
    dy, w = (second, first) if p.rank == 3 else (first, second)
    windows = p.windows(out.shape, w.shape)
    operands = (_channels_first(graph, p, operand) for operand in (dy, w))
    whole = graph.ConvTranspose(*operands, group=p.group, dilations=windows.dilation, strides=windows.stride)
    reached = [(count - 1) * step + span for count, step, span in zip(windows.counts, windows.stride, windows.spans)]
    padded = graph.Pad(whole, [0] * (p.rank + 4) + [side - end for side, end in zip(windows.padded_sides, reached)])
    starts, stops = zip(*((span.start, span.stop) for span in windows.inside[1:]))
    return _in_format(graph, p, graph.Slice(padded, starts, stops, list(range(2, p.rank + 2))))


@converts("MaxPool MaxPool3D MaxPoolWithArgmax")
def _max_pool(graph: Graph, p: Any, out: Any, x: Tensor) -> str:
    return _in_format(graph, p, graph.MaxPool(_channels_first(graph, p, x), **_geometry(p.windows(x.shape))))


@converts("AvgPool AvgPool3D")
def _average_pool(graph: Graph, p: Any, out: Tensor, x: Tensor) -> str:
    if p.divisor_override or (p.ceil_mode and p.count_include_pad):
        raise Unsupported("with its own divisor")
    geometry = _geometry(p.windows(x.shape))
    pooled = graph.AveragePool(_channels_first(graph, p, x), count_include_pad=p.count_include_pad, **geometry)
    return _in_format(graph, p, pooled)


@converts("BatchNorm")
def _batch_norm(graph: Graph, p: Any, out: Any, x: Tensor, *parameters: Tensor) -> str:
    if p.is_training:
        raise Unsupported("with the statistics of its batch")
    if p.data_format == "NHWC" and x.ndim != 4:
        raise Unsupported("in NHWC, on what is not an image")
    parameters = tuple(value if value.dtype is x.dtype else value.astype(x.dtype) for value in parameters)
    return _in_format(
        graph, p, graph.BatchNormalization(_channels_first(graph, p, x), *parameters, epsilon=float(p.epsilon))
    )


@converts("LayerNorm")
def _layer_norm(graph: Graph, p: Any, out: Any, x: Tensor, gamma: Tensor, beta: Tensor) -> tuple[Tensor, ...]:
    axes = tuple(range(p.begin_norm_axis % x.ndim, x.ndim))
    mean = x.mean(axes, keep_dims=True)
    centred = x - mean
    variance = op.square(centred).mean(axes, keep_dims=True)
    return centred / op.sqrt(variance + p.epsilon) * gamma + beta, mean, variance


@converts("ResizeBilinear ResizeBilinearV2")
def _resize(graph: Graph, p: Any, out: Tensor, x: Tensor, *size: Any) -> str:
    mode = "align_corners" if p.align_corners else "half_pixel" if p.half_pixel_centers else "asymmetric"
    return graph.Resize(x, "", "", out.shape, mode="linear", coordinate_transformation_mode=mode)


def _scan(graph: Graph, step: Callable[..., Any], projected: Tensor, *first: Tensor) -> list[str]:
    """`step(inputs, *states)` gives the next states. It is traced once, as the body of a loop that keeps them all."""
    arguments = [
        graph.bind(np.array(x), graph.fresh("carried")) for x in (*(x.array for x in first), projected.array[0])
    ]
    outer, graph.nodes = graph.nodes, []
    states: Sequence[Tensor] = tensors_in(step(arguments[-1], *arguments[:-1]))
    results = [graph.described(graph.Identity(state), state) for state in (*states, *states)]
    parameters = [graph.described(graph.name(x), x) for x in arguments]
    body, graph.nodes = graph.onnx.helper.make_graph(graph.nodes, graph.fresh("step"), parameters, results), outer
    return graph.node("Scan", [*first, projected], 2 * len(first), body=body, num_scan_inputs=1)[len(first) :]


def _recurrent(h: Tensor, w_hh: Tensor) -> Tensor:
    return op.MatMul(transpose_b=True)(h, w_hh)


@converts("RNNScan")
def _rnn(graph: Graph, p: Any, out: Tensor, projected: Tensor, h0: Tensor, w_hh: Tensor) -> list[str]:
    return _scan(graph, lambda x, h: getattr(op, p.nonlinearity)(x + _recurrent(h, w_hh)), projected, h0)


@converts("LSTMScan")
def _lstm(graph: Graph, p: Any, out: Any, projected: Tensor, h0: Tensor, c0: Tensor, w_hh: Tensor) -> list[str]:
    def step(x: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, Tensor]:
        i, f, g, o = gates_of(x + _recurrent(h, w_hh), p.gate_order, "ifgo")
        c = op.sigmoid(f) * c + op.sigmoid(i) * op.tanh(g)
        return op.sigmoid(o) * op.tanh(c), c

    return _scan(graph, step, projected, h0, c0)


@converts("GRUScan")
def _gru(graph: Graph, p: Any, out: Any, projected: Tensor, h0: Tensor, w_hh: Tensor, b_hh: Any) -> list[str]:
    def step(x: Tensor, h: Tensor) -> Tensor:
        recurrent = _recurrent(h, w_hh) if b_hh is None else _recurrent(h, w_hh) + b_hh
        (xr, xz, xn), (hr, hz, hn) = (gates_of(packed, p.gate_order, "rzh") for packed in (x, recurrent))
        new = op.tanh(xn + op.sigmoid(xr + hr) * hn)
        return new + op.sigmoid(xz + hz) * (h - new)

    return _scan(graph, step, projected, h0)
