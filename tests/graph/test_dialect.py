import functools
import traceback

import numpy as np
import pytest

import msops as ms
from msops import nn, ops
from msops.core.settings import differences, target
from tests.helpers import assert_close, tensor, weight

TABLE = tensor([1, 1])


def in_graph(function, *args):
    return ms.ms_function(function)(*args)


def halve(n):
    return n / 2


def logged(function):
    @functools.wraps(function)
    def wrapper(*args):
        return function(*args)

    return wrapper


class Halver:
    def __init__(self):
        self.__two = 2

    def __call__(self, n):
        return n / self.__two


class Doubler(Halver):
    def __call__(self, n):
        return super().__call__(n) * 2


def test_ints_divide_towards_zero():
    assert in_graph(lambda: (7 / 2, halve(-7), halve(7.0), halve(np.int64(7)))) == (3, -3, 3.5, 3)
    assert halve(7) == 3.5


def test_remainders_and_powers_of_ints_are_those_of_1_1_and_1_10():
    results = in_graph(lambda: (-7 % 3, 7 % -3, -7.5 % 2, -7 // 3, 2**-1, 2.0**-1, "%d" % 1))  # noqa: UP031
    assert results == (-1, 1, 0.5, -3, 0, 0.5, "1")


@pytest.mark.parametrize(
    "function",
    [logged(halve), Halver(), Halver().__call__, functools.partial(halve), lambda n: map(halve, [n])[0]],
)
def test_every_kind_of_call_is_followed(function):
    assert in_graph(lambda: function(7)) == 3


def test_super_closures_and_keyword_defaults_survive():
    count = 5

    def bump(*, by=1):
        nonlocal count
        count += by
        count /= 4

    assert in_graph(lambda: (Doubler()(7), bump())) == (6, None)
    assert count == 1


def test_lambdas_on_one_line_stay_apart():
    first, second = lambda n: n / 2, lambda n: n / 3
    assert (in_graph(first, 13), in_graph(second, 13)) == (6, 4)


def test_constexpr_and_libraries_mean_plain_python():
    assert in_graph(lambda: (ops.constexpr(halve)(7), np.average([1, 2]))) == (3.5, 1.5)


def test_mapped_functions_hooks_and_bprop_are_followed():
    class Custom(nn.Cell):
        def construct(self, x):
            return ops.HyperMap()(lambda item: item * (3 / 2), (x,))[0]

        def bprop(self, x, out, dout):
            return (dout * (5 / 2),)

    hook = ops.InsertGradientOf(lambda dy: dy * (7 / 2))
    assert_close(Custom()(tensor(1)), 1)
    assert_close(ops.GradOperation()(lambda x: hook(Custom()(x)))(tensor(1)), 6)


def test_item_assignment_rebinds_one_name():
    def assign(x, rows):
        alias = x
        x[0] = 9
        rows[0][1] += 4
        TABLE[0] = TABLE[0] + 1
        return x, alias, rows[0], TABLE

    x = tensor([1, 2])
    for _ in range(2):
        results = in_graph(assign, x, [x])
        assert [y.asnumpy().tolist() for y in results] == [[9, 2], [1, 2], [1, 6], [2, 1]]


def test_lists_and_dicts_are_values():
    def grow(items, table):
        items.append(2)
        items += [3]
        table["b"] = 1
        return items, len(table)

    items, table = [1], {"a": 0}
    assert in_graph(grow, items, table) == ((1, 2, 3), 2)
    assert (items, table) == ([1], {"a": 0})


def test_assigning_to_a_parameter_writes_into_it(both_modes):
    class Counter(nn.Cell):
        def __init__(self):
            super().__init__()
            self.count = weight([0])

        def construct(self):
            self.count += 1
            return self.count * 1

    net = Counter()
    count = net.count
    assert [float(net()), float(net()), float(count)] == [1, 2, 2]


def test_a_traceback_names_the_users_line():
    def fail(n):
        return 1 / n  # the faulty line

    with pytest.raises(ZeroDivisionError) as caught:
        in_graph(fail, 0)
    assert any("the faulty line" in frame.line for frame in traceback.extract_tb(caught.tb) if frame.name == "fail")


def test_the_release_decides_the_conflicts():
    target.choose_release("1.2")
    assert (ms.get_context("mode"), ms.Tensor(0.5).dtype, target.version()) == (ms.PYNATIVE_MODE, ms.float64, "1.2.0")
    assert isinstance(in_graph(lambda: 1), ms.Tensor)
    x = tensor([[1]])
    x[0][0] = 2
    assert_close(x, [[1]])
    assert differences.FLAT_LSTM_WEIGHT.hint() == ""
    with pytest.raises(ValueError, match="0.5 to 1.10"):
        target.choose_release("2.0")


def test_unpacking_misses_only_the_items_that_are_read():
    class First(nn.Cell):
        def construct(self, x):
            first, _, _ = x, x + 1
            return first

    class Third(nn.Cell):
        def construct(self, x):
            _, _, third = x, x + 1
            return third

    assert_close(First()(tensor([1])), [1])
    with pytest.raises(ValueError, match="expected 3, got 2"):
        Third()(tensor([1]))


def test_unpacking_ignores_further_items():
    class Second(nn.Cell):
        def construct(self, x):
            _, second = x, x + 1, x + 2
            return second

    assert_close(Second()(tensor([1])), [2])


class Forgetful(nn.Cell):
    def construct(self, x):
        return x + x if self.past is None else x


def test_an_attribute_that_was_never_set_is_none_in_early_graphs():
    with pytest.raises(AttributeError, match="'past'.*--release"):
        Forgetful()(tensor([3]))
    target.choose_release("1.3")
    assert_close(Forgetful()(tensor([3])), [6])


class Overwriting(nn.Cell):
    def __init__(self):
        super().__init__()
        self.w, self.notes = weight([2, 3]), [0]

    def construct(self, x):
        self.w[0] = 1.0
        self.notes[0] = 7
        return self.w * x


def test_an_item_assigned_to_a_weight_does_not_outlive_a_graph(both_modes):
    """As recorded on 1.5.2 and 1.10.0."""
    cell = Overwriting()
    assert_close(cell(tensor([5, 7])), [5, 21])
    assert_close(cell.w, [2, 3] if ms.get_context("mode") == ms.GRAPH_MODE else [1, 3])
    assert cell.notes == [7]


@pytest.mark.parametrize("reuse_result", [True, False])
def test_a_graph_computes_a_constant_once(reuse_result):
    seen = []
    note = ops.constexpr(seen.append, reuse_result=reuse_result)
    graph = ms.ms_function(lambda n: note(n))
    for n in 1, 1, 1.0:
        graph(n)
    assert repr(seen) == ("[1, 1.0]" if reuse_result else "[1, 1, 1.0]")
