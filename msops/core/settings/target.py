"""The release and the device that a program was written for, and the kind of fact that depends on them."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from . import log

VARIABLE = "MSOPS_RELEASE"
OLDEST, NEWEST = (0, 1), (1, 10)
DEVICES = ("CPU", "GPU", "Ascend")

_release: tuple[int, ...] | None = None
_device = "CPU"
_earliest = "0.5"  # that the program may have been written for


class When(NamedTuple):
    """Some releases, both ends included, on some devices. "1.0" means every 1.0.x, and "1.0.0" only that one."""

    since: str = "0.1"
    until: str = "1.10"
    on: str = " ".join(DEVICES)

    def covers(self, release: tuple[int, ...], device: str) -> bool:
        first, last = numbers_of(self.since), numbers_of(self.until)
        release = (*release, 99)[:3]  # a release without its third number is the last of its line
        return first <= release and release[: len(last)] <= last and device in self.on.split()


class Difference:
    """A behaviour that only some releases or devices had. It is true while the program's target is one of those.

    `names` are the legacy names through which a program meets it, as `compat/survey` spells them.
    """

    def __init__(self, subject: str, *when: When, then: str, otherwise: str, names: str) -> None:
        self.subject, self.when, self.then, self.otherwise, self.names = subject, when, then, otherwise, names.split()
        self._verdicts: dict[object, bool] = {}
        self._has_warned = False

    def holds_for(self, release: str, device: str = "CPU") -> bool:
        return any(when.covers(numbers_of(release), device) for when in self.when)

    def __bool__(self) -> bool:
        target = _release, _device
        if target not in self._verdicts:
            self._verdicts[target] = any(when.covers(_release or NEWEST, _device) for when in self.when)
        return self._verdicts[target]

    def may_have_held(self) -> bool:
        """Whether nothing tells on which side of this row the program was written."""
        return not _release and self.holds_for(_earliest, _device)

    def hint(self) -> str:
        """A sentence for the end of an error that this behaviour would have avoided."""
        last = self.when[0].until
        return "" if _release else f" If this was written for MindSpore {last} or before, try --release {last}."

    def warn(self, effect: str) -> None:
        """Tell once of something that did more in the releases of this row, unless the program has named its own."""
        if not _release and not self._has_warned:
            self._has_warned = True
            log.warning(effect)


def choose_release(release: str | None) -> None:
    """Behave as `release`, such as "1.3"; or with None as the newest."""
    global _release
    _release = None if release is None else numbers_of(release)


def rule_out_before(release: str) -> None:
    global _earliest
    _earliest = release


def chosen_release() -> str | None:
    return ".".join(map(str, _release)) if _release else None


def version() -> str:
    """What `mindspore.__version__` says."""
    return ".".join(map(str, (*(_release or NEWEST), 0)[:3]))


def choose_device(name: str) -> None:
    global _device
    _device = name


def device() -> str:
    return _device


def numbers_of(release: str) -> tuple[int, ...]:
    if not isinstance(release, str):
        raise TypeError(f"a release is a string, since the number 1.10 is 1.1, but got {release!r}")
    found = re.fullmatch(r"v?(\d+\.\d+(\.\d+)?)(-?[a-z]+\d*)?", release.strip())
    numbers = tuple(map(int, found[1].split("."))) if found else ()
    if not OLDEST <= numbers[:2] <= NEWEST:
        raise ValueError(f"{release!r} is not a release that msops covers; name one from 0.5 to 1.10, such as 1.3")
    return numbers


try:
    choose_release(os.environ.get(VARIABLE) or None)
except ValueError as error:
    raise ValueError(f"{VARIABLE}: {error}") from None
