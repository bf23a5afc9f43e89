"""Boxes for detection, each a row (x1, y1, x2, y2): overlaps, offsets from anchors, and suppression of duplicates."""

import math
from collections.abc import Callable
from typing import Annotated

import numpy as np

from ....core.checks import Must, NonNegativeInt, Positive, Probability
from ....core.operands import Array, Floats, Reals, require_columns, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw
from ....core.settings import differences

Four = Annotated[tuple[float, ...] | list[float], Must("4 long", lambda values: len(values) == 4)]


def sample_boxes(draw: Draw, count: int) -> Array:
    corners = draw.floats((count, 2), 0, 6)
    return np.hstack([corners, corners + draw.floats((count, 2), 1, 7)])


def _area(boxes: Array, margin: int) -> Array:
    """With a margin of 1, a box includes the pixels of both its corners."""
    return (boxes[..., 2] - boxes[..., 0] + margin) * (boxes[..., 3] - boxes[..., 1] + margin)


def _shared_area(a: Array, b: Array, margin: int) -> Array:
    width, height = (np.minimum(a[..., i + 2], b[..., i + 2]) - np.maximum(a[..., i], b[..., i]) for i in (0, 1))
    return np.maximum(width + margin, 0) * np.maximum(height + margin, 0)


class IOU(Primitive):
    """A row for each true box, of its intersection with each anchor: over their union, or with "iof" its own area.

    A box includes both of its corners, so its width is x2 - x1 + 1.
    """

    mixes = ("gt_boxes",)
    blocks_gradient = True

    def __init__(self, mode: str = "iou") -> None:
        if mode not in ("iou", "iof"):
            raise KeyError(f"For 'IOU', 'mode' must be 'iou' or 'iof', but got {mode!r}")
        self.mode = mode

    def kernel(self, anchor_boxes: Floats, gt_boxes: Floats) -> Array:
        require_columns("anchor_boxes", anchor_boxes, 4)
        require_columns("gt_boxes", gt_boxes, 4)
        truths = gt_boxes[:, None]
        shared, whole = _shared_area(anchor_boxes, truths, 1), _area(truths, 1)
        if self.mode == "iou":
            whole = whole + _area(anchor_boxes, 1) - shared
        return shared / (whole + 1e-10)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(sample_boxes(draw, draw.side()), sample_boxes(draw, draw.side()), mode=draw.choice("iou", "iof"))


def _centres_and_sizes(boxes: Array) -> tuple[Array, Array]:
    return (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2] + 1


@attributes
class BoundingBoxEncode(Primitive):
    """From each anchor to its true box: the shift of the centre in anchor sizes, and the log of the ratio of sizes.

    The four values are then standardised by `means` and `stds`.
    """

    means: Four = (0.0, 0.0, 0.0, 0.0)
    stds: Four = (1.0, 1.0, 1.0, 1.0)

    def kernel(self, anchor_box: Floats, groundtruth_box: Floats) -> Array:
        require_columns("anchor_box", anchor_box, 4)
        require_shape("groundtruth_box", groundtruth_box, anchor_box.shape)
        centre, size = _centres_and_sizes(anchor_box)
        true_centre, true_size = _centres_and_sizes(groundtruth_box)
        deltas = np.hstack([(true_centre - centre) / size, np.log(true_size / size)])
        return (deltas - self.means) / self.stds

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        count, means = draw.side(), (draw.number(0, 1), 0.0, 0.1, 0.2)
        return Call(sample_boxes(draw, count), sample_boxes(draw, count), means=means, stds=(0.5, 1.0, 2.0, 0.25))


@attributes
class BoundingBoxDecode(Primitive):
    """Undoes BoundingBoxEncode. A side changes by a factor of `wh_ratio_clip` at most, up or down.

    The corners are clipped to an image of `max_shape`, which is (height, width).
    """

    max_shape: tuple[int, int] | None
    means: Four = (0.0, 0.0, 0.0, 0.0)
    stds: Four = (1.0, 1.0, 1.0, 1.0)
    wh_ratio_clip: Positive = 0.016

    def kernel(self, anchor_box: Floats, deltas: Floats) -> Array:
        require_columns("anchor_box", anchor_box, 4)
        require_shape("deltas", deltas, anchor_box.shape)
        deltas, limit = deltas * self.stds + self.means, abs(math.log(self.wh_ratio_clip))
        centre, size = _centres_and_sizes(anchor_box)
        centre = centre + size * deltas[:, :2]
        reach = (size * np.exp(deltas[:, 2:].clip(-limit, limit)) - 1) / 2
        boxes = np.hstack([centre - reach, centre + reach])
        if not self.max_shape:
            return boxes
        return boxes.clip(0, np.array(self.max_shape[::-1] * 2) - bool(differences.DECODED_BOXES_END_AT_LAST_PIXEL))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = BoundingBoxEncode.sample(draw)
        anchors = call.inputs[0]
        return Call(anchors, draw.floats(anchors.shape), max_shape=(9, draw.integer(5, 40)), **call.attributes)


class CheckValid(Primitive):
    """Whether each box lies inside an image, whose `img_metas` are its height, its width and a factor for both."""

    mixes = ("img_metas",)
    blocks_gradient = True

    def kernel(self, bboxes: Reals, img_metas: Reals) -> Array:
        require_columns("bboxes", bboxes, 4)
        require_shape("img_metas", img_metas, [3])
        height, width, scale = img_metas.astype(np.result_type(img_metas, np.float32))
        last_pixel = [width * scale - 1, height * scale - 1]
        return np.logical_and.reduce((bboxes[:, :2] >= 0) & (bboxes[:, 2:] <= last_pixel), axis=1)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        boxes = sample_boxes(draw, draw.side()) - 1
        return Call(boxes, np.array([draw.integer(2, 6), draw.integer(2, 6), 2], boxes.dtype))


def _survivors(count: int, overlaps_with_later: Callable[[int], Array], threshold: float, limit: int) -> Array:
    """Going from the best box down, each that is still there removes the later ones that it overlaps too much."""
    alive, kept = np.ones(count, bool), 0
    for best in range(count):
        if kept == limit:
            alive[best:] = False
            break
        if alive[best]:
            alive[best + 1 :] &= ~(overlaps_with_later(best) > threshold)
            kept += 1
    return alive


def _overlaps_in(boxes: Array) -> Callable[[int], Array]:
    areas = _area(boxes, 0)

    def overlaps_with_later(best: int) -> Array:
        shared = _shared_area(boxes[best], boxes[best + 1 :], 0)
        return shared / (areas[best] + areas[best + 1 :] - shared)

    return overlaps_with_later


def _ranking(scores: Array) -> Array:
    """Best first. The CPU and GPU reversed a bitonic sort, so that network decides among equal scores."""
    order = np.arange(1 << (len(scores) - 1).bit_length())
    places, keys = order.copy(), np.pad(scores, (0, len(order) - len(scores)), constant_values=np.inf)
    for stage in range(1, len(order).bit_length()):
        for gap in 1 << np.arange(stage)[::-1]:
            low = places[places & gap == 0]
            first, second = keys[order[low]], keys[order[low + gap]]
            low = low[np.where(low >> stage & 1, first < second, first > second)]
            order[low], order[low + gap] = order[low + gap], order[low]
    return order[order < len(scores)][::-1]


@attributes
class NMSWithMask(Primitive):
    """Rows (x1, y1, x2, y2, score) by falling score, their new positions, and which survive non-maximum suppression.

    Ascend did not read the scores, and took the rows to be in order already.
    """

    outputs = ("boxes", "positions", "mask")
    blocks_gradient = True

    iou_threshold: float = 0.5

    def kernel(self, bboxes: Floats) -> tuple[Array, Array, Array]:
        require_columns("bboxes", bboxes, 5)
        ranked = bboxes if differences.SUPPRESSION_IGNORES_SCORES else bboxes[_ranking(bboxes[:, 4])]
        count = len(ranked)
        mask = _survivors(count, _overlaps_in(ranked), self.iou_threshold, count)
        return ranked, np.arange(count, dtype=np.int32), mask

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        boxes = sample_boxes(draw, draw.integer(1, 6))
        scores = (np.array(draw.permutation(len(boxes))) / 8).astype(boxes.dtype)
        return Call(np.column_stack([boxes, scores]), iou_threshold=draw.choice(0.1013, 0.3013))


def _candidates(scores: Array, count: int, threshold: float) -> Array:
    """The positions of the scores above the threshold, best first."""
    require_shape("scores", scores, [count])
    order = np.argsort(-scores, kind="stable").astype(np.int32)
    return order[scores[order] > threshold]


class NonMaxSuppressionV3(Primitive):
    """The positions of the boxes that survive non-maximum suppression, best first. Corners may come in either order."""

    mixes = ("scores",)
    blocks_gradient = True

    def kernel(
        self,
        boxes: Floats,
        scores: Floats,
        max_output_size: NonNegativeInt,
        iou_threshold: Probability,
        score_threshold: float,
    ) -> Array:
        require_columns("boxes", boxes, 4)
        order = _candidates(scores, len(boxes), score_threshold)
        upright = np.sort(boxes[order].reshape(-1, 2, 2), axis=1).reshape(-1, 4)
        return order[_survivors(len(order), _overlaps_in(upright), iou_threshold, max_output_size)]

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        rows = NMSWithMask.sample(draw).inputs[0]
        return Call(rows[:, :4], rows[:, 4], draw.integer(1, 5), draw.choice(0.1013, 0.3013), draw.choice(-1.0, 0.2))


class NonMaxSuppressionWithOverlaps(Primitive):
    """NonMaxSuppressionV3 for any measure of overlap, given as a square matrix."""

    mixes = ("scores",)
    blocks_gradient = True

    def kernel(
        self,
        overlaps: Floats,
        scores: Floats,
        max_output_size: NonNegativeInt,
        overlap_threshold: float,
        score_threshold: float,
    ) -> Array:
        require_rank("overlaps", overlaps, 2)
        require_shape("overlaps", overlaps, [len(overlaps)] * 2)
        order = _candidates(scores, len(overlaps), score_threshold)
        ranked = overlaps[np.ix_(order, order)]
        return order[_survivors(len(order), lambda best: ranked[best + 1 :, best], overlap_threshold, max_output_size)]

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        _, scores, *limits = NonMaxSuppressionV3.sample(draw).inputs
        most, thresholds = np.array(limits[0], np.int32), np.array(limits[1:], scores.dtype)
        return Call(draw.floats([len(scores)] * 2, 0, 0.5), scores, most, *map(np.array, thresholds))
