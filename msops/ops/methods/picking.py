"""Methods that pick elements out, or put others in their place. None changes the tensor that it is called on."""

import math
from typing import Any, Literal

import numpy as np

from ...core.checks import checked, describe
from ...core.operands import for_a_check, normal_axes, require_min_rank, require_rank, require_shape
from ...core.registry import op
from ...core.tensor import Tensor, wrap
from ...core.tensor import dtype as mstype
from ...core.tensor.promotion import SCALARS
from .shaping import astype, ravel, with_axis

__all__ = ["choose", "clip", "diagonal", "fill", "item", "itemset", "searchsorted", "select", "take"]

Mode = Literal["raise", "wrap", "clip"]


def _tensor(value: Any) -> Tensor:
    return value if isinstance(value, Tensor) else Tensor(value)


def _require_ints(index: tuple[Any, ...]) -> None:
    if not all(isinstance(part, (int, np.integer)) for part in index):
        raise TypeError(f"an element is named by ints, but got {describe(index)}")


def item(x: Tensor, index: Any = None) -> Tensor:
    """One element, as a 0-d tensor: the only one, that at a place in the flattened tensor, or that at a tuple."""
    if index is None:
        if x.size != 1:
            raise ValueError(f"For 'item', a tensor of shape {x.shape} needs an index")
        return op.reshape(x, ())
    index = index if isinstance(index, tuple) else (index,)
    _require_ints(index)
    if len(index) not in (1, x.ndim):
        raise ValueError(f"For 'item', the index must have 1 or {x.ndim} parts, but is {index}")
    return (ravel(x) if len(index) == 1 else x)[index]


def itemset(x: Tensor, *args: Any) -> Tensor:
    """A copy with one element replaced: `itemset(value)` or `itemset(index, value)`, with an index as for `item`."""
    if len(args) not in (1, 2):
        raise ValueError(f"For 'itemset', give a value, or an index and a value, but got {len(args)} arguments")
    if len(args) == 1 and (x.size != 1 or not isinstance(args[0], SCALARS)):
        raise IndexError("For 'itemset', only a number for a tensor of one element can go without an index")
    index, value = args if len(args) == 2 else (0, args[0])
    _require_ints(index if isinstance(index, tuple) else (index,))
    if isinstance(index, tuple) and len(index) != x.ndim:
        raise IndexError(f"For 'itemset', the index must have {x.ndim} parts, but is {index}")
    changed = op.setitem(x if isinstance(index, tuple) else ravel(x), index, op.cast(value, x.dtype))
    return op.reshape(changed, x.shape)


@checked
def fill(x: Tensor, value: bool | float | None) -> Tensor:
    """A new tensor like x that holds one number everywhere. None stands for NaN."""
    if value is None and x.array.dtype.kind != "f":
        raise TypeError(f"For 'fill', None means NaN, which {x.dtype} cannot hold")
    return op.fill(x.dtype, x.shape, math.nan if value is None else value)


def clip(x: Tensor, xmin: Any, xmax: Any, dtype: Any = None) -> Tensor:
    """min(max(x, xmin), xmax), in the dtype of x. Either bound may be None."""
    if xmin is None and xmax is None:
        raise ValueError("For 'clip', give 'xmin', 'xmax' or both")
    for limit, bound in (op.maximum, xmin), (op.minimum, xmax):
        if bound is not None:
            x = limit(x, op.cast(bound, x.dtype) if isinstance(bound, Tensor) else Tensor(bound, x.dtype))
    return astype(x, dtype or x.dtype, copy=False)


@checked
def select(x: Tensor, condition: Tensor, y: Tensor | float) -> Tensor:
    """x where the condition holds, and y elsewhere."""
    return op.select(condition, x, y)


@checked
def diagonal(x: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """The elements at i on one axis and i + offset on the other, along a new last axis."""
    require_min_rank("x", x, 2)
    axes = normal_axes((axis1, axis2), x.ndim)
    if axes[0] == axes[1]:
        raise ValueError(f"For 'diagonal', the two axes must differ, but are {axis1} and {axis2}")
    x = op.transpose(x, [*(axis for axis in range(x.ndim) if axis not in axes), *axes])
    rows, columns = x.shape[-2:]
    places = np.arange(rows * columns).reshape(rows, columns).diagonal(offset)
    return op.Gather()(op.reshape(x, (*x.shape[:-2], rows * columns)), wrap(places), x.ndim - 2)


def _within(indices: Tensor, lowest: int, count: int, mode: Mode) -> Tensor:
    """Indices from 0 to `count` - 1. Those from `lowest` up are valid, and `mode` says what becomes of the others."""
    places = op.cast(indices, mstype.int64)
    if mode == "raise" and ((for_a_check(places) < lowest) | (for_a_check(places) >= count)).any():
        raise IndexError(f"the indices must be from {lowest} to {count - 1}")
    return (places if mode == "wrap" else op.minimum(op.maximum(places, lowest), count - 1)) % count


@checked
def take(x: Tensor, indices: Tensor, axis: int | None = None, mode: Mode = "clip") -> Tensor:
    """The slices along `axis` that `indices` names. Unlike NumPy's "clip", this one counts negatives from the end."""
    x, axis = with_axis(x, axis)
    return op.Gather()(x, _within(indices, -x.shape[axis], x.shape[axis], mode), axis)


@checked
def choose(x: Tensor, choices: Any, mode: Mode = "clip") -> Tensor:
    """In each place, the element of the choice that x names there."""
    options = [_tensor(choice) for choice in choices]
    if not options or not x.ndim:
        raise ValueError("For 'choose', there must be choices, and the tensor must have an axis")
    chosen = _within(x, 0, len(options), mode)
    out = options[0]
    for number, option in enumerate(options):
        out = op.select(chosen == number, option, out)
    return out


@checked
def searchsorted(x: Tensor, v: Any, side: Literal["left", "right"] = "left", sorter: Any = None) -> Tensor:
    """The places at which the values v would keep this vector sorted. `sorter` is the order that sorts it."""
    require_rank("x", x, 1)
    if sorter is not None:
        require_shape("sorter", _tensor(sorter), x.shape)
        x = take(x, _tensor(sorter), mode="raise")
    values = _tensor(v)
    common = mstype.FROM_NUMPY[np.result_type(x.array.dtype, values.array.dtype, np.uint8)]
    search = op.SearchSorted(out_int32=True, right=side == "right")
    return op.reshape(search(op.cast(x, common), op.reshape(op.cast(values, common), (-1,))), values.shape)
