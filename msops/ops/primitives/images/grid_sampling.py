"""Reading images at positions that are themselves differentiable."""

import itertools
import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np

from ....core.checks import Must, NonNegativeInt, PositiveInt
from ....core.operands import FloatTensor, Shape, as_ints, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor, wrap
from .._derived import pulled_back
from ..windows._geometry import per_axis, sample_sizes, windows_over


def _pixels_at(x: Tensor, places: Sequence[Tensor]) -> Tensor:
    """Each image's pixels at whole coordinates, channels last. Outside the image they are zero."""
    rows = op.reshape(op.transpose(x, (0, *range(2, x.ndim), 1)), (-1, x.shape[1]))
    index, inside = wrap(np.arange(len(x)).reshape(-1, *[1] * (places[0].ndim - 1))), Tensor(True)
    for place, side in zip(places, x.shape[2:]):
        inside &= (place >= 0) & (place < side)
        index = index * side + op.cast(op.keep_where(inside, place), index.dtype)
    return op.gather(rows, index, 0) * op.cast(inside[..., None], x.dtype)


def _interpolated(x: Tensor, places: Sequence[Tensor]) -> Tensor:
    """`_pixels_at` for any coordinates: the pixels at the corners around each, weighted by their nearness."""
    axes = []
    for place in places:
        below = op.floor(op.stop_gradient(place))
        fraction = op.expand_dims(place - below, -1)
        axes.append([(below, 1 - fraction), (below + 1, fraction)])
    corners = (zip(*corner) for corner in itertools.product(*axes))
    return op.addn([_pixels_at(x, whole) * math.prod(weights) for whole, weights in corners])


@attributes
class GridSampler2D(Primitive):
    """Reads `x` at each point of `grid`, whose coordinates are (x, y), from -1 to 1 across the image."""

    rank = 2

    interpolation_mode: Literal["bilinear", "nearest"] = "bilinear"
    padding_mode: Literal["zeros", "border", "reflection"] = "zeros"
    align_corners: bool = False

    def compose(self, x: FloatTensor, grid: FloatTensor) -> Tensor:
        require_rank("x", x, self.rank + 2)
        require_rank("grid", grid, self.rank + 2)
        require_shape("grid", grid, (len(x), *grid.shape[1:-1], self.rank))
        places = [self._in_pixels(grid[..., -1 - axis], side) for axis, side in enumerate(x.shape[2:])]
        if self.interpolation_mode == "nearest":
            y = _pixels_at(x, [op.round(op.stop_gradient(place)) for place in places])
        else:
            y = _interpolated(x, places)
        return op.transpose(y, (0, self.rank + 1, *range(1, self.rank + 1)))

    def _in_pixels(self, coordinate: Tensor, side: int) -> Tensor:
        if self.padding_mode == "reflection":  # a triangle wave
            coordinate = 1 - op.abs(op.floor_mod(coordinate + 1, 4) - 2)
        place = (coordinate * (side - 1 if self.align_corners else side) + (side - 1)) / 2
        if self.padding_mode == "zeros":
            return place
        return op.select(place < side - 1, op.relu(place), side - 1)  # on the edge there is no gradient

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        batch, channels, *sides = sample_sizes(draw, cls.rank + 2, 2)
        x = draw.floats((batch, channels, *sample_sizes(draw, cls.rank, 3)), -1, 1)
        inputs = {"x": x, "grid": draw.floats((batch, *sides, cls.rank), -1.37, 1.61)}
        inputs["dy"] = draw.floats((batch, channels, *sides), -1, 1)
        return Call(
            *[inputs[name] for name in cls.signature().positions],
            interpolation_mode=draw.choice("bilinear", "nearest"),
            padding_mode=draw.choice("zeros", "border", "reflection"),
            align_corners=draw.boolean(),
        )


class GridSampler3D(GridSampler2D):
    """GridSampler2D for volumes, with coordinates (x, y, z)."""

    rank = 3


class GridSampler2DGrad(GridSampler2D):
    """The gradients of GridSampler2D's x and grid."""

    outputs = ("dx", "dgrid")

    def compose(self, dy: FloatTensor, x: FloatTensor, grid: FloatTensor) -> Any:  # type: ignore[override]
        require_shape("dy", dy, x.shape[:2] + grid.shape[1:-1])
        return pulled_back(super().compose, (x, grid), dy)


class GridSampler3DGrad(GridSampler2DGrad):
    """The gradients of GridSampler3D's x and grid."""

    rank = 3


class DeformableOffsets(Primitive):
    """Each window's taps side by side, read at shifted places and scaled: the first half of a deformable convolution.

    The channels of `offsets` are (shift in x, shift in y, scale) × groups × the window's height × its width.
    """

    def __init__(
        self,
        strides: Sequence[PositiveInt],
        pads: Sequence[NonNegativeInt],
        ksize: Sequence[PositiveInt],
        dilations: Sequence[PositiveInt] = (1, 1, 1, 1),
        data_format: Literal["NCHW"] = "NCHW",
        deformable_groups: PositiveInt = 1,
        modulated: Annotated[bool, Must("true", bool)] = True,
    ) -> None:
        self.strides, self.dilations = per_axis("strides", strides, 2, True), per_axis("dilations", dilations, 2, True)
        self.pads, self.ksize = per_axis("pads", pads, 4), per_axis("ksize", ksize, 2)
        self.data_format, self.deformable_groups, self.modulated = data_format, deformable_groups, modulated

    def compose(self, x: FloatTensor, offsets: FloatTensor) -> Tensor:
        require_rank("x", x, 4)
        return self.read(
            x, offsets, windows_over(x.shape[2:], self.ksize, self.strides, self.dilations, self.pads).counts
        )

    def read(self, x: Tensor, offsets: Tensor, counts: tuple[int, ...]) -> Tensor:
        """For this many windows, down and across."""
        (batch, channels, *sides), groups = x.shape, self.deformable_groups
        if channels % groups:
            raise ValueError(f"{groups} deformable groups must divide {channels} channels")
        require_shape("offsets", offsets, (batch, 3 * groups * math.prod(self.ksize), *counts))
        # To (3, N · groups, window's row, tap's row, window's column, tap's column).
        offsets = op.transpose(op.reshape(offsets, (batch, 3, groups, *self.ksize, *counts)), (1, 0, 2, 5, 3, 6, 4))
        right, down, scale = op.Unstack(0)(op.reshape(offsets, (3, batch * groups, *offsets.shape[3:])))
        rows, columns = (
            np.add.outer(np.arange(count) * step - before, np.arange(size) * gap).astype(x.array.dtype)
            for count, step, before, size, gap in zip(counts, self.strides, self.pads[::2], self.ksize, self.dilations)
        )
        images = op.reshape(x, (batch * groups, -1, *sides))
        y = _interpolated(images, [down + wrap(rows[..., None, None]), right + wrap(columns)])
        y = op.transpose(y * op.expand_dims(scale, -1), (0, 5, 1, 2, 3, 4))
        return op.reshape(y, (batch, channels, rows.size, columns.size))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        ksize, strides, dilations = (sample_sizes(draw, 2, 2) for _ in range(3))
        groups, pads = draw.integer(1, 2), (draw.integer(0, 1), 0, draw.integer(0, 1), 1)
        counts = windows_over((3, 3), ksize, strides, dilations, pads).counts
        offsets = draw.floats((1, 3 * groups * math.prod(ksize), *counts), -1.37, 1.61)
        geometry = {"strides": (1, 1, *strides), "pads": pads, "ksize": ksize, "dilations": (1, 1, *dilations)}
        return Call(draw.floats((1, 2, 3, 3)), offsets, deformable_groups=groups, **geometry)


class DeformableOffsetsGrad(Primitive):
    """The gradients of DeformableOffsets's `x` and `offsets`."""

    outputs = ("dx", "doffsets")

    def __init__(
        self,
        strides: Sequence[PositiveInt],
        pads: Sequence[NonNegativeInt],
        kernel_size: Sequence[PositiveInt],
        dilations: Sequence[PositiveInt] = (1, 1, 1, 1),
        data_format: Literal["NCHW", "NHWC"] = "NCHW",
        deformable_groups: PositiveInt = 1,
        modulated: bool = True,
    ) -> None:
        if data_format == "NHWC":
            strides, dilations = strides[1:3], dilations[1:3]
        self._forward = DeformableOffsets(strides, pads, kernel_size, dilations, "NCHW", deformable_groups, modulated)
        self.data_format = data_format

    def compose(self, dy: FloatTensor, x: FloatTensor, offsets: FloatTensor) -> Any:
        require_rank("x", x, 4)
        require_rank("offsets", offsets, 4)
        order = (0, 3, 1, 2) if self.data_format == "NHWC" else (0, 1, 2, 3)

        def forward(*inputs: Tensor) -> Tensor:
            x, offsets = (op.transpose(tensor, order) for tensor in inputs)
            return op.transpose(self._forward.read(x, offsets, offsets.shape[2:]), as_ints(np.argsort(order)))

        return pulled_back(forward, (x, offsets), dy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, offsets = draw.floats((1, 2, 3, 3)), draw.floats((1, 12, 2, 2), -1.37, 1.61)
        return Call(draw.floats((1, 2, 4, 4)), x, offsets, strides=(1, 1, 1, 1), pads=(0, 0, 0, 0), kernel_size=(2, 2))


@attributes
class AffineGrid(Primitive):
    """For a grid sampler: theta · (x, y, 1) at each pixel of images of `output_size`, or the like for volumes."""

    align_corners: bool = False

    def compose(self, theta: FloatTensor, output_size: Shape) -> Tensor:
        size = as_ints(output_size)
        if len(size) not in (4, 5) or min(size) < 1:
            raise ValueError(f"'output_size' must be NCHW or NCDHW, but is {size}")
        batch, _, *sides = size
        require_shape("theta", theta, (batch, len(sides), len(sides) + 1))
        centres = [(2 * np.arange(n) - (n - 1)) / max(n - self.align_corners, 1) for n in sides]
        coordinates = np.meshgrid(*centres, indexing="ij")[::-1]
        points = np.stack([*coordinates, np.ones(sides)]).reshape(len(sides) + 1, -1)
        moved = op.MatMul()(op.reshape(theta, (-1, len(points))), Tensor(points, theta.dtype))
        return op.reshape(op.reshape(moved, (batch, len(sides), -1)).swapaxes(1, 2), (batch, *sides, len(sides)))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        sides = draw.shape(2, 3, 2, 3)
        return Call(draw.floats((2, len(sides), len(sides) + 1)), (2, 1, *sides), align_corners=draw.boolean())
