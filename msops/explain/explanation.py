"""`msops.explain`: one forward and one backward pass, as a table or a picture."""

from __future__ import annotations

import functools
import html
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..core.checks import describe
from ..core.state import changed
from ..formats import atomic
from ..graph.trials import effects_undone
from ..ops.composite.gradients import in_current_mode
from . import page, svg
from .recorder import Recorder, Value, as_arguments
from .scene import Scene
from .text import shortened, table

__all__ = ["explain"]


def explain(function: Callable[..., Any], /, *inputs: Any, sens: Any = None) -> Explanation:
    """Run a function or a cell forward and backward, from the output's gradient `sens` (all ones by default).

    Weights, moving statistics and random streams are left as they were.
    """
    if not callable(function):
        raise TypeError(f"explain needs a Cell or a function, but got {describe(function)}")
    recorder = Recorder()
    with effects_undone(function), changed(tape=None):
        in_current_mode(function, functools.partial(recorder.run, function, sens), as_arguments(inputs), {})
    return Explanation(getattr(function, "__name__", type(function).__name__), recorder)


class Explanation:
    """It prints as a table, shows as a page in a notebook, and can be saved."""

    def __init__(self, title: str, recorder: Recorder) -> None:
        self._title, self._recorder = title, recorder

    def save(self, path: str | os.PathLike[str], depth: int | None = None) -> None:
        """Write a page (.html) or a picture (.svg), with `depth` levels of cells open; by default, as many as fit."""
        render = {".html": page.render, ".htm": page.render, ".svg": svg.render}.get(Path(path).suffix.lower())
        if render is None:
            raise ValueError(f"an explanation is saved as .html or .svg, but the path is {os.fspath(path)!r}")
        atomic.write_text(path, render(Scene(self._title, self._recorder, depth)))

    def _repr_html_(self) -> str:
        source = html.escape(page.render(Scene(self._title, self._recorder)))
        return f'<div><iframe srcdoc="{source}" sandbox="allow-scripts" width="100%" height="640"></iframe></div>'

    def _repr_svg_(self) -> str:
        return svg.render(Scene(self._title, self._recorder))

    def __repr__(self) -> str:
        values = self._recorder.values.values()
        rows = [_row(value, value.kind, "", "") for value in values if value.kind != "result"]
        for operation in self._recorder.operations:
            call, place = shortened(str(operation), 60), operation.place
            rows += [_row(value, call, ".".join(place.names[1:]), place.brief) for value in operation.outputs]
        return table(["name", "made by", "type", "value", "gradient", "cell", "line"], rows)


def _row(value: Value, origin: str, cell: str, line: str) -> list[str]:
    gradient = value.gradient.values if value.gradient else ""
    return [value.name, origin, value.glimpse.type, value.glimpse.values, gradient, cell, line]
