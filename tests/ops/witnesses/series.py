"""Time series, one place at a time."""

from statistics import mean, stdev, variance

import numpy as np

from tests.ops.witnesses import witness

STATISTICS = {"max": max, "min": min, "sum": sum, "mean": mean, "std": stdev, "var": variance}


def at_each_place(value, x, axis):
    """`value(series, t)` for every element."""
    moved = np.moveaxis(x, axis, -1)
    values = [value(moved[index[:-1]].tolist(), index[-1]) for index in np.ndindex(moved.shape)]
    return np.moveaxis(np.reshape(values, moved.shape), -1, axis)


@witness("Shift")
def shift(x, fill_value, periods, axis):
    return at_each_place(lambda series, t: dict(enumerate(series)).get(t - periods, fill_value), x, axis)


@witness("Rolling")
def rolling(x, window, min_periods, center, axis, closed, method):
    def value(series, t):
        right = t + (window - 1) // 2 if center else t
        left = right - window
        ends = {"left": [left], "right": [right], "both": [left, right], "neither": []}[closed]
        inside = [element for place, element in enumerate(series) if left < place < right or place in ends]
        return STATISTICS[method](inside) if len(inside) >= min_periods else np.nan

    return at_each_place(value, x, axis)
