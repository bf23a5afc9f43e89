"""Operators on sparse tensors, which are given as rows of coordinates, their values, and a shape."""

import math
from typing import Any

import numpy as np

from ....core.checks import PositiveInt
from ....core.operands import Array, Ints, IntTensor, Numbers, Shape, as_ints, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype
from ._rows import merged, row_numbers


def flat_places(indices: Array, values: Array, shape: tuple[int, ...]) -> Array:
    """Checks a sparse tensor, and gives the flat position of each value."""
    require_rank("values", values, 1)
    require_shape("indices", indices, (len(values), len(shape)))
    if min(shape, default=0) <= 0:
        raise ValueError(f"each side must be above 0, but the shape is {shape}")
    positions = row_numbers(indices, shape)
    if (positions < 0).any():
        raise ValueError(f"the coordinates {indices[positions < 0][0].tolist()} lie outside shape {shape}")
    return positions


def sample_sparse(draw: Draw, shape: tuple[int, ...]) -> tuple[Array, Array]:
    positions = np.sort(draw.indices(math.prod(shape), unique=True))
    return np.stack(np.unravel_index(positions, shape), -1).astype(np.int64), draw.floats(positions.shape)


class SparseToDense(Primitive):
    """Zeros of `shape`, with each value at its coordinates."""

    widens = False

    def kernel(self, indices: Ints, values: Array, shape: Shape) -> Array:
        positions = flat_places(indices, values, shape)
        out = np.zeros(math.prod(shape), values.dtype)
        out[positions] = values
        return out.reshape(shape)

    def grad_values(self, dout: Tensor, indices: Tensor) -> Tensor:
        return op.gather_nd(dout, indices)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(2, 2, 1)
        return Call(*sample_sparse(draw, shape), shape)


@attributes
class SparseTensorDenseMatmul(Primitive):
    """A sparse matrix times a dense one. `adjoint_st` and `adjoint_dt` transpose them first."""

    adjoint_st: bool = False
    adjoint_dt: bool = False

    def kernel(self, indices: Ints, values: Numbers, shape: Shape, dense: Numbers) -> Array:
        from scipy.sparse import coo_matrix

        if len(shape) != 2 or dense.ndim != 2:
            raise ValueError("both factors must be matrices")
        flat_places(indices, values, shape)
        sparse = coo_matrix((values, tuple(indices.T)), shape)
        left, right = sparse.T if self.adjoint_st else sparse, dense.T if self.adjoint_dt else dense
        if left.shape[1] != len(right):
            raise ValueError(f"a matrix of shape {left.shape} cannot multiply one of shape {right.shape}")
        return (left @ right).astype(values.dtype, copy=False)

    def grad_values(self, dout: Tensor, indices: Tensor, dense: Tensor) -> Tensor:
        rows, columns = map(Tensor, indices.frozen().T[::-1] if self.adjoint_st else indices.frozen().T)
        right = dense.T if self.adjoint_dt else dense
        return op.reduce_sum(op.gather(dout, rows, 0) * op.gather(right, columns, 0), 1)

    def grad_dense(self, dout: Tensor, indices: Tensor, values: Tensor, shape: Any) -> Tensor:
        gradient = SparseTensorDenseMatmul(not self.adjoint_st)(indices, values, shape, dout)
        return gradient.T if self.adjoint_dt else gradient

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        (n, k, m), adjoint_st, adjoint_dt = draw.shape(3, 3, 1), draw.boolean(), draw.boolean()
        shape, dense = (k, n) if adjoint_st else (n, k), draw.floats((m, k) if adjoint_dt else (k, m))
        return Call(*sample_sparse(draw, shape), shape, dense, adjoint_st=adjoint_st, adjoint_dt=adjoint_dt)


class SparseTensorDenseAdd(Primitive):
    """A sparse tensor plus a dense one."""

    def compose(self, indices: IntTensor, values: Tensor, shape: Shape, dense: Tensor) -> Tensor:
        flat_places(indices.frozen(), values.frozen(), as_ints(shape))
        require_shape("dense", dense, as_ints(shape))
        return op.tensor_scatter_add(dense, indices, values)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        indices, values, shape = SparseToDense.sample(draw).inputs
        return Call(indices, values, np.array(shape, np.int64), draw.floats(shape))


class Coalesce(Primitive, functions=["coalesce"]):
    """The same sparse tensor, sorted, with the values of each place added up. Here coordinates are columns."""

    outputs = ("y_indices", "y_values", "y_shape")

    def kernel(self, indices: Ints, values: Numbers, shape: Shape) -> tuple[Array, Array, Array]:
        positions, sums = merged(np.add, flat_places(indices.T, values, shape), values)
        order = np.argsort(positions)
        coordinates = np.array(np.unravel_index(positions[order], shape), indices.dtype)
        return coordinates, sums[order].astype(values.dtype), np.array(shape, np.int64)

    def grad_values(self, dy_values: Tensor, indices: Tensor, shape: Any) -> Tensor:
        positions = row_numbers(indices.frozen().T, as_ints(shape))
        return op.gather(dy_values, Tensor(np.unique(positions, return_inverse=True)[1]), 0)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        count = draw.integer(1, 6)
        return Call(draw.ints((2, count), 0, 1, np.int64), draw.floats([count]), np.array([2, 2], np.int64))


class ConfusionMatrix(Primitive):
    """Element [i, j] is the total weight of the cases with label i and prediction j."""

    blocks_gradient = own_dtype = True
    mixes = ("predictions", "weights")

    def __init__(self, num_classes: PositiveInt, dtype: str = "int32") -> None:
        if not isinstance(getattr(mstype, dtype, None), mstype.DType):
            raise ValueError(f"For 'ConfusionMatrix', 'dtype' must name a type such as 'int32', but is {dtype!r}")
        self.num_classes, self.dtype = num_classes, dtype

    def kernel(self, labels: Numbers, predictions: Numbers, weights: Numbers | None = None) -> Array:
        require_shape("predictions", predictions, labels.shape)
        shape = (self.num_classes, self.num_classes)
        weights = np.ones(labels.shape) if weights is None else weights
        positions = flat_places(np.stack([labels, predictions], -1).astype(np.int64), weights, shape)
        return np.bincount(positions, weights, self.num_classes**2).reshape(shape).astype(self.dtype)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        count = draw.integer(1, 6)
        return Call(*(draw.ints([count], 0, 2) for _ in range(3)), num_classes=3)
