"""A scene as one page, in which cells open and close and one steps through the backward pass.

The user's names travel as JSON, and `assets/page.js` only ever shows them as text.
"""

from __future__ import annotations

import html
import inspect
import json
import os
import textwrap
from collections.abc import Callable
from importlib import resources
from string import Template
from typing import Any

from .layout import Box
from .places import PACKAGE
from .recorder import Operation, Share, Value
from .scene import Scene


def asset(name: str) -> str:
    return (resources.files(__package__) / "assets" / name).read_text(encoding="utf-8")


def render(scene: Scene) -> str:
    writer, recorder = Writer(), scene.recorder
    data = {
        "root": writer.box(scene.root),
        "operations": {writer.number(box): _operation(operation) for operation, box in scene.boxes.items()},
        "seeds": [{"name": value.name, "total": seed.values} for value, seed in recorder.seeds.items()],
        "steps": [writer.step(scene.boxes[done], done, shares) for done, shares in recorder.backward.items()],
        "rules": list(writer.rules.values()),
    }
    return Template(asset("page.html")).substitute(
        title=html.escape(scene.title),
        style=asset("page.css"),
        script=asset("page.js"),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),  # so that no name can end the script
    )


class Writer:
    """Numbers the boxes, and lists each rule's source once."""

    def __init__(self) -> None:
        self.numbers: dict[Box, int] = {}
        self.rules: dict[Any, dict[str, str]] = {}

    def number(self, box: Box) -> int:
        return self.numbers.setdefault(box, len(self.numbers))

    def box(self, box: Box) -> dict[str, Any]:
        return {
            "id": self.number(box),
            "kind": box.kind,
            "title": box.title,
            "lines": box.lines,
            "open": box.is_open,
            "rows": [[self.box(child) for child in row] for row in box.rows],
            "edges": [
                [self.number(source), self.number(target), value, list(map(self.number, readers)), entry]
                for source, target, value, readers, entry in box.edges
            ],
        }

    def step(self, box: Box, operation: Operation, shares: dict[Value, Share]) -> dict[str, Any]:
        reached = {value.node for value in shares}
        functions = [function for function, targets in operation.rules if targets & reached]
        for function in functions:
            if function not in self.rules:
                self.rules[function] = _source(function)
        return {
            "box": self.number(box),
            "rules": list(map(list(self.rules).index, functions)),
            "arrived": [
                [f"d{name}", value.name, value.gradient.values]
                for name, value in zip(operation.output_names, operation.outputs)
                if value.gradient
            ],
            "shares": [
                {"name": value.name, "given": given.values, "total": total.values, "isFirst": is_first}
                for value, (given, total, is_first) in shares.items()
            ],
        }


def _operation(operation: Operation) -> dict[str, Any]:
    place = operation.place
    named = [*operation.arguments, *zip(operation.output_names, operation.outputs)]
    return {
        "attributes": operation.attributes,
        "where": " in ".join(filter(None, [place.brief, place.cell])),
        "source": place.source,
        "values": [
            [name, x.name, f"{x.glimpse.type}\n{x.glimpse.values}"] if isinstance(x, Value) else [name, "", x]
            for name, x in named
        ],
    }


def _source(function: Callable[..., Any]) -> dict[str, str]:
    try:
        lines, number = inspect.getsourcelines(function)
    except (OSError, TypeError):  # typed at a prompt, or not a function
        return {"where": "", "text": f"# The source of {getattr(function, '__name__', 'this rule')} is not available."}
    file = inspect.getfile(inspect.unwrap(function))
    name = "msops/" + file.removeprefix(PACKAGE) if file.startswith(PACKAGE) else os.path.basename(file)
    return {"where": f"{name.replace(os.sep, '/')}:{number}", "text": textwrap.dedent("".join(lines)).rstrip()}
