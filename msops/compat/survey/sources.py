"""A project's files of code, scripts and notebooks alike, each read at most once."""

from __future__ import annotations

import ast
import functools
import json
import os
import re
import warnings
from pathlib import Path

from .uses import Reading, read

_PYTHON_CELLS = "time", "timeit", "capture", "prun", "debug"  # the cell magics whose body runs in the notebook
_TIMED = re.compile(r"^([ \t]*)%time[ \t]+(?=\w)", re.M)
_MAGIC = re.compile(r"^([ \t]*)(?:([\w, ]+=[ \t]*)?[%!](?!=)(?:.*\\\n)*.*|\?.*|[\w.]+\?+)$", re.M)
_BARE_COMMAND = re.compile(r"^([ \t]*)(?:pip|conda|cd|ls|cat|mkdir|rm|cp|mv)[ \t]+[^=\s].*$", re.M)


class Source:
    """A script, a module or a notebook. `typed` is code that is in no file, by its label."""

    def __init__(self, path: Path, label: str, typed: dict[str, str] | None = None) -> None:
        self.path, self.label, self.typed = path, label, typed
        self.faults: list[dict[str, str | int | None]] = []

    @functools.cached_property
    def pieces(self) -> dict[str, str | bytes]:
        """The code by its label. A script stays bytes, so that a BOM or a coding line counts as it does for Python."""
        try:
            if self.typed is not None:
                return dict(self.typed)
            if self.path.suffix != ".ipynb":
                return {self.label: self.path.read_bytes()}
            return {f"{self.label}:cell {number}": cell for number, cell in enumerate(cells_of(self.path), 1)}
        except (OSError, ValueError) as error:
            self.faults.append({"file": self.label, "line": None, "reason": str(error)})
            return {}

    @functools.cached_property
    def plain_text(self) -> str:
        """Good enough to search for names in."""
        return "\n".join(code if isinstance(code, str) else code.decode("latin-1") for code in self.pieces.values())

    @functools.cached_property
    def reading(self) -> Reading:
        trees = []
        for label, code in self.pieces.items():
            try:
                trees.append((label, _parsed(code)))
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                reason = getattr(error, "msg", str(error))
                self.faults.append({"file": label, "line": getattr(error, "lineno", None), "reason": reason})
        try:
            return read(trees)
        except RecursionError:
            self.faults.append({"file": self.label, "line": None, "reason": "it is nested too deeply"})
            return Reading()


def cells_of(path: Path) -> list[str]:
    """The code of a notebook's cells, in order."""
    try:
        notebook = json.loads(path.read_bytes())
        cells = notebook["worksheets"][0]["cells"] if "worksheets" in notebook else notebook["cells"]
        return ["".join(cell.get("source", cell.get("input"))) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise ValueError(f"it is not a Jupyter notebook ({type(error).__name__}: {error})") from None


def label_of(path: Path, base: Path) -> str:
    """The way to a file from `base`, or its whole path if it lies far outside."""
    is_near = any(path.is_relative_to(folder) for folder in (base, *list(base.parents)[:-1][:2]))
    return Path(os.path.relpath(path, base) if is_near else path).as_posix()


def _parsed(code: str | bytes) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # old code is full of "\d"
        try:
            return ast.parse(code)
        except SyntaxError:
            if isinstance(code, bytes):
                raise
            return ast.parse(_without_magics(code))


def _without_magics(cell: str) -> str:
    """A cell as plain Python, with its lines where they were."""
    if (magic := re.match(r"\s*%%(\w+)", cell)) and magic[1] not in _PYTHON_CELLS:
        return ""
    cell = _BARE_COMMAND.sub(r"\1pass", _TIMED.sub(r"\1", cell.replace("\r\n", "\n")))
    cell = _MAGIC.sub(lambda line: f"{line[1]}{line[2] or ''}None" + "\n" * line[0].count("\n"), cell)
    return f"if 1:{cell}" if re.match(r"\n+[ \t]+\w", cell) else cell.lstrip(" \t")
