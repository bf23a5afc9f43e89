"""Update rules over three steps, each against the same rule written in NumPy."""

import math
import sys

import numpy as np
import pytest
from common import check, parameter, tensor
from mindspore import nn, ops

START = np.array([1.0, -2.0])
GRADIENTS = np.array([[0.5, -1.0], [0.25, 2.0], [-1.0, 0.5]])


class Update(nn.Cell):
    def __init__(self, optimizer):
        super().__init__(auto_prefix=False)
        self.optimizer = optimizer

    def construct(self, *gradients):
        return self.optimizer(gradients)


def weights(*names):
    return [parameter(START, name) for name in names or ["w"]]


def train(optimizer):
    update = Update(optimizer)
    for g in GRADIENTS:
        update(*[tensor(g) for _ in optimizer.parameters])
    return optimizer.parameters


def descent(rates=(0.1, 0.1, 0.1), decay=0.0, scale=1.0):
    w = START
    for rate, g in zip(rates, GRADIENTS):
        w = w - rate * (g / scale + decay * w)
    return w


def adam(eps, nesterov=False, decay=0.0):
    w, m, v = START, 0, 0
    for t, g in enumerate(GRADIENTS, 1):
        g = g + decay * w
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        direction = 0.9 * m + 0.1 * g if nesterov else m
        w = w - 0.1 * np.sqrt(1 - 0.999**t) / (1 - 0.9**t) * direction / (np.sqrt(v) + eps)
    return w


def test_momentum_accumulates_gradients_and_applies_the_current_rate_to_the_sum():
    rates = [0.1, 0.01, 0.5]
    w, velocity = START, 0
    for rate, g in zip(rates, GRADIENTS):
        velocity = 0.9 * velocity + g
        w = w - rate * velocity
    check(train(nn.Momentum(weights(), rates, 0.9))[0], w)


def test_sgd_does_not_dampen_the_first_step_and_decays_even_gamma():
    w, velocity = START, None
    for g in GRADIENTS:
        g = g + 0.1 * w
        velocity = g if velocity is None else 0.9 * velocity + 0.5 * g
        w = w - 0.1 * velocity
    check(train(nn.SGD(weights("gamma"), momentum=0.9, dampening=0.5, weight_decay=0.1))[0], w)


def test_adam_adds_epsilon_before_the_bias_correction():
    check(train(nn.Adam(weights(), 0.1, eps=0.1))[0], adam(eps=0.1))


def test_adam_weight_decay_is_decoupled_and_has_no_bias_correction():
    w, m, v = START, 0, 0
    for g in GRADIENTS:
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        w = w - 0.1 * (m / (np.sqrt(v) + 1e-6) + 0.1 * w)
    check(train(nn.AdamWeightDecay(weights(), 0.1, weight_decay=0.1))[0], w)


def test_rmsprop_puts_epsilon_under_the_root_and_the_rate_inside_the_momentum():
    rates = [0.1, 0.01, 0.5]
    w, square, velocity = START, 1, 0
    for rate, g in zip(rates, GRADIENTS):
        square = 0.9 * square + 0.1 * g * g
        velocity = 0.5 * velocity + rate * g / np.sqrt(square + 0.1)
        w = w - velocity
    check(train(nn.RMSProp(weights(), rates, momentum=0.5, epsilon=0.1))[0], w)


def test_adagrad_starts_its_accumulator_at_a_tenth():
    w, total = START, 0.1
    for g in GRADIENTS:
        total = total + g * g
        w = w - 0.1 * g / np.sqrt(total)
    check(train(nn.Adagrad(weights(), learning_rate=0.1))[0], w)


def test_ftrl_recomputes_the_weight_from_its_linear_term_and_doubles_l2():
    start = np.array([-1.0, -2.0])  # the CPU kernel of 1.10 gets the sign of l1 wrong for positive weights
    w, total, linear = start, 0.1, 0
    for g in GRADIENTS:
        linear = linear + g - (np.sqrt(total + g * g) - np.sqrt(total)) / 0.1 * w
        total = total + g * g
        w = (np.clip(linear, -0.1, 0.1) - linear) / (np.sqrt(total) / 0.1 + 2 * 0.2)
    check(train(nn.FTRL([parameter(start)], learning_rate=0.1, l1=0.1, l2=0.2))[0], w)


@pytest.mark.release("1.5.2")
def test_lamb_scales_by_a_trust_ratio_that_has_epsilon_under_the_root(pynative_mode, monkeypatch):
    if "msops" not in sys.modules:  # the release has no CPU kernel for these two
        monkeypatch.setattr(ops.operations, "Rsqrt", lambda: lambda x: x**-0.5)
        monkeypatch.setattr(ops.composite, "clip_by_value", lambda x, low, high: min(max(x, low), high))
    w, m, v = START, 0, 0
    for t, g in enumerate(GRADIENTS, 1):
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        m_hat, v_hat = m / (1 - 0.9**t), v / (1 - 0.999**t)
        trust = np.linalg.norm(w) / np.linalg.norm(m_hat / np.sqrt(v_hat + 0.1) + 0.1 * w)
        w = w - 0.1 * min(trust, 10) * (m_hat / (np.sqrt(v_hat) + 0.1) + 0.1 * w)
    check(train(nn.Lamb(weights(), 0.1, eps=0.1, weight_decay=0.1))[0], w)


class Lookup(nn.Cell):
    def __init__(self):
        super().__init__()
        self.table = parameter([[1], [2], [3]])
        self.lookup = ops.EmbeddingLookup()

    def construct(self, index):
        return self.lookup(self.table, index, 0)


def first_row_after_it_was_used_once(optimizer_class):
    net = Lookup()
    optimizer = optimizer_class(net.trainable_params(), learning_rate=0.1)
    optimizer.target = "CPU"
    step = nn.TrainOneStepCell(net, optimizer)
    step(tensor([0, 0], np.int32))
    step(tensor([1, 1], np.int32))
    return net.table[0]


def test_lazy_adam_leaves_rows_outside_a_sparse_gradient_alone_and_adam_does_not():
    coasting = 0.1 * (0.09 / (1 - 0.9**2)) / math.sqrt(0.000999 / (1 - 0.999**2))
    check(first_row_after_it_was_used_once(nn.LazyAdam), [0.9])
    check(first_row_after_it_was_used_once(nn.Adam), [0.9 - coasting])


def test_weight_decay_skips_names_containing_beta_or_gamma_but_not_biases():
    bias, gamma, beta = train(nn.Momentum(weights("bias", "norm.gamma", "my_beta_2"), 0.1, 0.0, weight_decay=0.5))
    check(bias, descent(decay=0.5))
    check(gamma, descent())
    check(beta, descent())


def test_loss_scale_divides_the_gradient_but_not_the_weight_decay():
    optimizer = nn.Momentum(weights(), 0.1, 0.0, weight_decay=0.5, loss_scale=4.0)
    check(train(optimizer)[0], descent(decay=0.5, scale=4))


def test_groups_inherit_missing_settings_and_switch_off_the_name_filter():
    a, gamma = weights("a", "gamma")
    train(nn.Momentum([{"params": [a], "lr": 0.01}, {"params": [gamma]}], 0.1, 0.0, weight_decay=0.5))
    check(a, descent([0.01] * 3, decay=0.5))
    check(gamma, descent(decay=0.5))


def test_a_rate_tensor_is_indexed_by_a_global_step_that_counts_updates():
    optimizer = nn.Momentum(weights(), tensor([0.1, 0.01, 0.001]), 0.0)
    check(train(optimizer)[0], descent([0.1, 0.01, 0.001]))
    check(optimizer.global_step, [3], np.int32)


def test_a_fixed_rate_is_a_parameter_that_can_be_changed_between_steps():
    optimizer = nn.Momentum(weights(), 0.1, 0.0)
    update = Update(optimizer)
    update(tensor(GRADIENTS[0]))
    optimizer.learning_rate.set_data(tensor(0.5))
    update(tensor(GRADIENTS[1]))
    check(optimizer.parameters[0], descent([0.1, 0.5]))
