"""The releases that a project asks for, in whichever file it lists what it needs."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from .clues import LATER, LINES, Clue, line_of
from .sources import label_of

DISTRIBUTION = r"mindspore(?:[-_.](?:gpu|cpu|ascend|d|dev|cuda\w*(?:-dev)?))?"
PIN_FILE = re.compile(
    r".*(requirements?|constraints).*\.(txt|in)|reqs?\.txt|setup\.(py|cfg)|pyproject\.toml|Pipfile|Dockerfile.*"
    r"|(.*[-_.])?(environment|env|conda)([-_.].*)?\.ya?ml",
    re.I,
)
_VERSION = r"v?\d[\w.*+!]*"
_CLAUSE = rf"(?:[=!<>~]=|===|[=<>^~])\s*{_VERSION}"
_PIN = re.compile(
    rf"""(?<![\w.-]){DISTRIBUTION}(?:
        [-:](?P<exact>\d+\.\d+[\w.+]*)(?:-[\w.-]+\.whl|(?![\w.-]))  # a wheel, or an image
      | \.git@[rv]?(?P<branch>\d+\.\d[\d.]*)
      | ["']?\s*=\s*(?:\{{.*?version\s*=\s*)?["'](?P<table>[\d=!<>~^][^"']*)  # Poetry, Pipenv
      | \s*(?:\[[^]]*\])?\s*\(?\s*(?P<clauses>{_CLAUSE}(?:\s*,\s*{_CLAUSE})*)
    )""",
    re.I | re.X,
)
_INCLUDE = re.compile(r"[\s-]*(?:-[rc]\s*|--(?:requirement|constraint)[\s=]+)(?:file:)?(\S+\.\w+)\s*")
_LARGEST_FILE = 1 << 20


def pins_among(files: Iterable[Path], base: Path) -> list[Clue]:
    """The pins in some files, and in those that they include."""
    pending, found = list(files), []
    for file in pending:
        lines = lines_of(file)
        found += pins_in(lines, label_of(file, base), is_code=file.suffix == ".py", is_list=file.suffix == ".txt")
        included = ((file.parent / match[1]).resolve() for match in map(_INCLUDE.fullmatch, lines) if match)
        pending += [path for path in included if path not in pending]
    return found


def lines_of(file: Path) -> list[str]:
    """A file's lines without their comments; none if it cannot be read."""
    try:
        data = file.read_bytes() if file.is_file() and file.stat().st_size < _LARGEST_FILE else b""
    except OSError:
        return []
    text = data.decode(json.detect_encoding(data), "replace")  # PowerShell's `pip freeze >` writes UTF-16
    return [re.sub(r"(^|\s)#.*", "", line) for line in text.splitlines()]


def pins_in(lines: list[str], label: str, is_code: bool = False, is_list: bool = False) -> list[Clue]:
    """Pins that exclude each other are alternatives, for a device or a Python, unless they stand in a plain list."""
    found = [
        clue
        for number, line in enumerate(lines, 1)
        for match in _PIN.finditer(line)
        if not is_code or line[: match.start()].endswith(("'", '"', "/"))
        for clue in _clue(match, label, number)
    ]
    is_plain = is_list and not any(";" in lines[clue.line - 1] for clue in found)
    if is_plain or not found or frozenset.intersection(*(clue.fits for clue in found)):
        return found
    latest = max(found, key=lambda clue: max((LINES.index(line) for line in clue.fits - {LATER}), default=-1))
    return [latest._replace(fits=frozenset().union(*(clue.fits for clue in found)))]


def _clue(match: re.Match[str], label: str, number: int) -> Iterator[Clue]:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet
    from packaging.version import InvalidVersion, Version

    text = f"={match['branch']}" if match["branch"] else match["exact"] or match["table"] or match["clauses"]
    try:
        wanted = SpecifierSet(",".join(map(_as_pip_has_it, text.split(","))), prereleases=True)
        named = [Version(clause.version.removesuffix(".*")) for clause in wanted]
    except (InvalidSpecifier, InvalidVersion):
        return
    # The patch 9 never came: to allow it is to allow a whole line of releases.
    lines = ["0.1", "0.2", "0.3", *LINES[:-1], *(f"2.{minor}" for minor in range(20))]
    candidates = [*named, *(Version(f"{line}.{patch}") for line in lines for patch in (0, 1, 2, 9))]
    latest = {line_of(version.release): version for version in sorted(wanted.filter(candidates))}
    latest.pop("", None)
    exact = [f"{v.major}.{v.minor}" + f".{v.micro}" * (v.micro != 9) for v in latest.values()]
    yield Clue(match[0].strip() + '"' * (match[0].count('"') % 2), label, number, frozenset(latest), tuple(exact))


def _as_pip_has_it(clause: str) -> str:
    """One clause, perhaps of conda's or Poetry's."""
    operator, version = re.fullmatch(r"\s*([=!<>~^]*)\s*(.*?)\s*", clause).groups()  # type: ignore[union-attr]
    version = version.partition("+")[0]
    numbers = version.rstrip(".*").split(".")
    if operator == "=":
        return f"=={'.'.join(numbers)}.*"
    if operator in ("^", "~"):
        return f">={version},=={'.'.join(numbers[: 1 if operator == '^' and numbers[0] != '0' else 2])}.*"
    return f"{operator or '=='}{version}"
