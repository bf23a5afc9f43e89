"""Switching the name `mindspore` on, for this process and those that it starts."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from ..core import releases
from . import aged
from .facade import Facade, Finder

STARTUP = str(Path(__file__).with_name("startup"))


def install(release: str | None = None) -> None:
    """Make `import mindspore` give msops. `release`, such as "1.3", takes that release's side where they differ."""
    if not isinstance(sys.modules.get("mindspore"), (Facade, type(None))):
        raise RuntimeError("a real MindSpore is already imported; call msops.install() before `import mindspore`")
    if release is not None:
        releases.choose(release)
    os.environ.update(environment())
    _default_to_one_device()
    if not any(isinstance(finder, Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, Finder())
        aged.restore()


def environment() -> dict[str, str]:
    """The variables with which a new Python process installs msops as it starts."""
    search_path = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path and path != STARTUP]
    return {"PYTHONPATH": os.pathsep.join([STARTUP, *search_path]), releases.VARIABLE: releases.chosen() or ""}


def _default_to_one_device() -> None:
    """Set what the shell launchers exported and scripts read without a default, unless the user has."""
    for name, value in {"DEVICE_ID": "0", "RANK_ID": "0", "RANK_SIZE": "1"}.items():
        os.environ.setdefault(name, value)
    os.environ.setdefault("DEVICE_NUM", os.environ["RANK_SIZE"])
