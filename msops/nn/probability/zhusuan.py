"""Bayesian networks in the manner of the ZhuSuan library."""

from typing import Any

from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ..cell import Cell
from .distribution.base import Distribution
from .distribution.discrete import Bernoulli
from .distribution.location_scale import Normal

__all__ = ["ELBO", "BayesianNet"]


def _node(
    law: Distribution, observation: Tensor | None, shape: tuple[int, ...], *parameters: Any
) -> tuple[Tensor, Tensor]:
    value = law.sample(shape, *parameters) if observation is None else observation
    return value, op.ReduceSum(keep_dims=True)(law.log_prob(value, *parameters), 1)


class BayesianNet(Cell):
    """Each method is a random variable: its observation or a draw, and that value's log-probability."""

    def normal(
        self,
        name: str,
        observation: Tensor | None = None,
        mean: Any = None,
        std: Any = None,
        seed: int = 0,
        dtype: mstype.DType = mstype.float32,
        shape: tuple[int, ...] = (),
        reparameterize: bool = True,
    ) -> tuple[Tensor, Tensor]:
        """MindSpore's draws were differentiable whatever `reparameterize` said, and so are these."""
        return _node(Normal(seed=seed, dtype=dtype, name=name), observation, shape, mean, std)

    def bernoulli(
        self,
        name: str,
        observation: Tensor | None = None,
        probs: Any = None,
        seed: int = 0,
        dtype: mstype.DType = mstype.float32,
        shape: tuple[int, ...] = (),
    ) -> tuple[Tensor, Tensor]:
        return _node(Bernoulli(seed=seed, dtype=dtype, name=name), observation, shape, probs)


class ELBO(Cell):
    """Minus the evidence lower bound: the mean of log q(z | x) - log p(x | z) - log p(z)."""

    def __init__(self, generator: Cell, variational: Cell) -> None:
        super().__init__()
        self.generator, self.variational = generator, variational

    def construct(self, x: Tensor | None = None, y: Tensor | None = None) -> Tensor:
        z, posterior = self.variational(x, None, y)
        _, likelihood, _, prior = self.generator(x, z, y)
        return posterior.mean() - likelihood.mean() - prior.mean()
