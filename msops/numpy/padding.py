"""`pad`. It works on one axis after another, so the margins of a later axis are made from those of the earlier."""

import functools
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from ..core.checks import checked
from ..core.registry import op
from ..core.tensor import Tensor, wrap
from ._arguments import as_shape, as_tensor, cast, floating, lying_along, part
from .joining import apply_along_axis
from .shapes import broadcast_to, flip

__all__ = ["pad"]

_REDUCTIONS = {"maximum": "ReduceMax", "minimum": "ReduceMin", "mean": "ReduceMean"}
_STATISTICS = (*_REDUCTIONS, "median")
_MODES = ("constant", "empty", "linear_ramp", "edge", "wrap", "reflect", "symmetric", *_STATISTICS)


class _Margin:
    """One end of one axis of x. Each method gives its values in one mode, in a shape that broadcasts to its own."""

    def __init__(self, x: Tensor, axis: int, widths: tuple[int, ...], end: int) -> None:
        self.x, self.axis, self.widths, self.is_after = x, axis, widths, bool(end)
        self.width, self.length = widths[end], x.shape[axis]

    def filled(self, values: Tensor) -> Tensor:
        shape = (*self.x.shape[: self.axis], self.width, *self.x.shape[self.axis + 1 :])
        return broadcast_to(cast(values, self.x.dtype), shape)

    def constant(self, value: float) -> Tensor:
        return as_tensor(value, self.x.dtype)

    def statistic(self, count: int | None, kind: str) -> Tensor:
        reduction = getattr(op, _REDUCTIONS[kind])(keep_dims=True) if kind in _REDUCTIONS else _median
        return reduction(self._nearest(count), self.axis)

    def ramp(self, end_value: float) -> Tensor:
        edge = floating(self._nearest(1))
        ramp = end_value + (edge - end_value) / self.width * self._lying(np.arange(self.width), edge)
        return flip(ramp, self.axis) if self.is_after else ramp

    def copied(self, mode: str) -> Tensor:
        return op.gather(self.x, wrap(self._by_numpy(np.arange(self.length), mode)), self.axis)

    def odd(self, mode: str) -> Tensor:
        """Each value is plus or minus its mirror image, and multiples of the two ends. NumPy finds the factors."""
        sources = [self.copied(mode), part(self.x, self.axis, -1), part(self.x, self.axis, 0, 1)]
        roles = np.zeros(self.length, int)
        roles[-1], roles[0] = 1, 2
        factors = [self._by_numpy((roles == role).astype(int), mode, reflect_type="odd") for role in range(3)]
        return op.addn([source * self._lying(factor, source) for source, factor in zip(sources, factors)])

    def _nearest(self, count: int | None) -> Tensor:
        if count is not None and count < 1:
            raise ValueError(f"For 'pad', 'stat_length' must be above 0, but got {count}")
        count = count or self.length
        return part(self.x, self.axis, -count) if self.is_after else part(self.x, self.axis, 0, count)

    def _by_numpy(self, line: np.ndarray, mode: Any, **options: Any) -> np.ndarray:
        padded = np.pad(line, self.widths, mode, **options)
        return padded[-self.width :] if self.is_after else padded[: self.width]

    def _lying(self, line: np.ndarray, like: Tensor) -> Tensor:
        return lying_along(Tensor(line, like.dtype), self.axis, like.ndim)


def _median(x: Tensor, axis: int) -> Tensor:
    ordered, length = op.Sort(axis)(x)[0], x.shape[axis]
    return op.ReduceMean(True)(part(ordered, axis, (length - 1) // 2, length // 2 + 1), axis)


def _pairs(name: str, values: Any, rank: int) -> list[list[Any]]:
    """A setting for both ends of every axis."""
    try:
        return np.broadcast_to(np.array(values), (rank, 2)).tolist()
    except ValueError:
        raise ValueError(f"For 'pad', '{name}' must be a number, a pair or {rank} pairs, but got {values}") from None


def _padded(x: Tensor, widths: list[tuple[int, ...]], method: Callable[..., Tensor], settings: list[Any]) -> Tensor:
    for axis in range(x.ndim):
        margins = [_Margin(x, axis, widths[axis], end) for end in (0, 1)]
        before, after = (
            [margin.filled(method(margin, setting))] if margin.width else []
            for margin, setting in zip(margins, settings[axis])
        )
        x = op.Concat(axis)([*before, x, *after])
    return x


def _edited(line: Tensor, function: Callable[..., Any], *args: Any) -> Tensor:
    """The user's function may return the line, or change it in place."""
    line = op.identity(line)
    result = function(line, *args)
    return line if result is None else result


@checked
def pad(
    arr: Any,
    pad_width: Any,
    mode: Any = "constant",
    stat_length: Any = None,
    constant_values: Any = 0,
    end_values: Any = 0,
    reflect_type: Literal["even", "odd"] = "even",
    **kwargs: Any,
) -> Tensor:
    """Add margins in one of NumPy's modes, or by a function `mode(line, widths, axis, kwargs)` that fills them in."""
    x = as_tensor(arr)
    widths = [as_shape(pair) for pair in _pairs("pad_width", pad_width, x.ndim)]
    if callable(mode):
        x = pad(x, pad_width)
        for axis in range(x.ndim):
            x = apply_along_axis(_edited, axis, x, mode, widths[axis], axis, kwargs)
        return x
    if kwargs:
        raise TypeError(f"For 'pad', only a function as 'mode' takes {', '.join(kwargs)}")

    if mode not in _MODES:
        raise ValueError(f"For 'pad', 'mode' must be a function or one of {', '.join(_MODES)}, but got {mode!r}")
    method: Callable[..., Tensor]
    if mode in ("constant", "empty"):
        method, name, setting = _Margin.constant, "constant_values", constant_values if mode == "constant" else 0
    elif mode == "linear_ramp":
        method, name, setting = _Margin.ramp, "end_values", end_values
    elif mode in _STATISTICS:
        method, name, setting = functools.partial(_Margin.statistic, kind=mode), "stat_length", stat_length
    else:
        is_odd = reflect_type == "odd" and mode in ("reflect", "symmetric")
        method, name, setting = _Margin.odd if is_odd else _Margin.copied, "mode", mode
    if not x.size and method is not _Margin.constant:
        raise ValueError(f"For 'pad', an empty tensor has no values for the mode {mode!r}")
    return _padded(x, widths, method, _pairs(name, setting, x.ndim))
