"""Operators on a CSR matrix or a batch of them, in five parts: the dense shape, pointers to each matrix's values,
each matrix's row pointers, the columns and the values.
"""

import numpy as np

from ....core.operands import FloatTensor, IntTensor, NumberTensor, Shape, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor, wrap
from ....core.tensor.dtype import FROM_NUMPY, DType
from ._entries import Entries, conjugated, pointers_to, sample_coo, sample_csr
from .coordinates import PARTS, Parts

CSR_PARTS = ("y_shape", "y_batches", "y_rows", "y_columns", "y_values")


class SparseTensorToCSRSparseMatrix(Primitive):
    """The five parts of a CSR matrix, from (indices, values, shape)."""

    outputs = CSR_PARTS

    def compose(self, indices: IntTensor, values: NumberTensor, shape: Shape) -> Parts:
        return Entries.from_coo(indices, values, shape).csr()

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*sample_coo(draw, draw.shape(2, 3, 1, 3)))


class DenseToCSRSparseMatrix(Primitive):
    """The five parts of a CSR matrix, from the elements of a dense one at `indices`."""

    outputs = CSR_PARTS

    def compose(self, dense: NumberTensor, indices: IntTensor) -> Parts:
        return Entries.from_coo(indices, op.gather_nd(dense, indices), dense.shape).csr()

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        indices, _, shape = sample_coo(draw, draw.shape(2, 3, 1, 3))
        return Call(draw.floats(shape.tolist()), indices.astype(np.int32))


class OnMatrix(Primitive, family=True):
    def compose(
        self, shape: IntTensor, batches: IntTensor, rows: IntTensor, columns: IntTensor, values: NumberTensor
    ) -> Tensor | Parts:
        return self.of(Entries.from_csr(shape, batches, rows, columns, values))

    def of(self, x: Entries) -> Tensor | Parts:
        raise NotImplementedError

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*sample_csr(draw))


class CSRSparseMatrixToDense(OnMatrix):
    """A CSR matrix as a dense one."""

    def of(self, x: Entries) -> Tensor:
        return x.dense()


class CSRSparseMatrixToSparseTensor(OnMatrix):
    """A CSR matrix as (indices, values, shape)."""

    outputs = PARTS

    def of(self, x: Entries) -> Parts:
        return x.coo()


class SparseMatrixNNZ(OnMatrix):
    """How many values each CSR matrix lists."""

    blocks_gradient = True

    def of(self, x: Entries) -> Tensor:
        return wrap(np.diff(x.csr()[1].frozen()).astype(np.int32))


@attributes
class SparseMatrixTranspose(OnMatrix):
    """The transpose of each CSR matrix."""

    outputs = CSR_PARTS

    conjugate: bool = False

    def of(self, x: Entries) -> Parts:
        return x.transposed(conjugate=self.conjugate).csr()


@attributes
class SparseMatrixSoftmax(OnMatrix):
    """The softmax of the values that each row lists. The result has their dtype, whatever `dtype` says."""

    outputs = CSR_PARTS

    dtype: DType

    def compose(
        self, shape: IntTensor, batches: IntTensor, rows: IntTensor, columns: IntTensor, values: FloatTensor
    ) -> Parts:
        return Entries.from_csr(shape, batches, rows, columns, values).softmax().csr()

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*sample_csr(draw, draw.shape(2, 2, 1, 3)), dtype=FROM_NUMPY[draw.dtype()])


class SparseMatrixAdd(Primitive):
    """alpha · x1 + beta · x2, for CSR matrices."""

    outputs = CSR_PARTS

    def compose(
        self,
        x1_shape: IntTensor,
        x1_batches: IntTensor,
        x1_rows: IntTensor,
        x1_columns: IntTensor,
        x1_values: NumberTensor,
        x2_shape: IntTensor,
        x2_batches: IntTensor,
        x2_rows: IntTensor,
        x2_columns: IntTensor,
        x2_values: NumberTensor,
        alpha: NumberTensor,
        beta: NumberTensor,
    ) -> Parts:
        x1 = Entries.from_csr(x1_shape, x1_batches, x1_rows, x1_columns, op.reshape(alpha, ()) * x1_values)
        x2 = Entries.from_csr(x2_shape, x2_batches, x2_rows, x2_columns, op.reshape(beta, ()) * x2_values)
        return Entries.joined([x1, x2]).merged().csr()

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(2, 2, 1, 3)
        return Call(*sample_csr(draw, shape), *sample_csr(draw, shape), draw.floats(()), draw.floats(()))


def _turned(x: Entries, transpose: bool, adjoint: bool) -> Entries:
    if transpose and adjoint:
        raise ValueError("a factor may be transposed or adjoint, but not both")
    return x.transposed(transpose or adjoint, adjoint)


@attributes
class SparseMatrixMatMul(Primitive):
    """A CSR matrix times a dense one. An adjoint is the conjugate of the transpose."""

    transpose_x1: bool = False
    transpose_x2: bool = False
    adjoint_x1: bool = False
    adjoint_x2: bool = False
    transpose_output: bool = False
    conjugate_output: bool = False

    def compose(
        self,
        shape: IntTensor,
        batches: IntTensor,
        rows: IntTensor,
        columns: IntTensor,
        values: NumberTensor,
        x2: NumberTensor,
    ) -> Tensor:
        x1 = _turned(Entries.from_csr(shape, batches, rows, columns, values), self.transpose_x1, self.adjoint_x1)
        if self.transpose_x2 and self.adjoint_x2:
            raise ValueError("a factor may be transposed or adjoint, but not both")
        x2 = x2.swapaxes(-1, -2) if self.transpose_x2 or self.adjoint_x2 else x2
        y = x1.times(conjugated(x2) if self.adjoint_x2 else x2)
        y = y.swapaxes(-1, -2) if self.transpose_output else y
        return conjugated(y) if self.conjugate_output else y

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = (*draw.shape(0, 1, 1, 2), 3, 3)
        choices = {name: draw.boolean() for name in ("transpose_x1", "adjoint_x2", "transpose_output")}
        return Call(*sample_csr(draw, shape), draw.floats(shape), **choices)


@attributes
class SparseMatrixSparseMatMul(Primitive):
    """The product of two CSR matrices, as a third. An adjoint is the conjugate of the transpose."""

    outputs = CSR_PARTS

    transpose_a: bool = False
    transpose_b: bool = False
    adjoint_a: bool = False
    adjoint_b: bool = False

    def compose(
        self,
        x1_shape: IntTensor,
        x1_batches: IntTensor,
        x1_rows: IntTensor,
        x1_columns: IntTensor,
        x1_values: NumberTensor,
        x2_shape: IntTensor,
        x2_batches: IntTensor,
        x2_rows: IntTensor,
        x2_columns: IntTensor,
        x2_values: NumberTensor,
    ) -> Parts:
        a = Entries.from_csr(x1_shape, x1_batches, x1_rows, x1_columns, x1_values)
        b = Entries.from_csr(x2_shape, x2_batches, x2_rows, x2_columns, x2_values)
        a, b = _turned(a, self.transpose_a, self.adjoint_a), _turned(b, self.transpose_b, self.adjoint_b).ordered()
        (*batch, height, inner), width = a.shape, b.shape[-1]
        require_shape("the second factor", b, (*batch, inner, width))  # type: ignore[arg-type]
        # Each value of a meets every value in one row of b, counted through the batch.
        rows = a.places // (height * inner) * inner + a.indices[:, -1]
        starts = pointers_to(b.places // width, int(np.prod(b.shape[:-1])))
        counts = np.diff(starts)[rows]
        left = a.picked(np.repeat(np.arange(len(rows)), counts))
        right = b.picked(np.arange(counts.sum()) + np.repeat(starts[rows + 1] - counts.cumsum(), counts))
        indices = np.hstack([left.indices[:, :-1], right.indices[:, -1:]])
        return Entries(indices, left.values * right.values, (*batch, height, width)).merged().csr()

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = (*draw.shape(0, 1, 1, 2), 2, 2)
        choices = {name: draw.boolean() for name in ("transpose_a", "adjoint_b")}
        return Call(*sample_csr(draw, shape), *sample_csr(draw, shape), **choices)
