"""Layers and optimizers whose weights or formulas changed. Expected values follow from each side's formula."""

import numpy as np

import msops as ms
from msops import nn
from msops.core.settings import differences as rows
from msops.nn.quantisation.conversion import QuantizationAwareTraining
from tests.differences.sides import sides
from tests.helpers import tensor


def names(cell):
    return [weight.name for weight in cell.get_parameters()]


@sides(rows.LSTM_WEIGHT_PER_DIRECTION, then=(True, True), otherwise=(False, False))
def test_lstm_weights_on_ascend():
    lstm = nn.LSTM(1, 64, dropout=0.5).set_train()
    return "weight_fw0" in names(lstm), not lstm(tensor([[[1]]]))[0].asnumpy().all()


def varies(lstm):
    return len({lstm(tensor([[[1]]]))[0].asnumpy().tobytes() for _ in range(2)}) == 2


@sides(rows.LSTM_IGNORES_DROPOUT, then=False, otherwise=True)
def test_lstm_dropout_in_training():
    return varies(nn.LSTM(1, 64, 2, dropout=0.5).set_train())


@sides(rows.LSTM_ALWAYS_DROPS, then=True, otherwise=False)
def test_lstm_dropout_outside_training():
    return varies(nn.LSTM(1, 64, 2, dropout=0.5))


@sides(rows.DEPTHWISE_FILTERS_IN_ONE_ROW, then=[(1, 2, 1, 1)] * 2, otherwise=[(2, 1, 1, 1)] * 2)
def test_depthwise_weights():
    conv = nn.Conv2d(2, 2, 1, group=2, weight_init=tensor([[[[2]]], [[[3]]]]))
    assert conv(tensor([[[[1]], [[10]]]])).asnumpy().ravel().tolist() == [2, 30]
    return [conv.weight.shape, nn.Conv2dBnWithoutFoldQuant(2, 2, 1, group=2).weight.shape]


@sides(rows.FOLDED_DEPTHWISE_FILTERS_IN_ONE_ROW, then=(1, 2, 1, 1), otherwise=(2, 1, 1, 1))
def test_folded_depthwise_weights():
    conv = nn.Conv2dBnFoldQuant(2, 2, 1, group=2, weight_init="ones", gamma_init=tensor([2, 3]), per_channel=True)
    conv.fake = False
    np.testing.assert_allclose(conv(tensor([[[[1]], [[10]]]])).asnumpy().ravel(), [2, 30], rtol=1e-4)
    assert conv.fake_quant_weight(conv.weight).shape == conv.weight.shape
    return conv.weight.shape


@sides(rows.SHAPE_FIELDS_ACT, then=(1, 1), otherwise=(1,))
def test_a_field_that_is_assigned_afterwards():
    total = ms.ops.ReduceSum()
    total.keep_dims = True
    return total(tensor([[1, 2]]), 1).shape


@sides(rows.FANS_COUNT_TWO_SIDES, then=1.0, otherwise=0.5)
def test_the_bound_of_a_3d_filter():
    weight = nn.Conv3d(1, 100, (2, 3, 4), weight_init="HeUniform").weight  # the bound is √(6 / fan in)
    return round(float(weight.asnumpy().max()), 1)


@sides(rows.LAYER_NORM_IGNORES_EPSILON, then=[[-1, 1]], otherwise=[[-0.5, 0.5]], on=("CPU", "Ascend"))
def test_layer_norm_epsilon():
    return nn.LayerNorm((2,), epsilon=3.0)(tensor([[0, 2]]))


@sides(rows.GROUP_NORM_IS_UNBIASED, then=np.array([-1, 1]) / 2, otherwise=np.array([-1, 1]) / 3**0.5)
def test_group_norm_variance():
    return nn.GroupNorm(1, 2, eps=2.0)(tensor([[[[0]], [[2]]]])).reshape(2)


@sides(rows.GROUP_NORM_WEIGHTS_HAVE_RANK_3, then=(2, 1, 1), otherwise=(2,))
def test_group_norm_weights():
    return nn.GroupNorm(1, 2).gamma.shape


@sides(rows.GROUP_NORM_HAS_CONSTANTS, then=[], otherwise=["gamma", "beta"])
def test_group_norm_without_weights():
    norm = nn.GroupNorm(1, 2, affine=False, beta_init="ones")
    assert norm(tensor([[[[3]], [[3]]]])).asnumpy().ravel().tolist() == [1, 1]
    return names(norm)


@sides(rows.CENTRAL_CROP_ROUNDS, then=(1, 3, 3), otherwise=(1, 5, 5))
def test_central_crop():
    return nn.CentralCrop(0.5)(tensor(np.ones((1, 7, 7)))).shape


@sides(rows.CONVERSION_TURNS_MOMENTUM_ROUND, then=0.25, otherwise=0.75)
def test_the_momentum_of_a_converted_block():
    block = nn.Conv2dBnAct(1, 1, 1, has_bn=True, momentum=0.75)
    return QuantizationAwareTraining(one_conv_fold=False).quantize(block).conv.momentum


@sides(rows.ONE_CONV_MOMENTUM_WEIGHS_THE_BATCH, then=[3], otherwise=[1])
def test_the_moving_mean_of_one_folded_convolution():
    conv = nn.Conv2dBnFoldQuantOneConv(1, 1, 1, momentum=0.75, weight_init="ones", fake=False).set_train()
    conv(tensor([[[[3, 5]]]]))
    return conv.moving_mean


@sides(rows.CONSTANT_RATES_COUNT_NO_STEPS, then=[False, True], otherwise=[True, True])
def test_the_count_of_steps():
    optimizers = [nn.Momentum([ms.Parameter(tensor([1]), "w")], rate, 0.9) for rate in (0.1, [0.1])]
    for optimizer in optimizers:
        optimizer((tensor([1]),))
    return ["global_step" in names(optimizer) for optimizer in optimizers]


@sides(rows.MEAN_SQUARE_STARTS_AT_0, then=[0], otherwise=[1])
def test_the_first_mean_square():
    return nn.RMSProp([ms.Parameter(tensor([1]), "w")]).ms[0]


@sides(rows.CENTRALIZATION_IS_BY_LAST_AXIS, then=[[1, -1]], otherwise=[[-1, -3]])
def test_centralization():
    weight = ms.Parameter(tensor([[0, 0]]), "w")
    nn.SGD([{"params": [weight], "grad_centralization": True}], 1.0)((tensor([[1, 3]]),))
    return weight


@sides(rows.SCALE_IS_NAMED_LOSS_SCALE, then="loss_scale", otherwise="scale_sense")
def test_the_key_of_the_loss_scale():
    net = nn.Dense(1, 1)
    return nn.TrainOneStepWithLossScaleCell(net, nn.SGD(net.trainable_params()), tensor(8)).scale_sense.name
