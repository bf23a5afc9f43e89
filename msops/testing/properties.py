"""What must hold for every primitive, on any valid call."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np

from ..core.autodiff import dense, gradients_of
from ..core.dtype import FROM_NUMPY
from ..core.primitive import Primitive
from ..core.tape import recording
from ..core.tensor import Tensor, map_tensors, tensors_in, wrap
from .cases import Case, map_arrays
from .gradients import check_derivatives


def _variables(case: Case, tensors: list[Any]) -> dict[str, Tensor]:
    """The float inputs that should get a gradient."""
    left_out = (*case.cls.constants, *case.primitive().writes)
    return {
        name if isinstance(value, Tensor) else f"{name}[{position}]": x
        for name, value in zip(case.names, tensors)
        for position, x in enumerate(tensors_in(value))
        if name not in left_out and x.array.dtype.kind == "f"
    }


def keeps_inputs_and_dtypes(case: Case) -> None:
    """Neither pass changes an input or the incoming gradient, and results and gradients have sound types."""
    before = map_arrays(np.copy, case.inputs)
    tensors = case.tensors()
    with recording() as steps:
        output = case.run(tensors)
    for y in tensors_in(output):
        assert isinstance(y.array, np.ndarray) and y.array.dtype in FROM_NUMPY, f"a result is {y.array!r}"
    if case.is_differentiable():
        variables, outputs = _variables(case, tensors), tensors_in(case.differentiable_outputs(output))
        sens = [wrap(np.ones_like(y.array)) for y in outputs]
        for (name, x), gradient in zip(variables.items(), gradients_of([*variables.values()], steps, outputs, sens)):
            gradient = dense(gradient, x.node)
            assert (gradient.shape, gradient.dtype) == (x.shape, x.dtype), f"the gradient of {name} is {gradient!r}"
        assert all((y.array == 1).all() for y in sens), "the backward pass changed the incoming gradient"
    np.testing.assert_equal(case.inputs, before, "an input was changed")


def has_true_derivatives(case: Case, order: int = 2) -> None:
    """For a case in float64: first and second derivatives agree with finite differences."""
    if not case.is_differentiable() or case.cls.surrogate_gradient:
        return
    tensors = case.tensors()
    variables = _variables(case, tensors)

    def function(*values: Tensor) -> Any:
        replacements = dict(zip(variables.values(), values))
        inputs = map_tensors(lambda x: replacements.get(x, x.snapshot()), tensors)
        return case.differentiable_outputs(case.run(inputs))

    order = min(order, case.cls.differentiable_order)
    check_derivatives(function, [x.array for x in variables.values()], list(variables), order)


def matches_its_composition(case: Case) -> None:
    """For a case in float64: a fused kernel computes what its `compose` does, since its gradient is that one's."""
    if hasattr(case.cls, "kernel") and hasattr(case.cls, "compose"):
        composed = case.primitive().compose(*case.cls.signature().bind(tuple(case.tensors()), {}))
        for fused, plain in zip(tensors_in(case.run()), tensors_in(composed)):
            np.testing.assert_allclose(fused.array, plain.array, rtol=1e-7, atol=1e-9)


def refuses_bad_inputs(case: Case) -> None:
    """A wrong kind of input is a TypeError. A wrong shape may be valid, but never fails inside NumPy unexplained."""
    if case.cls.__call__ is not Primitive.__call__:  # it takes more than its kernel does
        return
    for position, slot in enumerate(case.cls.signature().inputs[: len(case.inputs)]):
        if slot.elements and tensors_in(case.tensors()[position]):
            for bad in "text", case.inputs[position]:
                tensors = case.tensors()
                tensors[position] = bad
                try:
                    case.run(tensors)
                except TypeError as error:
                    assert case.cls.name in str(error), f"the error does not name the operator: {error}"
                else:
                    raise AssertionError(f"{type(bad).__name__} was accepted for '{slot.name}'")
            tensors = case.tensors()
            tensors[position] = map_tensors(lambda x: wrap(np.stack([x.array] * 5, -1)), tensors[position])
            with contextlib.suppress(ValueError, TypeError, IndexError, RuntimeError):
                case.run(tensors)
