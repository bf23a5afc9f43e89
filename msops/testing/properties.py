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
from .closeness import Expectation, Rounded
from .derivatives import COARSE, FINE, HALF, check_derivatives
from .gradients import check_in_its_precision
from .results import REFUSALS, forward, gradient_sources
from .results import backward as gradients
from .worker import flattened, is_float, map_arrays

#: The sizes of input at which gradients are checked: a product of a few stays in the dtype's range.
MODERATE = {"float16": (1 / 250, 250), "float32": (1e-9, 1e9), "float64": (1e-12, 1e5)}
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
        found = quietly(backward, steps, zip(nodes_of(outputs), sens), [x.node for x in variables.values()])
        for name, x in variables.items():
            gradient = dense(found.get(x.node), x.node)
            assert (gradient.shape, gradient.dtype) == (x.shape, x.dtype), f"the gradient of {name} is {gradient!r}"
        assert all((y.array == 1).all() for y in sens), "the backward pass changed the incoming gradient"


def depends_on_values_alone(case: Case) -> None:
    """A second call gives the same, although its inputs lie in another order in memory."""
    first = Expectation(lambda case: forward(case.with_inputs(map_arrays(_by_rows, case.inputs))), case)
    if not case.cls.random:  # with no allowance for conditioning, which a hidden state would feign
        for a, b in zip(flattened(first.results["output"]), flattened(first.compute(case)["output"])):
            if isinstance(a, np.ndarray) and a.dtype.kind in "biufc":
                is_same = a.shape == b.shape and np.allclose(a, b, 1e-3, 1e-6, equal_nan=True)
                assert is_same, f"the output is {a} at first, but {b} on a second call"
    others = {"in column-major order": case.with_inputs(map_arrays(_by_columns, case.inputs))}
    if not all(x.flags.c_contiguous for x in case.arrays):
        others["as they were given"] = case
    for order, other in others.items():
        second = forward(other)
        if case.arrays:
            require_fresh(first.results["output"], second["output"])
        if any(isinstance(y, np.ndarray) for y in flattened(second["output"])):  # otherwise it may be a handle
            first.require(second, ("at first", f"on a second call with the inputs {order}"))


def require_fresh(first: Any, second: Any) -> None:
    """The results of two calls, on inputs of their own."""
    for a, b in zip(flattened(first), flattened(second)):
        is_shared = isinstance(a, np.ndarray) and a.flags.writeable and np.may_share_memory(a, b)
        assert not is_shared, "the results of two calls share their memory, so the second overwrites the first"


def is_moderate(case: Case, dtype: str) -> bool:
    least, most = case.magnitudes()
    return bool(MODERATE[dtype][0] <= least and most <= MODERATE[dtype][1])


def survives_rounding(case: Case, with_gradients: bool = True) -> bool:
    """In float16 or float32, results and gradients are roughly those of float64. Says whether that was checked."""
    dtype = min((x.dtype.name for x in case.arrays if is_float(x)), default="float64")
    is_a_fact = hasattr(case.cls, "fact")  # such as the dtype itself
    if dtype == "float64" or case.cls.random or is_a_fact or not is_moderate(case, dtype):
        return False
    with_gradients = with_gradients and case.is_differentiable() and bool(gradient_sources(case))
    for compute in [forward, gradients][: 1 + with_gradients]:
        try:
            wide = Rounded(compute, case)
        except (TypeError, ValueError):  # it has no float64
            return False
        wide.require(compute(case), ("in float64", f"in {dtype}"))
    return True


def _by_rows(x: np.ndarray) -> np.ndarray:
    return x.copy(order="C")


def _by_columns(x: np.ndarray) -> np.ndarray:
    return x.copy(order="F")


def has_true_derivatives(case: Case, order: int = 2) -> bool:
    """Derivatives agree with finite differences, in float64. Says whether there were any to check."""
    if not (order and case.is_differentiable() and is_moderate(case, "float64")) or case.cls.surrogate_gradient:
        return False
    wide, dtypes = case.widened(), {x.dtype.name for x in case.arrays if is_float(x)}
    if dtypes - {"float64"} and _is_refused(wide):
        if "float16" in dtypes:
            return False
        wide = case
    tensors = wide.tensors()
    variables = _variables(wide, tensors)

    def function(*values: Tensor) -> Any:
        replacements = dict(zip(variables.values(), values))
        inputs = map_tensors(lambda x: replacements.get(x, x.snapshot()), tensors)
        return wide.differentiable_outputs(wide.run(inputs))

    arguments = function, [x.array for x in variables.values()], [*variables], min(order, case.cls.differentiable_order)
    if wide is case:
        check_derivatives(*arguments, COARSE)
    elif case.has_kernel and "float64" in dtypes:  # given float64, a kernel must compute in it
        check_derivatives(*arguments)
    else:
        check_in_its_precision(*arguments, HALF if "float16" in dtypes else FINE)
    return any(x.size for x in variables.values())


def _is_refused(case: Case) -> bool:
    try:
        case.run()
    except (TypeError, ValueError):
        return True
    return False


def matches_its_composition(case: Case) -> None:
    """A fused kernel computes what its `compose` does, since its gradient is that one's."""
    if not (hasattr(case.cls, "kernel") and hasattr(case.cls, "compose") and is_moderate(case, "float64")):
        return
    if any(is_float(x) and x.dtype != np.float64 for x in case.arrays):  # one input may be the rounded mean of another
        return
    fused = [y.array for y in tensors_in(case.run())]

    def composed(case: Case) -> dict[str, Any]:
        output = case.primitive().compose(*case.cls.signature().bind(tuple(case.tensors()), {}))
        return {f"output[{position}]": y.array for position, y in enumerate(tensors_in(output))}

    theirs = {f"output[{position}]": y for position, y in enumerate(fused)}
    for found in Expectation(composed, case, 1e-7).differences(theirs, ("from `compose`", "from `kernel`")):
        raise AssertionError(f"`kernel` differs from `compose`: {found.sentence}")


def refuses_bad_inputs(case: Case) -> None:
    """A wrong kind of input is a TypeError. A wrong shape may be valid; any error names the operator."""
    if not case.has_kernel or (case.cls.__call__, case.cls._apply) != (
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
