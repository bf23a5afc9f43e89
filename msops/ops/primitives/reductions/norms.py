"""Lengths of vectors, and distances between them."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from ....core.checks import Must, NonNegative, PositiveInt
from ....core.operands import Array, Floats, FloatTensor, normal_axis, require_min_rank, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import ANYWHERE, Call, Draw
from ....core.tensor import Tensor, wrap
from .._derived import gradient_at

Order = Annotated[float, Must("0 or more", lambda p: p >= 0)]


def _power(x: Tensor, exponent: float) -> Tensor:
    """A power of x that is 0 or more, with slope 0 at 0, where a root's would be infinite."""
    if exponent < 0:
        return x**exponent
    nonzero = x != 0
    return op.keep_where(nonzero, op.select(nonzero, x, op.ones_like(x)) ** exponent)


def p_norm(x: Tensor, p: float, axis: Any, keep_dims: bool = False) -> Tensor:
    """(Σ |x|ᵖ)^(1/p). For p = 0 it counts the elements that are not 0, and for an infinite p it is the largest |x|."""
    total = op.ReduceSum(keep_dims)
    if p == math.inf:
        return op.ReduceMax(keep_dims)(abs(x), axis)
    if p in (0, 1):
        return total(abs(x if p else op.sign(x)), axis)
    return _power(total(x * x if p == 2 else _power(abs(x), p), axis), 1 / p)


class L2Loss(Primitive):
    """Σ x² / 2."""

    def kernel(self, x: Floats) -> Array:
        return np.square(x).sum() / 2

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        return dout * x

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape()))


class SquareSumAll(Primitive):
    """Σ x² and Σ y², for tensors of one shape."""

    outputs = ("x_sum", "y_sum")

    def compose(self, x: FloatTensor, y: FloatTensor) -> tuple[Tensor, Tensor]:
        require_shape("y", y, x.shape)
        return op.reduce_sum(x * x), op.reduce_sum(y * y)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape()
        return Call(draw.floats(shape), draw.floats(shape))


@attributes
class LpNorm(Primitive):
    """(Σ |x|ᵖ)^(1/p) over some axes, or `epsilon` if that is more."""

    axis: int | Sequence[int]
    p: int = 2
    keep_dims: bool = False
    epsilon: float = 1e-12

    def compose(self, x: FloatTensor) -> Tensor:
        return op.maximum(p_norm(x, self.p, self.axis, self.keep_dims), self.epsilon)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(min_rank=1, min_side=1), 0.25, 3, ANYWHERE)
        return Call(x, axis=draw.axis(x.ndim), p=draw.integer(1, 3), keep_dims=draw.boolean())


class ClipByNorm(Primitive):
    """x, scaled down where its Euclidean norm over `axis` is above `clip_norm`. float16 gives float32."""

    own_dtype = True
    mixes = ("clip_norm",)

    def __init__(self, axis: int | Sequence[int] | None = None) -> None:
        self.axis = () if axis is None else axis

    def compose(self, x: FloatTensor, clip_norm: FloatTensor) -> Tensor:
        factor = clip_norm / op.maximum(p_norm(x, 2, self.axis, keep_dims=True), clip_norm)
        return op.reshape(x * op.cast(factor, x.dtype), x.shape)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(min_rank=1))
        return Call(x, draw.floats((1,), 0.6, 4.1), axis=draw.choice(None, draw.axis(x.ndim)))


@attributes
class Renorm(Primitive):
    """x, with each slice along `dim` scaled down to a p-norm of at most `maxnorm`."""

    p: PositiveInt
    dim: int
    maxnorm: NonNegative

    def compose(self, x: FloatTensor) -> Tensor:
        dim = normal_axis(self.dim, x.ndim)
        others = [axis for axis in range(x.ndim) if axis != dim]
        norms = p_norm(x, self.p, others, keep_dims=True) if others else abs(x)
        return x * op.DivNoNan()(self.maxnorm, op.maximum(norms, self.maxnorm))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(min_rank=2, min_side=1), 0.25, 3, ANYWHERE)
        return Call(x, p=draw.integer(1, 3), dim=draw.axis(x.ndim), maxnorm=draw.number(0.6, 4.1))


@attributes
class Cdist(Primitive):
    """The distance, by the p-norm, from each row of x to each row of y."""

    p: Order = 2.0

    def compose(self, x: FloatTensor, y: FloatTensor) -> Tensor:
        require_min_rank("x", x, 2)
        require_rank("y", y, x.ndim)
        if x.shape[-1] != y.shape[-1]:
            raise ValueError("the rows of 'x' and 'y' must have one length")
        return p_norm(op.expand_dims(x, -2) - op.expand_dims(y, -3), self.p, -1)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        batch, width = draw.shape(max_rank=1, max_side=2), draw.side(1, 3)
        x, y = draw.floats((*batch, draw.side(), width), -3, -0.5), draw.floats((*batch, draw.side(), width), 0, 3)
        return Call(x, y, p=draw.choice(2.0, 1.0, 0.5, 3.0))


@attributes
class Pdist(Primitive):
    """The distance, by the p-norm, from each row of x to each later row."""

    p: Order = 2.0

    def compose(self, x: FloatTensor) -> Tensor:
        require_min_rank("x", x, 2)
        earlier, later = (op.Gather()(x, wrap(rows), x.ndim - 2) for rows in np.triu_indices(x.shape[-2], 1))
        return p_norm(earlier - later, self.p, -1)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats((draw.side(2), draw.side(1)), 0, 0.5)
        return Call(x + np.arange(len(x), dtype=x.dtype)[:, None], p=draw.choice(2.0, 1.0, 3.0))


@attributes
class PdistGrad(Primitive):
    """The gradient of Pdist's `x`."""

    p: Order = 2.0

    def compose(self, dy: FloatTensor, x: FloatTensor, y: FloatTensor) -> Tensor:
        require_shape("y", y, dy.shape)
        return gradient_at(Pdist(self.p), x, dy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = Pdist.sample(draw)
        y = Pdist(**call.attributes)(wrap(call.inputs[0])).frozen()
        return Call(draw.floats(y.shape), *call.inputs, y, **call.attributes)


@attributes
class NuclearNorm(Primitive):
    """The sum of the singular values of each matrix that the two axes `dim` span."""

    dim: Annotated[Sequence[int], Must("two axes", lambda axes: len(axes) == 2)] | None = None
    keepdim: bool = False

    def compose(self, x: FloatTensor) -> Tensor:
        if self.dim is None:
            require_rank("x", x, 2)
        axes = [normal_axis(axis, x.ndim) for axis in self.dim or (0, 1)]
        matrices = op.transpose(x, (*[axis for axis in range(x.ndim) if axis not in axes], *axes))
        norms = op.reduce_sum(op.Svd(compute_uv=False)(matrices)[0], -1)
        kept = tuple(1 if axis in axes else side for axis, side in enumerate(x.shape))
        return op.reshape(norms, kept) if self.keepdim else norms

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = op.Svd.sample(draw).inputs[0]
        return Call(x[:, None], dim=draw.choice((0, 2), (-1, 0)), keepdim=draw.boolean())
