"""What tells of a release: the names and keywords that only some had. `telltales.txt` lists them."""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

from .uses import Reading, Use

LATER = "2"  # stands for every release after those that msops covers
NEWEST = "1.10"
LINES = ["0.5", "0.6", "0.7", *(f"1.{minor}" for minor in range(11)), LATER]
# Each row has the first and last release, the modules (`*` for a method of any object), and after a colon the names.
# `name/` dates a module in an import statement, where as an attribute it lasted longer.
TELLTALES = Path(__file__).with_name("telltales.txt")


class Clue(NamedTuple):
    """Something in a project that fits only some releases. A pin may also fix the third number, in `exact`."""

    what: str
    file: str
    line: int
    fits: frozenset[str]
    exact: tuple[str, ...] = ()

    @property
    def is_decisive(self) -> bool:
        """Whether it speaks against the default."""
        return NEWEST not in self.fits

    def __str__(self) -> str:
        return f"{self.file}:{self.line} has {self.what} ({span_of(self.fits)})"


def line_of(numbers: tuple[int, ...]) -> str:
    """A release's entry in `LINES`: 0.5 for those before it too, and nothing for one that never was."""
    line = ".".join(map(str, max((*numbers, 0)[:2], (0, 5))))
    return LATER if numbers[0] >= 2 else line if line in LINES else ""


def span_of(lines: Container[str]) -> str:
    """Some releases, in words."""
    first, *rest = [line for line in LINES if line in lines] or ["no release"]
    if not rest:
        return "MindSpore 2" if first == LATER else first
    return (
        f"from {first}" if rest[-1] == LATER else f"up to {rest[-1]}" if first == LINES[0] else f"{first} to {rest[-1]}"
    )


def clues_in(use: Use, own_names: Container[str]) -> Iterator[Clue]:
    """What a use tells. A method tells nothing if the project has a name that is spelled the same."""
    parts = use.name.split(".")
    if parts[0] == "mindspore":
        paths = [".".join(parts[:end]) for end in range(2, len(parts) + 1)]
        paths += [f"{path}/" for path in paths if len(path) <= len(use.module)]
    elif not parts[0] and parts[-1] not in own_names:
        paths = [use.name]
    else:
        return
    for mark in *paths, *(f"{use.name}({keyword}=)" for keyword in use.keywords()):
        if fits := _telltales().get(mark):
            yield Clue(mark.rstrip("/"), use.file, use.line, fits)


def repeated_epochs(readings: list[Reading]) -> Iterator[Clue]:
    """Up to 0.5, data was repeated once for each epoch that `Model.train` was then asked for."""
    calls = [(use, use.call) for reading in readings for use in reading.uses if use.call]
    epochs = {_argument(call, 0, "epoch") for use, call in calls if use.name == ".train"} - {"", "1"}
    repeaters = [("repeat", 0, "count")]  # grows by the functions that hand a parameter on to one of these
    for name, position, keyword in repeaters:
        for use, call in calls:
            if use.name.endswith(f".{name}") and (count := _argument(call, position, keyword)):
                holder = use.guard.holder
                parameters = next((r.parameters[holder] for r in readings if holder in r.parameters), [])
                if count in parameters and (holder, parameters.index(count), count) not in repeaters:
                    repeaters.append((holder, parameters.index(count), count))
                elif count in epochs:
                    yield Clue("data that is repeated once for each epoch", use.file, use.line, frozenset(LINES[:1]))


def _argument(call: ast.Call, position: int, keyword: str) -> str:
    """Its last word, so that `cfg.epochs` and `cfg["epochs"]` are one."""
    given = call.args[position : position + 1] + [word.value for word in call.keywords if word.arg == keyword]
    return "".join(re.findall(r"\w+", ast.unparse(given[0]))[-1:]) if given else ""


def may_be_decisive(text: str) -> bool:
    """Whether some code may speak against the default. Searching it costs far less than parsing it."""
    imports = re.findall(r"^[ \t]*((?:from|import)\b.*\bmindspore\b[^(\n]*(?:\([^)]*|(?:\n(?<=\\\n).*)*))", text, re.M)
    imported = set(re.findall(r"\w+", " ".join(imports)))
    if not imported:
        return False
    chains = re.findall(rf"\b(?:{'|'.join(imported)})((?:\.\w+)+)", text)
    reached = imported.union(*(chain.split(".") for chain in chains))
    return any(
        (name in reached and module in reached if module else f".{name}" in text)
        and (not keyword or re.search(rf"\b{keyword}\s*=", text))
        for module, name, keyword in _decisive()
    )


@functools.cache
def _telltales() -> dict[str, frozenset[str]]:
    table = {}
    for row in TELLTALES.read_text(encoding="utf-8").splitlines()[1:]:
        head, marks = row.split(": ")
        first, last, *modules = head.split()
        fits = frozenset(LINES[LINES.index(first) : LINES.index(last) + 1])
        for module in modules:
            prefix = "." if module == "*" else f"mindspore{module.rstrip('.')}."
            table.update({prefix + mark: fits for mark in marks.split()})
    return table


@functools.cache
def _decisive() -> set[tuple[str, str, str]]:
    """The innermost module, the name and the keyword of each telltale that speaks against the default."""
    marks = (mark.rstrip("/=)").partition("(") for mark, fits in _telltales().items() if NEWEST not in fits)
    return {(*path.split(".")[-2:], keyword) for path, _, keyword in marks}  # type: ignore[misc]
