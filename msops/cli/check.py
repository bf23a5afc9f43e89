"""Say what a project still needs in order to run, without running it.

It lists the imports and MindSpore names that would fail, the packages to install, and the release that `msops run`
will follow. The exit status is 1 if something is lacking, or if `msops run` would stop.
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable, Iterator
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
    if not report["read"]:
        raise UsageError("no file could be read as Python 3; {file}: {reason}".format(**report["unread"][0]))
    if options.json:
        print(json.dumps(report, indent=2))
    else:
        print(*_needs(report), *_release(report["release"]), "", *_summary(report), sep="\n")
    return int(not report["ok"])


def _needs(report: Entry) -> Iterator[str]:
    def packages(kind: str) -> list[Entry]:
        return [package for package in report["packages"] if package["kind"] == kind and not package["optional"]]

    pip = " ".join(package["name"] for package in packages("package"))
    for title, entries in [
        ("Files that could not be read:", report["unread"]),
        ("MindSpore names that msops lacks:", [name for name in report["missing"] if not name["optional"]]),
        ("Lacking names in branches that may never run:", [name for name in report["missing"] if name["optional"]]),
        ("Imports that fail:", report["imports"]),
        (f"Packages to install (pip install {pip}):", packages("package")),
        ("Modules of unknown origin; a package of that name may be a stranger's:", packages("unknown")),
        ("Modules that exist only on Huawei's devices:", packages("huawei")),
        ("Absent, but optional or only for Huawei's devices:", [p for p in report["packages"] if p["optional"]]),
    ]:
        if entries:
            yield from _section(title, entries, _described)
            yield ""


def _described(entry: Entry) -> str:
    advice = f"did you mean {entry['nearest']}?" if entry.get("nearest") else entry["reason"] or ""
    return f"{entry.get('name', '')} {f'({advice})' if advice.endswith('?') else advice}".strip()


def _summary(report: Entry) -> Iterator[str]:
    ready = [script for script, is_ready in report["scripts"].items() if is_ready]
    others = [script for script in report["scripts"] if script not in ready]
    read = f"Read {report['read']} of {report['files']} files."
    if report["ok"]:
        yield f"{read} Nothing is lacking" + (f", except for {_some(others)}." if others else ".")
    else:
        yield f"{read} It is not ready to run" + (f", except for {_some(ready)}." if ready else ".")


def _some(scripts: list[str]) -> str:
    scripts = sorted(scripts, key=lambda script: script.count("/"))
    return ", ".join(scripts[:5]) + (f" and {len(scripts) - 5} more" if scripts[5:] else "")


def _release(release: Entry) -> Iterator[str]:
    yield _decision(release) + (
        "." if release["clues"] or release["later_clues"] else ": nothing in it asks for another."
    )
    if release["conflicts"]:
        yield from _section(
            "That release differs in:", release["conflicts"], "{subject}: {earlier}. In 1.10: {later}.".format_map
        )
    for other in release["others"]:
        yield f"For {_some(other['scripts'])}: {_decision(other)}."


def _decision(release: Entry) -> str:
    if release["last"]:
        return f"`msops run` is {release['verdict']}"
    return f"`msops run` stops unless it is given --release: {release['verdict']}"


def _section(title: str, entries: list[Entry], describe: Callable[[Entry], str]) -> Iterator[str]:
    yield title
    for entry in entries:
        place = f"{entry['file']}:{entry['line']}" if entry["line"] else entry["file"]
        yield f"  {place}: {describe(entry)}"
