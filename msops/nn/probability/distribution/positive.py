"""The gamma distribution and its relatives."""

import math
from typing import Any

from ....core.registry import op
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype
from ....core.tensor.dtype import DType
from ....ops.functional.formulas import log_beta
from ._family import Family

__all__ = ["Beta", "Exponential", "Gamma"]

Shape = tuple[int, ...]


class Exponential(Family):
    """The density rate · exp(-rate · x)."""

    positive = ("rate",)

    def __init__(
        self, rate: Any = None, seed: Any = None, dtype: DType = mstype.float32, name: str = "Exponential"
    ) -> None:
        super().__init__(seed, dtype, name, rate=rate)

    def _mean(self, rate: Tensor) -> Tensor:
        return 1 / rate

    _sd = _mean

    def _mode(self, rate: Tensor) -> Tensor:
        return op.fill(self.dtype, rate.shape, 0)

    def _entropy(self, rate: Tensor) -> Tensor:
        return 1 - op.log(rate)

    def _log_prob(self, x: Tensor, rate: Tensor) -> Tensor:
        return op.select(x < 0, -math.inf, op.log(rate) - rate * x)

    def _log_survival(self, x: Tensor, rate: Tensor) -> Tensor:
        return -rate * op.maximum(x, 0)

    def _kl_loss(self, rate_b: Tensor, rate: Tensor) -> Tensor:
        return rate_b / rate - op.log(rate_b / rate) - 1

    def _sample(self, shape: Shape, rate: Tensor) -> Tensor:
        return -op.log(self.fractions(shape)) / rate


class Gamma(Family):
    """A density in proportion to x^(concentration - 1) · exp(-rate · x)."""

    positive = ("concentration", "rate")
    takes_scalars = False

    def __init__(
        self,
        concentration: Any = None,
        rate: Any = None,
        seed: Any = None,
        dtype: DType = mstype.float32,
        name: str = "Gamma",
    ) -> None:
        super().__init__(seed, dtype, name, concentration=concentration, rate=rate)

    def _mean(self, k: Tensor, rate: Tensor) -> Tensor:
        return k / rate

    def _var(self, k: Tensor, rate: Tensor) -> Tensor:
        return k / op.square(rate)

    def _mode(self, k: Tensor, rate: Tensor) -> Tensor:
        return op.select(k > 1, (k - 1) / rate, math.nan)

    def _entropy(self, k: Tensor, rate: Tensor) -> Tensor:
        return k - op.log(rate) + op.lgamma(k) + (1 - k) * op.digamma(k)

    def _log_prob(self, x: Tensor, k: Tensor, rate: Tensor) -> Tensor:
        return (k - 1) * op.log(x) - rate * x + k * op.log(rate) - op.lgamma(k)

    def _cdf(self, x: Tensor, k: Tensor, rate: Tensor) -> Tensor:
        return op.Igamma()(k, rate * x)

    def _kl_loss(self, k_b: Tensor, rate_b: Tensor, k: Tensor, rate: Tensor) -> Tensor:
        ratio = rate_b / rate
        return (k - k_b) * op.digamma(k) + op.lgamma(k_b) - op.lgamma(k) - k_b * op.log(ratio) + k * (ratio - 1)

    def _sample(self, shape: Shape, k: Tensor, rate: Tensor) -> Tensor:
        return self.drawn("standard_gamma", shape, k) / rate


def _expected_log(a: Tensor, b: Tensor, power_a: Tensor, power_b: Tensor) -> Tensor:
    """The mean of log(x^power_a · (1 - x)^power_b) under Beta(a, b)."""
    return power_a * op.digamma(a) + power_b * op.digamma(b) - (power_a + power_b) * op.digamma(a + b)


class Beta(Family):
    """A density in proportion to x^(concentration1 - 1) · (1 - x)^(concentration0 - 1)."""

    positive = ("concentration1", "concentration0")
    takes_scalars = False

    def __init__(
        self,
        concentration1: Any = None,
        concentration0: Any = None,
        seed: Any = None,
        dtype: DType = mstype.float32,
        name: str = "Beta",
    ) -> None:
        super().__init__(seed, dtype, name, concentration1=concentration1, concentration0=concentration0)

    def _mean(self, a: Tensor, b: Tensor) -> Tensor:
        return a / (a + b)

    def _var(self, a: Tensor, b: Tensor) -> Tensor:
        return a * b / (op.square(a + b) * (a + b + 1))

    def _mode(self, a: Tensor, b: Tensor) -> Tensor:
        return op.select(op.minimum(a, b) > 1, (a - 1) / (a + b - 2), math.nan)

    def _entropy(self, a: Tensor, b: Tensor) -> Tensor:
        return log_beta(a, b) - _expected_log(a, b, a - 1, b - 1)

    def _log_prob(self, x: Tensor, a: Tensor, b: Tensor) -> Tensor:
        return (a - 1) * op.log(x) + (b - 1) * op.log1p(-x) - log_beta(a, b)

    def _kl_loss(self, other_a: Tensor, other_b: Tensor, a: Tensor, b: Tensor) -> Tensor:
        return log_beta(other_a, other_b) - log_beta(a, b) + _expected_log(a, b, a - other_a, b - other_b)

    def _sample(self, shape: Shape, a: Tensor, b: Tensor) -> Tensor:
        return self.drawn("beta", shape, a, b)
