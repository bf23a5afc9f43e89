"""Gradients against finite differences, in float64.

One random direction tests all the elements of an input at once; only if that fails is it halved, down to single
elements. Where the function has a kink the tolerance stays as it is, and a smooth point nearby is tested as well.
Equal values are also moved together, which keeps their tie: that direction is smooth where single ones are not.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from ..core.state import quietly
from ..core.tape import recording
from ..core.tape.gradients import dense, gradients_of, linked
from ..core.tensor import Tensor, tensors_in, wrap


class Fineness(NamedTuple):
    step: float
    relative: float
    absolute: float
    rounding: float  # the noise in a difference quotient, relative to the function's value


FINE = Fineness(1e-6, 1e-5, 1e-6, 1e-9)
HALF = Fineness(1e-6, 4e-3, 4e-3, 1e-9)  # for inputs rounded to float16, whose shares no longer add up to 1
COARSE = Fineness(2e-3, 1e-2, 1e-3, 2e-4)  # for a function that computes in float32
NUDGE, MOST_NUDGES = 1000, 3  # how many steps from a kink to look for a smooth point, and how often
MOST_KINKS = 4  # examined in each input
MOST_ENTRIES = 8  # of the Jacobian, examined to explain a failure
FACTOR = -64.0  # on the incoming gradient: it changes no digit, but passes any threshold

Function = Callable[..., Any]


def check_derivatives(
    function: Function, arrays: Sequence[np.ndarray], names: Sequence[str], order: int, fineness: Fineness = FINE
) -> None:
    """Check the derivatives of `function(*tensors)` up to `order`. Its float outputs are summed with random weights."""
    results: Sequence[str] = ()
    for reached in range(1, order + 1):
        scalar = WeightedSum(function, arrays, names, results, np.random.default_rng(reached), fineness)
        if fault := quietly(_first_fault, scalar, arrays):
            raise AssertionError(fault if reached == 1 else f"at order {reached}, {fault}")
        function, arrays = scalar.gradients, [*arrays, *scalar.weights]
        results = [f"grad_{name}" for name in names]
        names = [*names, *(f"d{scalar.output_name(position)}" for position in range(len(scalar.weights)))]


def rounds_to_float32(function: Function, arrays: Sequence[np.ndarray]) -> bool:
    """Whether some result stays as it is under a move that only float64 can hold, but not under a longer one."""
    generator = np.random.default_rng(0)
    offsets = [generator.uniform(0.5, 1, x.shape) * np.maximum(np.abs(x), 0.1) for x in arrays]

    def results(length: float) -> np.ndarray:
        output = function(*(wrap(np.asarray(x + length * offset, x.dtype)) for x, offset in zip(arrays, offsets)))
        return np.concatenate([np.zeros(0), *(y.array.ravel() for y in tensors_in(output))])

    with contextlib.suppress(ValueError):
        start, near, far = map(results, (1e-3, 1e-3 + 1e-11, 2e-3))
        return bool(((start == near) & (np.abs(far - start) > 1e-4 * np.abs(start))).any())
    return False


class WeightedSum:
    """A function, made scalar. `names` are those of its inputs, and `results` any that its outputs have."""

    def __init__(
        self,
        function: Function,
        arrays: Sequence[np.ndarray],
        names: Sequence[str],
        results: Sequence[str],
        generator: np.random.Generator,
        fineness: Fineness,
    ) -> None:
        self.function, self.names, self.results = function, names, results
        self.generator, self.fineness = generator, fineness
        self.weights = [np.asarray(generator.uniform(0.5, 1.5, y.shape)) for y in self.outputs(arrays)]
        self.flat_weights = _joined(self.weights)

    def output_name(self, position: int) -> str:
        return self.results[position] if self.results else "out" if len(self.weights) == 1 else f"out{position}"

    def outputs(self, inputs: Sequence[np.ndarray | Tensor]) -> list[Tensor]:
        tensors = [x if isinstance(x, Tensor) else wrap(x) for x in inputs]
        return [y for y in tensors_in(self.function(*tensors)) if y.array.dtype.kind == "f"]

    def terms(self, arrays: Sequence[np.ndarray]) -> np.ndarray:
        """Each element of the outputs, times its weight. All are NaN if a shape has changed."""
        values = _joined([y.array for y in self.outputs(arrays)])
        return self.flat_weights * (values if values.shape == self.flat_weights.shape else np.nan)

    def gradients(self, *tensors: Tensor) -> list[Tensor]:
        """Of the inputs, which are followed by the weights: the next order differentiates by both."""
        inputs, sens = linked(tensors[: len(self.names)]), tensors[len(self.names) :]
        with recording() as steps:
            outputs = self.outputs(inputs)
        return [dense(g, x.node) for g, x in zip(gradients_of(inputs, steps, outputs, sens), inputs)]


class Point:
    """The elements of all inputs are numbered through, as in `values` and `gradient`."""

    def __init__(self, scalar: WeightedSum, arrays: Sequence[np.ndarray]) -> None:
        self.scalar, self.arrays, self.values = scalar, arrays, _joined(arrays)
        self.starts = np.cumsum([0, *(x.size for x in arrays)])
        self.terms = scalar.terms(arrays)
        self.gradient = self.gradient_for(scalar.weights)
        # A step must not be lost in a large value's rounding, nor carry a tiny one across zero.
        size, step = np.abs(self.values), scalar.fineness.step
        self.scales = np.where(size > 0, np.clip(size * 1e-4 / step, None, 1), 1) * np.maximum(1, size * 1e3 * step)
        self.scales[size == 0] = self.scales.min(initial=1)  # nor a zero past a tiny one
        self.noise = scalar.fineness.rounding * (np.abs(self.terms).sum() + size.max(initial=0))

    def gradient_for(self, weights: Sequence[np.ndarray]) -> np.ndarray:
        gradients = self.scalar.gradients(*map(wrap, [*self.arrays, *weights]))
        for name, x, gradient in zip(self.scalar.names, self.arrays, gradients):
            assert gradient.shape == x.shape, f"the gradient of {name} has shape {gradient.shape}, not {x.shape}"
        return _joined([gradient.array for gradient in gradients])

    def moved(self, offset: np.ndarray) -> list[np.ndarray]:
        parts = np.split(self.values + offset, self.starts[1:-1])
        return [part.astype(x.dtype).reshape(x.shape) for part, x in zip(parts, self.arrays)]

    def name(self, element: int) -> str:
        position = int(np.searchsorted(self.starts, element, "right")) - 1
        return self.scalar.names[position] + _index(element - self.starts[position], self.arrays[position].shape)


class Slope:
    """The function's slope along a direction in some `elements`: as `claimed`, and as `measured`.

    Elements with one label move together. The labels are sorted.
    """

    def __init__(self, point: Point, elements: np.ndarray, labels: np.ndarray) -> None:
        self.point, self.elements, self.labels = point, elements, labels
        self.is_single, fineness, generator = labels[0] == labels[-1], point.scalar.fineness, point.scalar.generator
        count = labels[-1] - labels[0] + 1
        lengths = (
            np.ones(1) if self.is_single else generator.uniform(0.5, 1.5, count) * generator.choice([-1, 1], count)
        )
        self.direction = np.zeros(point.values.shape)
        self.direction[elements] = lengths[labels - labels[0]] * point.scales[elements]
        self.claimed = float(point.gradient[elements] @ self.direction[elements])
        self.left, self.right = self._secants(-1), self._secants(1)
        self.measured = float(self.left.sum() + self.right.sum()) / 2
        self.allowed = fineness.relative * abs(self.measured) + fineness.absolute + point.noise

    def _secants(self, steps: float) -> np.ndarray:
        """One for each term."""
        length = steps * self.point.scalar.fineness.step
        return (self.point.scalar.terms(self.point.moved(length * self.direction)) - self.point.terms) / length

    def agrees(self) -> bool:
        return abs(self.claimed - self.measured) <= self.allowed

    def is_smooth(self) -> bool:
        return bool(np.abs(self.left - self.right).sum() <= 100 * self.allowed)

    def suspects(self) -> Iterator[Slope]:
        """The single labels that disagree."""
        if self.agrees():
            return
        if not self.is_single:
            is_early = self.labels <= (self.labels[0] + self.labels[-1]) // 2
            for half in is_early, ~is_early:
                yield from Slope(self.point, self.elements[half], self.labels[half]).suspects()
        elif np.isfinite(self.measured):  # otherwise this is the edge of the domain
            yield self

    def may_be_a_kink(self) -> bool:
        """At a kink, any slope between those of the two sides will do. At a jump, the slope depends on the step."""
        drift = np.abs(self.left + self.right - self._secants(-2) - self._secants(2)).sum() / 2
        margin = self.allowed + 3 * drift
        least, most = np.minimum(self.left, self.right).sum(), np.maximum(self.left, self.right).sum()
        if least - margin <= self.claimed <= most + margin or np.isnan(margin):
            return True
        # One of three equal values, as in a sort, passes from one neighbour's place to the other's, never in its own.
        is_one_of_many = len(self.elements) == 1 and np.sum(self.point.values == self.point.values[self.elements]) > 2
        return is_one_of_many and bool(np.isfinite(self.claimed)) and self._is_right_once_parted()

    def _is_right_once_parted(self) -> bool:
        point, length = self.point, 4 * self.point.scalar.fineness.step
        parted = (Point(point.scalar, point.moved(sign * length * self.direction)) for sign in (1, -1))
        slopes = [Slope(side, self.elements, self.labels) for side in parted]
        return all(slope.agrees() or not slope.is_smooth() for slope in slopes)

    def complaint(self) -> str:
        """If it can, this names an entry of the Jacobian, which a reader can work out by hand."""
        names, scale = [*map(self.point.name, self.elements[:3])], self.direction[self.elements[0]]
        subject = names[0] if len(names) == 1 else f"({', '.join(names)}{', ...' * (len(self.elements) > 3)})"
        together = ", as these equal values move together" * (len(names) > 1)
        for output, claimed, measured in islice(self._jacobian_entries(), MOST_ENTRIES):
            if not abs(claimed - measured) <= self.allowed:
                values = f"is {claimed / scale:.7g}, but differences give {measured / scale:.7g}"
                return f"d {output} / d {subject} {values}{together}"
        values = f"is {self.claimed / scale:.7g}, but differences give {self.measured / scale:.7g}"
        return f"the gradient of {subject}, for an incoming gradient other than 1, {values}{together}"

    def _jacobian_entries(self) -> Iterator[tuple[str, float, float]]:
        """An output element's name, and its claimed and measured derivative; the steepest, then the nearest first."""
        scalar = self.point.scalar
        slopes = (self.left + self.right) / 2 / scalar.flat_weights
        places = [(n, flat) for n, weight in enumerate(scalar.weights) for flat in range(weight.size)]
        first = self.elements[0] - self.point.starts[self.point.starts <= self.elements[0]].max()
        for place in np.lexsort([np.abs(np.arange(slopes.size) - first), -np.abs(slopes)]):
            (n, flat), sens = places[place], [np.zeros(weight.shape) for weight in scalar.weights]
            sens[n].flat[flat] = 1
            claimed = self.point.gradient_for(sens)[self.elements] @ self.direction[self.elements]
            yield scalar.output_name(n) + _index(flat, sens[n].shape), float(claimed), float(slopes[place])


def _joined(arrays: Sequence[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.zeros(0), *(x.ravel() for x in arrays)])


def _index(flat: int, shape: tuple[int, ...]) -> str:
    return str(list(map(int, np.unravel_index(flat, shape)))) if shape else ""


def _first_fault(scalar: WeightedSum, arrays: Sequence[np.ndarray]) -> str | None:
    point = Point(scalar, arrays)
    if not np.isfinite(point.noise):
        return None
    inputs = (np.arange(start, stop) for start, stop in pairwise(point.starts) if stop > start)
    faults = (_fault_among(point, elements) for elements in inputs)
    return next(filter(None, faults), None) or _fault_at_ties(point) or _nonlinearity(point)


def _fault_among(start: Point, elements: np.ndarray) -> str | None:
    """In the gradient of one input."""
    whole = Slope(start, elements, elements)
    for nudges in range(MOST_NUDGES + 1):
        suspects = list(islice(whole.suspects(), MOST_KINKS))
        for slope in suspects:
            if not slope.may_be_a_kink():
                where = " (just beside the given point, which may be a kink)" * bool(nudges)
                hint = "" if slope.point.gradient[elements].any() else ". Is a step done in NumPy, off the tape?"
                return slope.complaint() + where + hint
        # A small error that the step explains is only a steep curve.
        kinks = [slope for slope in suspects if abs(slope.claimed - slope.measured) > 1000 * slope.allowed]
        if not kinks and (nudges or whole.is_smooth()):
            return None
        nudged = _nudged(start, elements)
        if nudged is None:
            return None
        whole = nudged
    return f"{kinks[0].complaint()}, and the function is nowhere smooth nearby: does it round to float32?"


def _nudged(point: Point, elements: np.ndarray) -> Slope | None:
    """The slope at a random point nearby, unless the function refuses that point."""
    offset, length = np.zeros(point.values.shape), min(NUDGE * point.scalar.fineness.step, 0.05)
    offset[elements] = length * point.scales[elements] * point.scalar.generator.uniform(0.1, 1, len(elements))
    with contextlib.suppress(ValueError):
        nearby = Point(point.scalar, point.moved(offset))
        return Slope(nearby, elements, elements) if np.isfinite(nearby.noise) else None
    return None


def _fault_at_ties(point: Point) -> str | None:
    """However a gradient is shared among equal values, the shares must add up."""
    _, kinds, counts = np.unique(point.values, return_inverse=True, return_counts=True)
    tied = np.flatnonzero(counts[kinds] > 1)
    if not tied.size:
        return None
    tied = tied[np.argsort(kinds[tied], kind="stable")]
    with contextlib.suppress(ValueError):
        suspects = Slope(point, tied, np.unique(kinds[tied], return_inverse=True)[1]).suspects()
        return next((slope.complaint() for slope in islice(suspects, MOST_KINKS) if not slope.may_be_a_kink()), None)
    return None


def _nonlinearity(point: Point) -> str | None:
    """A gradient is linear in the incoming one, so positive weights of size 1 stand for all."""
    scaled = point.gradient_for([np.asarray(FACTOR * weight) for weight in point.scalar.weights])
    expected, fineness = FACTOR * point.gradient, point.scalar.fineness
    allowed = fineness.relative * np.abs(expected) + fineness.absolute * np.abs(expected).max(initial=1)
    for element in np.flatnonzero(np.isfinite(expected) & ~(np.abs(scaled - expected) <= allowed))[:1]:
        values = f"is {point.gradient[element]:.7g}, but {scaled[element]:.7g}"
        return f"the gradient of {point.name(element)} {values} for {FACTOR:g} times the incoming gradient"
    return None
