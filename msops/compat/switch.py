"""Switching the name `mindspore` on, for this process and those that it starts."""

from __future__ import annotations

import atexit
import os
import sys
from pathlib import Path

from ..communication.job import end_the_job_on_error
from ..communication.launcher import job_variables, rank_variables
from ..core.settings import target
from . import old_libraries
from .facade import Facade, Finder
from .tracebacks import shorten_uncaught_errors

STARTUP = str(Path(__file__).with_name("startup"))
DETECT_NAN, PROFILE, FULL_TRACEBACK = "MSOPS_DETECT_NAN", "MSOPS_PROFILE", "MSOPS_FULL_TRACEBACK"


def install(release: str | None = None) -> None:
    """Make `import mindspore` give msops. `release`, such as "1.3", takes that release's side where they differ."""
    if not isinstance(sys.modules.get("mindspore"), (Facade, type(None))):
        raise RuntimeError("a real MindSpore is already imported; call msops.install() before `import mindspore`")
    if release is not None:
        target.choose_release(release)
    os.environ.update(environment() | rank_variables())
    end_the_job_on_error()
    _default_to_one_device()
    if not any(isinstance(finder, Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, Finder())
        old_libraries.restore()


def load_ipython_extension(_shell: object) -> None:
    """What `%load_ext msops` calls."""
    install()


def start_tools() -> None:
    """Act on the options of `msops run`. Child processes inherit all but `--profile`."""
    if not os.environ.get(FULL_TRACEBACK):
        shorten_uncaught_errors()

    if os.environ.pop(PROFILE, ""):
        from ..core.state import attach
        from ..explain.profiling import Profile

        costs, owner = Profile(), os.getpid()
        attach(costs)

        @atexit.register
        def report() -> None:
            if os.getpid() == owner:  # not a fork
                print(costs, file=sys.stderr)

    if os.environ.get(DETECT_NAN):  # the later observer is the outer one, so the profile does not count its time
        from ..core.state import attach
        from ..explain.nans import NanDetector

        attach(NanDetector())


def environment() -> dict[str, str]:
    """The variables with which a new Python process installs msops as it starts."""
    search_path = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path and path != STARTUP]
    ours = {"PYTHONPATH": os.pathsep.join([STARTUP, *search_path]), target.VARIABLE: target.chosen_release() or ""}
    return ours | job_variables()


def _default_to_one_device() -> None:
    """Set what the shell launchers exported and scripts read without a default, unless the user has."""
    for name, value in {"DEVICE_ID": "0", "RANK_ID": "0", "RANK_SIZE": "1"}.items():
        os.environ.setdefault(name, value)
    os.environ.setdefault("DEVICE_NUM", os.environ["RANK_SIZE"])
