"""Facts about a tensor, as Python values. Like `x.shape`, they read no element, so they skip the call path."""

from typing import Any

import numpy as np

from ....core.checks import describe
from ....core.primitive import Primitive
from ....core.sampling import Call, Draw
from ....core.state import state
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype


class Inspection(Primitive, family=True):
    blocks_gradient = True

    def __call__(self, x: Tensor) -> Any:  # type: ignore[override]
        if not isinstance(x, Tensor) and not hasattr(x, "dense_shape"):
            hint = "; wrap it in Tensor(...)" if isinstance(x, np.ndarray) else ""
            raise TypeError(f"For '{self.name}', 'x' must be a tensor, but got {describe(x)}{hint}")
        return self.fact(x)

    def fact(self, x: Tensor) -> Any:
        raise NotImplementedError

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array(draw.shape()))


class Shape(Inspection, functions=["shape"]):
    """The lengths of the axes, as a tuple."""

    def fact(self, x: Tensor) -> tuple[int, ...]:
        return tuple(x.shape)


class Rank(Inspection, functions=["rank"]):
    """The number of axes."""

    def fact(self, x: Tensor) -> int:
        return len(x.shape)


class Size(Inspection, functions=["size"]):
    """The number of elements; but as in MindSpore, 0 for a scalar. `Tensor.size` gives 1 there."""

    def fact(self, x: Tensor) -> int:
        return int(x.size) if x.shape else 0


class DType(Inspection, functions=["dtype"]):
    """The type of the elements. For a weight in a `to_float` cell, that is the type in which it is used."""

    def fact(self, x: Tensor) -> mstype.DType:
        if state.precision and getattr(x, "stored", False) and x.dtype in mstype.float_type:
            return state.precision
        return x.dtype
