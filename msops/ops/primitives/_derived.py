"""For gradient operators that are seldom called: the tape works them out."""

from collections.abc import Callable
from typing import Any

from ...core.tape import recording
from ...core.tape.gradients import dense, gradients_of, linked
from ...core.tensor import Tensor


def pulled_back(function: Callable[..., Any], inputs: tuple[Tensor, ...], incoming: Any) -> tuple[Tensor, ...]:
    """The gradient of each input, from those of the function's results."""
    inputs = linked(inputs)
    with recording() as steps:
        results = function(*inputs)
    gradients = gradients_of(inputs, steps, results, incoming)
    return tuple(dense(gradient, x.node) for gradient, x in zip(gradients, inputs))
