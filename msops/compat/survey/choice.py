"""The release that a program follows when none is named: the latest that its project's evidence allows."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from .clues import LATER, LINES, NEWEST, Clue, clues_in, may_be_decisive, repeated_epochs
from .pins import pins_in
from .project import MOST_BYTES, Disk, added_to_the_path, is_test
from .sources import Source
from .uses import Guard, Use


class UnclearRelease(RuntimeError):
    """The evidence is of MindSpore 2, or contradicts itself."""


class Verdict(NamedTuple):
    """The clues that count, and what follows from them."""

    clues: tuple[Clue, ...] = ()

    @property
    def fitting(self) -> list[str]:
        return [line for line in LINES if all(line in clue.fits for clue in self.clues)]

    @property
    def line(self) -> str | None:
        """The first two numbers of the release to follow; None if there is none."""
        return next((line for line in reversed(self.fitting) if line != LATER), None)

    @property
    def release(self) -> str | None:
        """The release to choose, with the third number if a pin gives it; None for the default."""
        early = ("0.1", "0.2", "0.3") * (self.line == LINES[0])
        pinned = [v for clue in self.clues for v in clue.exact if ".".join(v.split(".")[:2]) in (self.line, *early)]
        release = max(pinned, key=lambda version: (len(version), version), default=self.line)
        return None if release in (NEWEST, f"{NEWEST}.0") else release

    @property
    def reasons(self) -> list[Clue]:
        """The fewest clues that explain the verdict."""
        line = self.line
        if line:
            return [clue for clue in self.clues if LINES[LINES.index(line) + 1] not in clue.fits][: line != NEWEST]
        if alone := [clue for clue in self.clues if clue.fits <= {LATER}]:
            return alone[:1]
        oldest = min(self.clues, key=lambda clue: max(map(LINES.index, clue.fits)))
        return [oldest, next((clue for clue in self.clues if not clue.fits & oldest.fits), self.clues[-1])]

    def __str__(self) -> str:
        reasons = self.reasons
        if self.line:
            return f"following MindSpore {self.release or NEWEST}" + "".join(
                f", since {clue}" for clue in reasons if clue.file
            )
        if reasons[0].fits == {LATER}:
            return f"{reasons[0]}, whose names and defaults differ: msops covers 0.5 to 1.10"
        return f"no release fits this project: {', but '.join(map(str, reasons))}"

    def narrowed(self, hints: Iterable[Clue]) -> Verdict:
        """With the hints that fit it, unless those contradict each other."""
        if not self.line:
            return self
        fitting = set(self.fitting)
        narrower = Verdict((*self.clues, *(clue for clue in hints if clue.fits & fitting)))
        return narrower if narrower.fitting else self

    def insist(self, advice: str) -> None:
        """Raise unless there is a release to follow. `advice` says how to name one."""
        if not self.line:
            raise UnclearRelease(f"{self}. To run it all the same, name a release, as in {advice}")


class Program:
    """Some scripts with the code that they import, and the folder whose pins hold for them."""

    def __init__(self, disk: Disk, folder: Path, scripts: Iterable[Source] = (), tests: Iterable[Source] = ()) -> None:
        self.disk, self.folder, self.scripts, self.tests = disk, folder, list(scripts), list(tests)
        self.imports: dict[Source, list[tuple[Use, Source]]] = {}
        self.root = folder  # the highest folder from which it imports
        self.roots: dict[Source, list[Path]] = {}  # where the imports of each source are sought
        size = 0
        pending = [(start, disk.upwards(start.path.parent)) for start in (*self.scripts, *self.tests)]
        for source, roots in pending:
            if source not in self.imports and size < MOST_BYTES:
                size += len(source.plain_text)
                roots += [folder for folder in added_to_the_path(source, roots) if folder not in roots]
                self.roots[source] = roots
                self.imports[source] = list(self._imports_of(source, roots))
                pending += [(found, roots) for _, found in self.imports[source]]

    def _imports_of(self, source: Source, roots: list[Path]) -> Iterator[tuple[Use, Source]]:
        for use in (
            source.reading.imports if source in self.scripts or not is_test(source.path) else _plain_imports(source)
        ):
            root, found = self.disk.imported_by(use, source.path, roots)
            if root and len(root.parts) < len(self.root.parts) and self.root.is_relative_to(root):
                self.root = root
            yield from ((use, module) for module in found)

    def uses_mindspore(self) -> bool:
        return any("mindspore" in source.plain_text for source in self.imports)

    @functools.cached_property
    def extends_its_path(self) -> bool:
        return any(re.search(r"\bsys\.path\b|addsitedir|%cd|chdir", source.plain_text) for source in self.imports)

    def reachable(self, through_branches: bool = True) -> dict[Source, list[Use]]:
        """The scripts, and what they import but for main blocks and the definitions that nothing names."""

        def is_open(source: Source, guard: Guard) -> bool:
            return source in self.scripts or (
                not guard.conditions or through_branches and "__name__" not in guard.conditions
            )

        def may_run(source: Source, guard: Guard) -> bool:
            return source in self.scripts or (is_open(source, guard) and guard.holder in named)

        mentions = ((source, name, guard) for source in self.imports for name, guard in source.reading.mentions)
        named = _reached(
            [""], (("" if s in self.scripts else g.holder, name) for s, name, g in mentions if is_open(s, g))
        )
        loading = [(a, b, use.guard) for a in self.imports for use, b in self.imports[a] if may_run(a, use.guard)]
        loaded = _reached(self.scripts, ((a, b) for a, b, guard in loading if not guard.is_optional))
        return {
            source: [use for use in source.reading.everything if may_run(source, use.guard)]
            for source in self.imports
            if source in loaded
        }

    def verdict(self) -> Verdict:
        """Pins and the code that surely runs must agree. Other code only narrows the choice, where it fits in."""
        pins = self.disk.pins(self.folder) + [pin for script in self.scripts for pin in _installed_by(script)]
        verdict = self._verdict_of_the_code(pins).narrowed(self._clues_of_the_neighbours())
        if verdict.line in ("0.6", "0.7"):  # in later code, the same pattern is a mistake of its author's
            readings = [source.reading for source in (*self._own, *self._neighbours)]
            verdict = verdict.narrowed(repeated_epochs(readings))
        return verdict

    @functools.cached_property
    def _own(self) -> list[Source]:
        return [source for source in self.imports if source in self.scripts or not is_test(source.path)]

    @functools.cached_property
    def _neighbours(self) -> list[Source]:
        """The rest of the project. A twin that has this script too is another version, perhaps for another release."""
        names = {script.path.name for script in self.scripts}
        twins = self.disk.twins(self.root, self._own)
        folders = [self.root, *(twin for twin in twins if names.isdisjoint(self.disk.listing(twin)))]
        return [source for folder in folders for source in self.disk.neighbours(folder)]

    def _verdict_of_the_code(self, pins: Iterable[Clue] = ()) -> Verdict:
        """A name in a branch, or in a definition that nothing refers to, may be a leftover: it is only a hint."""
        switches = set().union(*(source.reading.switches for source in self._own))

        def is_open(guard: Guard) -> bool:
            return not guard.is_optional and switches.isdisjoint(guard.conditions)

        loaded = _reached(
            self.scripts + self.tests,
            ((a, b) for a in self.imports for use, b in self.imports[a] if is_open(use.guard)),
        )
        mentions = [mention for source in self._own for mention in source.reading.mentions]
        starts = ["", *(word for test in self.tests for word in re.findall(r"\w+", test.plain_text))]
        running = _reached(starts, ((guard.holder, name) for name, guard in mentions if is_open(guard)))
        behind_guards = _reached(starts, ((guard.holder, name) for name, guard in mentions)) - running

        sure = list(pins)
        hints: list[Clue] = []
        slips: list[Clue] = []
        for source in self._own:
            for use, clue in self._clues_in(source) if source in loaded else ():
                if not is_open(use.guard) or use.guard.holder in behind_guards:
                    continue
                if use.guard.is_conditional:
                    (slips if clue.fits == {LATER} and source not in self.scripts else hints).append(clue)
                else:
                    (sure if source in self.scripts or use.guard.holder in running else hints).append(clue)
        # Code that was ported from PyTorch often has one name of MindSpore 2, in a branch that never runs.
        return Verdict(tuple(sure)).narrowed(hints + slips * (len({clue.what for clue in slips}) > 1))

    def _clues_of_the_neighbours(self) -> Iterator[Clue]:
        """So that `eval.py` follows the release of `train.py`. Only a script that shares code can stop another."""
        if all(script.typed is not None for script in self.scripts):
            return
        neighbours = [source for source in self._neighbours if source not in self.imports]
        suspects = (source for source in neighbours if may_be_decisive(source.plain_text))
        if not any(clue.is_decisive for source in suspects for _, clue in self._clues_in(source)):
            return
        for script in scripts_among(neighbours, self.disk):
            other = Program(self.disk, self.folder, [script])
            shares_code = not other.imports.keys().isdisjoint(self.imports)
            yield from (clue for clue in other._verdict_of_the_code().clues if shares_code or clue.fits != {LATER})

    @functools.cached_property
    def _own_names(self) -> set[str]:
        return set().union(*(source.reading.defined for source in self._own))

    def _clues_in(self, source: Source) -> Iterator[tuple[Use, Clue]]:
        uses = source.reading.uses
        if any(use.name.startswith("mindspore") for use in uses):
            yield from ((use, clue) for use in uses for clue in clues_in(use, self._own_names))


def scripts_among(sources: list[Source], disk: Disk) -> list[Source]:
    """Those that none of the others imports."""
    imported = set()
    for source in sources:
        roots = disk.upwards(source.path.parent)
        for use in _plain_imports(source) if not is_test(source.path) else ():
            imported.update(set(disk.imported_by(use, source.path, roots)[1]) - {source})
    return [source for source in sources if source not in imported]


def _reached(starts: Iterable, edges: Iterable[tuple]) -> set:
    following = defaultdict(list)
    for origin, end in edges:
        following[origin].append(end)
    found, pending = set(), list(starts)
    while pending:
        found.add(node := pending.pop())
        pending += following.pop(node, ())
    return found


def _plain_imports(source: Source) -> Iterator[Use]:
    """A file's imports by their look, which is quick, and enough where its names do not count."""
    for module, names in re.findall(r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*|.*)", source.plain_text, re.M):
        for name in re.findall(r"(?:^|[,(])\s*([\w.*]+)", names):
            yield Use(f"{module}.{name}" if module else name, source.label, 0, module or name)


def _installed_by(script: Source) -> Iterator[Clue]:
    """The pins in a notebook's `!pip install` lines."""
    for label, code in script.pieces.items():
        if isinstance(code, str):
            yield from pins_in(
                [
                    line * bool(re.match(r"\s*[!%]?(pip3?|conda|python3? -m pip) +install", line))
                    for line in code.splitlines()
                ],
                label,
            )
