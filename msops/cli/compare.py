"""Test msops's operators against a real MindSpore in another interpreter.

    msops compare --against "COMMAND" [OPERATOR ...] [--record PLACE]

COMMAND stands in for `python`, and needs MindSpore but not msops. Both sides run the same generated calls, and their
values, dtypes, shapes, written inputs and gradients are compared. The status is 1 if an operator differs that is not
in the list of known differences.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import os
import shlex
from collections import Counter
from pathlib import Path

from ..core import registry
from ..core.namespaces import lacking
from ..core.primitive import Primitive
from ..core.settings import target
from ..testing import recordings
from ..testing.differential import Comparison
from ..testing.reference import Reference, StartError
from . import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operators", nargs="*", metavar="OPERATOR", help="a primitive's name (default: all of them)")
    parser.add_argument("--against", required=True, metavar="COMMAND", help="a Python that has MindSpore")
    parser.add_argument("--record", type=Path, metavar="PLACE", help="keep real results in a .json file, or a folder")
    parser.add_argument("--calls", type=int, default=30, help="how many to generate for each operator (default: 30)")
    parser.add_argument("--timeout", type=int, default=20, help="the seconds after which a call has hung (default: 20)")


def main(options: argparse.Namespace) -> int:
    primitives = _primitives(options.operators)
    verdicts: Counter[str] = Counter()
    if min(options.calls, options.timeout) < 1:
        raise UsageError("--calls and --timeout must be 1 or more")
    if options.record and options.record.is_file() and not recordings.is_recording(options.record):
        raise UsageError(f"{options.record} exists, and is not a recording")
    try:
        with contextlib.closing(Reference(_words(options.against), options.timeout)) as reference:
            reference.start()
            try:
                target.choose_release(reference.release)
            except ValueError:  # a later release is compared with our newest
                target.choose_release(None)
            for cls in primitives:
                with contextlib.redirect_stdout(io.StringIO()):  # Print is one of the operators
                    comparison = Comparison(cls, reference, options.calls)
                verdicts[comparison.verdict] += 1
                details = "\n    ".join(comparison.details())
                print(f"{cls.name} {comparison.verdict}{': ' * bool(details)}{details}", flush=True)
                if options.record and comparison.agreed and comparison.verdict != "differs" and not cls.random:
                    recordings.save(options.record, cls.name, comparison.agreed)
    except StartError as error:
        raise UsageError(error) from None
    print(f"\nAgainst MindSpore {reference.release}:", *(f"{n:5} {v}" for v, n in verdicts.most_common()), sep="\n")
    return 1 if verdicts["differs"] else 0


def _primitives(names: list[str]) -> list[type[Primitive]]:
    known = registry.classes()
    for name in names:
        if name not in known:
            raise UsageError(lacking("ops", name, known))
        if not hasattr(known[name], "sample"):
            raise UsageError(f"{name} has no `sample`, so no call of it can be generated")
    chosen = [known[name] for name in names] or registry.primitives()
    return [cls for cls in dict.fromkeys(chosen) if hasattr(cls, "sample")]


def _words(command: str) -> list[str]:
    if os.path.isfile(command):  # a path may have spaces
        return [command]
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.sep == "\\" else command)  # there it escapes nothing
    except ValueError as error:
        raise UsageError(f"cannot read the command after --against: {error}") from None
    if not words:
        raise UsageError("--against needs a command, such as the path of a Python that has MindSpore")
    return words
