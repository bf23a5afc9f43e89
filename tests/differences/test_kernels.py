"""Expected values follow from each kernel's formula. Those of the CPU were also measured on the real releases."""

import numpy as np
import pytest

import msops as ms
from msops import nn, ops
from msops.core.settings import context
from msops.core.settings import differences as rows
from tests.differences.sides import sides
from tests.helpers import assert_close, tensor, weight

SIGNS, ZEROS, TABLE = tensor([-1, 0, 1]), tensor([0, 0, 0]), tensor([10, 20])


def gradients(function, *inputs):
    return ops.GradOperation(get_all=True)(function)(*inputs)


def ints(values):
    return tensor(values, np.int32)


@sides(
    rows.MAXIMUM_TIES_TO_SECOND,
    then=[[0, 0, 1], [1, 1, 0], [0.5, 1, 1]],
    otherwise=[[0, 1, 1], [1, 0, 0], [0.5, 0.5, 1]],
)
def test_ties_in_maximum():
    return ops.stack([*gradients(ops.maximum, SIGNS, ZEROS), *gradients(nn.LeakyReLU(0.5), SIGNS)])


@sides(rows.MINIMUM_TIES_TO_SECOND, then=[[1, 0, 0], [0, 1, 1], [2, 1, 1]], otherwise=[[1, 1, 0], [0, 0, 1], [2, 2, 1]])
def test_ties_in_minimum():
    return ops.stack([*gradients(ops.minimum, SIGNS, ZEROS), *gradients(nn.LeakyReLU(2), SIGNS)])


@sides(rows.RELU6_IS_FLAT_AT_SIX, then=[[0, 1, 0, 0]] * 2, otherwise=[[0, 1, 1, 0]] * 2)
def test_relu6_at_six():
    slopes = [gradients(nn.ReLU6(), tensor([0, 5.996, 6, 7], dtype))[0] for dtype in (np.float32, np.float16)]
    return ops.stack([slope.astype(ms.float32) for slope in slopes])


@sides(rows.UNIQUE_SORTS, then=[1, 5, 1, 0, 1], otherwise=[5, 1, 0, 1, 0])
def test_unique():
    return ops.concat(ops.Unique()(ints([5, 1, 5])))


@sides(rows.TOP_K_IS_UNSORTED_BY_DEFAULT, then=False, otherwise=True)
def test_the_default_of_top_k():
    return ops.TopK().sorted


@sides(rows.UNSORTED_TOP_K_KEEPS_PLACES, then=[5, 7, 3], otherwise=[7, 5, 3])
def test_unsorted_top_k():
    return ops.TopK(False)(tensor([1, 5, 2, 7, 3]), 3)[0]


def gathered(index):
    try:
        return float(ops.gather(TABLE, ints(index), 0))
    except RuntimeError:
        return None


@sides(rows.NEGATIVE_GATHER_IS_ZERO, then=0, otherwise=20)
def test_gather_at_a_negative_index():
    return gathered(-1) or 0


@sides(rows.GATHER_CHECKS_INDICES, then=None, otherwise=0)
def test_gather_past_the_end():
    return gathered(2)


@sides(rows.INTEGER_DIV_FLOORS, then=[3, -4, 3, -3], otherwise=[3, -3, 3, -3])
def test_integer_division():
    return ops.concat([ops.Div()(ints([7, -7]), 2), ints([7, -7]) / 2])


@sides(rows.BATCH_VARIANCE_IS_UNBIASED, then=[2], otherwise=[1])
def test_the_moving_variance():
    layer = nn.BatchNorm1d(1, eps=1e-12, momentum=0.0).set_train()
    assert_close(layer(tensor([[1], [3]])), [[-1], [1]])
    return layer.moving_variance


def test_ascend_gives_the_unbiased_variance_and_differentiates_the_biased():
    def standardized(x):
        return ops.BatchNorm(True, 1e-12)(x, tensor([1]), tensor([0]), None, None)

    context.set_context(device_target="Ascend")
    x = tensor([[-1], [0], [1]])
    assert_close(standardized(x)[2], [1])
    assert_close(gradients(lambda x: standardized(x)[0][0], x)[0], np.array([[1], [-2], [1]]) / 6 * 1.5**0.5)


def layer_norm(x):
    return ops.LayerNorm(0, 0, epsilon=2.0)(x, ops.ones_like(x), ops.zeros_like(x))[0]


@sides(rows.LAYER_NORM_EPSILON_IS_FIXED, then=[-1, 1], otherwise=np.array([-1, 1]) / 3**0.5)
def test_the_epsilon_of_layer_norm():
    return layer_norm(tensor([0, 2]))


@sides(rows.LAYER_NORM_GRADIENT_EPSILON_IS_FIXED, then=[0, 0], otherwise=np.array([1, -1]) / 3**1.5)
def test_the_epsilon_in_the_gradient_of_layer_norm():
    return gradients(lambda x: layer_norm(x)[0], tensor([0, 2]))[0]


@sides(rows.EPSILON_BOUNDS_THE_NORM, then=[0.6, 0.8], otherwise=[0.3, 0.4])
def test_a_short_vector():
    return ops.L2Normalize()(tensor([0.003, 0.004]))


@sides(rows.AVERAGES_COUNT_PADDING, then=[[[[1]]]], otherwise=[[[[9]]]])
def test_padded_averages():
    return nn.AvgPool2d(3, 1, "same")(tensor([[[[9]]]]))


def cross_entropies(gap):
    logits = tensor([[0, gap]])
    dense = ops.SoftmaxCrossEntropyWithLogits()(logits, tensor([[1, 0]]))[0][0]
    return ops.stack([dense, ops.SparseSoftmaxCrossEntropyWithLogits()(logits, ints([0]))])


@sides(rows.CROSS_ENTROPY_IS_CAPPED, then=[87.3365] * 2, otherwise=[100] * 2)
def test_a_large_cross_entropy():
    return cross_entropies(100)


@sides(rows.VANISHED_PROBABILITY_IS_REPLACED, then=[13.81551] * 2, otherwise=[200] * 2, on=["GPU", "Ascend"])
def test_a_vanished_probability():
    return cross_entropies(200)


def after_a_step(optimizer, *settings):
    w = weight([0])
    optimizer([w], 1.0, *settings, use_nesterov=True)((tensor([1]),))
    return w


@sides(rows.ADAM_IGNORES_NESTEROV, then=[-1], otherwise=[-1.5])
def test_nesterov_in_adam():
    return after_a_step(nn.Adam, 0.5, 0.5)


@sides(rows.MOMENTUM_IGNORES_NESTEROV, then=[-1], otherwise=[-1.5])
def test_nesterov_in_momentum():
    return after_a_step(nn.Momentum, 0.5)


@sides(rows.SUPPRESSION_IGNORES_SCORES, then=[0.25], otherwise=[0.5])
def test_which_box_survives():
    boxes, _, mask = ops.NMSWithMask()(tensor([[0, 0, 9, 9, 0.25], [0, 0, 9, 9, 0.5]]))
    return ops.masked_select(boxes[:, 4], mask)


def test_boxes_of_equal_score_come_as_recorded_from_1_10():
    boxes = [[n, 0, 50, 50, score] for n, score in enumerate([0, 1, 0, 1, 1, 2, 0, 2, 0, 0, 0])]
    assert_close(ops.NMSWithMask()(tensor(boxes))[0][:, 0], [5, 7, 1, 3, 4, 8, 10, 9, 6, 2, 0])


@sides(rows.DECODED_BOXES_END_AT_LAST_PIXEL, then=[[0, 0, 5, 3]], otherwise=[[0, 0, 6, 4]])
def test_a_decoded_box_past_the_edge():
    return ops.BoundingBoxDecode((4, 6))(tensor([[0, 0, 9, 9]]), tensor([[0, 0, 0, 0]]))


def aligned(region, samples=1, end_mode=1, row=(1, 2, 4, 8, 16)):
    return ops.ROIAlign(1, 1, 1.0, samples, end_mode)(tensor([[[row] * 5]]), tensor([[0, *region]])).reshape(())


@sides(rows.EMPTY_REGIONS_ARE_SKIPPED, then=0, otherwise=1)
def test_a_region_of_zeros():
    return aligned([0, 0, 0, 0], row=[1] * 5)


def test_regions_of_zeros_that_pad_a_batch_add_no_gradient():
    regions = tensor([[0, 0, 0, 0, 0], [0, 1, 1, 3, 3], [0, 0, 0, 0, 0]])
    spread = gradients(ops.ROIAlign(1, 3, 1.0, 2), tensor(np.ones((1, 1, 6, 6))), regions)[0].asnumpy()
    assert (spread.sum(), spread[0, 0, 0, 0]) == (pytest.approx(3), 0)  # each bin shares out a gradient of 1


@sides(rows.REGION_SAMPLES_ROUND_UP, then=(1.375 + 2.25) / 2, otherwise=1.75)
def test_the_samples_of_a_bin():
    return aligned([0, 0, 1.5, 1], samples=0, end_mode=0)


@sides(rows.REGIONS_SHIFT_HALF_A_PIXEL, then=3, otherwise=6)
def test_the_end_of_a_region():
    return aligned([1, 1, 3, 3])


def test_gradient_rules_that_are_not_derivatives_are_as_recorded_from_1_10():
    assert_close(gradients(lambda x: ops.gather(x, ints([0, -1]), 0), TABLE)[0], [1, 0])
    assert_close(gradients(ops.selu, tensor([-1, 1]))[0], [-0.117, 1.0507], atol=1e-4)
    region = tensor([[0, 0, 0, 1, 1]])
    spread = gradients(ops.ROIAlign(1, 1, 1.0, 2, 0), tensor(np.ones((1, 1, 3, 3))), region)[0]
    assert_close(spread[0, 0], np.outer([1, 2, 1], [1, 2, 1]) / 16)


def lstm(w, layers, hidden=1, dropout=0.0):
    state = tensor(np.zeros((layers, 1, hidden)))
    operator = ops.LSTM(hidden, hidden, layers, False, False, dropout)
    return operator(tensor(np.ones((1, 1, hidden))), state, state, tensor(w).reshape(-1, 1, 1))[0].asnumpy()


@sides(rows.FLAT_LSTM_WEIGHT_IS_CUDNNS, then=False, otherwise=True)
def test_where_the_second_layer_finds_its_input_matrix():
    return lstm([1] * 8 + [0] * 8, layers=2).any()


@sides(rows.LSTM_KERNEL_IGNORES_DROPOUT, then=True, otherwise=False)
def test_dropout_in_the_lstm_kernel():
    return len({lstm(np.full(16 * 32**2, 0.02), 2, 32, 0.5).tobytes() for _ in range(4)}) == 1


@sides(rows.EMA_DECAY_WEIGHTS_THE_NEW, then=[3], otherwise=[1])
def test_the_average_of_a_range():
    return ops.MinMaxUpdatePerLayer(True, 0.75)(tensor([4]), tensor([0]), tensor([0]))[1]


@sides(rows.QUANT_DELAY_IS_IGNORED, then=[1], otherwise=[1.25])
def test_a_delay_in_rounding():
    return ops.FakeQuantPerLayer(2, quant_delay=1)(tensor([1.25]), tensor([0]), tensor([3]))


@pytest.mark.parametrize(("name", "expected"), [("FakeQuantPerLayer", [0, 1]), ("FakeQuantPerChannel", [1, 1])])
def test_the_range_in_which_rounding_passes_a_gradient(name, expected):
    rounding = getattr(ops, name)(symmetric=True)
    assert_close(gradients(rounding, tensor([[-2], [2]]), tensor([-1]), tensor([3]))[0][:, 0], expected)


@sides(rows.FOLDED_BATCH_NORM_NEVER_FREEZES, then=[2], otherwise=[0])
def test_freezing_a_folded_batch_norm():
    layer = nn.Conv2dBnFoldQuant(1, 1, 1, momentum=0.5, weight_init="ones", freeze_bn=0).set_train()
    layer(tensor([[[[3, 5]]]]))
    return layer.moving_mean


@sides(rows.CORRECTION_GRADIENT_IS_UNSUMMED, then=[[[[2, 3]]]], otherwise=[5])
def test_the_gradient_of_a_correction():
    return ops.CorrectionMulGrad()(tensor([[[[1, 1]]]]), tensor([[[[2, 3]]]]), tensor([1]), tensor([1]))[1]


@sides(rows.HALF_SATURATES, then=[65504], otherwise=[np.inf])
def test_an_overflow_of_float16():
    return tensor([40000], np.float16) * 2
