"""Where releases contradict each other. No version is compared anywhere else."""

from __future__ import annotations

import os
import re

VARIABLE = "MSOPS_RELEASE"
OLDEST, NEWEST = (0, 1), (1, 10)
CONFLICTS: list[Conflict] = []

_chosen: tuple[int, ...] | None = None


class Conflict:
    """A behaviour that ended after release `last`. It is true while the chosen release still has it."""

    def __init__(self, subject: str, last: str, earlier: str, later: str) -> None:
        self.subject, self.last, self.earlier, self.later = subject, last, earlier, later
        self._last = _numbers(last)
        CONFLICTS.append(self)

    def __bool__(self) -> bool:
        return _chosen is not None and _chosen[:2] <= self._last

    def hint(self) -> str:
        """A sentence for the end of an error that the earlier behaviour would have avoided."""
        return (
            "" if _chosen else f" If this was written for MindSpore {self.last} or before, try --release {self.last}."
        )


def choose(release: str | None) -> None:
    """Take the side of `release`, such as "1.3", in every conflict; or with None that of the newest."""
    global _chosen
    _chosen = None if release is None else _numbers(release)


def chosen() -> str | None:
    return ".".join(map(str, _chosen)) if _chosen else None


def version() -> str:
    """What `mindspore.__version__` says."""
    return ".".join(map(str, (*(_chosen or NEWEST), 0)[:3]))


def table() -> str:
    """The conflicts as Markdown, for the manual."""
    rows = [(c.subject, c.last, c.earlier, c.later) for c in sorted(CONFLICTS, key=lambda c: c._last, reverse=True)]
    return "".join(f"| {' | '.join(row)} |\n" for row in [("Subject", "Up to", "It was", "Later"), ("---",) * 4, *rows])


def _numbers(release: str) -> tuple[int, ...]:
    if not isinstance(release, str):
        raise TypeError(f"a release is a string, since the number 1.10 is 1.1, but got {release!r}")
    found = re.fullmatch(r"v?(\d+\.\d+(\.\d+)?)(-?[a-z]+\d*)?", release.strip())
    numbers = tuple(map(int, found[1].split("."))) if found else ()
    if not OLDEST <= numbers[:2] <= NEWEST:
        raise ValueError(f"{release!r} is not a release that msops covers; name one from 0.5 to 1.10, such as 1.3")
    return numbers


PYNATIVE_BY_DEFAULT = Conflict("Default mode", "1.2", "PyNative", "Graph")
FLOAT64_LITERALS = Conflict("`Tensor(0.5)`, `Tensor([0.5])`", "1.5", "float64", "float32")
FLAT_LSTM_WEIGHT = Conflict("`nn.LSTM` parameters", "1.5", "One flat `weight`", "`weight_ih_l0`, ...")
LSTM_WEIGHT_PER_LAYER = Conflict("`nn.LSTM` parameters", "0.7", "`weight0`, `weight1`, ...", "One flat `weight`")
LSTM_CELL_IS_A_LAYER = Conflict("`nn.LSTMCell`", "1.5", "A layer, called with `(x, h, c, w)`", "One step")
UNINDEXED_CHILDREN = Conflict("Names in a root `SequentialCell`, or after `append`", "1.1", "`weight`", "`0.weight`")
STATELESS_BATCH_NORM = Conflict("`P.BatchNorm(is_training=True)`", "1.1", "Leaves the statistics", "Updates them")
SCALARS_HAVE_GRADIENTS = Conflict("A Python scalar input under `get_all`", "1.1", "Has a gradient", "Has no entry")
GRAPHS_RETURN_TENSORS = Conflict("A Python scalar returned from a graph", "1.3", "A Tensor", "A scalar")
UNSET_ATTRIBUTES_ARE_NONE = Conflict("`self.x` in a graph, if it was never set", "1.7", "None", "An error")
PATCHES_ARE_NHWC = Conflict("`ExtractImagePatches`, if its sizes fit both", "1.0", "NHWC", "NCHW")
CONV_BN_ACT_MOMENTUM_IS_LOW = Conflict("The default momentum of `nn.Conv2dBnAct`", "1.0", "0.9", "0.997")
RESIZE_WIDENS_FLOAT16 = Conflict("`ResizeBilinear` of float16", "1.3", "float32", "float16")
CHAINED_ASSIGNMENT_IS_LOST = Conflict("`x[0][0] = v` outside a graph", "1.5", "No effect", "Writes through")
BATCH_STATISTICS_NEED_TRAINING = Conflict("`use_batch_statistics=True`", "0.3", "Only when training", "Always")
NEGATIVE_GATHER_IS_ZERO = Conflict("`Gather` at a negative index", "1.3", "Zeros", "Counts from the end")
CROSS_ENTROPY_TAKES_IS_GRAD = Conflict("`nn.SoftmaxCrossEntropyWithLogits(True)`", "0.7", "`is_grad`", "`sparse`")
KL_LABELS_HAVE_GRADIENTS = Conflict("The labels of `KLDivLoss`", "1.7", "Have a gradient", "Have none")
NORMAL_DRAWS_FROM_NUMPY = Conflict("The `Normal` initializer", "1.0", "Draws from `np.random`", "Does not")
INITIALIZERS_DRAW_FROM_NUMPY = Conflict("Other initializers", "1.7", "Draw from `np.random`", "Take a seed from it")
ADAM_LACKS_VHAT = Conflict("`nn.Adam`'s `vhat.*` without `use_amsgrad`", "1.7", "Absent", "Checkpoint keys")
LAMB_IGNORES_ASCEND = Conflict("`nn.Lamb`'s trust ratio on Ascend", "1.1", "As on the GPU", "Exact, with no limit")
LAMB_COUNTS_AHEAD = Conflict("`nn.Lamb`'s bias correction under a schedule", "1.6", "Starts at step 2", "At step 1")
LAMB_TRUST_IGNORES_FILTER = Conflict("`nn.Lamb`'s trust in an undecayed weight", "1.7", "Counts decay", "Does not")
O2_KEEPS_ONLY_BATCH_NORM = Conflict("`LayerNorm` and `BatchNorm3d` at level O2", "1.8", "float16", "float32")
AUTO_LEVEL_KEEPS_BATCH_NORM = Conflict('Batch norm in `Model(amp_level="auto")` on Ascend', "1.5", "float32", "float16")
CHOLESKY_INVERTS = Conflict("`Cholesky`", "1.0", "The inverse of the lower factor", "A factor")
CHOLESKY_IS_LOWER = Conflict("`Cholesky`", "1.5", "The lower factor", "The upper factor, unless `lower` is set")
IM2COL_IS_THORS = Conflict("`Im2Col(3)`, by position", "1.8", "`(C, kh, kw, N, Ho, Wo)`", "`(N, C * kh * kw, Ho, Wo)`")
QUANTISED_OPERATORS_NAMED_BY_TYPE = Conflict(
    "The range after a quantised `self.plus = P.Add()`",
    "1.2",
    "`add.fake_quant_act.minq`",
    "`plus.fake_quant_act.minq`",
)
CONVERSION_DOES_NOT_FOLD = Conflict(
    "The defaults of `convert_quant_network`", "0.5", "`bn_fold=False, freeze_bn=0`", "`True`, `10000000`"
)
MEANS_ARE_NOT_QUANTISED = Conflict("`ReduceMean` in `QuantizationAwareTraining`", "1.2", "Left alone", "Quantised")
QUANTISED_ACTIVATIONS_AVERAGE = Conflict(
    "`nn.ActQuant(activation)`", "1.0", "Averages its range, from [0, 6]", "Takes each batch's range, from [-6, 6]"
)
QUANTISED_WEIGHTS_ARE_INT8 = Conflict(
    "A quantised layer's weight, without `quant_dtype`", "1.5", "INT8", "As `quant_config`"
)
REDUCER_AVERAGES = Conflict("`DistributedGradReducer` without `mean`", "1.7", "Averages", "As `gradients_mean`")
GPU_SINKS_SINGLE_STEPS = Conflict("Step callbacks in sink mode on the GPU", "1.0", "Every step", "Once an epoch")
PYNATIVE_CANNOT_SINK = Conflict("`sink_size` in PyNative mode", "1.0", "Ignored", "The steps of an epoch")
LOSS_MONITOR_SUMS_UP = Conflict("`LossMonitor`'s lines", "0.5", "`step 1,` and each epoch's mean", "`step: 1,`")
LOSS_MONITOR_IS_LENIENT = Conflict(
    "`LossMonitor(n)`", "1.5", "Prints a float32 at multiples of `n`", "Prints a float after `n` steps; stops at NaN"
)
TIMES_LACK_UNITS = Conflict("`TimeMonitor`'s line", "1.0", "`Epoch time: 1.000,`", "`epoch time: 1.000 ms,`")
TIMES_LACK_MODE = Conflict("`TimeMonitor`'s line", "1.7", "`epoch time:`", "`Train epoch time:`")
ATTENTION_GIVES_COMPUTE_TYPE = Conflict("The output of `MultiHeadAttention`", "1.7", "`compute_dtype`", "As the query")
EXPERTS_SHARE_A_BIAS = Conflict("The biases in a mixture of experts", "1.7", "One for all", "One for each expert")
GATES_ARE_NOT_NORMALISED = Conflict("The weights of a token's experts", "1.6", "Their probabilities", "Sum to 1")
CONFIG_LACKS_EXPERT_PARALLEL = Conflict("`TransformerOpParallelConfig(1, 1, 2)`", "1.6", "2 stages", "2 expert groups")
REPEATS_ARE_EPOCHS = Conflict("`get_dataset_size()` after `repeat(n)`", "0.5", "One pass", "All `n` passes")
SOURCES_LACK_USAGE = Conflict("`Cifar10Dataset(path, None, 4)`", "0.7", "4 workers", "4 samples")
ITERATORS_GIVE_ARRAYS = Conflict("A data set's iterators", "0.7", "Give NumPy arrays", "Give Tensors")
MNIST_IS_BLACK_AND_WHITE = Conflict("`MnistDataset` pixels", "1.6", "0 or 255", "As in the file")
FILE_SHUFFLE_IS_WIDE = Conflict(
    "The buffer that shuffles text and TFRecord rows", "1.7", "Four files, at least 10,000 rows", "At most 10,000 rows"
)
RESIZE_ROUNDS = Conflict("The longer side after `vision.Resize(n)` of an array", "1.7", "Rounded", "Rounded down")
PADDING_IS_BGR = Conflict("`vision.Pad(fill_value=(r, g, b))` of an array", "1.7", "Fills with (b, g, r)", "As given")
PADDING_PAIR_IS_X_Y = Conflict("`vision.Pad((a, b))`", "1.1", "`a` left and right", "`a` left and top")
STRINGS_ARE_BYTES = Conflict("A data set's strings, as NumPy arrays", "1.7", "`bytes_`", "`str_`")

try:
    choose(os.environ.get(VARIABLE) or None)
except ValueError as error:
    raise ValueError(f"{VARIABLE}: {error}") from None
