"""Slices that are given as tuples of bounds, and their gradients."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from ....core.checks import Must, NonNegativeInt
from ....core.operands import Array, Shape, as_ints
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tape.parts import Part
from ....core.tensor import Tensor
from .subscripts import cut

SingleBit = Annotated[int, Must("0 or a power of 2", lambda mask: mask >= 0 and mask.bit_count() <= 1)]


def block(shape: Sequence[int], begin: Any, size: Any) -> tuple[Any, ...]:
    """The index of the block of `size` that starts at `begin`. A size of -1 reaches the end of its axis."""
    begin, size = as_ints(begin), as_ints(size)
    if not len(begin) == len(size) == len(shape):
        raise ValueError(f"'begin' and 'size' must have an entry for each of the {len(shape)} axes")
    stops = [length if side == -1 else start + side for start, side, length in zip(begin, size, shape)]
    if not all(0 <= start <= stop <= length for start, stop, length in zip(begin, stops, shape)):
        raise ValueError(f"a block of size {size} at {begin} does not fit in shape {tuple(shape)}")
    return (*map(slice, begin, stops), ...)


def _placed(dy: Array, index: tuple[Any, ...], shape: Sequence[int]) -> Array:
    dx = np.zeros(shape, dy.dtype)
    if dy.squeeze().shape != dx[index].squeeze().shape:
        raise ValueError(f"'dy' must have shape {dx[index].shape}, apart from axes of length 1")
    dx[index] = dy.reshape(dx[index].shape)
    return dx


class Slice(Primitive, functions=["slice", "tensor_slice"]):
    """The block of `size` that starts at `begin`."""

    widens = False

    def kernel(self, x: Array, begin: Shape, size: Shape) -> Array:
        return cut(x, block(x.shape, begin, size))

    def grad(self, dout: Tensor, x_shape: tuple[int, ...], begin: Any, size: Any) -> Part:
        return Part(dout, block(x_shape, begin, size), x_shape)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape(min_rank=1, min_side=1))
        begin = tuple(draw.integer(0, n - 1) for n in x.shape)
        return Call(x, begin, tuple(draw.integer(1, n - start) for n, start in zip(x.shape, begin)))


class SliceGrad(Primitive):
    """Zeros in the shape of x, with dy in the block."""

    widens = False

    def kernel(self, dy: Array, x: Array, begin: Shape, size: Shape) -> Array:
        return _placed(dy, block(x.shape, begin, size), x.shape)

    def grad_dy(self, dout: Tensor, begin: Any, size: Any) -> Tensor:
        return op.slice(dout, begin, size)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, begin, size = Slice.sample(draw).inputs
        return Call(draw.array(size), x, begin, size)


@attributes
class Strided(Primitive, family=True):
    """Entry i of the bounds stands for `begin:end:stride`, unless bit i of a mask says otherwise."""

    widens = False

    begin_mask: NonNegativeInt = 0
    end_mask: NonNegativeInt = 0
    ellipsis_mask: SingleBit = 0
    new_axis_mask: NonNegativeInt = 0
    shrink_axis_mask: NonNegativeInt = 0

    def index(self, rank: int, begin: Any, end: Any, strides: Any) -> tuple[Any, ...]:
        begin, end, strides = as_ints(begin), as_ints(end), as_ints(strides)
        if not len(begin) == len(end) == len(strides):
            raise ValueError("'begin', 'end' and 'strides' must have one length")
        if 0 in strides:
            raise ValueError("a stride cannot be 0")
        parts = [self._part(1 << i, *bounds) for i, bounds in enumerate(zip(begin, end, strides))]
        if sum(isinstance(part, (int, slice)) for part in parts) > rank:
            raise ValueError(f"there are bounds for more than the {rank} axes")
        return tuple(parts) if ... in parts else (*parts, ...)

    def _part(self, bit: int, begin: int, end: int, stride: int) -> Any:
        if self.ellipsis_mask & bit:
            return ...
        if self.new_axis_mask & bit:
            return None
        start = None if self.begin_mask & bit else begin
        if not self.shrink_axis_mask & bit:
            return slice(start, None if self.end_mask & bit else end, stride)
        if stride < 0:
            raise IndexError("an axis that is shrunk cannot have a negative stride")
        return start or 0


class StridedSlice(Strided, aliases=["StridedSliceAICPU"], functions=["strided_slice"]):
    """x[begin:end:strides]. The masks omit a bound, or put `...`, a new axis or the int `begin` in an entry's place."""

    def kernel(self, x: Array, begin: Shape, end: Shape, strides: Shape) -> Array:
        return cut(x, self.index(x.ndim, begin, end, strides))

    def grad(self, dout: Tensor, x_shape: tuple[int, ...], begin: Any, end: Any, strides: Any) -> Part:
        return Part(dout, self.index(len(x_shape), begin, end, strides), x_shape)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape(min_rank=1, min_side=1))
        sides = x.shape[: draw.integer(1, x.ndim)]
        strides = tuple(draw.choice(1, 2, -1) for _ in sides)
        begin = tuple(draw.integer(0, n - 1) for n in sides)
        end = tuple(draw.integer(1, n + 1) if step > 0 else -n - 1 for n, step in zip(sides, strides))
        masks = {name: draw.choice(0, draw.integer(0, 2 ** len(sides) - 1)) for name in ("begin_mask", "end_mask")}
        return Call(x, begin, end, strides, shrink_axis_mask=int(strides[0] > 0 and draw.boolean()), **masks)


class StridedSliceGrad(Strided, aliases=["StridedSliceGradAICPU"]):
    """Zeros of `shape`, with dy in the slice."""

    def kernel(self, dy: Array, shape: Shape, begin: Shape, end: Shape, strides: Shape) -> Array:
        return _placed(dy, self.index(len(shape), begin, end, strides), shape)

    def grad(self, dout: Tensor, begin: Any, end: Any, strides: Any) -> Tensor:
        return op.getitem(dout, self.index(dout.ndim, begin, end, strides))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        forward = StridedSlice.sample(draw)
        x, *bounds = forward.inputs
        picked = x[cls(**forward.attributes).index(x.ndim, *bounds)]
        return Call(draw.array(picked.shape), x.shape, *bounds, **forward.attributes)


class TensorCopySlices(Primitive):
    """A copy of x with `value` in x[begin:end:strides]."""

    widens = False

    def compose(self, x: Tensor, value: Tensor, begin: Shape, end: Shape, strides: Shape) -> Tensor:
        index = Strided().index(x.ndim, begin, end, strides)
        return op.setitem(x, index, op.reshape(value, x.frozen()[index].shape))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape(min_rank=1, min_side=1))
        start = draw.integer(0, len(x) - 1)
        return Call(x, draw.array(x[start:].shape), (start,), (len(x),), (1,))
