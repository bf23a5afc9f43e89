"""A forked child has only the thread that forked. Whatever another thread was in the middle of, it never finishes."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType

_PATIENCE_SECONDS = 10  # the import may itself be waiting for the thread that forks


def after_fork(start_afresh: Callable[[], object]) -> None:
    """Have every forked child call this first."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=start_afresh)


def _let_imports_finish() -> None:
    """msops imports much on first use, on any thread. A child would wait for ever for a module that is half done."""
    deadline, this_thread = time.monotonic() + _PATIENCE_SECONDS, threading.get_ident()
    while time.monotonic() < deadline and any(
        _imports_for_msops(frame) for thread, frame in sys._current_frames().items() if thread != this_thread
    ):
        time.sleep(0.002)


def _imports_for_msops(frame: FrameType | None) -> bool:
    is_importing = False
    while frame:
        is_importing |= frame.f_code.co_filename == "<frozen importlib._bootstrap>"
        if is_importing and frame.f_globals.get("__name__", "").startswith("msops."):
            return True
        frame = frame.f_back
    return False


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_let_imports_finish)
