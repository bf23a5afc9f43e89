"""Running totals along an axis."""

import numpy as np

from ....core.operands import Array, Numbers, Reals, normal_axis
from ....core.primitive import Primitive
from ....core.registry import op
from ....core.sampling import ANYWHERE, Call, Draw
from ....core.tensor import Tensor, wrap


class Scan(Primitive, family=True):
    """`exclusive` leaves each element out of its own total, and `reverse` starts from the end."""

    ufunc: np.ufunc
    widens = False  # on the CPU and GPU a float16 total was rounded at each step

    def __init__(self, exclusive: bool = False, reverse: bool = False) -> None:
        self.exclusive, self.reverse = exclusive, reverse

    def kernel(self, x: Numbers, axis: int) -> Array:
        axis = normal_axis(axis, x.ndim)
        out = np.empty_like(x)
        source, target = (np.moveaxis(array, axis, 0)[:: -1 if self.reverse else 1] for array in (x, out))
        if self.exclusive:
            target[:1] = self.ufunc.identity
            source, target = source[:-1], target[1:]
        self.ufunc.accumulate(source, 0, x.dtype, target)
        return out

    def sum_backwards(self, dout: Tensor, axis: int) -> Tensor:
        """For each element, the sum of `dout` over the totals that it is part of."""
        return CumSum(self.exclusive, not self.reverse)(dout, axis)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.numbers(draw.shape(min_rank=1), 0, 3, ANYWHERE)
        return Call(x, draw.axis(x.ndim), exclusive=draw.boolean(), reverse=draw.boolean())


class CumSum(Scan, functions=["cumsum"]):
    """The running sum along an axis: without each element itself if `exclusive`, and from the end if `reverse`."""

    ufunc = np.add

    def grad(self, dout: Tensor, axis: int) -> Tensor:
        return self.sum_backwards(dout, axis)


class CumProd(Scan, functions=["cumprod"]):
    """The running product along an axis: without each element itself if `exclusive`, and from the end if `reverse`."""

    ufunc = np.multiply

    def grad(self, dout: Tensor, x: Tensor, axis: int, out: Tensor) -> Tensor:
        """A product divided by a factor is that factor's slope. A factor of 0 is replaced by 1 instead."""
        is_zero, ones = x == 0, op.ones_like(x)
        dx = op.keep_where(~is_zero, self.sum_backwards(dout * out, axis) / op.select(is_zero, ones, x))
        rank = CumSum(reverse=self.reverse)(op.cast(is_zero, x.dtype), axis)
        for nth in 1, 2:  # the first zero has a slope, and the second a second derivative
            chosen = is_zero & (rank == nth)
            if chosen.frozen().any():
                dx += op.keep_where(chosen, self.sum_backwards(dout * self(op.select(chosen, ones, x), axis), axis))
        return dx


class RunningExtremum(Primitive, family=True):
    outputs = ("values", "indices")
    widens = False
    ufunc: np.ufunc
    index_type: type

    def __init__(self, axis: int) -> None:
        self.axis = axis

    def kernel(self, x: Reals) -> tuple[Array, Array]:
        axis = normal_axis(self.axis, x.ndim)
        values = self.ufunc.accumulate(x, axis)
        records = np.where((x == values) | np.isnan(x), np.indices(x.shape, self.index_type, sparse=True)[axis], 0)
        return values, np.maximum.accumulate(records, axis)

    def grad(self, dvalues: Tensor, indices: Tensor) -> Tensor:
        places = np.take_along_axis(np.arange(indices.size).reshape(indices.shape), indices.frozen(), self.axis)
        summed = op.UnsortedSegmentSum()(dvalues.ravel(), wrap(places.ravel()), indices.size)
        return op.reshape(summed, indices.shape)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.numbers(draw.shape(min_rank=1, min_side=1))
        return Call(x, axis=draw.axis(x.ndim))


class Cummax(RunningExtremum):
    """The largest value so far along an axis, and the last place where it stood."""

    ufunc, index_type = np.maximum, np.int64


class Cummin(RunningExtremum):
    """The smallest value so far along an axis, and the last place where it stood."""

    ufunc, index_type = np.minimum, np.int32
