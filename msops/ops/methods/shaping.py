"""Methods that keep a tensor's values, and change their shape or dtype."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.checks import checked
from ...core.operands import as_axes, as_ints, normal_axes, normal_axis
from ...core.registry import op
from ...core.tensor import Tensor, wrap
from ...core.tensor import dtype as mstype

__all__ = """
    astype copy data_sync dim expand_as flatten flush_from_cache init_check ndimension ravel repeat reshape resize
    squeeze swapaxes transpose value view
""".split()  # noqa: SIM905


_FULL_NAMES = {"int": "int64", "uint": "uint64", "float": "float64", "bool": "bool_"}


def _sides(arguments: tuple[Any, ...]) -> Any:
    """`x.reshape(2, 3)` and `x.reshape((2, 3))` are the same."""
    return arguments[0] if len(arguments) == 1 and isinstance(arguments[0], (tuple, list)) else arguments


def as_dtype(dtype: Any) -> mstype.DType:
    """From a dtype, a Python or NumPy type, or a name in either case. As in NumPy, `int` and `float` have 64 bits."""
    found = dtype
    if isinstance(dtype, str):
        name = dtype.lower()
        found = getattr(mstype, _FULL_NAMES.get(name, name), None)
    if found is not None:
        found = mstype.pytype_to_dtype(found)
    if not isinstance(found, mstype.DType):
        raise TypeError(f"{dtype!r} does not name a dtype")
    return found


def dim(x: Tensor) -> int:
    """The number of axes."""
    return x.ndim


def value(x: Tensor) -> Tensor:
    """The tensor itself."""
    return x


def data_sync(x: Tensor, need_wait: bool = True) -> None:
    """Bring the values from the device to the host, where in msops they always are."""


ndimension, init_check, flush_from_cache = dim, value, data_sync


def astype(x: Tensor, dtype: Any, copy: bool = True) -> Tensor:
    """The values in another dtype, which may be given by name."""
    dtype = as_dtype(dtype)
    return x if dtype is x.dtype and not copy else op.cast(x, dtype)


def copy(x: Tensor) -> Tensor:
    """A new tensor with the same values."""
    return op.identity(x)


def reshape(x: Tensor, *shape: Any) -> Tensor:
    """The same elements in another shape, of which one side may be −1."""
    return op.reshape(x, _sides(shape))


def view(x: Tensor, *shape: Any) -> Tensor:
    """`reshape`, under another name."""
    if not shape or (len(shape) > 1 and isinstance(shape[0], tuple)):
        raise ValueError(f"For 'view', give the new sides, or one tuple of them, but got {shape}")
    return reshape(x, *shape)


def resize(x: Tensor, *new_shape: Any) -> Tensor:
    """A new tensor of that shape, with the values cut short or followed by zeros."""
    if not new_shape:
        return x
    shape = as_ints(_sides(new_shape))
    size = math.prod(shape)
    zeros = op.fill(x.dtype, (max(size - x.size, 0),), 0)
    return op.reshape(op.Concat(0)([ravel(x)[:size], zeros]), shape)


@checked
def repeat(x: Tensor, repeats: int | Sequence[int], axis: int | None = None) -> Tensor:
    """Each slice along `axis` so many times in a row. Without an axis, each element."""
    x, axis = with_axis(x, axis)
    counts = as_axes(repeats)
    if len(counts) not in (1, x.shape[axis]) or min(counts, default=0) < 0:
        raise ValueError(f"For 'repeat', 'repeats' must be 1 or {x.shape[axis]} counts of 0 or more, but got {repeats}")
    return op.Gather()(x, wrap(np.arange(x.shape[axis]).repeat(counts)), axis)


def with_axis(x: Tensor, axis: int | None) -> tuple[Tensor, int]:
    """Where NumPy's methods get no axis, they work along the flattened tensor."""
    return (ravel(x), 0) if axis is None else (x, normal_axis(axis, x.ndim))


def ravel(x: Tensor) -> Tensor:
    """All elements as one vector, row by row."""
    return op.reshape(x, (x.size,))


def flatten(x: Tensor, order: str = "C") -> Tensor:
    """All elements as one vector: row by row, or with "F" column by column."""
    if order not in ("C", "F"):
        raise (ValueError if isinstance(order, str) else TypeError)(f"'order' must be 'C' or 'F', but got {order!r}")
    return ravel(x if order == "C" else transpose(x))


def squeeze(x: Tensor, axis: Any = None) -> Tensor:
    """Drop these axes of length 1, or all such."""
    return op.Squeeze(() if axis is None else axis)(x)


def transpose(x: Tensor, *axes: Any) -> Tensor:
    """Put the axes in this order; by default, in reverse."""
    return op.transpose(x, tuple(reversed(range(x.ndim))) if axes in ((), (None,)) else _sides(axes))


@checked
def swapaxes(x: Tensor, axis1: int, axis2: int) -> Tensor:
    """Exchange two axes."""
    first, second = normal_axes((axis1, axis2), x.ndim)
    order = list(range(x.ndim))
    order[first], order[second] = second, first
    return op.transpose(x, order)


def expand_as(tensor: Tensor, x: Tensor) -> Tensor:
    """Broadcast to the shape of x."""
    return op.BroadcastTo(x.shape)(tensor)
