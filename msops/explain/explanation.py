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
from .naming import for_a_console, title_of
from .recorder import Recorder, as_arguments
from .records import Value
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
    return Explanation(title_of(function), recorder)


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
        rows = [_row(value, value.kind, "", "", "") for value in self._recorder.shown if value.kind != "result"]
        for operation in self._recorder.operations:
            call, place = shortened(str(operation), 60), operation.place
            origin = ", ".join(value.name for value in operation.origin.outputs) if operation.origin else ""
            role = f"backward of {origin}".removesuffix(" of ") if place.is_backward else ""
            rows += [_row(value, call, ".".join(place.names[1:]), place.brief, role) for value in operation.outputs]
        return table(["name", "made by", "type", "value", "gradient", "cell", "line", "pass"], rows)


def _row(value: Value, maker: str, *where: str) -> list[str]:
    gradient = value.gradient.values if value.gradient else ""
    return [*map(for_a_console, [value.name, maker, value.sketch.type, value.sketch.values, gradient, *where])]
