"""A transcript, made ready to run: a list of kernels, each with the places of its arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ...core.primitive import Primitive
from ...core.tensor import Tensor, map_tensors, tensors_in, wrap
from ...core.tensor.half import as_result
from ...core.weights.parameter import Parameter
from .transcript import Line, Slot, Transcript

Values = list[Any]


class Step(NamedTuple):
    function: Callable[..., Any]
    arguments: Callable[[Values], Sequence[Any]]
    target: int | slice  # where its result goes, or its results
    dtype: np.dtype | None  # that the result must be given, if it may come in another
    spent: list[int]  # places that nothing later reads


class Program:
    """The values of a run stand in one list: first the slots, then the constants."""

    def __init__(self, transcript: Transcript) -> None:
        self._start: Values = [None] * transcript.count
        self._result = transcript.result
        self._steps: list[Step] = []
        weights = [x for line in transcript.lines for x in line.inputs if isinstance(x, Parameter)]
        self._layouts = {weight: weight.node for weight in weights}
        needed = {*_numbers(self._result)}
        for line in reversed(transcript.lines):
            has_effect = line.primitive and (line.primitive.writes or line.primitive.random)
            written, read = {*_numbers(line.outputs)}, {*_numbers(line.inputs)}
            if has_effect or written & needed:
                self._steps.append(self._step(line, [*(read | written) - needed]))
                needed |= read
        self._steps.reverse()

    def is_current(self) -> bool:
        """A weight keeps its node unless it gets another shape or dtype."""
        return all(weight.node is node for weight, node in self._layouts.items())

    def run(self, inputs: list[Tensor]) -> Any:
        values = self._start.copy()
        values[: len(inputs)] = map(Tensor.frozen, inputs)
        for function, arguments, target, dtype, spent in self._steps:
            result = function(*arguments(values))
            if dtype is not None and (type(result) is not np.ndarray or result.dtype is not dtype):
                result = as_result(np.asarray(result), dtype)
            values[target] = result
            for place in spent:
                values[place] = None
        return _filled(self._result, values)

    def _step(self, line: Line, spent: list[int]) -> Step:
        primitive, inputs, outputs = line.primitive, line.inputs, tensors_in(line.outputs)
        first = min(_numbers(outputs), default=0)
        if primitive is None:
            return Step(inputs[0].frozen, _nothing, first, None, spent)
        arguments = _arguments(primitive, inputs)
        if arguments is None or not isinstance(line.outputs[0], Slot):
            call = partial(_on_tensors, primitive, inputs, spent)
            return Step(call, _all, slice(first, first + len(outputs)), None, spent)
        places = [x.number if isinstance(x, Slot) else self._constant(x) for x in arguments]
        gather = itemgetter(*places) if len(places) > 1 else itemgetter(slice(places[0], places[0] + 1))
        return Step(primitive.kernel, gather, first, outputs[0].array.dtype, spent)

    def _constant(self, value: Any) -> int:
        self._start.append(value)
        return len(self._start) - 1


def _arguments(primitive: Primitive, inputs: tuple[Any, ...]) -> list[Any] | None:
    """What the kernel takes, with the constants converted already. None if a call has more to do than that."""
    if primitive.writes or primitive.overwrites or not inputs or not hasattr(primitive, "kernel"):
        return None
    if any(_numbers(x) for x in inputs if not isinstance(x, Slot)):
        return None
    arguments = [x.array if type(x) is Tensor else x for x in inputs]
    for position, convert in primitive.signature().plan(inputs).conversions:
        if isinstance(arguments[position], Slot):
            return None
        arguments[position] = convert(arguments[position])
    return arguments


def _on_tensors(primitive: Primitive, inputs: tuple[Any, ...], spent: list[int], values: Values) -> list[np.ndarray]:
    tensors = _filled(inputs, values)
    for place in spent:
        values[place] = None
    if primitive.overwrites:
        tensors[primitive.signature().positions[primitive.overwrites]].writable()
    return [y.array for y in tensors_in(primitive._apply(tensors))]


def _filled(spelled: Any, values: Values) -> Any:
    def tensor(x: Tensor) -> Tensor:
        return x if isinstance(x, Parameter) else wrap(values[x.number] if isinstance(x, Slot) else x.array)

    return map_tensors(tensor, spelled)


def _numbers(spelled: Any) -> list[int]:
    return [x.number for x in tensors_in(spelled) if isinstance(x, Slot)]


def _nothing(_: Values) -> tuple[()]:
    return ()


def _all(values: Values) -> tuple[Values]:
    return (values,)
