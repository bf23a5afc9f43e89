"""Private names through which code spoke to the compiler and its executors, and which have a meaning without them."""

from __future__ import annotations

import enum
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.primitive import Primitive
from ..core.registry import op
from ..core.tensor import Tensor
from ..core.tensor import dtype as mstype

__all__ = """
    Signature _get_cache_prim _innner_log_softmax _pynative_exec _pynative_executor _run_op cells_compile_cache
    check_equal generate_shape_index get_broadcast_shape is_dim_unknown is_shape_known is_shape_unknown make_sig
    make_tensor raise_index_error raise_type_error raise_unimplemented_error raise_value_error sig_dtype sig_kind sig_rw
    signature_dtype signature_kind signature_rw
""".split()  # noqa: SIM905


def _get_cache_prim(cls: type[Primitive]) -> Callable[..., Primitive]:
    """Making a primitive is cheap here, so none is kept."""
    return cls


def _run_op(obj: Primitive, _op_name: str, args: Sequence[Any]) -> Any:
    return obj(*args)


class _EagerExecutor:
    """Every operator has finished when its call returns, so there is nothing to wait for or to clear."""

    def sync(self, *_: Any) -> None:
        pass

    clear = clear_res = clear_grad = del_cell = set_lazy_build = sync


_pynative_executor = _pynative_exec = _EagerExecutor()
cells_compile_cache: dict[int, Any] = {}

# What a user's primitive declared about its inputs.
sig_rw = signature_rw = enum.Enum("sig_rw", "RW_READ RW_WRITE RW_REF RW_EMPTY_DEFAULT_VALUE")
sig_kind = signature_kind = enum.Enum(
    "sig_kind", "KIND_POSITIONAL_KEYWORD KIND_VAR_POSITIONAL KIND_KEYWORD_ONLY KIND_EMPTY_DEFAULT_VALUE"
)
sig_dtype = signature_dtype = enum.Enum("sig_dtype", "T T1 T2 T3 T4 T5 T6 T7 T8 T9 T_EMPTY_DEFAULT_VALUE")


class Signature(NamedTuple):
    """One input of a primitive."""

    name: str = "var"
    rw: Any = None
    kind: Any = None
    default: Any = None
    dtype: Any = None


make_sig = Signature


def _raising(error: type[Exception], message: str) -> None:
    raise error(message)


raise_index_error, raise_type_error, raise_value_error, raise_unimplemented_error = (
    functools.partial(_raising, error) for error in (IndexError, TypeError, ValueError, NotImplementedError)
)


def check_equal(param1: Any, param2: Any, msg: str = "{},{}") -> Any:
    """The first value, if it equals the second."""
    if param1 != param2:
        raise ValueError(msg.format(param1, param2))
    return param1


def make_tensor(a: Any, dtype: mstype.DType = mstype.int64, data_shape: Sequence[int] | None = None) -> Tensor:
    """A tensor of these numbers, or of zeros if a shape is given."""
    return Tensor(np.zeros(data_shape) if data_shape else a, dtype)


def get_broadcast_shape(x_shape: Sequence[int], y_shape: Sequence[int], *_names: str) -> list[int]:
    """The shape that both broadcast to."""
    return list(np.broadcast_shapes(x_shape, y_shape))


def is_shape_unknown(shape: Sequence[int]) -> bool:
    """Whether a side is negative."""
    return min(shape, default=0) < 0


def is_shape_known(shape: Sequence[int]) -> bool:
    """Whether no side is negative."""
    return not is_shape_unknown(shape)


def is_dim_unknown(shape: Sequence[int]) -> bool:
    """Whether even the rank is open, which −2 marks."""
    return -2 in shape


def generate_shape_index(out_shape: Sequence[int], indices_shape: Sequence[int], axis: int) -> tuple[int, ...]:
    """The order of axes that brings those of a Gather's indices to the front."""
    start = axis % (len(out_shape) - len(indices_shape) + 1)
    chosen = range(start, start + len(indices_shape))
    return (*chosen, *(other for other in range(len(out_shape)) if other not in chosen))


def _innner_log_softmax(inputs: Tensor, axis: int) -> Tensor:
    return op.LogSoftmax(axis)(inputs)
