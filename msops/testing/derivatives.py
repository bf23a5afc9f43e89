"""Gradients against finite differences, in float64.

One random direction tests all the elements of an input at once; only if that fails is it halved, down to single
elements. Where the function has a kink the tolerance stays as it is, and a smooth point nearby is tested instead.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from ..core.state import quietly
from ..core.tape import recording
from ..core.tape.gradients import dense, gradients_of, linked
from ..core.tensor import Tensor, tensors_in, wrap

STEP = 1e-6
RELATIVE, ABSOLUTE, ROUNDING = 1e-5, 1e-6, 1e-9  # the tolerance; the last is relative to the function's value
NUDGE, MOST_NUDGES = 1e-3, 3  # how far from a kink to look for a smooth point, and how often
MOST_KINKS = 4  # examined in each input
MOST_ENTRIES = 8  # of the Jacobian, examined to explain a failure

Function = Callable[..., Any]


def check_derivatives(function: Function, arrays: Sequence[np.ndarray], names: Sequence[str], order: int) -> None:
    """Check the derivatives of `function(*tensors)` up to `order`. Its float outputs are summed with random weights."""
    results: Sequence[str] = ()
    for reached in range(1, order + 1):
        scalar = WeightedSum(function, arrays, results, np.random.default_rng(reached))
        point = Point(scalar, arrays)
        for position, name in enumerate(names):
            if fault := quietly(_fault, point, position, name):
                raise AssertionError(fault if reached == 1 else f"at order {reached}, {fault}")
        function, arrays = scalar.gradients, [*arrays, *scalar.weights]
        results = [f"grad_{name}" for name in names]
        names = [*names, *(f"d{scalar.output_name(position)}" for position in range(len(scalar.weights)))]


class WeightedSum:
    """A function, made scalar. `results` are names for its outputs, if they have any."""

    def __init__(
        self, function: Function, arrays: Sequence[np.ndarray], results: Sequence[str], generator: np.random.Generator
    ) -> None:
        self.function, self.count, self.results, self.generator = function, len(arrays), results, generator
        self.weights = [np.asarray(generator.uniform(0.5, 1.5, y.shape)) for y in self.outputs(arrays)]

    def output_name(self, position: int) -> str:
        return self.results[position] if self.results else "out" if len(self.weights) == 1 else f"out{position}"

    def outputs(self, inputs: Sequence[np.ndarray | Tensor]) -> list[Tensor]:
        tensors = [x if isinstance(x, Tensor) else wrap(x) for x in inputs]
        return [y for y in tensors_in(self.function(*tensors)) if y.array.dtype.kind == "f"]

    def value(self, arrays: Sequence[np.ndarray]) -> float:
        return sum(float(np.vdot(y.array, w)) for y, w in zip(self.outputs(arrays), self.weights))

    def gradients(self, *tensors: Tensor) -> list[Tensor]:
        """Of the inputs, which are followed by the weights: the next order differentiates by both."""
        inputs, sens = linked(tensors[: self.count]), tensors[self.count :]
        with recording() as steps:
            outputs = self.outputs(inputs)
        return [dense(g, x.node) for g, x in zip(gradients_of(inputs, steps, outputs, sens), inputs)]


class Point:
    def __init__(self, scalar: WeightedSum, arrays: Sequence[np.ndarray]) -> None:
        self.scalar, self.arrays = scalar, arrays
        self.value = scalar.value(arrays)
        self.gradients = [g.array for g in scalar.gradients(*map(wrap, [*arrays, *scalar.weights]))]

    def moved(self, position: int, offset: np.ndarray) -> list[np.ndarray]:
        return [np.asarray(x + offset) if n == position else x for n, x in enumerate(self.arrays)]


class Slope:
    """The function's slope along a direction in some `elements` of one input: as `claimed`, and as `measured`."""

    def __init__(self, point: Point, position: int, elements: np.ndarray) -> None:
        self.point, self.position, self.elements = point, position, elements
        x, generator, count = point.arrays[position], point.scalar.generator, len(elements)
        lengths = generator.uniform(0.5, 1.5, count) * generator.choice([-1, 1], count) if count > 1 else np.ones(1)
        self.step = STEP * max(1, 1e-3 * np.abs(x.flat[elements]).max())  # not to be lost in a large value's rounding
        self.direction = np.zeros(x.shape)
        self.direction.flat[elements] = lengths
        self.claimed = float(point.gradients[position].flat[elements] @ lengths)
        self.left, self.right = self._secant(-1), self._secant(1)
        self.measured = (self.left + self.right) / 2
        self.allowed = RELATIVE * abs(self.measured) + ABSOLUTE + ROUNDING * abs(point.value)

    def _secant(self, steps: int) -> float:
        value = self.point.scalar.value(self.point.moved(self.position, steps * self.step * self.direction))
        return (value - self.point.value) / (steps * self.step)

    def agrees(self) -> bool:
        return abs(self.claimed - self.measured) <= self.allowed

    def is_smooth(self) -> bool:
        return abs(self.left - self.right) <= 100 * self.allowed

    def suspects(self) -> Iterator[Slope]:
        """The single elements that disagree."""
        if self.agrees() or not np.isfinite(self.point.value):
            return
        if len(self.elements) > 1:
            for half in np.array_split(self.elements, 2):
                yield from Slope(self.point, self.position, half).suspects()
        elif np.isfinite(self.measured):  # otherwise this is the edge of the domain
            yield self

    def may_be_a_kink(self) -> bool:
        """At a kink, any slope between those of the two sides will do. At a jump, the slope depends on the step."""
        margin = self.allowed + 3 * abs(self.measured - (self._secant(-2) + self._secant(2)) / 2)
        if min(self.left, self.right) - margin <= self.claimed <= max(self.left, self.right) + margin:
            return True
        # Two kinks can cancel among equal values, as in a sort: both sides agree, and still neither is the gradient.
        value = self.point.arrays[self.position].flat[self.elements[0]]
        return bool(np.isfinite(self.claimed)) and sum(np.sum(x == value) for x in self.point.arrays) > 1

    def complaint(self, name: str) -> str:
        """For one element. If it can, this names an entry of the Jacobian, which a reader can work out by hand."""
        element = name + _index(self.elements[0], self.direction.shape)
        for output, claimed, measured in islice(self._jacobian_entries(), MOST_ENTRIES):
            if not abs(claimed - measured) <= self.allowed:
                return f"d {output} / d {element} is {claimed:.7g}, but differences give {measured:.7g}"
        values = f"is {self.claimed:.7g}, but differences give {self.measured:.7g}"
        return f"the gradient of {element}, for an incoming gradient other than 1, {values}"

    def _jacobian_entries(self) -> Iterator[tuple[str, float, float]]:
        """An output element's name, and its claimed and measured derivative; the steepest first."""
        point, scalar = self.point, self.point.scalar
        ends = (point.moved(self.position, sign * self.step * self.direction) for sign in (1, -1))
        slopes = [(a.array - b.array) / (2 * self.step) for a, b in zip(*(scalar.outputs(end) for end in ends))]
        places = [(n, flat) for n, slope in enumerate(slopes) for flat in range(slope.size)]
        for n, flat in sorted(places, key=lambda place: -abs(slopes[place[0]].flat[place[1]])):
            sens = [np.zeros(slope.shape) for slope in slopes]
            sens[n].flat[flat] = 1
            gradient = scalar.gradients(*map(wrap, [*point.arrays, *sens]))[self.position].array
            output = scalar.output_name(n) + _index(flat, slopes[n].shape)
            yield output, float(gradient.flat[self.elements[0]]), float(slopes[n].flat[flat])


def _index(flat: int, shape: tuple[int, ...]) -> str:
    return str([int(n) for n in np.unravel_index(flat, shape)] or "")


def _fault(start: Point, position: int, name: str) -> str | None:
    x, gradient = start.arrays[position], start.gradients[position]
    if gradient.shape != x.shape:
        return f"the gradient of {name} has shape {gradient.shape}, not {x.shape}"
    if not x.size:
        return None
    whole = Slope(start, position, np.arange(x.size))
    for nudges in range(MOST_NUDGES + 1):
        suspects = list(islice(whole.suspects(), MOST_KINKS))
        for slope in suspects:
            if not slope.may_be_a_kink():
                where = " (just beside the given point, which may be a kink)" * bool(nudges)
                hint = "" if slope.point.gradients[position].any() else ". Is a step done in NumPy, off the tape?"
                return slope.complaint(name) + where + hint
        # A small error that the step explains is only a steep curve.
        kinks = [slope for slope in suspects if abs(slope.claimed - slope.measured) > 1000 * slope.allowed]
        if not kinks and (nudges or whole.is_smooth()):
            return None
        nudged = _nudged(start, position)
        if nudged is None:
            return None
        whole = nudged
    return f"{kinks[0].complaint(name)}, and the function is nowhere smooth nearby: does it round to float32?"


def _nudged(point: Point, position: int) -> Slope | None:
    """The slope at a random point nearby, unless the function refuses that point."""
    x = point.arrays[position]
    offset = NUDGE * np.maximum(1, 1e-3 * np.abs(x)) * point.scalar.generator.uniform(0.1, 1, x.shape)
    with contextlib.suppress(ValueError):
        return Slope(Point(point.scalar, point.moved(position, offset)), position, np.arange(x.size))
    return None
