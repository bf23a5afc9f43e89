"""New tensors from data, from a shape, or by chance."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.checks import NonNegativeInt, checked
from ..core.random.seed import get_seed
from ..core.registry import op
from ..core.tensor import Tensor
from ..core.tensor import dtype as mstype
from ._arguments import as_shape, as_tensor, cast
from .dtypes import as_dtype
from .shapes import broadcast_to, with_rank

__all__ = """
    array array_str asarray asfarray copy empty empty_like eye full full_like identity ones ones_like rand randint randn
    tri zeros zeros_like
""".split()  # noqa: SIM905


def asarray(a: Any, dtype: Any = None) -> Tensor:
    """`a` as a tensor. One that has the right dtype is not copied."""
    return as_tensor(a, dtype)


def asfarray(a: Any, dtype: Any = mstype.float32) -> Tensor:
    """A dtype that is not a float means float32."""
    return as_tensor(a, dtype if dtype is None or as_dtype(dtype) in mstype.float_type else mstype.float32)


@checked
def array(obj: Any, dtype: Any = None, copy: Any = True, ndmin: int = 0) -> Tensor:
    """A tensor of the values in `obj`, with at least `ndmin` axes."""
    x = with_rank(as_tensor(obj, dtype), ndmin)
    return op.identity(x) if copy and x is obj else x


def copy(a: Any) -> Tensor:
    """A new tensor with the same values."""
    return array(a)


@checked
def array_str(a: Tensor) -> str:
    """The values as text."""
    return str(a)


def full(shape: Any, fill_value: Any, dtype: Any = None) -> Tensor:
    """A tensor of this shape, over which `fill_value` is broadcast."""
    return broadcast_to(as_tensor(fill_value, dtype), shape)


def zeros(shape: Any, dtype: Any = mstype.float32) -> Tensor:
    """A tensor of zeros."""
    return op.fill(as_dtype(dtype), as_shape(shape), 0)


def ones(shape: Any, dtype: Any = mstype.float32) -> Tensor:
    """A tensor of ones."""
    return op.fill(as_dtype(dtype), as_shape(shape), 1)


def full_like(a: Any, fill_value: Any, dtype: Any = None, shape: Any = None) -> Tensor:
    """`full`, with the shape and dtype of `a` unless others are given."""
    a = as_tensor(a)
    has_shape = shape is not None and as_shape(shape)
    return full(shape if has_shape else a.shape, fill_value, dtype or a.dtype)


def zeros_like(a: Any, dtype: Any = None, shape: Any = None) -> Tensor:
    """Zeros, with the shape and dtype of `a` unless others are given."""
    return full_like(a, 0, dtype, shape)


def ones_like(a: Any, dtype: Any = None, shape: Any = None) -> Tensor:
    """Ones, with the shape and dtype of `a` unless others are given."""
    return full_like(a, 1, dtype, shape)


def empty(shape: Any, dtype: Any = mstype.float32) -> Tensor:
    """Any values would do. Zeros keep a run repeatable."""
    return zeros(shape, dtype)


def empty_like(prototype: Any, dtype: Any = None, shape: Any = None) -> Tensor:
    """A tensor with the prototype's shape and dtype. It holds zeros."""
    return zeros_like(prototype, dtype, shape)


@checked
def eye(N: NonNegativeInt, M: NonNegativeInt | None = None, k: int = 0, dtype: Any = mstype.float32) -> Tensor:
    """Ones on the diagonal that lies k above the main one."""
    return Tensor(np.eye(N, M, k, bool), as_dtype(dtype))


def identity(n: int, dtype: Any = mstype.float32) -> Tensor:
    """The n × n matrix with ones on its diagonal, and zeros elsewhere."""
    return eye(n, dtype=dtype)


@checked
def tri(N: NonNegativeInt, M: NonNegativeInt | None = None, k: int = 0, dtype: Any = mstype.float32) -> Tensor:
    """Ones on and below the diagonal that lies k above the main one."""
    return Tensor(np.tri(N, M, k, bool), as_dtype(dtype))


def _among(dtype: Any, allowed: Sequence[mstype.DType]) -> mstype.DType:
    if as_dtype(dtype) not in allowed:
        raise ValueError(f"'dtype' must be one of {', '.join(map(str, allowed))}, but got {dtype}")
    return as_dtype(dtype)


def _drawn(primitive: Any, sides: tuple[Any, ...], dtype: Any) -> Tensor:
    shape = as_shape(sides[0] if len(sides) == 1 else sides or 1)
    return cast(primitive(shape), _among(dtype, mstype.float_type))


def rand(*shape: Any, dtype: Any = mstype.float32) -> Tensor:
    """Floats spread evenly from 0 up to 1."""
    return _drawn(op.UniformReal(get_seed() or 0), shape, dtype)


def randn(*shape: Any, dtype: Any = mstype.float32) -> Tensor:
    """Floats from the standard normal distribution."""
    return _drawn(op.StandardNormal(get_seed() or 0), shape, dtype)


@checked
def randint(minval: int, maxval: int | None = None, shape: Any = None, dtype: Any = mstype.int32) -> Tensor:
    """Integers from `minval` up to, and without, `maxval`; or from 0 up to a lone bound."""
    bounds = (0, minval) if maxval is None else (minval, maxval)
    drawn = op.UniformInt(get_seed() or 0)(as_shape(1 if shape is None else shape), *map(Tensor, bounds))
    return cast(drawn, _among(dtype, mstype.int_type))
