import numpy as np

import msops as ms
from msops import nn, ops
from msops.core.settings import differences as rows
from msops.nn.probability import distribution
from msops.nn.quantisation.conversion import QuantizationAwareTraining, convert_quant_network
from msops.nn.quantisation.dtypes import QuantDtype
from msops.nn.quantisation.observers import create_quant_config
from msops.nn.transformer.feed_forward import Router
from tests.differences.sides import sides
from tests.helpers import tensor, weight


def names(cell):
    return [weight.name for weight in cell.get_parameters()]


@sides(rows.FLAT_LSTM_WEIGHT, then=False, otherwise=True)
def test_lstm_weights_by_matrix():
    return "weight_ih_l0" in names(nn.LSTM(1, 1))


@sides(rows.LSTM_WEIGHT_PER_LAYER, then=True, otherwise=False)
def test_lstm_weights_by_layer():
    return names(nn.LSTM(1, 1, 2)) == ["weight0", "weight1"]


@sides(rows.LSTM_CELL_IS_A_LAYER, then=0, otherwise=4)
def test_the_weights_of_an_lstm_cell():
    return len(names(nn.LSTMCell(1, 1)))


@sides(rows.UNINDEXED_CHILDREN, then=["weight"], otherwise=["0.weight"])
def test_names_in_a_root_container():
    return names(nn.SequentialCell([nn.Dense(1, 1, has_bias=False)]))


@sides(rows.CONV_BN_ACT_MOMENTUM_IS_LOW, then=0.9, otherwise=0.997)
def test_the_momentum_of_a_combined_layer():
    return round(1 - nn.Conv2dBnAct(1, 1, 1, has_bn=True).batchnorm.momentum, 6)


@sides(rows.BATCH_STATISTICS_NEED_TRAINING, then=[[[[1, 3]]]], otherwise=[[[[-1, 1]]]])
def test_batch_statistics_outside_training():
    return nn.BatchNorm2d(1, use_batch_statistics=True)(tensor([[[[1, 3]]]]))


@sides(rows.CROSS_ENTROPY_TAKES_IS_GRAD, then=False, otherwise=True)
def test_the_first_argument_of_the_cross_entropy():
    return nn.SoftmaxCrossEntropyWithLogits(True).sparse


@sides(rows.OLD_SPARSE_CROSS_ENTROPY_IS_A_MEAN, then=(), otherwise=(2,))
def test_the_old_sparse_cross_entropy():
    return nn.SoftmaxCrossEntropyWithLogits(is_grad=False, sparse=True)(
        tensor(np.eye(2)), tensor([0, 1], np.int32)
    ).shape


@sides(rows.DISTRIBUTIONS_ARE_NARROWED, then=ms.float32, otherwise=ms.float64)
def test_the_dtype_of_a_distribution():
    return distribution.Normal(dtype=ms.float64).dtype


@sides(rows.ATTENTION_GIVES_COMPUTE_TYPE, then=ms.float16, otherwise=ms.float32)
def test_the_dtype_of_attention():
    x = tensor(np.ones((1, 2, 2)))
    return nn.MultiHeadAttention(1, 2, 2, 2, 1)(x, x, x, x)[0].dtype


@sides(rows.EXPERTS_SHARE_A_BIAS, then=(3,), otherwise=(1, 2, 1, 3))
def test_the_biases_of_experts():
    return nn.FeedForward(2, 3, 0.0, expert_num=2).mapping.bias.shape


@sides(rows.GATES_ARE_NOT_NORMALISED, then=0.5, otherwise=1)
def test_the_weight_of_a_lone_expert():
    return Router(1, nn.MoEConfig(2))(tensor([[[0]]]))[0].sum()


@sides(rows.CONFIG_LACKS_EXPERT_PARALLEL, then=2, otherwise=1)
def test_the_third_argument_of_the_parallel_settings():
    return nn.TransformerOpParallelConfig(1, 1, 2).pipeline_stage


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.block, self.plus, self.mean = nn.Conv2dBnAct(1, 1, 1, has_bn=True), ops.Add(), ops.ReduceMean()


def quantised_operators():
    return {name.split(".")[0] for name in names(QuantizationAwareTraining().quantize(Net()))}


@sides(rows.QUANTISED_OPERATORS_NAMED_BY_TYPE, then={"add"}, otherwise={"plus"})
def test_the_name_of_a_quantised_operator():
    return quantised_operators() - {"block", "mean"}


@sides(rows.MEANS_ARE_NOT_QUANTISED, then=False, otherwise=True)
def test_a_mean_in_a_quantised_network():
    return "mean" in quantised_operators()


@sides(rows.CONVERSION_DOES_NOT_FOLD, then=nn.Conv2dBnWithoutFoldQuant, otherwise=nn.Conv2dBnFoldQuant)
def test_whether_conversion_folds():
    return type(convert_quant_network(Net()).block.conv)


@sides(rows.QUANTISED_ACTIVATIONS_AVERAGE, then=[0], otherwise=[-6])
def test_the_first_range_of_an_activation():
    return nn.ActQuant(nn.Tanh()).fake_quant_act.minq


@sides(rows.QUANTISED_WEIGHTS_ARE_INT8, then=8, otherwise=4)
def test_the_bits_of_a_weight():
    config = create_quant_config(quant_dtype=(QuantDtype.INT4, QuantDtype.INT4))
    return nn.DenseQuant(1, 1, quant_config=config).fake_quant_weight.num_bits


@sides(rows.DEFAULT_INPUT_SETS_THE_WEIGHT, then=[5], otherwise=[1])
def test_assigning_to_default_input():
    w = weight([1])
    w.default_input = tensor([5])
    return w


def test_assigning_to_default_input_without_a_release_says_what_it_does(monkeypatch):
    monkeypatch.setattr(rows.DEFAULT_INPUT_SETS_THE_WEIGHT, "_has_warned", False)
    monkeypatch.setattr("msops.core.settings.log.warning", (warned := []).append)
    w = weight([1])
    w.default_input = tensor([5])
    assert float(w) == 5 and "`default_input` sets the weight" in warned[0]


@sides(rows.CONSTANT_FILLS_A_TENSOR, then=[5], otherwise=[1])
def test_a_constant_initializer_called_on_a_weight():
    w = weight([1])
    ms.initializer.Constant(5)(w)
    return w
