"""Say what a project still needs in order to run, without running it.

It lists the MindSpore names that msops lacks, the packages to install, and the release that the code seems
written for. The exit status is 1 if a name or a package is lacking.
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..compat.survey import survey
from . import UsageError

Entry = dict[str, Any]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path",
        metavar="PATH",
        type=Path,
        nargs="?",
        default=".",
        help="a project's folder (default: this one), or one file",
    )
    parser.add_argument("--json", action="store_true", help="print the report as JSON")


def main(options: argparse.Namespace) -> int:
    if not options.path.exists():
        raise UsageError(f"no such file or folder: {options.path}")
    try:
        report = survey(options.path)
    except OSError as error:
        raise UsageError(error) from None
    read = report["files"] - len(report["unread"])
    if not read:
        raise UsageError("no file could be read as Python 3; {file}: {reason}".format(**report["unread"][0]))
    to_install = [package for package in report["packages"] if not package["optional"]]
    is_ready = not report["missing"] and not to_install
    if options.json:
        print(json.dumps({"ok": is_ready, **report}, indent=2))
    else:
        print(*_needs(report, to_install), *_release(report["release"]), sep="\n")
        counts = f"Lacking names: {len({entry['name'] for entry in report['missing']})}. Packages: {len(to_install)}."
        print(f"\nRead {read} of {report['files']} files.", "Nothing is lacking." if is_ready else counts)
    return int(not is_ready)


def _needs(report: Entry, to_install: list[Entry]) -> Iterator[str]:
    optional = [package for package in report["packages"] if package["optional"]]
    pip = " ".join(package["name"] for package in to_install)
    for title, entries, template in [
        ("Files that could not be read:", report["unread"], "{reason}"),
        ("MindSpore names that msops lacks:", report["missing"], "{name}"),
        (f"Packages to install (pip install {pip}):", to_install, "{name}"),
        ("Packages that are absent, but optional or only for Huawei's platforms:", optional, "{name}"),
    ]:
        if entries:
            yield from _section(title, entries, template)
            yield ""


def _release(release: Entry) -> Iterator[str]:
    if release["later_clues"]:
        title = "It seems written for MindSpore 2. msops covers 0.5 to 1.10, whose names and defaults differ:"
        yield from _section(title, release["later_clues"][:1], "{what}")
        return
    first, last = release["first"], release["last"]
    if release["clues"]:
        bounds = [next((c for c in release["clues"] if c[end] == release[end]), None) for end in ("first", "last")]
        clues = [clue for clue in release["clues"] if clue in bounds]
        span = first if first == last else f"{first} to {last}"
        yield from _section(f"It seems written for MindSpore {span}:", clues, "{what} ({first} to {last})")
    else:
        yield "Nothing in it tells which release it was written for."
    difference = "{subject}. Up to {up_to}: {earlier}. Later: {later}."
    if release["pass"]:
        yield from _section(f"\nRun it with --release {release['pass']}, because of:", release["conflicts"], difference)
    if release["possible_conflicts"]:
        title = "\nIf you know its release, pass that as --release, because of:"
        yield from _section(title, release["possible_conflicts"], difference)


def _section(title: str, entries: list[Entry], template: str) -> Iterator[str]:
    yield title
    for entry in entries:
        place = f"{entry['file']}:{entry['line']}" if entry["line"] else entry["file"]
        yield f"  {place}: {template.format(**entry)}{_advice(entry) if 'nearest' in entry else ''}"


def _advice(lacking: Entry) -> str:
    if lacking["reason"]:
        return f" {lacking['reason']}"
    return f" (did you mean {lacking['nearest']}?)" if lacking["nearest"] else ""
