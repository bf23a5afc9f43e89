"""Tensors that list their nonzero values: by coordinates (COO), or row by row (CSR).

They only hold ordinary tensors together, so gradients reach their values as they reach any tensor.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from ..checks import PositiveInt, checked, renamed
from ..operands import require_rank, require_shape
from ..registry import op
from ..tensor import Tensor
from ..tensor.dtype import DType

Self = TypeVar("Self", bound="Sparse")


class Sparse:
    values: Tensor
    shape: tuple[int, ...]

    def coordinates(self) -> Tensor:
        """A row for each value."""
        raise NotImplementedError

    def with_values(self: Self, values: Tensor) -> Self:
        """A tensor with other values at the same places."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), values=values)
        return other

    @property
    def dense_shape(self) -> tuple[int, ...]:
        """The shape of the whole tensor."""
        return self.shape

    @property
    def dtype(self) -> DType:
        """The dtype of the values."""
        return self.values.dtype

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of values that are listed."""
        return self.values.size

    @property
    def itemsize(self) -> int:
        """The bytes in one value."""
        return self.values.itemsize

    def to_dense(self) -> Tensor:
        """A tensor with the stored values, and zeros elsewhere."""
        return op.scatter_nd(self.coordinates(), self.values, self.shape)

    def astype(self: Self, dtype: DType) -> Self:
        """The same tensor, with its values in another dtype."""
        return self.with_values(self.values.astype(dtype))

    def abs(self: Self) -> Self:
        """|x|."""
        return self.with_values(op.abs(self.values))

    def __neg__(self: Self) -> Self:
        return self.with_values(-self.values)

    def __mul__(self: Self, dense: Tensor) -> Self:
        return self._scaled(op.mul, dense)

    def __truediv__(self: Self, dense: Tensor) -> Self:
        return self._scaled(op.div, dense)

    def _scaled(self: Self, operator: Callable[..., Tensor], dense: Tensor) -> Self:
        picked = op.gather_nd(op.BroadcastTo(self.shape)(dense), self.coordinates())
        return self.with_values(operator(self.values, picked))

    def __repr__(self) -> str:
        parts = ", ".join(f"{name}={part!r}" for name, part in vars(self).items() if name != "shape")
        return f"{type(self).__name__}(shape={list(self.shape)}, dtype={self.dtype}, {parts})"


def _or_a_copy_of(keyword: str) -> Callable[[Any], Any]:
    """Lets `__init__` take a whole sparse tensor under this keyword, in place of its parts."""

    def decorate(init: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(init)
        def either(self: Sparse, *parts: Any, **named: Any) -> None:
            whole = named.pop(keyword, None)
            init(self, *(() if whole is None else whole.to_tuple()), *parts, **named)

        return either

    return decorate


def _require_ints(**tensors: Tensor) -> None:
    for name, tensor in tensors.items():
        if tensor.array.dtype.kind not in "iu":
            raise TypeError(f"'{name}' must be an integer tensor, but is {tensor.dtype}")


class COOTensor(Sparse):
    """The element at coordinates `indices[i]` is `values[i]`. The values of repeated coordinates add up."""

    mismatch: type[Exception] = ValueError

    @_or_a_copy_of("coo_tensor")
    @renamed(dense_shape="shape")
    @checked
    def __init__(self, indices: Tensor, values: Tensor, shape: Sequence[PositiveInt]) -> None:
        _require_ints(indices=indices)
        require_rank("values", values, 1)
        if indices.shape != (len(values), len(shape)):
            raise self.mismatch(f"'indices' must have shape {(len(values), len(shape))}, but has {indices.shape}")
        self.indices, self.values, self.shape = indices, values, tuple(shape)

    def coordinates(self) -> Tensor:
        return self.indices

    def to_tuple(self) -> tuple[Any, ...]:
        """(indices, values, shape)."""
        return self.indices, self.values, self.shape

    def coalesce(self) -> COOTensor:
        """The same tensor, with its coordinates sorted and none repeated."""
        indices, values, _ = op.coalesce(self.indices.T, self.values, self.shape)
        return COOTensor(indices.T, values, self.shape)

    def to_csr(self) -> CSRTensor:
        """The same matrix as a CSRTensor."""
        rows, columns = self.indices.frozen().T
        order = np.argsort(rows, kind="stable")
        indptr = np.searchsorted(rows[order], np.arange(self.shape[0] + 1)).astype(rows.dtype)
        return CSRTensor(Tensor(indptr), Tensor(columns[order]), op.gather(self.values, Tensor(order), 0), self.shape)

    def add(self, other: COOTensor, thresh: Tensor | float) -> COOTensor:
        """The sum. A place that both list is dropped if its sum is below `thresh` in size."""
        thresh = thresh if isinstance(thresh, Tensor) else Tensor(thresh)
        indices, values, _ = op.SparseAdd()(*self.to_tuple(), *other.to_tuple(), thresh)
        return COOTensor(indices, values, self.shape)

    def __add__(self, other: COOTensor | Tensor) -> COOTensor | Tensor:
        return (
            self.add(other, 0) if isinstance(other, COOTensor) else op.SparseTensorDenseAdd()(*self.to_tuple(), other)
        )

    def __sub__(self, other: COOTensor | Tensor) -> COOTensor | Tensor:
        return self + -other


class SparseTensor(COOTensor):
    """The name of `COOTensor` up to 1.5."""

    mismatch = TypeError


class CSRTensor(Sparse):
    """Row r holds `values[i]` in column `indices[i]`, for each i from `indptr[r]` up to `indptr[r + 1]`."""

    @_or_a_copy_of("csr_tensor")
    @checked
    def __init__(self, indptr: Tensor, indices: Tensor, values: Tensor, shape: Sequence[PositiveInt]) -> None:
        _require_ints(indptr=indptr, indices=indices)
        if len(shape) < 2:
            raise ValueError(f"'shape' must have two sides or more, but is {shape}")
        require_rank("indices", indices, 1)
        require_shape("indptr", indptr, [shape[0] + 1])
        require_shape("values", values, (len(indices), *shape[2:]))
        self.indptr, self.indices, self.values, self.shape = indptr, indices, values, tuple(shape)

    def rows(self) -> Tensor:
        """The row of each value."""
        return Tensor(np.repeat(np.arange(self.shape[0]), np.diff(self.indptr.frozen())), self.indices.dtype)

    def coordinates(self) -> Tensor:
        return op.Stack(1)((self.rows(), self.indices))

    def to_tuple(self) -> tuple[Any, ...]:
        """(indptr, indices, values, shape)."""
        return self.indptr, self.indices, self.values, self.shape

    def to_coo(self) -> COOTensor:
        """The same matrix as a COOTensor."""
        return COOTensor(self.coordinates(), self.values, self.shape)

    def mv(self, dense_vector: Tensor) -> Tensor:
        """The product with a matrix of one column."""
        return op.SparseTensorDenseMatmul()(*self.to_coo().to_tuple(), dense_vector)

    def mm(self, dense: Tensor) -> Tensor:
        """The product with a dense matrix."""
        return self.mv(dense)

    def as_batch(self) -> tuple[Tensor, ...]:
        """The five parts that the SparseMatrix operators take."""
        shape, batches = Tensor(self.shape, self.indices.dtype), Tensor([0, len(self.indices)], self.indices.dtype)
        return shape, batches, self.indptr, self.indices, self.values

    def add(self, b: CSRTensor, alpha: Tensor, beta: Tensor) -> CSRTensor:
        """alpha · self + beta · b."""
        _, _, indptr, indices, values = op.SparseMatrixAdd()(*self.as_batch(), *b.as_batch(), alpha, beta)
        return CSRTensor(indptr, indices, values, self.shape)

    def sum(self, axis: int) -> Tensor:
        """The sum along an axis, which stays with length 1."""
        if axis in (1, 1 - self.ndim):
            return op.expand_dims(op.unsorted_segment_sum(self.values, self.rows(), self.shape[0]), 1)
        return op.ReduceSum(keep_dims=True)(self.to_dense(), axis)
