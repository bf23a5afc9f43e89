# Written by `python tests/tools/regenerate.py`. msops reads it too, to import each name on first use.
from .levels import AutoBoost as AutoBoost
from .steps import BoostTrainOneStepCell as BoostTrainOneStepCell
from .steps import BoostTrainOneStepWithLossScaleCell as BoostTrainOneStepWithLossScaleCell
from .less_bn import CommonHeadLastFN as CommonHeadLastFN
from .freezing import FreezeOpt as FreezeOpt
from .steps import GradientAccumulation as GradientAccumulation
from .freezing import GradientFreeze as GradientFreeze
from .less_bn import LessBN as LessBN
from .optimizers import OptimizerProcess as OptimizerProcess
from .optimizers import ParameterProcess as ParameterProcess
from .steps import freeze_cell as freeze_cell
