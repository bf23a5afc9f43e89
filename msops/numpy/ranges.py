"""Evenly spaced numbers, grids of them, and windows."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..core.checks import NonNegativeInt, checked
from ..core.operands import normal_axis, require_rank
from ..core.registry import op
from ..core.tensor import Tensor
from ..core.tensor import dtype as mstype
from ._arguments import as_tensor, by_numpy, cast, lying_along, narrowed, part
from .dtypes import result_type
from .shapes import broadcast_arrays

__all__ = """
    arange bartlett blackman geomspace hamming hanning indices ix_ linspace logspace meshgrid mgrid ogrid
""".split()  # noqa: SIM905

Bound = float | Tensor


@checked
def arange(start: Bound, stop: Bound | None = None, step: Bound | None = None, dtype: Any = None) -> Tensor:
    """start, start + step and so on, short of stop. They are int32 if all three are ints, and otherwise float32."""
    bounds = [*((0, start) if stop is None else (start, stop)), 1 if step is None else step]
    values = Tensor(by_numpy(np.arange, *(float(x) if isinstance(x, Tensor) else x for x in bounds)))
    return narrowed(values) if dtype is None else cast(values, dtype)


@checked
def linspace(
    start: Any,
    stop: Any,
    num: NonNegativeInt = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
) -> Any:
    """`num` values in equal steps along a new axis, and with `retstep` the step too."""
    dtype = dtype or mstype.float32
    working = result_type(mstype.float32, dtype, as_tensor(start), as_tensor(stop))
    start, stop = broadcast_arrays(as_tensor(start, working), as_tensor(stop, working))
    axis = normal_axis(axis, start.ndim + 1)
    steps = num - 1 if endpoint else num
    step = (stop - start) / max(steps, 1)
    counts = lying_along(arange(num, dtype=working), axis, start.ndim + 1)
    out = op.expand_dims(start, axis) + counts * op.expand_dims(step, axis)
    if endpoint and num > 1:  # the last value is exact
        out = op.Concat(axis)([part(out, axis, 0, -1), op.expand_dims(stop, axis)])
    return (cast(out, dtype), step if steps > 0 else math.nan) if retstep else cast(out, dtype)


@checked
def logspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, base: float = 10.0, dtype: Any = None, axis: int = 0
) -> Tensor:
    """`base` to the power of evenly spaced exponents."""
    dtype = dtype or mstype.float32
    return cast(base ** linspace(start, stop, num, endpoint, False, result_type(dtype, mstype.float32), axis), dtype)


def geomspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True, dtype: Any = None, axis: int = 0) -> Tensor:
    """`num` values, each the same multiple of the one before."""
    dtype = dtype or mstype.float32
    start, stop = broadcast_arrays(as_tensor(start, mstype.float64), as_tensor(stop, mstype.float64))
    shares = linspace(op.zeros_like(start), 1, num, endpoint, False, mstype.float64, axis)
    out = op.expand_dims(start, axis) * op.expand_dims(stop / start, axis) ** shares
    return cast(cast(out, result_type(dtype, mstype.float32)), dtype)  # rounded first, lest 7.999... become the int 7


@checked
def meshgrid(*xi: Any, sparse: bool = False, indexing: str = "xy") -> list[Tensor]:
    """The coordinates of a grid, one tensor for each axis. With "xy" the first two axes change places."""
    if indexing not in ("xy", "ij"):
        raise TypeError(f"For 'meshgrid', 'indexing' must be 'xy' or 'ij', but got {indexing!r}")
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])
    lines = [lying_along(as_tensor(x), axis, len(xi)) for x, axis in zip(xi, axes)]
    return lines if sparse else broadcast_arrays(*lines)


@checked
def indices(dimensions: Sequence[NonNegativeInt], dtype: Any = mstype.int32, sparse: bool = False) -> list[Tensor]:
    """For each axis, the position of every element on it. Unlike NumPy's, these come in a list."""
    return meshgrid(*(arange(side, dtype=dtype) for side in dimensions), sparse=sparse, indexing="ij")


def ix_(*args: Any) -> tuple[Tensor, ...]:
    """Vectors of indices, shaped so that together they pick every combination."""
    for x in args:
        require_rank("args", as_tensor(x), 1)
    return tuple(meshgrid(*args, sparse=True, indexing="ij"))


class _Grid:
    """`mgrid[0:4, 0:1:5j]`: a grid from slices. An imaginary step is a number of points, the end included."""

    def __init__(self, sparse: bool) -> None:
        self.sparse = sparse

    def __getitem__(self, keys: slice | tuple[slice, ...]) -> Any:
        lines = [self._line(key) for key in (keys if isinstance(keys, tuple) else [keys])]
        if len(lines) == 1:
            return lines[0]
        grids = meshgrid(*lines, sparse=self.sparse, indexing="ij")
        return grids if self.sparse else as_tensor(grids)

    @staticmethod
    def _line(key: slice) -> Tensor:
        if not isinstance(key, slice) or key.stop is None:
            raise TypeError(f"a grid is made from slices that have an end, but got {key!r}")
        if isinstance(key.step, complex):
            return linspace(key.start or 0, key.stop, int(abs(key.step)))
        return arange(key.start or 0, key.stop, key.step or 1)


mgrid, ogrid = _Grid(sparse=False), _Grid(sparse=True)


def _window(function: Callable[[int], np.ndarray]) -> Callable[[int], Tensor]:
    def window(M: int) -> Tensor:
        """A symmetric window of M points."""
        return Tensor(function(M), mstype.float32)

    window.__name__ = window.__qualname__ = function.__name__
    return checked(window)


bartlett, blackman, hamming, hanning = map(_window, (np.bartlett, np.blackman, np.hamming, np.hanning))
