"""A progress bar. It is drawn only on a terminal, and leaves nothing behind."""

from __future__ import annotations

import datetime
import numbers
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from .callbacks.base import CallbackList, mean_loss

_WIDTH, _SECONDS_BETWEEN_UPDATES = 20, 0.1


class ProgressBar:
    _open: list[ProgressBar] = []  # a callback may start a run of its own, which gets no second bar

    def __init__(self, title: str, steps: int, shows_loss: bool) -> None:
        self.title, self.steps, self.shows_loss = title, max(steps, 1), shows_loss
        self.is_visible = not self._open and _is_terminal(sys.stdout) and _is_terminal(sys.stderr)
        self._done, self._line = 0, ""
        self._started, self._next_update = time.monotonic(), 0.0

    def __enter__(self) -> ProgressBar:
        self._open.append(self)
        return self

    def __exit__(self, *error: Any) -> None:
        self._open.remove(self)
        self._erase()

    def advance(self, outputs: Any) -> None:
        self._done += 1
        if self.is_visible and time.monotonic() >= self._next_update:
            self._next_update = time.monotonic() + _SECONDS_BETWEEN_UPDATES
            self._erase()
            self._line = self._describe(outputs)[: shutil.get_terminal_size().columns - 1]
            self._draw(self._line)

    @contextmanager
    def hidden(self) -> Iterator[None]:
        self._erase()
        yield
        self._draw(self._line)

    def _describe(self, outputs: Any) -> str:
        share = min(self._done / self.steps, 1)
        left = datetime.timedelta(seconds=round((time.monotonic() - self._started) * (1 / share - 1)))
        loss = mean_loss(outputs) if self.shows_loss else None
        figure = f"  loss {loss:.4g}" if isinstance(loss, numbers.Real) else ""
        return f"{self.title} [{'#' * int(share * _WIDTH):-<{_WIDTH}}] {self._done}/{self.steps}{figure}  {left} left"

    def _erase(self) -> None:
        self._draw(" " * len(self._line))

    def _draw(self, text: str) -> None:
        if text:
            sys.stdout.flush()
            print(text, end="\r", file=sys.stderr, flush=True)


@contextmanager
def listening(callbacks: Any, progress: ProgressBar, are_open: bool = False) -> Iterator[CallbackList]:
    """Open the callbacks, unless they `are_open`, and the bar, which makes way for what they print."""
    listeners = CallbackList(callbacks)
    listeners.making_way = progress.hidden
    with nullcontext() if are_open else listeners, progress:
        yield listeners


def _is_terminal(stream: Any) -> bool:
    """Scripts replace the standard streams with loggers that have nothing but `write`."""
    return hasattr(stream, "isatty") and stream.isatty()


#: For a subclass of Model that starts one of our loops by itself.
NO_BAR = ProgressBar("", 0, shows_loss=False)
NO_BAR.is_visible = False
