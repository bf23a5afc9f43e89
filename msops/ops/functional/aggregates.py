"""Reductions, running extremes and norms, as functions."""

from collections.abc import Sequence
from typing import Any

from ...core.checks import checked
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype

__all__ = [
    "all",
    "amax",
    "amin",
    "any",
    "cdist",
    "count_nonzero",
    "cummax",
    "cummin",
    "logsumexp",
    "mean",
    "median",
    "norm",
    "pdist",
    "prod",
    "renorm",
    "std",
]


def _reduction(name: str) -> Any:
    def reduce(x: Tensor, axis: Any = (), keep_dims: bool = False) -> Tensor:
        return getattr(op, name)(keep_dims)(x, () if axis is None else axis)

    reduce.__doc__ = f"{name} over `axis`; by default over all axes."
    return reduce


all, any, mean, prod = map(_reduction, ["ReduceAll", "ReduceAny", "ReduceMean", "ReduceProd"])
amax, amin = map(_reduction, ["ReduceMax", "ReduceMin"])


@checked
def count_nonzero(
    x: Tensor, axis: int | Sequence[int] = (), keep_dims: bool = False, dtype: mstype.DType = mstype.int32
) -> Tensor:
    """How many elements are not 0."""
    return op.cast(op.ReduceSum(keep_dims)(op.cast(x != 0, mstype.int64), axis), dtype)


def logsumexp(x: Tensor, axis: Any, keep_dims: bool = False) -> Tensor:
    """log Σ exp(x), without overflow."""
    top = op.stop_gradient(amax(x, axis, keep_dims=True))
    top = op.keep_where(op.isfinite(top), top)
    total = op.ReduceSum(keep_dims)(op.exp(x - top), axis)
    return op.log(total) + op.reshape(top, total.shape)


def std(input_x: Tensor, axis: Any = (), unbiased: bool = True, keep_dims: bool = False) -> tuple[Tensor, Tensor]:
    """The standard deviation, and the mean too."""
    return op.ReduceStd(axis, unbiased, keep_dims)(input_x)


def median(x: Tensor, global_median: bool = False, axis: int = 0, keep_dims: bool = False) -> tuple[Tensor, Tensor]:
    """The median along an axis or of everything, and its index, as `Median` gives them."""
    return op.Median(global_median, axis, keep_dims)(x)


def cummax(x: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """The running maximum along an axis, and its indices."""
    return op.Cummax(axis)(x)


def cummin(x: Tensor, axis: int) -> list[Tensor]:
    """The running minimum along an axis, and its indices."""
    return list(op.Cummin(axis)(x))


def norm(input_x: Tensor, axis: Any, p: int = 2, keep_dims: bool = False, epsilon: float = 1e-12) -> Tensor:
    """(Σ |x|^p)^(1/p) along the axes, as `LpNorm` gives it."""
    return op.LpNorm(axis, p, keep_dims, epsilon)(input_x)


def renorm(input_x: Tensor, p: int, dim: int, maxnorm: float) -> Tensor:
    """Scale down each slice along `dim` whose p-norm is above `maxnorm`."""
    return op.Renorm(p, dim, maxnorm)(input_x)


def cdist(x: Tensor, y: Tensor, p: float = 2.0) -> Tensor:
    """The p-norm distance from each row of x to each row of y."""
    return op.Cdist(p)(x, y)


def pdist(x: Tensor, p: float = 2.0) -> Tensor:
    """The p-norm distance between each two rows of x."""
    return op.Pdist(p)(x)
