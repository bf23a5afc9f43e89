"""What must hold for every primitive, on any valid call."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..core.checks import annotations_of, describe
from ..core.primitive import Primitive
from ..core.state import quietly
from ..core.tape import backward, recording
from ..core.tape.gradients import dense, nodes_of
from ..core.tensor import Tensor, map_tensors, tensors_in, wrap
from ..core.tensor.dtype import FROM_NUMPY
from .cases import Case, named_floats
from .derivatives import check_derivatives
from .results import REFUSALS, difference, forward
from .worker import flattened, map_arrays

WRONG_SHAPES: list[Callable[[np.ndarray], np.ndarray]] = [
    lambda x: np.stack([x] * 5, -1),
    lambda x: np.concatenate([np.atleast_1d(x)] * 2),
    lambda x: np.resize(x, ()),
]


def _variables(case: Case, tensors: list[Any]) -> dict[str, Tensor]:
    """The float inputs that should get a gradient."""
    left_out = (*case.cls.constants, *case.primitive().writes)
    return named_floats(case.names, [None if name in left_out else x for name, x in zip(case.names, tensors)])


@contextlib.contextmanager
def unchanged(names: list[str], inputs: Any) -> Iterator[None]:
    """Assert that the block writes to none of these inputs' arrays."""
    before = map_arrays(np.copy, inputs)
    yield
    for name, now, then in zip(names, inputs, before):
        for x, copy in zip(flattened(now), flattened(then)):
            assert not isinstance(x, np.ndarray) or x.tobytes() == copy.tobytes(), f"the input '{name}' was changed"


def keeps_inputs_and_dtypes(case: Case) -> None:
    """Neither pass changes an input or the incoming gradient, and results and gradients have sound types."""
    with unchanged(case.names, case.inputs):
        tensors = case.tensors()
        with recording() as steps:
            output = case.run(tensors)
        for y in tensors_in(output):
            assert isinstance(y.array, np.ndarray) and y.array.dtype in FROM_NUMPY, f"a result is {y.array!r}"
        if not case.is_differentiable():
            return
        assert output is not None, "the kernel returns nothing"
        variables, outputs = _variables(case, tensors), tensors_in(case.differentiable_outputs(output))
        sens = [wrap(np.ones_like(y.array)) for y in outputs]
        gradients = quietly(backward, steps, zip(nodes_of(outputs), sens), [x.node for x in variables.values()])
        for name, x in variables.items():
            gradient = dense(gradients.get(x.node), x.node)
            assert (gradient.shape, gradient.dtype) == (x.shape, x.dtype), f"the gradient of {name} is {gradient!r}"
        assert all((y.array == 1).all() for y in sens), "the backward pass changed the incoming gradient"


def depends_on_values_alone(case: Case) -> None:
    """A second call gives the same, although its inputs lie in another order in memory."""
    rows, columns = (forward(case.with_inputs(map_arrays(copy, case.inputs))) for copy in (_by_rows, _by_columns))
    sides = ("at first", "on a second call with the inputs in column-major order")
    for name in rows:
        first, second = (
            [y for y in flattened(results[name]) if isinstance(y, np.ndarray)] for results in (rows, columns)
        )
        found = difference(name, first, second, values=not case.cls.random, sides=sides)
        assert not found, found


def _by_rows(x: np.ndarray) -> np.ndarray:
    return x.copy(order="C")


def _by_columns(x: np.ndarray) -> np.ndarray:
    return x.copy(order="F")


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
            np.testing.assert_allclose(fused.array, plain.array, 1e-7, 1e-9, err_msg="`kernel` differs from `compose`")


def refuses_bad_inputs(case: Case) -> None:
    """A wrong kind of input is a TypeError. A wrong shape may be valid; any error names the operator."""
    if (case.cls.__call__, case.cls._apply) != (
        Primitive.__call__,
        Primitive._apply,
    ):
        return  # it takes more than its kernel does
    for position, (slot, given) in enumerate(zip(case.cls.signature().inputs, case.tensors())):
        if not (slot.elements and tensors_in(given)):
            continue
        wrong_kinds = ["text", case.inputs[position]]
        if slot.name not in case.cls.promotes:
            wrong_dtypes = [name for name in ("float32", "int32", "bool") if name[0] not in slot.elements.kinds]
            wrong_kinds += [_converted(given, lambda x, name=name: np.ones(x.shape, name)) for name in wrong_dtypes]
        for bad in wrong_kinds:
            error = _refusal(case, _running_with, position, bad)
            assert isinstance(error, TypeError), f"{describe(bad)} for '{slot.name}' gave {error!r}, not a TypeError"
        for reshape in WRONG_SHAPES:
            _refusal(case, _running_with, position, _converted(given, reshape))


def refuses_bad_attributes(case: Case) -> None:
    """An attribute that declares its type refuses a value of no use to anyone."""
    declared = annotations_of(inspect.unwrap(case.cls.__init__)) if case.attributes else {}
    if hasattr(case.cls.__init__, "__wrapped__"):  # otherwise nothing enforces its annotations
        for name in case.attributes:
            if declared.get(name, Any) is not Any:
                assert _refusal(case, _building_with, name, object()), f"any object is accepted for '{name}'"


def _converted(value: Any, convert: Callable[..., np.ndarray]) -> Any:
    return map_tensors(lambda x: wrap(convert(x.array)), value)


def _running_with(case: Case, position: int, value: Any) -> None:
    case.run([value if n == position else x for n, x in enumerate(case.tensors())])


def _building_with(case: Case, name: str, value: Any) -> None:
    case.cls(**{**case.attributes, name: value})


def _refusal(case: Case, attempt: Callable[..., None], place: int | str, value: Any) -> Exception | None:
    try:
        attempt(case, place, value)
    except REFUSALS as error:
        assert "For '" in str(error) or case.cls.name in str(error), f"the error does not name the operator: {error}"
        return error
    return None
