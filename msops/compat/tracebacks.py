"""Shorter tracebacks. Every cell adds five frames of msops's, among which the user's own line is hard to find."""

from __future__ import annotations

import os
import sys
from types import TracebackType

PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
FEW = 4  # so many frames do no harm


def shorten_uncaught_errors() -> None:
    """Only what is printed as the program ends changes. A handler or a debugger sees every frame."""
    print_error = sys.excepthook

    def print_shortened(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        entries = _entries(traceback)
        kept = [entry for entry in entries if _is_telling(entry)]
        if (hidden := len(entries) - len(kept)) <= FEW:
            return print_error(kind, error, traceback)
        print(f"msops: {hidden} inner frames are left out; `msops run --full-traceback` shows them", file=sys.stderr)
        short = None
        for entry in reversed(kept):
            short = TracebackType(short, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
        print_error(kind, error.with_traceback(short), short)

    sys.excepthook = print_shortened


def _entries(traceback: TracebackType | None) -> list[TracebackType]:
    entries = []
    while traceback:
        entries.append(traceback)
        traceback = traceback.tb_next
    return entries


def _is_telling(entry: TracebackType) -> bool:
    """Code that is not ours, a layer's `construct`, and the line that raised."""
    code = entry.tb_frame.f_code
    return not code.co_filename.startswith(PACKAGE) or code.co_name == "construct" or entry.tb_next is None
