"""The folder for what is fetched or unpacked once: MSOPS_CACHE, by default ~/.cache/msops-dev."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """The cache's folder `name`. `fill` makes it the first time, while any other process that wants it waits."""
    root = Path(os.environ.get("MSOPS_CACHE") or Path.home() / ".cache/msops-dev").resolve()
    folder = root / name
    ready = folder / "ready"
    if ready.exists():
        return folder
    import fcntl  # Windows has none, and the default test run imports this module

    root.mkdir(parents=True, exist_ok=True)
    with open(root / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not ready.exists():
            shutil.rmtree(folder, ignore_errors=True)  # what an interrupted attempt left
            fill(folder)
            ready.touch()
    return folder
