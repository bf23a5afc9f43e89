import numpy as np
import pytest

import msops as ms
from msops import nn
from msops.core.settings import context, target
from msops.train import amp
from msops.train import loss_scale_manager as scaling
from tests.helpers import assert_close, randn, tensor


class Spy(nn.Cell):
    def construct(self, x):
        self.saw = x.dtype
        return x


class SpiedNorm(nn.BatchNorm1d, Spy):
    construct = Spy.construct


class SpiedDense(nn.Dense):
    def construct(self, x):
        return super().construct(Spy.construct(self, x))


@pytest.mark.parametrize(
    ("level", "bits"), [("O0", [32, 32, 32]), ("O1", [16, 32, 32]), ("O2", [16, 32, 16]), ("O3", [16, 16, 16])]
)
@pytest.mark.parametrize("as_step", [True, False])
def test_levels(level, bits, as_step):
    layers = [SpiedDense(2, 2), SpiedNorm(2), Spy()]
    net, x = nn.SequentialCell(layers), tensor(randn(3, 2))
    names = list(net.parameters_dict())
    if as_step:
        step = amp.build_train_network(net, nn.SGD(net.trainable_params()), nn.MSELoss(), level)
        result = step(x, x)
        assert step.training
        assert isinstance(result, tuple) == (level == "O2")
    else:
        assert amp.auto_mixed_precision(net, level)(x).dtype is ms.float32
    assert [layer.saw for layer in layers] == [getattr(ms, f"float{n}") for n in bits]
    assert list(net.parameters_dict()) == names


@pytest.mark.parametrize(("drops", "divisor"), [(True, 1.0), (False, 8.0)])
def test_a_fixed_scale_is_divided_out_by_the_step_or_by_the_optimizer(drops, divisor):
    net = nn.Dense(1, 1, "ones", has_bias=False)
    optimizer, manager = nn.SGD([net.weight], 0.25, loss_scale=divisor), ms.FixedLossScaleManager(8, drops)
    amp.build_train_network(net, optimizer, loss_scale_manager=manager)(tensor([[2]]))
    assert_close(net.weight, [[0.5]])


def test_dynamic_managers_and_scalers_follow_one_rule():
    manager, scaler = ms.DynamicLossScaleManager(2, 2, 2), scaling.DynamicLossScaler(2, 2, 2)
    for overflow, expected in zip([0, 0, 0, 1, 1, 1, 0, 0], [2, 4, 4, 2, 1, 1, 1, 2]):
        manager.update_loss_scale(overflow)
        scaler.adjust(not overflow)
        assert manager.get_loss_scale() == float(scaler.scale(tensor(1))) == expected
    assert_close(scaler.unscale((tensor(1, np.float16),))[0], 0.5, np.float16)


@pytest.mark.parametrize("device", ["CPU", "Ascend"])
def test_all_finite(device):
    context.set_context(device_target=device)
    status = amp.init_status()
    assert not amp.all_finite((tensor(1), tensor(1) / 0), status)
    assert amp.all_finite((tensor(1) / 2,), status)


@pytest.mark.parametrize(
    ("error", "options"),
    [
        (ValueError, {"level": "O4"}),
        (ValueError, {"level": "auto"}),
        (ValueError, {"keep_norm": True}),
        (TypeError, {"cast_model_type": ms.int32}),
        (TypeError, {"loss_scale_manager": 128}),
    ],
)
def test_misuse(error, options):
    net = nn.Dense(1, 1)
    with pytest.raises(error, match=next(iter(options))):
        amp.build_train_network(net, nn.SGD([net.weight]), **options)


@pytest.mark.parametrize(("release", "dtype"), [("1.5", ms.float32), ("1.6", ms.float16)])
def test_the_automatic_level_once_kept_batch_norm_on_ascend(release, dtype):
    target.choose_release(release)
    context.set_context(device_target="Ascend")
    net = nn.SequentialCell(nn.Dense(2, 2), norm := SpiedNorm(2))
    ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params()), amp_level="auto").predict(tensor([[1, 2]]))
    assert norm.saw is dtype
