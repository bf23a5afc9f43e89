"""Differences between the kernels that devices and releases had for one operator.

The CPU's sides were measured. The others were read from upstream's CUDA source and Ascend's TBE source.
"""

from ..target import Difference, When

# Ties and order

MAXIMUM_TIES_TO_SECOND = Difference(
    "The gradient of `Maximum` at a tie, so of `LeakyReLU` at 0",
    When(on="GPU"),
    When(since="1.2", until="1.8", on="CPU"),
    then="Goes to the second argument",
    otherwise="To the first",
    names="Maximum maximum LeakyReLU clip_by_value",
)
MINIMUM_TIES_TO_SECOND = Difference(
    "The gradient of `Minimum` at a tie",
    When(on="GPU"),
    When(since="1.4", until="1.8", on="CPU"),
    then="Goes to the second argument",
    otherwise="To the first",
    names="Minimum minimum clip_by_value",
)
RELU6_IS_FLAT_AT_SIX = Difference(
    "The slope of `ReLU6` at 6", When(on="GPU Ascend"), then="0", otherwise="1", names="ReLU6"
)
UNIQUE_SORTS = Difference(
    "The values of `Unique`",
    When(on="GPU"),
    then="Rise",
    otherwise="Come as they first appear",
    names="Unique unique UniqueWithPad",
)
TOP_K_IS_UNSORTED_BY_DEFAULT = Difference(
    "`TopK()`", When(until="1.4"), then="`sorted=False`", otherwise="`sorted=True`", names="TopK"
)
UNSORTED_TOP_K_KEEPS_PLACES = Difference(
    "The values of `TopK(sorted=False)`",
    When(until="1.4", on="CPU"),
    When(until="1.1", on="GPU"),
    then="In the order of the input",
    otherwise="Largest first",
    names="TopK",
)

# Indices and integers

NEGATIVE_GATHER_IS_ZERO = Difference(
    "`Gather` at a negative index",
    When(until="1.4"),
    When(on="GPU"),
    then="Is out of range",
    otherwise="Counts from the end",
    names="Gather GatherV2 SparseGatherV2 gather Embedding",
)
GATHER_CHECKS_INDICES = Difference(
    "`Gather` out of range",
    When(since="1.3", until="1.5", on="CPU"),
    then="An error",
    otherwise="Zeros",
    names="Gather GatherV2 gather Embedding",
)
INTEGER_DIV_FLOORS = Difference(
    "`P.Div` of integers", When(on="Ascend"), then="Rounds down", otherwise="Rounds towards zero", names="Div"
)

# Normalisation and pooling

BATCH_VARIANCE_IS_UNBIASED = Difference(
    "The variance that batch normalisation stores",
    When(on="GPU Ascend"),
    then="Divides by n - 1",
    otherwise="By n",
    names="BatchNorm1d BatchNorm2d BatchNorm3d BatchNorm FusedBatchNorm FusedBatchNormEx SyncBatchNorm Conv2dBnAct",
)
LAYER_NORM_EPSILON_IS_FIXED = Difference(
    "The ε of `LayerNorm`", When(until="1.6", on="GPU"), then="1e-11", otherwise="`epsilon`", names="LayerNorm"
)
LAYER_NORM_GRADIENT_EPSILON_IS_FIXED = Difference(
    "The ε in the gradient of `LayerNorm`",
    When(on="GPU Ascend"),
    then="1e-11",
    otherwise="`epsilon`",
    names="LayerNorm",
)
EPSILON_BOUNDS_THE_NORM = Difference(
    "The divisor of `L2Normalize`",
    When(on="GPU"),
    then="max(√Σx², ε)",
    otherwise="√max(Σx², ε)",
    names="L2Normalize",
)
AVERAGES_COUNT_PADDING = Difference(
    'The padding of `AvgPool` in the mode "same"',
    When(until="0.7", on="GPU"),
    then="Counts as zeros",
    otherwise="Does not count",
    names="AvgPool AvgPool2d",
)

# Losses and optimizers

CROSS_ENTROPY_IS_CAPPED = Difference(
    "A class's softmax cross-entropy above 87.3",
    When(since="1.4", on="CPU"),
    then="87.3",
    otherwise="Not capped",
    names="SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits",
)
VANISHED_PROBABILITY_IS_REPLACED = Difference(
    "A class's softmax cross-entropy above 104",
    When(on="GPU"),
    then="13.8, that of a probability of 1e-6",
    otherwise="Not replaced",
    names="SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits",
)
ADAM_IGNORES_NESTEROV = Difference(
    "`use_nesterov` in `Adam`", When(on="GPU"), then="Ignored", otherwise="Honoured", names="Adam(use_nesterov=)"
)
MOMENTUM_IGNORES_NESTEROV = Difference(
    "`use_nesterov` in `Momentum`",
    When(until="0.7", on="GPU"),
    then="Ignored",
    otherwise="Honoured",
    names="Momentum(use_nesterov=) ApplyMomentum(use_nesterov=)",
)

# Detection

SUPPRESSION_IGNORES_SCORES = Difference(
    "The boxes of `NMSWithMask`",
    When(on="Ascend"),
    then="Stay in their order, which is their rank",
    otherwise="Are sorted by score",
    names="NMSWithMask",
)
DECODED_BOXES_END_AT_LAST_PIXEL = Difference(
    "The far limit of `BoundingBoxDecode`",
    When(on="Ascend"),
    then="`max_shape` - 1",
    otherwise="`max_shape`",
    names="BoundingBoxDecode",
)
EMPTY_REGIONS_ARE_SKIPPED = Difference(
    "`ROIAlign` of a region with x1 = x2 = 0",
    When(since="1.0", on="CPU GPU"),
    then="Zeros, with no gradient",
    otherwise="Reads the first column",
    names="ROIAlign",
)
REGION_SAMPLES_ROUND_UP = Difference(
    "The samples across a bin of `ROIAlign(sample_num=0)`",
    When(on="Ascend"),
    then="Its size, rounded up",
    otherwise="Rounded down",
    names="ROIAlign",
)
REGIONS_SHIFT_HALF_A_PIXEL = Difference(
    "`roi_end_mode=1` in `ROIAlign`",
    When(until="1.0", on="GPU"),
    then="Moves the region back by half a pixel",
    otherwise="Adds 1 to x2 and y2",
    names="ROIAlign",
)

# Recurrent and quantised operators

FLAT_LSTM_WEIGHT_IS_CUDNNS = Difference(
    "The matrices in the flat weight of `P.LSTM`",
    When(on="GPU Ascend"),
    then="Layer by layer",
    otherwise="All for the input, then all for the state",
    names="LSTM",
)
LSTM_KERNEL_IGNORES_DROPOUT = Difference(
    "`dropout` in `P.LSTM`", When(on="CPU"), then="Ignored", otherwise="Applied between layers", names="LSTM(dropout=)"
)
EMA_DECAY_WEIGHTS_THE_NEW = Difference(
    "`ema_decay` in a quantised range",
    When(on="GPU"),
    then="Weights the new range",
    otherwise="Weights the old",
    names="QuantizationAwareTraining convert_quant_network ActQuant FakeQuantWithMinMaxObserver",
)
QUANT_DELAY_IS_IGNORED = Difference(
    "`quant_delay`",
    When(on="Ascend"),
    then="Ignored",
    otherwise="Steps without rounding",
    names="QuantizationAwareTraining(quant_delay=) convert_quant_network(quant_delay=) "
    "create_quant_config(quant_delay=)",
)
FOLDED_BATCH_NORM_NEVER_FREEZES = Difference(
    "`freeze_bn`",
    When(on="Ascend"),
    then="Ignored",
    otherwise="Steps until the statistics freeze",
    names="QuantizationAwareTraining(freeze_bn=) convert_quant_network(freeze_bn=) Conv2dBnFoldQuant",
)
CORRECTION_GRADIENT_IS_UNSUMMED = Difference(
    "The second result of `CorrectionMulGrad`",
    When(on="Ascend"),
    then="Left for `CorrectionMulGradReduce`",
    otherwise="Summed in each channel",
    names="CorrectionMulGrad",
)
HALF_SATURATES = Difference(
    "An overflow of float16",
    When(on="Ascend"),
    then="±65504, and the overflow flag",
    otherwise="Infinity",
    names="float16 .to_float",
)
