"""Test msops's operators against a real MindSpore in another interpreter, or a back end against them.

    msops compare --against "COMMAND" [OPERATOR ...] [--record PLACE]
    msops compare --backend FILE.py [OPERATOR ...] [--expected FILE]

COMMAND stands in for `python`, and needs MindSpore but not msops. Both sides run the same generated calls, and their
values, dtypes, shapes, written inputs and gradients are compared. The status is 1 on a difference that is not
expected. A back end is a file of functions on arrays, named after the primitives.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib
import io
import os
import shlex
import sys
from collections import Counter
from pathlib import Path

from ..core import registry
from ..core.namespaces import lacking
from ..core.primitive import Primitive
from ..core.settings import target
from ..testing import known, recordings
from ..testing.backends import check_backend
from ..testing.differential import Comparison
from ..testing.operators import COMPARISONS
from ..testing.reference import Reference, StartError
from . import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operators", nargs="*", metavar="OPERATOR", help="a primitive's name (default: all of them)")
    other = parser.add_mutually_exclusive_group(required=True)
    other.add_argument("--against", metavar="COMMAND", help="a Python that has MindSpore")
    other.add_argument("--backend", type=Path, metavar="FILE", help="a Python file of functions")
    parser.add_argument("--expected", type=Path, metavar="FILE", help="a list of the differences that are known")
    parser.add_argument("--record", type=Path, metavar="PLACE", help="keep real results in a .json file, or a folder")
    parser.add_argument("--calls", type=int, help="for each operator (default: 30, or 1000 for a back end)")
    parser.add_argument("--timeout", type=int, default=20, help="the seconds after which a call has hung (default: 20)")


def main(options: argparse.Namespace) -> int:
    primitives = _primitives(options.operators)
    verdicts: Counter[str] = Counter()
    if options.calls is None:
        options.calls = COMPARISONS if options.backend else 30
    if min(options.calls, options.timeout) < 1:
        raise UsageError("--calls and --timeout must be 1 or more")
    try:
        listed = known.read(options.expected or known.KNOWN_DIFFERENCES)
        if options.backend:
            return _check_backend(options, primitives)
    except (OSError, ValueError) as error:
        raise UsageError(error) from None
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
                    comparison = Comparison(cls, reference, options.calls, listed)
                verdicts[comparison.verdict] += 1
                details = "\n    ".join(comparison.details())
                print(f"{cls.name} {comparison.verdict}{': ' * bool(details)}{details}", flush=True)
                if options.record and comparison.agreed and comparison.verdict != "differs" and not cls.random:
                    recordings.save(options.record, cls.name, comparison.agreed)
    except StartError as error:
        raise UsageError(error) from None
    print(f"\nAgainst MindSpore {reference.release}:", *(f"{n:5} {v}" for v, n in verdicts.most_common()), sep="\n")
    return 1 if verdicts["differs"] else 0


def _check_backend(options: argparse.Namespace, primitives: list[type[Primitive]]) -> int:
    if options.record:
        raise UsageError("--record keeps a real MindSpore's results, so it needs --against")
    if not (options.backend.is_file() and options.backend.suffix == ".py"):
        raise UsageError(f"{options.backend} is not a Python file")
    sys.path.insert(0, str(options.backend.parent))  # so a failure's program imports it by name
    module = importlib.import_module(options.backend.stem)
    if not options.backend.samefile(getattr(module, "__file__", None) or os.devnull):
        raise UsageError(f"{options.backend} has the name of another module; rename it")
    classes = {**registry.functions(), **registry.classes()}
    functions = {
        name: value
        for name, value in vars(module).items()
        if callable(value) and classes.get(name, classes.get(name.removesuffix("_grad"))) in primitives
    }
    try:
        print(check_backend(functions, options.expected, examples=options.calls))
    except AssertionError as failure:
        print(failure)
        return 1
    return 0


def _primitives(names: list[str]) -> list[type[Primitive]]:
    classes = registry.classes()
    for name in names:
        if name not in classes:
            raise UsageError(lacking("ops", name, classes))
        if not hasattr(classes[name], "sample"):
            raise UsageError(f"{name} has no `sample`, so no call of it can be generated")
    chosen = [classes[name] for name in names] or registry.primitives()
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
