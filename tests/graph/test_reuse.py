import pytest

import msops as ms
from msops import nn, ops
from msops.core.state import state
from msops.graph import reuse
from msops.graph.executor import GraphExecutor
from tests.helpers import assert_close, tensor, weight


class Counting(nn.Cell):
    """x · w², counting its runs."""

    def __init__(self):
        super().__init__()
        self.w, self.runs, self.was_recorded = weight(2), ms.Parameter(0, requires_grad=False), None

    def construct(self, x):
        self.runs += 1
        self.was_recorded = state.tape is not None
        return x * self.w * self.w


class Around(nn.Cell):
    def __init__(self, net, body):
        super().__init__()
        self.net, self.body = net, body

    def construct(self, x):
        return self.body(self.net, x)


def of_weight(net, x):
    return ops.GradOperation(get_by_list=True)(net, [net.w])(x)[0]


@pytest.mark.parametrize(
    "body, runs",
    [
        (lambda net, x: (net(x), of_weight(net, x))[1], 1),
        (lambda net, x: (net(x), Around(net, of_weight)(x))[1], 1),
        (lambda net, x: (net(x * 1), of_weight(net, x))[1], 2),
        (lambda net, x: (net(x), of_weight(net, x), of_weight(net, x))[2], 2),
        (lambda net, x: (net(x), ops.assign(net.w, 9.0), of_weight(net, x))[2], 1),
    ],
    ids=["same call", "from a child", "other input", "used up", "weight changed since"],
)
def test_a_graph_reuses_a_forward_pass(body, runs):
    net = Counting()
    assert_close(Around(net, body)(tensor(3)), 12)
    assert int(net.runs) == runs


@pytest.mark.parametrize("set_grad, runs", [(True, 1), (False, 2)])
def test_pynative_reuses_only_after_set_grad(pynative, set_grad, runs):
    net, x = Counting().set_grad(set_grad), tensor(3)
    net(x)
    assert_close(of_weight(net, x), 12)
    assert int(net.runs) == runs


def test_in_pynative_a_generator_learns_from_the_updated_critic(pynative):
    """As in 1.5.2 and 1.10.0. The loss is x · g² · c², whose slope in g is 4 c²."""
    generator, critic, x = Counting(), Counting(), tensor(1)
    c_loss, g_loss = (Around(critic, lambda net, x: net(generator(x))).set_grad() for _ in range(2))
    gradient = ops.GradOperation(get_by_list=True)
    c_loss(x), g_loss(x)
    nn.SGD([critic.w], 1 / 16)(gradient(c_loss, [critic.w])(x))
    assert_close(critic.w, 1)
    assert_close(gradient(g_loss, [generator.w])(x)[0], 4)


def test_a_reused_pass_can_be_differentiated_twice():
    def second(net, x):
        penalty = Around(net, lambda net, x: net(x) + of_weight(net, x))
        penalty(x)
        return ops.GradOperation(get_by_list=True)(penalty, [net.w])(x)[0]

    net = Counting()
    assert_close(Around(net, second)(tensor(3)), 12 + 6)
    assert int(net.runs) == 1


def test_inference_records_nothing(both_modes):
    net = Counting()
    Around(net, lambda net, x: ops.stop_gradient(net(x)))(tensor(3))
    assert net.was_recorded is False


def test_compile_raises_what_running_would_and_changes_nothing(capsys):
    net = Counting()
    step = nn.TrainOneStepCell(net, nn.Momentum([net.w], 0.1, 0.9))
    GraphExecutor().compile(step, tensor(3))
    Around(net, lambda net, x: ops.Print()(x)).compile(tensor(3))
    assert (float(net.w), int(net.runs), capsys.readouterr().out) == (2, 0, "")
    with pytest.raises(TypeError, match="Mul"):
        step.compile("text")


@pytest.mark.parametrize(
    "strategy, fault", [((2, 2), None), ((2,), "each axis"), ((3, 1), "8 devices"), ((8, 1), "divide")]
)
def test_a_strategy_is_validated_and_changes_no_number(strategy, fault):
    ms.set_auto_parallel_context(parallel_mode="semi_auto_parallel", device_num=8, full_batch=True)
    net = Around(None, lambda _, x: ops.ReLU().shard((strategy,))(x))
    if fault:
        with pytest.raises(RuntimeError, match=fault):
            net(tensor([[1, -1], [2, 3]]))
    else:
        assert_close(net(tensor([[1, -1], [2, 3]])), [[1, 0], [2, 3]])


def test_every_ready_made_gradient_is_looked_for():
    """A name that the search missed would run the forward pass twice, and move batch statistics twice."""
    exported = {name for name in ops.__all__ if getattr(getattr(ops, name), "differentiates", False) is True}
    assert "GradOperation" in exported
    assert exported <= reuse._LAZY_NAMES
