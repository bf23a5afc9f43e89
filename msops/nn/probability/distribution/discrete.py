"""Distributions over whole numbers."""

import math
from typing import Any

import numpy as np

from ....core.registry import op
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype
from ....core.tensor.dtype import DType
from ....ops.functional import sampling
from ..parameters import check_prob, check_rank, check_sum_equal_one, clamp_probs
from ._family import Family

__all__ = ["Bernoulli", "Categorical", "Geometric", "Poisson"]

Shape = tuple[int, ...]
_ANY_REAL = (*mstype.int_type, *mstype.uint_type, *mstype.float_type)


class OfProbabilities(Family):
    valid_dtypes = _ANY_REAL

    def __init__(self, probs: Any = None, seed: Any = None, dtype: DType = mstype.int32, name: Any = ...) -> None:
        super().__init__(seed, dtype, self._get_dist_type() if name is ... else name, probs=probs)
        if probs is not None:
            check_prob(self.probs)


def _coin_divergence(q: Tensor, p: Tensor) -> Tensor:
    return p * op.log(p / q) + (1 - p) * op.log((1 - p) / (1 - q))


def _coin_entropy(p: Tensor) -> Tensor:
    return -p * op.log(p) - (1 - p) * op.log1p(-p)


class Bernoulli(OfProbabilities):
    """1 with probability `probs`, and otherwise 0."""

    def _mean(self, p: Tensor) -> Tensor:
        return p

    def _mode(self, p: Tensor) -> Tensor:
        return op.cast(p > 0.5, self.dtype)

    def _var(self, p: Tensor) -> Tensor:
        return p * (1 - p)

    def _entropy(self, p: Tensor) -> Tensor:
        return _coin_entropy(p)

    def _log_prob(self, x: Tensor, p: Tensor) -> Tensor:
        p = clamp_probs(p)
        return x * op.log(p) + (1 - x) * op.log1p(-p)

    def _cdf(self, x: Tensor, p: Tensor) -> Tensor:
        return op.keep_where(x >= 0, op.select(x < 1, 1 - p, 1))

    def _kl_loss(self, q: Tensor, p: Tensor) -> Tensor:
        return _coin_divergence(q, p)

    def _sample(self, shape: Shape, p: Tensor) -> Tensor:
        return self.fractions(shape) < p


class Geometric(OfProbabilities):
    """The number of failures before the first success."""

    def _mean(self, p: Tensor) -> Tensor:
        return (1 - p) / p

    def _mode(self, p: Tensor) -> Tensor:
        return op.fill(self.dtype, p.shape, 0)

    def _var(self, p: Tensor) -> Tensor:
        return (1 - p) / (p * p)

    def _entropy(self, p: Tensor) -> Tensor:
        return _coin_entropy(p) / p

    def _log_prob(self, x: Tensor, p: Tensor) -> Tensor:
        return op.select(x < 0, -math.inf, op.floor(x) * op.log1p(-p) + op.log(p))

    def _log_survival(self, x: Tensor, p: Tensor) -> Tensor:
        return op.maximum(op.floor(x) + 1, 0) * op.log1p(-p)

    def _kl_loss(self, q: Tensor, p: Tensor) -> Tensor:
        return _coin_divergence(q, p) / p

    def _sample(self, shape: Shape, p: Tensor) -> Tensor:
        return op.floor(op.log(self.fractions(shape)) / op.log1p(-p))


def _begin_with_logits(args: tuple[Any, ...]) -> bool:
    """After `probs` come `(seed, dtype, name)`; up to 1.0, `(logits, seed, dtype, name)`."""
    if not args or isinstance(args[0], int):
        return False
    if args[0] is None:  # which either could be
        return len(args) > 1 and not isinstance(args[1], DType)
    return True


class Categorical(OfProbabilities):
    """The index i, with probability `probs[..., i]`. As in MindSpore, a mean or a variance keeps that last axis."""

    def __init__(self, probs: Any = None, *args: Any, logits: Any = None, **kwargs: Any) -> None:
        if _begin_with_logits(args):
            logits, args = args[0], args[1:]
        if logits is not None and probs is not None:
            raise TypeError("For 'Categorical', give either 'probs' or 'logits'")
        super().__init__(probs if logits is None else op.Softmax()(Tensor(logits, mstype.float32)), *args, **kwargs)
        if self.probs is not None:
            check_rank(self.probs)
            check_sum_equal_one(self.probs)
            self._broadcast_shape, self._is_scalar_batch = self.probs.shape[:-1], self.probs.ndim == 1

    @staticmethod
    def _indices(p: Tensor) -> Tensor:
        return Tensor(np.arange(p.shape[-1]), p.dtype)

    def _mean(self, p: Tensor) -> Tensor:
        return op.ReduceSum(keep_dims=True)(p * self._indices(p), -1)

    def _var(self, p: Tensor) -> Tensor:
        return op.ReduceSum(keep_dims=True)(p * op.square(self._indices(p) - self.mean(p)), -1)

    def _mode(self, p: Tensor) -> Tensor:
        return op.cast(op.Argmax()(p), self.dtype)

    def _entropy(self, p: Tensor) -> Tensor:
        return op.Squeeze()(-op.reduce_sum(p * op.log(p), -1))

    def _kl_loss(self, q: Tensor, p: Tensor) -> Tensor:
        log_p, log_q = (op.LogSoftmax()(op.log(x)) for x in (p, q))
        return op.Squeeze()(op.reduce_sum(op.exp(log_p) * (log_p - log_q), -1))

    def _category(self, x: Tensor) -> Tensor:
        return op.expand_dims(op.cast(op.cast(x, mstype.int64), x.dtype), -1)

    def _log_prob(self, x: Tensor, p: Tensor) -> Tensor:
        return op.log(op.reduce_sum(op.keep_where(self._category(x) == self._indices(p), p), -1))

    def _cdf(self, x: Tensor, p: Tensor) -> Tensor:
        return op.reduce_sum(op.keep_where(self._category(x) >= self._indices(p), p), -1)

    def _sample(self, shape: Shape, p: Tensor) -> Tensor:
        rows, count = op.reshape(p, (-1, p.shape[-1])), math.prod(shape[: -p.ndim])
        classes = sampling.multinomial(op.stop_gradient(rows), max(count, 1), seed=self.seed)
        return Tensor(classes.frozen().T[:count].reshape(shape[:-1]))


class Poisson(Family):
    """The number of events in a unit of time, at a mean `rate`. As in MindSpore, a value is not rounded down first."""

    positive = ("rate",)
    valid_dtypes = _ANY_REAL
    takes_scalars = False

    def __init__(
        self, rate: Any = None, seed: Any = None, dtype: DType = mstype.float32, name: str = "Poisson"
    ) -> None:
        super().__init__(seed, dtype, name, rate=rate)

    def _mean(self, rate: Tensor) -> Tensor:
        return rate

    _var = _mean

    def _mode(self, rate: Tensor) -> Tensor:
        return op.floor(rate)

    def _log_prob(self, x: Tensor, rate: Tensor) -> Tensor:
        count = op.maximum(x, 0)
        return op.select(x < 0, -math.inf, count * op.log(rate) - op.lgamma(count + 1) - rate)

    def _cdf(self, x: Tensor, rate: Tensor) -> Tensor:
        return op.keep_where(x >= 0, op.Igammac()(op.maximum(x, 0) + 1, rate))

    def _sample(self, shape: Shape, rate: Tensor) -> Tensor:
        return self.drawn("poisson", shape, rate)
