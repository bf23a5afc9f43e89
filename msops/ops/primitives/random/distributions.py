"""Random numbers. With a seed, those that ran on the CPU give its values."""

import math
from typing import Annotated, Any

import numpy as np

from ....core.checks import Must, NonNegativeInt, PositiveInt
from ....core.operands import Array, Bools, Floats, Ints, Reals, require_rank, require_shape
from ....core.primitive import attributes
from ....core.random import rejection
from ....core.random.engines import Minimal, SplitMinimal, Twister, Unmatched
from ....core.random.seed import stream
from ....core.sampling import Call, Draw
from ....core.settings import differences
from ....core.tensor import dtype as mstype
from ....core.tensor.dtype import DType
from ._base import IntType, Random, SampleShape

_BELOW_ONE = np.float32(1 - 2**-24)


class StandardNormal(Random):
    """float32 from the normal distribution with mean 0 and deviation 1."""

    repeats = differences.SEEDED_NOISE_REPEATS

    def kernel(self, shape: SampleShape) -> Array:
        engine = self.engine(lambda seed: SplitMinimal(seed + bool(differences.NORMAL_SEED_IS_ONE_MORE)))
        return engine.normals(math.prod(shape)).reshape(shape)


class UniformReal(Random):
    """float32 spread evenly from 0 up to 1; or, as before 0.7, from `a` up to `b`."""

    repeats = differences.SEEDED_NOISE_REPEATS

    def kernel(self, shape: SampleShape, a: Floats | None = None, b: Floats | None = None) -> Array:
        if (a is None) != (b is None):
            raise TypeError("the bounds 'a' and 'b' go together")
        if a is None or b is None:
            fractions = self.engine(Twister).doubles(math.prod(shape)).astype(np.float32)
            return np.minimum(fractions, _BELOW_ONE).reshape(shape)
        return self.generator.uniform(a, b, _size(shape, a, b)).astype(np.float32)


class StandardLaplace(Random):
    """float32 with density exp(-|x|) / 2."""

    repeats = differences.SEEDED_SAMPLERS_REPEAT

    def kernel(self, shape: SampleShape) -> Array:
        signed = 2 * self.engine(SplitMinimal).floats(math.prod(shape)) - _BELOW_ONE
        return np.copysign(np.log1p(-np.abs(signed)), signed).reshape(shape)


class UniformInt(Random):
    """Integers spread evenly from `minval` up to, and without, `maxval`."""

    repeats = differences.SEEDED_NOISE_REPEATS

    def kernel(self, shape: SampleShape, minval: Ints, maxval: Ints) -> Array:
        require_rank("minval", minval, 0)
        require_rank("maxval", maxval, 0)
        if minval >= maxval:
            raise ValueError(f"'minval' must be below 'maxval', but they are {minval} and {maxval}")
        offsets = self.engine(Twister).integers(int(maxval) - int(minval), math.prod(shape))
        return (offsets.astype(minval.dtype) + minval).reshape(shape)

    @staticmethod
    def sample_parameters(draw: Draw) -> list[Any]:
        return [draw.ints((), -5, 0), draw.ints((), 2, 5)]


class NonDeterministicInts(Random):
    """Integers spread over the whole range of a dtype. They cannot be seeded one by one."""

    def __init__(self, dtype: IntType = mstype.int64) -> None:
        super().__init__()
        self.dtype = dtype

    def kernel(self, shape: SampleShape) -> Array:
        limits = np.iinfo(self.dtype.numpy)
        return self.generator.integers(limits.min, limits.max, shape, self.dtype.numpy, endpoint=True)


def _size(shape: tuple[int, ...], *parameters: Array) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(shape, *(parameter.shape for parameter in parameters))
    except ValueError:
        raise ValueError("'shape' and the distribution's parameters do not broadcast") from None


def _require_positive(name: str, x: Array, or_zero: bool = False) -> None:
    if not (x >= 0 if or_zero else x > 0).all():
        raise ValueError(f"'{name}' must be {'0 or more' if or_zero else 'above 0'}, but holds {x.min()}")


class TwoParameters(Random, family=True):
    own_dtype = False

    @staticmethod
    def sample_parameters(draw: Draw) -> list[Any]:
        return [draw.floats((), 0.5, 3), draw.floats((1,), 0.5, 3)]


class Normal(TwoParameters):
    """Values from the normal distribution. `shape` broadcasts with the parameters."""

    promotes = ("mean", "stddev")

    def kernel(self, shape: SampleShape, mean: Floats, stddev: Floats) -> Array:
        return mean + stddev * self.generator.standard_normal(_size(shape, mean, stddev))


class Laplace(TwoParameters):
    """Values with density exp(-|x - mean| / λ) / 2λ. `shape` broadcasts with the parameters."""

    def kernel(self, shape: SampleShape, mean: Floats, lambda_param: Floats) -> Array:
        return mean + lambda_param * self.generator.laplace(size=_size(shape, mean, lambda_param))


class Gamma(TwoParameters):
    """Values from the gamma distribution of shape `alpha` and scale `beta`. `shape` broadcasts with those."""

    def kernel(self, shape: SampleShape, alpha: Floats, beta: Floats) -> Array:
        _require_positive("alpha", alpha)
        _require_positive("beta", beta)
        return self.generator.gamma(alpha, beta, _size(shape, alpha, beta))


class OneParameter(Random, family=True):
    @staticmethod
    def sample_parameters(draw: Draw) -> list[Any]:
        return [draw.floats((1,), 0.5, 3)]


class RandomGamma(OneParameter):
    """A block of `shape` from the gamma distribution of scale 1 for each element of `alpha`, whose axes come last."""

    own_dtype = False

    def kernel(self, shape: SampleShape, alpha: Floats) -> Array:
        _require_positive("alpha", alpha)
        if not (self.kernel_seed and alpha.size):
            return self.generator.standard_gamma(alpha, shape + alpha.shape)
        count = math.prod(shape)
        skip = self.progress(self.kernel_seed, count * alpha.size)
        return rejection.gammas(self.seed, self.seed2, alpha, count, skip).reshape(shape + alpha.shape)


class Poisson(OneParameter):
    """int32 counts from the Poisson distribution. `shape` broadcasts with the mean."""

    def kernel(self, shape: SampleShape, mean: Floats) -> Array:
        _require_positive("mean", mean, or_zero=True)
        return self.generator.poisson(mean, _size(shape, mean)).astype(np.int32)


class RandomPoisson(OneParameter):
    """A block of `shape` from the Poisson distribution for each element of `rate`, whose axes come last."""

    repeats = differences.SEEDED_SAMPLERS_REPEAT

    def __init__(self, seed: NonNegativeInt = 0, seed2: NonNegativeInt = 0, dtype: DType = mstype.int64) -> None:
        super().__init__(seed, seed2)
        self.dtype = dtype

    def kernel(self, shape: SampleShape, rate: Reals) -> Array:
        _require_positive("rate", rate, or_zero=True)
        if self.kernel_seed and self.starts_again and np.isfinite(rate).all():
            counts = rejection.poissons(self.seed or self.seed2, rate, math.prod(shape))
        else:
            counts = self.generator.poisson(rate, shape + rate.shape)
        return counts.reshape(shape + rate.shape).astype(self.dtype.numpy)


class TruncatedNormal(Random):
    """Values from the standard normal distribution between -2 and 2."""

    repeats = differences.SEEDED_SAMPLERS_REPEAT

    def __init__(self, dtype: DType | int = mstype.float32, seed: int | DType = 0, seed2: int = 0) -> None:
        if not isinstance(dtype, DType):  # up to 1.5 the seed came first
            dtype, seed = seed if isinstance(seed, DType) else mstype.float32, dtype
        if isinstance(seed, DType):
            raise TypeError(f"For 'TruncatedNormal', 'seed' must be an int, but got {seed!r}")
        self.dtype, self.seed, self.seed2 = dtype, seed, seed2

    def kernel(self, shape: SampleShape) -> Array:
        engine, count = self.engine(Minimal), math.prod(shape)
        kept = np.zeros(0, np.float64 if self.dtype is mstype.float64 else np.float32)
        while len(kept) < count:
            drawn = engine.normals(count - len(kept), kept.dtype)
            kept = np.append(kept, drawn[np.abs(drawn) <= 2])
        return kept[:count].astype(self.dtype.numpy).reshape(shape)


class ParameterizedTruncatedNormal(Random):
    """Normal values between `min` and `max`. Each parameter is one number, or one for each row of the result."""

    own_dtype = False

    def kernel(self, shape: SampleShape, mean: Floats, stdevs: Floats, min: Floats, max: Floats) -> Array:
        from scipy.stats import truncnorm

        _require_positive("stdevs", stdevs)
        _require_positive("max - min", max - min)
        mean, stdevs, min, max = (x.reshape(-1, *[1] * (len(shape) - 1)) for x in (mean, stdevs, min, max))
        return truncnorm.ppf(self.generator.random(shape), (min - mean) / stdevs, (max - mean) / stdevs, mean, stdevs)

    @staticmethod
    def sample_parameters(draw: Draw) -> list[Any]:
        return [draw.floats((1,), *bounds) for bounds in [(-1, 1), (0.5, 2), (-3, -1), (1, 3)]]


class Bernoulli(Random):
    """Ones with probability p and otherwise zeros, in the shape and dtype of x. A seed of -1 is no seed."""

    widens = False

    def __init__(self, seed: Annotated[int, Must("-1 or more", lambda seed: seed >= -1)] = -1) -> None:
        self.seed, self.seed2 = seed, int(seed >= 0)

    @property
    def generator(self) -> np.random.Generator:
        return stream(self.name, self.seed + 1)

    def kernel(self, x: Array, p: Any = 0.5) -> Array:
        chances = np.asarray(p)
        if chances.dtype.kind != "f":
            raise TypeError("'p' must be a float or a float tensor")
        if not ((chances >= 0) & (chances <= 1)).all():
            raise ValueError("'p' must be from 0 to 1")
        return np.asarray(self.generator.random(x.shape) < np.broadcast_to(chances, x.shape), x.dtype)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array((400,)), draw.number(0, 1))


def _categories(weights: Array, fractions: Array) -> Array:
    """Indices into the last axis of `weights`, by where each row of `fractions` falls among the running sums."""
    rows = weights.reshape(-1, weights.shape[-1]).cumsum(-1, float)
    if not ((weights >= 0).all() and np.isfinite(rows).all() and rows[:, -1].all()):
        raise ValueError("each row of probabilities must be finite, 0 or more, and not all 0")
    offsets = np.arange(len(rows))[:, None]  # row i is laid out between i and i + 1, so one search serves all
    bounds = rows / rows[:, -1:] + offsets
    found = np.searchsorted(bounds.ravel(), fractions + offsets, "right")
    return (found - offsets * rows.shape[1]).reshape(*weights.shape[:-1], fractions.shape[1])


class Multinomial(Random):
    """For each row of x, `num_samples` indices, each drawn with a chance in proportion to its element."""

    repeats = differences.SEEDED_MULTINOMIAL_REPEATS

    def __init__(self, seed: NonNegativeInt = 0, seed2: NonNegativeInt = 0, dtype: IntType = mstype.int32) -> None:
        super().__init__(seed, seed2)
        self.dtype = dtype

    def kernel(self, x: Reals, num_samples: PositiveInt) -> Array:
        require_rank("x", x, 1, 2)
        seed, count = self.kernel_seed, math.prod(x.shape[:-1]) * num_samples
        engine = Minimal(seed, skip=self.progress(seed, count)) if seed else Unmatched(self.generator)
        return _categories(x, engine.floats(count).reshape(-1, num_samples)).astype(self.dtype.numpy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape(2, 2, min_side=1), 0.25, 3), 400)


@attributes
class RandomCategorical(Multinomial):
    """For each row of logits, `num_sample` indices, drawn with the chances that its softmax gives."""

    repeats = differences.SEEDED_SAMPLERS_REPEAT

    dtype: IntType = mstype.int64

    def kernel(self, logits: Floats, num_sample: PositiveInt, seed: int = 0) -> Array:  # type: ignore[override]
        require_rank("logits", logits, 2)
        weights = np.exp(logits - logits.max(-1, keepdims=True))
        rows = 1 if seed and self.starts_again else len(logits)  # the CPU's kernel used the same numbers for every row
        fractions = self.engine(Minimal, abs(seed)).doubles(rows * num_sample).reshape(rows, num_sample)
        return _categories(weights, fractions).astype(self.dtype.numpy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*super().sample(draw).inputs, 0)


@attributes
class RandomChoiceWithMask(Random):
    """The coordinates of `count` true elements, chosen without repeats; and a mask, false for rows of padding."""

    outputs = ("index", "mask")
    repeats = differences.SEEDED_NOISE_REPEATS

    count: PositiveInt = 256
    seed: int = 0
    seed2: int = 0

    def kernel(self, x: Bools) -> tuple[Array, Array]:
        require_rank("x", x, 1, 2, 3, 4, 5)
        candidates = np.argwhere(x)
        chosen = self.engine(Minimal).permutation(len(candidates))[: self.count]
        index = np.zeros((self.count, x.ndim), np.int32)
        index[: len(chosen)] = candidates[chosen]
        return index, np.arange(self.count) < len(chosen)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.bools(draw.shape(1, 5)), count=draw.integer(1, 6))


class Randperm(Random):
    """The numbers below n in random order, followed by `pad` up to `max_length`."""

    def __init__(self, max_length: PositiveInt = 1, pad: int = -1, dtype: IntType = mstype.int32) -> None:
        super().__init__()
        self.max_length, self.pad, self.dtype = max_length, pad, dtype

    def kernel(self, n: Ints) -> Array:
        require_shape("n", n, (1,))
        if not 0 <= n[0] <= self.max_length:
            raise ValueError(f"'n' must be from 0 to 'max_length', which is {self.max_length}, but is {n[0]}")
        out = np.full(self.max_length, self.pad)
        out[: n[0]] = self.generator.permutation(n[0])
        return out.astype(self.dtype.numpy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.ints((1,), 0, 5), max_length=draw.integer(5, 7), pad=draw.integer(-2, 0))


class RandomShuffle(Random):
    """x with its rows in random order."""

    widens = False

    def kernel(self, x: Array) -> Array:
        return x[self.engine(Minimal, self.seed or self.seed2).permutation(len(x))] if x.ndim else x

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array(draw.shape(min_rank=1)))
