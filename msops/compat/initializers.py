"""Private helpers of `common.initializer`, from which projects made initializers of their own."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..core.random import philox
from ..core.tensor import Tensor
from ..core.weights import initializer

__all__ = """
    _INITIALIZER_ALIAS _calculate_in_and_out _init_random_normal _init_random_uniform _numpy_seed _random_normal
    _register random_normal
""".split()  # noqa: SIM905

_INITIALIZER_ALIAS = initializer._BY_NAME


def _register(*aliases: str) -> Callable[[Any], Any]:
    """Let `initializer` find a class by these names, and by its own. A name that is taken stays as it is."""

    def enter(cls: Any) -> Any:
        for name in cls.__name__, *aliases:
            _INITIALIZER_ALIAS.setdefault(name.lower().replace("_", ""), cls)
        return cls

    return enter


def _calculate_in_and_out(arr: np.ndarray) -> tuple[int, int]:
    return initializer._calculate_fan_in_and_fan_out((*arr.shape[:2], math.prod(arr.shape[2:]))[: arr.ndim])


def _numpy_seed() -> int:
    return int(np.random.randint(1, 1 << 63, dtype=np.int64))


def _random_normal(seed: int, data: np.ndarray, mean: float, sigma: float) -> None:
    data[...] = philox.normal(int(seed), data.size, sigma, mean).reshape(data.shape)


def _init_random_normal(mean: float, sigma: float, shape: Sequence[int]) -> np.ndarray:
    return philox.normal(_numpy_seed(), math.prod(shape), sigma, mean).reshape(shape)


def _init_random_uniform(a: float, b: float, shape: Sequence[int]) -> np.ndarray:
    return philox.uniform(_numpy_seed(), math.prod(shape), (b - a) / 2).reshape(shape) + np.float32((a + b) / 2)


def random_normal(shape: Sequence[int], seed: int, seed2: int, output_tensor: Tensor) -> None:
    """Fill the tensor with standard normal values. Seeds of 0 stand for none."""
    seeds = (seed, seed2) if seed or seed2 else (_numpy_seed(), 0)
    output_tensor.assign_value(Tensor(philox.chained_normal(*seeds, math.prod(shape), 1, 0).reshape(shape)))
