"""Literal values were printed by the real release that the test chooses, or else by 1.10.0."""

import numpy as np
import pytest

from msops import nn, ops
from msops.core.settings import context, target
from msops.core.tensor import tensors_in
from tests.helpers import assert_close, tensor
from tests.ops.witnesses.sequences import dynamic_rnn, lstm, lstm_scan


def wave(*shape, k=0):
    return tensor(np.sin(1.7 * np.arange(np.prod(shape)) + k).reshape(shape))


def filled(cell):
    for k, parameter in enumerate(cell.trainable_params()):
        parameter.set_data(ops.cast(wave(*parameter.shape, k=k), parameter.dtype))
    return cell


def names(cell):
    return [parameter.name for parameter in cell.trainable_params()]


def assert_starts(results, *expected):
    for result, start in zip(tensors_in(results), expected, strict=True):
        np.testing.assert_allclose(result.asnumpy().ravel()[: len(start)], start, atol=2e-5)


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        (nn.LSTM, [[0.05444, 0.22066, -0.00677], [0.05531, -0.36792, -0.41956], [0.26491, -0.74288, -0.72704]]),
        (nn.GRU, [[0.34116, 0.61448, 0.29564, 0.66571], [0.14301, -0.30574, -0.43145, -0.47323, 0.20659]]),
        (nn.RNN, [[0.73709, -0.88592, -0.07383, -0.68714], [0.4275, 0.16698, 0.59349, 0.23695, 0.22971]]),
    ],
)
def test_padded_sequences_through_two_layers_both_ways(layers, expected, both_modes):
    results = filled(layers(2, 1, 2, bidirectional=True))(wave(3, 2, 2), None, tensor([3, 2], np.int32))
    assert_starts(results, *expected)
    assert not results[0].asnumpy()[2, 1].any()


def test_single_steps():
    x, (h, c) = wave(2, 2), wave(2, 2, 1, k=1)
    assert_starts(filled(nn.RNNCell(2, 1))(x, h), [0.99173, 0.45576])
    assert_starts(filled(nn.GRUCell(2, 1))(x, h), [-0.39989, -0.40458])
    assert_starts(filled(nn.LSTMCell(2, 1))(x, (h, c)), [-0.41093, -0.5332], [-0.65145, -0.6669])


def test_batch_first_without_biases():
    rnn, x = nn.RNN(2, 3, has_bias=False, batch_first=True, nonlinearity="relu"), wave(4, 1, 2)
    assert names(rnn) == ["weight_ih_l0", "weight_hh_l0"]
    assert_close(rnn(x)[0], np.maximum(x.asnumpy() @ rnn.w_ih_list[0].asnumpy().T, 0))


def test_dropout_acts_between_layers_and_only_in_training():
    gru, x = nn.GRU(2, 3, 2, has_bias=False, dropout=1.0), wave(3, 2, 2)
    assert gru.set_train(False)(x)[0].asnumpy().all()
    y, h = gru.set_train()(x)
    assert not y.asnumpy().any() and h.asnumpy()[0].all()


def test_the_flat_weight_of_the_cpu():
    target.choose_release("1.5")
    layer, state = filled(nn.LSTM(2, 1, bidirectional=True)), wave(2, 2, 1, k=1)
    assert names(layer) == ["weight"] and layer.weight.shape == (40, 1, 1)
    expected = [0.27, 0.25816, -0.0893, 0.06233], [0.27054, -0.1523, 0.25816], [0.50449, -0.18633, 0.34257]
    assert_starts(layer(wave(3, 2, 2), (state, state)), *expected)


def test_the_flat_weight_of_the_gpu_has_two_biases():
    context.set_context(device_target="GPU")
    x, state, w = wave(3, 2, 2), wave(2, 2, 1), wave(40, 1, 1)
    _, _, w_ih, w_hh, _, b_ih, b_hh = np.split(w.asnumpy().ravel(), [8, 12, 20, 24, 32, 36])
    start = state.asnumpy()[1]
    h, _, _ = lstm_scan(x.asnumpy()[::-1] @ w_ih.reshape(4, 2).T + b_ih + b_hh, start, start, w_hh[:, None])
    assert_close(ops.LSTM(2, 1, 1, True, True, 0.0)(x, state, state, w)[0][..., 1:], h[::-1])


def test_the_weights_of_ascend():
    target.choose_release("1.3")
    context.set_context(device_target="Ascend")
    assert names(nn.LSTM(2, 1, 1, False, bidirectional=True)) == ["weight_fw0", "weight_bw0", "bias_fw0", "bias_bw0"]
    layer, x, state = filled(nn.LSTM(2, 3)), wave(3, 2, 2), wave(1, 2, 3)
    x_, w, b, start = (value.asnumpy().astype(float) for value in (x, *layer.trainable_params(), state))
    assert_close(layer(x, (state, state))[0], dynamic_rnn(x_, w, b, None, start, start, 0)[0])


def test_a_weight_and_a_state_for_each_layer():
    x, state = wave(3, 2, 2), wave(1, 2, 2)
    with pytest.raises(TypeError, match="--release 0.7"):
        nn.LSTM(2, 2, 2)(x, ((state, state), (state, state)))
    target.choose_release("0.7")
    layers = nn.LSTM(2, 2, 2)
    assert names(layers) == ["weight0", "weight1"]
    expected = [x.asnumpy()]
    for w in layers.weight:
        expected = lstm(expected[0], state.asnumpy(), state.asnumpy(), w.asnumpy(), 2, 2, 1, True, False, 0)
    for result, value in zip(tensors_in(layers(x, ((state, state), (state, state)))), expected, strict=True):
        assert_close(result, value)


def test_the_old_lstm_cell_is_a_layer():
    inputs = wave(3, 3, 2), wave(1, 3, 1), wave(1, 3, 1), wave(16, 1, 1)
    with pytest.raises(ValueError, match="--release 1.5"):
        nn.LSTMCell(2, 1)(*inputs)
    cell = nn.LSTMCell(2, 1, batch_first=True)
    x, *others = (value.asnumpy() for value in inputs)
    assert names(cell) == []
    assert_close(cell(*inputs)[0], lstm(x.swapaxes(0, 1), *others, 2, 1, 1, True, False, 0)[0].swapaxes(0, 1))


def test_ascend_operators_give_their_own_dtypes():
    x, w, state = (
        ops.cast(value, tensor([], np.float16).dtype) for value in (wave(2, 1, 1), wave(2, 4), wave(1, 1, 1))
    )
    y, h, c, *_ = ops.DynamicRNN()(x, w, wave(4), None, state, state)
    assert [value.asnumpy().dtype for value in (y, h, c)] == [np.float32, np.float16, np.float32]


@pytest.mark.parametrize(
    ("misuse", "error", "cause"),
    [
        (lambda: nn.GRU(2, 1)(wave(3, 2, 5)), ValueError, "'x' must have shape"),
        (lambda: nn.GRU(2, 1)(wave(3, 2, 2), wave(2, 2, 1)), ValueError, "'h' must have shape"),
        (lambda: nn.GRU(2, 1)(wave(3, 2, 2), None, wave(2)), TypeError, "seq_length"),
        (lambda: nn.LSTM(2, 1)(wave(3, 2, 2), wave(1, 2, 1)), TypeError, "pair"),
        (lambda: nn.RNN(2, 1, nonlinearity="elu"), ValueError, "nonlinearity"),
        (lambda: ops.DynamicRNN(use_peephole=True), ValueError, "use_peephole"),
        (lambda: ops.LSTM(2, 1, 1, True, False, 0.0)(wave(3, 2, 2), *[wave(1, 2, 1)] * 3), ValueError, "16 or 20"),
    ],
)
def test_misuse(misuse, error, cause):
    with pytest.raises(error, match=cause):
        misuse()
