"""Boosted training against MindSpore 1.10.0's recorded losses, and accumulation against one large batch."""

import numpy as np
import pytest

import msops as ms
from msops import Tensor, boost, nn


def pattern(*shape):
    return Tensor(np.sin(np.arange(np.prod(shape)) ** 1.5).reshape(shape).astype("f"))


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.a, self.b, self.c, self.d, self.e = (nn.Dense(3, 3, pattern(3, 3), pattern(3)) for _ in range(5))

    def construct(self, x):
        return self.e(self.d(self.c(self.b(ms.ops.tanh(self.a(x))))))


@pytest.fixture(autouse=True)
def _plain_afterwards():
    yield
    boost.AutoBoost("O0")


def only(method, **settings):
    return {"boost": {"mode": "manual", "less_bn": False, "grad_freeze": False, method: True}, method: settings}


def boosted(net, optimizer, config, **settings):
    model = ms.Model(net, nn.MSELoss(), optimizer, {"mse"}, boost_level="O1", boost_config_dict=config, **settings)
    return model.train_network


@pytest.mark.parametrize(
    ("config", "recorded"),
    [
        ("", [1.09213, 0.96972, 0.85467, 0.80526]),
        (only("less_bn"), [1.09213, 0.93718, 0.80483, 0.72096]),
        (only("grad_freeze", param_groups=3, total_steps=20), [1.98343, 2.21535, 1.55246, 1.24129]),
        (
            only("grad_freeze", param_groups=3, total_steps=20, freeze_type=0, freeze_p=0.4),
            [1.98343, 2.21535, 2.00144, 1.75604],
        ),
    ],
)
def test_recorded_losses(config, recorded):
    np.random.seed(0)
    weights = (net := Net()).trainable_params()
    groups = [{"params": weights[::2], "weight_decay": 0.1}, {"params": weights[1::2]}, {"order_params": weights}]
    step = boosted(net, nn.Momentum(groups, np.linspace(0.02, 0.005, 8).tolist(), 0.9), config)
    losses = [float(step(pattern(4, 3) * scale, pattern(4, 3))) for scale in range(1, 9)]
    assert losses[::2] == pytest.approx(recorded, abs=2e-5)


@pytest.mark.parametrize("way", ["model", "scaled", "cell"])
def test_accumulated_batches_train_as_one(way):
    x, y, whole, parts = pattern(6, 3), pattern(6, 3) ** 2, Net(), Net()
    plain = nn.TrainOneStepCell(nn.WithLossCell(whole, nn.MSELoss()), nn.Momentum(whole.trainable_params(), 0.1, 0.9))
    optimizer = nn.Momentum(parts.trainable_params(), 0.1, 0.9)
    if way == "cell":
        accumulate, loss = boost.GradientAccumulation(3, optimizer), nn.WithLossCell(parts, nn.MSELoss())
        gradient = ms.ops.GradOperation(get_by_list=True)(loss, optimizer.parameters)

        def step(*batch):
            accumulate(loss(*batch), gradient(*batch))
    else:
        manager = ms.FixedLossScaleManager(8) if way == "scaled" else None
        step = boosted(
            parts, optimizer, only("grad_accumulation", grad_accumulation_step=3), loss_scale_manager=manager
        )
    for _ in range(2):
        plain(x, y)
        for start in 0, 2, 4:
            step(x[start : start + 2], y[start : start + 2])
    np.testing.assert_allclose(parts.a.weight.asnumpy(), whole.a.weight.asnumpy(), atol=1e-6)


def test_the_boosted_step_without_a_method_is_plain_descent():
    net = nn.Dense(1, 1, 3, has_bias=False)
    step = boost.BoostTrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params(), 0.125))
    assert [float(step(Tensor([[1.0]]), Tensor([[1.0]]))) for _ in range(2)] == [2**2, (2 - 0.125 * 4) ** 2]


def test_lars_is_built_again_around_a_new_optimizer():
    weights = Net().trainable_params()
    process = boost.OptimizerProcess(nn.LARS(nn.Momentum(weights, 0.1, 0.5), use_clip=True))
    process.origin_params = weights[:2]
    made = process.generate_new_optimizer()
    assert (made.use_clip, len(made.parameters), float(made.opt.momentum)) == (True, 2, 0.5)


@pytest.mark.parametrize(
    ("layer", "config", "cause"),
    [(nn.BatchNorm2d, "", "BatchNorms"), (nn.BatchNorm1d, only("dim_reduce"), "dim_reduce")],
)
def test_what_is_lacking_is_refused(layer, config, cause):
    ms.set_context(mode=ms.GRAPH_MODE)
    net = nn.SequentialCell(layer(3))
    with pytest.raises(NotImplementedError, match=cause):
        boosted(net, nn.SGD(net.trainable_params()), config)
