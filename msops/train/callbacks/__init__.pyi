# Written by `python tests/tools/regenerate.py`. msops reads it too, to import each name on first use.
from .base import Callback as Callback
from .checkpointing import CheckpointConfig as CheckpointConfig
from .steering import EarlyStopping as EarlyStopping
from .monitors import History as History
from .base import LambdaCallback as LambdaCallback
from .steering import LearningRateScheduler as LearningRateScheduler
from .monitors import LossMonitor as LossMonitor
from .checkpointing import ModelCheckpoint as ModelCheckpoint
from .steering import ReduceLROnPlateau as ReduceLROnPlateau
from .base import RunContext as RunContext
from .monitors import TimeMonitor as TimeMonitor
