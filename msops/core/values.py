"""The core's public names: those that stand directly under `mindspore`."""

from . import context, dtype, initializer, log
from .context import (
    GRAPH_MODE,
    PYNATIVE_MODE,
    ParallelMode,
    get_auto_parallel_context,
    get_context,
    reset_auto_parallel_context,
    set_auto_parallel_context,
    set_context,
)
from .dtype import *  # noqa: F403
from .parameter import Parameter, ParameterTuple
from .seed import get_seed, set_seed
from .sparse import RowTensor
from .sparse_tensors import COOTensor, CSRTensor, SparseTensor
from .tensor import Tensor

__all__ = [
    "GRAPH_MODE",
    "PYNATIVE_MODE",
    "COOTensor",
    "CSRTensor",
    "ParallelMode",
    "Parameter",
    "ParameterTuple",
    "RowTensor",
    "SparseTensor",
    "Tensor",
    "context",
    "dtype",
    "get_auto_parallel_context",
    "get_context",
    "get_seed",
    "initializer",
    "log",
    "reset_auto_parallel_context",
    "set_auto_parallel_context",
    "set_context",
    "set_seed",
]
__all__ += dtype.__all__
