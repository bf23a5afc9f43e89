"""Choosing elements with a bool tensor, and making one."""

import numpy as np

from ....core.checks import NonNegativeInt
from ....core.operands import Array, Bools, Ints, Numbers, require_min_rank, require_shape
from ....core.primitive import Primitive
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor


class MaskedFill(Primitive):
    """`value` where the mask holds, and x elsewhere."""

    promotes = ("x", "value")
    widens = False

    def kernel(self, x: Array, mask: Bools, value: Array) -> Array:
        if value.size != 1:
            raise ValueError("'value' must have one element")
        return np.where(mask, value.reshape(()), x)

    def grad_x(self, dout: Tensor, mask: Tensor) -> Tensor:
        return op.keep_where(~mask, dout)

    def grad_value(self, dout: Tensor, mask: Tensor) -> Tensor:
        return op.keep_where(mask, dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(min_rank=1)
        return Call(draw.floats(shape), draw.bools(draw.broadcastable_to(shape)), draw.floats(()))


class MaskedSelect(Primitive, functions=["masked_select"]):
    """The elements of x at which the mask holds, as a vector. The two are broadcast together."""

    widens = False

    def kernel(self, x: Array, mask: Bools) -> Array:
        shape = np.broadcast_shapes(x.shape, mask.shape)
        return np.broadcast_to(x, shape)[np.broadcast_to(mask, shape)]

    def grad(self, dout: Tensor, x: Tensor, mask: Tensor) -> Tensor:
        return MaskedSelectGrad()(x, mask, dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(min_rank=1, min_side=1)
        return Call(draw.array(shape), draw.bools(draw.broadcastable_to(shape)))


class MaskedSelectGrad(Primitive):
    """Zeros in the shape of x, to which each element of dy is added where `MaskedSelect` took it from."""

    def kernel(self, x: Numbers, mask: Bools, dy: Numbers) -> Array:
        sources = MaskedSelect().kernel(np.arange(x.size).reshape(x.shape), mask)
        require_shape("dy", dy, sources.shape)
        return np.bincount(sources, dy, x.size).astype(dy.dtype).reshape(x.shape)

    def grad_dy(self, dout: Tensor, mask: Tensor) -> Tensor:
        return op.masked_select(dout, mask)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(min_rank=1, min_side=1)
        mask = draw.bools(shape)
        return Call(draw.floats(draw.broadcastable_to(shape)), mask, draw.floats([mask.sum()]))


class NonZero(Primitive, functions=["nonzero"]):
    """The coordinates of the elements that are not 0, a row for each."""

    blocks_gradient = True
    widens = False

    def kernel(self, x: Array) -> Array:
        require_min_rank("x", x, 1)
        return np.argwhere(x).astype(np.int64)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.numbers(draw.shape(min_rank=1, min_side=1)))


class SequenceMask(Primitive):
    """A new last axis of length `maxlen`, which is true at the positions below each of `lengths`."""

    blocks_gradient = True

    def kernel(self, lengths: Ints, maxlen: NonNegativeInt) -> Array:
        require_min_rank("lengths", lengths, 1)
        return np.arange(maxlen) < lengths[..., None]

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.indices(5, draw.shape(1, 2, 1)), draw.integer(1, 4))
