"""Stopping at the operator that makes the first NaN or infinity."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np

from ..core.checks import describe
from ..core.primitive import Primitive
from ..core.state import observing
from ..core.tensor import Tensor, tensors_in
from .places import Place, here
from .text import Glimpse
from .watching import Gradients, Watcher, array_of, named_inputs

__all__ = ["detect_nan"]


def detect_nan() -> AbstractContextManager[None]:
    """Within the block, an operator or a gradient rule that makes a NaN or an infinity raises FloatingPointError."""
    return observing(NanDetector())


class Suspect(NamedTuple):
    name: str
    place: Place
    inputs: list[tuple[str, Glimpse | str]]


class NanDetector(Watcher):
    """An infinity is a fault if all that went in was finite, and a NaN is one if no NaN went in.

    So a mask of -inf may be filled in, selected and added, but a softmax over nothing else is caught. A NaN from
    outside may be moved about and masked out, and is a fault once something is computed from it.
    """

    def note(self, primitive: Primitive, inputs: tuple[Any, ...]) -> Suspect:
        attributes = [(name, value) for name, value in primitive.attrs.items() if _is_non_finite_number(value)]
        seen: list[tuple[str, Glimpse | str]] = []
        for name, value in named_inputs(primitive, inputs) + attributes:
            if isinstance(value, Tensor):
                seen.append((f"{name} ({value.name})" if hasattr(value, "name") else name, Glimpse(value.array)))
            else:
                seen.append((name, Glimpse(np.array(value)) if _is_non_finite_number(value) else describe(value)))
        return Suspect(primitive.name, here(), seen)

    def forward(self, note: Suspect, primitive: Primitive, inputs: tuple[Any, ...], proceed: Callable[[], Any]) -> Any:
        output = proceed()
        written = [inputs[position] for position in primitive.written_positions(inputs)]
        if results := _non_finite(x.array for x in tensors_in(output) + written):
            computes = primitive.widens and bool(tensors_in(inputs))  # it does not just move or create values
            _judge(note, note.name, "backward" if note.place.is_backward else "forward", results, computes)
        return output

    def backward(self, note: Suspect, arrived: list[Any], proceed: Callable[[], Gradients]) -> Gradients:
        gradients = proceed()
        if results := _non_finite(array_of(gradient) for _, gradient in gradients):
            incoming = [("dout", Glimpse(array_of(gradient))) for gradient in arrived if gradient is not None]
            suspect = note._replace(inputs=[*note.inputs, *incoming])
            _judge(suspect, f"The gradient of {note.name}", "backward", results)
        return gradients


def _judge(suspect: Suspect, subject: str, direction: str, results: list[Glimpse], computes: bool = True) -> None:
    given = [value for _, value in suspect.inputs if isinstance(value, Glimpse)]
    gave_nan = any(result.nans for result in results)
    if any(value.nans for value in given):
        is_fault = gave_nan and computes
        headline = f"{subject} was given a NaN that no operator made; look at the data, the weights and the constants"
    else:
        is_fault = gave_nan or not any(value.infinities for value in given)
        headline = f"{subject} made {'a NaN' if gave_nan else 'an infinity'} in the {direction} pass"
    if is_fault:
        raise FloatingPointError(_report(headline, suspect, results))


def _is_non_finite_number(value: Any) -> bool:
    if isinstance(value, (tuple, list)):
        return all(isinstance(item, (int, float)) for item in value) and any(map(_is_non_finite_number, value))
    return isinstance(value, (float, complex, np.inexact)) and not np.isfinite(value)


def _non_finite(arrays: Iterable[np.ndarray]) -> list[Glimpse]:
    return [Glimpse(array) for array in arrays if array.dtype.kind in "fc" and not np.isfinite(array).all()]


def _report(headline: str, suspect: Suspect, results: list[Glimpse]) -> str:
    place = suspect.place
    lines = [f'File "{place.file}", line {place.line}', f"  {place.source}", place.cell and f"in {place.cell}"]
    lines += [f"{name}: {value}" for name, value in suspect.inputs]
    lines += [f"result: {result}" for result in results]
    return "\n  ".join([headline, *filter(str.strip, lines)])
