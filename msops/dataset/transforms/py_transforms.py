"""The transforms that MindSpore ran in Python, before 1.8 merged the two kinds."""

from typing import Any

import numpy as np

from . import composition
from .base import PyTensorOperation, not_random
from .columns import OneHot
from .composition import InPython, RandomOrder

__all__ = ["Compose", "OneHotOp", "PyTensorOperation", "RandomApply", "RandomChoice", "RandomOrder", "not_random"]


class OneHotOp(OneHot):
    """`OneHot` in float64, for labels of any shape."""

    def apply(self, labels: np.ndarray) -> np.ndarray:
        return self.smooth(self.encode(labels))


class RandomApply(InPython, composition.RandomApply):
    """All the transforms with probability `prob`, and otherwise none."""


class RandomChoice(InPython, composition.RandomChoice):
    """One of the transforms."""


class Compose(InPython, composition.Compose):
    """Each transform in turn. A direct call returns a tuple, even of one result."""

    is_random = False

    def __call__(self, *columns: Any) -> tuple[Any, ...]:
        results = self.run(*columns)
        return results if isinstance(results, tuple) else (results,)
