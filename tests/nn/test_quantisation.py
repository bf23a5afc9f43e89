import numpy as np
import pytest

from msops import nn, ops
from msops.core.settings import context, target
from msops.nn.quantisation import calibration
from msops.nn.quantisation.conversion import (
    OptimizeOption,
    QuantizationAwareTraining,
    convert_quant_network,
    create_quant_config,
)
from msops.nn.quantisation.dtypes import QuantDtype
from tests.helpers import assert_close, randn, tensor

LEARNED = {"optimize_option": OptimizeOption.LEARNED_SCALE, "symmetric": True, "narrow_range": True, "freeze_bn": 0}


def names(net):
    return [parameter.name for parameter in net.get_parameters()]


def gradients(net, x, dout):
    weights = net.trainable_params()
    grad = ops.GradOperation(get_by_list=True, sens_param=True)(net, weights)
    return {weight.name.rpartition(".")[2]: g for weight, g in zip(weights, grad(tensor(x), tensor(dout)))}


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.first = nn.Conv2dBnAct(2, 2, 3, has_bn=True, weight_init=tensor(randn(2, 2, 3, 3) / 4), activation="relu")
        self.second = nn.Conv2dBnAct(2, 2, 1, weight_init=tensor(randn(2, 2, 1, 1)), activation="leakyrelu")
        self.plus, self.mean = ops.Add(), ops.ReduceMean()
        self.head = nn.DenseBnAct(2, 3, tensor(randn(3, 2)))

    def construct(self, x):
        return self.head(self.mean(self.plus(x, self.second(self.first(x))), (2, 3)))


def test_an_observer_follows_the_range_only_in_training(both_modes):
    observer = nn.FakeQuantWithMinMaxObserver(quant_dtype=QuantDtype.INT2).set_train()
    assert_close(observer(tensor([-1, 0.4, 1.2, 2])), [-1, 0, 1, 2])
    x = tensor([-3, 0.6, 9])
    assert_close(observer.set_train(False)(x), [-1, 1, 2])
    assert_close(ops.GradOperation()(observer)(x), [0, 1, 0])


@pytest.mark.parametrize("device, top", [("Ascend", 5.5), ("GPU", 1.5)])
def test_each_device_weighted_the_average_its_own_way(device, top):
    context.set_context(device_target=device)
    observer = nn.FakeQuantWithMinMax(ema=True, ema_decay=0.9).set_train()
    observer(tensor([0, 1]))
    assert_close(observer.maxq, [top])


def test_rounding_waits_for_the_delay():
    observer, x = nn.FakeQuantWithMinMax(num_bits=2, quant_delay=2).set_train(), tensor([0, 1.25, 3])
    assert [float(observer(x)[1]) for _ in range(3)] == [1.25, 1.25, 1]


def test_a_learned_range_gets_a_gradient():
    settings = {"quant_dtype": QuantDtype.INT2, "symmetric": True, "narrow_range": True, "mode": "LEARNED_SCALE"}
    observer, x = nn.FakeQuantWithMinMaxObserver(-2, 2, **settings).set_train(), [-5, 0.5, 1.5]
    assert_close(observer(tensor(x)), [-2, 0, 2])
    assert_close(gradients(observer, x, [1, 10, 100])["maxq"], [-1 - 10 * 0.25 + 100 * 0.25])


@pytest.mark.parametrize(
    "args, named",
    [
        ((True, 2), {}),
        ((), {"per_channel": True, "num_bits": 2}),
        ((create_quant_config(per_channel=(True, False)), QuantDtype.INT2), {}),
        ((), {"quant_config": create_quant_config(per_channel=(True, False), quant_dtype=QuantDtype.INT2)}),
    ],
)
def test_layers_take_the_old_arguments_and_the_new(args, named):
    weight, expected = np.array([[0, 1.2, 3], [-6, -3.5, 0]]), np.array([[0, 1, 3], [-6, -4, 0]])
    dense = nn.DenseQuant(3, 2, tensor(weight), "ones", True, None, *args, **named).set_train()
    assert_close(dense(tensor(np.eye(3))), expected.T + 1)
    assert names(dense) == ["weight", "bias", "fake_quant_weight.minq", "fake_quant_weight.maxq"]
    conv = nn.Conv2dQuant(3, 2, 1, 1, "same", 0, 1, 1, False, tensor(weight[..., None, None]), "zeros", *args, **named)
    assert_close(conv.set_train()(tensor(np.eye(3)[..., None, None])), expected.T[..., None, None])


@pytest.mark.parametrize("layer", [nn.Conv2dBnFoldQuant, nn.Conv2dBnFoldQuantOneConv])
def test_folding_alone_changes_neither_result_nor_gradient(layer):
    x, dout, weight, gamma = randn(4, 2, 3, 3), randn(4, 3, 3, 3), tensor(randn(3, 2, 3, 3)), tensor([1, 2, 3])
    folded = layer(2, 3, 3, weight_init=weight, gamma_init=gamma, var_init=gamma, momentum=0.5, fake=False)
    norm = nn.BatchNorm2d(3, gamma_init=gamma, moving_var_init=gamma, momentum=0.5)
    plain = nn.SequentialCell(nn.Conv2d(2, 3, 3, weight_init=weight), norm)
    for training in False, True:
        folded.set_train(training), plain.set_train(training)
        assert_close(folded(tensor(x)), plain(tensor(x)).asnumpy(), atol=1e-4)
        ours = gradients(folded, x, dout)
        for name, expected in gradients(plain, x, dout).items():
            assert_close(ours[name], expected.asnumpy(), atol=2e-4)
    assert_close(folded.moving_mean, norm.moving_mean.asnumpy())


def test_folded_statistics_freeze():
    layer = nn.Conv2dBnFoldQuant(1, 1, 1, weight_init="ones", momentum=0.0, fake=False, freeze_bn=1).set_train()
    layer(tensor([[[[1, 3, 5]]]]))
    assert_close(layer(tensor([[[[3, 7]]]])), [[[[0, 2]]]], atol=1e-5)
    assert_close(layer.step, [2], np.int32)


def test_activations_and_arithmetic():
    x = tensor([-3, 0.4, 1.3, 3])
    assert_close(nn.ActQuant(nn.ReLU(), quant_dtype=QuantDtype.INT2).set_train()(x), [0, 0, 1, 3])
    for old in nn.ActQuant(nn.ReLU(), num_bits=2), nn.ReLU6Quant(num_bits=2):
        assert_close(old(x * 2), [0, 0, 2, 6])
    assert_close(nn.LeakyReLUQuant(nn.LeakyReLU(1.0), num_bits=2)(x), [-4, 0, 0, 4])
    assert_close(nn.TensorAddQuant(num_bits=2)(x, x * 0.7), [-4, 0, 4, 4])
    assert_close(nn.MulQuant(0.9, False, 2)(x, x), [4, 0, 0, 4])


@pytest.mark.parametrize(
    "settings, kind",
    [
        ({}, nn.Conv2dBnFoldQuantOneConv),
        ({"one_conv_fold": False, "per_channel": [True, False]}, nn.Conv2dBnFoldQuant),
        ({"bn_fold": False}, nn.Conv2dBnWithoutFoldQuant),
        (LEARNED, nn.Conv2dBnFoldQuantOneConv),
    ],
)
def test_a_converted_network_stays_near_the_float_one(settings, kind):
    x, net, quantised = tensor(randn(4, 2, 3, 3)), Net(), QuantizationAwareTraining(**settings).quantize(Net())
    net.head.dense.bias.set_data(tensor([1, 2, 3]))
    calibration.load_nonquant_param_into_quant_net(quantised, net.parameters_dict())
    assert type(quantised.first.conv) is kind
    training = settings is not LEARNED
    error = abs(quantised.set_train(training)(x).asnumpy() - net.set_train(training)(x).asnumpy())
    assert 0 < error.max() < 0.2


def test_names_after_conversion():
    common = {"first.conv.gamma", "first.conv.fake_quant_weight.minq", "head.activation.fake_quant_act.maxq"}
    new, old = set(names(QuantizationAwareTraining().quantize(Net()))), set(names(convert_quant_network(Net())))
    assert new >= {*common, "plus.fake_quant_act.minq", "mean.fake_quant_act.minq"}
    assert old >= {*common, "tensor_add.fake_quant_act.minq", "second.activation.fake_quant_act_after.minq"}
    target.choose_release("1.2")
    between = names(QuantizationAwareTraining().quantize(Net()))
    assert "add.fake_quant_act.minq" in between and "mean.fake_quant_act.minq" not in between


def test_conversion_did_not_fold_by_default_in_0_5():
    assert type(convert_quant_network(Net()).first.conv) is nn.Conv2dBnFoldQuant
    target.choose_release("0.5")
    assert type(convert_quant_network(Net()).first.conv) is nn.Conv2dBnWithoutFoldQuant
    assert convert_quant_network(Net(), bn_fold=True).first.conv.freeze_bn == 0


@pytest.mark.parametrize("rest", [(True,), (np.int8, True)], ids=["1.2", "1.3"])
def test_a_symmetric_range_has_no_zero_point(rest):
    scale, zero_point = calibration.cal_quantization_params(np.array([-1.0]), np.array([3.0]), -127, 127, *rest)
    np.testing.assert_allclose([scale, zero_point], [[3 / 127], [0]])


def test_mixed_bits(capsys):
    quantizer = QuantizationAwareTraining(**LEARNED)
    net = quantizer._set_mixed_bits(quantizer.quantize(Net()), [[4, 8], [8, 8], [2, 8]])
    assert_close(net.first.conv.fake_quant_weight.quant_max, [7])
    calibration.query_quant_layers(net)
    assert dict(line.split() for line in capsys.readouterr().out.splitlines())["head.dense.fake_quant_weight"] == "INT2"


def test_from_a_range_to_integers():
    observer = nn.FakeQuantWithMinMaxObserver(-1, 4.1)
    scale, zero, _, _ = calibration.scale_zp_max_min_from_fake_quant_cell(observer, np.int8)
    np.testing.assert_allclose([scale, zero], [[0.02], [-78]], rtol=1e-6)
    assert calibration.weight2int(np.array([[-2, 0, 1.0]]), scale, zero, -128, 127).tolist() == [[-128, -78, -28]]
    assert QuantDtype.switch_signed(QuantDtype.INT4) is QuantDtype.UINT4


def test_the_threshold_leaves_an_outlier_out():
    assert 2 < calibration.compute_kl_threshold(np.append(randn(9999), 20), QuantDtype.INT4) < 5


@pytest.mark.parametrize(
    "make, error",
    [
        (lambda: nn.FakeQuantWithMinMaxObserver(1, 1), ValueError),
        (lambda: nn.FakeQuantWithMinMaxObserver([0, 1]), ValueError),
        (lambda: nn.FakeQuantWithMinMaxObserver(mode="LEARNED_SCALE"), ValueError),
        (lambda: nn.DenseQuant(2, 2, quant_config="int8"), TypeError),
        (lambda: nn.ActQuant(ops.ReLU()), TypeError),
        (lambda: nn.HSwishQuant(nn.ReLU()), ValueError),
        (lambda: create_quant_config(per_channel=True), ValueError),
        (lambda: QuantizationAwareTraining(optimize_option=OptimizeOption.LEARNED_SCALE), ValueError),
        (lambda: convert_quant_network(convert_quant_network(Net())), ValueError),
        (lambda: convert_quant_network(nn.DenseBnAct(2, 2, activation="tanh")), ValueError),
        (lambda: calibration.load_nonquant_param_into_quant_net(Net(), {}), ValueError),
    ],
)
def test_refusals(make, error):
    with pytest.raises(error):
        make()
