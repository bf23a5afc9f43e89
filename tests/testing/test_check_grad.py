import numpy as np
import pytest

import msops
from msops import Tensor, nn, ops
from msops.testing import check_grad
from tests.helpers import randn, tensor, weight


class Net(nn.Cell):
    """It has all that gets in the way: float32 constants, a cast, state, randomness and kinks."""

    def __init__(self):
        super().__init__()
        self.dense, self.dropout = nn.Dense(3, 4, Tensor(randn(4, 3))), nn.Dropout(0.8)
        self.offset = tensor([1, 2, 3, 4])
        self.calls = msops.Parameter(tensor(1), "calls", requires_grad=False)

    def construct(self, x):
        self.calls = self.calls + 1
        hidden = ops.Cast()(self.dropout(self.dense(x)), msops.float32)
        return ops.Tanh()(ops.ReLU()(hidden) + self.offset * 0.1) * self.calls


def with_rule(forward, rule):
    class Custom(nn.Cell):
        def construct(self, x):
            return forward(x)

        def bprop(self, x, out, dout):
            return (rule(x) * dout,)

    return Custom()


@pytest.mark.parametrize("precision", [msops.float32, msops.float16])
def test_a_float32_net_passes_and_is_left_as_it_was(both_modes, precision):
    net = Net().set_train().to_float(precision)
    before = {p.name: p.asnumpy().copy() for p in net.get_parameters()}
    msops.set_seed(5)
    check_grad(net, Tensor(randn(2, 3)))
    assert msops.get_seed() == 5
    assert np.random.random() == np.random.RandomState(5).random()
    for parameter in net.get_parameters():
        np.testing.assert_array_equal(parameter.asnumpy(), before[parameter.name], strict=True)


def test_a_failure_names_the_input_the_element_and_both_values():
    square = with_rule(lambda x: x * x, lambda x: 2 * x + (x > 2.5))
    with pytest.raises(AssertionError, match=r"^d out\[1, 0\] / d x\[1, 0\] is 7, but differences give 6$"):
        check_grad(square, np.array([[1, 2], [3, 0]], np.float32))


def test_one_wrong_element_among_many_is_found():
    x = np.zeros(5000)
    x[3210] = 1
    with pytest.raises(AssertionError, match=r"x\[3210\]"):
        check_grad(with_rule(lambda x: x * x, lambda x: 2.001 * x), x)


def test_the_weights_of_a_function_are_found_and_restored_after_a_failure():
    scale = weight([1, 2], "scale")

    def function(x):
        return x * scale * ops.stop_gradient(scale)

    with pytest.raises(AssertionError, match=r"d scale\[0\] is 3, but differences give 6"):
        check_grad(function, tensor([3, 4]))
    assert scale.dtype == msops.float32
    check_grad(function, tensor([3, 4]), weights=[], order=1)


def test_the_second_order_is_checked_unless_left_out():
    square = with_rule(lambda x: x * x, lambda x: 2 * ops.stop_gradient(x))
    check_grad(square, tensor([1, 2]), order=1)
    with pytest.raises(AssertionError, match=r"at order 2, d grad_x\[0\] / d x\[0\] is 0, but differences give 2"):
        check_grad(square, tensor([1, 2]))


@pytest.mark.parametrize("function", [ops.ReLU(), ops.Abs(), ops.Floor(), ops.Sign(), ops.ReduceMax()], ids=repr)
def test_kinks_and_jumps_pass(function):
    assert check_grad(function, np.zeros(20)) is None


def test_a_kink_does_not_hide_a_fault():
    with pytest.raises(AssertionError, match="is 0, but differences give 1 .just beside"):
        check_grad(with_rule(ops.Abs(), ops.ZerosLike()), np.zeros(3))


@pytest.mark.parametrize("count", [1, 4])
def test_equal_inputs_do_not_pass_for_a_kink(count):
    with pytest.raises(AssertionError, match="is 0, but differences give 1"):
        check_grad(lambda x: ops.ReLU()(x) - ops.ReLU()(-x), np.zeros(count), order=1)


def test_other_inputs_pass_through_and_large_values_keep_their_precision():
    def function(pair, indices, axis):
        return ops.Gather()(pair[0] * pair[1], indices, axis)

    x = tensor([1e9, -2e9])
    assert check_grad(function, (x, x), np.array([1, 1, 0]), 0) is None


def test_what_would_let_any_gradient_pass_is_refused():
    generator = np.random.default_rng(0)
    with pytest.raises(ValueError, match="same result twice"):
        check_grad(lambda x: x * generator.random(), tensor([1]))
    with pytest.raises(ValueError, match="NaN or infinity"):
        check_grad(ops.Log(), tensor([-1, 1]))
    with pytest.raises(ValueError, match="returns a float tensor"):
        check_grad(lambda x: x > 0, tensor([1]))
    with pytest.raises(ValueError, match="nothing to differentiate"):
        check_grad(lambda x: x * 0.5, tensor([1], np.int32))
