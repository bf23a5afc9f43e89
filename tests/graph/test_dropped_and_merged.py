"""Work that a compiler dropped or merged. The values are those of 1.10.0."""

import numpy as np
import pytest

import msops as ms
from msops import nn, ops
from msops.core.random import seed
from msops.graph import tracing
from tests.helpers import tensor, weight

X = tensor([[0], [2]])


class Net(nn.Cell):
    def __init__(self, body):
        super().__init__()
        self.norm, self.count, self.dropout = nn.BatchNorm1d(1, momentum=0.5), weight([0]), nn.Dropout(0.5)
        self.on, self.off, self.body = True, False, body
        self.set_train()

    def construct(self, x):
        return self.body(self, x)


def early_return(net, x):
    extra = net.norm(x)
    if net.off:
        return extra
    return x


def chain(net, x):
    extra = net.norm(x)
    extra *= 2
    wanted = net.on and not net.training
    if wanted and x.sum() > 0:
        x = x + extra
    return x


def overwritten(net, x):
    y = net.norm(x)
    if net.on:
        y = x
    return y


def expression(net, x):
    y = net.norm(x)
    return y if net.off else x


def empty_loop(net, x):
    y = net.norm(x)
    for _ in range(0):
        x = x + y
    return x


def not_picked(net, x):
    return (net.norm(x) * 2, x + 1)[1]


def underscore(net, x):
    _ = net.norm(x)
    return x


def never_read(net, x):
    y = net.norm(x)  # noqa: F841
    return x


def branch_on_data(net, x):
    y = net.norm(x)
    if x.sum() > 100:
        return y
    return x


def next_round(net, x):
    y = x
    for _ in range(2):
        x = y
        y = net.norm(X)
    return x


def past_a_stop(net, x):
    return ops.stop_gradient((net.norm(x), x)[0])


def one_of_two(net, x):
    return (net.norm(x * 8), net.norm(x))[1]


@pytest.mark.parametrize(
    "body, mean",
    [
        *[(body, 0) for body in (early_return, chain, overwritten, expression, empty_loop, not_picked, underscore)],
        *[(body, 0.5) for body in (never_read, branch_on_data, past_a_stop, one_of_two)],
        (next_round, 0.75),
    ],
)
def test_statistics_move_only_for_work_that_the_graph_kept(body, mean):
    net = Net(body)
    net(X)
    assert float(net.norm.moving_mean) == mean
    net(X)
    assert (float(net.norm.moving_mean) > mean) == (mean > 0)


def test_a_condition_is_not_foreseen_past_a_change_to_what_it_reads():
    def by_item(net, x):
        y, flags = x, {"doubles": True}
        flags["doubles"] = False
        if flags["doubles"]:
            y = 2 * x
        return y

    def by_attribute(net, x):
        y = x
        net.off = True
        if not net.off:
            y = 2 * x
        return y

    for body in by_item, by_attribute:
        np.testing.assert_array_equal(Net(body)(X).asnumpy(), X.asnumpy())


def test_dropped_work_neither_fails_nor_writes():
    def body(net, x):
        wrong, written = ops.reshape(x, (7,)), ops.assign_add(net.count, x[1])
        return (wrong, written) if net.off else x

    net = Net(body)
    net(X)
    assert float(net.count) == 0
    net.off = True
    with pytest.raises(ValueError, match="Reshape"):
        net(X[..., None])


@pytest.mark.parametrize(
    "body, are_equal",
    [
        (lambda net, x: (net.dropout(x * 2 + 1), net.dropout(x * 2 + 1)), True),
        (lambda net, x: (net.dropout(x * x), net.dropout(x * x * x)), False),
        (lambda net, x: (net.dropout(x), ops.GradOperation()(lambda y: net.dropout(y))(x)), True),
        (lambda net, x: (net.dropout(x), ops.Dropout(0.5, 1, 2)(x)[0]), False),
        (lambda net, x: (ops.StandardNormal()((64,)), ops.StandardNormal()((64,))), False),
    ],
    ids=["equal recipes", "equal values", "in a gradient", "other seeds", "noise"],
)
def test_equal_dropouts_share_a_mask(body, are_equal):
    net = Net(body)
    (a, b), (later, its_twin) = [[y.asnumpy() > 0 for y in net(tensor(np.ones(64)))] for _ in range(2)]
    assert [np.array_equal(a, b), np.array_equal(later, its_twin)] == [are_equal] * 2
    assert not np.array_equal(a, later)


def test_under_a_seed_two_layers_have_masks_of_their_own():
    seed.set_seed(1)
    net = Net(lambda net, x: (net.dropout(x), net.other(x)))
    net.other = nn.Dropout(0.5).set_train()
    assert not np.array_equal(*(y.asnumpy() for y in net(tensor(np.ones(64)))))


def test_a_constexpr_sees_only_constant_tensors():
    is_known = ops.constexpr(lambda value: value is not None)
    net = Net(lambda net, x: [*map(is_known, (x, x + 1, net.count, X, X + 1, x.shape))])
    assert net(X * 1) == net(X * 2) == (False, False, False, True, True, True)


def test_unpacking_a_tensor_takes_its_first_rows():
    def body(x):
        (row,) = x
        return row

    assert ms.ms_function(body)(X).shape == (1,)


class Scale(nn.Cell):
    def __init__(self, factor):
        super().__init__()
        self.w = weight([factor])

    def construct(self, x):
        return x * self.w


@pytest.mark.parametrize("second, warnings", [("namesake", 1), ("renamed", 0), ("shared", 0)])
def test_parameters_of_one_name_stay_apart_with_one_warning(monkeypatch, second, warnings):
    """For the namesakes MindSpore gave 9, having used the second weight twice."""
    monkeypatch.setattr("msops.core.settings.log.warning", (warned := []).append)
    tracing._warn_of_namesakes.cache_clear()
    a = Scale(2)
    b = a if second == "shared" else Scale(3)
    if second == "renamed":
        b.update_parameters_name("b.")
    for _ in range(2):
        assert float(ops.GradOperation()(lambda x: b(a(x)))(tensor([1]))) == (4 if b is a else 6)
    assert len(warned) == warnings and all("named 'w'" in message for message in warned)
