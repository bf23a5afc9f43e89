"""`check_op`: search for a call on which an operator fails, shrink it, and write a program that shows it."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

from ..core.checks import NonNegative, NonNegativeInt, PositiveInt, checked
from ..core.random import seed as seeds
from ..core.sampling import Call, Draw
from .cases import Case, case_of
from .checks import Checks
from .custom import is_built_in, operator_class, sampled_class
from .reports import Report
from .search import Source
from .strategies import dtype_names, require_drawn

__all__ = ["check_op"]

EXAMPLES, COMPARISONS = 200, 1000  # the second where results are only compared, which is cheap
MOST_SHRINKS = 300
CELL_DTYPES = ("float32", "int32")  # a cell's weights have a dtype already


@checked
def check_op(
    primitive: Any,
    implementation: Callable[..., Any] | None = None,
    *,
    gradient: Callable[..., Any] | None = None,
    sample: Callable[[Draw], Call] | None = None,
    examples: PositiveInt | None = None,
    dtypes: Any = None,
    non_finite: bool | None = None,
    order: NonNegativeInt = 2,
    tolerance: NonNegative | None = None,
    seed: int = 0,
    call: Call | None = None,
) -> Report:
    """Assert that a primitive or a cell has every generic property, with derivatives up to `order`, on generated calls.

    `implementation(*arrays, **attributes)` must give the same results, and `gradient(dout, *arrays, **attributes)` the
    same gradients; if the primitive is one of msops's, nothing else is checked. With `call`, only that call is tried.
    """
    __tracebackhide__ = True
    cls = operator_class(primitive) if sample or call else sampled_class(primitive)
    report = Report(cls.name)
    checks = Checks(cls, implementation, gradient, order, tolerance, report.checked)
    with seeds.preserved():
        if call is not None:
            report.add(case := case_of(cls, call))
            checks.run(case)
            _warn_without_gradient(checks, case)
            return report
        names = CELL_DTYPES if dtypes is None and hasattr(cls, "cell") else dtype_names(dtypes)
        source = Source(cls, names, non_finite is not False, sample=sample)
        if dtypes is not None or non_finite:
            require_drawn(source, () if dtypes is None else source.dtypes, bool(non_finite))
        for drawn in source.drawn(examples or (COMPARISONS if checks.only_compares else EXAMPLES), seed):
            report.add(drawn[0])
            if error := checks.error(drawn[0]):
                case, error = source.shrunk(drawn, error, checks.first_error, MOST_SHRINKS)
                raise failure(checks, case, error) from (None if isinstance(error, AssertionError) else error)
    _require_comparisons(checks)
    _warn_without_gradient(checks, drawn[0])
    return report


def failure(checks: Checks, case: Case, error: Exception) -> AssertionError:
    reason = str(error).strip() if isinstance(error, AssertionError) else f"{type(error).__name__}: {error}"
    return AssertionError(f"{checks.cls.name}: {reason}\n\nThis program shows it:\n\n{checks.program(case)}")


def _require_comparisons(checks: Checks) -> None:
    for function, kind in (checks.implementation, "values"), (checks.order and checks.gradient, "gradients"):
        if function and not checks.checked[kind]:
            raise ValueError(f"none of the calls of {checks.cls.name} had {kind} to compare")


def _warn_without_gradient(checks: Checks, case: Case) -> None:
    """A rule under another name, such as `backward`, would otherwise pass unchecked."""
    cls = checks.cls
    if checks.order and not (is_built_in(cls) or cls.blocks_gradient or cls.writes or case.is_differentiable()):
        advice = "define `grad` or `get_bprop`, or set `blocks_gradient = True`, or pass order=0"
        warnings.warn(f"{cls.name} has no gradient to check; {advice}", stacklevel=4)
