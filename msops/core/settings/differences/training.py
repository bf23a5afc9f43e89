"""Differences in optimizers and training."""

from ..target import Difference, When

ADAM_LACKS_VHAT = Difference(
    "`nn.Adam`'s `vhat.*` without `use_amsgrad`",
    When(until="1.7"),
    then="Absent",
    otherwise="Checkpoint keys",
    names="Adam",
)
CONSTANT_RATES_COUNT_NO_STEPS = Difference(
    "An optimizer's `global_step` at a constant rate",
    When(until="1.6"),
    then="None",
    otherwise="A checkpoint key",
    names=".global_step",
)
MEAN_SQUARE_STARTS_AT_0 = Difference(
    "The first `mean_square` of `nn.RMSProp`", When(until="0.5"), then="0", otherwise="1", names="RMSProp"
)
CENTRALIZATION_IS_BY_LAST_AXIS = Difference(
    "A group's `grad_centralization`",
    When(until="1.2"),
    then="Over the last axis",
    otherwise="Over all but the first, if the second is a multiple of 16",
    names="Momentum SGD Adam",
)
LAMB_TRUST_IS_EXACT = Difference(
    "`nn.Lamb`'s trust ratio",
    When(since="1.2", on="Ascend"),
    then="Exact, with no limit",
    otherwise="Has ε under the root, and is at most 10",
    names="Lamb",
)
THOR_IS_ASCENDS = Difference(
    "`nn.thor` and its layers",
    When(on="Ascend"),
    then="Average over samples and pixels, and train in whole cycles",
    otherwise="Average the samples first, as on the GPU",
    names="thor ConvertModelUtils",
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
    When(until="1.7"),
    then="float16",
    otherwise="float32",
    names="LayerNorm BatchNorm3d",
)
AUTO_LEVEL_KEEPS_BATCH_NORM = Difference(
    'Batch norm in `Model(amp_level="auto")` on Ascend',
    When(until="1.5"),
    then="float32",
    otherwise="float16",
    names="Model(amp_level=)",
)
SCALE_IS_NAMED_LOSS_SCALE = Difference(
    "The key of the scale in `nn.TrainOneStepWithLossScaleCell`",
    When(until="0.7"),
    then="`loss_scale`",
    otherwise="`scale_sense`",
    names="TrainOneStepWithLossScaleCell",
)
REDUCER_AVERAGES = Difference(
    "`DistributedGradReducer` without `mean`",
    When(until="1.9"),
    then="Averages",
    otherwise="As `gradients_mean`",
    names="DistributedGradReducer",
)
GPU_SINKS_SINGLE_STEPS = Difference(
    "Step callbacks in sink mode on the GPU",
    When(until="1.0", on="GPU"),
    then="Every step",
    otherwise="Once an epoch",
    names="Model DatasetHelper",
)
PYNATIVE_CANNOT_SINK = Difference(
    "`sink_size` in PyNative mode",
    When(until="1.0"),
    then="Ignored",
    otherwise="The steps of an epoch",
    names=".train(sink_size=)",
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
CPU_CANNOT_SINK = Difference(
    "`dataset_sink_mode`", When(on="CPU"), then="Ignored", otherwise="Honoured", names=".train(dataset_sink_mode=)"
)
THOR_SINKS_SINGLE_STEPS = Difference(
    "THOR's `DatasetHelper` in sink mode",
    When(on="GPU"),
    then="Yields each row",
    otherwise="Yields once for each call",
    names="train.train_thor",
)
AUTO_LEVEL_IS_O3 = Difference(
    'The level "auto" of mixed precision',
    When(on="Ascend"),
    then="O3",
    otherwise="O2; on the CPU an error",
    names="Model(amp_level=) build_train_network(level=)",
)
OVERFLOW_IS_A_FLAG = Difference(
    "What `amp.all_finite` reads",
    When(on="Ascend"),
    then="The flag that any overflow raises",
    otherwise="Its inputs",
    names="all_finite",
)
SCALED_STEPS_READ_GRADIENTS = Difference(
    "The overflow that skips a scaled step",
    When(on="GPU"),
    then="One that reaches a gradient",
    otherwise="Any in the backward pass",
    names="TrainOneStepWithLossScaleCell",
)
