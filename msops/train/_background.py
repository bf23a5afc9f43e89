"""Saves that run beside training. None is lost to an exit or a fork, and no failure goes unreported."""

from __future__ import annotations

import multiprocessing
import os
import threading
from collections.abc import Callable
from contextlib import suppress

from ..core.settings import log

_saves: list[_Save] = []  # those that run, and those whose failure is yet to be raised
_process = os.getpid()


class _Save(threading.Thread):
    error: Exception | None = None

    def run(self) -> None:
        try:
            super().run()
        except Exception as error:  # noqa: BLE001
            log.error(f"a checkpoint was not saved: {error}")
            self.error = error


def run_save(write: Callable[[], None], in_background: bool) -> None:
    """Call `write` after all earlier saves. If one of those failed, that is raised, but this one still happens."""
    earlier = _waited_for()
    if in_background and _can_outlive_the_call():
        started = _Save(target=write, daemon=False)  # Python waits for such a thread before it exits
        started.start()
        _saves.append(started)
    else:
        write()
    _forget(earlier)


def _can_outlive_the_call() -> bool:
    """Nothing waits for the threads of a worker that its pool ends, or for those that start during the exit."""
    return os.getpid() == _process and not multiprocessing.parent_process() and threading.main_thread().is_alive()


def finish_saving() -> None:
    """Wait for the saves in the background, and raise what they raised."""
    _forget(_waited_for())


def is_saving() -> bool:
    return any(one.is_alive() for one in list(_saves))


def _waited_for() -> list[_Save]:
    saves = list(_saves)
    for one in saves:
        one.join()
    return saves


def _forget(saves: list[_Save]) -> None:
    for one in saves:
        with suppress(ValueError):  # another thread came first
            _saves.remove(one)
    for one in saves:
        if one.error:
            raise one.error


if hasattr(os, "register_at_fork"):  # a child may load what its parent has just saved
    os.register_at_fork(before=_waited_for, after_in_child=_saves.clear)
