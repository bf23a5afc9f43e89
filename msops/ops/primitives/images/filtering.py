"""Resizing with a filter, one axis after another: each new position is a weighted sum of some old ones, its *taps*."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np

from ....core.checks import Must, Positive, PositiveInt, one_of
from ....core.operands import Array, FloatTensor, NumberTensor, Shape, as_ints, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor, wrap
from ....core.tensor.dtype import float32
from .._derived import transposed
from ..windows._geometry import Sides, sample_sizes
from ._resampling import Resampling

Taps = tuple[Array, Array]  # for each new position, a row of old ones and a row of their weights
Volume = Annotated[Sequence[PositiveInt], Must("a depth, a height and a width", lambda sides: len(sides) == 3)]
Scales = Annotated[Sequence[Positive], Must("three factors", lambda scales: len(scales) == 3)]


def filtered(x: Tensor, first_axis: int, taps: Sequence[Taps]) -> Tensor:
    """A tap outside x reads the nearest edge."""
    for axis, (positions, weights) in enumerate(taps, first_axis):
        picked = op.gather(x, wrap(positions.astype(int).clip(0, x.shape[axis] - 1)), axis)
        factors = weights.reshape(*weights.shape, *[1] * (x.ndim - 1 - axis))
        x = op.reduce_sum(picked * Tensor(factors, x.dtype), axis + 1)
    return x


def _cubic(distance: Array, a: float = -0.5) -> Array:
    """Keys's cubic convolution, whose slope at distance 1 is `a`."""
    near = np.polyval([a + 2, -a - 3, 0, 1], distance)
    return np.where(distance < 1, near, a * np.polyval([1, -5, 8, -4], distance.clip(max=2)))


def _mitchell(distance: Array) -> Array:
    near, far = np.polyval([21, -36, 0, 16], distance), np.polyval([-7, 36, -60, 32], distance.clip(max=2))
    return np.where(distance < 1, near, far) / 18


def _lanczos(radius: int) -> tuple[float, Callable[[Array], Array]]:
    return radius, lambda distance: np.sinc(distance) * np.sinc(distance / radius) * (distance <= radius)


#: Each filter's radius, and its weight at a distance.
_FILTERS: dict[str, tuple[float, Callable[[Array], Array]]] = {
    **{f"lanczos{radius}": _lanczos(radius) for radius in (1, 3, 5)},
    "gaussian": (1.5, lambda distance: np.exp(-2 * distance**2) * (distance < 1.5)),
    "box": (1, lambda distance: np.heaviside(0.5 - distance, 0.5)),
    "triangle": (1, lambda distance: (1 - distance).clip(0)),
    "keyscubic": (2, _cubic),
    "mitchellcubic": (2, _mitchell),
}


def _normalized(positions: Array, weights: Array, length: int) -> Taps:
    """Drops the taps that lie outside, and makes the others add up to 1."""
    weights = weights * ((positions >= 0) & (positions < length))
    totals = weights.sum(1, keepdims=True)
    return positions, weights / np.where(totals == 0, 1, totals)


def _step(old: int, new: int, align_corners: bool) -> np.float32:
    ends = int(align_corners and new > 1)
    return np.float32(old - ends) / np.float32(new - ends)


def _new_sides(images: Tensor, size: Any) -> list[tuple[int, int]]:
    require_rank("images", images, 4)
    sides = as_ints(size)
    if len(sides) != 2 or min(*sides, *images.shape[1:3]) < 1:
        raise ValueError(f"'size' must be a height and a width above 0, like those of the images, but is {sides}")
    return list(zip(images.shape[1:3], sides))


def _sample_images(draw: Draw) -> tuple[Array, Array]:
    return draw.floats(draw.shape(4, 4, 1, 3)), np.array(sample_sizes(draw, 2, 4), np.int32)


class InSinglePrecision(Resampling, family=True):
    """Images are NHWC, and the result is float32 whatever they were."""

    own_dtype = True
    differentiable_order = 0  # exact to float32 alone

    def taps(self, old: int, new: int) -> Taps:
        raise NotImplementedError

    def resized(self, images: Tensor, size: Any) -> Tensor:
        return filtered(op.cast(images, float32), 1, [self.taps(*sides) for sides in _new_sides(images, size)])


class Bicubic(InSinglePrecision, family=True):
    def __init__(self, align_corners: bool = False, half_pixel_centers: bool = False) -> None:
        self.align(align_corners, half_pixel_centers)

    def taps(self, old: int, new: int) -> Taps:
        half = 0.5 * self.half_pixel_centers
        places = (np.arange(new, dtype=np.float32)[:, None] + half) * _step(old, new, self.align_corners) - half
        below, reach = np.floor(places), np.arange(-1, 3)
        distances = abs(np.rint((places - below) * 1024) / 1024 - reach)  # MindSpore read the weights from a table
        if self.half_pixel_centers:
            return _normalized(below + reach, _cubic(distances), old)
        return below + reach, _cubic(distances, -0.75)


class ResizeBicubic(Bicubic):
    """Interpolates NHWC images through the nearest 4 × 4 pixels, to `size` and to float32."""

    def compose(self, images: NumberTensor, size: Shape) -> Tensor:
        return self.resized(images, size)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*_sample_images(draw), **draw.choice({}, {"align_corners": True}, {"half_pixel_centers": True}))


class ResizeBicubicGrad(Bicubic):
    """The gradient of ResizeBicubic's `images`."""

    mixes = ("images",)

    def compose(self, dy: FloatTensor, images: FloatTensor) -> Tensor:
        return transposed(lambda x: self.resized(x, dy.shape[1:3]), images.shape, dy, images.dtype)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = ResizeBicubic.sample(draw)
        images, size = call.inputs
        return Call(draw.floats((len(images), *size, images.shape[3])), images, **call.attributes)


@attributes
class ResizeArea(InSinglePrecision):
    """Each new pixel of NHWC images is the mean of the area that it covers, as float32."""

    align_corners: bool = False

    def taps(self, old: int, new: int) -> Taps:
        step = float(_step(old, new, self.align_corners)) or 1
        starts = np.arange(new)[:, None] * step
        positions = np.floor(starts) + np.arange(math.ceil(step) + 1)
        return positions, (np.minimum(positions + 1, starts + step) - np.maximum(positions, starts)).clip(0) / step

    def compose(self, images: NumberTensor, size: Shape) -> Tensor:
        return self.resized(images, size)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*_sample_images(draw), align_corners=draw.boolean())


@attributes
class Scaling(Primitive, family=True):
    own_dtype = True
    differentiable_order = 0  # exact to float32 alone
    mixes = constants = ("scale", "translation")

    kernel_type: Annotated[str, one_of(*_FILTERS)] = "lanczos3"
    antialias: bool = True

    def taps(self, old: int, new: int, scale: float, shift: float) -> Taps:
        radius, weight = _FILTERS[self.kernel_type.lower()]
        stretch = max(1 / scale, 1) if self.antialias else 1
        centres = (np.arange(new)[:, None] + 0.5 - shift) / scale
        first = np.ceil(centres - radius * stretch - 0.5).clip(0)
        positions = first + np.arange(min(math.ceil(2 * radius * stretch) + 1, old))
        weights = weight(abs(positions + 0.5 - centres) / stretch)
        return _normalized(positions, weights * ((centres >= 0) & (centres <= old)), old)

    def moved(self, images: Tensor, size: Any, scale: Tensor, translation: Tensor) -> Tensor:
        require_shape("scale", scale, [2])
        require_shape("translation", translation, [2])
        if not (scale.frozen() > 0).all():
            raise ValueError(f"'scale' must be above 0, but is {scale.frozen()}")
        axes = zip(_new_sides(images, size), scale.frozen().tolist(), translation.frozen().tolist())
        return filtered(
            op.cast(images, float32), 1, [self.taps(*sides, factor, shift) for sides, factor, shift in axes]
        )


class ScaleAndTranslate(Scaling):
    """NHWC images as float32, with each point moved to point · scale + translation on a black canvas of `size`."""

    def compose(self, images: NumberTensor, size: Shape, scale: FloatTensor, translation: FloatTensor) -> Tensor:
        return self.moved(images, size, scale, translation)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        scale, shift = (
            np.array([draw.choice(0.5, 1, 2), 1.25], np.float32),
            np.array([draw.number(-1, 1) + 0.03, 0.3], np.float32),
        )
        choices = {"kernel_type": draw.choice(*_FILTERS), "antialias": draw.boolean()}
        return Call(*_sample_images(draw), scale, shift, **choices)


class ScaleAndTranslateGrad(Scaling):
    """The gradient of ScaleAndTranslate's `images`."""

    def compose(self, dy: FloatTensor, images: FloatTensor, scale: FloatTensor, translation: FloatTensor) -> Tensor:
        return transposed(lambda x: self.moved(x, dy.shape[1:3], scale, translation), images.shape, dy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = ScaleAndTranslate.sample(draw)
        images, size, *placement = call.inputs
        return Call(draw.floats((len(images), *size, images.shape[3])), images, *placement, **call.attributes)


class Upsampling(Primitive, family=True):
    """Volumes are NCDHW. The new sides are `output_size`, or the old ones times `scales`, rounded down."""

    is_linear = align_corners = False

    def sized(self, output_size: Sequence[int] | None, scales: Sequence[float] | None) -> None:
        self.output_size, self.scales = output_size or [], scales or []

    def new_sides(self, sides: Sides) -> Sides:
        if bool(self.output_size) == bool(self.scales):
            raise ValueError("exactly one of 'output_size' and 'scales' must be given")
        return tuple(self.output_size or [int(side * scale) for side, scale in zip(sides, self.scales)])

    def taps(self, old: int, new: int, scale: float) -> Taps:
        """A `scale` of 0 stands for none."""
        step = np.float32(1 / scale) if scale and not self.align_corners else _step(old, new, self.align_corners)
        places = np.arange(new, dtype=np.float32)[:, None]
        if not self.is_linear:
            return np.floor(places * step), np.ones((new, 1))
        below, fraction = np.divmod(places * step if self.align_corners else ((places + 0.5) * step - 0.5).clip(0), 1)
        return below + np.arange(2), np.hstack([1 - fraction, fraction])

    def upsampled(self, x: Tensor) -> Tensor:
        require_rank("x", x, 5)
        sides = x.shape[2:]
        return filtered(x, 2, list(map(self.taps, sides, self.new_sides(sides), self.scales or [0.0] * 3)))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(5, 5, 1, 2)
        choices: dict[str, Any] = draw.choice({"output_size": sample_sizes(draw, 3, 4)}, {"scales": (1.0, 1.5, 2.5)})
        choices |= {"align_corners": draw.boolean()} if cls.is_linear else {}
        if "x" in cls.signature().positions:
            return Call(draw.floats(shape), **choices)
        sides = cls(shape, **choices).new_sides(shape[2:])  # type: ignore[arg-type]
        return Call(draw.floats(shape[:2] + sides), input_size=shape, **choices)


class UpsampleNearest3D(Upsampling):
    """Resizes NCDHW volumes to `output_size` or by `scales`, taking the voxel at or before each position."""

    def __init__(self, output_size: Volume | None = None, scales: Scales | None = None) -> None:
        self.sized(output_size, scales)

    def compose(self, x: FloatTensor) -> Tensor:
        return self.upsampled(x)


class UpsampleTrilinear3D(UpsampleNearest3D):
    """Interpolates NCDHW volumes linearly along each axis, to `output_size` or by `scales`."""

    is_linear = True

    def __init__(
        self, output_size: Volume | None = None, scales: Scales | None = None, align_corners: bool = False
    ) -> None:
        self.sized(output_size, scales)
        self.align_corners = align_corners


class UpsampleNearest3DGrad(Upsampling):
    """The gradient of UpsampleNearest3D's input, whose shape is `input_size`."""

    def __init__(
        self, input_size: Sequence[PositiveInt], output_size: Volume | None = None, scales: Scales | None = None
    ) -> None:
        self.sized(output_size, scales)
        self.input_size = input_size

    def compose(self, dy: FloatTensor) -> Tensor:
        return transposed(self.upsampled, self.input_size, dy)


class UpsampleTrilinear3DGrad(UpsampleNearest3DGrad):
    """The gradient of UpsampleTrilinear3D's input, whose shape is `input_size`."""

    is_linear = True

    def __init__(
        self,
        input_size: Sequence[PositiveInt],
        output_size: Volume | None = None,
        scales: Scales | None = None,
        align_corners: bool = False,
    ) -> None:
        super().__init__(input_size, output_size, scales)
        self.align_corners = align_corners
