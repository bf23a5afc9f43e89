"""For gradient operators that are seldom called: the tape works them out."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...core.operands import require_shape
from ...core.tape import recording
from ...core.tape.gradients import dense, gradients_of, linked
from ...core.tensor import Tensor
from ...core.tensor.dtype import DType


def pulled_back(function: Callable[..., Any], inputs: tuple[Tensor, ...], incoming: Any) -> tuple[Tensor, ...]:
    """The gradient of each input, from those of the function's results."""
    inputs = linked(inputs)
    with recording() as steps:
        results = function(*inputs)
    gradients = gradients_of(inputs, steps, results, incoming)
    return tuple(dense(gradient, x.node) for gradient, x in zip(gradients, inputs))


def gradient_at(function: Callable[[Tensor], Tensor], x: Tensor, dy: Tensor) -> Tensor:
    """`pulled_back` for one input and one result, whose shape `dy` must have."""

    def checked(x: Tensor) -> Tensor:
        y = function(x)
        require_shape("dy", dy, y.shape)
        return y

    return pulled_back(checked, (x,), dy)[0]


def transposed(
    linear: Callable[[Tensor], Tensor], shape: Sequence[int], dy: Tensor, dtype: DType | None = None
) -> Tensor:
    """The transpose of a linear function on tensors of `shape`. That is its gradient, wherever it is taken."""
    return gradient_at(linear, Tensor(np.zeros(shape), dtype or dy.dtype), dy)
