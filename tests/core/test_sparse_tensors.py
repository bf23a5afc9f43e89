import numpy as np
import pytest

import msops as ms
from msops import COOTensor, CSRTensor, SparseTensor, nn, ops
from tests.helpers import assert_close, tensor

DENSE = np.array([[0, 2, 0], [0, 0, 0], [-3, 0, 4]], np.float32)


def ints(values):
    return tensor(values, np.int32)


def unsorted():
    return COOTensor(ints([[2, 2], [0, 1], [2, 0], [2, 2]]), tensor([1, 2, -3, 3]), (3, 3))


def test_repeated_coordinates_add_up():
    assert_close(unsorted().to_dense(), DENSE)
    indices, values, _ = unsorted().coalesce().to_tuple()
    assert_close(indices, np.argwhere(DENSE), np.int32)
    assert_close(values, [2, -3, 4])


def test_conversions():
    csr = ops.dense_to_sparse_csr(tensor(DENSE))
    assert_close(csr.indptr, [0, 1, 1, 3], np.int32)
    assert_close(csr.indices, [1, 0, 2], np.int32)
    for sparse in csr, ops.csr_to_coo(csr), unsorted().to_csr(), CSRTensor(*csr.to_tuple()):
        assert_close(sparse.to_dense(), DENSE)
    assert (csr.ndim, csr.size, csr.itemsize, csr.astype(ms.int32).dtype) == (2, 3, 4, ms.int32)


def test_arithmetic():
    coo, other = ops.dense_to_sparse_coo(tensor(DENSE)), np.arange(1, 10).reshape(3, 3)
    assert_close(coo - tensor(other), DENSE - other)
    assert_close((coo + coo.abs()).to_dense(), DENSE + abs(DENSE))
    assert_close(ops.sparse_add(coo, coo.abs(), tensor(5)).values, [8])
    csr = coo.to_csr()
    assert_close(ops.csr_to_dense(ops.csr_mul(csr, tensor(other))), DENSE * other)
    assert_close(ops.csr_div(csr, tensor(other[0])).to_dense(), DENSE / other[0])
    assert_close(ops.csr_mv(csr, tensor(other[:, :1])), DENSE @ other[:, :1])
    for axis in 0, 1:
        assert_close(ops.csr_reduce_sum(csr, axis), DENSE.sum(axis, keepdims=True))


def test_the_layers_pass_gradients_to_the_values():
    indices, weights = ints(np.argwhere(DENSE)), tensor(np.arange(9).reshape(3, 3))

    def weighted(values):
        return nn.SparseToDense()(SparseTensor(indices, values, dense_shape=(3, 3))) * weights

    assert_close(ops.GradOperation()(weighted)(tensor([2, -3, 4])), [1, 6, 8])
    product = nn.SparseTensorDenseMatmul(adjoint_st=True)(indices, tensor([2, -3, 4]), (3, 3), weights)
    assert_close(product, DENSE.T @ weights.asnumpy())


def test_refusals():
    for kind, error in (COOTensor, ValueError), (SparseTensor, TypeError):
        with pytest.raises(error, match="'indices' must have shape"):
            kind(ints([[0, 0, 0]]), tensor([1]), (2, 2))
    with pytest.raises(TypeError, match="integer"):
        COOTensor(tensor([[0, 0]]), tensor([1]), (2, 2))
    with pytest.raises(ValueError, match="outside"):
        ops.SparseToDense()(ints([[0, 2]]), tensor([1]), (2, 2))


def test_a_sparse_output_gives_its_values_a_gradient():
    gradient = ops.grad(lambda values: COOTensor(ms.Tensor([[0, 1], [1, 0]]), values, (2, 2)).abs())(
        ms.Tensor([-3.0, 2.0])
    )
    assert gradient.asnumpy().tolist() == [-1, 1]


def test_a_threshold_drops_only_sums():
    x = COOTensor(ms.Tensor([[0, 0], [0, 1]]), ms.Tensor([0.5, 2.0]), (1, 2))
    total = COOTensor(coo_tensor=x).add(COOTensor(ms.Tensor([[0, 1]]), ms.Tensor([-1.75]), (1, 2)), ms.Tensor(1.0))
    assert (total.indices.asnumpy().tolist(), total.values.asnumpy().tolist()) == ([[0, 0]], [0.5])


def test_a_sparse_input_gets_a_sparse_gradient():
    x = CSRTensor(ints([0, 1, 2]), ints([1, 0]), tensor([1.0, 1.0]), (2, 2))
    dx, dv = ops.GradOperation(get_all=True)(lambda x, v: x.mv(v))(x, tensor([[3.0], [5.0]]))
    assert_close(dx.to_dense(), [[0, 5], [3, 0]])
    assert_close(dv, [[1], [1]])
