"""What a project needs, read from its source. Nothing of the project is imported or run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from . import dating, names
from .choice import Program, Verdict, scripts_among
from .clues import Clue, line_of
from .imports import Fault, Imports, is_installed
from .project import CODE, Disk, is_test
from .sources import Source
from .uses import Use

Entry = dict[str, Any]


def survey(path: Path, release: tuple[int, ...] | None = None) -> Entry:
    """The report on a folder, or on one script with what it imports, as `msops check --json` prints it.

    `release` is the one that the user names.
    """
    is_folder, whole = path.is_dir(), path.resolve()
    disk = Disk(whole if is_folder else whole.parent)
    files = [file for file in disk.code_under(whole, is_whole=True) if file.suffix in CODE] if is_folder else [whole]
    if not files:
        raise FileNotFoundError(f"there is no Python file or notebook in {path}")
    sources = list(map(disk.source, files))
    scripts = [script for script in scripts_among(sources, disk) if not is_test(script.path)] if is_folder else sources
    programs = [Program(disk, script.path.parent, [script]) for script in scripts]
    owners = {source: program for program in programs[::-1] for source in program.imports}
    if is_folder:
        owners |= {source: Program(disk, disk.base, [source]) for source in sources if source not in owners}
        uses = {source: source.reading.everything for source in sources}
    else:
        uses = programs[0].reachable()
    switches = set().union(*(source.reading.switches for source in uses))
    uses = {source: [_as_guarded(use, switches) for use in found] for source, found in uses.items()}
    every_use = [use for found in uses.values() for use in found]

    # Half-finished ports keep branches that a script never takes.
    sure = uses if is_folder else programs[0].reachable(through_branches=False)
    places = {(use.file, use.line) for found in sure.values() for use in found}
    places |= {(use.file, use.line) for use in every_use if use.module}
    missing = [
        {**entry, "optional": (entry["file"], entry["line"]) not in places} for entry in names.missing(every_use)
    ]
    lacking = [entry for entry in missing if not entry["optional"]]
    faults = list(_faults(Imports(disk, whole if is_folder else disk.top_of(disk.base), not is_folder), uses, owners))
    needed = [fault for fault in faults if _is_needed(fault)]
    unread = [{**fault, "optional": is_folder and source in scripts} for source in uses for fault in source.faults]
    verdicts = {program: _named(release) if release else program.verdict() for program in programs}
    failing = {(entry["file"], entry["line"]) for entry in (*lacking, *(fault.use.place() for fault in needed))}
    is_ready = {
        program.scripts[0].label: bool(verdict.line) and not _meets(program, failing)
        for program, verdict in verdicts.items()
    }
    # Tools for Huawei's devices lie beside most projects, and keep no other script from running.
    is_aside = is_folder and any(is_ready.values()) and all("/" in fault.use.file for fault in needed)
    needed = [fault for fault in needed if not (is_aside and fault.kind == "huawei")]
    (verdict, _), *others = _grouped(verdicts) or [
        (_named(release) if release else Program(disk, disk.base).verdict(), [])
    ]
    is_stopped = not verdict.line or not all(other.line for other, _ in others)
    return {
        "ok": not (lacking or needed or is_stopped) and all(entry["optional"] for entry in unread),
        "files": len(uses),
        "read": sum(not source.faults or len(source.faults) < len(source.pieces) for source in uses),
        "scripts": is_ready,
        "missing": missing,
        "packages": _packages([fault for fault in faults if fault.kind != "broken"], needed),
        "imports": _imports(fault for fault in needed if fault.kind == "broken"),
        "release": {
            **dating.describe(verdict, every_use),
            "others": [{"scripts": labels, "last": other.line, "verdict": str(other)} for other, labels in others],
        },
        "unread": unread,
    }


def _as_guarded(use: Use, switches: set[str]) -> Use:
    if switches.isdisjoint(use.guard.conditions):
        return use
    return use._replace(guard=use.guard._replace(is_optional=True))


def _faults(imports: Imports, uses: dict[Source, list[Use]], owners: dict[Source, Program]) -> Iterator[Fault]:
    for source, found in uses.items():
        yield from imports.faults(source, found, owners[source])
        if source.path.suffix == ".ipynb" and not is_installed("IPython"):
            yield imports.absent("IPython", Use("IPython", source.label, 0), source)
    yield from imports.failing()


def _meets(program: Program, places: set[tuple[str, int]]) -> bool:
    """Whether a program may come to one of some lines, or to a file that cannot be read."""
    reached = program.reachable()
    return any(source.faults or any((use.file, use.line) in places for use in reached[source]) for source in reached)


def _is_needed(fault: Fault) -> bool:
    """A script that asks for Huawei's modules in some branch does so only when it is told that it runs there."""
    guard = fault.use.guard
    return not guard.is_optional and not (fault.kind == "huawei" and guard.is_conditional)


def _packages(faults: list[Fault], needed: list[Fault]) -> list[Entry]:
    """Each package once, with the first place that cannot do without it."""
    found: dict[str, Entry] = {}
    for is_optional, some in (False, needed), (True, faults):
        for kind, name, use, reason in (fault for fault in some if fault.kind != "broken"):
            about = {"name": name, "module": use.module.partition(".")[0], "kind": kind, "reason": reason}
            found.setdefault(name, {**about, **use.place(), "optional": is_optional})
    return [found[name] for name in sorted(found, key=str.lower)]


def _imports(faults: Iterable[Fault]) -> list[Entry]:
    found = {
        (use.file, name): {"name": name, **use.place(), "reason": reason} for _, name, use, reason in [*faults][::-1]
    }
    return sorted(found.values(), key=lambda entry: (entry["file"], entry["line"]))


def _named(release: tuple[int, ...]) -> Verdict:
    text = ".".join(map(str, release))
    return Verdict((Clue(text, "", 0, frozenset([line_of(release)]), (text,)),))


def _grouped(verdicts: dict[Program, Verdict]) -> list[tuple[Verdict, list[str]]]:
    """What `msops run` would decide, each with its scripts. That of the most scripts comes first."""
    groups: dict[object, list[Program]] = defaultdict(list)
    for program in [program for program in verdicts if program.uses_mindspore()] or verdicts:
        verdict = verdicts[program]
        groups[verdict.release if verdict.line else str(verdict)].append(program)
    return [
        (
            min(map(verdicts.__getitem__, group), key=lambda verdict: len(verdict.fitting)),
            [p.scripts[0].label for p in group],
        )
        for group in sorted(groups.values(), key=len, reverse=True)
    ]
