"""Making, converting and taking apart sparse tensors, as a graph spelled it."""

from operator import attrgetter

from ...core.checks import checked
from ...core.registry import op
from ...core.sparse.rows import RowTensor
from ...core.sparse.tensors import COOTensor, CSRTensor, SparseTensor
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype

__all__ = """
    coo_tensor_get_dense_shape coo_tensor_get_indices coo_tensor_get_values csr_div csr_mul csr_mv csr_reduce_sum
    csr_tensor_get_dense_shape csr_tensor_get_indices csr_tensor_get_indptr csr_tensor_get_values csr_to_coo
    csr_to_dense dense_to_sparse_coo dense_to_sparse_csr make_coo_tensor make_csr_tensor make_row_tensor
    make_sparse_tensor row_tensor_add row_tensor_get_dense_shape row_tensor_get_indices row_tensor_get_values sparse_add
    sparse_tensor_get_dense_shape sparse_tensor_get_indices sparse_tensor_get_values
""".split()  # noqa: SIM905

make_row_tensor, make_sparse_tensor, make_coo_tensor, make_csr_tensor = RowTensor, SparseTensor, COOTensor, CSRTensor

_shape, _indices, _values = map(attrgetter, ["dense_shape", "indices", "values"])
row_tensor_get_dense_shape, row_tensor_get_indices, row_tensor_get_values = _shape, _indices, _values
sparse_tensor_get_dense_shape, sparse_tensor_get_indices, sparse_tensor_get_values = _shape, _indices, _values
coo_tensor_get_dense_shape, coo_tensor_get_indices, coo_tensor_get_values = _shape, _indices, _values
csr_tensor_get_dense_shape, csr_tensor_get_indices, csr_tensor_get_values = _shape, _indices, _values
csr_tensor_get_indptr = attrgetter("indptr")

row_tensor_add = RowTensor.__add__


def sparse_add(x1: COOTensor, x2: COOTensor, thresh: Tensor) -> COOTensor:
    return x1.add(x2, thresh)


def csr_mul(x: CSRTensor, y: Tensor) -> CSRTensor:
    return x * y


def csr_div(x: CSRTensor, y: Tensor) -> CSRTensor:
    return x / y


def csr_mv(csr_tensor: CSRTensor, dense: Tensor) -> Tensor:
    return csr_tensor.mv(dense)


def csr_reduce_sum(csr_tensor: CSRTensor, axis: int) -> Tensor:
    return csr_tensor.sum(axis)


def csr_to_coo(tensor: CSRTensor) -> COOTensor:
    return tensor.to_coo()


def csr_to_dense(csr_tensor: CSRTensor) -> Tensor:
    return csr_tensor.to_dense()


@checked
def dense_to_sparse_coo(tensor: Tensor) -> COOTensor:
    indices = op.cast(op.nonzero(tensor), mstype.int32)
    return COOTensor(indices, op.gather_nd(tensor, indices), tensor.shape)


def dense_to_sparse_csr(tensor: Tensor) -> CSRTensor:
    return dense_to_sparse_coo(tensor).to_csr()
