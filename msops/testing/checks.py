"""All that `check_op` asks of one call, and the program that asks it again."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..core.state import quietly
from ..core.tensor import Tensor, map_tensors
from . import legacy, properties
from .cases import Case, LegacyCase
from .cells import CellCase
from .closeness import Difference, Expectation, Results
from .custom import is_built_in
from .reproduction import Program, literal
from .results import REFUSALS, backward, forward, gradient_sources
from .worker import flattened, incoming_gradient, is_float, map_arrays

MISUSES = 10  # the calls that are also tried with wrong inputs and attributes, which depend little on the call
SMALL = 40  # elements, up to which a call has its higher derivatives checked too


@dataclasses.dataclass
class Checks:
    """`checked` counts the calls on which each kind of check was made."""

    cls: Any
    implementation: Callable[..., Any] | None = None
    gradient: Callable[..., Any] | None = None
    order: int = 2
    tolerance: float | None = None
    checked: Counter[str] = dataclasses.field(default_factory=Counter)

    @property
    def only_compares(self) -> bool:
        return is_built_in(self.cls) and (self.implementation or self.gradient) is not None

    def run(self, case: Case) -> None:
        if not self.only_compares:
            self._check_properties(case)
        for found in self.differences(case):
            raise AssertionError(found.sentence)

    def error(self, case: Case) -> Exception | None:
        try:
            self.run(case.copied())  # the fault may be to write to its inputs
        except Exception as error:  # noqa: BLE001
            return error
        return None

    def first_error(self, case: Case) -> Exception | None:
        """With every check that the first call gets, and without counting."""
        return dataclasses.replace(self, checked=Counter()).error(case)

    def _check_properties(self, case: Case) -> None:
        if isinstance(case, LegacyCase):
            legacy.keeps_its_promises(case.copied())
            legacy.bprop_fits_the_inputs(case.copied())
        properties.keeps_inputs_and_dtypes(case)
        properties.depends_on_values_alone(case)
        if self.checked["properties"] < MISUSES:
            properties.refuses_bad_inputs(case)
            properties.refuses_bad_attributes(case)
        self.checked["properties"] += 1
        properties.matches_its_composition(case)
        self.checked["derivatives"] += self._has_true_derivatives(case)
        self.checked["rounding"] += properties.survives_rounding(case, with_gradients=self.order > 0)

    def _has_true_derivatives(self, case: Case) -> bool:
        if isinstance(case, CellCase):
            return self.order > 0 and properties.is_moderate(case, "float64") and case.has_true_derivatives(self.order)
        try:
            return properties.has_true_derivatives(case, self.order if case.size <= SMALL else min(self.order, 1))
        except RuntimeError as error:  # a bprop calls a legacy primitive of its own, which seldom has one in turn
            if not (isinstance(case, LegacyCase) and "has no gradient" in str(error)):
                raise
        self.checked["only to first order"] += 1
        return properties.has_true_derivatives(case, 1)

    def differences(self, case: Case) -> Iterator[Difference]:
        """Between the operator and the functions that stand for it."""
        if self.implementation:
            yield from self._compared(case, "values", forward, self.implementation, self._results)
        if self.gradient and self.order and _has_one_gradient(case):
            yield from self._compared(case, "gradients", backward, self.gradient, self._gradients)

    def _compared(self, case: Case, kind: str, ours: Any, function: Any, theirs: Any) -> Iterator[Difference]:
        try:
            expectation = Expectation(ours, case, self.tolerance)
        except REFUSALS:
            self.checked["refused by msops"] += 1
            return
        first, second = theirs(case), theirs(case)
        self.checked[kind] += 1
        sides = f"from {case.cls.name}", f"from {_name_of(function)}"
        found = [*expectation.differences(first, sides)]
        if not found:
            properties.require_fresh([*first.values()], [*second.values()])
        yield from found or expectation.differences(second, (sides[0], f"on a second call of {_name_of(function)}"))

    def _results(self, case: Case) -> Results:
        inputs, written = case.copied().inputs, case.written_positions()
        with properties.unchanged(case.names, [None if n in written else x for n, x in enumerate(inputs)]):
            output = _called(self.implementation, *inputs, **case.attributes)
        if case.arrays and not any(x.ndim for x in case.arrays):
            output = _narrowed(output, forward(case)["output"])
        return {"output": output, "written": [inputs[position] for position in written]}

    def _gradients(self, case: Case) -> Results:
        outputs = flattened(forward(case)["output"])
        sens = [incoming_gradient(outputs[position], n) for n, position in enumerate(gradient_sources(case))]
        inputs = [sens[0] if len(sens) == 1 else tuple(sens), *case.copied().inputs]
        with properties.unchanged(["dout", *case.names], inputs):
            return {"gradients": flattened(_called(self.gradient, *inputs, **case.attributes))}

    def program(self, case: Case) -> str:
        program = Program("import numpy as np", "from msops.testing import Call, check_op")
        arguments = [repr(self.cls.name)]
        if not is_built_in(self.cls):
            subject = getattr(self.cls, "cell", self.cls)
            arguments = [self.cls.name if isinstance(subject, type) else "cell"]
            program.bind(arguments[0], subject)
        for keyword, function in ("", self.implementation), ("gradient=", self.gradient):
            if function is not None:
                name = _name_of(function, keyword.rstrip("=") or "implementation")
                arguments.append(keyword + name)
                program.bind(name, function)
        arguments += [f"order={self.order}"] * (self.order != 2)
        arguments += [f"tolerance={self.tolerance}"] * (self.tolerance is not None)
        given = [*map(literal, case.inputs), *(f"{name}={literal(x)}" for name, x in case.attributes.items())]
        return program.ending_in(f"call = Call({', '.join(given)})\ncheck_op({', '.join(arguments)}, call=call)")


def _called(function: Any, /, *inputs: Any, **attributes: Any) -> Any:
    with np.errstate(all="ignore"):
        return map_arrays(np.asarray, map_tensors(Tensor.frozen, function(*inputs, **attributes)))


def _narrowed(theirs: Any, ours: Any) -> Any:
    """NumPy 1 widens whatever it computes from 0-d arrays and Python numbers. That is no fault of a kernel."""
    is_wider = isinstance(theirs, np.ndarray) and isinstance(ours, np.ndarray) and theirs.itemsize == 8
    is_wider = is_wider and (theirs.dtype.kind, ours.dtype.kind) in {("f", "f"), ("i", "i"), ("i", "u")}
    return quietly(theirs.astype, ours.dtype) if is_wider else theirs


def _has_one_gradient(case: Case) -> bool:
    """At a kink, two right gradients may differ. It shows as a leap in ours, when the inputs move a little."""
    dtypes = [x.dtype.name for x in case.arrays if is_float(x)]
    if not (case.is_differentiable() and all(properties.is_moderate(case, dtype) for dtype in dtypes)):
        return False
    if not gradient_sources(case):
        return False
    wide, generator = case.widened(), np.random.default_rng(0)
    offsets = [generator.normal(size=x.shape) * 1e-9 * (np.abs(x) + (x == 0)) for x in wide.arrays if is_float(x)]

    def beside(sign: int) -> Any:
        rest = iter(offsets)
        moved = map_arrays(lambda x: np.asarray(x + sign * next(rest)) if is_float(x) else x, wide.inputs)
        return backward(wide.with_inputs(moved))["gradients"]

    return all(np.allclose(a, b, 1e-3, 1e-4) for a, b in zip(beside(1), beside(-1)))


def _name_of(function: Callable[..., Any], default: str = "implementation") -> str:
    name = getattr(function, "__name__", "")
    return name if name.isidentifier() else default
