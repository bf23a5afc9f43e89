"""Functions that only pass their arguments on: each against NumPy, with arguments that are not the defaults."""

import numpy as np
import pytest
from scipy import special
from scipy.spatial import distance

import msops as ms
from msops import ops
from tests.helpers import assert_close, randn, tensor, weight

X = randn(3, 4)
LOG_P = special.log_softmax(X[0])


def ints(values):
    return tensor(values, np.int32)


def divided_by_neighbours(x):
    squares = np.pad(x**2, [(0, 0), (1, 1)])
    return x / (2 + 0.5 * (squares[:, :-2] + squares[:, 1:-1] + squares[:, 2:])) ** 0.75


CASES = {
    "hardshrink": (lambda x: ops.hardshrink(x, 0.8), X * (abs(X) > 0.8)),
    "softmax": (lambda x: ops.softmax(x, 0), special.softmax(X, 0)),
    "median": (lambda x: ops.median(x, False, 0, True)[0], np.median(X, 0, keepdims=True)),
    "cummax": (lambda x: ops.cummax(x, 1)[0], np.maximum.accumulate(X, 1)),
    "cummin": (lambda x: ops.cummin(x, 1)[0], np.minimum.accumulate(X, 1)),
    "std": (lambda x: ops.std(x, 1, False, True)[0], X.std(1, keepdims=True)),
    "renorm": (lambda x: ops.renorm(x, 1, 0, 0.5), X * 0.5 / abs(X).sum(1, keepdims=True)),
    "cdist": (lambda x: ops.cdist(x, x[:2], 1.0), distance.cdist(X, X[:2], "cityblock")),
    "pdist": (lambda x: ops.pdist(x, 1.0), distance.pdist(X, "cityblock")),
    "mirror_pad": (
        lambda x: ops.mirror_pad(x, ints([[1, 0], [0, 2]]), "SYMMETRIC"),
        np.pad(X, [(1, 0), (0, 2)], "symmetric"),
    ),
    "lrn": (lambda x: ops.lrn(x.reshape(3, 4, 1, 1), 1, 2.0, 0.5, 0.75)[..., 0, 0], divided_by_neighbours(X)),
    "index_add": (lambda x: ops.index_add(weight(X), ints([1]), x[:, :1], 1), X + X[:, :1] * [0, 1, 0, 0]),
    "scatter_nd_mul": (lambda x: ops.scatter_nd_mul(weight(X), ints([[0]]), x[1:2]), [X[0] * X[1], *X[1:]]),
    "resize": (lambda x: x.resize(2, 7), np.append(X, [0, 0]).reshape(2, 7)),
    "expand_as": (lambda x: x[0].expand_as(x), [X[0]] * 3),
    "csr_mv": (lambda x: ops.csr_mv(ops.dense_to_sparse_csr(x), x.T[:, :1]), X @ X.T[:, :1]),
    "csr_to_coo": (lambda x: ops.csr_to_coo(ops.relu(x).to_csr()).to_dense(), X.clip(0)),
    "einsum over dots": (lambda x: ops.Einsum("...j->j")((x,)), X.sum(0)),
    "unique of a scalar": (lambda x: ops.unique(x[0, 0])[0], X[0, :1]),
    "one row of shares": (lambda x: ops.cross_entropy(x[0], tensor([0.25] * 4)), -LOG_P.mean()),
    "one smoothed row": (
        lambda x: ops.cross_entropy(x[0], ints(1), label_smoothing=0.2),
        -0.8 * LOG_P[1] - 0.2 * LOG_P.mean(),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_function_agrees_with_numpy(name):
    function, expected = CASES[name]
    assert_close(function(tensor(X)), expected, atol=1e-5)


@pytest.mark.parametrize("align_corners", [False, True])
@pytest.mark.parametrize("shape", [(2, 1, 3, 4), (2, 1, 2, 3, 4)])
def test_an_affine_grid_that_negates_x_mirrors_the_image(shape, align_corners):
    rank, images = len(shape) - 2, randn(*shape)
    theta = np.stack([np.eye(rank, rank + 1)] * 2)
    theta[1, 0, 0] = -1
    grid = ops.affine_grid(tensor(theta), shape, align_corners)
    mirrored = ops.grid_sample(tensor(images), grid, align_corners=align_corners)
    assert_close(mirrored, [images[0], images[1, ..., ::-1]], atol=1e-5)


def test_an_affine_grid_is_shifted_by_the_last_column():
    grid = ops.affine_grid(tensor([[[1, 0, 10], [0, 1, 20]]]), (1, 1, 1, 2))
    assert_close(grid, [[[[9.5, 20], [10.5, 20]]]])


def test_grad_takes_the_sens_of_1_6():
    x, y, sens = tensor([2]), tensor([3]), tensor([10])
    assert_close(ops.grad(ops.mul, 1, True)(x, y, sens), [20])
    assert_close(ops.grad(ops.mul, sens_param=True)(x, y, sens), [30])
    with pytest.raises(IndexError, match="grad_position"):
        ops.grad(ops.mul, 2)(x, y)


def test_linearize_gives_the_output_and_products_with_the_jacobian():
    output, product = ops.linearize(lambda x, y: x * x * y, (tensor([2]), tensor([3])))
    assert_close(output, [12])
    assert_close(product((tensor([1]), tensor([10]))), [12 + 40])


def test_a_custom_function_takes_its_declared_shape():
    def flattening(shape):
        return ops.Custom(np.ravel, shape, ms.float16, "pyfunc")

    assert_close(flattening(lambda shape: shape[::-1])(tensor([[1, 2]])), [[1], [2]], np.float16)
    with pytest.raises(ValueError, match="declared"):
        flattening((3,))(tensor([[1, 2]]))


def test_shape_helpers_of_gradient_rules():
    assert ops.functional.reduced_shape((2, 3, 4), (0, -1)) == (1, 3, 1)
    assert ops.functional.broadcast_gradient_args((2, 1, 4), (3, 4)) == ((1,), (0,))
    assert ops.functional.tuple_setitem((1, 2), 0, 5) == (5, 2)


def test_messages_name_the_likely_slip():
    with pytest.raises(TypeError, match="last argument must be the gradient"):
        ops.GradOperation(sens_param=True)(lambda x: x)(tensor([1]))
    with pytest.raises(TypeError, match="wrap it in Tensor"):
        ops.shape(X)
