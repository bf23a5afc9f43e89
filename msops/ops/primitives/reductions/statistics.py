"""The spread of values: deviations, medians and histograms."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np

from ....core.checks import Must, PositiveInt
from ....core.operands import Array, Axes, FloatTensor, IntTensor, Reals, normal_axis, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor, wrap
from .norms import p_norm
from .totals import reduced_axes


@attributes
class ReduceStd(Primitive):
    """The standard deviation and the mean. If `unbiased`, the squares are divided by one less than their number."""

    outputs = ("std", "mean")

    axis: int | Sequence[int] = ()
    unbiased: bool = True
    keep_dims: bool = False

    def compose(self, x: FloatTensor) -> tuple[Tensor, Tensor]:
        count = math.prod(x.shape[axis] for axis in reduced_axes(self.axis, x.ndim))
        mean = op.ReduceMean(keep_dims=True)(x, self.axis)
        std = p_norm(x - mean, 2, self.axis, self.keep_dims) / math.sqrt(max(count - self.unbiased, 0))
        return std, op.reshape(mean, std.shape)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(min_rank=1, max_rank=2, min_side=2)
        x = draw.floats(shape, 0, 0.5)
        x = x + np.arange(x.size, dtype=x.dtype).reshape(shape)  # the deviation has a kink where all are equal
        return Call(x, axis=draw.axis(x.ndim), unbiased=draw.boolean(), keep_dims=draw.boolean())


class Centralization(Primitive):
    """x minus its mean over some axes."""

    def compose(self, x: FloatTensor, axis: Axes = ()) -> Tensor:
        return x - op.ReduceMean(keep_dims=True)(x, axis)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(min_rank=1, min_side=1))
        return Call(x, draw.axis(x.ndim))


@attributes
class Median(Primitive):
    """The middle value along an axis or of all, the lower of two; and its place, which for `global_median` is 0."""

    outputs = ("values", "indices")

    global_median: bool = False
    axis: int = 0
    keep_dims: bool = False

    def kernel(self, x: Reals) -> tuple[Array, Array]:
        if not x.size:
            raise ValueError("an empty tensor has no median")
        if self.global_median or not x.ndim:
            return np.sort(x, None)[(x.size - 1) // 2], np.zeros((), np.int64)
        axis = normal_axis(self.axis, x.ndim)
        indices = np.argsort(x, axis, "stable").take([(x.shape[axis] - 1) // 2], axis).astype(np.int64)
        values = np.take_along_axis(x, indices, axis)
        return (values, indices) if self.keep_dims else (values.squeeze(axis), indices.squeeze(axis))

    def grad(self, dvalues: Tensor, x: Tensor, values: Tensor, indices: Tensor) -> Tensor:
        if self.global_median or not x.ndim:
            return op.ReduceMax().grad(dvalues, x, (), values)  # equal values share it in the same way
        axis = self.axis % x.ndim
        shape = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
        chosen = wrap(np.indices(x.shape, sparse=True)[axis]) == op.reshape(indices, shape)
        return op.keep_where(chosen, op.reshape(dvalues, shape))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.numbers(draw.shape(min_rank=1, min_side=1))
        return Call(x, global_median=draw.boolean(), axis=draw.axis(x.ndim), keep_dims=draw.boolean())


def _counts(x: Array, low: Any, high: Any, bins: int) -> Array:
    """How many values fall in each of equal bins from `low` to `high`. Those outside count in the nearest bin."""
    if not (np.isfinite([low, high]).all() and low < high):
        raise ValueError(f"the range must be finite and rising, but is from {low} to {high}")
    places = (x[~np.isnan(x)].astype(float) - low) * bins / (float(high) - float(low))
    return np.bincount(places.clip(0, bins - 1).astype(int), minlength=bins).astype(np.int32)


@attributes
class HistogramFixedWidth(Primitive):
    """How many values fall in each of `nbins` equal bins of a range. Those outside it count in the nearest bin."""

    blocks_gradient = True

    nbins: PositiveInt
    dtype: Literal["int32", "int64"] = "int32"

    def kernel(self, x: Reals, range: Reals) -> Array:
        require_shape("range", range, (2,))
        return _counts(x, range[0], range[1], self.nbins).astype(self.dtype)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.numbers(draw.shape())
        return Call(x, np.array([0, 2], x.dtype), nbins=draw.choice(1, 2, 4))


@attributes
class Histogram(Primitive):
    """How many values fall in each of equal bins from `min` to `max`. If those are equal, the range is that of x."""

    blocks_gradient = True

    bins: PositiveInt = 100
    min: float = 0.0
    max: float = 0.0

    def kernel(self, x: Reals) -> Array:
        low, high = (float(x.min()), float(x.max())) if self.min == self.max and x.size else (self.min, self.max)
        if low == high:
            low, high = low - 1, high + 1
        return _counts(x[(x >= low) & (x <= high)], low, high, self.bins)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.numbers(draw.shape()), bins=draw.choice(1, 2, 4), min=0.0, max=2.0)


@attributes
class Bucketize(Primitive):
    """For each value, how many of the boundaries are not above it."""

    blocks_gradient = True

    boundaries: Annotated[list[float], Must("sorted", lambda xs: xs == sorted(xs))]

    def kernel(self, x: Reals) -> Array:
        boundaries = np.array(self.boundaries, np.float32)
        return np.searchsorted(boundaries, x, "right").astype(np.int32)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.numbers(draw.shape()), boundaries=[-1.0, 0.0, draw.number(0, 2)])


@attributes
class MedianGrad(Primitive):
    """The gradient of Median's `x`."""

    constants = ("x", "y")

    global_median: bool = False
    axis: int = 0
    keep_dims: bool = False

    def compose(self, dy: FloatTensor, x: FloatTensor, y: FloatTensor, indices: IntTensor | None = None) -> Tensor:
        require_shape("dy", dy, y.shape)
        median = Median(self.global_median, self.axis, self.keep_dims)
        return median.grad(dy, x, y, median(x)[1] if indices is None else indices)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, axis, keep_dims = draw.floats(draw.shape(2, 2, 1)), draw.axis(2), draw.boolean()
        y, indices = Median(False, axis, keep_dims).kernel(x)
        return Call(draw.floats(y.shape), x, y, indices, axis=axis, keep_dims=keep_dims)
