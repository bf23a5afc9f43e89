import numpy as np
import pytest
from scipy.special import expit

from msops import context, float16, ops
from tests.helpers import assert_close, randn, tensor, weight


def test_basic_lstm_cell_takes_the_four_dimensional_weights_of_early_releases():
    x, h, c, w, b = randn(2, 1), randn(2, 3), randn(2, 3, seed=1), randn(12, 4), randn(12)
    i, j, f, o = np.split(np.hstack([x, h]) @ w.T + b, 4, axis=1)
    expected = c * expit(f + 1) + expit(i) * np.tanh(j)
    state, output, *_ = ops.BasicLSTMCell()(*map(tensor, [x, h, c, w[..., None, None], b[:, None, None, None]]))
    assert_close(state, expected)
    assert_close(output, expit(o) * np.tanh(expected))


def test_sgd_updates_a_half_precision_weight_from_a_single_precision_gradient():
    w, velocity, fresh = (weight([value], dtype=np.float16) for value in (1, 0, 1))
    ops.SGD()(w, tensor([2]), tensor(0.25), velocity, tensor(0.5), fresh)
    assert_close(w, [0.5], np.float16)
    assert_close(velocity, [2], np.float16)


@pytest.mark.parametrize("device, limit", [("Ascend", 65504), ("GPU", np.inf)])
def test_float16_saturates_on_ascend_and_still_raises_the_flag(device, limit):
    context.set_context(device_target=device)
    status = ops.NPUAllocFloatStatus()()
    x = tensor([6e4, -6e4, 1], np.float16)
    for values, expected, raised in (x, [limit, -limit, 2], 1), (x[2:], [2], 0):
        ops.NPUClearFloatStatus()(status)
        assert_close(values + values, expected, np.float16)
        ops.NPUGetFloatStatus()(status)
        assert_close(status, [raised] * 8)
    assert_close(ops.cast(tensor([-1e9, np.inf]), float16), [-limit, np.inf], np.float16)
    assert_close(ops.cast(tensor(1e9), float16), limit, np.float16)


def test_of_the_states_only_the_last_passes_a_gradient():
    x, w, b, h = (tensor(randn(*shape)) for shape in [(3, 1, 2), (4, 8), (8,), (1, 1, 2)])

    def gradient(pick):
        return ops.GradOperation()(lambda x: pick(ops.DynamicRNN()(x, w, b, None, h, h)))(x).asnumpy()

    np.testing.assert_allclose(gradient(lambda results: results[1]), gradient(lambda results: results[0][-1]))
