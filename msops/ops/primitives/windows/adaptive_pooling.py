"""Pooling to a given size. Bin i of n covers the positions from ⌊i · side / n⌋ up to ⌈(i + 1) · side / n⌉."""

import math
from typing import Any

import numpy as np

from ....core.checks import PositiveInt
from ....core.operands import Array, Floats, FloatTensor, Ints, Shape, as_ints, require_rank
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor, wrap
from ..images._resampling import Resampling, adaptive_bins
from ._geometry import Sides, in_either_form, sample_sizes
from .max_pooling import added_at, flat_positions

OutputSize = PositiveInt | tuple[PositiveInt | None, ...]


class Adaptive(Resampling, family=True):
    """The batch axis may be absent. A side that is None stays as it is."""

    method = "mean"

    def sides(self, shape: Sides) -> Sides:
        if len(shape) - self.rank not in (1, 2):
            raise ValueError(f"the images must have rank {self.rank + 1} or {self.rank + 2}, but have shape {shape}")
        return shape[-self.rank :]

    def target(self, size: Any, shape: Sides) -> Sides:
        return tuple(old if new is None else new for new, old in zip(self.each_side(size), self.sides(shape)))

    def each_side(self, size: Any) -> tuple[Any, ...]:
        sizes = size if isinstance(size, tuple) else (size,) * self.rank
        if len(sizes) != self.rank or any(side is not None and side < 1 for side in sizes):
            raise ValueError(f"'output_size' must be an int above 0 or a tuple of {self.rank}, but got {size}")
        return sizes

    def averaged(self, x: Tensor, source: Sides, target: Sides, transposed: bool = False) -> Tensor:
        average = self.linear_map(source, target, transposed)
        return average(x) if x.ndim == self.rank + 2 else op.Squeeze(0)(average(op.expand_dims(x, 0)))

    def argmax(self, x: Array, target: Sides) -> Array:
        """Where in its channel, flattened, each bin has its first maximum."""
        sides, positions = self.sides(x.shape), np.zeros((1, 1), int)  # a row for each bin
        for old, new in zip(sides, target):
            joined = positions[:, None, :, None] * old + adaptive_bins(old, new)[0][:, None]
            positions = joined.reshape(len(positions) * new, -1)
        leading = x.shape[: -self.rank]
        best = x.reshape(*leading, math.prod(sides))[..., positions].argmax(-1)
        return positions[np.arange(len(positions)), best].reshape(leading + target)

    def maxima(self, x: Tensor, target: Sides, index_type: type) -> tuple[Tensor, Tensor]:
        argmax = self.argmax(x.frozen(), target)
        positions = flat_positions(argmax, x.shape, x.ndim - self.rank)
        return op.gather(op.reshape(x, (-1,)), wrap(positions), 0), wrap(argmax.astype(index_type))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        leading, target = draw.shape(1, 2, 1, 2), sample_sizes(draw, cls.rank, 3)
        x, dy = draw.floats(leading + sample_sizes(draw, cls.rank, 7 - cls.rank)), draw.floats(leading + target)
        names = cls.signature().positions
        if len(names) == 1:
            return Call(x, output_size=(draw.choice(target[0], None), *target[1:]))
        argmax = draw.indices(math.prod(x.shape[len(leading) :]), dy.shape)
        sizes = {"size": in_either_form(draw, x.shape), "output_size": in_either_form(draw, target)}
        return Call(*[{"x": x, "dy": dy, "argmax": argmax, **sizes}[name] for name in names])


class AdaptiveAvgPool2D(Adaptive):
    """The mean of each bin."""

    def __init__(self, output_size: OutputSize) -> None:
        self.output_size = self.each_side(output_size)

    def compose(self, x: FloatTensor) -> Tensor:
        return self.averaged(x, self.sides(x.shape), self.target(self.output_size, x.shape))


class AdaptiveAvgPool3D(AdaptiveAvgPool2D):
    """The mean of each bin, over depth, height and width."""

    rank = 3


class AdaptiveAvgPool2DGrad(Adaptive):
    """The gradient of AdaptiveAvgPool2D's input `x`."""

    def compose(self, x: FloatTensor, dy: FloatTensor) -> Tensor:
        require_rank("dy", dy, x.ndim)
        return self.averaged(dy, self.sides(x.shape), self.sides(dy.shape), transposed=True)


class AdaptiveAvgPool3DGrad(Adaptive):
    """The gradient of AdaptiveAvgPool3D's input, whose shape is `size`."""

    rank = 3

    def compose(self, dy: FloatTensor, size: Shape) -> Tensor:
        return self.averaged(dy, self.sides(as_ints(size)), self.sides(dy.shape), transposed=True)


class AdaptiveMaxPool2D(Adaptive):
    """The largest value of each bin; with `return_indices`, also where in its flattened channel that was."""

    def __init__(self, output_size: OutputSize, return_indices: bool = False) -> None:
        self.output_size, self.return_indices = self.each_side(output_size), return_indices

    def compose(self, x: FloatTensor) -> Any:
        y, argmax = self.maxima(x, self.target(self.output_size, x.shape), np.int64)
        return (y, argmax) if self.return_indices else y


class AdaptiveMaxPool3D(Adaptive):
    """The largest value of each bin over depth, height and width, and where in its flattened channel that was."""

    rank = 3

    def compose(self, x: FloatTensor, output_size: Shape) -> tuple[Tensor, Tensor]:
        return self.maxima(x, self.target(as_ints(output_size), x.shape), np.int32)


class AdaptiveMaxPool2DGrad(Adaptive):
    """Adds each `dy` at its `argmax`, in zeros like `x`."""

    def kernel(self, dy: Floats, x: Floats, argmax: Ints) -> Array:
        require_rank("argmax", argmax, x.ndim)
        return added_at(flat_positions(argmax, x.shape, x.ndim - len(self.sides(x.shape))), dy, x.shape)


class AdaptiveMaxPool3DGrad(AdaptiveMaxPool2DGrad):
    """AdaptiveMaxPool2DGrad over depth, height and width."""

    rank = 3
