"""Reductions over axes. An empty tuple of axes means all of them."""

import math
from typing import Any

import numpy as np

from ....core.operands import Array, Axes, Bools, Numbers, as_axes, normal_axes
from ....core.primitive import Primitive
from ....core.registry import op
from ....core.sampling import ANYWHERE, Call, Draw
from ....core.tensor import Tensor


def reduced_axes(axis: Any, rank: int) -> tuple[int, ...]:
    """The distinct axes that `axis` names. A 0-d tensor counts as having one axis."""
    axes = normal_axes(as_axes(axis), max(rank, 1))
    return tuple(set(axes)) if axes and rank else tuple(range(rank))


class Reduction(Primitive, family=True):
    ufunc: np.ufunc
    takes_empty = True

    def __init__(self, keep_dims: bool = False) -> None:
        self.keep_dims = keep_dims

    def kernel(self, x: Array, axis: Axes = ()) -> Array:
        return self.ufunc.reduce(x, reduced_axes(axis, x.ndim), x.dtype, keepdims=self.keep_dims)

    def with_axes(self, reduced: Tensor, shape: tuple[int, ...], axis: Any) -> Tensor:
        """A result or its gradient, with the reduced axes back in place, of length 1."""
        axes = reduced_axes(axis, len(shape))
        return op.reshape(reduced, [1 if i in axes else n for i, n in enumerate(shape)])

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = cls.sample_input(draw, draw.shape(min_side=0 if cls.takes_empty else 1))
        axis = draw.axis(x.ndim) if x.ndim and draw.boolean() else draw.axes(x.ndim)
        return Call(x, axis, keep_dims=draw.boolean())

    @staticmethod
    def sample_input(draw: Draw, shape: tuple[int, ...]) -> Array:
        return draw.numbers(shape)


class ReduceSum(Reduction, functions=["reduce_sum"]):
    """The sum, in the input's dtype."""

    ufunc = np.add

    def kernel(self, x: Numbers, axis: Axes = ()) -> Array:
        return super().kernel(x, axis)

    def grad(self, dout: Tensor, x_shape: tuple[int, ...], axis: Any) -> Tensor:
        return op.BroadcastTo(x_shape)(self.with_axes(dout, x_shape, axis))


class ReduceMean(Reduction, functions=["reduce_mean"]):
    """The mean. For integers it is rounded towards zero."""

    takes_empty = False

    def kernel(self, x: Numbers, axis: Axes = ()) -> Array:
        axes = reduced_axes(axis, x.ndim)
        count = math.prod(x.shape[i] for i in axes)
        if x.dtype.kind in "iu" and x.itemsize == 8 and count:  # neither int64 nor float64 holds their sum
            total = np.asarray(x.astype(object).sum(axes, keepdims=self.keep_dims), object)
            return np.asarray(np.where(total < 0, -1, 1).astype(object) * (abs(total) // count), x.dtype)
        return np.asarray(x.sum(axes, keepdims=self.keep_dims) / count).astype(x.dtype, copy=False)

    def grad(self, dout: Tensor, x_shape: tuple[int, ...], axis: Any) -> Tensor:
        count = math.prod(x_shape[i] for i in reduced_axes(axis, len(x_shape)))
        share = dout * (1 / max(count, 1))  # float16 may be unable to hold the count itself
        return op.BroadcastTo(x_shape)(self.with_axes(share, x_shape, axis))


class ReduceProd(Reduction, functions=["reduce_prod"]):
    """The product, in the input's dtype."""

    ufunc = np.multiply

    def grad(self, dout: Tensor, x: Tensor, axis: Any) -> Tensor:
        """Each factor's slope is the product of those before it and those after it: dividing would fail at 0."""
        axes = reduced_axes(axis, x.ndim)
        order = [*(i for i in range(x.ndim) if i not in axes), *axes]
        moved = op.transpose(x, order)
        rows = op.reshape(moved, (dout.size, math.prod(x.shape[i] for i in axes)))
        others = op.CumProd(exclusive=True)(rows, 1) * op.CumProd(exclusive=True, reverse=True)(rows, 1)
        slopes = op.transpose(op.reshape(others, moved.shape), np.argsort(order).tolist())
        return slopes * self.with_axes(dout, x.shape, axis)

    @staticmethod
    def sample_input(draw: Draw, shape: tuple[int, ...]) -> Array:
        return draw.numbers(shape, -1.2, 1.2, ANYWHERE if math.prod(shape) < 9 else None)


class Extremum(Reduction, family=True):
    takes_empty = False

    def grad(self, dout: Tensor, x: Tensor, axis: Any, out: Tensor) -> Tensor:
        winners = op.cast(x == self.with_axes(out, x.shape, axis), dout.dtype)
        return winners * self.with_axes(dout / op.ReduceSum(self.keep_dims)(winners, axis), x.shape, axis)


class ReduceMax(Extremum, functions=["reduce_max"]):
    """The largest value. Ties share the gradient evenly."""

    ufunc = np.maximum


class ReduceMin(Extremum, functions=["reduce_min"]):
    """The smallest value. Ties share the gradient evenly."""

    ufunc = np.minimum


class Quantifier(Reduction, family=True):
    blocks_gradient = True

    def kernel(self, x: Bools, axis: Axes = ()) -> Array:
        return super().kernel(x, axis)

    @staticmethod
    def sample_input(draw: Draw, shape: tuple[int, ...]) -> Array:
        return draw.bools(shape)


class ReduceAll(Quantifier):
    """Whether every value is true."""

    ufunc = np.logical_and


class ReduceAny(Quantifier):
    """Whether some value is true."""

    ufunc = np.logical_or
