"""A loop reads, casts and reshapes the same weights at every step. Once is enough, until something writes to them."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from ...core.tensor import Tensor, map_tensors, tensors_in
from ...core.tensor.half import HALF
from .transcript import Line, Slot, Transcript

#: They show the same elements in another shape.
VIEWS = {"Reshape", "Transpose", "ExpandDims", "Squeeze", "Flatten"}


def merged(transcript: Transcript) -> tuple[list[Line], Any]:
    """Its lines without those repeats, and its result."""
    firsts: dict[Hashable, Slot] = {}  # by recipe
    twins: dict[int, Slot] = {}  # by the number of the repeat
    of_weights: set[int] = set()
    lines = []

    def first(x: Tensor) -> Tensor:
        return twins.get(x.number, x) if isinstance(x, Slot) else x

    for line in transcript.lines:
        line = line._replace(inputs=map_tensors(first, line.inputs))
        for position in line.primitive.written_positions(line.inputs) if line.primitive else ():
            firsts.pop(id(line.inputs[position]), None)
        if (recipe := _recipe(line, of_weights)) in firsts:
            twins[line.outputs[0].number] = firsts[recipe]
            continue
        if recipe is not None:
            firsts[recipe] = line.outputs[0]
            of_weights.add(line.outputs[0].number)
        lines.append(line)
    return lines, map_tensors(first, transcript.result)


def _recipe(line: Line, of_weights: set[int]) -> Hashable:
    if line.primitive is None:
        return id(line.inputs[0])
    name = line.primitive.name
    if name not in VIEWS and not (name == "Cast" and line.outputs[0].array.dtype == HALF):
        return None
    x, *others = line.inputs
    if not isinstance(x, Slot) or x.number not in of_weights or tensors_in(others):
        return None
    return name, x.number, line.outputs[0].array.shape, repr(others)
