"""Spellings from early releases that can be accepted beside today's."""

import math

import numpy as np
import pytest
from common import Square, check, parameter, tensor
from mindspore import nn, ops


@pytest.mark.release("0.7.0")
def test_grad_operation_accepts_a_leading_name():
    class Gradients(nn.Cell):
        def __init__(self, net):
            super().__init__()
            self.net = net
            self.grad = ops.composite.GradOperation("gradients", True, False, True)

        def construct(self, x, sens):
            return self.grad(self.net)(x, sens)

    (dx,) = Gradients(Square())(tensor([3]), tensor([10]))
    check(dx, [40])


@pytest.mark.release("0.7.0")
def test_default_input_and_set_parameter_data_read_and_write_a_parameter():
    weight = parameter([1, 2])
    weight.default_input = tensor([3, 4])
    check(weight.data, [3, 4])
    weight.set_parameter_data(tensor([5, 6]))
    check(weight.default_input, [5, 6])


@pytest.mark.release("1.0.0")
def test_size_and_dim_can_be_called():
    x = tensor(np.zeros((2, 3)))
    assert (x.size(), x.dim()) == (6, 2)


def test_size_is_an_integer():
    assert tensor(np.zeros((2, 3))).size + 1 == 7


@pytest.mark.release("0.7.0")
def test_cross_entropy_accepts_is_grad():
    loss = nn.SoftmaxCrossEntropyWithLogits(is_grad=False, sparse=True, reduction="mean")
    check(loss(tensor([[0, 0], [0, 0]]), tensor([0, 1], np.int32)), math.log(2))


@pytest.mark.release("1.0.0")
def test_clone_accepts_a_prefix():
    clone = parameter([1, 2]).clone(prefix="average")
    assert clone.name == "average.w"
    check(clone, [1, 2])
