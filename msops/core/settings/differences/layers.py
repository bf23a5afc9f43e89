"""Differences in layers."""

from ..target import Difference, When

FLAT_LSTM_WEIGHT = Difference(
    "`nn.LSTM` parameters", When(until="1.5"), then="One flat `weight`", otherwise="`weight_ih_l0`, ...", names="LSTM"
)
LSTM_WEIGHT_PER_LAYER = Difference(
    "`nn.LSTM` parameters",
    When(until="0.7", on="CPU"),
    then="`weight0`, `weight1`, ...",
    otherwise="One flat `weight`",
    names="LSTM",
)
LSTM_WEIGHT_PER_DIRECTION = Difference(
    "`nn.LSTM` parameters",
    When(since="1.1", until="1.5", on="Ascend"),
    then="`weight_fw0`, ... in float16, and dropout after the top layer too",
    otherwise="As in the rows above",
    names="LSTM",
)
LSTM_IGNORES_DROPOUT = Difference(
    "The `dropout` of `nn.LSTM`",
    When(until="1.5", on="CPU"),
    then="No effect",
    otherwise="Acts between layers",
    names="LSTM(dropout=)",
)
LSTM_ALWAYS_DROPS = Difference(
    "The `dropout` of `nn.LSTM` outside training",
    When(until="1.5", on="GPU"),
    then="Acts",
    otherwise="No effect",
    names="LSTM(dropout=)",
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
    names="SequentialCell CellList",
)
CONV_BN_ACT_MOMENTUM_IS_LOW = Difference(
    "The default momentum of `nn.Conv2dBnAct`", When(until="1.0"), then="0.9", otherwise="0.997", names="Conv2dBnAct"
)
DEPTHWISE_FILTERS_IN_ONE_ROW = Difference(
    "The weight of a depthwise `nn.Conv2d` or `nn.Conv2dBnWithoutFoldQuant`",
    When(since="1.0", until="1.0", on="Ascend"),
    then="`(1, C, kh, kw)`",
    otherwise="`(C, 1, kh, kw)`",
    names="Conv2d(group=) Conv2dBnAct(group=) Conv2dBnWithoutFoldQuant(group=)",
)
FANS_COUNT_TWO_SIDES = Difference(
    "The fans of a 3-D filter, in the He and Xavier initializers",
    When(since="1.1", until="1.3"),
    then="Count its depth and height",
    otherwise="Count all three sides",
    names="Conv3d Conv3dTranspose",
)
LAYER_NORM_IGNORES_EPSILON = Difference(
    "The `epsilon` of `nn.LayerNorm`",
    When(until="1.1"),
    then="Always 1e-7",
    otherwise="As given",
    names="LayerNorm(epsilon=)",
)
GROUP_NORM_IS_UNBIASED = Difference(
    "The variance in `nn.GroupNorm`", When(until="1.0.0"), then="Unbiased", otherwise="Biased", names="GroupNorm"
)
GROUP_NORM_WEIGHTS_HAVE_RANK_3 = Difference(
    "`gamma` and `beta` of `nn.GroupNorm`", When(until="0.7"), then="`(C, 1, 1)`", otherwise="`(C,)`", names="GroupNorm"
)
GROUP_NORM_HAS_CONSTANTS = Difference(
    "`gamma` and `beta` of `nn.GroupNorm(affine=False)`",
    When(until="1.5.1"),
    then="Plain tensors",
    otherwise="Checkpoint keys",
    names="GroupNorm(affine=)",
)
CENTRAL_CROP_ROUNDS = Difference(
    "The margin that `nn.CentralCrop` cuts",
    When(since="0.7", until="0.7"),
    then="Rounded",
    otherwise="Rounded down",
    names="CentralCrop",
)
BATCH_STATISTICS_NEED_TRAINING = Difference(
    "`use_batch_statistics=True`",
    When(until="0.3"),
    then="Only when training",
    otherwise="Always",
    names="BatchNorm1d(use_batch_statistics=) BatchNorm2d(use_batch_statistics=)",
)
CROSS_ENTROPY_TAKES_IS_GRAD = Difference(
    "`nn.SoftmaxCrossEntropyWithLogits(True)`",
    When(until="0.7"),
    then="`is_grad`",
    otherwise="`sparse`",
    names="SoftmaxCrossEntropyWithLogits",
)
OLD_SPARSE_CROSS_ENTROPY_IS_A_MEAN = Difference(
    "`nn.SoftmaxCrossEntropyWithLogits(is_grad, sparse=True)`",
    When(on="CPU GPU"),
    then="The plain mean",
    otherwise="Honours `reduction` and `smooth_factor`",
    names="SoftmaxCrossEntropyWithLogits(is_grad=) SoftmaxCrossEntropyWithLogits(smooth_factor=)",
)
DISTRIBUTIONS_ARE_NARROWED = Difference(
    "A distribution's dtype",
    When(on="GPU"),
    then="At most 32 bits, and int16 for int8 and unsigned types",
    otherwise="As given",
    names="nn.probability.distribution",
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
    names="MoEConfig FeedForward(expert_num=)",
)
GATES_ARE_NOT_NORMALISED = Difference(
    "The weights of a token's experts",
    When(until="1.6"),
    then="Their probabilities",
    otherwise="Sum to 1",
    names="MoEConfig",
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
    names="QuantizationAwareTraining",
)
CONVERSION_DOES_NOT_FOLD = Difference(
    "The defaults of `convert_quant_network`",
    When(until="0.6"),
    then="`bn_fold=False, freeze_bn=0`",
    otherwise="`True`, `10000000`",
    names="convert_quant_network",
)
CONVERSION_TURNS_MOMENTUM_ROUND = Difference(
    "The momentum of a batch normalisation, once quantised",
    When(since="0.6", until="1.2"),
    then="`1 - momentum`",
    otherwise="Kept",
    names="convert_quant_network QuantizationAwareTraining",
)
ONE_CONV_MOMENTUM_WEIGHS_THE_BATCH = Difference(
    "The momentum of `nn.Conv2dBnFoldQuantOneConv`",
    When(until="1.2"),
    then="Weighs the batch's statistics",
    otherwise="Weighs the old ones",
    names="Conv2dBnFoldQuantOneConv",
)
FOLDED_DEPTHWISE_FILTERS_IN_ONE_ROW = Difference(
    "The weight of a depthwise `nn.Conv2dBnFoldQuant`",
    When(until="1.0", on="Ascend"),
    then="`(1, C, kh, kw)`",
    otherwise="`(C, 1, kh, kw)`",
    names="Conv2dBnFoldQuant(group=) Conv2dBatchNormQuant(group=) convert_quant_network",
)
MEANS_ARE_NOT_QUANTISED = Difference(
    "`ReduceMean` in `QuantizationAwareTraining`",
    When(until="1.2"),
    then="Left alone",
    otherwise="Quantised",
    names="QuantizationAwareTraining",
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
    When(until="1.7"),
    then="INT8",
    otherwise="As `quant_config`",
    names="Conv2dQuant(quant_config=) DenseQuant(quant_config=) Conv2dBnFoldQuant(quant_config=)",
)
DEFAULT_INPUT_SETS_THE_WEIGHT = Difference(
    "`weight.default_input = tensor`",
    When(until="0.7"),
    then="Sets the weight",
    otherwise="Leaves it",
    names=".default_input",
)
CONSTANT_FILLS_A_TENSOR = Difference(
    "`Constant(c)(weight)`, and likewise `Zero` and `One`",
    When(until="1.8"),
    then="Fills the weight",
    otherwise="Leaves it",
    names="Constant",
)
