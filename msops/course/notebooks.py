"""A lesson as a notebook: its docstring and its unindented comments are the prose, and the rest is the code."""

from __future__ import annotations

import itertools
import json
import re
from typing import Any

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def notebook_of(script: str, number: int) -> str:
    """The text of the notebook, which ends with a cell that checks the answers."""
    _, introduction, body = script.split('"""', 2)
    cells = [_cell("markdown", f"# {introduction}")]
    for is_prose, run in itertools.groupby(body.splitlines(), lambda line: line.startswith("#")):
        if text := "\n".join(line[2:] if is_prose else line for line in run).strip():
            cells.append(_cell("markdown" if is_prose else "code", text))
    cells.append(_cell("code", f"from msops.course import check\n\ncheck({number})"))
    numbered = [cell | {"id": f"cell-{position}"} for position, cell in enumerate(cells)]
    notebook = {"cells": numbered, "metadata": {"kernelspec": _KERNEL}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def code_of(notebook: str) -> str:
    """Its code as one script, without the lines that only IPython understands."""
    cells = ["".join(cell["source"]) for cell in json.loads(notebook)["cells"] if cell["cell_type"] == "code"]
    return re.sub(r"^([%!].*|[\w.]+\?+)$", "", "\n\n".join(cells), flags=re.MULTILINE) + "\n"


def _cell(kind: str, text: str) -> dict[str, Any]:
    results: dict[str, Any] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": text.strip().splitlines(keepends=True), **results}
