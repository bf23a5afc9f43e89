"""The same values in another shape."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....core.operands import Array, Shape, as_axes, as_ints, normal_axes, normal_axis, require_min_rank
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor


class Reshaping(Primitive, family=True):
    """Keeps the elements in their order."""

    widens = False

    def grad(self, dout: Tensor, x_shape: tuple[int, ...]) -> Tensor:
        return op.reshape(dout, x_shape)


class Reshape(Reshaping, aliases=["FlattenGrad", "TransShape"], functions=["reshape"]):
    """The same elements in a new shape, one side of which may be -1."""

    def kernel(self, x: Array, shape: Shape) -> Array:
        if shape and min(shape) < -1:
            raise ValueError("a side cannot be below -1")
        return x.reshape(shape)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape(min_side=1))
        return Call(x, draw.choice(x.shape[::-1], (-1,), (1, -1, *x.shape[:1])))


class ExpandDims(Reshaping, functions=["expand_dims"]):
    """Inserts an axis of length 1."""

    def kernel(self, x: Array, axis: int) -> Array:
        axis = normal_axis(axis, x.ndim + 1)
        return x.reshape((*x.shape[:axis], 1, *x.shape[axis:]))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape())
        return Call(x, draw.axis(x.ndim + 1))


@attributes
class Unsqueeze(Reshaping):
    """`ExpandDims`, with the axis as an attribute."""

    axis: int

    def kernel(self, x: Array) -> Array:
        return op.expand_dims.kernel(x, self.axis)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, axis = ExpandDims.sample(draw).inputs
        return Call(x, axis=axis)


@attributes
class Squeeze(Reshaping):
    """Removes the given axes of length 1, or all such axes."""

    axis: int | Sequence[int] = ()

    def kernel(self, x: Array) -> Array:
        axes = normal_axes(as_axes(self.axis), x.ndim)
        if any(x.shape[axis] != 1 for axis in axes):
            raise ValueError(f"only an axis of length 1 can be removed, but 'axis' is {self.axis}")
        return x.squeeze(axes or None)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape(max_side=2))
        return Call(x, axis=tuple(axis for axis in draw.axes(x.ndim) if x.shape[axis] == 1))


class Flatten(Reshaping, functions=["flatten"]):
    """Merges every axis but the first."""

    def kernel(self, x: Array) -> Array:
        require_min_rank("x", x, 1)
        return x.reshape(len(x), math.prod(x.shape[1:]))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array(draw.shape(min_rank=1)))


class Transpose(Primitive, functions=["transpose"]):
    """Axis i of the result is axis `perm[i]` of x."""

    widens = False

    def kernel(self, x: Array, perm: Shape) -> Array:
        if sorted(normal_axes(perm, x.ndim)) != list(range(x.ndim)):
            raise ValueError(f"'perm' must name each of the {x.ndim} axes once")
        return x.transpose(perm)

    def grad(self, dout: Tensor, perm: Any) -> Tensor:
        return self(dout, np.argsort(normal_axes(as_axes(perm), dout.ndim)).tolist())

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape(max_rank=4, max_side=3))
        return Call(x, draw.permutation(x.ndim))


class ConjugateTranspose(Transpose):
    """`Transpose`, with the sign of the imaginary parts changed."""

    def kernel(self, x: Array, perm: Shape) -> Array:
        return super().kernel(x.conj() if x.dtype.kind == "c" else x, perm)


@attributes
class BroadcastTo(Primitive):
    """Repeats x along new leading axes and those of length 1. A side of -1 keeps the length of x."""

    widens = False

    shape: tuple[int, ...]

    def kernel(self, x: Array) -> Array:
        sides = (-1,) * (len(self.shape) - x.ndim) + x.shape
        shape = [have if want == -1 else want for want, have in zip(self.shape, sides)]
        if len(sides) > len(shape) or any(want < 0 or have not in (-1, 1, want) for want, have in zip(shape, sides)):
            raise ValueError(f"the shape does not broadcast to {self.shape}")
        return np.broadcast_to(x, as_ints(shape))

    def grad(self, dout: Tensor) -> Tensor:
        return dout

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape()
        return Call(draw.array(draw.broadcastable_to(shape)), shape=shape)
