"""Promotion, default types, integer arithmetic and mixed precision."""

import mindspore as ms
import numpy as np
import pytest
from common import check, parameter, plain_descent, tensor
from mindspore import Parameter, ParameterTuple, Tensor, nn, ops
from mindspore.train import amp

RANKED = ["bool", "int8", "uint8", "int16", "int32", "int64", "float16", "float32", "float64"]


def dtype_of(value):
    return value.asnumpy().dtype.name


class NearlyOne(nn.Cell):
    """Multiplies by a weight that float16 rounds to 1."""

    def __init__(self):
        super().__init__()
        self.w = parameter([1.0004])

    def construct(self, x):
        return x * self.w


def test_two_tensors_promote_to_the_higher_ranked_type():
    pairs = [(a, b) for a in RANKED for b in RANKED if (a, b) != ("bool", "bool")]
    expected = {pair: max(pair, key=RANKED.index) for pair in pairs}
    expected["int8", "uint8"] = expected["uint8", "int8"] = "int16"
    assert {(a, b): dtype_of(tensor([1], a) * tensor([1], b)) for a, b in pairs} == expected


def test_a_python_int_takes_the_type_of_the_tensor():
    assert [dtype_of(tensor([1], name) * 2) for name in RANKED] == ["int64"] + RANKED[1:]


def test_a_python_float_keeps_a_float_tensor_and_makes_any_other_float32():
    assert [dtype_of(tensor([1], name) * 2.5) for name in RANKED] == ["float32"] * 6 + RANKED[6:]


def test_a_numpy_scalar_does_not_widen_a_tensor():
    check(tensor([1]) * np.sqrt(4), [2])
    check(tensor([1], np.float16) * np.float64(2), [2], np.float16)
    check(tensor([1], np.int32) * np.int64(2), [2], np.int32)


def test_python_numbers_become_float32_and_int64_tensors_and_arrays_keep_their_type():
    values = [0.03, [0.5], (1, 2.5), 1, [1], True, np.zeros(1), np.float64(1)]
    expected = ["float32", "float32", "float32", "int64", "int64", "bool", "float64", "float64"]
    assert [dtype_of(Tensor(value)) for value in values] == expected


def test_python_scalars_become_32_bit_parameters():
    check(Parameter(0, name="step"), 0, np.int32)
    check(Parameter(0.5, name="rate"), 0.5)


def test_dividing_integer_tensors_truncates_towards_zero():
    a, b = tensor([7, -7, 7, -7], np.int32), tensor([2, 2, -2, -2], np.int32)
    for quotient in (a / b, ops.Div()(a, b), ops.RealDiv()(a, b)):
        check(quotient, [3, -3, -3, 3], np.int32)
    check(a / 2, [3, -3, 3, -3], np.int32)


def test_mod_takes_the_sign_of_the_dividend_and_the_percent_operator_that_of_the_divisor():
    a, b = tensor([7, -7, 7, -7]), tensor([2, 2, -2, -2])
    check(ops.Mod()(a, b), [1, -1, 1, -1])
    check(ops.FloorMod()(a, b), [1, 1, -1, -1])
    check(a % b, [1, 1, -1, -1])
    check(a // b, [3, -4, -4, 3])


def test_reductions_keep_an_integer_type():
    x = tensor([2, 5], np.int32)
    check(ops.ReduceSum()(x), 7, np.int32)
    check(ops.ReduceProd()(x), 10, np.int32)
    check(ops.ReduceMean()(x), 3, np.int32)


def test_an_empty_axis_tuple_reduces_every_axis():
    x = tensor([[1, 2], [3, 4]])
    check(ops.ReduceSum()(x, ()), 10)
    check(ops.ReduceMean(keep_dims=True)(x, ()), [[2.5]])


def test_cast_to_integer_truncates_and_round_goes_to_even():
    x = tensor([-1.7, -0.5, 0.5, 1.5, 2.5])
    check(ops.Cast()(x, ms.int32), [-1, 0, 0, 1, 2], np.int32)
    check(ops.Round()(x), [-2, 0, 0, 2, 2])


def test_float16_sums_accumulate_in_higher_precision():
    ones = tensor(np.ones((4096, 2)), np.float16)
    check(ops.ReduceSum()(ones, 0), [4096, 4096], np.float16)
    check(ops.MatMul(transpose_a=True)(ones, ones), np.full((2, 2), 4096), np.float16)


def test_assign_widens_the_value_to_the_parameters_type_and_refuses_to_narrow_it():
    weight = parameter([1])
    ops.Assign()(weight, tensor([2], np.int32))
    check(weight, [2])
    with pytest.raises((RuntimeError, TypeError)):
        ops.Assign()(parameter([1], dtype=np.int32), tensor([2.5]))


def test_to_float_casts_inputs_and_weights_on_use_and_stores_float32(both_modes):
    net = NearlyOne().to_float(ms.float16)
    check(net(tensor([1])), [1], np.float16)
    check(net.w, [1.0004])


def test_to_float_casts_constant_attributes_but_not_integer_inputs():
    class Net(nn.Cell):
        def __init__(self):
            super().__init__()
            self.constant = tensor([1.0004])

        def construct(self, x, index):
            return x * self.constant, index * 2

    product, index = Net().to_float(ms.float16)(tensor([1]), tensor([1], np.int32))
    check(product, [1], np.float16)
    check(index, [2], np.int32)


def test_gradients_through_a_float16_cell_have_the_type_of_their_float32_source():
    net = NearlyOne().to_float(ms.float16)
    (dx,), (dw,) = ops.GradOperation(get_all=True, get_by_list=True)(net, ParameterTuple([net.w]))(tensor([3]))
    check(dx, [1])
    check(dw, [3])


class Product(nn.Cell):
    def construct(self, prediction, label):
        return prediction * label


def test_amp_o2_runs_the_network_in_float16_and_the_loss_and_update_in_float32():
    net = NearlyOne()
    step = amp.build_train_network(net, plain_descent(net), Product(), level="O2", loss_scale_manager=None)
    check(step(tensor([1]), tensor([1.0003])), [1.0003])
    check(net.w, [0.9004])
    assert dtype_of(net(tensor([1]))) == "float16"
