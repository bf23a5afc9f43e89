"""What a project needs, read from its source. Nothing of the project is imported or run."""

from __future__ import annotations

import ast
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import dating, names, packages
from .uses import Use, uses_in

__all__ = ["survey"]


def survey(path: Path) -> dict[str, Any]:
    """The report on a folder or a single file, in types that JSON has."""
    root = path if path.is_dir() else path.parent
    files = list(_files_under(path)) if path.is_dir() else [path]
    sources = [file for file in files if file.suffix == ".py" or file == path]
    if not sources:
        raise FileNotFoundError(f"there is no Python file in {path}")
    uses: list[Use] = []
    unread = []
    for file in sources:
        name = file.relative_to(root).as_posix()
        try:
            uses += uses_in(_parsed(file), name)
        except SyntaxError as error:
            unread.append({"file": name, "line": error.lineno, "reason": error.msg})
        except (OSError, ValueError, RecursionError) as error:
            unread.append({"file": name, "line": None, "reason": str(error)})
    return {
        "files": len(sources),
        "missing": names.missing(uses),
        "packages": packages.needed(uses, packages.own_modules(root, files)),
        "release": dating.estimate(uses, dating.pins(root, files)),
        "unread": unread,
    }


def _files_under(root: Path) -> Iterator[Path]:
    for folder, children, files in os.walk(root):
        children[:] = sorted(child for child in children if not _is_foreign(Path(folder, child)))
        yield from (Path(folder, file) for file in sorted(files) if not file.startswith("."))


def _is_foreign(folder: Path) -> bool:
    is_environment = any(os.path.exists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))
    return is_environment or folder.name.startswith(".") or folder.name in ("site-packages", "__pycache__")


def _parsed(file: Path) -> ast.Module:
    """From bytes, so that a BOM or a coding line counts as it does for Python."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # old code is full of "\d"
        return ast.parse(file.read_bytes(), str(file))
