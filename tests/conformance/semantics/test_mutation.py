"""What an assignment changes, inside and outside `construct`, and which objects share memory."""

import numpy as np
import pytest
from common import check, parameter, tensor
from mindspore import Parameter, Tensor, nn, ops


class Stateful(nn.Cell):
    def __init__(self):
        super().__init__()
        self.w = parameter([2, 3])
        self.constant = tensor([1, 1])


def test_assigning_to_a_parameter_attribute_updates_the_parameter(both_modes):
    class Net(Stateful):
        def construct(self, x):
            self.w = x * 2
            return self.w + 1

    net = Net()
    original = net.w
    check(net(tensor([5, 6])), [11, 13])
    assert net.w is original
    check(original, [10, 12])


def test_augmented_assignment_to_a_parameter_attribute_persists_between_calls(both_modes):
    class Net(Stateful):
        def construct(self, x):
            self.w += 1
            return self.w * x

    net = Net()
    net(tensor([1, 1]))
    check(net(tensor([2, 2])), [8, 10])
    check(net.w, [4, 5])


def test_a_local_name_for_a_parameter_sees_later_assignments(both_modes):
    class Net(Stateful):
        def construct(self, x):
            alias = self.w
            doubled = self.w * 2
            ops.assign(self.w, x)
            return alias * 2, doubled

    after, before = Net()(tensor([5, 6]))
    check(after, [10, 12])
    check(before, [4, 6])


def test_a_returned_parameter_value_is_not_changed_by_the_next_call():
    class Net(Stateful):
        def construct(self, x):
            ops.assign_add(self.w, x)
            return self.w

    net = Net()
    first = net(tensor([1, 1]))
    second = net(tensor([1, 1]))
    check(first, [3, 4])
    check(second, [4, 5])


def test_no_gradient_flows_through_an_assignment_to_a_parameter(both_modes):
    class Net(Stateful):
        def construct(self, x):
            self.w = x * 2
            return self.w * x

    check(ops.GradOperation()(Net())(tensor([5, 6])), [10, 12])


def test_augmented_assignment_to_an_input_leaves_the_caller_and_aliases_alone(both_modes):
    class Net(nn.Cell):
        def construct(self, x):
            identity = x
            x *= 2
            x += identity
            return x

    x = tensor([5, 6])
    check(Net()(x), [15, 18])
    check(x, [5, 6])


class SetHead(nn.Cell):
    def construct(self, x):
        x[0:1] = 9.0
        return x * 2


def test_graph_mode_setitem_leaves_the_callers_tensor_alone():
    x = tensor([5, 6])
    check(SetHead()(x), [18, 12])
    check(x, [5, 6])


def test_pynative_mode_setitem_changes_the_callers_tensor(pynative_mode):
    x = tensor([5, 6])
    check(SetHead()(x), [18, 12])
    check(x, [9, 6])


def test_graph_mode_setitem_rebinds_one_name_and_leaves_aliases_alone():
    class Net(nn.Cell):
        def construct(self, x):
            clipped = x * 2
            unclipped = clipped
            clipped[clipped > 10] = 10.0
            return clipped, unclipped

    clipped, unclipped = Net()(tensor([5, 6]))
    check(clipped, [10, 10])
    check(unclipped, [10, 12])


def test_graph_mode_setitem_on_a_local_name_for_a_constant_starts_afresh_on_each_call():
    class Net(Stateful):
        def construct(self, x):
            buffer = self.constant
            buffer[0:1] = buffer[0:1] + x
            return buffer

    net = Net()
    net(tensor([5]))
    check(net(tensor([5])), [6, 1])
    check(net.constant, [1, 1])


def test_setitem_routes_the_gradient_to_the_new_value_and_keeps_earlier_uses():
    class Net(nn.Cell):
        def construct(self, x, value):
            y = x * x
            earlier = y * y
            y[1] = value * 3
            return y + earlier

    dx, dvalue = ops.GradOperation(get_all=True)(Net())(tensor([1, 2, 3]), tensor(5))
    check(dx, [2 + 4, 0 + 32, 6 + 108])
    check(dvalue, 3)


def test_tensor_copies_an_array_and_from_numpy_shares_it():
    array = np.array([1, 2], np.float32)
    copied, shared = Tensor(array), Tensor.from_numpy(array)
    array[0] = 9
    check(copied, [1, 2])
    check(shared, [9, 2])


def test_writing_into_asnumpy_changes_the_tensor():
    x = tensor([1, 2])
    x.asnumpy()[0] = 9
    check(x, [9, 2])


def test_outside_a_cell_setitem_is_in_place_and_augmented_assignment_is_not():
    x = alias = tensor([1, 2])
    x[0] = 9
    x += 1
    check(alias, [9, 2])
    check(x, [10, 3])


def test_parameters_made_from_one_tensor_are_independent():
    start = tensor([2, 2])
    a, b = Parameter(start, name="a"), Parameter(start, name="b")
    ops.assign_add(a, tensor([1, 1]))
    check(a, [3, 3])
    check(b, [2, 2])
    check(start, [2, 2])


def test_clone_copies_the_value_name_and_requires_grad():
    original = parameter([1, 2], requires_grad=False)
    clone = original.clone()
    check(clone, [1, 2])
    assert (clone.name, clone.requires_grad) == ("w", False)
    clone.set_data(tensor([5, 5]))
    check(original, [1, 2])


def test_set_data_keeps_the_dtype_and_refuses_another_shape():
    weight = parameter([1, 2])
    weight.set_data(tensor([3, 4], np.float16))
    check(weight, [3, 4])
    with pytest.raises(ValueError):
        weight.set_data(tensor([3]))
