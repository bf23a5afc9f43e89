"""What the checks of the exercises are made of."""

from __future__ import annotations

from typing import Any

import numpy as np
from hypothesis import HealthCheck, given, settings, strategies

from ..core.tensor import Tensor

sides = strategies.integers(1, 4)
seeds = strategies.integers(0, 999)


def for_all(**drawn: Any) -> Any:
    """A decorator: the test must hold for what these strategies draw. Every student gets the same examples."""
    options = settings(
        max_examples=15,
        derandomize=True,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    return lambda test: options(given(**drawn)(test))


def normal(seed: int, *shapes: tuple[int, ...]) -> list[np.ndarray]:
    """A float32 array of each shape, with no two numbers alike, so that a transposed answer cannot pass."""
    random = np.random.default_rng(seed)
    return [np.asarray(random.normal(size=shape), np.float32) for shape in shapes]


def agree(yours: Any, expected: Any, what: str, hint: str = "", tolerance: float = 1e-4) -> None:
    """Assert equal shapes and close values. A failure shows both, and the hint."""
    __tracebackhide__ = True
    assert yours is not None, f"{what} is None. Is a `return` missing?"
    yours, expected = (np.asarray(x.asnumpy() if isinstance(x, Tensor) else x, float) for x in (yours, expected))
    if yours.shape != expected.shape:
        raise AssertionError(f"{what} has the shape {yours.shape}, and should have {expected.shape}. {hint}")
    if not np.allclose(yours, expected, tolerance, tolerance / 10):
        with np.printoptions(precision=5, threshold=40):
            raise AssertionError(f"{what} is wrong. {hint}\nyours:\n{yours}\nexpected:\n{expected}")
