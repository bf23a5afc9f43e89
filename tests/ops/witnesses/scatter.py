"""Scatters and segments, one update at a time."""

import operator

import numpy as np

from . import judge, witness

RULES = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mul": operator.mul,
    "Div": operator.truediv,
    "Max": np.maximum,
    "Min": np.minimum,
    "Update": lambda _, update: update,
}


def one_by_one(rule):
    def scatter(x, indices, updates):
        for place in np.ndindex(indices.shape[:-1]):
            row = tuple(indices[place])
            x[row] = np.asarray(rule(x[row], np.asarray(updates[place]))).astype(x.dtype)
        return x

    return scatter


def by_row(scatter):
    return lambda x, indices, updates: scatter(x, indices[..., None], updates)


def on_copy(scatter):
    return lambda x, indices, updates: scatter(x.copy(), indices, updates)


for name, rule in RULES.items():
    witness(f"Scatter{name}")(by_row(one_by_one(rule)))
    witness(f"ScatterNd{name}")(one_by_one(rule))
    witness(f"TensorScatter{name}")(on_copy(one_by_one(rule)))

witness("ScatterNd")(lambda at, updates, shape: one_by_one(operator.add)(np.zeros(shape, updates.dtype), at, updates))
witness("UnsortedSegmentProd")(lambda x, ids, count: np.array([x[ids == s].prod(0) for s in range(count)]))


def unsorted_extremum(reduce, end):
    def check(result, x, ids, count):
        limit = getattr(np.finfo(x.dtype) if x.dtype.kind == "f" else np.iinfo(x.dtype), end)
        np.testing.assert_array_equal(result, [reduce(x[ids == s], 0, initial=limit) for s in range(count)])

    return check


judge("UnsortedSegmentMax")(unsorted_extremum(np.max, "min"))
judge("UnsortedSegmentMin")(unsorted_extremum(np.min, "max"))


def by_run(reduce, empty):
    def segments(x, ids):
        return np.array([reduce(x[ids == s], 0) if s in ids else 0 * x[0] + empty for s in range(ids[-1] + 1)])

    return segments


for name in "Sum", "Mean", "Max", "Min", "Prod":
    witness(f"Segment{name}")(by_run(getattr(np, name.lower()), empty=name == "Prod"))
