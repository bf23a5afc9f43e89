"""Converters for convolution, pooling, normalisation and resizing."""

# ruff: noqa: ARG001  (every converter has the same first three parameters)

from typing import Any

import numpy as np

from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ..tracing.layers import batch_norm, resize
from .graph import Graph, converts


def _channels_first(graph: Graph, p: Any, x: Any) -> Any:
    return graph.Transpose(x, perm=[0, 3, 1, 2]) if p.data_format == "NHWC" else x


def _in_format(graph: Graph, p: Any, y: str) -> str:
    return graph.Transpose(y, perm=[0, 2, 3, 1]) if p.data_format == "NHWC" else y


def _geometry(windows: Any) -> dict[str, Any]:
    before = [pair[0] for pair in windows.pads]
    after = [padded - side - first for padded, side, first in zip(windows.padded_sides, windows.sides, before)]
    return {"kernel_shape": windows.kernel, "strides": windows.stride, "pads": before + after}


@converts("Conv2D Conv3D")
def _convolution(graph: Graph, p: Any, out: Tensor, x: Tensor, w: Tensor) -> str:
    windows = p.windows(x.shape, w.shape)
    operands = (_channels_first(graph, p, operand) for operand in (x, w))
    return _in_format(graph, p, graph.Conv(*operands, group=p.group, dilations=windows.dilation, **_geometry(windows)))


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
    """ONNX divides by the values in a window, with all of its padding or none. Any other count is a factor on that."""
    windows = p.windows(x.shape)
    pooled = graph.AveragePool(_channels_first(graph, p, x), count_include_pad=1, **_geometry(windows))
    factors = np.asarray(len(windows.taps) / p.divisors(windows, x.array.dtype), x.array.dtype)
    if (factors != 1).any():
        pooled = graph.Mul(pooled, factors.reshape(factors.shape[:-1]))
    return _in_format(graph, p, pooled)


@converts("BatchNorm")
def _batch_norm(graph: Graph, p: Any, out: Any, x: Tensor, *parameters: Tensor) -> Any:
    if p.is_training or p.data_format == "NHWC" or x.dtype is not mstype.float32:
        return batch_norm(graph, p, out, x, *parameters)
    parameters = tuple(value if value.dtype is x.dtype else value.astype(x.dtype) for value in parameters)
    return graph.BatchNormalization(x, *parameters, epsilon=float(p.epsilon))


@converts("ResizeBilinear ResizeBilinearV2")
def _resize(graph: Graph, p: Any, out: Tensor, x: Tensor, *size: Any) -> Any:
    if x.dtype is not mstype.float32:
        return resize(graph, p, out, x)
    mode = "align_corners" if p.align_corners else "half_pixel" if p.half_pixel_centers else "asymmetric"
    return graph.Resize(x, "", "", out.shape, mode="linear", coordinate_transformation_mode=mode)
