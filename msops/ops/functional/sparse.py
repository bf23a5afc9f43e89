"""Making, converting and taking apart sparse tensors, as a graph spelled it."""

from collections.abc import Sequence

from ...core.checks import checked
from ...core.editors import described
from ...core.registry import op
from ...core.sparse.rows import RowTensor
from ...core.sparse.tensors import COOTensor, CSRTensor, SparseTensor
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype

__all__ = """
    coo_tensor_get_dense_shape coo_tensor_get_indices coo_tensor_get_values csr_add csr_div csr_mul csr_mv
    csr_reduce_sum csr_softmax csr_tensor_get_dense_shape csr_tensor_get_indices csr_tensor_get_indptr
    csr_tensor_get_values csr_to_coo csr_to_dense dense_to_sparse_coo dense_to_sparse_csr make_coo_tensor
    make_csr_tensor make_row_tensor make_sparse_tensor row_tensor_add row_tensor_get_dense_shape row_tensor_get_indices
    row_tensor_get_values sparse_add sparse_concat sparse_tensor_get_dense_shape sparse_tensor_get_indices
    sparse_tensor_get_values
""".split()  # noqa: SIM905

make_row_tensor, make_sparse_tensor, make_coo_tensor, make_csr_tensor = RowTensor, SparseTensor, COOTensor, CSRTensor

_shape = described("The shape of the whole tensor.", lambda x: x.dense_shape)
_indices = described("Where the stored values lie.", lambda x: x.indices)
_values = described("The stored values.", lambda x: x.values)
row_tensor_get_dense_shape, row_tensor_get_indices, row_tensor_get_values = _shape, _indices, _values
sparse_tensor_get_dense_shape, sparse_tensor_get_indices, sparse_tensor_get_values = _shape, _indices, _values
coo_tensor_get_dense_shape, coo_tensor_get_indices, coo_tensor_get_values = _shape, _indices, _values
csr_tensor_get_dense_shape, csr_tensor_get_indices, csr_tensor_get_values = _shape, _indices, _values
csr_tensor_get_indptr = described("Where each row starts among the stored values.", lambda x: x.indptr)

row_tensor_add = RowTensor.__add__


def sparse_add(x1: COOTensor, x2: COOTensor, thresh: Tensor) -> COOTensor:
    """x1 + x2, without the sums that are smaller than `thresh` in size."""
    return x1.add(x2, thresh)


def csr_mul(x: CSRTensor, y: Tensor) -> CSRTensor:
    """Each stored value of x, times the dense y at its place."""
    return x * y


def csr_div(x: CSRTensor, y: Tensor) -> CSRTensor:
    """Each stored value of x, divided by the dense y at its place."""
    return x / y


def csr_mv(csr_tensor: CSRTensor, dense: Tensor) -> Tensor:
    """The product of a sparse matrix and a dense column."""
    return csr_tensor.mv(dense)


def csr_reduce_sum(csr_tensor: CSRTensor, axis: int) -> Tensor:
    """The sum of a sparse tensor along an axis, as a dense one."""
    return csr_tensor.sum(axis)


def csr_to_coo(tensor: CSRTensor) -> COOTensor:
    """The same values, with the coordinates of each."""
    return tensor.to_coo()


def csr_to_dense(csr_tensor: CSRTensor) -> Tensor:
    """A tensor with the stored values, and zeros elsewhere."""
    return csr_tensor.to_dense()


@checked
def dense_to_sparse_coo(tensor: Tensor) -> COOTensor:
    """The values that are not zero, as a COOTensor."""
    indices = op.cast(op.nonzero(tensor), mstype.int32)
    return COOTensor(indices, op.gather_nd(tensor, indices), tensor.shape)


def dense_to_sparse_csr(tensor: Tensor) -> CSRTensor:
    """The values that are not zero, as a CSRTensor."""
    return dense_to_sparse_coo(tensor).to_csr()


@checked
def csr_add(a: CSRTensor, b: CSRTensor, alpha: Tensor, beta: Tensor) -> CSRTensor:
    """alpha · a + beta · b."""
    return a.add(b, alpha, beta)


@checked
def csr_softmax(logits: CSRTensor, dtype: mstype.DType) -> CSRTensor:
    """The softmax of the values that each row stores."""
    return logits.with_values(op.SparseMatrixSoftmax(dtype)(*logits.as_batch())[-1])


@checked
def sparse_concat(sp_input: Sequence[COOTensor], concat_dim: int = 0) -> COOTensor:
    """Joins two or more sparse tensors along an axis."""
    if len(sp_input) < 2:
        raise ValueError(f"For 'sparse_concat', there must be two tensors or more, but there are {len(sp_input)}")
    parts = zip(*[(x.indices, x.values, Tensor(x.shape)) for x in sp_input])
    indices, values, shape = op.SparseConcat(concat_dim)(*parts)
    return COOTensor(indices, values, shape.frozen().tolist())
