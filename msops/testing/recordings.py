"""A real release's results as JSON, which tests replay without MindSpore. A file maps operators to lists of calls."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np

from ..core.registry import op
from ..core.sampling import Call
from ..core.tensor import dtype as mstype
from ..formats import atomic
from .cases import Case
from .reports import traits_of
from .results import differences
from .worker import decode, encode, flattened

#: Encoded attributes, inputs, release, output and written. Perhaps also the parts that are `excused`, and gradients,
#: which started from positive weights unless it says `signed`.
Entry = dict[str, Any]

BUDGET = 1200  # bytes for each operator
FEWEST, MOST = 1, 4  # calls for each operator


def encoded(case: Case) -> Entry:
    return {"attributes": {name: encode(x) for name, x in case.attributes.items()}, "inputs": encode(case.inputs)}


def results_of(entry: Entry) -> dict[str, Any]:
    return {part: decode(entry[part], mstype) for part in ("output", "written", "gradients") if part in entry}


def replay(name: str, entry: Entry) -> None:
    """Assert that msops gives what was recorded."""
    attributes = {key: decode(value, mstype) for key, value in entry["attributes"].items()}
    case = Case(getattr(op, name), Call(*decode(entry["inputs"], mstype), **attributes))
    for found in differences(case, results_of(entry), entry.get("signed", False)):
        is_left_out = found.part in entry.get("excused", ())
        assert is_left_out, f"{found.sentence} (MindSpore {entry['release']}), for {case}"


def load(file: Path) -> dict[str, list[Entry]]:
    return json.loads(file.read_text(encoding="utf-8"))


def is_recording(file: Path) -> bool:
    try:
        table = load(file) if file.suffix == ".json" else None
    except ValueError:
        return False
    return isinstance(table, dict) and all(isinstance(entries, list) for entries in table.values())


def save(place: Path, name: str, entries: list[Entry]) -> None:
    """Into a .json file, beside the other operators there; or into a folder, as a file of its own."""
    file = place if place.suffix == ".json" else place / f"{name}.json"
    table = {**(load(file) if file.exists() else {}), name: most_telling(entries)}
    blocks = [f'"{key}":[\n' + ",\n".join(map(_line, table[key])) + "\n]" for key in sorted(table)]
    file.parent.mkdir(parents=True, exist_ok=True)
    atomic.write_text(file, "{" + ",\n".join(blocks) + "}\n")


def most_telling(entries: list[Entry]) -> list[Entry]:
    """A few calls that fit the budget, each chosen for showing most that the earlier ones do not."""
    chosen: list[Entry] = []
    shown: set[str] = set()
    rest = {_line(entry): entry for entry in entries}
    room = BUDGET
    while rest and len(chosen) < MOST:
        fitting = [line for line in rest if len(line) <= min(room, BUDGET // 2)]
        if not fitting and len(chosen) >= FEWEST:
            break
        candidates = fitting or sorted(rest, key=len)[:5]
        line = max(candidates, key=lambda line: (_worth(rest[line], shown), -len(line)))
        chosen.append(rest.pop(line))
        shown |= _traits(chosen[-1])
        room -= len(line)
    return chosen


def _worth(entry: Entry, shown: set[str]) -> int:
    """Varied results tell more than constant ones, and gradients more than none."""
    arrays = [y for y in flattened(results_of(entry)["output"]) if isinstance(y, np.ndarray)]
    variety = min(4, max((np.unique(y).size for y in arrays), default=0))
    return 2 * variety + 2 * ("gradients" in entry) + len(_traits(entry) - shown) - len(entry.get("excused", ()))


def _traits(entry: Entry) -> set[str]:
    traits = {f"{name}={value}" for name, value in entry["attributes"].items()}
    for position, x in enumerate(flattened(decode(entry["inputs"], mstype))):
        is_array = isinstance(x, np.ndarray)
        traits |= {x.dtype.name, f"{position} has rank {x.ndim}", *traits_of(x)} if is_array else {f"{position}={x}"}
    return traits


def _line(entry: Entry) -> str:
    return json.dumps(entry, separators=(",", ":"))
