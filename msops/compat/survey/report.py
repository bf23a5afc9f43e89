"""What a project needs, read from its source. Nothing of the project is imported or run."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import Any

from . import dating, names, packages
from .choice import Program, Verdict, scripts_among
from .clues import Clue, line_of
from .project import CODE, Disk, is_test
from .sources import Source
from .uses import Use


def survey(path: Path, release: tuple[int, ...] | None = None) -> dict[str, Any]:
    """The report on a folder or a single file, in types that JSON has. `release` is the one that the user names."""
    is_folder, whole = path.is_dir(), path.resolve()
    disk = Disk(whole if is_folder else whole.parent)
    files = list(disk.code_under(whole, is_whole=True)) if is_folder else [whole]
    sources = [disk.source(file) for file in files if file.suffix in CODE or not is_folder]
    if not sources:
        raise FileNotFoundError(f"there is no Python file or notebook in {path}")
    scripts = [script for script in scripts_among(sources, disk) if not is_test(script.path)] if is_folder else sources
    programs = [Program(disk, script.path.parent, [script]) for script in scripts] or [Program(disk, disk.base)]
    sources = sources if is_folder else list(programs[0].imports)
    switches = set().union(*(source.reading.switches for source in sources))
    uses = [_as_guarded(use, switches) for source in sources for use in source.reading.uses]

    (verdict, _), *others = [(_named(release), [])] if release else _verdicts(programs)
    return {
        "files": len(sources),
        "missing": names.missing(uses),
        "packages": packages.needed(uses, packages.own_modules(disk.base, files)),
        "release": {
            **dating.describe(verdict, uses),
            "others": [{"scripts": labels, "last": other.line, "verdict": str(other)} for other, labels in others],
        },
        "unread": [fault for source in sources for fault in source.faults],
    }


def _as_guarded(use: Use, switches: set[str]) -> Use:
    return (
        use if switches.isdisjoint(use.guard.conditions) else use._replace(guard=use.guard._replace(is_optional=True))
    )


def _named(release: tuple[int, ...]) -> Verdict:
    text = ".".join(map(str, release))
    return Verdict((Clue(text, "", 0, frozenset([line_of(release)]), (text,)),))


def _verdicts(programs: list[Program]) -> list[tuple[Verdict, list[str]]]:
    """What `msops run` would decide, each with its scripts. That of the most scripts comes first."""
    groups: dict[object, list[tuple[Verdict, Source | None]]] = defaultdict(list)
    for program in [program for program in programs if program.uses_mindspore()] or programs:
        verdict = program.verdict()
        groups[verdict.release if verdict.line else str(verdict)].append((verdict, next(iter(program.scripts), None)))
    ordered = sorted(groups.values(), key=len, reverse=True)
    narrowest = (min((verdict for verdict, _ in group), key=lambda verdict: len(verdict.fitting)) for group in ordered)
    return [(verdict, [script.label for _, script in group if script]) for verdict, group in zip(narrowest, ordered)]
