"""Resizing images.

Position i of the result lies at i · old / new in the source. With `align_corners` the first and the last pixels
coincide instead, and with `half_pixel_centers` the images' outer edges do.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from ....core.checks import Must, PositiveInt
from ....core.operands import Array, Floats, Reals, Shape
from ....core.primitive.signature import Plan
from ....core.sampling import Call, Draw
from ....core.settings import differences
from ....core.tensor.half import HALF
from ..windows._geometry import Format2D, in_either_form, sample_sizes, shape_in_format
from ._resampling import Resampling, Resize, ResizeGradient

Size = Annotated[Sequence[PositiveInt], Must("a height and a width", lambda size: len(size) == 2)]


class Interpolation(Resampling, family=True):
    def __init__(self, align_corners: bool = False, half_pixel_centers: bool = False) -> None:
        self.align(align_corners, half_pixel_centers)

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        return draw.choice({}, {"align_corners": True}, {"half_pixel_centers": True})

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        attributes, names = cls.sample_attributes(draw), cls.signature().positions
        source, target = sample_sizes(draw, cls.rank, 4), sample_sizes(draw, cls.rank, 5)
        batch, channels = sample_sizes(draw, 2, 2)
        data_format = attributes.get("data_format", "NCHW")
        x, dy = (draw.floats(shape_in_format((batch, *sides, channels), data_format)) for sides in (source, target))
        inputs = {"x": x, "dy": dy, "size": in_either_form(draw, source if "dy" in names else target)}
        if len(names) == 1:
            attributes = {**attributes, "size": target}
        return Call(*[inputs[name] for name in names], **attributes)


class ResizeBilinearV2(Interpolation, Resize):
    """Interpolates linearly along the height and the width, to `size`."""

    method = "linear"

    def kernel(self, x: Floats, size: Shape) -> Array:
        return self.resized(x, size)


class ResizeBilinear(Interpolation, Resize):
    """Interpolates linearly along the height and the width, to `size`."""

    method = "linear"

    def __init__(self, size: Size, align_corners: bool = False, half_pixel_centers: bool = False) -> None:
        self.size = tuple(size)
        self.align(align_corners, half_pixel_centers)

    def kernel(self, x: Floats) -> Array:
        return self.resized(x, self.size)

    def _wrapped(self, result: Any, plan: Plan) -> Any:
        return super()._wrapped(result, Plan() if plan.result == HALF and differences.RESIZE_WIDENS_FLOAT16 else plan)


class ResizeBilinearGrad(Interpolation, ResizeGradient):
    """The gradient of ResizeBilinear's input `x`."""

    method = "linear"
    mixes = ("x",)

    def kernel(self, dy: Floats, x: Floats) -> Array:
        return self.spread(dy, self.sides(x.shape))


class OnSequences(Interpolation, family=True):
    rank = 1

    def __init__(
        self, coordinate_transformation_mode: Literal["align_corners", "half_pixel", "asymmetric"] = "align_corners"
    ) -> None:
        self.coordinate_transformation_mode = mode = coordinate_transformation_mode
        self.align(mode == "align_corners", mode == "half_pixel")

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        return {"coordinate_transformation_mode": draw.choice("align_corners", "half_pixel", "asymmetric")}


class ResizeLinear1D(OnSequences, ResizeBilinearV2):
    """Interpolates (batch, channels, length) linearly, to the length in `size`."""


class ResizeLinear1DGrad(OnSequences, ResizeBilinearGrad):
    """The gradient of ResizeLinear1D's input `x`."""


class Nearest(Interpolation, family=True):
    method = "nearest"

    def __init__(self, align_corners: bool = False) -> None:
        self.align(align_corners)

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        return {"align_corners": draw.boolean()}


class ResizeNearestNeighbor(Nearest, Resize):
    """Takes the pixel at or before each position; with `align_corners`, the nearest."""

    def __init__(self, size: Size, align_corners: bool = False) -> None:
        self.size = tuple(size)
        self.align(align_corners)

    def kernel(self, x: Reals) -> Array:
        return self.resized(x, self.size)


class DynamicResizeNearestNeighbor(Nearest, Resize):
    """ResizeNearestNeighbor, with the size as an input."""

    def kernel(self, x: Reals, size: Shape) -> Array:
        return self.resized(x, size)


class ResizeNearestNeighborGrad(Nearest, ResizeGradient):
    """The gradient of ResizeNearestNeighbor's input, whose height and width are `size`."""

    def kernel(self, dy: Reals, size: Shape) -> Array:
        return self.spread(dy, size)


class InEitherFormat(Nearest, family=True):
    def __init__(
        self, align_corners: bool = False, half_pixel_centers: bool = False, data_format: Format2D = "NHWC"
    ) -> None:
        self.align(align_corners, half_pixel_centers)
        self.data_format = data_format.upper()

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        return {**Interpolation.sample_attributes(draw), "data_format": draw.choice("NHWC", "NCHW")}


class ResizeNearestNeighborV2(InEitherFormat, DynamicResizeNearestNeighbor):
    """DynamicResizeNearestNeighbor, by default on channels-last images."""


class ResizeNearestNeighborV2Grad(InEitherFormat, ResizeNearestNeighborGrad):
    """The gradient of ResizeNearestNeighborV2's input, whose height and width are `size`."""
