import itertools
import math

import numpy as np
from scipy.ndimage import map_coordinates

from . import witness


def overlap(a, b, margin, mode="iou"):
    width = max(0, min(a[2], b[2]) - max(a[0], b[0]) + margin)
    height = max(0, min(a[3], b[3]) - max(a[1], b[1]) + margin)
    area_a, area_b = ((box[2] - box[0] + margin) * (box[3] - box[1] + margin) for box in (a, b))
    return width * height / (area_a + area_b - width * height if mode == "iou" else area_b)


@witness("IOU")
def iou(anchors, truths, mode):
    return np.reshape([overlap(a, b, 1, mode) for b in truths for a in anchors], (len(truths), len(anchors)))


@witness("BoundingBoxEncode")
def encode(anchors, truths, means, stds):
    out = np.zeros(anchors.shape)
    for row, i in np.ndindex(len(anchors), 2):
        (low, high), (true_low, true_high) = anchors[row, i::2], truths[row, i::2]
        out[row, i] = (true_low + true_high - low - high) / 2 / (high - low + 1)
        out[row, i + 2] = math.log(true_high - true_low + 1) - math.log(high - low + 1)
    return (out - means) / stds


@witness("BoundingBoxDecode")
def decode(anchors, deltas, max_shape, means, stds):
    out, deltas = np.zeros(anchors.shape), deltas * stds + means
    for row, i in np.ndindex(len(anchors), 2):
        (low, high), (shift, growth) = anchors[row, i::2], deltas[row, i::2]
        side = (high - low + 1) * np.clip(math.exp(growth), 0.016, 1 / 0.016)
        middle = (low + high) / 2 + shift * (high - low + 1)
        out[row, i::2] = np.clip([middle - side / 2 + 0.5, middle + side / 2 - 0.5], 0, max_shape[1 - i])
    return out


@witness("CheckValid")
def check_valid(boxes, metas):
    height, width = metas[:2] * metas[2]
    return np.array([min(x1, y1, width - 1 - x2, height - 1 - y2) >= 0 for x1, y1, x2, y2 in boxes])


@witness("NonMaxSuppressionWithOverlaps")
def suppress(overlaps, scores, limit, threshold, lowest):
    kept = []
    for i in sorted(range(len(scores)), key=lambda i: -scores[i]):
        if scores[i] > lowest and all(overlaps[i][j] <= threshold for j in kept):
            kept.append(i)
    return np.array(kept[:limit])


@witness("NonMaxSuppressionV3")
def suppress_boxes(boxes, *rest):
    return suppress([[overlap(a, b, 0) for b in boxes] for a in boxes], *rest)


@witness("NMSWithMask")
def suppress_with_mask(rows, iou_threshold):
    rows, positions = np.array(sorted(rows, key=lambda row: -row[4])), np.arange(len(rows))
    return rows, positions, np.isin(positions, suppress_boxes(rows, rows[:, 4], len(rows), iou_threshold, -1))


def at(image, y, x):
    return map_coordinates(image, [[y], [x]], order=1, mode="nearest")[0]


@witness("ROIAlign")
def roi_align(features, rois, pooled_height, pooled_width, spatial_scale, sample_num, roi_end_mode):
    def samples(first, last, position, bins):
        extent = (last + roi_end_mode - first) * spatial_scale
        side = (extent if roi_end_mode else max(extent, 1)) / bins
        count = sample_num or max(int(side), 1)
        return [first * spatial_scale + side * (position + (k + 0.5) / count) for k in range(count)]

    out = np.zeros((len(rois), features.shape[1], pooled_height, pooled_width))
    for r, c, i, j in np.ndindex(out.shape):
        owner, x1, y1, x2, y2 = rois[r]
        image = features[int(owner), c]
        points = itertools.product(samples(y1, y2, i, pooled_height), samples(x1, x2, j, pooled_width))
        out[r, c, i, j] = np.mean([at(image, y, x) * (y <= len(image) and x <= image.shape[1]) for y, x in points])
    return out


def transposed(linear, shape, dy):
    """The gradient of a linear function, from its value at each unit array."""
    units = np.eye(math.prod(shape)).reshape(-1, *shape)
    return np.reshape([(linear(unit) * dy).sum() for unit in units], shape)


@witness("ROIAlignGrad")
def roi_align_grad(dy, rois, xdiff_shape, **settings):
    batch, channels, *sides = xdiff_shape
    units = np.eye(batch * math.prod(sides)).reshape(-1, batch, *sides).swapaxes(0, 1)  # one channel for each pixel
    summed = np.einsum("rpij,rcij->cp", roi_align(units, rois, **settings), dy)
    return summed.reshape(channels, batch, *sides).swapaxes(0, 1)


@witness("CropAndResize")
def crop_and_resize(x, boxes, owners, size, method="bilinear", extrapolation_value=0.0):
    def coordinate(first, last, position, count, length):
        point = np.linspace(first, last, count)[position] * (length - 1)
        if method == "bilinear_v2":
            start, stop = int(first * length), max(int(last * length), int(first * length))
            return np.clip(start + (position + 0.5) * (stop - start + 1) / count - 0.5, start, stop)
        if not 0 <= point <= length - 1:
            return None
        return round(point) if method == "nearest" else point

    out = np.zeros((len(boxes), *size, x.shape[3]))
    for r, i, j in np.ndindex(out.shape[:3]):
        point = [coordinate(*boxes[r, k::2], (i, j)[k], size[k], x.shape[k + 1]) for k in (0, 1)]
        planes = np.moveaxis(x[owners[r]], 2, 0).astype(float)
        out[r, i, j] = extrapolation_value if None in point else [at(plane, *point) for plane in planes]
    return out


@witness("CropAndResizeGradImage")
def crop_grad_image(grads, boxes, owners, shape, T, method):
    return transposed(lambda x: crop_and_resize(x, boxes, owners, grads.shape[1:3], method), shape, grads)


@witness("CropAndResizeGradBoxes")
def crop_grad_boxes(grads, images, boxes, owners):
    def difference(unit):
        after, before = (crop_and_resize(images, boxes + h * unit, owners, grads.shape[1:3]) for h in (1e-4, -1e-4))
        return (after - before) / 2e-4

    return transposed(difference, boxes.shape, grads)
