"""The annotations with which a kernel says what it takes, and the checks that kernels share.

`def kernel(self, x: Floats, indices: Ints, axis: int)` takes two tensors, which it sees as arrays, and a Python int.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np

from .checks import describe
from .tensor import Tensor


class Elements:
    """Marks an input as a tensor whose NumPy dtype is of one of these kinds."""

    def __init__(self, kinds: str, needs: str) -> None:
        self.kinds, self.needs = kinds, needs

    def __repr__(self) -> str:
        return f"Elements({self.needs!r})"


class Converted:
    """Marks an input as a Python value, which `convert` checks and brings into one form."""

    def __init__(self, convert: Callable[[Any], Any]) -> None:
        self.convert = convert

    def __repr__(self) -> str:
        return f"Converted({self.convert.__name__})"


ANY = Elements("biufcSU", "a tensor")
NUMBER = Elements("iufc", "a tensor of numbers")
REAL = Elements("iuf", "a tensor of integers or floats")
INEXACT = Elements("fc", "a float or complex tensor")
FLOAT = Elements("f", "a float tensor")
INT = Elements("iu", "an integer tensor")
BOOL = Elements("b", "a bool tensor")

Array = Annotated[np.ndarray, ANY]
Numbers = Annotated[np.ndarray, NUMBER]
Reals = Annotated[np.ndarray, REAL]
Inexact = Annotated[np.ndarray, INEXACT]
Floats = Annotated[np.ndarray, FLOAT]
Ints = Annotated[np.ndarray, INT]
Bools = Annotated[np.ndarray, BOOL]

# The same for `compose`, which sees tensors.
NumberTensor = Annotated[Tensor, NUMBER]
FloatTensor = Annotated[Tensor, FLOAT]
IntTensor = Annotated[Tensor, INT]


def _whole(number: Any) -> int:
    """A whole float passes: `n / 16` was an int in graph mode, and code that has no source cannot be rewritten."""
    if type(number) is int:
        return number
    if isinstance(number, (int, float, np.number, Tensor)) and not isinstance(number, bool) and int(number) == number:
        return int(number)
    raise TypeError(f"{describe(number)} is not an int")


def as_ints(value: Any) -> tuple[int, ...]:
    """A tuple of ints from a tuple, a list, or a vector that was computed at run time."""
    if isinstance(value, (np.ndarray, Tensor)):
        value = np.ravel(value).tolist()
    if not isinstance(value, (tuple, list)):
        raise TypeError(f"{describe(value)} is not a tuple of ints")
    return tuple([_whole(number) for number in value])


def as_axes(value: Any) -> tuple[int, ...]:
    return as_ints(value if isinstance(value, (tuple, list, np.ndarray, Tensor)) else [value])


Shape = Annotated[tuple[int, ...], Converted(as_ints)]
Axes = Annotated[tuple[int, ...], Converted(as_axes)]  # one int will do


def normal_axis(axis: int, rank: int) -> int:
    """The axis, counted from the front."""
    if not -rank <= axis < rank:
        raise ValueError(f"axis {axis} is out of range for rank {rank}")
    return axis % rank


def normal_axes(axes: Sequence[int], rank: int) -> tuple[int, ...]:
    return tuple([normal_axis(axis, rank) for axis in axes])


def for_a_check(x: Tensor) -> np.ndarray:
    """The values, for code that can only raise. An export allows that, and refuses any other look at them."""
    return getattr(x.array, "hidden_values", x.array)


def require_rank(name: str, x: np.ndarray | Tensor, *ranks: int) -> None:
    if x.ndim not in ranks:
        raise ValueError(f"'{name}' must have rank {' or '.join(map(str, ranks))}, but has shape {x.shape}")


def require_min_rank(name: str, x: np.ndarray | Tensor, rank: int) -> None:
    if x.ndim < rank:
        raise ValueError(f"'{name}' must have rank {rank} or more, but has shape {x.shape}")


def require_columns(name: str, x: Array, *widths: int) -> None:
    if x.ndim != 2 or x.shape[1] not in widths:
        raise ValueError(f"'{name}' must be a matrix of {' or '.join(map(str, widths))} columns, but is {x.shape}")


def require_square(name: str, x: np.ndarray | Tensor) -> None:
    if x.ndim < 2 or x.shape[-1] != x.shape[-2]:
        raise ValueError(f"'{name}' must hold square matrices, but has shape {x.shape}")


def require_shape(name: str, x: np.ndarray | Tensor, shape: Sequence[int]) -> None:
    if x.shape != tuple(shape):
        raise ValueError(f"'{name}' must have shape {tuple(shape)}, but has {x.shape}")
