"""Whole pixels from regions of images, without interpolation."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ....core.checks import PositiveInt
from ....core.operands import Array, Floats, FloatTensor, Shape, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor, wrap
from ....core.tensor.dtype import float64
from .._derived import transposed
from ..random._base import Random
from .regions import require_owners


class ExtractGlimpse(Random):
    """A window of `size` from each NHWC image, around its row of `offsets`. Noise fills what lies outside.

    With `normalized`, an offset is a fraction of the side. With `centered`, half of it is counted from the middle.
    """

    def __init__(
        self,
        centered: bool = True,
        normalized: bool = True,
        uniform_noise: bool = True,
        noise: Literal["uniform", "gaussian", "zero"] = "uniform",
    ) -> None:
        if uniform_noise and noise != "uniform":
            raise ValueError(f"For 'ExtractGlimpse', 'uniform_noise' must be false if 'noise' is {noise!r}")
        self.centered, self.normalized, self.uniform_noise, self.noise = centered, normalized, uniform_noise, noise

    def kernel(self, x: Floats, size: Shape, offsets: Floats) -> Array:
        require_rank("x", x, 4)
        require_shape("offsets", offsets, (len(x), 2))
        if len(size) != 2 or min(size) < 1:
            raise ValueError(f"'size' must be a height and a width above 0, but is {size}")
        sides = np.array(x.shape[1:3], x.dtype)
        centres = offsets * sides if self.normalized else offsets
        corners = ((centres + sides) / 2 if self.centered else centres) - np.array(size, x.dtype) / 2
        places = corners.astype(int)[:, None, None] + np.moveaxis(np.indices(size), 0, -1)
        within = ((places >= 0) & (places < sides)).all(-1)
        out = self._noise((len(x), *size, x.shape[3])).astype(x.dtype)
        out[within] = x[(np.nonzero(within)[0], *places[within].T)]
        return out

    def _noise(self, shape: tuple[int, ...]) -> Array:
        if self.noise == "gaussian":
            return self.generator.normal(10, 0.5, shape)
        return self.generator.uniform(-1, 1, shape) if self.noise == "uniform" else np.zeros(shape)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, size = draw.floats(draw.shape(4, 4, 1, 3)), draw.ints([2], 1, 3)
        choices = {"centered": draw.boolean(), "normalized": draw.boolean(), "uniform_noise": False, "noise": "zero"}
        return Call(x, size, draw.ints((len(x), 2), -2, 4).astype(x.dtype) / 4, **choices)


@attributes
class PSROIPooling(Primitive):
    """R-FCN's pooling: each cell of a grid over a region is the mean of its own channels there.

    `rois` is (batch, 5, regions), and its five rows are the image's number, x1, y1, x2 and y2.
    """

    constants = ("rois",)

    spatial_scale: float
    group_size: PositiveInt
    output_dim: PositiveInt

    def compose(self, features: FloatTensor, rois: FloatTensor) -> Tensor:
        require_rank("features", features, 4)
        require_rank("rois", rois, 3)
        (batch, _, *sides), cells = features.shape, self.group_size
        require_shape("features", features, (batch, self.output_dim * cells**2, *sides))
        require_shape("rois", rois, (len(rois), 5, rois.shape[2]))
        owners, *corners = rois.frozen().swapaxes(0, 1).reshape(5, -1, 1, 1, 1)
        require_owners(owners.astype(int), batch)
        left, top, right, bottom = np.floor(np.array(corners) * self.spatial_scale + 0.5)
        (top, bottom), (left, right) = self._edges(top, bottom, sides[0]), self._edges(left, right, sides[1])
        top, bottom = top.swapaxes(2, 3), bottom.swapaxes(2, 3)
        # A table of running sums gives the sum over any rectangle from its four corners.
        padded = op.Pad(((0, 0), (0, 0), (1, 0), (1, 0)))(op.cast(features, float64))
        table = op.CumSum()(op.CumSum()(padded, 2), 3)
        planes = owners.astype(int), np.arange(features.shape[1]).reshape(-1, cells, cells)

        def before(row: Array, column: Array) -> Tensor:
            return op.gather_nd(table, wrap(np.stack(np.broadcast_arrays(*planes, row, column), -1)))

        sums = before(bottom, right) - before(bottom, left) - before(top, right) + before(top, left)
        return op.cast(sums / Tensor(((bottom - top) * (right - left)).clip(1), float64), features.dtype)

    def _edges(self, start: Array, stop: Array, side: int) -> tuple[Array, Array]:
        steps = np.arange(self.group_size + 1, dtype=start.dtype)
        edges = start + steps * (np.maximum(stop - start, 0.1) / self.group_size)
        return np.floor(edges[..., :-1]).clip(0, side).astype(int), np.ceil(edges[..., 1:]).clip(0, side).astype(int)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        cells, depth, count = draw.integer(1, 2), draw.integer(1, 2), draw.integer(1, 2)
        features, corners = draw.floats((1, depth * cells**2, 3, 3)), draw.ints((1, 2, count), 0, 2)
        rois = np.hstack([np.zeros((1, 1, count)), corners, corners + draw.ints(corners.shape, 1, 3)])
        choices = {"spatial_scale": draw.choice(1.0, 0.5), "group_size": cells, "output_dim": depth}
        return Call(features, rois.astype(features.dtype), **choices)


@attributes
class PSROIPoolingGrad(Primitive):
    """The gradient of PSROIPooling's `features`, whose height and width are `input_size`."""

    constants = ("rois",)

    input_size: PositiveInt | Sequence[PositiveInt]
    spatial_scale: float
    group_size: PositiveInt
    output_dim: PositiveInt

    def compose(self, dy: FloatTensor, rois: FloatTensor) -> Tensor:
        require_rank("rois", rois, 3)
        pool = PSROIPooling(self.spatial_scale, self.group_size, self.output_dim)
        shape = (len(rois), self.output_dim * self.group_size**2, *np.broadcast_to(self.input_size, 2))
        return transposed(lambda features: pool.compose(features, rois), shape, dy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = PSROIPooling.sample(draw)
        (features, rois), cells = call.inputs, call.attributes["group_size"]
        dy = draw.floats((rois.shape[2], call.attributes["output_dim"], cells, cells))
        return Call(dy, rois, input_size=features.shape[2:], **call.attributes)
