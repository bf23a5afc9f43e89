"""Cutting boxes out of images and resizing them, in TensorFlow's manner."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from ....core.checks import one_of
from ....core.operands import Array, Floats, Ints, Reals, Shape, require_columns, require_shape
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype
from ..windows._geometry import in_either_form
from .regions import Regions, linear_weights, require_owners

Method = Annotated[str, one_of("bilinear", "nearest", "bilinear_v2")]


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
        require_owners(owners, shape[0])
        self.owners, self.shape = owners, shape
        axes = [_crop_points(method, boxes[:, i], boxes[:, i + 2], size[i], shape[i + 1]) for i in (0, 1)]
        self.points, self.inside = zip(*axes)

    def weights(self, axis: int, rounding: Any = np.asarray) -> Array:
        return linear_weights(rounding(self.points[axis]), self.shape[axis + 1]) * self.inside[axis][..., None]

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


@attributes
class CropAndResizeGradBoxes(Primitive):
    """The gradient of a bilinear CropAndResize for its boxes: the image's slope at each point, times its motion."""

    mixes = ("boxes",)

    method: Annotated[str, one_of("bilinear")] = "bilinear"

    def kernel(self, grads: Floats, images: Reals, boxes: Floats, box_index: Ints) -> Array:
        crops = Crops("bilinear", boxes, box_index, grads.shape[1:-1], images.shape)
        require_shape("grads", grads, (len(boxes), *grads.shape[1:3], images.shape[3]))
        out = np.empty_like(boxes)
        for axis in 0, 1:
            matrices = [crops.weights(0), crops.weights(1)]
            rise = crops.weights(axis, np.ceil) - crops.weights(axis, np.floor)
            matrices[axis] = rise * (images.shape[axis + 1] - 1)
            slopes = Regions(box_index, matrices[0], matrices[1], len(images)).read(images.astype(grads.dtype))
            along, fractions = (grads * slopes).sum((2 - axis, 3)), _fractions(grads.shape[axis + 1], boxes.dtype)
            out[:, axis], out[:, axis + 2] = along @ (1 - fractions), along @ fractions
        return out

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        grads, boxes, owners, shape = CropAndResizeGradImage.sample(draw).inputs
        return Call(grads, draw.floats(shape).astype(grads.dtype), boxes, owners)
