"""One operator against a real MindSpore, on generated calls."""

from __future__ import annotations

import contextlib
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ..core import registry
from ..core.primitive import Primitive
from ..core.sampling import Draw
from .cases import Case
from .recordings import Entry, encoded, results_of
from .reference import Reference
from .results import disagreement, gradient_sources
from .worker import flattened

KNOWN_DIFFERENCES = Path(__file__).with_name("known_differences.txt")
DTYPES = ("float32", "int32", "float32", "float32", "float64", "float16", "int64", "int8", "uint8", "int16", "bool")
NO_KERNEL = re.compile(r"unsupported op|not support|kernel.*(not|fail)|(not|no) .*kernel", re.IGNORECASE)
MOST_CRASHES, MOST_SHRINKS, MOST_FAILED_GRADIENTS = 3, 40, 3


def known_differences() -> dict[str, str]:
    """The reason for each operator that knowingly differs from MindSpore 1.10 on the CPU."""
    reasons: dict[str, str] = {}
    for line in KNOWN_DIFFERENCES.read_text(encoding="utf-8").splitlines():
        name, _, reason = line.partition(": ")
        reasons[name] = f"{reasons.get(name, '')} {reason}".strip()
    return reasons


class Choices:
    """The integers behind one call, each as its distance from the simplest. Those not `given` are random, or 0."""

    def __init__(self, given: Sequence[int] = (), generator: random.Random | None = None) -> None:
        self.given, self.generator = iter(given), generator
        self.made: list[int] = []

    def __call__(self, low: int, high: int) -> int:
        fresh = self.generator.randint(0, high - low) if self.generator else 0
        self.made.append(min(next(self.given, fresh), high - low))
        return low + self.made[-1]


class Comparison:
    """What came of `count` calls of one primitive: a `verdict`, and the lines of `details` that explain it."""

    def __init__(self, cls: type[Primitive], reference: Reference, count: int) -> None:
        self.cls, self.reference = cls, reference
        self.names = [cls.name, *(name for name, other in registry.classes().items() if other is cls)]
        self.agreed: list[Entry] = []
        self.obstacles: Counter[str] = Counter()
        self.smallest: tuple[Case, str] | None = None
        self.is_absent = False
        self.crashes = self.failed_gradients = 0
        generator = random.Random(cls.name)
        drawn = [self._drawn(Choices(generator=generator)) for _ in range(count)]
        for case, choices in sorted(drawn, key=lambda pair: _size(pair[0])):
            found = self._try(case)
            if found and not self.smallest:
                self.smallest = self._shrunk(case, choices, found)
            if self.is_absent or (self.crashes >= MOST_CRASHES and not self.agreed):
                break

    def _drawn(self, choices: Choices) -> tuple[Case, list[int]]:
        return Case(self.cls, self.cls.sample(Draw(choices, DTYPES))), choices.made

    def _try(self, case: Case) -> str | None:
        """The difference on this call. One that does not run over there has none."""
        if any(isinstance(x, np.ndarray) and not x.size for x in flattened(case.inputs)):
            return None  # MindSpore had no empty tensors
        try:
            call = encoded(case)
        except TypeError as error:
            self.obstacles[str(error)] += 1
            return None
        request = {"names": self.names, "writes": case.written_positions(), **call}
        reply = self.reference.ask(request)
        if "output" not in reply:
            self.is_absent = "absent" in reply
            self.crashes += "crashed" in reply
            self.obstacles[_gist(reply.get("refused") or reply.get("crashed") or "absent")] += 1
            return None
        entry = {**call, "release": self.reference.release, **reply}
        found = disagreement(case, results_of(entry))
        if not found and self._ask_gradients(case, request, entry):
            found = disagreement(case, results_of(entry))
        if not found:
            self.agreed.append(entry)
        return found

    def _ask_gradients(self, case: Case, request: Entry, entry: Entry) -> bool:
        """Add them to the entry. A failure is slow over there, so an operator that seems to have none is let be."""
        is_hopeless = self.failed_gradients >= MOST_FAILED_GRADIENTS and not self._gradient_count()
        if is_hopeless or not (outputs := gradient_sources(case)):
            return False
        reply = self.reference.ask({**request, "outputs": outputs})
        if "gradients" in reply:
            entry.update(reply)
        elif any(getattr(x, "dtype", None) == np.float32 for x in flattened(case.inputs)):
            self.failed_gradients += 1
        return "gradients" in reply

    def _gradient_count(self) -> int:
        return sum("gradients" in entry for entry in self.agreed)

    def _shrunk(self, case: Case, choices: list[int], found: str) -> tuple[Case, str]:
        """Make one choice after another simpler, as long as the results still differ."""
        tried, position = {repr(case)}, 0
        while position < len(choices) and len(tried) < MOST_SHRINKS:
            for smaller, made in self._simpler(choices, position):
                if repr(smaller) not in tried and _size(smaller) <= _size(case):
                    tried.add(repr(smaller))
                    if still := self._try(smaller):
                        case, choices, found = smaller, made, still
                        break
            position += 1
        return case, found

    def _simpler(self, choices: list[int], position: int) -> Iterator[tuple[Case, list[int]]]:
        for simpler in range(min(choices[position], 2)):
            with contextlib.suppress(ValueError):  # a simpler choice may leave a later one with nothing to draw
                yield self._drawn(Choices([*choices[:position], simpler, *choices[position + 1 :]]))

    @property
    def verdict(self) -> str:
        if self.smallest:
            return "differs as listed" if self.cls.name in known_differences() else "differs"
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
            return [counts, found, repr(case), *filter(None, [known_differences().get(self.cls.name)])]
        if self.agreed:
            return [counts]
        reasons = [reason for reason, _ in self.obstacles.most_common()]
        return [] if self.is_absent else ([*filter(NO_KERNEL.search, reasons)] or reasons)[:1]


def _size(case: Case) -> int:
    return sum(x.size + x.ndim for x in flattened(case.inputs) if isinstance(x, np.ndarray))


def _gist(message: str) -> str:
    """An error's first line, without the place in MindSpore's C++ that raised it, or general advice."""
    return re.sub(r"\S+\.(cc|h):\d+ \S+\] ", "", message.strip().partition("\n")[0].partition(", Please")[0])[:200]
