"""Switching the name `mindspore` on, for this process and those that it starts."""

from __future__ import annotations

import atexit
import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..communication.job import end_the_job_on_error
from ..communication.launcher import job_variables, rank_variables
from ..core.settings import target
from . import cloud, old_libraries
from .facade import Facade, Finder
from .tracebacks import shorten_uncaught_errors

if TYPE_CHECKING:
    from .survey.choice import Program

STARTUP = str(Path(__file__).with_name("startup"))
DETECT_NAN, PROFILE, FULL_TRACEBACK = "MSOPS_DETECT_NAN", "MSOPS_PROFILE", "MSOPS_FULL_TRACEBACK"
_EARLIEST = "MSOPS_EARLIEST_RELEASE"  # how a child process learns what the evidence has ruled out


class _Switch(Finder):
    """Until `mindspore` is imported, a program may still name its release in the environment."""

    objection: Exception | None = None  # why it must

    def create_module(self, spec: ModuleSpec) -> Facade:
        if spec.name == "mindspore":
            if shell := _running_shell():  # as in a kernel under `msops run -- jupyter lab`
                load_ipython_extension(shell)
            if release := named_release():
                target.choose_release(release)
            elif self.objection:
                raise self.objection
        return super().create_module(spec)


SWITCH = _Switch()


def install(release: str | None = None) -> None:
    """Make `import mindspore` give msops.

    Where releases differ, it takes the side of `release`, such as "1.3", or else of the one that the project shows.
    """
    from .survey import commands

    if release is None and (shell := _running_shell()):
        load_ipython_extension(shell)
    else:
        install_for(commands.of_this_process, release, 'msops.install(release="1.10")')


def install_for(program: Callable[[], Program], release: str | None, advice: str) -> None:
    """`install` for any program. `advice` shows how its user would name a release."""
    release = named_release() if release is None else release
    if release is not None:
        follow(release)
    elif SWITCH not in sys.meta_path:
        follow_evidence(program(), advice)
    switch_on()


def switch_on() -> None:
    """The release is settled by now. A child process starts here, with that of its parent."""
    if not isinstance(sys.modules.get("mindspore"), (Facade, type(None))):
        raise RuntimeError("a real MindSpore is already imported; call msops.install() before `import mindspore`")
    os.environ.update(environment() | rank_variables())
    if earliest := os.environ.get(_EARLIEST):
        target.rule_out_before(earliest)
    end_the_job_on_error()
    _default_to_one_device()
    if SWITCH not in sys.meta_path:
        sys.meta_path.insert(0, SWITCH)
        sys.meta_path.append(cloud.Finder())
        old_libraries.restore()


def named_release() -> str | None:
    """The release in the environment, where the user or a parent process has put it."""
    return os.environ.get(target.VARIABLE) or None


def follow(release: str | None) -> None:
    """Behave as a release, unless it is too late: what was built since the import follows the one before."""
    if (
        "mindspore" in sys.modules
        and target.numbers_of(release or "1.10")[:2] != target.numbers_of(target.version())[:2]
    ):
        raise RuntimeError(
            f"the release {release} was chosen too late, as mindspore is already imported as {target.version()}; "
            "start again, and choose it before the first import"
        )
    target.choose_release(release)


def rule_out_before(release: str) -> None:
    """The program is no older than this, here and in the processes that it starts."""
    os.environ[_EARLIEST] = release
    target.rule_out_before(release)


def follow_evidence(program: Program, advice: str) -> None:
    """Follow the release that a program's project shows, and say so unless it is the default."""
    verdict = program.verdict()
    verdict.insist(advice)
    rule_out_before(verdict.fitting[0])
    if verdict.release:
        follow(verdict.release)
    if verdict.reasons:
        print(f"msops: {verdict}", file=sys.stderr)


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext msops` calls."""
    from .notebooks import CellWatch

    CellWatch.attach(shell)


def _running_shell() -> Any:
    """IPython, if it is running a cell."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    return shell if shell and shell.history_manager.input_hist_raw[-1] else None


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
    os.environ.setdefault("ASCEND_DEVICE_ID", os.environ["DEVICE_ID"])
