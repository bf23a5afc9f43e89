"""How arguments become tensors, shapes and axes, and how work is handed to NumPy itself."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..core.checks import describe
from ..core.operands import as_axes, normal_axes
from ..core.registry import op
from ..core.tensor import Tensor, tensors_in, wrap
from ..core.tensor import dtype as mstype
from ..core.tensor.promotion import SCALARS
from .dtypes import as_dtype, result_type

Axis = int | Sequence[int] | None

_NARROWER = {mstype.float64: mstype.float32, mstype.int64: mstype.int32}


def cast(x: Tensor, dtype: Any) -> Tensor:
    """A dtype of None leaves x as it is."""
    return x if dtype is None or dtype is x.dtype else op.cast(x, as_dtype(dtype))


def narrowed(x: Tensor) -> Tensor:
    return cast(x, _NARROWER.get(x.dtype))


def as_tensor(value: Any, dtype: Any = None) -> Tensor:
    """Tensors and arrays keep their dtype, and numbers and lists get 32 bits. Tensors in a list keep their gradient."""
    if isinstance(value, (Tensor, np.ndarray)):
        return cast(value if isinstance(value, Tensor) else Tensor(value), dtype)
    if not isinstance(value, (*SCALARS, list, tuple, range)):
        raise TypeError(f"a number, a list, a tuple or a tensor is needed, but got {describe(value)}")
    if isinstance(value, (list, tuple)) and tensors_in(value):
        x = op.Stack()(promoted(*(as_tensor(item, dtype) for item in value)))
    else:
        try:
            x = Tensor(np.array(value))
        except ValueError:
            raise ValueError(f"the rows of {describe(value)} must have one length") from None
    return narrowed(x) if dtype is None else cast(x, dtype)


def promoted(*values: Any) -> list[Tensor]:
    """The values as tensors of their common dtype."""
    tensors = [as_tensor(value) for value in values]
    if len({x.dtype for x in tensors}) <= 1:
        return tensors
    dtype = result_type(*tensors)
    return [cast(x, dtype) for x in tensors]


def floating(value: Any) -> Tensor:
    """Integers and bools become float32."""
    x = as_tensor(value)
    return x if x.array.dtype.kind in "fc" else op.cast(x, mstype.float32)


def at_least_float32(value: Any) -> Tensor:
    x = as_tensor(value)
    return cast(x, result_type(x, mstype.float32))


def integers(name: str, value: Any, error: type[Exception] = TypeError) -> Tensor:
    x = as_tensor(value)
    if x.array.dtype.kind not in "iu":
        raise error(f"'{name}' must hold integers, but got {describe(x)}")
    return x


def vector(name: str, value: Any) -> Tensor:
    """A number counts as a vector of one."""
    x = as_tensor(value)
    if x.ndim > 1:
        raise ValueError(f"'{name}' must be a vector, but has shape {x.shape}")
    return x if x.ndim else x.ravel()


def as_shape(shape: Any) -> tuple[int, ...]:
    sides = as_axes(shape)
    if min(sides, default=0) < 0:
        raise ValueError(f"a side cannot be negative, but the shape is {sides}")
    return sides


def common_shape(*shapes: Sequence[int]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*map(tuple, shapes))
    except ValueError:
        raise ValueError(f"the shapes {', '.join(map(str, shapes))} do not broadcast") from None


def axes_of(axis: Axis, rank: int) -> tuple[int, ...]:
    """Distinct axes, counted from the front. None means all."""
    axes = tuple(range(rank)) if axis is None else normal_axes(as_axes(axis), rank)
    if len(set(axes)) < len(axes):
        raise ValueError(f"an axis is named twice in {axis}")
    return axes


def part(x: Tensor, axis: int, start: int | None, stop: int | None = None) -> Tensor:
    """x[start:stop] along an axis."""
    return op.getitem(x, (slice(None),) * (axis % x.ndim) + (slice(start, stop),))


def lying_along(x: Tensor, axis: int, rank: int) -> Tensor:
    """The values of x on one of `rank` axes, ready to broadcast over the others."""
    return op.reshape(x, [x.size if other == axis else 1 for other in range(rank)])


def by_numpy(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call one of NumPy's functions. A complaint names it, and has the type that MindSpore raised."""
    try:
        return function(*args, **kwargs)
    except (TypeError, ValueError, IndexError, ZeroDivisionError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"For '{function.__name__}', {error}") from None


def stand_in(x: Tensor) -> np.ndarray:
    """An array of the shape of x that takes no memory, on which NumPy can work out a new shape."""
    return np.broadcast_to(False, x.shape)


def rearranged(function: Callable[..., Any], x: Tensor, *args: Any) -> Tensor:
    """Apply a NumPy function that only moves values, or adds zeros: it moves their numbers, and we gather by those."""
    numbers = by_numpy(function, np.arange(1, x.size + 1).reshape(x.shape), *args)
    zero_and_values = op.Concat(0)([op.zeros((1,), x.dtype), x.ravel()])
    return op.gather(zero_and_values, wrap(numbers), 0)
