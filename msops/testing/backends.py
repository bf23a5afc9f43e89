"""`check_backend`: every operator that a back end has, against msops, with a table of what was covered."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ..core import registry
from ..core.checks import PositiveInt, checked
from ..core.namespaces import lacking
from ..core.random import seed as seeds
from . import known
from .cases import Case
from .checks import Checks
from .operators import COMPARISONS, MOST_SHRINKS, failure
from .reports import Report
from .search import Source
from .strategies import dtype_names

__all__ = ["Coverage", "check_backend"]

Functions = dict[str, Callable[..., Any]]


class Trial:
    """One operator of a back end: the `report` of what it ran, the lines that were `used`, and any `failure`."""

    def __init__(self, checks: Checks, expected: list[known.Known]) -> None:
        self.checks, self.expected = checks, expected
        self.report = Report(checks.cls.name)
        self.used: Counter[known.Known] = Counter()
        self.declined = 0
        self.failure: AssertionError | None = None

    def run(self, source: Source, examples: int, seed: int) -> None:
        for drawn in source.drawn(examples, seed):
            if error := self._error(drawn[0]):
                quiet = Trial(Checks(self.checks.cls, self.checks.implementation, self.checks.gradient), self.expected)
                self.failure = failure(self.checks, *source.shrunk(drawn, error, quiet._error, MOST_SHRINKS))
                return

    def _error(self, case: Case) -> Exception | None:
        """The first that no line excuses."""
        found: list[tuple[str, Exception]] = []
        try:
            found.extend((part, AssertionError(sentence)) for part, sentence in self.checks.differences(case))
        except NotImplementedError:
            self.declined += 1
            return None
        except Exception as error:  # noqa: BLE001
            found.append(("error", error))
        self.report.add(case)
        for part, fault in found:
            if not (line := next((line for line in self.expected if line.excuses(case, part)), None)):
                return fault
            self.used[line] += 1
        return None

    @property
    def verdict(self) -> str:
        if self.failure or self.used:
            return "fails" if self.failure else "fails as listed"
        return "passes" if self.report.calls else "declines all"

    def row(self) -> list[Any]:
        counts = self.checks.checked["values"], self.checks.checked["gradients"], self.declined, self.used.total()
        return [self.report.name, self.verdict, *counts, " ".join(sorted(self.report.dtypes))]


class Coverage:
    """What came of a back end: a trial for each of its `operators`, and the names of those that are `missing`.

    `unused` are the lines of expected failures that excused nothing. Print it for a table.
    """

    def __init__(self, operators: dict[str, Trial], expected: list[known.Known]) -> None:
        self.operators = operators
        self.missing = sorted(cls.name for cls in registry.primitives() if cls.name not in operators)
        used = {line for trial in operators.values() for line in trial.used}
        finished = {name for name, trial in operators.items() if not trial.failure}
        self.unused = [line.place for line in expected if line not in used and finished.issuperset(line.names)]

    def __repr__(self) -> str:
        rows = [["Operator", "Verdict", "Values", "Gradients", "Declined", "Excused", "Dtypes"]]
        rows += [list(map(str, trial.row())) for trial in self.operators.values()]
        widths = [max(map(len, column)) for column in zip(*rows)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        verdicts = Counter(trial.verdict for trial in self.operators.values())
        counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
        lines.append(f"\n{len(self.operators)} of {len(self.operators) + len(self.missing)} operators: {counts}")
        return "\n".join([*lines, *(f"{place} excused nothing" for place in self.unused)])


@checked
def check_backend(
    backend: Any,
    expected_failures: str | os.PathLike | None = None,
    *,
    examples: PositiveInt = COMPARISONS,
    dtypes: Any = None,
    seed: int = 0,
) -> Coverage:
    """Assert that the functions of a module or a mapping give the results of the primitives that they are named after.

    `Name_grad` is held against the gradient of `Name`. A function declines a call by raising `NotImplementedError`.
    """
    __tracebackhide__ = True
    expected = known.read(Path(expected_failures)) if expected_failures else []
    trials = {}
    with seeds.preserved():
        for cls, functions in _operators_of(backend).items():
            trials[cls.name] = Trial(Checks(cls, functions.get(""), functions.get("_grad")), expected)
            trials[cls.name].run(Source(cls, dtype_names(dtypes)), examples, seed)
    coverage = Coverage(trials, expected)
    if failures := [str(trial.failure) for trial in trials.values() if trial.failure]:
        raise AssertionError("\n\n".join([str(coverage), *failures]))
    if not any(trial.report.calls for trial in trials.values()):
        raise ValueError("the back end declined every call")
    return coverage


def _operators_of(backend: Any) -> dict[Any, Functions]:
    """By primitive and by suffix. A module may hold other names too, but a mapping's stray key is a mistake."""
    classes = {**registry.functions(), **registry.classes()}
    is_mapping = isinstance(backend, Mapping)
    found: dict[Any, Functions] = {}
    for name in backend if is_mapping else dir(backend):
        stem = name.removesuffix("_grad") if name.removesuffix("_grad") in classes else name
        if hasattr(classes.get(stem), "sample"):
            function = backend[name] if is_mapping else getattr(backend, name)
            if is_mapping or callable(function):
                found.setdefault(classes[stem], {}).setdefault(name.removeprefix(stem), function)
        elif is_mapping:
            raise ValueError(lacking("ops", stem, classes))
    if not found:
        raise ValueError("the back end has no function that is named after a primitive")
    return dict(sorted(found.items(), key=lambda pair: pair[0].name))
