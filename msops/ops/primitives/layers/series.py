"""Operators on time series. MindSpore had only their CPU kernels, which a user reached by declaring the class."""

from typing import Literal

import numpy as np

from ....core.checks import PositiveInt
from ....core.operands import Array, Reals, normal_axis
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw


@attributes
class Shift(Primitive):
    """x moved `periods` places along an axis, with `fill_value` in the places that it leaves."""

    widens = False

    periods: int = 1
    axis: int = -1

    def kernel(self, x: Array, fill_value: bool | int | float) -> Array:
        axis = normal_axis(self.axis, x.ndim)
        out = np.roll(x, self.periods, axis)
        vacated = slice(self.periods, None) if self.periods < 0 else slice(self.periods)
        out.swapaxes(0, axis)[vacated] = fill_value
        return out

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.numbers(draw.shape(min_rank=1))
        return Call(x, draw.integer(0, 9), periods=draw.choice(1, -1, 0, 2, -5), axis=draw.axis(x.ndim))


@attributes
class Rolling(Primitive):
    """A statistic of the window that ends at each place, or is centred on it. `closed` says which ends count.

    A window of fewer than `min_periods` elements gives NaN, or 0 for integers. Variances are unbiased.
    """

    window: PositiveInt
    min_periods: PositiveInt
    center: bool
    axis: int
    closed: Literal["right", "left", "both", "neither"]
    method: Literal["max", "min", "mean", "sum", "std", "var"]

    def kernel(self, x: Reals) -> Array:
        series = np.moveaxis(x, normal_axis(self.axis, x.ndim), -1)
        length = series.shape[-1]
        first = -self.window if self.closed in ("left", "both") else 1 - self.window
        last = 0 if self.closed in ("right", "both") else -1
        ahead = (self.window - 1) // 2 if self.center else 0
        places = np.arange(length)[:, None] + np.arange(first, last + 1) + ahead
        exists = (places >= 0) & (places < length)
        is_full = exists.sum(1) >= self.min_periods
        out = np.full(series.shape, np.nan if x.dtype.kind == "f" else 0, x.dtype)
        if is_full.any():
            out[..., is_full] = self.statistic(series[..., places[is_full].clip(0, length - 1)], exists[is_full])
        return np.moveaxis(out, -1, self.axis)

    def statistic(self, windows: Array, exists: Array) -> Array:
        if self.method in ("max", "min"):  # a place beyond the end repeats the end, which changes neither
            return getattr(windows, self.method)(-1)
        count, total = exists.sum(1), windows.sum(-1, where=exists)
        if self.method in ("sum", "mean"):
            return total if self.method == "sum" else total / count
        variance = np.square(windows - (total / count)[..., None]).sum(-1, where=exists) / (count - 1)
        return variance if self.method == "var" else np.sqrt(variance)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(1, 2, max_side=5))
        return Call(
            x,
            window=draw.integer(2, 4),
            min_periods=draw.integer(2, 3),
            center=draw.boolean(),
            axis=draw.axis(x.ndim),
            closed=draw.choice("right", "left", "both", "neither"),
            method=draw.choice("sum", "max", "min", "mean", "std", "var"),
        )
