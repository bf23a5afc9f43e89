"""Gradients against finite differences, in float64."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..core.autodiff import dense, gradients_of, linked
from ..core.tape import recording
from ..core.tensor import Tensor, tensors_in, wrap

__all__: list[str] = []

STEP, TOLERANCE = 1e-6, 1e-5
MOST_ELEMENTS = 12  # of each input; a larger one has that many checked, chosen at random

Function = Callable[..., Any]


def check_derivatives(function: Function, arrays: Sequence[np.ndarray], names: Sequence[str], order: int) -> None:
    """Check the derivatives of `function(*tensors)` up to `order`. Its float outputs are summed with random weights."""
    generator = np.random.default_rng(order)
    weights = [generator.uniform(0.5, 1.5, y.shape) for y in _outputs(function, [wrap(x) for x in arrays])]

    def gradients(*tensors: Tensor) -> list[Tensor]:
        inputs, sens = linked(tensors[: len(arrays)]), tensors[len(arrays) :]
        with recording() as steps:
            outputs = _outputs(function, inputs)
        return [dense(g, x.node) for g, x in zip(gradients_of(inputs, steps, outputs, sens), inputs)]

    def total(point: Sequence[np.ndarray]) -> float:
        return sum(float(np.sum(y.array * w)) for y, w in zip(_outputs(function, [wrap(x) for x in point]), weights))

    def first_mismatch(point: Sequence[np.ndarray]) -> str | None:
        for position, gradient in enumerate(gradients(*map(wrap, [*point, *weights]))):
            x, name = point[position], names[position]
            assert gradient.shape == x.shape, f"the gradient of {name} has shape {gradient.shape}, not {x.shape}"
            for flat in generator.permutation(x.size)[:MOST_ELEMENTS]:
                index = tuple(map(int, np.unravel_index(flat, x.shape)))
                values = [total(_moved(point, position, index, steps * STEP)) for steps in (-1, 0, 1)]
                claimed, measured = float(gradient.array[index]), (values[2] - values[0]) / (2 * STEP)
                allowed = TOLERANCE * (1 + abs(measured)) + 1e-9 * abs(values[1])
                if abs(claimed - measured) <= allowed or not np.isfinite(measured):
                    continue
                # At a kink the two sides' slopes differ, and at a jump the slope depends on the step.
                wide = [total(_moved(point, position, index, steps * STEP)) for steps in (-2, 2)]
                kink = abs(values[2] - 2 * values[1] + values[0]) / STEP
                jump = 3 * abs(measured - (wide[1] - wide[0]) / (4 * STEP))
                if not abs(claimed - measured) <= allowed + kink + jump:
                    return f"the gradient of {name}{list(index)} is {claimed:.8g}, but differences give {measured:.8g}"
        return None

    mismatch = first_mismatch(arrays)
    # Among three equal values, as in a sort, the slopes on both sides can agree and still not be the gradient.
    if mismatch and any(np.unique(x).size < x.size - 1 for x in arrays) and "nan" not in mismatch:
        mismatch = first_mismatch([np.asarray(x + generator.uniform(0, 1e-3, x.shape)) for x in arrays]) and mismatch
    assert not mismatch, mismatch
    if order > 1:
        sens_names = [f"the gradient of output {position}" for position in range(len(weights))]
        try:
            check_derivatives(gradients, [*arrays, *weights], [*names, *sens_names], order - 1)
        except AssertionError as error:
            raise AssertionError(f"one order higher, {error}") from None


def _outputs(function: Function, tensors: Sequence[Tensor]) -> list[Tensor]:
    return [y for y in tensors_in(function(*tensors)) if y.array.dtype.kind == "f"]


def _moved(point: Sequence[np.ndarray], position: int, index: tuple[int, ...], step: float) -> list[np.ndarray]:
    moved = point[position].copy()
    moved[index] += step
    return [*point[:position], moved, *point[position + 1 :]]
