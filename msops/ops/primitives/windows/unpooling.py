"""Moving values to and from the places that a max pooling chose, which count through one flattened channel."""

import math
from typing import Annotated

import numpy as np

from ....core.checks import PositiveInt, one_of
from ....core.operands import Array, IntTensor, NumberTensor, require_rank, require_shape
from ....core.primitive import Primitive
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor, wrap
from ._geometry import Format2D, Format3D, Pads, Sides, Sizes, per_axis, sample_sizes
from .max_pooling import flat_positions


def _positions(argmax: Array, shape: Sides) -> Tensor:
    require_shape("argmax", argmax, (*shape[:2], *argmax.shape[2:]))
    return wrap(flat_positions(argmax, shape, 2))


def taken_at(x: Tensor, argmax: Array) -> Tensor:
    """The elements of (N, C, *sides) at those places."""
    return op.gather(op.reshape(x, (-1,)), _positions(argmax, x.shape), 0)


def placed_at(values: Tensor, argmax: Array, shape: Sides) -> Tensor:
    """The transpose of `taken_at`: values that share a place add up."""
    require_shape("argmax", argmax, values.shape)
    return op.reshape(op.unsorted_segment_sum(values, _positions(argmax, shape), math.prod(shape)), shape)


class Unpooling(Primitive, family=True):
    rank = 2

    def __init__(
        self,
        ksize: Sizes,
        strides: Pads = 0,
        pads: Pads = 0,
        output_shape: tuple[PositiveInt, ...] = (),
        data_format: Format2D = "NCHW",
    ) -> None:
        self.configure(ksize, strides, pads, output_shape, data_format)

    def configure(self, ksize: Sizes, strides: Pads, pads: Pads, output_shape: Sides, data_format: str) -> None:
        self.output_shape, self.data_format = output_shape, data_format.upper()
        self.ksize, self.pads = self._sides("ksize", ksize), self._sides("pads", pads)
        self.strides = tuple(step or size for step, size in zip(self._sides("strides", strides), self.ksize))

    def _sides(self, name: str, value: Pads) -> Sides:
        if isinstance(value, tuple) and len(value) == self.rank + 2 and self.data_format.endswith("C"):
            value = value[1:-1]
        return per_axis(name, value, self.rank, whole=True)

    def planes(self, x: Tensor) -> Tensor:
        require_rank("x", x, self.rank + 2)
        return op.transpose(x, (0, -1, *range(1, x.ndim - 1))) if self.data_format.endswith("C") else x

    def in_format(self, planes: Tensor) -> Tensor:
        return op.transpose(planes, (0, *range(2, planes.ndim), 1)) if self.data_format.endswith("C") else planes

    def unpooled_shape(self, shape: Sides) -> Sides:
        usual = (np.array(shape[2:]) - 1) * self.strides - 2 * np.array(self.pads) + self.ksize
        if not self.output_shape:
            return (*shape[:2], *usual.tolist())
        first, *rest = self.output_shape
        wanted = (first, rest[-1], *rest[:-1]) if self.data_format.endswith("C") else self.output_shape
        if len(wanted) != len(shape) or wanted[:2] != shape[:2] or (abs(wanted[2:] - usual) > self.strides).any():
            raise ValueError(f"'output_shape' must have the batch and channels of x, and sides near {usual}")
        return wanted

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        ksize, x = sample_sizes(draw, cls.rank, 2), draw.floats((1, 2, *sample_sizes(draw, cls.rank, 2)))
        shape = cls(ksize).unpooled_shape(x.shape)
        argmax = np.array([draw.permutation(math.prod(shape[2:]))[: x[0, 0].size] for _ in range(2)], np.int64)
        dy = [draw.floats(shape)] if "dy" in cls.signature().positions else []
        whole = (1, 1, *ksize)  # the gradient operators needed this form
        geometry = {"ksize": whole, "strides": whole, "pads": (1, 1, *[0] * cls.rank)} if dy else {"ksize": ksize}
        return Call(x, *dy, argmax.reshape(x.shape), **geometry)


class Unpooling3D(Unpooling, family=True):
    rank = 3

    def __init__(
        self,
        ksize: Sizes,
        strides: Pads = 0,
        pads: Pads = 0,
        output_shape: tuple[PositiveInt, ...] = (),
        data_format: Annotated[str, one_of("NCDHW", "NDHWC")] = "NCDHW",
    ) -> None:
        self.configure(ksize, strides, pads, output_shape, data_format)


class MaxUnpool2D(Unpooling):
    """Zeros of the shape before a max pooling, with x at `argmax`. Of values that share a place, the last stays."""

    def compose(self, x: NumberTensor, argmax: IntTensor) -> Tensor:
        require_shape("argmax", argmax, x.shape)
        planes = self.planes(x)
        shape = self.unpooled_shape(planes.shape)
        places = op.reshape(_positions(self.planes(argmax).frozen(), shape), (-1, 1))
        zeros = Tensor(np.zeros(math.prod(shape)), x.dtype)
        return self.in_format(op.reshape(op.tensor_scatter_update(zeros, places, op.reshape(planes, (-1,))), shape))


class MaxUnpool3D(Unpooling3D, MaxUnpool2D):
    """MaxUnpool2D for volumes."""


class MaxUnpool2DGrad(Unpooling):
    """The gradient of MaxUnpool2D's `x`."""

    def compose(self, x: NumberTensor, dy: NumberTensor, argmax: IntTensor) -> Tensor:
        require_shape("argmax", argmax, x.shape)
        require_shape("dy", self.planes(dy), self.unpooled_shape(self.planes(x).shape))
        return self.in_format(taken_at(self.planes(dy), self.planes(argmax).frozen()))


class MaxUnpool3DGrad(Unpooling3D, MaxUnpool2DGrad):
    """The gradient of MaxUnpool3D's `x`."""


class MaxPool3DGradWithArgmax(Primitive):
    """The gradient of MaxPool3DWithArgmax's `x`. `argmax` says all that the attributes could."""

    def __init__(
        self,
        ksize: Sizes,
        strides: Sizes,
        pads: Pads,
        dilation: Sizes = 1,
        ceil_mode: bool = False,
        data_format: Format3D = "NCDHW",
    ) -> None:
        self.ksize, self.strides, self.pads, self.dilation = ksize, strides, pads, dilation
        self.ceil_mode, self.data_format = ceil_mode, data_format

    def compose(self, x: NumberTensor, dy: NumberTensor, argmax: IntTensor) -> Tensor:
        require_rank("x", x, 5)
        return placed_at(dy, argmax.frozen(), x.shape)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, dy = draw.floats((1, 2, 3, 3, 3)), draw.floats((1, 2, 2, 2, 2))
        return Call(x, dy, draw.ints(dy.shape, 0, 26, np.int64), ksize=2, strides=1, pads=0)
