"""Operators on boxes, in terms of simpler ones."""

# ruff: noqa: ARG001  (every converter has the same first three parameters)

import itertools
import math
from typing import Any

import numpy as np

from ...core.registry import op
from ...core.settings import differences
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from .formulas import clipped, like
from .graph import Graph, Unsupported, formula


def area(low: Tensor, high: Tensor, margin: int) -> Tensor:
    sides = high - low + margin
    return sides[..., 0] * sides[..., 1]


def shared_area(a: Tensor, b: Tensor, margin: int) -> Tensor:
    sides = op.maximum(op.minimum(a[..., 2:4], b[..., 2:4]) - op.maximum(a[..., :2], b[..., :2]) + margin, 0)
    return sides[..., 0] * sides[..., 1]


@formula("IOU")
def _overlaps(graph: Graph, p: Any, out: Tensor, anchors: Tensor, truths: Tensor) -> Tensor:
    truths = truths[:, None]
    shared, whole = shared_area(anchors, truths, 1), area(truths[..., :2], truths[..., 2:], 1)
    if p.mode == "iou":
        whole = whole + area(anchors[:, :2], anchors[:, 2:], 1) - shared
    return shared / (whole + 1e-10)


def _centres_and_sizes(boxes: Tensor) -> tuple[Tensor, Tensor]:
    low, high = boxes[:, :2], boxes[:, 2:]
    return (low + high) / 2, high - low + 1


@formula("BoundingBoxEncode")
def _encode(graph: Graph, p: Any, out: Tensor, anchors: Tensor, truths: Tensor) -> Tensor:
    (centre, size), (true_centre, true_size) = _centres_and_sizes(anchors), _centres_and_sizes(truths)
    deltas = op.Concat(1)([(true_centre - centre) / size, op.log(true_size / size)])
    return (deltas - like(deltas, p.means)) / like(deltas, p.stds)


@formula("BoundingBoxDecode")
def _decode(graph: Graph, p: Any, out: Tensor, anchors: Tensor, deltas: Tensor) -> Tensor:
    deltas, limit = deltas * like(deltas, p.stds) + like(deltas, p.means), abs(math.log(p.wh_ratio_clip))
    centre, size = _centres_and_sizes(anchors)
    centre = centre + size * deltas[:, :2]
    reach = (size * op.exp(clipped(deltas[:, 2:], -limit, limit)) - 1) / 2
    boxes = op.Concat(1)([centre - reach, centre + reach])
    if not p.max_shape:
        return boxes
    last = np.array(p.max_shape[::-1] * 2) - bool(differences.DECODED_BOXES_END_AT_LAST_PIXEL)
    return clipped(boxes, 0, like(boxes, last))


@formula("CheckValid")
def _check_valid(graph: Graph, p: Any, out: Tensor, boxes: Tensor, metas: Tensor) -> Tensor:
    metas = op.cast(metas, mstype.float32 if metas.dtype is mstype.float32 else mstype.float64)
    return ((boxes[:, :2] >= 0) & (boxes[:, 2:] <= metas[1::-1] * metas[2] - 1)).all(1)


def _crop_points(method: str, first: Tensor, last: Tensor, count: int, side: int) -> tuple[Tensor, Tensor]:
    """On one axis, the pixel coordinate of each output of each box, and whether it lies in the image."""
    if count > 1:
        points = first * (side - 1) + like(first, np.arange(count)) * ((last - first) * (side - 1) / (count - 1))
    else:
        points = (first + last) / 2 * (side - 1)
    is_inside = (points >= 0) & (points <= side - 1)
    return op.keep_where(is_inside, op.floor(points + 0.5) if method == "nearest" else points), is_inside


@formula("CropAndResize")
def _crop(graph: Graph, p: Any, out: Tensor, x: Tensor, boxes: Tensor, owners: Tensor, size: Any) -> Tensor:
    if p.method == "bilinear_v2":
        raise Unsupported("with the method bilinear_v2")
    x, neighbours, is_inside = op.cast(x, boxes.dtype), [], []
    for axis, shape in enumerate([(-1, size[0], 1), (-1, 1, size[1])]):
        found = _crop_points(p.method, boxes[:, axis, None], boxes[:, axis + 2, None], size[axis], x.shape[axis + 1])
        points, inside = (each.reshape(shape) for each in found)
        below, above = op.floor(points), -op.floor(-points)
        neighbours.append([(below, 1 - (points - below)), (above, points - below)])
        is_inside.append(inside)
    crops = sum(
        x[owners.reshape(-1, 1, 1), op.cast(row, mstype.int32), op.cast(column, mstype.int32)] * (a * b)[..., None]
        for (row, a), (column, b) in itertools.product(*neighbours)
    )
    return op.select((is_inside[0] & is_inside[1])[..., None], crops, like(boxes, p.extrapolation_value))
