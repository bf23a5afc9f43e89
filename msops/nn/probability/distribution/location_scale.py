"""Distributions that are a standard one, shifted and scaled. Their samples are differentiable in both."""

import math
from typing import Any

import numpy as np

from ....core.registry import op
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype
from ....core.tensor.dtype import DType
from ..parameters import check_greater
from ._family import Family

__all__ = ["Cauchy", "Gumbel", "LogNormal", "Logistic", "Normal", "Uniform"]

Shape = tuple[int, ...]
_LOG_ROOT_TAU = math.log(math.tau) / 2


def _normal_log_prob(x: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
    return -0.5 * op.square((x - mean) / sd) - op.log(sd) - _LOG_ROOT_TAU


def _normal_cdf(z: Tensor) -> Tensor:
    return op.erfc(z / -math.sqrt(2)) / 2


def _normal_divergence(mean_b: Tensor, sd_b: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
    log_ratio = op.log(sd / sd_b)
    return (op.square((mean - mean_b) / sd_b) + op.expm1(2 * log_ratio)) / 2 - log_ratio


class Normal(Family):
    """The Gaussian, by its mean and standard deviation."""

    positive = ("sd",)

    def __init__(
        self, mean: Any = None, sd: Any = None, seed: Any = None, dtype: DType = mstype.float32, name: str = "Normal"
    ) -> None:
        super().__init__(seed, dtype, name, mean=mean, sd=sd)

    def _mean(self, mean: Tensor, sd: Tensor) -> Tensor:
        return mean

    _mode = _mean

    def _sd(self, mean: Tensor, sd: Tensor) -> Tensor:
        return sd

    def _entropy(self, mean: Tensor, sd: Tensor) -> Tensor:
        return op.log(sd) + (_LOG_ROOT_TAU + 0.5)

    def _log_prob(self, x: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        return _normal_log_prob(x, mean, sd)

    def _cdf(self, x: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        return _normal_cdf((x - mean) / sd)

    def _kl_loss(self, *parameters: Tensor) -> Tensor:
        return _normal_divergence(*parameters)

    def _sample(self, shape: Shape, mean: Tensor, sd: Tensor) -> Tensor:
        return mean + sd * self.normal(shape)


class LocationScale(Family):
    positive = ("scale",)

    def __init__(
        self, loc: Any = None, scale: Any = None, seed: Any = None, dtype: DType = mstype.float32, name: Any = ...
    ) -> None:
        super().__init__(seed, dtype, self._get_dist_type() if name is ... else name, loc=loc, scale=scale)

    def _mode(self, loc: Tensor, scale: Tensor) -> Tensor:
        return loc


class LogNormal(LocationScale):
    """exp(X), for a normal X with mean `loc` and standard deviation `scale`."""

    def _mean(self, loc: Tensor, scale: Tensor) -> Tensor:
        return op.exp(loc + scale * scale / 2)

    def _mode(self, loc: Tensor, scale: Tensor) -> Tensor:
        return op.exp(loc - scale * scale)

    def _var(self, loc: Tensor, scale: Tensor) -> Tensor:
        return op.expm1(scale * scale) * op.exp(2 * loc + scale * scale)

    def _entropy(self, loc: Tensor, scale: Tensor) -> Tensor:
        return loc + op.log(scale) + (_LOG_ROOT_TAU + 0.5)

    def _log_prob(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return _normal_log_prob(op.log(x), loc, scale) - op.log(x)

    def _cdf(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return op.keep_where(x > 0, _normal_cdf((op.log(x) - loc) / scale))

    def _kl_loss(self, *parameters: Tensor) -> Tensor:
        return _normal_divergence(*parameters)

    def _sample(self, shape: Shape, loc: Tensor, scale: Tensor) -> Tensor:
        return op.exp(loc + scale * self.normal(shape))


class Logistic(LocationScale):
    """The distribution whose CDF is the sigmoid of (x - loc) / scale."""

    def _mean(self, loc: Tensor, scale: Tensor) -> Tensor:
        return loc

    def _sd(self, loc: Tensor, scale: Tensor) -> Tensor:
        return scale * (math.pi / math.sqrt(3))

    def _entropy(self, loc: Tensor, scale: Tensor) -> Tensor:
        return op.log(scale) + 2

    def _log_prob(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        z = (x - loc) / scale
        return -z - 2 * op.Softplus()(-z) - op.log(scale)

    def _log_cdf(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return -op.Softplus()((loc - x) / scale)

    def _log_survival(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return -op.Softplus()((x - loc) / scale)

    def _sample(self, shape: Shape, loc: Tensor, scale: Tensor) -> Tensor:
        chances = self.fractions(shape)
        return loc + scale * (op.log(chances) - op.log1p(-chances))


class Cauchy(LocationScale):
    """The density 1 / (π · scale · (1 + z²)) of z = (x - loc) / scale."""

    def _mean(self, *_: Tensor) -> Tensor:
        raise ValueError("the Cauchy distribution has neither a mean nor a variance")

    _sd = _mean

    def _entropy(self, loc: Tensor, scale: Tensor) -> Tensor:
        return op.log(4 * math.pi * scale)

    def _log_prob(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return -op.log1p(op.square((x - loc) / scale)) - op.log(math.pi * scale)

    def _cdf(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return op.atan((x - loc) / scale) / math.pi + 0.5

    def _kl_loss(self, loc_b: Tensor, scale_b: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return op.log((op.square(scale + scale_b) + op.square(loc - loc_b)) / (4 * scale * scale_b))

    def _sample(self, shape: Shape, loc: Tensor, scale: Tensor) -> Tensor:
        return loc + scale * op.tan(math.pi * (self.fractions(shape) - 0.5))


class Gumbel(LocationScale):
    """The distribution of maxima, whose CDF is exp(-exp(-z)) of z = (x - loc) / scale."""

    def __init__(
        self, loc: Any, scale: Any, seed: Any = 0, dtype: DType = mstype.float32, name: str = "Gumbel"
    ) -> None:
        if loc is None or scale is None:
            raise TypeError("For 'Gumbel', the constructor needs both 'loc' and 'scale'")
        super().__init__(loc, scale, seed, dtype, name)

    def _mean(self, loc: Tensor, scale: Tensor) -> Tensor:
        return loc + scale * np.euler_gamma

    def _sd(self, loc: Tensor, scale: Tensor) -> Tensor:
        return scale * (math.pi / math.sqrt(6))

    def _entropy(self, loc: Tensor, scale: Tensor) -> Tensor:
        return op.log(scale) + (np.euler_gamma + 1)

    def _log_prob(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        z = (x - loc) / scale
        return -z - op.exp(-z) - op.log(scale)

    def _log_cdf(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return -op.exp((loc - x) / scale)

    def _kl_loss(self, loc_b: Tensor, scale_b: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        ratio, shift = scale / scale_b, (loc - loc_b) / scale_b
        return shift - op.log(ratio) + np.euler_gamma * (ratio - 1) + op.expm1(op.lgamma(ratio + 1) - shift)

    def _sample(self, shape: Shape, loc: Tensor, scale: Tensor) -> Tensor:
        return loc - scale * op.log(-op.log(self.fractions(shape)))


class Uniform(Family):
    """Even from `low` to `high`."""

    def __init__(
        self, low: Any = None, high: Any = None, seed: Any = None, dtype: DType = mstype.float32, name: str = "Uniform"
    ) -> None:
        super().__init__(seed, dtype, name, low=low, high=high)
        if low is not None and high is not None:
            check_greater(self.low, self.high, "low", "high")

    def _mean(self, low: Tensor, high: Tensor) -> Tensor:
        return (low + high) / 2

    def _var(self, low: Tensor, high: Tensor) -> Tensor:
        return op.square(high - low) / 12

    def _entropy(self, low: Tensor, high: Tensor) -> Tensor:
        return op.log(high - low)

    def _prob(self, x: Tensor, low: Tensor, high: Tensor) -> Tensor:
        return op.keep_where(op.logical_and(low <= x, x <= high), 1 / (high - low))

    def _cdf(self, x: Tensor, low: Tensor, high: Tensor) -> Tensor:
        return op.minimum(op.maximum((x - low) / (high - low), 0), 1)

    def _kl_loss(self, low_b: Tensor, high_b: Tensor, low: Tensor, high: Tensor) -> Tensor:
        is_inside = op.logical_and(low_b <= low, high <= high_b)
        return op.select(is_inside, op.log((high_b - low_b) / (high - low)), math.inf)

    def _sample(self, shape: Shape, low: Tensor, high: Tensor) -> Tensor:
        return low + (high - low) * self.fractions(shape)
