"""Copy the course on how a framework works into a folder.

A file that is there already is kept, so your answers are never lost. Start with the folder's README.md.
"""

from __future__ import annotations

import argparse
import re
from importlib import metadata
from pathlib import Path

from ..course.notebooks import notebook_of
from ..formats import atomic
from . import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default="course", type=Path, help="where to put it (default: course)")
    parser.add_argument("--notebooks", action="store_true", help="write the lessons as notebooks, not as scripts")
    parser.add_argument("--solutions", action="store_true", help="add our answers, in solutions.py")


def main(options: argparse.Namespace) -> int:
    files = {path.name: path.read_text("utf-8") for path in _originals()}
    if not options.solutions:
        del files["solutions.py"]
    written = 0
    try:
        options.folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            path = options.folder / name
            if path.exists() or path.with_suffix(".ipynb").exists():
                continue
            if options.notebooks and (lesson := re.match(r"lesson(\d+)_", name)):
                path, text = path.with_suffix(".ipynb"), notebook_of(text, int(lesson[1]))
            atomic.write_text(path, text)
            written += 1
    except OSError as error:
        raise UsageError(error) from None
    kept = f", and kept {len(files) - written} that were there" if written < len(files) else ""
    print(f"Wrote {written} files{kept}. Start with {options.folder / 'README.md'}")
    return 0


def _originals() -> list[Path]:
    """A checkout has them among its docs, and a wheel installs them as data."""
    folder = Path(__file__).parents[2] / "docs" / "tutorial"
    if not (folder / "lesson1_tensors.py").is_file():
        listed = [file for file in metadata.files("msops") or () if file.name == "lesson1_tensors.py"]
        if not listed or not Path(str(listed[0].locate())).is_file():
            raise UsageError("this installation lacks the lessons; install msops in a virtual environment")
        folder = Path(str(listed[0].locate())).parent
    return sorted([*folder.glob("*.py"), *folder.glob("*.md")])
