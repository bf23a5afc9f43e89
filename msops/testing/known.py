"""Lists of differences that are expected. A line excuses only the results and the calls that it describes:

    Maximum, Minimum in output, gradients if nan: The CPU kernel gives its second operand.

The condition is a Python expression. It sees the call's attributes and inputs by name, `np`, the first float (or else
any) input's `dtype` as text, and the `TRAITS`, each true if some input has it.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import numpy as np

from ..core import registry
from ..core.namespaces import lacking
from ..core.state import quietly
from .cases import Case
from .reports import TRAITS, traits_of

KNOWN_DIFFERENCES = Path(__file__).with_name("known_differences.txt")
PART = r"(?:(?:output|written|gradients)(?:\[\d+\])?|error)"
LINE = re.compile(rf"(\w+(?:\s*,\s*\w+)*)(?:\s+in\s+({PART}(?:\s*,\s*{PART})*))?(?:\s+if\s+(.+?))?\s*:\s+(\S.*)")


class Known:
    """One line. `place` says where it stands."""

    def __init__(self, line: str, place: str) -> None:
        if not (match := LINE.fullmatch(line)):
            raise ValueError(f"{place}: expected 'Name [in PART] [if CONDITION]: reason', but got {line!r}")
        names, self.parts = (re.findall(r"[^\s,]+", text or "") for text in match.group(1, 2))
        self.place, self.reason, classes = place, match[4], registry.classes()
        for name in names:
            if name not in classes:
                raise ValueError(f"{place}: {lacking('ops', name, classes)}")
        self.names = [classes[name].name for name in names]
        try:
            self.condition = compile(match[3] or "True", place, "eval")
        except SyntaxError as error:
            raise ValueError(f"{place}: the condition is not an expression: {error.msg}") from None

    def excuses(self, case: Case, part: str, **facts: Any) -> bool:
        is_meant = not self.parts or any(part == own or part.startswith(f"{own}[") for own in self.parts)
        if not (is_meant and case.cls.name in self.names):
            return False
        traits = {trait for x in case.arrays for trait in traits_of(x)}
        first = min(case.arrays, key=lambda x: x.dtype.kind != "f", default=None)
        facts |= {"np": np, "dtype": first is not None and first.dtype.name, "inputs": case.inputs}
        facts |= {trait: trait in traits for trait in TRAITS}
        facts |= {**vars(case.primitive()), **case.attributes, **dict(zip(case.names, case.inputs))}
        try:
            return bool(quietly(eval, self.condition, facts))
        except Exception as error:  # noqa: BLE001
            raise ValueError(f"{self.place}: the condition fails for {case.cls.name}: {error}") from None


def read(file: Path) -> list[Known]:
    """Empty lines, and those that start with #, say nothing."""
    lines = enumerate(map(str.strip, file.read_text(encoding="utf-8-sig").splitlines()), 1)
    return [Known(line, f"{file.name}:{number}") for number, line in lines if line and not line.startswith("#")]
