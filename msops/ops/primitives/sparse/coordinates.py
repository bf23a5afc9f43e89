"""Operators on a sparse tensor that is given as (indices, values, shape), with a row of `indices` for each value."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....core.checks import PositiveInt
from ....core.operands import IntTensor, NumberTensor, Shape, as_ints, normal_axis, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor, wrap
from ._entries import Entries, sample_coo

Parts = tuple[Tensor, ...]
PARTS = ("y_indices", "y_values", "y_shape")


class SparseReorder(Primitive):
    """The indices and the values, in row-major order."""

    outputs = PARTS[:2]

    def compose(self, indices: IntTensor, values: Tensor, shape: Shape) -> Parts:
        return Entries.from_coo(indices, values, shape).ordered().coo()[:2]

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        indices, values, shape = sample_coo(draw)
        return Call(indices[list(draw.permutation(len(values)))], values, shape)


class SparseReshape(Primitive):
    """The indices and the shape after a reshape. One side of `new_shape` may be -1."""

    outputs = ("y_indices", "y_shape")
    blocks_gradient = True

    def compose(self, indices: IntTensor, shape: Shape, new_shape: Shape) -> Parts:
        require_rank("indices", indices, 2)
        places = Entries.from_coo(indices, wrap(np.zeros(len(indices))), shape).places
        sides = np.broadcast_to(0, math.prod(shape)).reshape(new_shape).shape
        return wrap(np.stack(np.unravel_index(places, sides), 1).astype(np.int64)), wrap(np.array(sides, np.int64))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        indices, _, shape = sample_coo(draw)
        return Call(indices, shape, np.array([shape[1], draw.choice(-1, shape[0]), 1], np.int64))


@attributes
class SparseToDenseV2(Primitive):
    """A tensor full of `default_value`, with the values at their indices, which for a vector may be plain ints.

    One value may stand for all. With `validate_indices`, the indices must ascend.
    """

    validate_indices: bool = True

    def compose(self, indices: IntTensor, shape: Shape, values: Tensor, default_value: Tensor) -> Tensor:
        require_rank("default_value", default_value, 0)
        rows = indices if indices.ndim > 1 else op.reshape(indices, (-1, 1))
        x = Entries.from_coo(rows, values if values.ndim else op.BroadcastTo((len(rows),))(values), shape)
        if self.validate_indices and (np.diff(x.places) <= 0).any():
            raise ValueError("with 'validate_indices', the indices must ascend, with none repeated")
        return op.tensor_scatter_update(op.BroadcastTo(x.shape)(default_value), rows, x.values)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        indices, values, shape = sample_coo(draw)
        return Call(indices, shape, values, draw.floats(()))


class SparseSoftmax(Primitive):
    """The softmax along the last axis of the listed values alone, in row-major order."""

    def compose(self, indices: IntTensor, values: NumberTensor, shape: Shape) -> Tensor:
        return Entries.from_coo(indices, values, shape).ordered().softmax().values

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*sample_coo(draw))


class SparseSlice(Primitive):
    """The part from `start` that has `size`, or as much of it as there is."""

    outputs = PARTS

    def compose(self, indices: IntTensor, values: Tensor, shape: Shape, start: Shape, size: Shape) -> Parts:
        return Entries.from_coo(indices, values, shape).window(as_ints(start), as_ints(size)).coo()

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*sample_coo(draw, (3, 3)), draw.ints([2], 0, 1, np.int64), draw.ints([2], 2, 3, np.int64))


def _values_at(wanted: Tensor, indices: np.ndarray, values: Tensor) -> Tensor:
    """For each row of `wanted`, the value that is listed there, or 0."""
    require_rank("indices", wanted, 2)
    require_rank("dy", values, 1)
    require_shape("the result's indices", indices, (len(values), wanted.shape[1]))
    distinct, owners = np.unique(np.vstack([indices, wanted.frozen()]), axis=0, return_inverse=True)
    listed, asked = map(wrap, np.split(owners.ravel(), [len(indices)]))
    return op.gather(op.unsorted_segment_sum(values, listed, len(distinct)), asked, 0)


class SparseSliceGrad(Primitive):
    """The gradient of SparseSlice's `values`."""

    def compose(self, dy: NumberTensor, indices: IntTensor, start: IntTensor, y_indices: IntTensor) -> Tensor:
        return _values_at(indices, y_indices.frozen() + start.frozen(), dy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        indices, start = sample_coo(draw, (3, 3))[0], draw.ints([2], 0, 1, np.int64)
        y_indices = indices[(indices >= start).all(1)] - start
        return Call(draw.floats([len(y_indices)]), indices, start, y_indices)


@attributes
class SparseSplit(Primitive):
    """Even slices along an axis, of which the first may be longer by 1: all their indices, then values, then shapes."""

    num_split: PositiveInt = 1

    def compose(self, split_dim: IntTensor, indices: IntTensor, values: Tensor, shape: Shape) -> Parts:
        x = Entries.from_coo(indices, values, shape)
        axis = normal_axis(split_dim.frozen().item(), len(x.shape))
        if x.shape[axis] < self.num_split:
            raise ValueError(f"a side of {x.shape[axis]} cannot be split in {self.num_split}")
        on_axis = np.arange(len(x.shape)) == axis
        pieces = [
            x.window(as_ints(on_axis * run[0]), as_ints(np.where(on_axis, len(run), x.shape))).coo()
            for run in np.array_split(np.arange(x.shape[axis]), self.num_split)
        ]
        return tuple(part for kind in zip(*pieces) for part in kind)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.ints((), 0, 1, np.int64), *sample_coo(draw, (3, 4)), num_split=draw.integer(1, 3))


@attributes
class SparseConcat(Primitive):
    """Joins sparse tensors along an axis, in row-major order."""

    outputs = PARTS

    concat_dim: int = 0

    def compose(self, indices: Sequence[IntTensor], values: Sequence[Tensor], shapes: Sequence[IntTensor]) -> Parts:
        parts = [Entries.from_coo(*part) for part in zip(indices, values, shapes, strict=True)]
        axis = normal_axis(self.concat_dim, len(parts[0].shape))
        *starts, length = np.cumsum([0, *(part.shape[axis] for part in parts)]).tolist()
        moved = []
        for x, start in zip(parts, starts):
            shift = np.where(np.arange(len(x.shape)) == axis, start, 0).astype(x.indices.dtype)
            moved.append(Entries(x.indices + shift, x.values, (*x.shape[:axis], length, *x.shape[axis + 1 :])))
        return Entries.joined(moved).ordered().coo()

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*zip(sample_coo(draw, (2, 3)), sample_coo(draw, (2, 3))), concat_dim=draw.axis(2))


class WithDense(Primitive, family=True):
    operator: str

    def compose(self, indices: IntTensor, values: NumberTensor, shape: Shape, dense: NumberTensor) -> Tensor:
        spread = op.BroadcastTo(Entries.from_coo(indices, values, shape).shape)(dense)
        return getattr(op, self.operator)(values, op.gather_nd(spread, indices))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        indices, values, shape = sample_coo(draw)
        return Call(indices, values, shape, draw.floats(shape[draw.integer(0, 1) :].tolist(), 0.5, 3))


class SparseDenseCwiseAdd(WithDense):
    """Each value, plus the dense tensor at its place."""

    operator = "add"


class SparseDenseCwiseMul(WithDense):
    """Each value, times the dense tensor at its place."""

    operator = "mul"


class SparseDenseCwiseDiv(WithDense):
    """Each value, divided by the dense tensor at its place."""

    operator = "div"


class SparseSparseMaximum(Primitive):
    """The indices and the values of the larger of two sparse tensors, wherever either lists one."""

    outputs = PARTS[:2]
    operator = "maximum"

    def compose(
        self,
        x1_indices: IntTensor,
        x1_values: NumberTensor,
        x1_shape: Shape,
        x2_indices: IntTensor,
        x2_values: NumberTensor,
        x2_shape: Shape,
    ) -> Parts:
        x1, x2 = Entries.from_coo(x1_indices, x1_values, x1_shape), Entries.from_coo(x2_indices, x2_values, x2_shape)
        union = wrap(Entries.joined([x1, x2]).merged().indices)
        return union, getattr(op, self.operator)(*[_values_at(union, x.indices, x.values) for x in (x1, x2)])

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*sample_coo(draw, (2, 3)), *sample_coo(draw, (2, 3)))


class SparseSparseMinimum(SparseSparseMaximum):
    """The indices and the values of the smaller of two sparse tensors, wherever either lists one."""

    operator = "minimum"


class SparseAdd(Primitive):
    """The sum of two sparse tensors. A place that both list is dropped if its sum is below `thresh` in size."""

    outputs = PARTS
    mixes = constants = ("thresh",)

    def compose(
        self,
        x1_indices: IntTensor,
        x1_values: NumberTensor,
        x1_shape: Shape,
        x2_indices: IntTensor,
        x2_values: NumberTensor,
        x2_shape: Shape,
        thresh: NumberTensor,
    ) -> Parts:
        x1, x2 = Entries.from_coo(x1_indices, x1_values, x1_shape), Entries.from_coo(x2_indices, x2_values, x2_shape)
        total = Entries.joined([x1, x2]).merged()
        is_sum = np.isin(total.places, x1.places) & np.isin(total.places, x2.places)
        return total.picked(np.flatnonzero(~(is_sum & (abs(total.values.frozen()) < thresh.frozen().item())))).coo()

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        inputs = SparseSparseMaximum.sample(draw).inputs
        return Call(*inputs, np.array(draw.choice(0, 0.7005), inputs[1].dtype))


class SparseAddGrad(Primitive):
    """The gradients of SparseAdd's two tensors of values."""

    outputs = ("dx1", "dx2")

    def compose(self, dy: NumberTensor, x1_indices: IntTensor, x2_indices: IntTensor, y_indices: IntTensor) -> Parts:
        return _values_at(x1_indices, y_indices.frozen(), dy), _values_at(x2_indices, y_indices.frozen(), dy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x1, x2 = sample_coo(draw, (2, 3))[0], sample_coo(draw, (2, 3))[0]
        union = np.unique(np.vstack([x1, x2]), axis=0)
        return Call(draw.floats([len(union)]), x1, x2, union)


def _scaled(factor: Tensor, x: Tensor) -> Tensor:
    return op.cast(op.reshape(factor, ()), x.dtype) * x


class SparseAddmm(Primitive):
    """alpha · (a sparse matrix times x2) + beta · x3."""

    def compose(
        self,
        indices: IntTensor,
        values: NumberTensor,
        shape: Shape,
        x2: NumberTensor,
        x3: NumberTensor,
        alpha: NumberTensor,
        beta: NumberTensor,
    ) -> Tensor:
        product = op.SparseTensorDenseMatmul()(indices, values, shape, x2)
        require_shape("x3", x3, product.shape)
        return _scaled(alpha, product) + _scaled(beta, x3)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        n, k, m = draw.shape(3, 3, 1, 3)
        return Call(*sample_coo(draw, (n, k)), *map(draw.floats, [(k, m), (n, m), [1], [1]]))


class Sspaddmm(Primitive):
    """beta · x1 + alpha · (x2 times the dense x3). It lists x1's values and then the product's rows, unmerged.

    Here the coordinates are columns.
    """

    outputs = PARTS
    mixes = ("alpha", "beta")

    def compose(
        self,
        x1_indices: IntTensor,
        x1_values: NumberTensor,
        x1_shape: Shape,
        x2_indices: IntTensor,
        x2_values: NumberTensor,
        x2_shape: Shape,
        x3: NumberTensor,
        alpha: NumberTensor,
        beta: NumberTensor,
    ) -> Any:
        x1 = Entries(x1_indices.frozen().T.astype(np.int64), _scaled(beta, x1_values), as_ints(x1_shape))
        product = _scaled(alpha, op.SparseTensorDenseMatmul()(x2_indices.T, x2_values, x2_shape, x3))
        rows = np.unique(x2_indices.frozen()[0])
        places = np.stack(np.meshgrid(rows, np.arange(x3.shape[1]), indexing="ij"), -1).reshape(-1, 2)
        filled = Entries(places, op.gather_nd(product, wrap(places)), product.shape)
        indices, values, shape = Entries.joined([x1, filled]).coo()
        return indices.T, values, shape

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        n, k, m = draw.shape(3, 3, 1, 3)
        (first, *x1), (second, *x2) = sample_coo(draw, (n, m)), sample_coo(draw, (n, k))
        return Call(first.T, *x1, second.T, *x2, *map(draw.floats, [(k, m), (), ()]))
