"""A transcript, made ready to run: the calls that lead somewhere, each with the places of its arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from operator import itemgetter
from typing import Any

import numpy as np

from ...core.tensor import Tensor
from ...core.tensor.half import as_result
from ...core.tuning.attaching import threaded_by_blas
from ...core.tuning.blas import one_blas_thread
from ...core.weights.parameter import Parameter
from .calls import Call, Calls, Values, filled, numbers_in
from .merging import merged
from .transcript import Transcript

_ARRAY = np.ndarray


class Program:
    def __init__(self, transcript: Transcript) -> None:
        lines, self._result = merged(transcript)
        calls = Calls(lines, transcript.count)
        self._start = calls.start
        weights = [x for line in transcript.lines for x in line.inputs if isinstance(x, Parameter)]
        self._layouts = {weight: weight.node for weight in weights}
        self._blas = one_blas_thread if _holds_blas(transcript) else nullcontext()
        constants = {place for place, value in enumerate(self._start) if value is not None}
        self._steps = [
            (call.function, _gatherer(call), call.target, call.dtype, call.spent)
            for call in _needed(calls.calls, {*numbers_in(self._result), *constants})
        ]

    def is_current(self) -> bool:
        """A weight keeps its node unless it gets another shape or dtype."""
        return all(weight.node is node for weight, node in self._layouts.items())

    def run(self, inputs: list[Tensor]) -> Any:
        values = self._start.copy()
        values[: len(inputs)] = map(Tensor.frozen, inputs)
        with self._blas:
            for function, arguments, target, dtype, spent in self._steps:
                result = function(*arguments(values))
                if dtype is not None and (type(result) is not _ARRAY or result.dtype is not dtype):
                    result = as_result(np.asarray(result), dtype)
                values[target] = result
                del result  # a weight that something else holds would be copied by its next update
                for place in spent:
                    values[place] = None
        return filled(self._result, values)


def _holds_blas(transcript: Transcript) -> bool:
    """Holding BLAS to one thread takes as long as a small product, so a run with products does it once for all."""
    primitives = [line.primitive for line in transcript.lines if line.primitive]
    has_products = any(primitive.name.endswith(("MatMul", "Conv2D")) for primitive in primitives)
    return has_products and threaded_by_blas.isdisjoint(type(primitive).__module__ for primitive in primitives)


def _needed(calls: list[Call], needed: set[int]) -> list[Call]:
    """Those that have an effect, or lead to a needed place. Each is told which places it is the last to use."""
    kept = []
    for call in reversed(calls):
        target = call.target
        written = {target} if isinstance(target, int) else {*range(target.start, target.stop)}
        if call.has_effect or written & needed:
            call.spent += written.union(call.sources) - needed
            needed.update(call.sources)
            kept.append(call)
    return kept[::-1]


def _gatherer(call: Call) -> Callable[[Values], Sequence[Any]]:
    if call.takes_all:
        return lambda values: (values,)
    if len(call.sources) > 1:
        return itemgetter(*call.sources)
    first = min(call.sources, default=0)
    return itemgetter(slice(first, first + len(call.sources)))
