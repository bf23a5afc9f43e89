"""`check_grad`: any function or cell against finite differences, whatever precision it was written for."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ..core.checks import PositiveInt, checked
from ..core.primitive import Primitive
from ..core.random import seed
from ..core.registry import op
from ..core.state import changed, observing
from ..core.tensor import Tensor, map_tensors, tensors_in, wrap
from ..core.tensor import dtype as mstype
from ..core.weights.parameter import Parameter
from .cases import named_floats
from .derivatives import COARSE, FINE, Fineness, check_derivatives, rounds_to_float32
from .worker import map_arrays

__all__ = ["check_grad"]

NARROW = (mstype.float16, mstype.float32)


@checked
def check_grad(
    function: Callable[..., Any], *inputs: Any, weights: Sequence[Parameter] | None = None, order: PositiveInt = 2
) -> None:
    """Assert that the derivatives of `function(*inputs)` up to `order` agree with finite differences.

    They are taken by each float tensor or array among the inputs, and by `weights`: by default, every trainable
    parameter that the call uses. All runs in float64, and parameters and random streams are left as they were.
    """
    if isinstance(function, type) and hasattr(function, "get_parameters"):
        raise TypeError(f"check_grad needs a cell, but got its class; pass {function.__name__}(...)")
    inputs = map_tensors(lambda x: wrap(_wide(x.frozen())), map_arrays(Tensor, inputs))
    variables = named_floats(_input_names(function, len(inputs)), inputs)
    with widening([*getattr(function, "get_parameters", tuple)(), *(weights or ())]) as parameters:

        def run(*values: Tensor) -> Any:
            parameters.reset()
            seed.set_seed(1)
            for weight, value in zip(weights or (), values[len(variables) :]):
                Tensor.rebind(weight, value.array, value.node)
            replacements = dict(zip(variables.values(), values))
            return function(*map_tensors(lambda x: replacements.get(x, x).snapshot(), inputs))

        _require_checkable(*([y.frozen() for y in tensors_in(run())] for _ in range(2)))
        if weights is None:
            weights = [weight for weight in parameters.start if weight.requires_grad]
        weights = [weight for weight in dict.fromkeys(weights) if weight.array.dtype.kind == "f"]
        if not variables and not weights:
            raise ValueError("check_grad found nothing to differentiate by: no float tensor as input, and no weight")
        arrays = [*(x.array for x in variables.values()), *(parameters.start[weight] for weight in weights)]
        check_in_its_precision(run, arrays, [*variables, *(weight.name for weight in weights)], order)


def check_in_its_precision(
    function: Callable[..., Any], arrays: list[np.ndarray], names: list[str], order: int, fineness: Fineness = FINE
) -> None:
    """A routine outside msops may round to float32, which leaves no digits for fine differences."""
    try:
        return check_derivatives(function, arrays, names, order, fineness)
    except AssertionError:
        if not rounds_to_float32(function, arrays):
            raise
    try:
        check_derivatives(function, arrays, names, order, COARSE)
    except AssertionError as error:
        raise AssertionError(f"{error} (with a long step, since the function rounds to float32)") from None


class InFloat64:
    """An observer that makes every primitive compute in float64. Parameters are widened as they are met."""

    def __init__(self) -> None:
        self.start: dict[Parameter, np.ndarray] = {}
        self._original: dict[Parameter, dict[str, Any]] = {}

    def adopt(self, parameter: Parameter) -> None:
        if parameter not in self.start:
            self._original[parameter] = dict(vars(parameter))
            self.start[parameter] = _wide(parameter.array)
            Tensor.rebind(parameter, self.start[parameter])

    def reset(self) -> None:
        """Undo what a call wrote, such as moving statistics."""
        for parameter, array in self.start.items():
            Tensor.rebind(parameter, array)

    def restore(self) -> None:
        for parameter, fields in self._original.items():
            vars(parameter).clear()
            vars(parameter).update(fields)

    def __call__(self, primitive: Primitive, inputs: tuple[Any, ...], _proceed: Callable[[], Any]) -> Any:
        with changed(observers=(), precision=None):
            inputs = tuple(mstype.float64 if any(x is narrow for narrow in NARROW) else x for x in inputs)
            return Primitive.__call__(primitive, *map_tensors(self._widened, inputs))

    def _widened(self, x: Tensor) -> Tensor:
        if isinstance(x, Parameter):
            self.adopt(x)
        return op.cast(x, mstype.float64) if x.dtype in NARROW else x


@contextlib.contextmanager
def widening(parameters: Sequence[Parameter]) -> Iterator[InFloat64]:
    observer = InFloat64()
    try:
        for parameter in parameters:
            observer.adopt(parameter)
        with seed.preserved(), observing(observer):
            yield observer
    finally:
        observer.restore()


def _wide(array: np.ndarray) -> np.ndarray:
    return array.astype(np.float64 if array.dtype.kind == "f" else array.dtype)


def _input_names(function: Any, count: int) -> list[str]:
    names: list[str] = []
    with contextlib.suppress(TypeError, ValueError):
        method = getattr(function, "construct", None) or getattr(function, "kernel", function)
        names = [p.name for p in inspect.signature(method).parameters.values() if p.kind < p.VAR_POSITIONAL]
    return [*names, *(f"inputs[{position}]" for position in range(len(names), count))]


def _require_checkable(outputs: list[np.ndarray], again: list[np.ndarray]) -> None:
    """Each of these would let any gradient pass."""
    if not any(y.dtype.kind == "f" for y in outputs):
        raise ValueError("check_grad needs a function that returns a float tensor")
    if not all(np.isfinite(y).all() for y in outputs):
        raise ValueError("check_grad needs finite results, but at these inputs the function gives NaN or infinity")
    if not all(map(np.array_equal, outputs, again)):
        raise ValueError("check_grad needs a function that gives the same result twice, given the same seed")
