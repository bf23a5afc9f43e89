"""Converters for non-maximum suppression, and for pooling regions."""

# ruff: noqa: ARG001  (every converter has the same first three parameters)

import functools
from typing import Any

import numpy as np

from ...core.registry import op
from ...core.settings import differences
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ..tracing.detection import area, shared_area
from ..tracing.formulas import like
from ..tracing.graph import Unsupported
from ..tracing.hidden import revealed
from ..tracing.indexing import counting
from .graph import Graph, converts


@functools.lru_cache(maxsize=8)
def _sorting_network(length: int) -> tuple[Tensor, Tensor]:
    """For each round of a bitonic sort and each place: its partner, and whether it is to get the larger of the two."""
    places = np.arange(length)
    rounds = [(stage, 1 << bit) for stage in range(1, length.bit_length()) for bit in reversed(range(stage))]
    takes_larger = [(places >> stage & 1 == 1) == (places & gap == 0) for stage, gap in rounds]
    return Tensor(np.array([places ^ gap for _, gap in rounds], np.int64)), Tensor(np.array(takes_larger))


def _ranking(graph: Graph, scores: Tensor) -> str:
    """Best first. It is the kernel's own network and not TopK, since equal scores must come in the same order."""
    count = len(scores)
    length = 1 << (count - 1).bit_length()

    def exchange(keys: Tensor, order: Tensor, partners: Tensor, takes_larger: Tensor) -> list[str]:
        others = graph.Gather(keys, partners)
        swaps = graph.Where(takes_larger, graph.Less(keys, others), graph.Greater(keys, others))
        return [graph.Where(swaps, others, keys), graph.Where(swaps, graph.Gather(order, partners), order)]

    keys = op.Concat(0)([scores, like(scores, [np.inf] * (length - count))])
    _, order = graph.loop(exchange, [keys, Tensor(np.arange(length, dtype=np.int64))], _sorting_network(length))
    return graph.Slice(
        graph.reshaped(graph.Compress(order, graph.Less(order, count)), [count]), [-1], [-count - 1], [0], [-1]
    )


@converts("NMSWithMask")
def _suppression(graph: Graph, p: Any, out: tuple[Tensor, ...], boxes: Tensor) -> tuple[Any, ...]:
    """A loop over the boxes. ONNX's own operator would turn a box whose corners are crossed the right way round."""
    if hasattr(boxes.shape[0], "sizes"):
        raise Unsupported("on a number of boxes that may vary")
    if len(boxes) > 1 and not differences.SUPPRESSION_IGNORES_SCORES:
        boxes = graph.declare(revealed(boxes).array, graph.Gather(boxes, _ranking(graph, boxes[:, 4])))
    places, areas = counting(len(boxes)), area(boxes[:, :2], boxes[:, 2:4], 0)

    def suppress(alive: Tensor, place: Tensor, box: Tensor, own_area: Tensor) -> list[str]:
        shared = shared_area(box, boxes, 0)
        is_covered = (shared / (own_area + areas - shared) > p.iou_threshold) & (places > place)
        return [graph.And(alive, graph.Not(graph.And(graph.Gather(alive, place), is_covered)))]

    [mask] = graph.loop(suppress, [Tensor(np.ones(len(boxes), bool))], [places, boxes, areas])
    return boxes, places, mask


@converts("ROIAlign")
def _roi_align(graph: Graph, p: Any, out: Tensor, features: Tensor, rois: Tensor) -> Any:
    """The regions are scaled here. In the mode "half_pixel", ONNX then only takes a half from each corner."""
    if p.sample_num <= 0:
        raise Unsupported("with a number of samples that follows from each region")
    first, last = rois[:, -4:-2], rois[:, -2:]
    start = first * p.spatial_scale
    extent = (last + p.roi_end_mode) * p.spatial_scale - start
    if differences.REGIONS_SHIFT_HALF_A_PIXEL:
        start, extent = start - p.roi_end_mode / 2, (last - first) * p.spatial_scale
    elif not p.roi_end_mode:
        extent = op.maximum(extent, 1)
    corners = op.cast(op.Concat(1)([start, start + extent]) + 0.5, features.dtype)
    owners = op.cast(op.round(rois[:, 0]) if rois.shape[1] == 5 else op.zeros_like(rois[:, 0]), mstype.int64)
    sizes = {"output_height": p.pooled_height, "output_width": p.pooled_width, "sampling_ratio": p.sample_num}
    pooled = graph.RoiAlign(features, corners, owners, coordinate_transformation_mode="half_pixel", **sizes)
    if not differences.EMPTY_REGIONS_ARE_SKIPPED:
        return pooled
    is_empty = (abs(rois[:, 1:4:2]) < 0.001).all(1)
    return op.keep_where(~is_empty.reshape(-1, 1, 1, 1), graph.declare(out.array, pooled))
