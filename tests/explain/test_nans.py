import numpy as np
import pytest

import msops
from msops import nn, ops
from msops.explain import detect_nan
from tests.helpers import assert_close, tensor, weight

gradient = ops.GradOperation()


class Logarithm(nn.Cell):
    def construct(self, x):
        return ops.log(x - 5)


class Root(nn.Cell):
    def construct(self, x):
        return ops.sqrt(x - x)


class BadRule(nn.Cell):
    def construct(self, x):
        return x + 1

    def bprop(self, x, out, dout):
        return (dout / (x - x),)


class Deep(nn.Cell):
    def __init__(self, planted):
        super().__init__()
        self.blocks = nn.CellList([nn.Tanh(), nn.SequentialCell([nn.Tanh(), planted, nn.Tanh()])])

    def construct(self, x):
        for block in self.blocks:
            x = block(x)
        return x


def report(function, *inputs):
    with pytest.raises(FloatingPointError) as raised, detect_nan():
        function(*inputs)
    return [line.strip() for line in str(raised.value).splitlines()]


def first_line_of(method):
    return f'File "{__file__}", line {method.__code__.co_firstlineno + 1}'


def test_a_forward_nan_is_traced_to_its_line(both_modes):
    assert report(Deep(Logarithm()), tensor(np.zeros(8))) == [
        "Log made a NaN in the forward pass",
        first_line_of(Logarithm.construct),
        "return ops.log(x - 5)",
        "in Deep.blocks.1.1 (Logarithm)",
        "x: Float32[8] all -5",
        "result: Float32[8] 8 NaN",
    ]


def test_a_backward_fault_is_traced_to_the_forward_line(both_modes):
    assert report(gradient(Deep(Root())), tensor([1])) == [
        "The gradient of Sqrt made an infinity in the backward pass",
        first_line_of(Root.construct),
        "return ops.sqrt(x - x)",
        "in Deep.blocks.1.1 (Root)",
        "x: Float32[1] [0]",
        "dout: Float32[1] [1]",
        "result: Float32[1] [inf]",
    ]


def test_a_fault_in_a_bprop_is_traced_to_its_own_line(both_modes):
    headline, line, _, cell, *_ = report(gradient(Deep(BadRule())), tensor([1]))
    assert headline.endswith("Div made an infinity in the backward pass")
    assert (line, cell) == (first_line_of(BadRule.bprop), "in BadRule")


def test_a_second_derivative_blames_the_first_call():
    assert report(gradient(gradient(lambda x: x**1.5)), tensor(0))[0].startswith("The gradient of Pow")


def test_a_mask_of_infinities_is_no_fault_until_it_covers_a_row():
    def attention(x, keep):
        mask = ops.select(keep, ops.zeros_like(x), ops.fill(msops.float32, (2,), -np.inf))
        return ops.Softmax()(x + mask)

    with detect_nan():
        assert_close(attention(tensor([1, 2]), tensor([1, 0], bool)), [1, 0])
        assert_close(gradient(attention)(tensor([1, 2]), tensor([1, 0], bool)), [0, 0])
    assert report(attention, tensor([1, 2]), tensor([0, 0], bool))[0] == "Softmax made a NaN in the forward pass"


def test_a_nan_in_the_data_may_be_masked_but_not_computed_with():
    x = tensor([1, np.nan])
    with detect_nan():
        assert_close(ops.select(ops.IsNan()(x), ops.zeros_like(x), x.reshape(2)) * 2, [2, 0])
    assert report(lambda: x * 2)[0].startswith("Mul was given a NaN that no operator made")


def test_an_overflow_in_a_cast_or_an_update_is_caught():
    assert report(ops.cast, tensor(1e6), msops.float16)[0].startswith("Cast made an infinity")
    lines = report(ops.assign_add, weight([3e38]), tensor([3e38]))
    assert lines[0].startswith("AssignAdd made an infinity")
    assert lines[3].endswith("(w): Float32[1] [3e+38]")


def test_nothing_is_watched_after_the_block(pynative):
    net, x = Root().set_grad(), tensor([1])
    with detect_nan():
        net(x)
    assert np.isnan(gradient(net)(x).asnumpy()).all()
