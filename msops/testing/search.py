"""Drawing calls of an operator, and making one that fails as simple as it can be.

A call is a list of integers, the choices that its `sample` made. A shorter list, or smaller ones, is a simpler call.
"""

from __future__ import annotations

import contextlib
import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from ..core.checks import describe
from ..core.sampling import FLOATS, INTS, RARE, Call, Draw, TooLarge
from ..core.state import quietly
from .cases import Case, case_of

T = TypeVar("T")
Drawn = tuple[Case, list[int]]

EVERY_DTYPE = (*FLOATS, *INTS, "bool")
STRETCH = 12  # in one call of so many, the `RARE` choices overshoot and are cut back, so that they come up often


class Choices:
    """The integers behind one call, each as its distance from the simplest. Those not `given` are random, or 0."""

    def __init__(self, given: Sequence[int] = (), generator: random.Random | None = None, stretch: int = 1) -> None:
        self.given, self.generator, self.stretch = iter(given), generator, stretch
        self.made: list[int] = []

    def __call__(self, low: int, high: int) -> int:
        if high < low:
            raise ValueError(f"no integer lies from {low} to {high}")
        stretch = self.stretch if high - low == RARE else 1
        fresh = self.generator.randint(0, stretch * (high - low)) if self.generator else 0
        self.made.append(min(next(self.given, fresh), high - low))
        return low + self.made[-1]


class Source:
    """The calls that `sample(draw)` gives of an operator."""

    def __init__(
        self,
        cls: Any,
        dtypes: Sequence[str] = EVERY_DTYPE,
        non_finite: bool = True,
        wide: bool = True,
        sample: Callable[[Draw], Call] | None = None,
    ) -> None:
        self.cls, self.dtypes, self.non_finite, self.wide = cls, dtypes, non_finite, wide
        self.sample = sample or cls.sample

    def case(self, integer: Callable[[int, int], int]) -> Case:
        call = quietly(self.sample, Draw(integer, self.dtypes, self.non_finite, self.wide))
        if not isinstance(call, Call):
            raise TypeError(
                f"{self.cls.name}.sample must return Call(*inputs, **attributes), but gave {describe(call)}"
            )
        return case_of(self.cls, call)

    def drawn(self, count: int, seed: int | str) -> Iterator[Drawn]:
        """The same seed gives the same calls."""
        return itertools.islice(self._endless(random.Random(seed)), count)

    def cases(self, count: int, seed: int | str = 0) -> Iterator[Case]:
        return (case for case, _ in self.drawn(count, seed))

    def _endless(self, generator: random.Random) -> Iterator[Drawn]:
        for number in itertools.count(1):
            choices = Choices((), generator, 1 if number % STRETCH else 2)
            with contextlib.suppress(TooLarge):
                yield self.case(choices), choices.made

    def shrunk(self, drawn: Drawn, fault: T, fault_of: Callable[[Case], T | None], tries: int) -> tuple[Case, T]:
        """Take any simpler call that has a fault too, until there is none or the tries are used up."""
        (case, choices), tried, position, has_improved = drawn, {_identity(drawn[0])}, 0, False
        while len(tried) <= tries and (position < len(choices) or has_improved):
            if position >= len(choices):
                position, has_improved = 0, False
            for simpler, made in self._simpler(choices, position):
                is_simpler = (simpler.size, len(made), made) < (case.size, len(choices), choices)
                if is_simpler and (identity := _identity(simpler)) not in tried and len(tried) <= tries:
                    tried.add(identity)
                    if still := fault_of(simpler):
                        case, choices, fault, has_improved = simpler, made, still, True
                        break
            else:
                position += 1
        return case, fault

    def _simpler(self, choices: list[int], position: int) -> Iterator[Drawn]:
        """With a lower choice. A lower rank or count also does away with some of the choices that follow."""
        now = choices[position] if position < len(choices) else 0
        for lower in sorted({0, 1, 2, now // 2, now - 1} & {*range(min(now, 20))}):
            start = [*choices[:position], lower]
            rests = [Choices([*start, *choices[position + 1 + dropped :]]) for dropped in range(7 if now < 8 else 1)]
            # Fewer elements may have lost the value that mattered, so other values get a chance.
            rests += [Choices(start, random.Random(trial)) for trial in range(6 * (lower == 0 and position > 1))]
            for fewer in rests:
                with contextlib.suppress(ValueError):  # a simpler choice may leave a later one with nothing to draw
                    yield self.case(fewer), fewer.made


def _identity(case: Case) -> int:
    parts = [(x.tobytes(), x.shape, x.strides, x.dtype) if isinstance(x, np.ndarray) else repr(x) for x in case.leaves]
    return hash((repr(case.attributes), *parts))
