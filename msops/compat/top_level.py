"""What the last releases repeated directly under `mindspore`, from packages that few programs need; and `run_check`."""

from .. import __version__
from ..core.settings import target
from ..core.settings.context import get_ps_context, reset_ps_context, set_ps_context
from ..core.settings.log import get_level, get_log_config
from ..core.tensor import Tensor
from ..dataset.mindrecord import (
    FAILED,
    SUCCESS,
    Cifar10ToMR,
    Cifar100ToMR,
    CsvToMR,
    FileReader,
    FileWriter,
    ImageNetToMR,
    MindPage,
    MnistToMR,
    TFRecordToMR,
)
from .parallel import get_algo_parameters, reset_algo_parameters, set_algo_parameters

__all__ = [
    "FAILED",
    "SUCCESS",
    "Cifar10ToMR",
    "Cifar100ToMR",
    "CsvToMR",
    "FileReader",
    "FileWriter",
    "ImageNetToMR",
    "MindPage",
    "MnistToMR",
    "TFRecordToMR",
    "get_algo_parameters",
    "get_level",
    "get_log_config",
    "get_ps_context",
    "reset_algo_parameters",
    "reset_ps_context",
    "run_check",
    "set_algo_parameters",
    "set_ps_context",
]


def run_check() -> None:
    """The first thing that MindSpore's users tried after installing it."""
    print(f"msops {__version__}, as MindSpore {target.version()}: 6 * 7 = {Tensor(6) * Tensor(7)}")
