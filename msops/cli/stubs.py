"""Let an editor follow `import mindspore` in a project.

msops stubs
msops stubs path/to/project

It writes the folder `mindspore-stubs`, which Pyright and Jedi read; for mypy, run `PYTHONPATH=. mypy`. Python cannot
import it, so a real MindSpore runs as before, and git ignores it. Run it again after upgrading msops.
"""

from __future__ import annotations

import argparse
import shutil
from pathlib import Path

from ..compat import facade
from ..compat.paths import SOURCES
from . import UsageError

_HEADER = "# Written by `msops stubs`.\n"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", nargs="?", type=Path, default=Path(), help="the folder that the editor opens")


def main(options: argparse.Namespace) -> int:
    if not options.project.is_dir():
        raise UsageError(f"{options.project} is not a folder")
    folder = options.project / "mindspore-stubs"
    mark = folder / ".gitignore"
    stubs = {folder.joinpath(*path.split(".")[1:], "__init__.pyi"): _stub(path) for path in SOURCES}
    try:
        if folder.exists():
            if not (mark.is_file() and mark.read_bytes().startswith(_HEADER.strip().encode())):
                raise UsageError(f"{folder} was not written by this command; move it away first")
            shutil.rmtree(folder)
        for file, text in {mark: "*\n", **stubs}.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(_HEADER + text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"cannot write {folder}: {error}") from None
    print(f"wrote {len(stubs)} stubs in {folder}")
    return 0


def _stub(path: str) -> str:
    homes = dict.fromkeys(facade.children(path), ".") | facade.homes(path)
    lines = [f"from {home} import {name} as {name}\n" for name, home in sorted(homes.items())]
    return "".join(lines) + "__version__: str\n" * (path in facade.VERSIONED)
