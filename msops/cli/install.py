"""Install what a project or a package needs, with msops standing in for its pin of mindspore.

    msops install                       the lists of requirements in this folder, or else the project itself
    msops install -r requirements.txt
    msops install tinyms==0.2.1

A pin that is too old for this Python gives way to a later version, and is named.
"""

from __future__ import annotations

import argparse
import importlib.metadata
import importlib.util
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from packaging.utils import canonicalize_name

from ..compat.requirements import Pip, Plan, is_pin, lines_in, options_among
from ..compat.survey import probe
from ..compat.survey.project import Disk
from . import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("wanted", metavar="WHAT", nargs="*", help="a folder, a list, or anything that pip installs")
    parser.add_argument("-r", "--requirement", metavar="FILE", action="append", default=[], help="a list to install")
    parser.add_argument("--dry-run", action="store_true", help="say what would be done, and install nothing")


def main(options: argparse.Namespace) -> int:
    if not importlib.util.find_spec("pip"):
        raise UsageError("this Python has no pip; add it with: python -m ensurepip")
    try:
        lines = [line for file in options.requirement for line in lines_in(Path(file))]
        lines += [line for word in options.wanted or ["."] * (not options.requirement) for line in _lines_for(word)]
        sources, requirements = options_among(lines)
    except (OSError, ValueError) as error:
        raise UsageError(error) from None
    with tempfile.TemporaryDirectory() as scratch:
        plan = Plan(Pip(sources, Path(scratch)))
        for requirement in requirements:
            print(f"Looking up {requirement}", file=sys.stderr)
            plan.add(requirement)
        plan.settle()
        is_done = options.dry_run or _carry_out(plan)
    print(*_notes(plan), sep="\n", end="\n" * any(_notes(plan)))
    outcome = "Would install" if options.dry_run else "Installed" if is_done else "pip failed to install"
    print(f"{outcome}: {', '.join([*plan.bare, *plan.whole]) or 'nothing'}")
    return int(bool(plan.failed) or not is_done)


def _lines_for(word: str) -> list[str]:
    path = Path(word).resolve()
    if word.endswith((".txt", ".in", ".yml", ".yaml")):
        return list(lines_in(Path(word)))
    if not path.is_dir():
        return [word]
    own = [file for file in Disk(path).pin_files(path) if file.parent == path]
    if lists := [file for file in own if file.suffix == ".txt"] or [file for file in own if file.suffix[:2] == ".y"]:
        plain = [file for file in lists if file.name.lower() in ("requirements.txt", "requirement.txt")] or lists
        if plain[1:]:
            raise ValueError(f"choose among the lists with -r: {', '.join(file.name for file in plain)}")
        return list(lines_in(plain[0]))
    if any((path / name).exists() for name in ("setup.py", "pyproject.toml")):
        return [str(path)]
    raise FileNotFoundError(
        f"{word} has no list of requirements, setup.py or pyproject.toml; `msops check` lists its needs"
    )


def _carry_out(plan: Plan) -> bool:
    if plan.whole and not plan.pip.install(*plan.whole):
        return False
    # An old version may install and yet not import, as when it was built for NumPy 1.
    if aged := _failing_pins(plan):
        names = [plan.whole[text].name for text in aged]
        for text in aged:
            plan.loosen(text)
        kept = [text for text in plan.whole if is_pin(text)]
        if not plan.pip.install("--upgrade", *names, *kept):
            return False
    return not plan.bare or plan.pip.install("--no-deps", *plan.bare)


def _failing_pins(plan: Plan) -> list[str]:
    pins = {canonicalize_name(found.name): text for text, found in plan.whole.items() if is_pin(text)}
    imports = {text: _imports_of(name) for name, text in pins.items()}
    failed = probe.failures(set().union(*imports.values()))
    return [text for text, statements in imports.items() if statements and statements <= failed.keys()]


def _imports_of(package: str) -> set[str]:
    files = importlib.metadata.files(package) or []
    tops = {file.parts[0].removesuffix(".py") for file in files if file.suffix == ".py"}
    return {f"import {top}" for top in tops - {"test", "tests", "docs", "examples", "setup"} if top.isidentifier()}


def _notes(plan: Plan) -> Iterator[str]:
    yield from (f"msops stands in for {text}" for text in plan.replaced)
    yield from (f"Too old to keep: {text}; a later {name} takes its place" for text, name in plan.loosened.items())
    yield from (f"Left out: {text}, as {reason}" for text, reason in plan.skipped.items())
    yield from (f"Not found: {text} ({error})" for text, error in plan.failed.items())
