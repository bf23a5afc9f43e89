"""Joining tensors along an axis, and cutting them apart."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from ....core.checks import PositiveInt
from ....core.operands import Array, normal_axis, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor


@attributes
class OnAxis(Primitive, family=True):
    widens = False

    axis: int = 0


class Concat(OnAxis):
    """Joins tensors along an axis that they have."""

    def kernel(self, xs: Sequence[Array]) -> Array:
        axis = normal_axis(self.axis, xs[0].ndim)
        if len({(x.ndim, x.shape[:axis], x.shape[axis + 1 :]) for x in xs}) > 1:
            raise ValueError(f"the shapes may differ only on axis {axis}")
        return self.joined(xs, axis)

    def joined(self, xs: Sequence[Array], axis: int) -> Array:
        return np.concatenate(xs, axis)

    def grad(self, dout: Tensor, xs_shape: Sequence[tuple[int, ...]]) -> list[Tensor]:
        before = (slice(None),) * (self.axis % dout.ndim)
        edges = accumulate((shape[self.axis] for shape in xs_shape), initial=0)
        return [op.getitem(dout, (*before, slice(start, stop))) for start, stop in pairwise(edges)]

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        before, after = draw.shape(max_rank=1), draw.shape(max_rank=1)
        xs = [draw.array((*before, draw.side(), *after)) for _ in range(draw.integer(1, 3))]
        return Call(xs, axis=draw.choice(len(before), -1 - len(after)))


class Stack(OnAxis, aliases=["Pack"]):
    """Joins tensors of one shape along a new axis."""

    def kernel(self, xs: Sequence[Array]) -> Array:
        for x in xs:
            require_shape("xs", x, xs[0].shape)
        return np.stack(xs, normal_axis(self.axis, xs[0].ndim + 1))

    def grad(self, dout: Tensor) -> tuple[Tensor, ...]:
        return Unstack(self.axis)(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(max_rank=2)
        return Call([draw.array(shape) for _ in range(draw.integer(1, 3))], axis=draw.axis(len(shape) + 1))


class Unstack(OnAxis, aliases=["Unpack"]):
    """The slices of x along an axis, without that axis."""

    def kernel(self, x: Array) -> list[Array]:
        return list(np.moveaxis(x, normal_axis(self.axis, x.ndim), 0))

    def grad(self, dout: tuple[Tensor, ...]) -> Tensor:
        return Stack(self.axis)(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape(min_rank=1, min_side=1))
        return Call(x, axis=draw.axis(x.ndim))


@attributes
class Split(OnAxis):
    """Cuts x into equal parts along an axis."""

    output_num: PositiveInt = 1

    def kernel(self, x: Array) -> list[Array]:
        axis = normal_axis(self.axis, x.ndim)
        if x.shape[axis] % self.output_num:
            raise ValueError(f"axis {axis} cannot be cut into {self.output_num} equal parts")
        return np.split(x, self.output_num, axis)

    def grad(self, dout: tuple[Tensor, ...]) -> Tensor:
        return Concat(self.axis)(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape(min_rank=1, min_side=1))
        axis = draw.axis(x.ndim)
        return Call(x, axis=axis, output_num=draw.choice(*(n for n in range(1, 5) if x.shape[axis] % n == 0)))


class SplitV(OnAxis):
    """Cuts x into parts of the given lengths along `split_dim`. One length may be -1, for the rest."""

    def __init__(self, size_splits: Sequence[int], split_dim: int, num_split: PositiveInt) -> None:
        if any(size < 1 and size != -1 for size in size_splits):
            raise ValueError(f"For 'SplitV', each of 'size_splits' must be above 0, or -1, but they are {size_splits}")
        self.size_splits, self.split_dim, self.num_split = size_splits, split_dim, num_split

    def kernel(self, x: Array) -> list[Array]:
        axis = normal_axis(self.split_dim, x.ndim)
        rest = x.shape[axis] - sum(self.size_splits) - 1
        sizes = [rest if size == -1 else size for size in self.size_splits]
        if len(sizes) != self.num_split or sum(sizes) != x.shape[axis] or min(sizes) < 0:
            raise ValueError(f"axis {axis} cannot be cut into {self.num_split} parts of lengths {self.size_splits}")
        return np.split(x, np.cumsum(sizes[:-1], dtype=int), axis)

    def grad(self, dout: tuple[Tensor, ...]) -> Tensor:
        return Concat(self.split_dim)(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        before, sizes = draw.shape(max_rank=1, min_side=1), draw.shape(1, 3, 1, 2)
        given = [draw.choice(sizes[0], -1), *sizes[1:]]
        return Call(draw.array((*before, sum(sizes))), size_splits=given, split_dim=len(before), num_split=len(sizes))


class ParallelConcat(Concat):
    """Joins tensors of one shape along their first axis, which has length 1."""

    def __init__(self) -> None:
        self.axis = 0

    def kernel(self, xs: Sequence[Array]) -> Array:
        for x in xs:
            require_shape("xs", x, (1, *xs[0].shape[1:]))
        return super().kernel(xs)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = (1, *draw.shape(max_rank=2))
        return Call([draw.array(shape) for _ in range(draw.integer(1, 3))])


class ConcatOffset(OnAxis):
    """The coordinates at which each tensor starts in their concatenation."""

    blocks_gradient = True

    def __init__(self, N: int = 2, axis: int = 0) -> None:
        self.N, self.axis = N, axis

    def kernel(self, xs: Sequence[Array]) -> list[tuple[int, ...]]:
        axis = normal_axis(self.axis, xs[0].ndim)
        starts = accumulate((x.shape[axis] for x in xs[:-1]), initial=0)
        return [tuple(start * (i == axis) for i in range(xs[0].ndim)) for start in starts]

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Concat.sample(draw)
