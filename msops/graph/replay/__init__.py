"""A graph that is called again and again skips its Python, and only repeats the operators.

A compiled graph remembers everything but its inputs and its weights. So unless Python looks at a value, or has an
effect of its own, each call makes the same calls of the same primitives. `transcript` writes them down, and once two
transcripts agree, `program` runs them. An observer, a debugger or an open tape gets the Python again.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable
from typing import Any

from ...core.state import changed, observing, quietly, state
from ...core.tensor import Tensor, map_tensors, tensors_in, wrap
from ..trials import effects_undone
from .program import Program
from .transcript import Transcript

#: Runs a graph's Python on its positional and named arguments.
Run = Callable[[tuple[Any, ...], dict[str, Any]], Any]


def is_watched() -> bool:
    return bool(state.observers or state.on_read or state.compiling or sys.gettrace()) or state.tape is not None


class Replay:
    """Of one compiled graph."""

    def __init__(self, variant: Hashable) -> None:
        self.variant = variant
        self._is_possible = True
        self._draft: Transcript | None = None
        self._program: Program | None = None

    def __call__(self, run: Run, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        program = self._program
        if program is not None and program.is_current():
            try:
                return quietly(program.run, tensors_in((args, kwargs)))
            except Exception as error:  # noqa: BLE001  (it is raised again below)
                failure = error
            with effects_undone(None), changed(compiling=True):
                run(args, kwargs)  # which raises it with the user's own traceback
            raise failure
        return self._written_down(run, args, kwargs) if self._is_possible else run(args, kwargs)

    def _written_down(self, run: Run, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if any(type(x) is not Tensor or x.stored for x in tensors_in((args, kwargs))):
            return run(args, kwargs)
        # An input may happen to be another one, or one of the graph's constants. That must not be written down.
        given, (args, kwargs) = tensors_in((args, kwargs)), _anew((args, kwargs))
        stand_ins = [(x, x.array) for x in tensors_in((args, kwargs))]
        transcript = Transcript([x for x, _ in stand_ins])
        with observing(transcript), changed(transcript=transcript, on_read=transcript.note_read):
            result = run(args, kwargs)
        for original, (x, before) in zip(given, stand_ins):
            if x.array is not before:  # the graph wrote to its input
                original.rebind(x.frozen())
                transcript.give_up()
        transcript.finish(result)
        earlier, self._draft, self._program = self._draft, None, None
        if not transcript.is_whole or (earlier and not transcript.agrees_with(earlier)):
            self._is_possible = False
        elif earlier:
            self._program = Program(transcript)
        else:
            self._draft = transcript
        return result


def _anew(value: Any) -> Any:
    return map_tensors(lambda x: wrap(x.frozen()), value)
