"""Counts a suite's outcomes. A known failure is named as such, and is never a pass."""

import re
import time
from collections import Counter
from collections.abc import Callable
from configparser import ConfigParser
from pathlib import Path
from typing import NamedTuple

KNOWN_FAILURES = Path(__file__).with_name("known_failures.ini")


class KnownFailure(NamedTuple):
    cause: str
    error: str  # a pattern, so that the case cannot fail in a new way unnoticed


def known_failures(suite: str) -> dict[str, KnownFailure]:
    """What msops is known to fail, by the name of a case or of a whole file."""
    causes = ConfigParser(interpolation=None)
    causes.read_string(KNOWN_FAILURES.read_text(encoding="utf-8"))
    return {
        case: KnownFailure(cause, entry["error"])
        for cause, entry in causes.items()
        for case in entry.get(suite, "").split()
    }


class Scoreboard:
    def __init__(self, known: dict[str, KnownFailure]) -> None:
        self.known = known
        self.total, self.passed, self.causes = Counter(), Counter(), Counter()

    def add(self, group: str, case: str, error: str | None) -> str:
        """Count one outcome, and return the verdict on it."""
        self.total[group] += 1
        listed = self.known.get(case) or self.known.get(case.partition("::")[0])
        if error is None:
            self.passed[group] += 1
            return "ok, though listed as a known failure" if listed else "ok"
        if listed and re.search(listed.error, error):
            self.causes[listed.cause] += 1
            return f"known failure: {listed.cause}"
        return f"FAILED: {error}"

    def run(self, group: str, case: str, attempt: Callable[[str], str | None]) -> None:
        """Count and print what `attempt(case)` returns: why the case fails, or None."""
        start = time.monotonic()
        verdict = self.add(group, case, attempt(case))
        print(f"{case:32} {time.monotonic() - start:5.1f} s  {verdict}", flush=True)

    def finish(self) -> int:
        """Print the figures, and return the exit status: 1 if a failure is not a known one."""
        print()
        for cause, count in self.causes.most_common():
            print(f"{count:5} known: {cause}")
        for group, count in self.total.items():
            print(f"{self.passed[group]:5}/{count:<5} {group}")
        total, passed, known = self.total.total(), self.passed.total(), self.causes.total()
        print(f"{passed} of {total} passed; known failures: {known}; other failures: {total - passed - known}")
        return int(passed + known < total)
