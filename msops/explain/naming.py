"""What values are called: by the user's own variables, where one held them."""

from __future__ import annotations

import inspect
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from types import FrameType
from typing import Any

from ..core.tensor import Tensor
from ..ops.composite.gradients import GradientFunction
from .records import Value

_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_RAISED = {lowered: digit for digit, lowered in _LOWERED.items()}


def title_of(function: Any) -> str:
    if isinstance(function, GradientFunction):
        return f"grad({title_of(function.fn)})"
    return getattr(function, "__name__", type(function).__name__)


def parameter_names(function: Any) -> Iterator[str]:
    while isinstance(function, GradientFunction):
        function = function.fn
    try:
        parameters = list(inspect.signature(getattr(function, "construct", function)).parameters.values())
    except ValueError:  # a built-in function
        parameters = []
    names = [parameter.name for parameter in parameters if parameter.kind < parameter.VAR_POSITIONAL]
    return itertools.chain(names, map("input{}".format, itertools.count(len(names))))


def variables(frames: Iterable[FrameType]) -> Iterator[tuple[str, Tensor]]:
    """The tensors that these calls hold or read by name. A frame still has its variables after it has returned."""
    for frame in frames:
        read = [(name, frame.f_globals.get(name)) for name in frame.f_code.co_names]
        for name, x in [*frame.f_locals.items(), *read]:
            if isinstance(x, Tensor) and name[0].isalpha():
                yield name, x


def settle(values: list[Value]) -> None:
    """Give each value a name of its own. A variable that held several results, as in a loop, makes h₁, h₂ and on."""
    chosen = Counter(value.name for value in values)
    free = {
        letter: (name for name in map(f"{letter}{{}}".format, itertools.count(1)) if name not in chosen)
        for letter in "vc"
    }
    uses: Counter[str] = Counter()
    taken: set[str] = set()
    for value in sorted(values, key=lambda value: value.kind not in ("input", "parameter")):
        stem = value.name or (value.gradient_of and value.gradient_of.name and f"d{value.gradient_of.name}")
        value.name = stem = stem or next(free["c" if value.kind == "constant" else "v"])
        while value.name in taken or (value.name == stem and value.kind == "result" and chosen[stem] > 1):
            uses[stem] += 1
            value.name = stem + str(uses[stem]).translate(_LOWERED)
        taken.add(value.name)


def for_a_console(text: str) -> str:
    """h#12 for h₁₂, which not every console can print."""
    return re.sub("[₀-₉]+", lambda digits: "#" + digits[0].translate(_RAISED), text)
