"""Sorting, and finding the largest values. Of equal values, the first comes first."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from ....core.checks import Must, NonNegativeInt
from ....core.operands import Array, Floats, Ints, Reals, normal_axis, require_min_rank, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.settings import differences
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype
from ....core.tensor.dtype import DType

IndexType = Annotated[DType, Must("int32 or int64", lambda dtype: dtype in (mstype.int32, mstype.int64))]


def descending_order(x: Array, axis: int) -> Array:
    """Sorts the reversed values: negating them would fail for unsigned types."""
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)


def _largest(x: Array, k: int) -> Array:
    """The positions of the k largest values on the last axis, in order. Of a long axis, only those are sorted."""
    if not 0 < 8 * k < x.shape[-1] or np.isnan(x).any():
        return descending_order(x, -1)[..., :k]
    least = np.partition(x, -k)[..., -k, None]
    above, tied = x > least, x == least
    chosen = above | (tied & (tied.cumsum(-1) <= k - above.sum(-1, keepdims=True)))
    positions = np.nonzero(chosen)[-1].reshape(*x.shape[:-1], k)
    return np.take_along_axis(positions, descending_order(np.take_along_axis(x, positions, -1), -1), -1)


class Search(Primitive, family=True):
    find: Callable[..., Any]

    def positions(self, x: Array, axis: int, keep_dims: bool = False) -> Array:
        axis = normal_axis(axis, max(x.ndim, 1))
        if x.ndim and not x.shape[axis]:
            raise ValueError(f"axis {axis} is empty")
        return np.asarray(type(self).find(x, axis if x.ndim else None, keepdims=keep_dims))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.numbers(draw.shape(min_rank=1, min_side=1))
        return Call(x, axis=draw.axis(x.ndim))


class ArgExtremum(Search, family=True):
    blocks_gradient = True

    def __init__(self, axis: int = -1, output_type: DType = mstype.int32) -> None:
        if output_type not in (mstype.int32, mstype.int64):
            raise TypeError(f"For '{self.name}', 'output_type' must be int32 or int64, but got {output_type}")
        self.axis, self.output_type = axis, output_type

    def kernel(self, x: Array) -> Array:
        return self.positions(x, self.axis).astype(self.output_type.numpy)


class Argmax(ArgExtremum):
    """The position of the largest value along an axis."""

    find = np.argmax


class Argmin(ArgExtremum):
    """The position of the smallest value along an axis."""

    find = np.argmin


class ArgminV2(Search):
    """`Argmin`, with the axis as an input."""

    blocks_gradient = True
    find = np.argmin

    def kernel(self, x: Array, axis: int) -> Array:
        return self.positions(x, axis).astype(np.int32)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = super().sample(draw)
        return Call(*call.inputs, call.attributes["axis"])


@attributes
class ExtremumWithValue(Search, family=True):
    outputs = ("index", "value")

    axis: int = 0
    keep_dims: bool = False

    def kernel(self, x: Array) -> tuple[Array, Array]:
        index = self.positions(x, self.axis, keep_dims=True).astype(np.int32)
        if not x.ndim:
            return index, x
        value = np.take_along_axis(x, index, self.axis)
        return (index, value) if self.keep_dims else (index.squeeze(self.axis), value.squeeze(self.axis))

    def grad(self, dvalue: Tensor, index: Tensor, x_shape: tuple[int, ...]) -> Tensor:
        if not x_shape:
            return dvalue
        if not self.keep_dims:
            index, dvalue = op.expand_dims(index, self.axis), op.expand_dims(dvalue, self.axis)
        return op.GatherDGrad(self.axis, x_shape)(index, dvalue)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = super().sample(draw)
        return Call(*call.inputs, keep_dims=draw.boolean(), **call.attributes)


class ArgMaxWithValue(ExtremumWithValue):
    """The position of the largest value along an axis, and that value."""

    find = np.argmax


class ArgMinWithValue(ExtremumWithValue):
    """The position of the smallest value along an axis, and that value."""

    find = np.argmin


@attributes
class Sort(Primitive, functions=["sort"]):
    """The values in order along an axis, and the positions that they had."""

    outputs = ("values", "indices")

    axis: int = -1
    descending: bool = False

    def kernel(self, x: Array) -> tuple[Array, Array]:
        axis = normal_axis(self.axis, x.ndim)
        order = descending_order(x, axis) if self.descending else np.argsort(x, axis, kind="stable")
        return np.take_along_axis(x, order, axis), order.astype(np.int32)

    def grad(self, dvalues: Tensor, indices: Tensor) -> Tensor:
        return op.GatherDGrad(self.axis, indices.shape)(indices, dvalues)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.numbers(draw.shape(min_rank=1, min_side=1))
        return Call(x, axis=draw.axis(x.ndim), descending=draw.boolean())


class TopK(Primitive):
    """The k largest values on the last axis, and their positions. Unless `sorted`, the device decides their order."""

    outputs = ("values", "indices")

    def __init__(self, sorted: bool | None = None) -> None:
        self.sorted = not differences.TOP_K_IS_UNSORTED_BY_DEFAULT if sorted is None else sorted

    def kernel(self, x: Reals, k: NonNegativeInt) -> tuple[Array, Array]:
        require_min_rank("x", x, 1)
        if k > x.shape[-1]:
            raise ValueError(f"'k' cannot exceed the length of the last axis, {x.shape[-1]}")
        order = _largest(x, k)
        if not self.sorted and differences.UNSORTED_TOP_K_KEEPS_PLACES:
            order = np.sort(order)
        return np.take_along_axis(x, order, -1), order.astype(np.int32)

    def grad(self, dvalues: Tensor, indices: Tensor, x_shape: tuple[int, ...]) -> Tensor:
        return op.GatherDGrad(-1, x_shape)(indices, dvalues)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.numbers((*draw.shape(max_rank=2, min_side=1, max_side=2), draw.choice(draw.side(1), 1, 18)))
        return Call(x, draw.integer(1, min(x.shape[-1], 3)))


@attributes
class InTopK(Primitive):
    """Whether fewer than k scores in each row exceed that of the row's target. A target out of range is not in."""

    blocks_gradient = True

    k: int

    def kernel(self, scores: Floats, targets: Ints) -> Array:
        require_rank("scores", scores, 2)
        require_shape("targets", targets, scores.shape[:1])
        valid = (targets >= 0) & (targets < scores.shape[1])
        own = scores[np.arange(len(scores)), targets * valid]
        return valid & np.isfinite(own) & ((scores > own[:, None]).sum(1) < self.k)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        rows, classes = draw.shape(2, 2, 1)
        return Call(draw.floats((rows, classes)), draw.ints((rows,), 0, classes - 1), k=draw.integer(1, classes))


@attributes
class NthElement(Primitive):
    """The value that sorting the last axis would put at position n, counted from the largest with `reverse`."""

    reverse: bool = False

    def kernel(self, x: Reals, n: NonNegativeInt) -> Array:
        require_min_rank("x", x, 1)
        if n >= x.shape[-1]:
            raise ValueError(f"'n' must be below the length of the last axis, {x.shape[-1]}")
        position = -1 - n if self.reverse else n
        return np.partition(x, position)[..., position]

    def grad(self, dout: Tensor, x: Tensor, out: Tensor) -> Tensor:
        ties = op.cast(x == op.expand_dims(out, -1), dout.dtype)
        return ties * op.expand_dims(dout / op.reduce_sum(ties, -1), -1)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.numbers(draw.shape(min_rank=1, min_side=1))
        return Call(x, draw.integer(0, x.shape[-1] - 1), reverse=draw.boolean())


def _insertion_points(sequence: Array, values: Array, right: bool) -> Array:
    require_min_rank("sequence", sequence, 1)
    side: Any = "right" if right else "left"
    if sequence.ndim == 1:
        return np.asarray(np.searchsorted(sequence, values, side))
    if sequence.shape[:-1] != values.shape[:-1]:
        raise ValueError("the shapes may differ only on the last axis")
    out = np.empty(values.shape, np.int64)
    for row in np.ndindex(values.shape[:-1]):
        out[row] = np.searchsorted(sequence[row], values[row], side)
    return out


@attributes
class SearchSorted(Primitive):
    """Where each value would enter its sorted row: before its equals, or with `right` after them."""

    blocks_gradient = True

    out_int32: bool = False
    right: bool = False

    def kernel(self, sequence: Reals, values: Reals) -> Array:
        return _insertion_points(sequence, values, self.right).astype(np.int32 if self.out_int32 else np.int64)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*LowerBound.sample(draw).inputs, out_int32=draw.boolean(), right=draw.boolean())


@attributes
class LowerBound(Primitive):
    """For each value, how many entries of its sorted row are smaller."""

    blocks_gradient = True
    counts_equals = False

    out_type: IndexType = mstype.int32

    def kernel(self, sorted_x: Reals, values: Reals) -> Array:
        require_rank("sorted_x", sorted_x, 2)
        return _insertion_points(sorted_x, values, self.counts_equals).astype(self.out_type.numpy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        rows, length, count = draw.shape(3, 3, 1)
        return Call(np.sort(draw.numbers((rows, length))), draw.numbers((rows, count)))


class UpperBound(LowerBound):
    """For each value, how many entries of its sorted row are smaller or equal."""

    counts_equals = True
