"""Differences in layers."""

from ..target import Difference, When

FLAT_LSTM_WEIGHT = Difference(
    "`nn.LSTM` parameters", When(until="1.5"), then="One flat `weight`", otherwise="`weight_ih_l0`, ...", names="LSTM"
)
LSTM_WEIGHT_PER_LAYER = Difference(
    "`nn.LSTM` parameters",
    When(until="0.7"),
    then="`weight0`, `weight1`, ...",
    otherwise="One flat `weight`",
    names="LSTM",
)
LSTM_CELL_IS_A_LAYER = Difference(
    "`nn.LSTMCell`",
    When(until="1.5"),
    then="A layer, called with `(x, h, c, w)`",
    otherwise="One step",
    names="LSTMCell",
)
UNINDEXED_CHILDREN = Difference(
    "Names in a root `SequentialCell`, or after `append`",
    When(until="1.1"),
    then="`weight`",
    otherwise="`0.weight`",
    names="SequentialCell append",
)
CONV_BN_ACT_MOMENTUM_IS_LOW = Difference(
    "The default momentum of `nn.Conv2dBnAct`", When(until="1.0"), then="0.9", otherwise="0.997", names="Conv2dBnAct"
)
BATCH_STATISTICS_NEED_TRAINING = Difference(
    "`use_batch_statistics=True`", When(until="0.3"), then="Only when training", otherwise="Always", names=""
)
CROSS_ENTROPY_TAKES_IS_GRAD = Difference(
    "`nn.SoftmaxCrossEntropyWithLogits(True)`",
    When(until="0.7"),
    then="`is_grad`",
    otherwise="`sparse`",
    names="SoftmaxCrossEntropyWithLogits",
)
ATTENTION_GIVES_COMPUTE_TYPE = Difference(
    "The output of `MultiHeadAttention`",
    When(until="1.7"),
    then="`compute_dtype`",
    otherwise="As the query",
    names="MultiHeadAttention",
)
EXPERTS_SHARE_A_BIAS = Difference(
    "The biases in a mixture of experts",
    When(until="1.7"),
    then="One for all",
    otherwise="One for each expert",
    names="",
)
GATES_ARE_NOT_NORMALISED = Difference(
    "The weights of a token's experts", When(until="1.6"), then="Their probabilities", otherwise="Sum to 1", names=""
)
CONFIG_LACKS_EXPERT_PARALLEL = Difference(
    "`TransformerOpParallelConfig(1, 1, 2)`",
    When(until="1.6"),
    then="2 stages",
    otherwise="2 expert groups",
    names="TransformerOpParallelConfig",
)

# Quantisation

QUANTISED_OPERATORS_NAMED_BY_TYPE = Difference(
    "The range after a quantised `self.plus = P.Add()`",
    When(until="1.2"),
    then="`add.fake_quant_act.minq`",
    otherwise="`plus.fake_quant_act.minq`",
    names="plus",
)
CONVERSION_DOES_NOT_FOLD = Difference(
    "The defaults of `convert_quant_network`",
    When(until="0.5"),
    then="`bn_fold=False, freeze_bn=0`",
    otherwise="`True`, `10000000`",
    names="convert_quant_network",
)
MEANS_ARE_NOT_QUANTISED = Difference(
    "`ReduceMean` in `QuantizationAwareTraining`",
    When(until="1.2"),
    then="Left alone",
    otherwise="Quantised",
    names="ReduceMean QuantizationAwareTraining",
)
QUANTISED_ACTIVATIONS_AVERAGE = Difference(
    "`nn.ActQuant(activation)`",
    When(until="1.0"),
    then="Averages its range, from [0, 6]",
    otherwise="Takes each batch's range, from [-6, 6]",
    names="ActQuant",
)
QUANTISED_WEIGHTS_ARE_INT8 = Difference(
    "A quantised layer's weight, without `quant_dtype`",
    When(until="1.5"),
    then="INT8",
    otherwise="As `quant_config`",
    names="quant_dtype",
)
