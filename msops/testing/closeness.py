"""Whether two results of one call agree, given how well that call can be computed at all.

Most results agree to within a share of their size. For one that does not, the reference runs again: in float64, and
on inputs that are off by a few roundings. What those runs cannot agree on among themselves is held against no kernel.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..core.state import changed, quietly
from .cases import Case
from .worker import is_float, map_arrays

Results = dict[str, Any]  # by part: `output`, `written`, `gradients`


class Precision(NamedTuple):
    relative: float  # to the result
    absolute: float  # it shrinks for tiny inputs and for huge ones, so that log(1 + x) is no log1p
    backward: float  # the relative error in the inputs whose effect is forgiven


PRECISIONS = {
    "float16": Precision(1e-2, 8e-3, 2e-3),
    "float32": Precision(1e-4, 1e-5, 4e-6),
    "float64": Precision(1e-8, 1e-9, 1e-12),
}
STEP, TRIALS = 2.0**-36, 4  # of the runs that measure the conditioning


class Difference(NamedTuple):
    part: str  # such as "output[1]"
    sentence: str


class Expectation:
    """What `compute` gives for a case. A `tolerance`, relative and absolute, replaces that of the dtype."""

    def __init__(self, compute: Callable[[Case], Results], case: Case, tolerance: float | None = None) -> None:
        self.compute, self.case, self.tolerance = compute, case, tolerance
        self.results = compute(case)
        self._floats = [x for x in case.arrays if x.dtype.kind in "fc"]

    def differences(self, theirs: Results, sides: tuple[str, str]) -> Iterator[Difference]:
        """In the parts that both have. Of a random operator, only shapes and dtypes count."""
        for part in self.results:
            if part in theirs:
                yield from self._compared(part, self.results[part], theirs[part], sides)

    def require(self, theirs: Results, sides: tuple[str, str]) -> None:
        for found in self.differences(theirs, sides):
            raise AssertionError(found.sentence)

    def _compared(self, part: str, ours: Any, theirs: Any, sides: tuple[str, str]) -> Iterator[Difference]:
        def difference(first: Any, second: Any, place: str = "") -> Difference:
            return Difference(part, f"{part}{place} is {first!s} {sides[0]}, but {second!s} {sides[1]}")

        if self._kind(ours) != self._kind(theirs):
            yield difference(self._kind(ours), self._kind(theirs))
        elif isinstance(ours, (tuple, list)):
            for position, pair in enumerate(zip(ours, theirs)):
                yield from self._compared(f"{part}[{position}]", *pair, sides)
        elif self.case.cls.random:
            return
        elif isinstance(ours, (np.ndarray, float)):
            ours, theirs = np.asarray(ours), np.asarray(theirs)
            if not (agree := quietly(self._agreement, part, ours, theirs)).all():
                index = tuple(map(int, np.argwhere(~agree)[0]))
                yield difference(ours[index], theirs[index], f" at {list(index)}" if index else "")
        elif ours != theirs:
            yield difference(ours, theirs)

    def _kind(self, value: Any) -> str:
        if isinstance(value, (tuple, list)):
            return f"a sequence of {len(value)}"
        is_array = isinstance(value, np.ndarray)
        return f"{value.dtype}{list(value.shape)}" if is_array else f"of type {type(value).__name__}"

    def _agreement(self, part: str, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        agree = np.asarray(_same(ours, theirs))
        if agree.all():
            return agree
        if ours.dtype.kind not in "fc":  # a count or a position may depend on how a float was rounded
            return agree | (theirs == _like(ours, self._exact.get(part)))
        precision = self._precision(theirs)
        most = np.finfo(ours.dtype).max  # the least error may carry a result past it
        held = theirs if ours.dtype.kind == "c" else np.clip(theirs, -most, most)
        error, allowed = _distance(ours, held), self._allowed(ours, precision)
        agree = agree | (error <= allowed)
        if agree.all():
            return agree
        exact = _like(ours, self._exact.get(part))
        allowed = allowed + self._conditioning(part, ours, precision)
        agree |= _same(exact.astype(theirs.dtype), theirs) | (
            _distance(exact, theirs) <= self._allowed(exact, precision)
        )
        agree |= error <= allowed + 2 * np.nan_to_num(_distance(ours, exact), posinf=0)
        return agree if agree.all() else agree | self._undefined(part, ours, theirs)

    def _precision(self, result: np.ndarray) -> Precision:
        """That of the narrowest float in the call."""
        floats = [np.finfo(x.dtype).dtype for x in (result, *self.case.arrays) if x.dtype.kind in "fc"]
        return PRECISIONS[min(floats, key=lambda dtype: dtype.itemsize).name]

    def _allowed(self, ours: np.ndarray, precision: Precision) -> np.ndarray:
        size = np.nan_to_num(_distance(ours, 0), posinf=0)
        if self.tolerance is not None:
            return self.tolerance * (size + 1)
        sizes = np.concatenate([np.zeros(0), *(np.abs(x).ravel() for x in self._floats)])
        largest, least = np.fmax.reduce(sizes, initial=0), np.fmin.reduce(sizes, initial=np.inf)
        scale = min(largest, 1, 1e3 / least if least < np.inf else 1) or 1
        return precision.relative * size + precision.absolute * scale + float(np.finfo(ours.dtype).tiny)

    def _conditioning(self, part: str, ours: np.ndarray, precision: Precision) -> Any:
        """How far a few roundings in the inputs move the result. A jump has a flat side, so it excuses nothing."""
        exact = _like(ours, self._exact.get(part))
        moves = [np.fmin(*(_distance(_like(exact, side.get(part)), exact) for side in pair)) for pair in self._nearby]
        longest = max((x.size for x in self.case.arrays), default=0)
        roundings = precision.backward * (1 + longest**0.5 / 8)  # they add up along a sum
        return np.nan_to_num(functools.reduce(np.fmax, moves), posinf=0) * roundings / STEP

    def _undefined(self, part: str, ours: np.ndarray, theirs: np.ndarray) -> Any:
        """Where right kernels differ by the order of their steps, since those leave the range of the dtype."""
        piled = self._changed(np.abs)
        if self._exceeds(lambda most: most**0.4) and (self._overflows(self.case) or self._overflows(piled)):
            return True
        is_lost = ~np.isfinite(theirs)
        if self._exceeds(lambda most: most / 16):
            return is_lost
        if any(np.isinf(x).any() for x in self._floats):
            return np.isnan(ours) | (np.isinf(ours) & np.isnan(theirs))  # ∞ - ∞
        is_pole = np.isinf(ours) & np.isinf(theirs) & any((np.signbit(x.real) & (x == 0)).any() for x in self._floats)
        # A sum may overflow on its way, if that of the magnitudes does.
        return is_pole | (is_lost & np.isfinite(ours) & np.isinf(_like(ours, self._tried(piled).get(part))))

    def _exceeds(self, bound: Callable[[float], float]) -> bool:
        """Whether an input is near the end of its range. float16 is to be computed in float32, so it never is."""
        floats = [x[np.isfinite(x)] for x in self._floats if x.dtype != np.float16]
        return any((np.abs(x) > bound(float(np.finfo(x.dtype).max))).any() for x in floats)

    def _overflows(self, case: Case) -> bool:
        signals: list[Any] = []
        with np.errstate(all="ignore", over="call", call=lambda *signal: signals.append(signal)), changed(running=True):
            results = self._tried(case)
        return bool(signals) or not all(np.isfinite(y).all() for y in results.values())

    @functools.cached_property
    def _exact(self) -> dict[str, np.ndarray]:
        return self._tried(self.case.widened())

    @functools.cached_property
    def _nearby(self) -> list[list[dict[str, np.ndarray]]]:
        def moved(trial: int, step: float) -> Case:
            generator = np.random.default_rng(trial)
            return self._changed(lambda x: x * (1 + step * generator.normal(size=x.shape)), self.case.widened())

        return [[self._tried(moved(trial, sign * STEP)) for sign in (1, -1)] for trial in range(TRIALS)]

    def _changed(self, change: Callable[[np.ndarray], Any], case: Case | None = None) -> Case:
        case = case or self.case
        return case.with_inputs(
            map_arrays(lambda x: np.asarray(change(x), x.dtype) if x.dtype.kind in "fc" else x, case.inputs)
        )

    def _tried(self, case: Case) -> dict[str, np.ndarray]:
        """The arrays by part, or none: the reference may refuse a call that its sample did not draw."""
        try:
            return dict(pair for part, value in self.compute(case).items() for pair in _arrays(part, value))
        except Exception:  # noqa: BLE001
            return {}


class Rounded(Expectation):
    """The float64 results of a case, against which its own narrow ones are held. Only a gross error counts.

    Any formula loses digits somewhere, and a rounded value may fall on the other side of a kink or a jump.
    """

    def __init__(self, compute: Callable[[Case], Results], case: Case) -> None:
        super().__init__(lambda case: compute(case.widened()), case)

    def _kind(self, value: Any) -> str:
        return f"of shape {value.shape}" if isinstance(value, np.ndarray) else super()._kind(value)

    def _agreement(self, part: str, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        if not is_float(theirs):
            return np.array(True)
        precision = self._precision(theirs)
        is_held = np.abs(ours) < np.finfo(theirs.dtype).max / 16
        if (np.isfinite(ours) & ~is_held).any():  # an overflow may spread to the others
            return np.array(True)
        error = np.where(is_held, _distance(ours, theirs), 0)
        allowed = 5 * precision.relative * (1 + np.abs(ours[is_held]).max(initial=0))
        for trial in range(4 * TRIALS):
            if (error <= allowed).all():
                break
            generator = np.random.default_rng(trial)
            moved = self._changed(lambda x: x * (1 + 2 * precision.backward * generator.normal(size=x.shape)))  # noqa: B023
            allowed = allowed + np.nan_to_num(_distance(_like(ours, self._tried(moved).get(part)), ours), nan=np.inf)
        return np.asarray(error <= allowed)


def _arrays(part: str, value: Any) -> Iterator[tuple[str, np.ndarray]]:
    if isinstance(value, (tuple, list)):
        for position, item in enumerate(value):
            yield from _arrays(f"{part}[{position}]", item)
    elif isinstance(value, (np.ndarray, float)):
        yield part, np.asarray(value)


def _like(ours: np.ndarray, other: np.ndarray | None) -> np.ndarray:
    """The result of another run, if it can stand beside ours."""
    return other if other is not None and other.shape == ours.shape else ours


def _same(first: np.ndarray, second: np.ndarray) -> Any:
    return (first == second) | ((first != first) & (second != second))


def _distance(first: np.ndarray, second: Any) -> np.ndarray:
    return np.asarray(np.abs(np.subtract(first, second, dtype=np.result_type(first, second, np.float64))))
