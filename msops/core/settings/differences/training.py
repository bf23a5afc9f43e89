"""Differences in optimizers and training."""

from ..target import Difference, When

ADAM_LACKS_VHAT = Difference(
    "`nn.Adam`'s `vhat.*` without `use_amsgrad`",
    When(until="1.7"),
    then="Absent",
    otherwise="Checkpoint keys",
    names="Adam vhat use_amsgrad",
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
    names="grad_centralization",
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
SCALE_IS_NAMED_LOSS_SCALE = Difference(
    "The key of the scale in `nn.TrainOneStepWithLossScaleCell`",
    When(until="0.7"),
    then="`loss_scale`",
    otherwise="`scale_sense`",
    names="TrainOneStepWithLossScaleCell",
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
