"""Where releases or devices contradict each other. No version is compared anywhere else.

Code asks `if differences.SOME_ROW:`. The manual's table and `msops check` are made from the same rows, and
`tests/differences/` tests both sides of each.
"""

from .target import Difference, When

# Tensors and graphs

PYNATIVE_BY_DEFAULT = Difference(
    "Default mode", When(until="1.2"), then="PyNative", otherwise="Graph", names="Cell Model"
)
FLOAT64_LITERALS = Difference(
    "`Tensor(0.5)`, `Tensor([0.5])`", When(until="1.5"), then="float64", otherwise="float32", names="Tensor(float)"
)
SCALARS_HAVE_GRADIENTS = Difference(
    "A Python scalar input under `get_all`",
    When(until="1.1"),
    then="Has a gradient",
    otherwise="Has no entry",
    names="GradOperation(get_all=)",
)
GRAPHS_RETURN_TENSORS = Difference(
    "A Python scalar returned from a graph",
    When(until="1.3"),
    then="A Tensor",
    otherwise="A scalar",
    names="ms_function",
)
UNSET_ATTRIBUTES_ARE_NONE = Difference(
    "`self.x` in a graph, if it was never set", When(until="1.7"), then="None", otherwise="An error", names="x"
)
CHAINED_ASSIGNMENT_IS_LOST = Difference(
    "`x[0][0] = v` outside a graph", When(until="1.5"), then="No effect", otherwise="Writes through", names=""
)

# Operators

STATELESS_BATCH_NORM = Difference(
    "`P.BatchNorm(is_training=True)`",
    When(until="1.1"),
    then="Leaves the statistics",
    otherwise="Updates them",
    names="BatchNorm",
)
PATCHES_ARE_NHWC = Difference(
    "`ExtractImagePatches`, if its sizes fit both",
    When(until="1.0"),
    then="NHWC",
    otherwise="NCHW",
    names="ExtractImagePatches",
)
RESIZE_WIDENS_FLOAT16 = Difference(
    "`ResizeBilinear` of float16", When(until="1.3"), then="float32", otherwise="float16", names="ResizeBilinear"
)
NEGATIVE_GATHER_IS_ZERO = Difference(
    "`Gather` at a negative index",
    When(until="1.3"),
    then="Zeros",
    otherwise="Counts from the end",
    names="Gather GatherV2 gather Embedding",
)
KL_LABELS_HAVE_GRADIENTS = Difference(
    "The labels of `KLDivLoss`", When(until="1.7"), then="Have a gradient", otherwise="Have none", names="KLDivLoss"
)
CHOLESKY_INVERTS = Difference(
    "`Cholesky`", When(until="1.0"), then="The inverse of the lower factor", otherwise="A factor", names="Cholesky"
)
CHOLESKY_IS_LOWER = Difference(
    "`Cholesky`",
    When(until="1.5"),
    then="The lower factor",
    otherwise="The upper factor, unless `lower` is set",
    names="Cholesky",
)
IM2COL_IS_THORS = Difference(
    "`Im2Col(3)`, by position",
    When(until="1.8"),
    then="`(C, kh, kw, N, Ho, Wo)`",
    otherwise="`(N, C * kh * kw, Ho, Wo)`",
    names="Im2Col",
)

# Layers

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

# Random numbers

NORMAL_DRAWS_FROM_NUMPY = Difference(
    "The `Normal` initializer", When(until="1.0"), then="Draws from `np.random`", otherwise="Does not", names="Normal"
)
INITIALIZERS_DRAW_FROM_NUMPY = Difference(
    "Other initializers",
    When(until="1.7"),
    then="Draw from `np.random`",
    otherwise="Take a seed from it",
    names="common.initializer",
)

# Optimizers

ADAM_LACKS_VHAT = Difference(
    "`nn.Adam`'s `vhat.*` without `use_amsgrad`",
    When(until="1.7"),
    then="Absent",
    otherwise="Checkpoint keys",
    names="Adam vhat use_amsgrad",
)
LAMB_IGNORES_ASCEND = Difference(
    "`nn.Lamb`'s trust ratio on Ascend",
    When(until="1.1", on="Ascend"),
    then="As on the GPU",
    otherwise="Exact, with no limit",
    names="Lamb",
)
LAMB_COUNTS_AHEAD = Difference(
    "`nn.Lamb`'s bias correction under a schedule",
    When(until="1.6"),
    then="Starts at step 2",
    otherwise="At step 1",
    names="Lamb",
)
LAMB_TRUST_IGNORES_FILTER = Difference(
    "`nn.Lamb`'s trust in an undecayed weight",
    When(until="1.7"),
    then="Counts decay",
    otherwise="Does not",
    names="Lamb",
)

# Training

O2_KEEPS_ONLY_BATCH_NORM = Difference(
    "`LayerNorm` and `BatchNorm3d` at level O2",
    When(until="1.8"),
    then="float16",
    otherwise="float32",
    names="LayerNorm BatchNorm3d",
)
AUTO_LEVEL_KEEPS_BATCH_NORM = Difference(
    'Batch norm in `Model(amp_level="auto")` on Ascend',
    When(until="1.5", on="Ascend"),
    then="float32",
    otherwise="float16",
    names="Model",
)
REDUCER_AVERAGES = Difference(
    "`DistributedGradReducer` without `mean`",
    When(until="1.7"),
    then="Averages",
    otherwise="As `gradients_mean`",
    names="DistributedGradReducer mean",
)
GPU_SINKS_SINGLE_STEPS = Difference(
    "Step callbacks in sink mode on the GPU",
    When(until="1.0", on="GPU"),
    then="Every step",
    otherwise="Once an epoch",
    names="",
)
PYNATIVE_CANNOT_SINK = Difference(
    "`sink_size` in PyNative mode",
    When(until="1.0"),
    then="Ignored",
    otherwise="The steps of an epoch",
    names="sink_size",
)
LOSS_MONITOR_SUMS_UP = Difference(
    "`LossMonitor`'s lines",
    When(until="0.5"),
    then="`step 1,` and each epoch's mean",
    otherwise="`step: 1,`",
    names="LossMonitor",
)
LOSS_MONITOR_IS_LENIENT = Difference(
    "`LossMonitor(n)`",
    When(until="1.5"),
    then="Prints a float32 at multiples of `n`",
    otherwise="Prints a float after `n` steps; stops at NaN",
    names="LossMonitor",
)
TIMES_LACK_UNITS = Difference(
    "`TimeMonitor`'s line",
    When(until="1.0"),
    then="`Epoch time: 1.000,`",
    otherwise="`epoch time: 1.000 ms,`",
    names="TimeMonitor",
)
TIMES_LACK_MODE = Difference(
    "`TimeMonitor`'s line",
    When(until="1.7"),
    then="`epoch time:`",
    otherwise="`Train epoch time:`",
    names="TimeMonitor",
)

# Data

REPEATS_ARE_EPOCHS = Difference(
    "`get_dataset_size()` after `repeat(n)`",
    When(until="0.5"),
    then="One pass",
    otherwise="All `n` passes",
    names=".repeat",
)
SOURCES_LACK_USAGE = Difference(
    "`Cifar10Dataset(path, None, 4)`",
    When(until="0.7"),
    then="4 workers",
    otherwise="4 samples",
    names="Cifar10Dataset",
)
ITERATORS_GIVE_ARRAYS = Difference(
    "A data set's iterators",
    When(until="0.7"),
    then="Give NumPy arrays",
    otherwise="Give Tensors",
    names=".create_dict_iterator .create_tuple_iterator",
)
MNIST_IS_BLACK_AND_WHITE = Difference(
    "`MnistDataset` pixels", When(until="1.6"), then="0 or 255", otherwise="As in the file", names="MnistDataset"
)
FILE_SHUFFLE_IS_WIDE = Difference(
    "The buffer that shuffles text and TFRecord rows",
    When(until="1.7"),
    then="Four files, at least 10,000 rows",
    otherwise="At most 10,000 rows",
    names="",
)
RESIZE_ROUNDS = Difference(
    "The longer side after `vision.Resize(n)` of an array",
    When(until="1.7"),
    then="Rounded",
    otherwise="Rounded down",
    names="Resize",
)
PADDING_IS_BGR = Difference(
    "`vision.Pad(fill_value=(r, g, b))` of an array",
    When(until="1.7"),
    then="Fills with (b, g, r)",
    otherwise="As given",
    names="Pad",
)
PADDING_PAIR_IS_X_Y = Difference(
    "`vision.Pad((a, b))`", When(until="1.1"), then="`a` left and right", otherwise="`a` left and top", names="Pad"
)
STRINGS_ARE_BYTES = Difference(
    "A data set's strings, as NumPy arrays",
    When(until="1.7"),
    then="`bytes_`",
    otherwise="`str_`",
    names=".str(encoding=) .decode dataset.text TextFileDataset CSVDataset CLUEDataset",
)

ALL = {name: row for name, row in globals().items() if isinstance(row, Difference)}
