"""The operators behind CSRTensor's methods, on its parts: (indptr, indices, values, shape)."""

import numpy as np

from ....core.checks import NonNegativeInt
from ....core.operands import Array, Ints, IntTensor, NumberTensor, Shape, as_ints, require_rank
from ....core.primitive import Primitive
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.sparse.tensors import CSRTensor
from ....core.tensor import Tensor
from ..indexing._rows import inside
from ._entries import pointers_to, rows_of, sample_csr


class CSR2COO(Primitive, functions=["csr2coo"]):
    """The row of each of `nnz` values, from a CSRTensor's `indptr`."""

    blocks_gradient = True

    def kernel(self, indptr: Ints, nnz: NonNegativeInt) -> Array:
        return rows_of(indptr, nnz).astype(indptr.dtype)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        indptr, indices, *_ = _sample(draw)
        return Call(indptr, len(indices))


class COO2CSR(Primitive, functions=["coo2csr"]):
    """A CSRTensor's `indptr`, from the row of each value."""

    blocks_gradient = True

    def kernel(self, rows: Ints, height: NonNegativeInt) -> Array:
        require_rank("rows", rows, 1)
        if not inside(rows, height).all():
            raise ValueError(f"the rows must be from 0 to {height - 1}")
        return pointers_to(rows, height).astype(rows.dtype)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(np.sort(draw.ints([draw.integer(1, 5)], 0, 3)), 4)


def _sample(draw: Draw) -> tuple[Array, Array, Array, tuple[int, ...]]:
    shape = draw.shape(2, 2, 1, 3)
    indptr, indices, values = sample_csr(draw, shape)[2:]
    return indptr, indices, values, shape


class CSRGather(Primitive, functions=["csr_gather"]):
    """The elements of `dense` at the places that a CSRTensor of `shape` lists."""

    def compose(self, indptr: IntTensor, indices: IntTensor, dense: Tensor, shape: Shape) -> Tensor:
        places = CSRTensor(indptr, indices, indices, as_ints(shape)[:2]).coordinates()
        return op.gather_nd(op.BroadcastTo(as_ints(shape)[:2] + dense.shape[2:])(dense), places)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        indptr, indices, _, shape = _sample(draw)
        return Call(indptr, indices, draw.floats(shape), shape)


class WithDense(Primitive, family=True):
    def compose(
        self, indptr: IntTensor, indices: IntTensor, values: NumberTensor, shape: Shape, dense: NumberTensor
    ) -> Tensor:
        return self.of(CSRTensor(indptr, indices, values, as_ints(shape)), dense)

    def of(self, x: CSRTensor, dense: Tensor) -> Tensor:
        raise NotImplementedError

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        *parts, (height, width) = _sample(draw)
        dense = {"CSRMV": (width, 1), "CSRMM": (width, 2)}.get(cls.name, (height, width))
        return Call(*parts, (height, width), draw.floats(dense, 0.5, 3))


class CSRMul(WithDense):
    """The values, each times `dense` at its place."""

    def of(self, x: CSRTensor, dense: Tensor) -> Tensor:
        return (x * dense).values


class CSRDiv(WithDense):
    """The values, each divided by `dense` at its place."""

    def of(self, x: CSRTensor, dense: Tensor) -> Tensor:
        return (x / dense).values


class CSRMM(WithDense):
    """The product with a dense matrix."""

    def of(self, x: CSRTensor, dense: Tensor) -> Tensor:
        return x.mv(dense)


class CSRMV(CSRMM):
    """The product with a dense matrix of one column."""


class CSRReduceSum(Primitive):
    """The sum along an axis, which stays with length 1."""

    def compose(self, indptr: IntTensor, indices: IntTensor, values: NumberTensor, shape: Shape, axis: int) -> Tensor:
        return CSRTensor(indptr, indices, values, as_ints(shape)).sum(axis)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*_sample(draw), draw.choice(1, -1))
