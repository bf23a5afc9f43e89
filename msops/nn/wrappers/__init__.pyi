# Written by `python tests/tools/regenerate.py`. msops reads it too, to import each name on first use.
from .feeding import DataWrapper as DataWrapper
from .parallel import DistributedGradReducer as DistributedGradReducer
from .loss_scale import DynamicLossScaleUpdateCell as DynamicLossScaleUpdateCell
from .loss_scale import FixedLossScaleUpdateCell as FixedLossScaleUpdateCell
from .steps import ForwardValueAndGrad as ForwardValueAndGrad
from .feeding import GetNextSingleOp as GetNextSingleOp
from .parallel import MicroBatchInterleaved as MicroBatchInterleaved
from .steps import ParameterUpdate as ParameterUpdate
from .parallel import PipelineCell as PipelineCell
from .steps import TrainOneStepCell as TrainOneStepCell
from .loss_scale import TrainOneStepWithLossScaleCell as TrainOneStepWithLossScaleCell
from .parallel import VirtualDatasetCellTriple as VirtualDatasetCellTriple
from .steps import WithEvalCell as WithEvalCell
from .steps import WithGradCell as WithGradCell
from .steps import WithLossCell as WithLossCell
