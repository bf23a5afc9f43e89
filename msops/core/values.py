"""The core's public names: those that stand directly under `mindspore`."""

from .random.seed import get_seed, set_seed
from .settings import context, log
from .settings.context import (
    GRAPH_MODE,
    PYNATIVE_MODE,
    ParallelMode,
    get_auto_parallel_context,
    get_context,
    reset_auto_parallel_context,
    set_auto_parallel_context,
    set_context,
)
from .sparse.rows import RowTensor
from .sparse.tensors import COOTensor, CSRTensor, SparseTensor
from .tensor import Tensor, dtype
from .tensor.dtype import *  # noqa: F403
from .weights import initializer
from .weights.parameter import Parameter, ParameterTuple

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
