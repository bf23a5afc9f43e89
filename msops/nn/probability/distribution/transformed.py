"""The distribution of f(X), for an invertible f."""

import math
from typing import Any

import numpy as np

from ....core.checks import describe
from ....core.registry import op
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype
from ..parameters import check_type
from .base import Distribution

__all__ = ["TransformedDistribution"]


class TransformedDistribution(Distribution):
    """Up to 1.0 a `dtype` stood before `seed`. Parameters that come with a call are those of the inner distribution."""

    def __init__(self, bijector: Any, distribution: Distribution, *args: Any, **kwargs: Any) -> None:
        if not hasattr(bijector, "inverse_log_jacobian") or not isinstance(distribution, Distribution):
            raise TypeError(f"a Bijector and a Distribution are needed, but got {describe((bijector, distribution))}")
        names = ["dtype", "seed", "name"] if args and isinstance(args[0], mstype.Type) else ["seed", "name"]
        if len(args) > len(names):
            raise TypeError(f"only {names} can follow the distribution, but got {describe(args)}")
        given = {"seed": None, "dtype": distribution.dtype, "name": "transformed_distribution"}
        given |= dict(zip(names, args), **kwargs)
        check_type(given["dtype"], mstype.float_type, type(self).__name__)
        super().__init__(**given, param={"bijector": bijector, "distribution": distribution, **given})
        self._bijector, self._distribution = bijector, distribution
        self.is_linear_transformation = bijector.is_constant_jacobian
        for name in "parameter_type", "parameter_names", "default_parameters", "_batch_shape":
            setattr(self, name, getattr(distribution, name))
        self._is_scalar_batch = distribution.is_scalar_batch and bijector.is_scalar_batch
        shapes = distribution.batch_shape, bijector.batch_shape
        self._broadcast_shape = None if None in shapes else np.broadcast_shapes(*shapes)

    bijector = property(lambda self: self._bijector)
    distribution = property(lambda self: self._distribution)

    def _cdf(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return self.distribution.cdf(self.bijector.inverse(value), *args, **kwargs)

    def _log_prob(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        inner = self.distribution.log_prob(self.bijector.inverse(value), *args, **kwargs)
        return op.select(inner == -math.inf, inner, inner + self.bijector.inverse_log_jacobian(value))

    def _sample(self, *args: Any, **kwargs: Any) -> Tensor:
        return self.bijector.forward(self.distribution.sample(*args, **kwargs))

    def _mean(self, *args: Any, **kwargs: Any) -> Tensor:
        if not self.is_linear_transformation:
            raise ValueError("the mean of a transformed distribution is known only for a linear bijector")
        return self.bijector.forward(self.distribution.mean(*args, **kwargs))
