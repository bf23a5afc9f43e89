"""Covariance and histograms. Counts are float32, as in MindSpore."""

import math
from typing import Any

from ..core.checks import NonNegativeInt, checked
from ..core.operands import require_rank, require_shape
from ..core.registry import op
from ..core.tensor import Tensor
from ..core.tensor import dtype as mstype
from ._arguments import as_tensor, at_least_float32, cast, integers, lying_along
from .calculus import diff
from .joining import concatenate, stack
from .logic import equal
from .picking import searchsorted
from .products import inner
from .ranges import linspace
from .shapes import with_rank

__all__ = ["bincount", "corrcoef", "cov", "histogram", "histogram2d", "histogram_bin_edges", "histogramdd"]


def _variables(name: str, values: Any, rowvar: bool) -> Tensor:
    """A row for each variable, and a column for each observation."""
    x = with_rank(at_least_float32(values), 2)
    require_rank(name, x, 2)
    return x if rowvar or len(x) == 1 else x.T


def _observation_weights(name: str, weights: Any, x: Tensor) -> Tensor:
    if weights is None:
        return op.ones(x.shape[1:], x.dtype)
    weights = as_tensor(weights, x.dtype)
    if weights.shape != x.shape[1:]:
        raise RuntimeError(f"For 'cov', '{name}' must be a vector of {x.shape[1]}, but has shape {weights.shape}")
    return abs(weights)


@checked
def cov(
    m: Any,
    y: Any = None,
    rowvar: bool = True,
    bias: Any = False,
    ddof: int | None = None,
    fweights: Any = None,
    aweights: Any = None,
    dtype: Any = None,
) -> Tensor:
    """The covariances of the variables in m and y. An observation has a frequency and an importance as its weights."""
    x = concatenate([_variables(name, values, rowvar) for name, values in (("m", m), ("y", y)) if values is not None])
    frequencies = _observation_weights("fweights", None if fweights is None else integers("fweights", fweights), x)
    importances = _observation_weights("aweights", aweights, x)
    weights = frequencies * importances
    total = weights.sum()
    if ddof is None:
        ddof = 0 if bias else 1
    deviations = x - (x * weights).sum(1, keepdims=True) / total
    freedom = total - ddof * (weights * importances).sum() / total
    return cast((inner(deviations, deviations * weights) / freedom).squeeze(), dtype)


def corrcoef(x: Any, y: Any = None, rowvar: bool = True, dtype: Any = None) -> Tensor:
    """The covariances, divided by both standard deviations."""
    covariance = cov(x, y, rowvar)
    if not covariance.ndim:
        return cast(covariance / covariance, dtype)
    deviations = op.sqrt(covariance.diagonal())
    return (covariance / op.expand_dims(deviations, 1) / deviations).clip(-1, 1, dtype)


def _counted(places: Tensor, weights: Any, length: int) -> Tensor:
    """The weight that falls on each place. Places below 0 or past the end count for nothing."""
    weights = op.ones(places.shape, mstype.float32) if weights is None else as_tensor(weights, mstype.float32)
    require_shape("weights", weights, places.shape)
    return op.unsorted_segment_sum(weights, op.select(places < length, places, -1), length)


@checked
def bincount(
    x: Any, weights: Any = None, minlength: NonNegativeInt = 0, length: NonNegativeInt | None = None
) -> Tensor:
    """How often each integer occurs. A negative one counts as 0, and `length` cuts the result or fills it up."""
    x = cast(integers("x", x), mstype.int64).clip(0, None)
    require_rank("x", x, 1)
    if length is None:
        length = max(int(x.max()) + 1 if x.size else 0, minlength)
    return _counted(x, weights, length)


def _flat_weights(weights: Any, a: Tensor) -> Tensor | None:
    if weights is None:
        return None
    require_shape("weights", as_tensor(weights), a.shape)
    return as_tensor(weights).ravel()


def histogram_bin_edges(a: Any, bins: Any = 10, range: Any = None, weights: Any = None) -> Tensor:
    """The edges of so many equal bins over `range`, or over the values. A sequence of edges is returned as it is."""
    a = as_tensor(a, mstype.float32)
    _flat_weights(weights, a)  # they must fit, although they move no edge
    if isinstance(bins, str):
        raise NotImplementedError(f"MindSpore has no rule {bins!r} for the number of bins; give a number, or edges")
    if isinstance(bins, (tuple, list)) or as_tensor(bins).ndim:
        require_rank("bins", as_tensor(bins), 1)
        return as_tensor(bins)
    count = int(integers("bins", bins))
    if count < 1:
        raise ValueError(f"'bins' must be above 0, but got {bins}")
    if range is None:
        range = (a.min(), a.max()) if a.size else (0, 1)
    elif not isinstance(range, (tuple, list)) or len(range) != 2 or range[0] > range[1]:
        raise ValueError(f"'range' must be a pair (lowest, highest), but got {range}")
    lowest, highest = (as_tensor(end, mstype.float32) for end in range)
    margin = cast(lowest == highest, mstype.float32) / 2
    return linspace(lowest - margin, highest + margin, count + 1)


def histogramdd(
    sample: Any, bins: Any = 10, range: Any = None, weights: Any = None, density: bool = False
) -> tuple[Tensor, list[Tensor]]:
    """How many points lie in each cell of a grid, and the edges. `sample` has a row a point, or lists coordinates."""
    sample = stack(sample, -1) if isinstance(sample, (tuple, list)) else as_tensor(sample)
    require_rank("sample", sample, 2)
    columns = list(sample.T)
    bins = [bins] * len(columns) if isinstance(bins, int) else bins
    ranges = [None] * len(columns) if range is None else range
    if not len(bins) == len(ranges) == len(columns):
        raise ValueError(f"'bins' and 'range' must have an entry for each of the {len(columns)} coordinates")
    edges = [histogram_bin_edges(*settings) for settings in zip(columns, bins, ranges)]
    shape = [max(len(line) - 1, 0) for line in edges]

    cells, inside = as_tensor(0), as_tensor(True)
    for column, line, side in zip(columns, edges, shape):
        places = op.select(equal(column, line[-1]), side, searchsorted(line, column, "right")) - 1  # the end is closed
        inside = op.logical_and(inside, op.logical_and(places >= 0, places < side))
        cells = cells * side + places
    counts = op.reshape(_counted(op.select(inside, cells, -1), weights, math.prod(shape)), shape)
    if density:
        counts = counts / counts.sum()
        for axis, line in enumerate(edges):
            counts = counts / lying_along(diff(line), axis, len(edges))
    return counts, edges


def histogram(
    a: Any, bins: Any = 10, range: Any = None, weights: Any = None, density: bool = False
) -> tuple[Tensor, Tensor]:
    """How many values fall in each bin, and the edges of the bins."""
    a = as_tensor(a)
    counts, edges = histogramdd([a.ravel()], [bins], [range], _flat_weights(weights, a), density)
    return counts, edges[0]


def histogram2d(
    x: Any, y: Any, bins: Any = 10, range: Any = None, weights: Any = None, density: bool = False
) -> tuple[Tensor, ...]:
    """How many points (x, y) fall in each cell of a grid, and its edges along x and along y."""
    counts, edges = histogramdd([x, y], bins, range, weights, density)
    return counts, *edges
