"""Whether imports from installed libraries succeed. Only trying tells, so another process tries them."""

from __future__ import annotations

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from ..switch import environment

PATIENCE = 300  # seconds; what has not failed by then counts as working
_ACTS_AT_IMPORT = re.compile(r"\b(__main__|antigravity|idlelib)\b")
_CHILD = """
import json, sys
for statement in json.load(sys.stdin):
    try:
        exec(statement, {})
    except BaseException as error:
        with open("failures", "a") as file:
            print(json.dumps([statement, f"{type(error).__name__}: {error}"]), file=file)
"""
tried: dict[str, str | None] = {}  # so that a process that checks many projects tries each import once


def failures(statements: Iterable[str]) -> dict[str, str]:
    """Those of some import statements that fail under `msops run`, each with its error."""
    statements = {statement for statement in statements if not _ACTS_AT_IMPORT.search(statement)}
    if new := sorted(statement for statement in statements - tried.keys() if not _is_loaded(statement)):
        tried.update(dict.fromkeys(new) | _try(new))
    return {statement: error for statement in statements if (error := tried.get(statement))}


def _is_loaded(statement: str) -> bool:
    _, module, *rest = statement.split()
    return sys.modules.get(module) is not None and (rest[1:] in ([], ["*"]) or rest[1] in vars(sys.modules[module]))


def _try(statements: list[str]) -> dict[str, str]:
    # The folder is empty, and PYTHONPATH's relative entries lead into it, so that no file of the project is found.
    with tempfile.TemporaryDirectory() as folder:
        command, text = [sys.executable, "-c", _CHILD], json.dumps(statements).encode()
        with contextlib.suppress(subprocess.TimeoutExpired):
            subprocess.run(
                command, input=text, cwd=folder, env=os.environ | environment(), capture_output=True, timeout=PATIENCE
            )
        lines = file.read_text().splitlines() if (file := Path(folder, "failures")).exists() else []
    return {statement: error.partition("\n")[0] for statement, error in map(json.loads, lines)}
