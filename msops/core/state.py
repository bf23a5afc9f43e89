"""What the running thread is in the middle of: recording, mixed precision, a graph, being watched."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from .primitive import Primitive
    from .tape import Step
    from .tensor.dtype import DType

#: Stands around every primitive call, as `observer(primitive, inputs, proceed)`, and returns what `proceed()` gives.
#: A primitive without a kernel, such as Depend or Print, may take any values, and hand on its own inputs.
Observer = Callable[["Primitive", tuple[Any, ...], Callable[[], Any]], Any]


class State(threading.local):
    """One for each thread, so that a data pipeline's workers never write on the training thread's tape."""

    def __init__(self) -> None:
        self.tape: list[Step] | None = None
        self.precision: DType | None = None  # the running cell's `to_float`
        self.graph: Any = None  # the outermost graph-mode call, if there is one
        self.remembers = True  # a graph keeps what it was compiled with; a tool that looks into a network stops that
        self.compiling = False  # a trial run, whose effects must not show
        self.on_read: Callable[[Any], None] | None = None  # told when Python takes values out of a tensor
        self.on_compare: Callable[[Any], None] | None = None  # told of each value that a graph's own code compares
        self.transcript: Any = None  # told of whatever a run of a graph does besides calling primitives
        self.last_recorded: int | None = None  # the id of a cell: see `graph/reuse.py`
        self.observers: tuple[Observer, ...] = ()
        self.saturated = False  # a float16 result was held at its limit: see `half.as_result`
        self.running = False  # inside a cell, a gradient or a primitive: see `quietly`


state = State()


class changed:
    """Set fields of the state for the length of a `with` block."""

    def __init__(self, **fields: Any) -> None:
        self.fields = fields

    def __enter__(self) -> None:
        current = vars(state)
        self.before = {name: current[name] for name in self.fields}
        current.update(self.fields)

    def __exit__(self, *error: object) -> None:
        vars(state).update(self.before)


def note_effect() -> None:
    """Python is about to change something that lasts, or to read it. So the running graph cannot be replayed."""
    if state.transcript:
        state.transcript.give_up()


def attach(observer: Observer) -> None:
    state.observers += (observer,)


def detach(observer: Observer) -> None:
    state.observers = tuple(other for other in state.observers if other is not observer)


@contextmanager
def observing(observer: Observer) -> Iterator[None]:
    attach(observer)
    try:
        yield
    finally:
        detach(observer)


def quietly(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call with NumPy's floating-point warnings off, as MindSpore had none.

    Switching them costs more than a small operator does, so the outermost call does it for all within it.
    """
    with np.errstate(all="ignore"), changed(running=True):
        return function(*args, **kwargs)
