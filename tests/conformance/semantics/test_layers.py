"""Defaults and formulas of layers, losses and initializers."""

import math

import mindspore as ms
import numpy as np
import pytest
from common import check, parameter, plain_descent, tensor
from mindspore import Parameter, nn, ops
from mindspore.common.initializer import TruncatedNormal, initializer

BATCH = np.reshape([0, 2, 4, 10], (4, 1, 1, 1))  # mean 4, biased variance 14


def row(*values):
    return np.reshape(values, (1, 1, 1, -1))


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def test_conv2d_defaults_to_same_padding_with_the_odd_column_at_the_end():
    conv = nn.Conv2d(1, 1, (1, 2), weight_init=tensor(row(1, 10)))
    check(conv(tensor(row(1, 2, 3))), row(21, 32, 3))
    assert len(conv.trainable_params()) == 1


def test_same_transposed_convolution_crops_the_odd_column_from_the_end():
    conv = nn.Conv2dTranspose(1, 1, (1, 3), stride=(1, 2), weight_init=tensor(row(1, 10, 100)))
    check(conv(tensor(row(1, 2))), row(1, 10, 102, 20))


def test_same_pooling_ignores_the_padding():
    check(nn.MaxPool2d((1, 2), (1, 2), "same")(tensor(row(-1, -2, -3))), row(-1, -3))
    check(nn.AvgPool2d((1, 3), 1, "same")(tensor(row(3, 6, 9))), row(4.5, 6, 7.5))


def test_a_fresh_cell_is_in_inference_mode_even_inside_a_train_step():
    norm = nn.BatchNorm2d(1)
    output = nn.TrainOneStepCell(norm, plain_descent(norm))(tensor(BATCH))
    assert not norm.training
    check(output, BATCH / np.sqrt(1 + 1e-5))
    check(norm.moving_mean, [0])


def test_batch_norm_momentum_weights_the_old_value_and_the_moving_variance_is_biased():
    norm = nn.BatchNorm2d(1).set_train()
    check(norm(tensor(BATCH)), (BATCH - 4) / np.sqrt(14 + 1e-5))
    check(norm.moving_mean, [0.1 * 4])
    check(norm.moving_variance, [0.9 + 0.1 * 14])


def test_the_batch_norm_primitives_momentum_weights_the_new_value():
    mean, variance = parameter([0], "mean"), parameter([1], "variance")
    norm = ops.BatchNorm(is_training=True, momentum=0.25)
    norm(tensor(BATCH), parameter([1], "gamma"), parameter([0], "beta"), mean, variance)
    check(mean, [0.25 * 4])
    check(variance, [0.75 + 0.25 * 14])


def test_layer_norm_epsilon_is_1e_7():
    check(nn.LayerNorm((2,))(tensor([[0, 1e-3]])), np.array([[-5e-4, 5e-4]]) / np.sqrt(25e-8 + 1e-7))


def test_gelu_is_the_tanh_approximation():
    x = np.array([-2.5, 1])
    check(nn.GELU()(tensor(x)), x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))))


def test_leaky_relu_slope_defaults_to_a_fifth():
    check(nn.LeakyReLU()(tensor([-2, 1])), [-0.4, 1])


def test_resize_bilinear_has_no_half_pixel_offset():
    check(ops.ResizeBilinear((1, 4))(tensor(row(0, 4))), row(0, 2, 4, 4))
    check(ops.ResizeBilinear((1, 4), align_corners=True)(tensor(row(0, 3))), row(0, 1, 2, 3))


def test_the_dropout_argument_is_the_probability_of_keeping_and_each_call_draws_again():
    dropout, ones = nn.Dropout(0.8).set_train(), tensor(np.ones(4000))
    first, second = dropout(ones).asnumpy(), dropout(ones).asnumpy()
    assert set(first) == {0, 1.25}
    assert np.mean(first > 0) == pytest.approx(0.8, abs=0.05)
    assert (first != second).any()


GATES = np.array([0.1, 0.2, 0.3, 0.4])


def lstm_state(gates):
    """(h, c) after one step from c = 1, given the input, forget, candidate and output pre-activations."""
    c = sigmoid(gates[1]) + sigmoid(gates[0]) * np.tanh(gates[2])
    return sigmoid(gates[3]) * np.tanh(c), c


def test_lstm_gates_are_ordered_input_forget_candidate_output():
    lstm = nn.LSTM(1, 1)
    weights = lstm.parameters_dict()
    assert list(weights) == ["weight_ih_l0", "weight_hh_l0", "bias_ih_l0", "bias_hh_l0"]
    for name, weight in weights.items():
        weight.set_data(tensor(GATES.reshape(weight.shape) * (name == "weight_ih_l0")))
    _, state = lstm(tensor([[[1]]]), (tensor([[[0]]]), tensor([[[1]]])))
    for actual, expected in zip(state, lstm_state(GATES)):
        check(actual, [[[expected]]])


def test_default_weights_are_normal_with_sigma_a_hundredth_whatever_the_fan():
    dense = nn.Dense(300, 200)
    for weight in (dense.weight, nn.Conv2d(40, 50, 3).weight, nn.Embedding(300, 200).embedding_table):
        assert weight.init_data().asnumpy().std() == pytest.approx(0.01, rel=0.05)
    assert dense.weight.shape == (200, 300)
    check(dense.bias.init_data(), np.zeros(200))


def sample(init):
    """40,000 values for a weight with fan-in 200 and fan-out 800."""
    return Parameter(initializer(init, (200, 50, 2, 2), ms.float32), name="w").init_data().asnumpy()


def test_uniform_initializers_have_their_bounds():
    bounds = {"uniform": 0.07, "xavier_uniform": math.sqrt(6 / 1000), "he_uniform": math.sqrt(6 / 200)}
    assert {name: np.abs(sample(name)).max() for name in bounds} == pytest.approx(bounds, rel=0.01)


def test_truncated_normal_cuts_at_two_whatever_sigma_is():
    assert sample(TruncatedNormal(0.02)).std() == pytest.approx(0.02, rel=0.03)
    assert np.abs(sample(TruncatedNormal(3.0))).max() == pytest.approx(2, rel=0.01)


def test_set_seed_seeds_numpy_and_repeats_a_sequence_of_distinct_weights():
    ms.set_seed(5)
    assert np.random.rand() == np.random.RandomState(5).rand()
    runs = []
    for _ in range(2):
        ms.set_seed(1)
        runs.append([nn.Dense(2, 2).weight.init_data().asnumpy().tolist() for _ in range(2)])
    assert runs[0] == runs[1]
    assert runs[0][0] != runs[0][1]


def test_mse_and_l1_average_by_default_and_smooth_l1_does_not():
    a, b = tensor([[1, 3], [0, 0]]), tensor([[0, 0], [0, 0.5]])
    check(nn.MSELoss()(a, b), 10.25 / 4)
    check(nn.L1Loss()(a, b), 4.5 / 4)
    check(nn.SmoothL1Loss(2.0)(a, b), [[0.25, 2], [0, 0.0625]])


def test_softmax_cross_entropy_does_not_reduce_by_default():
    logits, labels = tensor([[1, 3], [0, 0]]), tensor([0, 1], np.int32)
    losses = [math.log(1 + math.exp(2)), math.log(2)]
    check(nn.SoftmaxCrossEntropyWithLogits(sparse=True)(logits, labels), losses)
    check(nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")(logits, labels), np.mean(losses))
