"""Random numbers, as functions. Without a `seed` of their own they follow the global one."""

from typing import Any

from ...core.checks import NonNegativeInt, Positive, PositiveInt, checked
from ...core.operands import require_min_rank, require_rank
from ...core.random.seed import compiled_seeds
from ...core.registry import op
from ...core.state import state
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.tensor.dtype import DType
from .arrays import ones_at

__all__ = [
    "bernoulli",
    "gamma",
    "gumbel_softmax",
    "laplace",
    "multinomial",
    "normal",
    "poisson",
    "random_categorical",
    "random_gamma",
    "random_poisson",
    "random_shuffle",
    "standard_laplace",
    "standard_normal",
    "uniform",
    "uniform_candidate_sampler",
]

Seed = NonNegativeInt | None


def _seeded(kind: Any, function: str, seed: int | None, *attributes: Any) -> Any:
    """A primitive with the next seeds of a function. Outside a graph those are new at each call."""
    primitive = kind(*compiled_seeds(function, seed), *attributes)
    primitive.is_temporary = state.graph is not None
    return primitive


def _shared(primitive: Any) -> Any:
    """MindSpore kept one primitive for equal calls of a function, so its stream went on from call to call."""
    primitive.is_temporary = True
    return primitive


@checked
def normal(shape: Any, mean: Tensor | float, stddev: Tensor | float, seed: Seed = None) -> Tensor:
    """Values from the normal distribution. The gradient reaches both parameters."""
    return _seeded(op.StandardNormal, "normal", seed)(shape) * stddev + mean


@checked
def laplace(shape: Any, mean: Tensor | float, lambda_param: Tensor | float, seed: Seed = None) -> Tensor:
    """Values with density exp(-|x - mean| / λ) / 2λ."""
    return _seeded(op.StandardLaplace, "laplace", seed)(shape) * lambda_param + mean


@checked
def uniform(shape: Any, minval: Tensor, maxval: Tensor, seed: Seed = None, dtype: DType = mstype.float32) -> Tensor:
    """float32 or int32 spread evenly from `minval` up to, and without, `maxval`."""
    if dtype not in (mstype.float32, mstype.int32) or not minval.dtype is maxval.dtype is dtype:
        found = f"{minval.dtype}, {maxval.dtype} and {dtype}"
        raise TypeError(f"For 'uniform', the bounds and 'dtype' must all be Float32 or all Int32, but are {found}")
    if dtype is mstype.int32:
        return _seeded(op.UniformInt, "uniform", seed)(shape, minval, maxval)
    return _seeded(op.UniformReal, "uniform", seed)(shape) * (maxval - minval) + minval


@checked
def gamma(shape: Any, alpha: Tensor, beta: Tensor, seed: Seed = None) -> Tensor:
    """Values from the gamma distribution of shape `alpha` and scale `beta`."""
    return _seeded(op.Gamma, "gamma", seed)(shape, alpha, beta)


@checked
def poisson(shape: Any, mean: Tensor, seed: Seed = None) -> Tensor:
    """Counts from the Poisson distribution."""
    return _seeded(op.Poisson, "poisson", seed)(shape, mean)


@checked
def multinomial(inputs: Tensor, num_sample: PositiveInt, replacement: bool = True, seed: Seed = None) -> Tensor:
    """For each row, indices drawn with chances in proportion to its elements; distinct ones without `replacement`."""
    require_rank("inputs", inputs, 1, 2)
    if replacement:
        return _seeded(op.Multinomial, "multinomial", seed)(inputs, num_sample)
    if num_sample > inputs.shape[-1]:
        raise ValueError(f"For 'multinomial', {num_sample} distinct indices cannot be drawn from {inputs.shape[-1]}")
    # A race of exponential clocks, each as fast as its weight: the first to ring are the sample.
    earliness = op.log(_seeded(op.UniformReal, "multinomial", seed)(inputs.shape)) / (inputs + 1e-6)
    return op.TopK(sorted=True)(earliness, num_sample)[1]


@checked
def gumbel_softmax(logits: Tensor, tau: Positive = 1, hard: bool = False, dim: int = -1) -> Tensor:
    """softmax((logits + Gumbel noise) / tau). If `hard`, its one-hot form, which keeps the soft gradient."""
    require_min_rank("logits", logits, 1)
    noise = -op.log(-op.log(op.UniformReal()(logits.shape)))
    soft = op.Softmax(dim)((logits + op.cast(noise, logits.dtype)) / tau)
    if not hard:
        return soft
    winners = ones_at(op.Argmax(dim)(soft), logits.shape[dim], logits.dtype, dim % logits.ndim)
    return winners + (soft - op.stop_gradient(soft))


def standard_normal(shape: Any, seed: int = 0, seed2: int = 0) -> Tensor:
    """Draws from the normal distribution with mean 0 and deviation 1."""
    return _shared(op.StandardNormal(seed, seed2))(shape)


def standard_laplace(shape: Any, seed: int = 0, seed2: int = 0) -> Tensor:
    """Draws with the density exp(−|x|) / 2."""
    return _shared(op.StandardLaplace(seed, seed2))(shape)


def bernoulli(x: Tensor, p: Any = 0.5, seed: int = -1) -> Tensor:
    """1 with probability p and otherwise 0, in the shape and dtype of x."""
    return op.Bernoulli(seed)(x, p)


def random_categorical(logits: Tensor, num_sample: int, seed: int = 0, dtype: DType = mstype.int64) -> Tensor:
    """For each row, `num_sample` classes drawn with the probabilities softmax(logits)."""
    return _shared(op.RandomCategorical(dtype))(logits, num_sample, seed)


def random_gamma(shape: Any, alpha: Tensor, seed: int = 0, seed2: int = 0) -> Tensor:
    """Draws from the gamma distribution with shape parameter alpha and scale 1."""
    return _shared(op.RandomGamma(seed, seed2))(shape, alpha)


@checked
def random_poisson(shape: Any, rate: Tensor, seed: Seed = None, dtype: DType = mstype.float32) -> Tensor:
    """Draws from the Poisson distribution with mean `rate`."""
    return _seeded(op.RandomPoisson, "random_poisson", seed, dtype)(shape, rate)


def random_shuffle(x: Tensor, seed: int = 0, seed2: int = 0) -> Tensor:
    """The slices along the first axis, in a random order."""
    return _shared(op.RandomShuffle(seed, seed2))(x)


def uniform_candidate_sampler(
    true_classes: Tensor,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: int = 0,
    remove_accidental_hits: bool = False,
) -> tuple[Tensor, ...]:
    """Classes drawn evenly from below `range_max`, and the expected counts of the true and the drawn ones."""
    sampler = op.UniformCandidateSampler(num_true, num_sampled, unique, range_max, seed, remove_accidental_hits)
    return _shared(sampler)(true_classes)
