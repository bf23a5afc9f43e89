import math

import numpy as np
import pytest

from msops import nn, ops
from tests.helpers import assert_close, randn, tensor

X = randn(2, 3, 4)
EULER = 0.5772156649


@pytest.mark.parametrize(
    "layer, inputs, expected",
    [
        (lambda: nn.MatMul(transpose_x1=True), [X, X[0]], X.swapaxes(1, 2) @ X[0]),
        (lambda: nn.MatMul(True, True), [X[0, 0], X], X @ X[0, 0]),
        (nn.MatInverse, [[[2, 1], [1, 1]]], [[1, -1], [-1, 2]]),
        (nn.MatDet, [[[2, 1], [1, 3]]], 5),
        (lambda: nn.Norm(1, keep_dims=True), [X], np.linalg.norm(X, axis=1, keepdims=True)),
        (nn.ClipByNorm, [[3, 4], [2.5]], [1.5, 2]),
        (lambda: nn.ClipByNorm(1), [[[3, 4], [0, 1]], 2.5], [[1.5, 2], [0, 1]]),
        (lambda: nn.L1Regularizer(0.5), [[1, -3]], 2),
        (lambda: nn.ReduceLogSumExp(1), [[[0, 0], [900, 900]]], [math.log(2), 900 + math.log(2)]),
        (nn.LGamma, [[0, 5]], [math.inf, math.log(24)]),
        (nn.DiGamma, [[1, 2]], [-EULER, 1 - EULER]),
        (nn.IGamma, [[1], [2]], [1 - math.exp(-2)]),
        (nn.LBeta, [[1e6, 2], [1, 3]], [-math.log(1e6), -math.log(12)]),
        (lambda: nn.Range(1, 2, 0.5), [], [1, 1.5]),
        (lambda: nn.LinSpace(1, 2, 3), [], [1, 1.5, 2]),
    ],
)
def test_values(layer, inputs, expected):
    assert_close(layer()(*map(tensor, inputs)), expected)


def test_range_of_ints():
    assert_close(nn.Range(3)(), [0, 1, 2], np.int32)
    with pytest.raises(ValueError, match="not 0"):
        nn.Range(1, 5, 0)


def test_moments():
    mean, variance = nn.Moments((0, 2))(tensor(X))
    assert_close(mean, X.mean((0, 2)))
    assert_close(variance, X.var((0, 2)))
    with pytest.raises(TypeError, match="float tensors"):
        nn.Moments()(tensor([1], np.int32))


def test_clipping_float16_does_not_overflow():
    assert_close(nn.ClipByNorm()(tensor([3000, 4000], np.float16), 5.0), [3, 4])


def test_clipping_zeros_has_a_finite_gradient():
    assert_close(ops.GradOperation()(nn.ClipByNorm())(tensor([0, 0]), tensor([1])), [1, 1])
