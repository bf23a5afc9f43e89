"""Resampling a region of an image to a fixed size.

Interpolation treats rows and columns apart. So a region's result is `down @ image @ across.T`, where the two matrices
hold the weight of each pixel for each output row and column, and the gradient is the same with both transposed.
"""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

import numpy as np

from ...core import dtype as mstype
from ...core.checks import PositiveInt, one_of
from ...core.operands import (
    Array,
    Floats,
    Ints,
    Reals,
    Shape,
    require_columns,
    require_rank,
    require_shape,
)
from ...core.primitive import Primitive
from ...core.sampling import Call, Draw
from ...core.tensor import Tensor
from ._windows import in_either_form
from .boxes import sample_boxes

Method = Annotated[str, one_of("bilinear", "nearest", "bilinear_v2")]


def _require_owners(owners: Array, batch: int) -> None:
    if ((owners < 0) | (owners >= batch)).any():
        raise ValueError(f"a box must name an image from 0 to {batch - 1}, but they name {np.unique(owners)}")


class Regions:
    """For each region: the position of its image in the batch, and its two matrices. Images are NHWC."""

    def __init__(self, owners: Array, down: Array, across: Array, batch: int) -> None:
        _require_owners(owners, batch)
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


def _linear_weights(points: Array, length: int) -> Array:
    """A new last axis: the share of each pixel in each point. A point beyond the edge takes the edge's value."""
    return np.maximum(1 - np.abs(points.clip(0, length - 1)[..., None] - np.arange(length, dtype=points.dtype)), 0)


class ROIAlign(Primitive):
    """Each region (image, x1, y1, x2, y2), times `spatial_scale`, cut into bins that average bilinear samples.

    A bin has `sample_num` samples a side, or one for each pixel if that is not positive. `roi_end_mode` is added to
    x2 and y2.
    """

    mixes = constants = ("rois",)

    def __init__(
        self,
        pooled_height: PositiveInt,
        pooled_width: PositiveInt,
        spatial_scale: float,
        sample_num: int = 2,
        roi_end_mode: Literal[0, 1] = 1,
    ) -> None:
        self.pooled_height, self.pooled_width, self.spatial_scale = pooled_height, pooled_width, spatial_scale
        self.sample_num, self.roi_end_mode = sample_num, roi_end_mode

    def kernel(self, features: Floats, rois: Floats) -> Array:
        require_rank("features", features, 4)
        return self.regions(rois, features.shape).read(features.transpose(0, 2, 3, 1)).transpose(0, 3, 1, 2)

    def regions(self, rois: Array, shape: Sequence[int]) -> Regions:
        require_columns("rois", rois, 4, 5)
        owners = np.rint(rois[:, 0]).astype(int) if rois.shape[1] == 5 else np.zeros(len(rois), int)
        x1, y1, x2, y2 = rois[:, -4:].T
        down = self._weights(y1, y2, self.pooled_height, shape[2])
        return Regions(owners, down, self._weights(x1, x2, self.pooled_width, shape[3]), shape[0])

    def _weights(self, first: Array, last: Array, bins: int, length: int) -> Array:
        start = first[:, None] * self.spatial_scale
        extent = (last[:, None] + self.roi_end_mode) * self.spatial_scale - start
        step = (extent if self.roi_end_mode else np.maximum(extent, 1)) / bins
        counts = np.full_like(step, self.sample_num) if self.sample_num > 0 else np.maximum(np.floor(step), 1)
        weights = np.zeros((len(step), bins, length), step.dtype)
        for sample in range(int(counts.max(initial=0))):
            points = start + np.arange(bins, dtype=step.dtype) * step + (sample + 0.5) * step / counts
            is_used = (sample < counts) & (points >= -1) & (points <= length)
            weights += _linear_weights(points, length) * (is_used / counts)[..., None]
        return weights

    def grad(self, dout: Tensor, features_shape: tuple[int, ...], rois: Tensor) -> Tensor:
        return ROIAlignGrad(features_shape, *self.settings())(dout, rois)

    def settings(self) -> tuple[Any, ...]:
        return self.pooled_height, self.pooled_width, self.spatial_scale, self.sample_num, self.roi_end_mode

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
        (features, rois), settings = call.inputs, call.attributes
        dy = draw.floats((len(rois), features.shape[1], settings["pooled_height"], settings["pooled_width"]))
        return Call(dy, rois, xdiff_shape=features.shape, **settings)


def _fractions(count: int, dtype: np.dtype) -> Array:
    """How far along the box each output lies."""
    return np.linspace(0, 1, count, dtype=dtype) if count > 1 else np.full(1, 0.5, dtype)


def _crop_points(method: str, first: Array, last: Array, count: int, length: int) -> tuple[Array, Array]:
    """The pixel coordinate of each output of each box, and whether it reads the image at all."""
    first, last, positions = first[:, None], last[:, None], np.arange(count, dtype=first.dtype)
    if method == "bilinear_v2":  # crop to whole pixels, then resize with centres at half pixels
        start = np.trunc(first * length)
        size = np.maximum(np.trunc(last * length) - start + 1, 1)
        points = start + ((positions + 0.5) * (size / count) - 0.5).clip(0, size - 1)
        return points.clip(0, length - 1), np.ones(points.shape, bool)
    if count > 1:
        points = first * (length - 1) + positions * ((last - first) * (length - 1) / (count - 1))
    else:
        points = (first + last) / 2 * (length - 1)
    is_inside = (points >= 0) & (points <= length - 1)
    return np.where(is_inside, np.floor(points + 0.5) if method == "nearest" else points, 0), is_inside


class Crops:
    """Where the boxes read their images. `points` and `inside` each hold the rows' and then the columns'."""

    def __init__(self, method: str, boxes: Array, owners: Array, size: Sequence[int], shape: Sequence[int]) -> None:
        require_columns("boxes", boxes, 4)
        require_shape("box_index", owners, [len(boxes)])
        if len(size) != 2 or len(shape) != 4 or min(size) < 1:
            raise ValueError(f"it needs NHWC images and a positive height and width, but got {shape} and {size}")
        _require_owners(owners, shape[0])
        self.owners, self.shape = owners, shape
        axes = [_crop_points(method, boxes[:, i], boxes[:, i + 2], size[i], shape[i + 1]) for i in (0, 1)]
        self.points, self.inside = zip(*axes)

    def weights(self, axis: int, rounding: Any = np.asarray) -> Array:
        return _linear_weights(rounding(self.points[axis]), self.shape[axis + 1]) * self.inside[axis][..., None]

    def read(self, images: Array, outside: float) -> Array:
        """Each output has just four neighbours, so they are picked out with no matrix."""
        y, x = self.points[0][:, :, None], self.points[1][:, None, :]

        def pixels(row: Array, column: Array) -> Array:
            return images[self.owners[:, None, None], row.astype(int), column.astype(int)].astype(y.dtype)

        def between(low: Array, high: Array, point: Array) -> Array:
            return low + (high - low) * (point % 1)[..., None]

        rows = [between(pixels(row, np.floor(x)), pixels(row, np.ceil(x)), x) for row in (np.floor(y), np.ceil(y))]
        is_inside = self.inside[0][:, :, None, None] & self.inside[1][:, None, :, None]
        return np.where(is_inside, between(rows[0], rows[1], y), outside)


class CropAndResize(Primitive):
    """Boxes (y1, x1, y2, x2), in fractions of the NHWC images that `box_index` names, resized to `crop_size`.

    A point outside its image gives `extrapolation_value`, or with "bilinear_v2" the edge. The result has the dtype of
    the boxes. Only "bilinear" passes a gradient.
    """

    own_dtype = surrogate_gradient = True

    def __init__(self, method: Method = "bilinear", extrapolation_value: float = 0.0) -> None:
        self.method, self.extrapolation_value = method.lower(), extrapolation_value

    def kernel(self, x: Reals, boxes: Floats, box_index: Ints, crop_size: Shape) -> Array:
        return Crops(self.method, boxes, box_index, crop_size, x.shape).read(x, self.extrapolation_value)

    def grad_x(self, dout: Tensor, x_shape: tuple[int, ...], boxes: Tensor, box_index: Tensor) -> Tensor | None:
        if self.method != "bilinear":
            return None
        return CropAndResizeGradImage(dout.dtype)(dout, boxes, box_index, x_shape)

    def grad_boxes(self, dout: Tensor, x: Tensor, boxes: Tensor, box_index: Tensor) -> Tensor | None:
        return CropAndResizeGradBoxes()(dout, x, boxes, box_index) if self.method == "bilinear" else None

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        dtype = np.result_type(draw.dtype("f"), np.float32)
        x = draw.numbers(draw.shape(4, 4, min_side=2, max_side=3))
        boxes = (draw.ints((draw.integer(1, 3), 4), -1, 10) / 10 + 0.0137).astype(dtype)
        owners, size = draw.ints([len(boxes)], 0, len(x) - 1), (draw.side(2, 3), draw.side(2, 3))
        method = draw.choice("bilinear", "nearest", "bilinear_v2")
        return Call(x, boxes, owners, size, method=method, extrapolation_value=draw.number(0, 1))


class CropAndResizeGradImage(Primitive):
    """The gradient of CropAndResize for its images, in dtype `T`."""

    own_dtype = True
    mixes = ("boxes",)

    def __init__(self, T: mstype.DType, method: Method = "bilinear") -> None:
        self.T, self.method = T, method.lower()

    def kernel(self, grads: Floats, boxes: Floats, box_index: Ints, image_size: Shape) -> Array:
        crops = Crops(self.method, boxes, box_index, grads.shape[1:-1], image_size)
        regions = Regions(box_index, crops.weights(0), crops.weights(1), image_size[0])
        return regions.spread(grads).astype(mstype.dtype_to_nptype(self.T), copy=False)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = CropAndResize.sample(draw)
        x, boxes, owners, size = call.inputs
        grads = draw.floats((len(boxes), *size, x.shape[3])).astype(boxes.dtype)
        return Call(
            grads, boxes, owners, in_either_form(draw, x.shape), T=Tensor(grads).dtype, method=call.attributes["method"]
        )


class CropAndResizeGradBoxes(Primitive):
    """The gradient of a bilinear CropAndResize for its boxes: the image's slope at each point, times its motion."""

    mixes = ("boxes",)

    def __init__(self, method: Annotated[str, one_of("bilinear")] = "bilinear") -> None:
        self.method = method

    def kernel(self, grads: Floats, images: Reals, boxes: Floats, box_index: Ints) -> Array:
        crops = Crops("bilinear", boxes, box_index, grads.shape[1:-1], images.shape)
        require_shape("grads", grads, (len(boxes), *grads.shape[1:3], images.shape[3]))
        out = np.empty_like(boxes)
        for axis in 0, 1:
            matrices = [crops.weights(0), crops.weights(1)]
            matrices[axis] = (crops.weights(axis, np.ceil) - crops.weights(axis, np.floor)) * (
                images.shape[axis + 1] - 1
            )
            slopes = Regions(box_index, matrices[0], matrices[1], len(images)).read(images.astype(grads.dtype))
            along, fractions = (grads * slopes).sum((2 - axis, 3)), _fractions(grads.shape[axis + 1], boxes.dtype)
            out[:, axis], out[:, axis + 2] = along @ (1 - fractions), along @ fractions
        return out

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        grads, boxes, owners, shape = CropAndResizeGradImage.sample(draw).inputs
        return Call(grads, draw.floats(shape).astype(grads.dtype), boxes, owners)
