"""Small names, mostly private and from all over the framework, that model code imports."""

from __future__ import annotations

import gc
import logging
from collections.abc import Callable
from typing import Any, Literal

from .. import __version__
from ..core.checks import checked
from ..core.primitive import Primitive
from ..core.random.seed import compiled_seeds
from ..core.settings import log, target
from ..core.tensor import Tensor
from ..nn.cell import Cell

MetaTensor = Tensor
__backend__, __device_target__, __package_name__ = "ms", "cpu", "mindspore"


class JitConfig:
    """How hard the compiler should try, which changes no number."""

    @checked
    def __init__(
        self, jit_level: Literal["O0", "O1", "O2", "O3"] = "O1", task_sink: bool = True, **kwargs: Any
    ) -> None:
        self.jit_config_dict = {**kwargs, "jit_level": jit_level, "task_sink": str(int(task_sink))}


def cell_attr_register(fn: Any = None, attrs: Any = None) -> Any:
    """It let equal cells share one compiled graph."""
    return fn or (lambda init: cell_attr_register(init, attrs))


def deprecated(*_version_and_substitute: Any, **_named: Any) -> Callable[[Any], Any]:
    """It warned that the decorated function would go."""
    return lambda function: function


def _get_logger() -> logging.Logger:
    return log._logger


def _get_graph_seed(op_seed: int | None, kernel_name: str) -> tuple[int, int]:
    """The pair of seeds for a random operator."""
    return compiled_seeds(kernel_name, op_seed)


@checked
def set_dump(target: Cell | Primitive, enabled: bool = True) -> None:
    """Mark a cell or an operator for Ascend's dump of tensors, which is never written here."""
    vars(target)["dump"] = enabled


def ms_memory_recycle() -> None:
    """Collect Python's garbage."""
    gc.collect()


def run_check() -> None:
    """The first thing that MindSpore's users tried after installing it."""
    print(f"msops {__version__}, as MindSpore {target.version()}: 6 * 7 = {Tensor(6) * Tensor(7)}")
