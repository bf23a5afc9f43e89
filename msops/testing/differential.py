"""One operator against a real MindSpore, on generated calls."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..core import registry
from ..core.primitive import Primitive
from .cases import Case
from .closeness import Difference
from .known import Known
from .recordings import Entry, encoded, results_of
from .reference import Reference
from .results import differences, gradient_sources
from .search import Source

DTYPES = ("float32", "int32", "float32", "float32", "float64", "float16", "int64", "int8", "uint8", "int16", "bool")
NO_KERNEL = re.compile(r"unsupported op|not support|kernel.*(not|fail)|(not|no) .*kernel", re.IGNORECASE)
MOST_CRASHES, MOST_SHRINKS, MOST_FAILED_GRADIENTS = 2, 20, 2
MOST_REFUSALS = 3  # of float32 calls, before any call has run
MOST_ELEMENTS = 2000  # since they travel as text


class Comparison:
    """What came of `count` calls of one primitive: a `verdict`, and the lines of `details` that explain it."""

    def __init__(self, cls: type[Primitive], reference: Reference, count: int, known: Sequence[Known] = ()) -> None:
        self.cls, self.reference, self.known = cls, reference, known
        self.names = [cls.name, *(name for name, other in registry.classes().items() if other is cls)]
        self.agreed: list[Entry] = []  # in all parts that are not excused
        self.obstacles: Counter[str] = Counter()
        self.excuses: Counter[str] = Counter()
        self.smallest: tuple[Case, str] | None = None
        self.without_gradients: set[str] = set()
        self.is_absent = False
        self.crashes = self.failed_gradients = self.refusals = self.differing = 0
        source = Source(cls, DTYPES)
        drawn = [pair for pair in source.drawn(2 * count, cls.name) if _can_travel(pair[0])][:count]
        for pair in sorted(drawn, key=lambda pair: pair[0].size):
            if found := self._try(pair[0]):
                self.smallest = self.smallest or source.shrunk(pair, found, self._try, MOST_SHRINKS)
            has_run = self.agreed or self.smallest or self.excuses
            is_hopeless = self.crashes >= MOST_CRASHES or self.refusals >= MOST_REFUSALS
            if self.is_absent or (is_hopeless and not has_run) or self.crashes > 2 * MOST_CRASHES:
                break

    def _try(self, case: Case) -> str | None:
        """The difference on this call, unless it is listed. One that does not run over there has none."""
        if not _can_travel(case):
            return None
        try:
            call = encoded(case)
        except TypeError as error:
            self.obstacles[str(error)] += 1
            return None
        request = {"names": self.names, "writes": case.written_positions(), **call}
        reply = self.reference.ask(request)
        if "output" not in reply:
            gist = _gist(reply.get("refused") or reply.get("crashed") or "absent")
            self.is_absent = "absent" in reply
            self.crashes += "crashed" in reply
            self.refusals += bool(NO_KERNEL.search(gist)) and _has_float32(case)
            self.obstacles[gist] += 1
            return None
        entry = {**call, "release": self.reference.release, **reply}
        found = differences(case, results_of(entry))
        if not found and self._ask_gradients(case, request, entry):
            found = differences(case, results_of(entry))
        return self._judged(case, entry, found)

    def _judged(self, case: Case, entry: Entry, found: list[Difference]) -> str | None:
        reasons = set()
        for part, sentence in found:
            lines = (line for line in self.known if line.excuses(case, part, release=_numbers(entry["release"])))
            if not (line := next(lines, None)):
                self.differing += 1
                return sentence
            reasons.add(line.reason)
        self.excuses.update(reasons)
        parts = {part for part, _ in found}
        if "gradients" in entry and any(part.startswith("gradients") for part in parts):
            del entry["gradients"], entry["signed"]
            parts = {part for part in parts if not part.startswith("gradients")}
        has_more = entry["written"] and not any(part.startswith("written") for part in parts)
        if not parts or ("error" not in parts and (has_more or parts.isdisjoint(["output", "output[0]"]))):
            self.agreed.append({**entry, "excused": sorted(parts)} if parts else entry)
        return None

    def _ask_gradients(self, case: Case, request: Entry, entry: Entry) -> bool:
        """Add them to the entry. A failure costs a second over there, so a dtype that has had one is let be."""
        dtypes = {x.dtype.name for x in case.arrays if x.dtype.kind == "f"}
        is_hopeless = dtypes & self.without_gradients or (dtypes != {"float32"} and not self._gradient_count())
        if is_hopeless or not (outputs := gradient_sources(case)):
            return False
        reply = self.reference.ask({**request, "outputs": outputs})
        # In 1.5, an operator without a rule gave a bool for each gradient.
        has_gradients = "gradients" in reply and not any(map(_is_bool, reply["gradients"]))
        if has_gradients:
            entry.update(reply, signed=True)
        else:
            self.failed_gradients += 1
            if dtypes != {"float32"} or self.failed_gradients >= MOST_FAILED_GRADIENTS:
                self.without_gradients |= dtypes
        return has_gradients

    def _gradient_count(self) -> int:
        return sum("gradients" in entry for entry in self.agreed)

    @property
    def verdict(self) -> str:
        if self.smallest or self.excuses:
            return "differs" if self.smallest else "differs as listed"
        if self.agreed:
            return "agrees"
        if self.is_absent:
            return "is absent there"
        return "has no kernel there" if any(map(NO_KERNEL.search, self.obstacles)) else "does not run there"

    def details(self) -> list[str]:
        """The first line continues the verdict."""
        counts = f"{len(self.agreed)} calls agree, {self._gradient_count()} with gradients"
        counts += f"; {self.obstacles.total()} did not run there" * bool(self.obstacles)
        counts += f", of which {self.crashes} crashed or hung" * bool(self.crashes)
        if self.smallest:
            case, found = self.smallest
            return [f"{counts}; {self.differing} differ", found, repr(case)]
        if self.agreed or self.excuses:
            return [counts, *(f"{count} calls: {reason}" for reason, count in self.excuses.most_common())]
        reasons = [reason for reason, _ in self.obstacles.most_common()]
        return [] if self.is_absent else ([*filter(NO_KERNEL.search, reasons)] or reasons)[:1]


def _can_travel(case: Case) -> bool:
    """MindSpore had no empty tensors."""
    return case.size <= MOST_ELEMENTS and all(x.size for x in case.arrays)


def _has_float32(case: Case) -> bool:
    return any(x.dtype == np.float32 for x in case.arrays)


def _is_bool(encoded: object) -> bool:
    return isinstance(encoded, dict) and "bool" in encoded


def _numbers(release: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", release)[:2]))


def _gist(message: str) -> str:
    """An error's first line, without the place in MindSpore's C++ that raised it, or general advice."""
    return re.sub(r"\S+\.(cc|h):\d+ \S+\] ", "", message.strip().partition("\n")[0].partition(", Please")[0])[:200]
