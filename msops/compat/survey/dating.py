"""The rows of the table of differences that a project meets, for the release that it follows."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import Any

from ...core.settings import differences, target
from .choice import Verdict
from .clues import LATER, NEWEST, Clue
from .uses import Use


def describe(verdict: Verdict, uses: Iterable[Use]) -> dict[str, Any]:
    """A verdict, with what it changes and what an earlier release that also fits would change."""
    marks: dict[str, Use] = {}
    for use in uses:
        for mark in _marks(use):
            marks.setdefault(mark, use)
    lines = [line for line in verdict.fitting if line != LATER]
    certain = list(_conflicts(marks, [verdict.release or NEWEST])) if lines else []
    return {
        "first": lines[0] if lines else None,
        "last": verdict.line,
        "pass": verdict.release,
        "verdict": str(verdict),
        "clues": [_entry(clue) for clue in verdict.reasons if clue.fits != {LATER}],
        "later_clues": [_entry(clue) for clue in verdict.reasons if clue.fits == {LATER}],
        "conflicts": certain,
        "possible_conflicts": [conflict for conflict in _conflicts(marks, lines) if conflict not in certain],
    }


def _entry(clue: Clue) -> dict[str, Any]:
    fitting = Verdict((clue,)).fitting or [""]
    return {"what": clue.what, "file": clue.file, "line": clue.line, "first": fitting[0], "last": fitting[-1]}


def _marks(use: Use) -> Iterator[str]:
    """`Name`, `package.module`, `Name(keyword=)` and `.method`; `name!` if it came straight from `mindspore`."""
    top, *parts = use.name.split(".")
    if top not in ("mindspore", "") or not parts or use.is_optional:
        return
    name = parts[-1] if top else use.name
    yield name
    yield from (f"{name}({keyword}=)" for keyword in use.keywords())
    if top:
        yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))
        if len(parts) == 1:
            yield f"{name}!"
    if use.call and len(use.call.args) == 1 and not use.call.keywords and _is_float_literal(use.call.args[0]):
        yield f"{name}(float)"


def _is_float_literal(node: ast.expr) -> bool:
    if isinstance(node, (ast.List, ast.Tuple)):
        return any(map(_is_float_literal, node.elts))
    if isinstance(node, ast.UnaryOp):
        return _is_float_literal(node.operand)
    return isinstance(node, ast.Constant) and isinstance(node.value, float)


def _conflicts(marks: dict[str, Use], releases: list[str]) -> Iterator[dict[str, Any]]:
    """The rows that the marks trigger, and in which one of the releases differs from the newest."""
    for row in differences.ALL.values():
        use = next((marks[name] for name in row.names if name in marks), None)
        sides = [
            (row.holds_for(r, device), row.holds_for(NEWEST, device)) for r in releases for device in target.DEVICES
        ]
        held = next((then for then, now in sides if then != now), None)
        if use and held is not None:
            earlier, later = (row.then, row.otherwise) if held else (row.otherwise, row.then)
            yield {"subject": row.subject, "earlier": earlier, "later": later, **use.place()}
