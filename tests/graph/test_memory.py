"""What a compiled graph keeps. The values are those of 1.10.0 and 1.5.2, unless a test says that they refused."""

import copy
import gc
import pickle
import types
import weakref

import numpy as np
import pytest

import msops as ms
from msops import nn, ops
from tests.helpers import tensor, weight

ONE, TWO = tensor([1]), tensor([1, 1])
FACTOR, SETTINGS = 2.0, types.ModuleType("settings")


class Times(nn.Cell):
    def __init__(self, factor=2.0):
        super().__init__()
        self.factor = factor

    def construct(self, x):
        return x * self.factor


class Reading(Times):
    def __init__(self, factor, read):
        super().__init__(factor)
        self.read = read

    def construct(self, x):
        return x * self.read(self)


def first(y):
    return float(y[0])


def set_factor(value):
    return lambda net: setattr(net, "factor", value)


@pytest.mark.parametrize(
    "make, change",
    [
        (Times, set_factor(5.0)),
        (lambda: Times(tensor([2])), set_factor(tensor([5]))),
        (lambda: Times(tensor([2])), lambda net: net.factor.__setitem__(0, 5)),
        (lambda: Times(weight([2])), set_factor(weight([5], "other"))),
        (lambda: Reading([2.0], lambda net: net.factor[0]), lambda net: net.factor.__setitem__(0, 5.0)),
        (lambda: Reading({"k": 2.0}, lambda net: net.factor["k"]), lambda net: net.factor.update(k=5.0)),
        (lambda: Reading(Times(), lambda net: net.factor.factor), lambda net: set_factor(5.0)(net.factor)),
        (lambda: Reading(Times(), lambda net: net.factor(1)), set_factor(Times(5.0))),
        (lambda: nn.SequentialCell([Times()]), lambda net: net.append(Times(2.5))),
        (lambda: Reading(0, lambda _: FACTOR), lambda _: globals().update(FACTOR=5.0)),
        (lambda: Reading(0, lambda _: SETTINGS.k), lambda _: setattr(SETTINGS, "k", 5.0)),
    ],
    ids=["number", "tensor", "item", "parameter", "list", "dict", "child's", "child", "step", "global", "module"],
)
def test_a_change_reaches_only_a_graph_that_is_compiled_later(make, change, monkeypatch):
    monkeypatch.setitem(globals(), "FACTOR", 2.0)
    SETTINGS.k, net = 2.0, make()
    before = net(ONE)
    change(net)
    assert [*map(first, (before, net(ONE), net(TWO), net(ONE), net.set_train(False)(ONE)))] == [2, 2, 5, 2, 5]


def test_closures_and_class_attributes_are_kept():
    k = 2.0

    class Net(nn.Cell):
        offset = 10

        def construct(self, x):
            return x * k + self.offset

    net = Net()
    net(ONE)
    k, Net.offset = 5.0, 20
    assert [first(net(ONE)), first(net(TWO))] == [12, 25]


def test_a_weight_s_values_are_not_kept():
    net = Times(weight([2]))
    net(ONE)
    net.factor.set_data(tensor([5]))
    assert first(net(ONE)) == 5


def test_a_branch_that_is_first_taken_later_has_the_values_of_the_first_call(monkeypatch):
    net = Reading(weight([0]), lambda net: FACTOR if net.factor > 0 else 0.0)
    net(ONE)
    monkeypatch.setitem(globals(), "FACTOR", 5.0)
    net.factor.set_data(ONE)
    assert first(net(ONE)) == 2


def test_scalars_and_the_tensors_in_a_tuple_are_part_of_the_signature():
    class Net(Times):
        def construct(self, xs, k):
            return xs[0] * self.factor * k

    net = Net()
    net((ONE,), 1.0)
    net.factor = 5.0
    assert [first(net(*inputs)) for inputs in [((ONE,), 1.0), ((ONE,), 1), ((tensor([3]),), 1.0)]] == [2, 5, 15]


def test_a_step_goes_on_training_after_its_network_was_validated():
    norm, x = nn.BatchNorm1d(1, momentum=0.5), tensor([[0], [8]])
    step = nn.TrainOneStepCell(nn.WithLossCell(norm, nn.L1Loss()), nn.SGD(norm.trainable_params(), 0.0)).set_train()
    step(x, x)
    norm.set_train(False)(x)
    step(x, x)
    assert (first(norm.moving_mean), norm.training) == (3, False)


def test_precision_is_kept():
    net = Times()
    net(ONE)
    net.to_float(ms.float16)
    assert (net(ONE).dtype, net(TWO).dtype) == (ms.float32, ms.float16)


def test_a_compiled_method_has_no_phases(pynative):
    class Net(Times):
        @ms.ms_function
        def construct(self, x):
            return x * self.factor

    net = Net()
    net(ONE)
    net.factor = 5.0
    assert [*map(first, (net(ONE), net.set_train(False)(ONE), net(TWO), Net(7.0)(ONE)))] == [2, 2, 5, 7]


def test_a_grad_operation_keeps_the_graph_of_its_last_function():
    net, grad = Times(), ops.GradOperation()
    grad(net)(ONE)
    net.factor = 5.0
    assert [first(each(cell)(ONE)) for each, cell in [(grad, net), (ops.GradOperation(), net)]] == [2, 5]
    grad(Times())(ONE)
    assert first(grad(net)(ONE)) == 5


def test_layers_and_draws_in_construct_are_made_once():
    net = Reading(0, lambda _: nn.Dense(1, 1)(ONE[None])[0] + ms.Tensor(np.random.rand(1), ms.float32))
    assert first(net(ONE)) == first(net(ONE)) != first(net(TWO))


def test_appending_to_an_attribute_has_no_effect():
    class Net(Times):
        def construct(self, x):
            self.factor.append(x)
            return x * len(self.factor)

    net = Net([1])
    assert [first(net(ONE)), first(net(ONE)), net.factor] == [1, 1, [1]]


def test_a_graph_that_sets_an_attribute_is_plain_python():
    """MindSpore refused it, so it can only have run in PyNative mode."""

    class Net(Times):
        def construct(self, x):
            self.factor += 1
            return x * self.factor

    net = Net()
    found = [first(net(ONE)), first(net(ONE)), net.factor]
    net.factor = 10
    assert [*found, first(net(ONE))] == [3, 4, 4, 11]


def test_a_copy_is_compiled_anew():
    net = Times()
    net(ONE)
    net.factor = 5.0
    assert [first(twin(ONE)) for twin in (copy.copy(net), copy.deepcopy(net), pickle.loads(pickle.dumps(net)))] == [
        5
    ] * 3


def test_a_compiled_cell_is_freed_without_the_collector():
    net = nn.SequentialCell([Times(weight([2]))])
    net(ONE)
    watched = weakref.ref(net[0].factor)
    gc.disable()
    try:
        del net
        assert watched() is None
    finally:
        gc.enable()


def test_many_shapes_share_what_they_remember():
    net = Times()
    for length in range(1, 5):
        net(tensor([1] * length))
    assert len({id(each.memory) for each in net._graphs._by_signature.values()}) == 1


def test_precompile_only_runs_nothing():
    ms.set_context(precompile_only=True)
    net = Reading(weight([2]), lambda net: ops.assign_add(net.factor, ONE))
    assert (net(ONE), first(net.factor)) == (None, 2)
