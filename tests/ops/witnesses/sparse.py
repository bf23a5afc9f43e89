"""Sparse tensors, as the dense ones that they stand for."""

import numpy as np
from scipy.sparse import csr_matrix

from . import judge, witness


def dense(indices, values, shape):
    out = np.zeros(shape)
    out[tuple(indices.T)] = values
    return out


def matrix(indptr, indices, values, shape):
    return csr_matrix((values.astype(float), indices, indptr), shape).toarray()


def matrices(shape, batches, rows, columns, values):
    runs = zip(rows.reshape(len(batches) - 1, -1), batches, batches[1:])
    return np.reshape([matrix(indptr, columns[a:b], values[a:b], tuple(shape[-2:])) for indptr, a, b in runs], shape)


def turned(x, flag):
    return x.swapaxes(-1, -2) if flag else x


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, 4e-3, 2e-2)  # it may be float16


@witness("CSR2COO")
def rows(indptr, _nnz=None):
    return np.array([row for row in range(len(indptr) - 1) for _ in range(indptr[row], indptr[row + 1])])


witness("COO2CSR")(lambda rows, height: np.array([(rows < row).sum() for row in range(height + 1)]))
witness("CSRGather")(lambda indptr, indices, x, _: x[rows(indptr), indices])
witness("CSRMul")(lambda indptr, indices, values, _, x: values * x[rows(indptr), indices])
witness("CSRDiv")(lambda indptr, indices, values, _, x: values / x[rows(indptr), indices])
witness("CSRMM", "CSRMV")(lambda *inputs: matrix(*inputs[:4]) @ inputs[4])
witness("CSRReduceSum")(lambda *inputs: matrix(*inputs[:4]).sum(inputs[4], keepdims=True))


@witness("SparseMatrixMatMul")
def times_dense(*inputs, transpose_x1, adjoint_x2, transpose_output):
    return turned(turned(matrices(*inputs[:5]), transpose_x1) @ turned(inputs[5], adjoint_x2), transpose_output)


@judge("SparseMatrixSparseMatMul")
def times_sparse(output, *inputs, transpose_a, adjoint_b):
    assert_close(
        matrices(*output), turned(matrices(*inputs[:5]), transpose_a) @ turned(matrices(*inputs[5:]), adjoint_b)
    )


@judge("SparseMatrixAdd")
def weighted_sum(output, *inputs):
    assert_close(matrices(*output), inputs[10] * matrices(*inputs[:5]) + inputs[11] * matrices(*inputs[5:10]))


@witness("SparseSoftmax")
def softmax(indices, values, _):
    return np.array([1 / np.exp(values[indices[:, 0] == row] - x).sum() for (row, _), x in zip(indices, values)])


@judge("SparseSlice")
def sliced(output, indices, values, shape, start, size):
    np.testing.assert_array_equal(dense(*output), dense(indices, values, shape)[tuple(map(slice, start, start + size))])


@witness("SparseSliceGrad")
def sliced_gradient(dy, indices, start, y_indices):
    return dense(y_indices + start, dy, (3, 3))[tuple(indices.T)]


@judge("SparseSplit")
def split(output, axis, *x, num_split):
    for n, piece in enumerate(np.array_split(dense(*x), num_split, int(axis))):
        np.testing.assert_array_equal(dense(*output[n::num_split]), piece)


@witness("SparseSegmentSumWithNumSegments")
def segment_sums(x, indices, ids, count):
    return np.array([x[indices[ids == segment]].sum(0) for segment in range(count)])


witness("SparseSegmentSumGrad")(lambda dy, indices, ids, count: segment_sums(dy, ids, indices, count))
