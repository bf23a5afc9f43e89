"""`check_op`: search for a call on which an operator fails, shrink it, and write a program that shows it."""

from __future__ import annotations

import random
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..core.checks import NonNegative, NonNegativeInt, PositiveInt, checked
from ..core.namespaces import optional
from ..core.primitive import Primitive
from ..core.random import seed as seeds
from ..core.sampling import Call
from ..core.tensor import Tensor, map_tensors
from . import properties
from .cases import Case, strided
from .custom import is_built_in, sampled_class
from .results import difference, forward
from .source import Program, literal
from .strategies import EVERY_DTYPE, drawn_calls
from .worker import flattened, is_float, map_arrays

__all__ = ["check_op"]


@checked
def check_op(
    primitive: str | type,
    implementation: Callable[..., Any] | None = None,
    *,
    examples: PositiveInt = 100,
    dtypes: Any = EVERY_DTYPE,
    non_finite: bool = False,
    order: NonNegativeInt = 2,
    tolerance: NonNegative | None = None,
    seed: int = 0,
    call: Call | None = None,
) -> None:
    """Assert that a primitive has every generic property, with derivatives up to `order`, on generated calls.

    `implementation(*arrays, **attributes)` must give the same results as the primitive; if that is one of msops's,
    nothing else is checked. With `call`, only that call is tried.
    """
    __tracebackhide__ = True
    checks = Checks(sampled_class(primitive), implementation, order, tolerance)
    if order and not is_built_in(checks.cls) and _lacks_a_gradient(checks.cls):
        advice = "define `grad`, or set `blocks_gradient = True`, or pass order=0"
        warnings.warn(f"{checks.cls.name} has no gradient to check; {advice}", stacklevel=3)
    with seeds.preserved():
        if call is not None:
            return checks.run(Case(checks.cls, call))
        extra = 1 + examples // 4
        usual, extreme = (drawn_calls(checks.cls, dtypes, non_finite, stretch) for stretch in (1, 3))
        case = _smallest(usual, checks.error, examples, seed) or _smallest(extreme, checks.error, extra, seed)
        if case is None:
            return None
        error = checks.error(case)
    reason = str(error).strip() if isinstance(error, AssertionError) else f"{type(error).__name__}: {error}"
    message = f"{checks.cls.name}: {reason}\n\nThis program shows it:\n\n{checks.program(case)}"
    raise AssertionError(message) from (None if isinstance(error, AssertionError) else error)


class Checks:
    def __init__(
        self, cls: type[Primitive], implementation: Callable[..., Any] | None, order: int, tolerance: float | None
    ) -> None:
        self.cls, self.implementation, self.order, self.tolerance = cls, implementation, order, tolerance

    def run(self, case: Case) -> None:
        if self.implementation is None or not is_built_in(self.cls):
            self._check_properties(case)
        if self.implementation is not None:
            self._compare(case, self.implementation)

    def error(self, case: Case) -> Exception | None:
        try:
            self.run(case.with_inputs(map_arrays(_copied, case.inputs)))  # the fault may be to write to them
        except Exception as error:  # noqa: BLE001
            return error
        return None

    def _check_properties(self, case: Case) -> None:
        properties.keeps_inputs_and_dtypes(case)
        properties.depends_on_values_alone(case)
        properties.refuses_bad_inputs(case)
        properties.refuses_bad_attributes(case)
        if all(np.isfinite(x).all() for x in flattened(case.inputs) if is_float(x)):
            wide = case.with_inputs(map_arrays(lambda x: x.astype(np.float64) if is_float(x) else x, case.inputs))
            properties.matches_its_composition(wide)
            properties.has_true_derivatives(wide, self.order)

    def _compare(self, case: Case, implementation: Callable[..., Any]) -> None:
        ours, inputs, written = forward(case), map_arrays(_copied, case.inputs), case.written_positions()
        read_only = [None if position in written else x for position, x in enumerate(inputs)]
        with properties.unchanged(case.names, read_only), np.errstate(all="ignore"):
            output = map_arrays(np.asarray, map_tensors(Tensor.frozen, implementation(*inputs, **case.attributes)))
        theirs = {"output": output, "written": [inputs[position] for position in written]}
        sides = (f"from {case.cls.name}", f"from {_name_of(implementation)}")
        for name, value in ours.items():
            found = difference(name, value, theirs[name], not case.cls.random, self.tolerance, sides)
            assert not found, found

    def program(self, case: Case) -> str:
        program = Program("import numpy as np", "from msops.testing import Call, check_op")
        arguments = [repr(self.cls.name)]
        if not is_built_in(self.cls):
            arguments = [self.cls.name]
            program.bind(self.cls.name, self.cls)
        if self.implementation is not None:
            arguments.append(_name_of(self.implementation))
            program.bind(arguments[-1], self.implementation)
        arguments += [f"order={self.order}"] * (self.order != 2)
        arguments += [f"tolerance={self.tolerance}"] * (self.tolerance is not None)
        given = [*map(literal, case.inputs), *(f"{name}={literal(x)}" for name, x in case.attributes.items())]
        return program.ending_in(f"call = Call({', '.join(given)})\ncheck_op({', '.join(arguments)}, call=call)")


def _lacks_a_gradient(cls: type[Primitive]) -> bool:
    """A rule under another name, such as `backward`, would otherwise pass unchecked."""
    has_rule = any(name in ("grad", "compose") or name.startswith("grad_") for name in dir(cls))
    return hasattr(cls, "kernel") and not (has_rule or cls.blocks_gradient or cls.writes)


def _smallest(cases: Any, error: Callable[[Case], Exception | None], examples: int, seed: int) -> Case | None:
    hypothesis = optional("hypothesis", "testing")
    phases: Sequence[Any] = [hypothesis.Phase.generate, hypothesis.Phase.shrink]
    settings = hypothesis.settings(
        max_examples=examples, phases=phases, database=None, deadline=None, derandomize=False
    )
    try:
        return hypothesis.find(cases, lambda case: bool(error(case)), settings=settings, random=random.Random(seed))
    except hypothesis.errors.NoSuchExample:
        return None


def _copied(x: np.ndarray) -> np.ndarray:
    """A strided array stays strided."""
    return x.copy() if x.flags.c_contiguous else strided(x)


def _name_of(function: Callable[..., Any]) -> str:
    name = getattr(function, "__name__", "")
    return name if name.isidentifier() else "implementation"
