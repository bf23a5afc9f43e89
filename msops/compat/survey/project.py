"""Which files belong with a script: those that pin its release, those that it imports, and their neighbours."""

from __future__ import annotations

import itertools
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from .clues import Clue
from .pins import PIN_FILE, pins_among
from .sources import Source, label_of
from .uses import Use

CODE = ".py", ".ipynb"
# Limits on the work that comes before every run. The model zoo's largest projects stay below them.
MOST_ENTRIES, MOST_BYTES = 2000, 2 << 20
MOST_SIBLINGS = 10  # more folders side by side are a collection of projects
_TOP_OF_A_PROJECT = {".git", ".hg", "setup.py", "setup.cfg", "pyproject.toml"}
_FOREIGN = re.compile(r"\..*|(site|dist)-packages|__pycache__|node_modules|mindspore|msops|.*\.egg(-info)?")
_ASIDE = re.compile(r"_?vendor(ed)?|(third|3rd)[-_]?party|extern(al)?|build|old|backup|bak|legacy|deprecated", re.I)
_TESTS = re.compile(r"tests?|test_.*\.py|.*_test\.py|conftest\.py")


class Disk:
    """The folders and sources that have been looked at. Labels are relative to `base`."""

    def __init__(self, base: Path) -> None:
        self.base = base
        self._listings: dict[Path, dict[str, bool]] = {}
        self._sources: dict[Path, Source] = {}
        home = Path(os.path.expanduser("~")).resolve()
        # Unrelated things lie side by side in these, so none is a project.
        self._commons = {home, *home.parents, Path(tempfile.gettempdir()).resolve(), Path("/tmp").resolve()}
        self._commons |= {home / name for name in ("Desktop", "Documents", "Downloads")}

    def source(self, path: Path) -> Source:
        if path not in self._sources:
            self._sources[path] = Source(path, label_of(path, self.base))
        return self._sources[path]

    def listing(self, folder: Path) -> dict[str, bool]:
        """Each name in a folder, and whether it is a folder too. Of a huge one, such as of images, only some."""
        if folder not in self._listings:
            try:
                with os.scandir(folder) as entries:
                    some = itertools.islice(entries, 10 * MOST_ENTRIES)
                    self._listings[folder] = dict(sorted((e.name, e.is_dir(follow_symlinks=False)) for e in some))
            except OSError:
                self._listings[folder] = {}
        return self._listings[folder]

    def upwards(self, folder: Path) -> list[Path]:
        """A folder and those around it that may be of the same project, the nearest first."""
        chain = [folder]
        while not self.listing(chain[-1]).keys() & _TOP_OF_A_PROJECT:
            if {chain[-1], chain[-1].parent} & self._commons or chain[-1].parent == chain[-1].parent.parent:
                # Outside a repository, a list of requirements is the only sign of where a project ends.
                last = next((found for found in chain if self.pin_files(found)), chain[-1])
                return chain[: chain.index(last) + 1]
            chain.append(chain[-1].parent)
        return chain

    def top_of(self, folder: Path) -> Path:
        """The nearest folder that looks like the top of a project, or else this one."""
        marks = {"README.md", *_TOP_OF_A_PROJECT}
        return next(
            (up for up in self.upwards(folder) if self.listing(up).keys() & marks or self.pin_files(up)), folder
        )

    def pin_files(self, folder: Path) -> list[Path]:
        files = [folder / name for name in self.listing(folder) if PIN_FILE.fullmatch(name)]
        if self.listing(folder).get("requirements"):
            files += [folder / "requirements" / name for name in self.listing(folder / "requirements")]
        return files

    def pins(self, folder: Path) -> list[Clue]:
        """Those of the nearest folder that has any."""
        return next(filter(None, (pins_among(self.pin_files(up), self.base) for up in self.upwards(folder))), [])

    def imported_by(self, use: Use, importer: Path, roots: list[Path]) -> tuple[Path | None, list[Source]]:
        """The project's files that an import runs, and the folder in which they were found.

        Scripts add the folders above them to `sys.path` in countless ways, so all of `roots` are tried.
        """
        parts = use.name.lstrip(".").split(".")
        if level := len(use.module) - len(use.module.lstrip(".")):
            roots = list(importer.parents)[level - 1 : level]
        elif parts[0] in sys.stdlib_module_names or _FOREIGN.fullmatch(parts[0]):
            return None, []
        else:
            roots = [*roots, importer.parent, *(root / "src" for root in roots if "src" in self.listing(root))]
        for root in roots:
            places, folder = [(root, "__init__.py")] * bool(level), root
            for part in parts:
                if part not in self.listing(folder) or f"{part}.py" in self.listing(folder):
                    places.append((folder, f"{part}.py"))
                    break
                folder /= part
                places.append((folder, "__init__.py"))
            if found := [self.source(folder / name) for folder, name in places if name in self.listing(folder)]:
                return root, found
        return None, []

    def code_under(self, root: Path, is_whole: bool = False) -> Iterator[Path]:
        """The code in a folder, without environments. Unless it is to be whole, also without what is set aside."""
        for name, is_folder in self.listing(root).items():
            path = root / name
            if _FOREIGN.fullmatch(name) or (not is_whole and _TESTS.fullmatch(name)):
                continue
            if not is_folder:
                yield path
            elif not self.listing(path).keys() & {"pyvenv.cfg", "conda-meta"} and (is_whole or self._is_part(path)):
                yield from self.code_under(path, is_whole)

    def _is_part(self, folder: Path) -> bool:
        """Whether a folder is of the project around it, rather than a project of its own or a heap of data."""
        names = self.listing(folder).keys()
        is_project = bool(names & _TOP_OF_A_PROJECT or self.pin_files(folder))
        is_project = is_project or ("README.md" in names and "__init__.py" not in names)
        return not (is_project or _ASIDE.fullmatch(folder.name) or len(names) > MOST_ENTRIES // 10)

    def neighbours(self, root: Path) -> list[Source]:
        """The rest of a project's code; none if there is too much for one project."""
        files = [] if root in self._commons else list(itertools.islice(self.code_under(root), MOST_ENTRIES))
        code = [file for file in files if file.suffix == ".py" and os.path.isfile(file)]
        if len(files) == MOST_ENTRIES or sum(map(os.path.getsize, code)) > MOST_BYTES:
            return []
        return list(map(self.source, code))

    def twins(self, root: Path, sources: Iterable[Source]) -> list[Path]:
        """The folders beside `root` with a copy of some MindSpore code in it, as `train/` may have of `eval/`."""
        if not self.upwards(root)[1:] or not self._is_part(root):
            return []
        own = [source for source in sources if source.path.parent == root and "mindspore" in source.plain_text]
        beside = [root.parent / name for name, is_folder in self.listing(root.parent).items() if is_folder]
        return [
            folder
            for folder in beside
            if folder != root and len(beside) <= MOST_SIBLINGS and self._is_part(folder)
            if any(self._has_copy(folder, source) for source in own)
        ]

    def _has_copy(self, folder: Path, source: Source) -> bool:
        name = source.path.name
        return name in self.listing(folder) and self.source(folder / name).plain_text == source.plain_text


def added_to_the_path(source: Source, roots: list[Path]) -> Iterator[Path]:
    """The folders that a file names as it extends `sys.path`, from whichever folder it may count."""
    for arguments in re.findall(r"^[ \t]*sys\.path\.(?:append|insert)\((.*)", source.plain_text, re.M):
        if way := "/".join(re.findall(r"""['"]/?([\w./-]+)['"]""", arguments)):
            folders = (Path(os.path.normpath(start / way)) for start in (source.path.parent, *roots[:3]))
            yield from itertools.islice(filter(os.path.isdir, folders), 1)


def is_test(path: Path) -> bool:
    """Tests try what fails and what is obsolete on purpose, so their names tell nothing."""
    return any(_TESTS.fullmatch(part) for part in path.parts[-3:] if part != "test")
