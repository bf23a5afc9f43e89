"""A scene as one page, in which cells open and close and one steps through both passes.

The user's names travel as JSON, and the scripts in `assets` only ever show them as text.
"""

from __future__ import annotations

import html
import inspect
import json
import math
import os
import textwrap
from collections.abc import Callable
from importlib import resources
from string import Template
from typing import Any

from .layout import Box
from .places import PACKAGE
from .records import Operation, Pull, Stretch, Value
from .scene import Scene
from .sketches import PALETTE, Sketch


def asset(name: str) -> str:
    return (resources.files(__package__) / "assets" / name).read_text(encoding="utf-8")


def render(scene: Scene) -> str:
    writer, recorder = Writer(scene), scene.recorder
    data = {
        "root": writer.box(scene.root),
        "values": [[value.name, writer.sketch(value.sketch)] for value in recorder.shown],
        "calls": [writer.call(operation) for operation in recorder.operations],
        "seeds": [{"name": value.name, "total": writer.sketch(seed)} for value, seed in recorder.seeds.items()],
        "steps": [writer.step(operation, pull) for operation, pull in recorder.backward.items()],
        "sources": [_source(function) for function in writer.functions],
        "sketches": [_sketch(sketch) for sketch in writer.sketches],
        "palette": PALETTE,
    }
    return Template(asset("page.html")).substitute(
        title=html.escape(scene.title),
        style=asset("page.css"),
        script="\n".join(map(asset, ["figures.js", "picture.js", "panel.js", "page.js"])),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),  # so that no name can end the script
    )


class Writer:
    """Numbers the boxes, the sketches and the functions, so that each is written once."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.boxes: dict[Box, int] = {}
        self.sketches: dict[Sketch, int] = {}
        self.functions: dict[Callable[..., Any], int] = {}

    def number(self, box: Box) -> int:
        return self.boxes.setdefault(box, len(self.boxes))

    def sketch(self, sketch: Sketch) -> int:
        return self.sketches.setdefault(sketch, len(self.sketches))

    def source(self, function: Callable[..., Any]) -> int:
        return self.functions.setdefault(function, len(self.functions))

    def box(self, box: Box) -> dict[str, Any]:
        return {
            "id": self.number(box),
            "kind": box.kind,
            "title": box.title,
            "lines": box.lines,
            "figure": box.figure and [box.figure.name, bool(box.figure.gradient)],
            "open": box.is_open,
            "isBackward": box.is_backward,
            "rows": [[self.box(child) for child in row] for row in box.rows],
            "edges": [
                [self.number(source), self.number(target), values, list(map(self.number, readers)), entry]
                for source, target, values, readers, entry in box.edges
            ],
        }

    def call(self, operation: Operation) -> dict[str, Any]:
        place, origin = operation.place, operation.origin
        return {
            "box": self.number(self.scene.boxes[operation]),
            "origin": origin and self.number(self.scene.boxes[origin]),
            "where": " in ".join(filter(None, [place.brief, place.cell])),
            "line": place.source,
            "attributes": operation.attributes,
            "summary": operation.summary,
            "formula": operation.formula and operation.formula._asdict(),
            "kernel": operation.kernel and self.source(operation.kernel),
            "inputs": [[role, x.name] for role, x in operation.arguments if isinstance(x, Value)],
            "settings": [f"{role} = {x}" for role, x in operation.arguments if isinstance(x, str)],
            "outputs": [[role, value.name] for role, value in zip(operation.output_names, operation.outputs)],
        }

    def step(self, operation: Operation, pull: Pull) -> dict[str, Any]:
        return {
            "box": self.number(self.scene.boxes[operation]),
            "rules": [self.source(rule) for rule, targets in operation.rules if not targets.isdisjoint(pull.shares)],
            "helpers": [] if operation.formula else list(pull.helpers.items()),
            "arrived": [
                [f"d{role}", value.name, self.sketch(value.gradient)]
                for role, value in zip(operation.output_names, operation.outputs)
                if value.gradient
            ],
            "shares": [
                {
                    "name": value.name,
                    "given": self.sketch(given),
                    "total": self.sketch(total),
                    "isFirst": is_first,
                    "stretch": stretch and [self.sketch(stretch.gradient), _why_summed(value, stretch)],
                }
                for value, (given, total, is_first, stretch) in pull.shares.items()
            ],
        }


def _why_summed(value: Value, stretch: Stretch) -> str:
    small, large = list(value.sketch.shape), list(stretch.gradient.shape)
    uses = math.prod(large[axis] for axis in stretch.axes)
    axes = ("axes " if len(stretch.axes) > 1 else "axis ") + ", ".join(map(str, stretch.axes))
    return (
        f"{value.name} was broadcast from {small} to {large}, so each of its elements was used {uses} times. "
        f"The gradients of those uses are summed over {axes}."
    )


def _sketch(sketch: Sketch) -> dict[str, Any]:
    return {name: getattr(sketch, name) for name in ("type", "values", "form", "numbers", "sheets", "note", "largest")}


def _source(function: Callable[..., Any]) -> dict[str, str]:
    """Where a quick version has taken a formula's place, this is the formula, which it wraps."""
    try:
        lines, number = inspect.getsourcelines(function)
    except (OSError, TypeError):  # typed at a prompt, or not a function
        return {"where": "", "text": f"# The source of {getattr(function, '__name__', 'this rule')} is not available."}
    file = inspect.getfile(inspect.unwrap(function))
    name = "msops/" + file.removeprefix(PACKAGE) if file.startswith(PACKAGE) else os.path.basename(file)
    return {"where": f"{name.replace(os.sep, '/')}:{number}", "text": textwrap.dedent("".join(lines)).rstrip()}
