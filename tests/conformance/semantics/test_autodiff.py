"""What a gradient is where mathematics leaves a choice."""

import mindspore as ms
import numpy as np
import pytest
from common import Square, check, parameter, plain_descent, tensor
from mindspore import ParameterTuple, context, nn, ops


class Apply(nn.Cell):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def construct(self, *inputs):
        return self.function(*inputs)


class Derivative(nn.Cell):
    def __init__(self, net):
        super().__init__(auto_prefix=False)
        self.net = net
        self.grad = ops.GradOperation()

    def construct(self, x):
        return self.grad(self.net)(x)


def gradients(function, *inputs):
    return ops.GradOperation(get_all=True)(Apply(function))(*inputs)


def gradient(function, *inputs):
    return gradients(function, *inputs)[0]


def test_the_result_is_a_tensor_a_tuple_or_a_pair_of_tuples_by_the_flags():
    net, x = Square(), tensor([3])
    weights = ParameterTuple([net.w])
    first = ops.GradOperation()(net)(x)
    (every,) = ops.GradOperation(get_all=True)(net)(x)
    (listed,) = ops.GradOperation(get_by_list=True)(net, weights)(x)
    (dx,), (dw,) = ops.GradOperation(get_all=True, get_by_list=True)(net, weights)(x)
    for actual, expected in [(first, 4), (every, 4), (listed, 12), (dx, 4), (dw, 12)]:
        check(actual, [expected])


def test_maximum_and_minimum_give_a_tie_wholly_to_the_first_argument():
    a, b = tensor([1, 2, 3]), tensor([1, 5, 0])
    for operator, wins in [(ops.Maximum(), [1, 0, 1]), (ops.Minimum(), [1, 1, 0])]:
        da, db = gradients(operator, a, b)
        check(da, wins)
        check(db, 1 - np.array(wins))


def test_reduce_max_splits_a_tie_evenly():
    check(gradient(ops.ReduceMax(), tensor([3, 3, 1])), [0.5, 0.5, 0])


def test_max_pool_gives_a_tie_to_the_first_element_of_the_window():
    check(gradient(nn.MaxPool2d(2, 2), tensor(np.ones((1, 1, 2, 2)))), [[[[1, 0], [0, 0]]]])


def test_relu_relu6_and_abs_have_no_slope_at_zero_and_relu6_keeps_it_at_six():
    x = tensor([-3, 0, 6, 7])
    check(gradient(ops.ReLU(), x), [0, 0, 1, 1])
    check(gradient(ops.ReLU6(), x), [0, 0, 1, 0])
    check(gradient(ops.Abs(), x), [-1, 0, 1, 1])


def test_unused_inputs_and_weights_get_zeros_of_their_own_shape(both_modes):
    class Net(Square):
        def __init__(self):
            super().__init__()
            self.spare = parameter([2, 3], "spare")

        def construct(self, x, ignored):
            return x * self.w

    net = Net()
    grad = ops.GradOperation(get_all=True, get_by_list=True)(net, ParameterTuple([net.w, net.spare]))
    (_, dignored), (_, dspare) = grad(tensor([1]), tensor([[1, 2]]))
    check(dignored, [[0, 0]])
    check(dspare, [0, 0])


def test_gather_sums_the_gradient_of_duplicates_and_gives_its_indices_integer_zeros():
    def pick(x, index):
        return ops.Gather()(x, index, 0)

    dx, dindex = gradients(pick, tensor([1, 2, 3]), tensor([0, 0, 2], np.int32))
    check(dx, [2, 0, 1])
    check(dindex, [0, 0, 0], np.int32)


def test_a_cast_to_integer_and_back_passes_the_gradient_and_floor_does_not():
    def quantise(x):
        return ops.cast(ops.cast(x, ms.int32), ms.float32) * 2

    check(gradient(quantise, tensor([1.5])), [2])
    check(gradient(ops.Floor(), tensor([1.5])), [0])


def test_python_scalar_inputs_are_left_out_of_the_gradients(both_modes):
    class Net(nn.Cell):
        def construct(self, x, factor, y):
            return x * factor * y

    dx, dy = ops.GradOperation(get_all=True)(Net())(tensor([1.5]), 2.0, tensor([3]))
    check(dx, [6])
    check(dy, [3])


def test_one_tensor_passed_twice_gets_a_gradient_for_each_position():
    def weighted(a, b):
        return a * 2 + b * 3

    x = tensor([1])
    da, db = gradients(weighted, x, x)
    check(da, [2])
    check(db, [3])


class TwoOutputs(nn.Cell):
    def construct(self, x):
        return x * 2, x * x


def test_without_sens_every_element_of_every_output_counts_once(both_modes):
    check(ops.GradOperation()(TwoOutputs())(tensor([3, 4])), [8, 10])


def test_stop_gradient_accepts_a_tuple():
    def product(x):
        a, b = ops.stop_gradient((x * 2, x * 3))
        return a * b * x

    check(gradient(product, tensor([1])), [6])


def test_a_cells_bprop_receives_inputs_output_and_incoming_gradient(both_modes):
    class Custom(nn.Cell):
        def construct(self, x, y):
            return x * y

        def bprop(self, x, y, out, dout):
            return dout * 10 + out, x + y

    class Doubled(Apply):
        def construct(self, x, y):
            return self.function(x, y) * 2

    dx, dy = ops.GradOperation(get_all=True)(Doubled(Custom()))(tensor([2]), tensor([3]))
    check(dx, [26])
    check(dy, [5])


def test_gradients_nest_to_any_order(both_modes):
    class Cube(nn.Cell):
        def construct(self, x):
            return x * x * x

    check(Derivative(Derivative(Cube()))(tensor([2])), [12])
    check(Derivative(Derivative(Derivative(Cube())))(tensor([2])), [6])


def test_insert_gradient_of_transforms_the_summed_gradient_once(both_modes):
    def square(dy):
        return dy * dy

    class Net(Apply):
        def construct(self, x):
            y = self.function(x)
            return y * 2 + y * 3 + x

    check(ops.GradOperation()(Net(ops.InsertGradientOf(square)))(tensor([3])), [26])


def test_hook_backward_receives_the_gradient_in_a_tuple(pynative_mode):
    seen = []

    def record(dy):
        seen.append(dy)

    class Net(Apply):
        def construct(self, x):
            return self.function(x * 3) * 2

    check(ops.GradOperation()(Net(ops.HookBackward(record)))(tensor([1])), [6])
    ((dy,),) = seen
    check(dy, [2])


def test_a_listed_weight_is_trained_even_if_frozen_after_the_optimizer_was_made():
    net = Square()
    optimizer = plain_descent(net)
    net.w.requires_grad = False
    assert net.trainable_params() == []
    nn.TrainOneStepCell(net, optimizer)(tensor([1]))
    check(net.w, [1.6])


def test_cross_entropy_gives_softmax_minus_labels_to_logits_and_nothing_to_labels():
    dlogits, dlabels = gradients(nn.SoftmaxCrossEntropyWithLogits(), tensor([[0, 0]]), tensor([[2, 0]]))
    check(dlogits, [[-1.5, 0.5]])
    check(dlabels, [[0, 0]])


@pytest.fixture
def sparse_enabled():
    context.set_context(enable_sparse=True)
    yield
    context.set_context(enable_sparse=False)


@pytest.mark.release("1.1.1")
def test_a_sparse_gather_gives_a_row_tensor_that_keeps_duplicates(sparse_enabled):
    class Lookup(nn.Cell):
        def __init__(self):
            super().__init__()
            self.table = parameter([[1, 1], [2, 2], [3, 3]])

        def construct(self, index):
            return ops.SparseGatherV2()(self.table, index, 0)

    class Rows(nn.Cell):
        def __init__(self, net):
            super().__init__()
            self.net = net
            self.weights = ParameterTuple(net.trainable_params())
            self.grad = ops.GradOperation(get_by_list=True)

        def construct(self, index):
            rows = self.grad(self.net, self.weights)(index)[0]
            return rows.indices, rows.values

    index, values = Rows(Lookup())(tensor([0, 0, 2], np.int32))
    check(index, [0, 0, 2], np.int32)
    check(values, np.ones((3, 2)))
