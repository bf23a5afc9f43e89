"""How many cores this process may keep busy. It imports no library, since a launcher asks before NumPy is loaded."""

from __future__ import annotations

import functools
import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_MEMBERSHIPS, _CONTROL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def usable_cores(process: int = 0) -> int:
    """Those that the process, by default this one, may run on; or fewer, if our container has a quota."""
    try:
        cores = len(os.sched_getaffinity(process))
    except (AttributeError, OSError):  # only Linux tells
        cores = os.cpu_count() or 1
    return min((cores, *_quotas()))


@functools.cache
def _quotas() -> tuple[int, ...]:
    """In cores, of this process's control groups and of those around them."""
    found = []
    for group in _groups():
        for files in ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]:  # versions 2 and 1
            with suppress(OSError, ValueError):  # there is no such file, or its quota is "max"
                quota, period = (int(word) for name in files for word in (group / name).read_text().split())
                found += [math.ceil(quota / period)] if quota > 0 else []
    return tuple(found)


def _groups() -> Iterator[Path]:
    with suppress(OSError):
        for line in _MEMBERSHIPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                group = PurePosixPath(path.lstrip("/"))
                yield from (_CONTROL_GROUPS / controllers / part for part in (group, *group.parents))
