"""The same values in another order: reversed, rolled or permuted."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ....core.operands import Array, Ints, Shape, as_axes, normal_axes, require_shape
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor

Layout = Literal["NHWC", "NCHW"]


@attributes
class ReverseV2(Primitive):
    """x, reversed along the given axes."""

    widens = False

    axis: Sequence[int]

    def kernel(self, x: Array) -> Array:
        axes = normal_axes(self.axis, x.ndim)
        if len(set(axes)) < len(axes):
            raise ValueError(f"'axis' names an axis twice: {self.axis}")
        return np.flip(x, axes)

    def grad(self, dout: Tensor) -> Tensor:
        return self(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape(min_rank=1))
        return Call(x, axis=draw.axes(x.ndim) or (0,))


@attributes
class ReverseSequence(Primitive):
    """Reverses the first `seq_lengths[b]` steps of each sequence b, and leaves the rest."""

    widens = False

    seq_dim: int
    batch_dim: int = 0

    def kernel(self, x: Array, seq_lengths: Ints) -> Array:
        axes = normal_axes((self.batch_dim, self.seq_dim), x.ndim)
        if axes[0] == axes[1]:
            raise ValueError("'seq_dim' and 'batch_dim' must differ")
        sequences = np.moveaxis(x, axes, (0, 1))
        require_shape("seq_lengths", seq_lengths, sequences.shape[:1])
        steps, lengths = np.arange(sequences.shape[1]), seq_lengths.astype(np.int64)[:, None]
        if ((lengths < 0) | (lengths > len(steps))).any():
            raise ValueError(f"each of 'seq_lengths' must be from 0 to {len(steps)}")
        sources = np.where(steps < lengths, lengths - 1 - steps, steps)
        return np.moveaxis(sequences[np.arange(len(sequences))[:, None], sources], (0, 1), axes)

    def grad(self, dout: Tensor, seq_lengths: Tensor) -> Tensor:
        return self(dout, seq_lengths)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape(min_rank=2, min_side=1))
        seq_dim, batch_dim = draw.permutation(x.ndim)[:2]
        return Call(x, draw.indices(x.shape[seq_dim] + 1, [x.shape[batch_dim]]), seq_dim=seq_dim, batch_dim=batch_dim)


class Roll(Primitive):
    """Moves the elements `shift` places along `axis`. Those that leave at one end enter at the other."""

    widens = False

    def __init__(self, shift: int | Sequence[int], axis: int | Sequence[int]) -> None:
        self.shift, self.axis = as_axes(shift), as_axes(axis)
        if len(self.shift) != len(self.axis):
            raise ValueError(f"For 'Roll', 'shift' and 'axis' must have one length, but are {shift} and {axis}")

    def kernel(self, x: Array) -> Array:
        return np.roll(x, self.shift, normal_axes(self.axis, x.ndim))

    def grad(self, dout: Tensor) -> Tensor:
        return Roll([-places for places in self.shift], self.axis)(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape(min_rank=1, min_side=1))
        return Call(x, shift=draw.integer(-5, 5), axis=draw.axis(x.ndim))


class InvertPermutation(Primitive, functions=["invert_permutation"]):
    """The tuple y for which y[x[i]] is i."""

    blocks_gradient = True

    def kernel(self, x: Shape) -> tuple[int, ...]:
        if sorted(x) != list(range(len(x))):
            raise ValueError(f"'x' must hold each number from 0 to {len(x) - 1} once")
        return tuple(np.argsort(x).tolist())

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.permutation(draw.integer(1, 5)))


@attributes
class LayoutChange(Primitive, family=True):
    blocks_gradient = True

    src_format: Layout = "NHWC"
    dst_format: Layout = "NCHW"

    def sources(self) -> list[int]:
        return [self.src_format.index(letter) for letter in self.dst_format]

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        formats = {name: draw.choice("NHWC", "NCHW") for name in ("src_format", "dst_format")}
        return Call(draw.ints(draw.choice((4,), (4, 2)), -4, 3), **formats)


class DataFormatDimMap(LayoutChange):
    """For each axis of `dst_format`, the axis of `src_format` that has its letter."""

    def kernel(self, x: Ints) -> Array:
        return np.array(self.sources(), x.dtype)[x % 4]


class DataFormatVecPermute(LayoutChange):
    """Four rows in the order of `src_format`, put into that of `dst_format`."""

    def kernel(self, x: Ints) -> Array:
        if x.shape not in ((4,), (4, 2)):
            raise ValueError("'x' must have shape (4,) or (4, 2)")
        return x[self.sources()]
