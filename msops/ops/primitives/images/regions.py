"""Resampling a region of an image to a fixed size.

Interpolation treats rows and columns apart. So a region's result is `down @ image @ across.T`, where the two matrices
hold the weight of each pixel for each output row and column, and the gradient is the same with both transposed.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np

from ....core.checks import PositiveInt
from ....core.operands import Array, Floats, Shape, require_columns, require_rank
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw
from ....core.settings import differences
from ....core.tensor import Tensor
from .boxes import sample_boxes


def require_owners(owners: Array, batch: int) -> None:
    if ((owners < 0) | (owners >= batch)).any():
        raise ValueError(f"a box must name an image from 0 to {batch - 1}, but they name {np.unique(owners)}")


class Regions:
    """For each region: the position of its image in the batch, and its two matrices. Images are NHWC."""

    def __init__(self, owners: Array, down: Array, across: Array, batch: int) -> None:
        require_owners(owners, batch)
        self.owners, self.down, self.across, self.batch = owners, down, across, batch

    def _patches(self, dtype: np.dtype) -> Iterator[tuple[tuple[Any, ...], Array, Array]]:
        """An index for the few pixels that a region reads, and its matrices cut down to those."""
        for owner, down, across in zip(self.owners, self.down.astype(dtype), self.across.astype(dtype)):
            rows, columns = np.flatnonzero(down.any(0)), np.flatnonzero(across.any(0))
            yield (owner, rows[:, None], columns), down[:, rows], across[:, columns]

    def read(self, images: Array) -> Array:
        out = np.empty((len(self.owners), self.down.shape[1], self.across.shape[1], images.shape[3]), images.dtype)
        for result, (patch, down, across) in zip(out, self._patches(images.dtype)):
            result[...] = across @ np.tensordot(down, images[patch], 1)
        return out

    def spread(self, dy: Array) -> Array:
        if dy.shape[:-1] != (len(self.owners), self.down.shape[1], self.across.shape[1]):
            raise ValueError("the gradient must have the shape of the regions that were read")
        images = np.zeros((self.batch, self.down.shape[2], self.across.shape[2], dy.shape[3]), dy.dtype)
        for gradient, (patch, down, across) in zip(dy, self._patches(dy.dtype)):
            images[patch] += np.tensordot(down.T, across.T @ gradient, 1)
        return images


def linear_weights(points: Array, length: int) -> Array:
    """A new last axis: the share of each pixel in each point. A point beyond the edge takes the edge's value."""
    return np.maximum(1 - np.abs(points.clip(0, length - 1)[..., None] - np.arange(length, dtype=points.dtype)), 0)


@attributes
class ROIAlign(Primitive):
    """Each region (image, x1, y1, x2, y2), times `spatial_scale`, cut into bins that average bilinear samples.

    A bin has `sample_num` samples a side, or one for each pixel if that is not positive. `roi_end_mode` is added to
    x2 and y2. As on every device, the gradient takes it to be 1.
    """

    mixes = constants = ("rois",)
    surrogate_gradient = True

    pooled_height: PositiveInt
    pooled_width: PositiveInt
    spatial_scale: float
    sample_num: int = 2
    roi_end_mode: Literal[0, 1] = 1

    def kernel(self, features: Floats, rois: Floats) -> Array:
        require_rank("features", features, 4)
        return self.regions(rois, features.shape).read(features.transpose(0, 2, 3, 1)).transpose(0, 3, 1, 2)

    def regions(self, rois: Array, shape: Sequence[int]) -> Regions:
        require_columns("rois", rois, 4, 5)
        owners = np.rint(rois[:, 0]).astype(int) if rois.shape[1] == 5 else np.zeros(len(rois), int)
        x1, y1, x2, y2 = rois[:, -4:].T
        down = self._weights(y1, y2, self.pooled_height, shape[2])
        if differences.EMPTY_REGIONS_ARE_SKIPPED:  # detectors pad their regions with rows of zeros
            down[(abs(rois[:, [1, 3]]) < 0.001).all(1)] = 0
        return Regions(owners, down, self._weights(x1, x2, self.pooled_width, shape[3]), shape[0])

    def _weights(self, first: Array, last: Array, bins: int, length: int) -> Array:
        start = first[:, None] * self.spatial_scale
        extent = (last[:, None] + self.roi_end_mode) * self.spatial_scale - start
        if differences.REGIONS_SHIFT_HALF_A_PIXEL:
            start, extent = start - self.roi_end_mode / 2, (last - first)[:, None] * self.spatial_scale
        elif not self.roi_end_mode:
            extent = np.maximum(extent, 1)
        step, whole = extent / bins, np.ceil if differences.REGION_SAMPLES_ROUND_UP else np.floor
        counts = np.full_like(step, self.sample_num) if self.sample_num > 0 else np.maximum(whole(step), 1)
        weights = np.zeros((len(step), bins, length), step.dtype)
        for sample in range(int(counts.max(initial=0))):
            points = start + np.arange(bins, dtype=step.dtype) * step + (sample + 0.5) * step / counts
            is_used = (sample < counts) & (points >= -1) & (points <= length)
            weights += linear_weights(points, length) * (is_used / counts)[..., None]
        return weights

    def grad(self, dout: Tensor, features_shape: tuple[int, ...], rois: Tensor) -> Tensor:
        settings = self.pooled_height, self.pooled_width, self.spatial_scale, self.sample_num
        return ROIAlignGrad(features_shape, *settings)(dout, rois)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        features, boxes = draw.floats(draw.shape(4, 4, min_side=1)), sample_boxes(draw, draw.integer(1, 3))
        owners = draw.ints([len(boxes)], 0, len(features) - 1).astype(boxes.dtype)
        return Call(
            features,
            np.column_stack([owners, boxes]),
            pooled_height=draw.side(1, 2),
            pooled_width=draw.side(1, 2),
            spatial_scale=draw.choice(0.25, 0.5),
            sample_num=draw.choice(2, 1, 0),
            roi_end_mode=draw.choice(1, 0),
        )


class ROIAlignGrad(Primitive):
    """The gradient of ROIAlign. The features' shape comes before ROIAlign's attributes, or from 1.10 as an input."""

    mixes = constants = ("rois",)

    def __init__(self, *settings: Any, xdiff_shape: tuple[int, ...] | None = None, **named: Any) -> None:
        if settings and isinstance(settings[0], tuple):
            xdiff_shape, settings = settings[0], settings[1:]
        self.xdiff_shape, self._forward = xdiff_shape, ROIAlign(*settings, **named)

    def kernel(self, dy: Floats, rois: Floats, xdiff_shape: Shape | None = None) -> Array:
        require_rank("dy", dy, 4)
        shape = xdiff_shape or self.xdiff_shape
        if shape is None or len(shape) != 4 or shape[1] != dy.shape[1]:
            raise ValueError(f"'xdiff_shape' must be NCHW with the channels of 'dy', but is {shape}")
        return self._forward.regions(rois, shape).spread(dy.transpose(0, 2, 3, 1)).transpose(0, 3, 1, 2)

    def grad(self, dout: Tensor, rois: Tensor) -> Tensor:
        return self._forward(dout, rois)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = ROIAlign.sample(draw)
        (features, rois), settings = call.inputs, {**call.attributes, "roi_end_mode": 1}
        dy = draw.floats((len(rois), features.shape[1], settings["pooled_height"], settings["pooled_width"]))
        return Call(dy, rois, xdiff_shape=features.shape, **settings)
