import numpy as np
import pytest
from scipy import special

from msops import nn, ops
from tests.helpers import assert_close, randn, tensor

X = np.array([[-4, -0.25, 0, 0.75, 7]])
FORMULAS = {
    "relu6": X.clip(0, 6),
    "leakyrelu": np.where(X > 0, X, 0.2 * X),
    "prelu": np.where(X > 0, X, 0.25 * X),
    "elu": np.where(X > 0, X, np.expm1(X)),
    "fast_gelu": X * special.expit(1.702 * X),
    "logsigmoid": special.log_expit(X),
    "silu": X * special.expit(X),
    "tanhshrink": X - np.tanh(X),
    "hardtanh": X.clip(-1, 1),
    "hshrink": X * (abs(X) > 0.5),
    "softmin": special.softmax(-X, 1),
    "logsoftmax": special.log_softmax(X, 1),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_by_name(name):
    assert_close(nn.get_activation(name)(tensor(X)), FORMULAS[name])


def test_with_arguments():
    x = tensor(X)
    assert_close(nn.GELU(approximate=False)(x), X * special.ndtr(X))
    assert_close(nn.Threshold(0, 9)(x), np.where(X > 0, X, 9))
    assert_close(nn.RReLU(0.5, 0.5)(x), np.where(X > 0, X, X / 2))
    assert_close(ops.celu(x, 2.0), np.where(X > 0, X, 2 * np.expm1(X / 2)))
    assert_close(ops.soft_shrink(x, 1.0), [[-3, 0, 0, 0, 6]])
    assert nn.Softmax(1).softmax.axis == (1,)


def test_prelu_clears_a_negative_slope_in_training():
    prelu = nn.PReLU(2, [-1.0, 0.5]).set_train()
    assert_close(prelu(tensor([[-2, -2]])), [[0, -1]])
    assert_close(prelu.w, [0, 0.5])
    assert prelu.w.name == "a"


def test_blocks_cover_a_large_array_in_any_memory_order():
    x = randn(300, 301).T * 40
    assert_close(ops.Softplus()(tensor(x)), np.logaddexp(x.astype(float), 0), atol=1e-37)
    assert_close(ops.SigmoidGrad()(tensor(x), tensor(np.ones(x.shape))), x * (1 - x))


def test_whole_channels_are_dropped_only_in_training():
    dropout, x = nn.Dropout2d(0.75), tensor(np.ones((40, 50, 2, 2)))
    assert_close(dropout.set_train(False)(x), x.asnumpy())
    sums = dropout.set_train()(x).asnumpy().sum((2, 3))
    assert set(sums.flat) == {0, 16} and np.mean(sums == 0) == pytest.approx(0.75, abs=0.03)


def test_bidense():
    dense, x, y = nn.BiDense(2, 3, 4), randn(5, 6, 2), randn(5, 6, 3)
    expected = np.einsum("abi,kij,abj->abk", x, dense.weight.asnumpy(), y) + dense.bias.asnumpy()
    assert_close(dense(tensor(x), tensor(y)), expected)


@pytest.mark.parametrize(
    ("misuse", "error"),
    [
        (lambda: nn.get_activation("rule"), KeyError),
        (lambda: nn.PReLU(2, [0.1]), ValueError),
        (lambda: nn.PReLU(1, 1), TypeError),
        (lambda: nn.PReLU(2)(tensor(X)), ValueError),
        (lambda: nn.ELU(0.5), ValueError),
        (lambda: nn.Hardtanh(1, 0), ValueError),
        (lambda: ops.DropoutDoMask()(tensor(X), tensor([1], np.int32), 0.5), TypeError),
        (lambda: ops.DropoutDoMask()(tensor(X), tensor([1], np.uint8), 1.5), ValueError),
    ],
)
def test_misuse(misuse, error):
    with pytest.raises(error):
        misuse()
