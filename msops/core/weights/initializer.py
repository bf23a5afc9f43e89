"""Initial values for weights."""

from __future__ import annotations

import functools
import math
import numbers
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from ..checks import Positive, PositiveInt, Probability, checked, describe, requirement
from ..random import philox
from ..random.seed import get_seed, next_seeds, stream
from ..settings import differences
from ..tensor import Tensor, wrap
from ..tensor import dtype as mstype
from ..tensor.dtype import DType
from ..tuning.blocks import for_blocks
from .deferred import Deferred, Recipe, Values

__all__ = """
    Constant Dirac HeNormal HeUniform Identity Initializer Normal One Orthogonal Sparse TruncatedNormal Uniform
    VarianceScaling XavierUniform Zero _assignment _calculate_correct_fan _calculate_fan_in_and_fan_out _calculate_gain
    initializer
""".split()  # noqa: SIM905


class Initializer:
    """Fills an array. Users' subclasses override `_initialize`; ours only say what the `values` are."""

    _seed: int | None = None

    def __init__(self, **kwargs: Any) -> None:
        self._kwargs = kwargs

    @property
    def seed(self) -> tuple[int, int]:
        """The next pair of seeds, from the one that was assigned here or else from the global one."""
        if self._seed is not None:
            return self._seed + 1, 0
        return (0, 0) if get_seed() is None else next_seeds("init", get_seed())

    @seed.setter
    def seed(self, value: int | None) -> None:
        self._seed = value

    def values(self, shape: tuple[int, ...]) -> Any:
        """A number, an array, or a function that gives the elements later without touching any random stream."""
        raise NotImplementedError(f"{type(self).__name__} must define _initialize(self, arr)")

    def _initialize(self, arr: np.ndarray) -> None:
        fills = differences.CONSTANT_FILLS_A_TENSOR
        if isinstance(arr, Tensor) and isinstance(self, (Constant, Zero, One)) and not fills:
            fills.warn(f"{type(self).__name__}()(weight) leaves the weight as it is.{fills.hint()}")
        else:
            _assignment(arr, _now(self.values(arr.shape), arr.shape))

    def __call__(self, arr: np.ndarray) -> None:
        self._initialize(arr)


def _assignment(arr: np.ndarray, num: Any) -> np.ndarray:
    arr[...] = num
    return arr


def _now(values: Values, shape: tuple[int, ...]) -> Any:
    return values().reshape(shape) if callable(values) else values


def _from_philox(distribution: Any, shape: tuple[int, ...], *parameters: float) -> Values:
    seed = int(np.random.randint(1, 1 << 63, dtype=np.int64))
    return functools.partial(distribution, seed, math.prod(shape), *parameters)


def _uniform(bound: float, shape: tuple[int, ...]) -> Values:
    if differences.INITIALIZERS_DRAW_FROM_NUMPY:
        return np.random.uniform(-bound, bound, shape)
    return _from_philox(philox.uniform, shape, bound)


def _normal(sigma: float, shape: tuple[int, ...], mean: float = 0) -> Values:
    if sigma < 0:
        raise ValueError(f"'sigma' must be 0 or more, but got {sigma}")
    if differences.INITIALIZERS_DRAW_FROM_NUMPY:
        return np.random.normal(mean, sigma, shape)
    return _from_philox(philox.normal, shape, sigma, mean)


def _quick_normal(seed: int, size: int, sigma: float, mean: float) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal(size, np.float32) * np.float32(sigma) + np.float32(mean)


def _calculate_fan_in_and_fan_out(shape: Sequence[int]) -> tuple[int, int]:
    if len(shape) < 2:
        raise ValueError(f"this initializer needs a weight of rank 2 or more, but the shape is {shape}")
    window = math.prod(shape[2:4] if differences.FANS_COUNT_TWO_SIDES else shape[2:])
    return shape[1] * window, shape[0] * window


def _calculate_correct_fan(shape: Sequence[int], mode: str) -> int:
    if mode.lower() not in ("fan_in", "fan_out"):
        raise ValueError(f"'mode' must be 'fan_in' or 'fan_out', but got {mode!r}")
    return _calculate_fan_in_and_fan_out(shape)[mode.lower() == "fan_out"]


def _calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    slope = 0.01 if param is None or nonlinearity != "leaky_relu" else param
    requirement(float).enforce("negative_slope", slope)
    gains = {"linear": 1, "sigmoid": 1, "tanh": 5 / 3, "relu": 2**0.5, "leaky_relu": (2 / (1 + slope**2)) ** 0.5}
    name = "linear" if nonlinearity.startswith("conv") else nonlinearity
    if name not in gains:
        raise ValueError(f"'nonlinearity' must be a convolution or one of {list(gains)}, but got {nonlinearity!r}")
    return gains[name]


class Constant(Initializer):
    def __init__(self, value: Any) -> None:
        self.value = value

    def values(self, shape: tuple[int, ...]) -> Any:
        return self.value


class Zero(Initializer):
    def values(self, shape: tuple[int, ...]) -> Any:
        return 0


class One(Initializer):
    def values(self, shape: tuple[int, ...]) -> Any:
        return 1


class Uniform(Initializer):
    def __init__(self, scale: float = 0.07) -> None:
        self.scale = scale

    def values(self, shape: tuple[int, ...]) -> Any:
        return _uniform(self.scale, shape)


class Normal(Initializer):
    def __init__(self, sigma: float = 0.01, mean: float = 0.0) -> None:
        self.sigma, self.mean = sigma, mean

    def values(self, shape: tuple[int, ...]) -> Any:
        if differences.NORMAL_DRAWS_FROM_NUMPY or not differences.INITIALIZERS_DRAW_FROM_NUMPY:
            return _normal(self.sigma, shape, self.mean)
        arguments = math.prod(shape), self.sigma, self.mean
        if differences.NORMAL_WEIGHTS_START_ALIKE:
            word = int(np.random.get_state()[1][0])  # type: ignore[index]
            return functools.partial(philox.chained_normal, word, word, *arguments)
        if get_seed() is None and self._seed is None:  # MindSpore read the clock, so there are no numbers to match
            return functools.partial(_quick_normal, int(stream("Normal initializer").integers(2**63)), *arguments)
        key, part = self.seed
        return functools.partial(philox.chained_normal, key, part, *arguments)


class TruncatedNormal(Initializer):
    """Normal, cut at -2 and 2, or up to 1.8 at two sigma. It is not rescaled."""

    def __init__(self, sigma: float = 0.01) -> None:
        self.sigma = sigma

    def values(self, shape: tuple[int, ...]) -> Any:
        if self.sigma < 0:
            raise ValueError(f"'sigma' must be 0 or more, but got {self.sigma}")
        if not differences.TRUNCATED_AT_TWO_SIGMA and self.sigma:
            return _from_philox(philox.truncated_normal, shape, self.sigma)
        from scipy.special import ndtr, ndtri

        values = np.asarray(np.random.uniform(ndtr(-2), ndtr(2), shape))
        for_blocks(lambda block: np.multiply(ndtri(block, out=block), self.sigma, out=block), values)
        return values


class XavierUniform(Initializer):
    """Uniform with variance gain² · 2 / (fan in + fan out)."""

    def __init__(self, gain: float = 1) -> None:
        self.gain = gain

    def values(self, shape: tuple[int, ...]) -> Any:
        return _uniform(self.gain * math.sqrt(6 / sum(_calculate_fan_in_and_fan_out(shape))), shape)


class _He(Initializer):
    """Variance gain² / fan, with the gain that suits the activation to come."""

    def __init__(self, negative_slope: Any = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu") -> None:
        # Nothing is checked before it is used: ports from PyTorch write `HeNormal(weight)`, which did nothing.
        self.negative_slope, self.mode, self.nonlinearity = negative_slope, mode, nonlinearity

    def sigma(self, shape: tuple[int, ...]) -> float:
        gain = _calculate_gain(self.nonlinearity, self.negative_slope)
        return gain / math.sqrt(_calculate_correct_fan(shape, self.mode))


class HeUniform(_He):
    def values(self, shape: tuple[int, ...]) -> Any:
        return _uniform(math.sqrt(3) * self.sigma(shape), shape)


class HeNormal(_He):
    def values(self, shape: tuple[int, ...]) -> Any:
        return _normal(self.sigma(shape), shape)


class VarianceScaling(Initializer):
    """Variance scale / fan. "truncated_normal" is uniform too, as it was in MindSpore."""

    @checked
    def __init__(
        self,
        scale: Positive = 1.0,
        mode: Literal["fan_in", "fan_out", "fan_avg"] = "fan_in",
        distribution: Literal["uniform", "truncated_normal", "untruncated_normal"] = "truncated_normal",
    ) -> None:
        self.scale, self.mode, self.distribution = scale, mode, distribution

    def values(self, shape: tuple[int, ...]) -> Any:
        fan_in, fan_out = _calculate_fan_in_and_fan_out(shape)
        fans = {"fan_in": fan_in, "fan_out": fan_out, "fan_avg": (fan_in + fan_out) / 2}
        sigma = math.sqrt(self.scale / max(1, fans[self.mode]))
        return _normal(sigma, shape) if self.distribution == "untruncated_normal" else _uniform(3**0.5 * sigma, shape)


class Identity(Initializer):
    def values(self, shape: tuple[int, ...]) -> Any:
        if len(shape) != 2:
            raise ValueError(f"Identity needs a matrix, but the shape is {shape}")
        return np.eye(*shape)


class Orthogonal(Initializer):
    """Orthonormal rows, or columns if those are fewer, times `gain`."""

    def __init__(self, gain: float = 1.0) -> None:
        self.gain = gain

    def values(self, shape: tuple[int, ...]) -> Any:
        columns, _ = _calculate_fan_in_and_fan_out(shape)
        matrix = _now(_normal(1, (shape[0], columns)), (shape[0], columns))
        q, r = np.linalg.qr(matrix.T if shape[0] < columns else matrix)
        q = q * np.sign(np.diag(r))
        return self.gain * (q.T if shape[0] < columns else q).reshape(shape)


class Sparse(Initializer):
    """Normal, with the fraction `sparsity` of each column zero."""

    def __init__(self, sparsity: float, sigma: float = 0.01) -> None:
        self.sparsity, self.sigma = sparsity, sigma

    def values(self, shape: tuple[int, ...]) -> Any:
        requirement(Probability).enforce("sparsity", self.sparsity)
        if len(shape) != 2:
            raise ValueError(f"Sparse needs a matrix, but the shape is {shape}")
        matrix = _now(_normal(self.sigma, shape), shape)
        for column in matrix.T:
            column[np.random.permutation(shape[0])[: math.ceil(self.sparsity * shape[0])]] = 0
        return matrix


class Dirac(Initializer):
    """The convolution that passes on as many channels of each group as it can."""

    def __init__(self, groups: int = 1) -> None:
        self.groups = groups

    def values(self, shape: tuple[int, ...]) -> Any:
        requirement(PositiveInt).enforce("groups", self.groups)
        if len(shape) not in (3, 4, 5) or shape[0] % self.groups:
            raise ValueError(f"Dirac needs rank 3 to 5, and rows in {self.groups} equal groups, but got {shape}")
        weight = np.zeros(shape)
        centre: Any = (..., *(n // 2 for n in shape[2:]))
        weight[centre] = np.tile(np.eye(shape[0] // self.groups, shape[1]), (self.groups, 1))
        return weight


_BY_NAME: dict[str, type[Initializer]] = {
    "zeros": Zero,
    "ones": One,
    "variancescaling": VarianceScaling,
    **{cls.__name__.lower(): cls for cls in (Zero, One, Uniform, Normal, TruncatedNormal, XavierUniform)},
    **{cls.__name__.lower(): cls for cls in (HeUniform, HeNormal, Identity, Orthogonal, Dirac)},
}


def names_an_initializer(name: str) -> bool:
    return name.lower().replace("_", "") in _BY_NAME


def initializer(init: Any, shape: int | Sequence[int] | None = None, dtype: DType = mstype.float32) -> Tensor:
    """A tensor filled by an Initializer, by the one that a string names, or with a number. A tensor passes as it is.

    As in MindSpore, random values are drawn only when the tensor is first used, such as to make a Parameter.
    """
    sides: Any = tuple(shape) if isinstance(shape, (tuple, list)) else (shape,)
    if isinstance(init, Tensor):
        if shape is not None and init.shape != sides:
            raise ValueError(f"For 'initializer', the tensor must have shape {sides}, but has {init.shape}")
        return init
    if isinstance(init, str):
        if not names_an_initializer(init):
            raise ValueError(f"there is no initializer {init!r}; there are {', '.join(_BY_NAME)}")
        init = _BY_NAME[init.lower().replace("_", "")]()
    elif isinstance(init, numbers.Number):
        init = Constant(init)
    elif not isinstance(init, Initializer):
        raise TypeError(f"'init' must be an Initializer, its name, a number or a tensor, but got {describe(init)}")
    if not all(isinstance(side, (int, np.integer)) and side > 0 for side in sides):
        raise ValueError(f"For 'initializer', 'shape' must be positive ints, but got {shape}")
    if type(init) is Zero and isinstance(dtype, DType):  # rows that are never written then take no memory
        return wrap(np.zeros(sides, dtype.numpy))
    if isinstance(init, (Constant, Zero, One, Identity, Dirac)) or not isinstance(dtype, DType):
        return Tensor(dtype=dtype, shape=sides, init=init)
    return Deferred.following(Recipe(sides, dtype, functools.partial(_begin, init, sides, dtype)))


def _begin(init: Initializer, shape: tuple[int, ...], dtype: DType) -> Values:
    if type(init).__module__ != __name__:
        return Tensor(dtype=dtype, shape=shape, init=init).array
    values = init.values(shape)
    return values if callable(values) else np.asarray(values, dtype.numpy, "C")
