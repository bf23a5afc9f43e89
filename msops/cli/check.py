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

from ..compat.survey.report import survey
from ..compat.switch import named_release
from ..core.settings import target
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
    parser.add_argument("--release", help="the release that you will name to `msops run`")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")


def main(options: argparse.Namespace) -> int:
    if not options.path.exists():
        raise UsageError(f"no such file or folder: {options.path}")
    try:
        release = options.release or named_release()
        report = survey(options.path, target.numbers_of(release) if release else None)
    except (OSError, ValueError) as error:
        raise UsageError(error) from None
    read = report["files"] - len(report["unread"])
    if not read:
        raise UsageError("no file could be read as Python 3; {file}: {reason}".format(**report["unread"][0]))
    to_install = [package for package in report["packages"] if not package["optional"]]
    is_stopped = not all(release["last"] for release in (report["release"], *report["release"]["others"]))
    is_ready = not report["missing"] and not to_install and not is_stopped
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
    yield _decision(release) + (
        "." if release["clues"] or release["later_clues"] else ": nothing in it asks for another."
    )
    if release["conflicts"]:
        yield from _section("That release differs in:", release["conflicts"], "{subject}: {earlier}. In 1.10: {later}.")
    for other in release["others"]:
        scripts = other["scripts"]
        listed = ", ".join(scripts[:3]) + (f" and {len(scripts) - 3} more" if scripts[3:] else "")
        yield f"For {listed}: {_decision(other)}."


def _decision(release: Entry) -> str:
    if release["last"]:
        return f"`msops run` is {release['verdict']}"
    return f"`msops run` stops unless it is given --release: {release['verdict']}"


def _section(title: str, entries: list[Entry], template: str) -> Iterator[str]:
    yield title
    for entry in entries:
        place = f"{entry['file']}:{entry['line']}" if entry["line"] else entry["file"]
        yield f"  {place}: {template.format(**entry)}{_advice(entry) if 'nearest' in entry else ''}"


def _advice(lacking: Entry) -> str:
    if lacking["reason"]:
        return f" {lacking['reason']}"
    return f" (did you mean {lacking['nearest']}?)" if lacking["nearest"] else ""
