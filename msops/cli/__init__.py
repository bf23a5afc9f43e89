"""The `msops` command. Each module here is a subcommand, with `configure(parser)` and `main(options)`."""

from __future__ import annotations

import argparse
import errno
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Sequence

import msops


class UsageError(Exception):
    """A mistake in what the user asked for. It is shown as one line, without a traceback."""


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # formulas have characters that a console or a file may lack
        sys.stdout.reconfigure(errors="backslashreplace")
    options = _parsed(arguments)
    try:
        status = options.main(options)
        sys.stdout.flush()
    except UsageError as error:
        print(f"{options.prog}: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        if not _reader_has_left(error):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python must not flush to it at exit
        return 0
    return status


def _reader_has_left(error: OSError) -> bool:
    """As `head` does. Windows calls that an invalid argument, like much else, so there only another try tells."""
    if os.name == "nt" and error.errno == errno.EINVAL:
        try:
            print(flush=True)
        except OSError:
            return True
    return isinstance(error, BrokenPipeError)


def _parsed(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="msops", description="Legacy MindSpore (0.5 to 1.10) on NumPy and SciPy.")
    parser.add_argument("--version", action="version", version=f"msops {msops.__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    names = [found.name for found in pkgutil.iter_modules(__path__) if not found.name.startswith("_")]
    for name in set(arguments[:1]) & set(names) or names:  # a command starts without importing the others
        command = importlib.import_module(f"{__name__}.{name}")
        summary = (command.__doc__ or "").partition("\n")[0]
        subparser = subparsers.add_parser(
            name, help=summary, description=command.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        subparser.set_defaults(main=command.main, prog=subparser.prog)
        command.configure(subparser)
    if not arguments:
        parser.exit(2, parser.format_help())
    if arguments[0].endswith(".py"):
        parser.error(f"a command comes first, as in: msops run {' '.join(arguments)}")
    return parser.parse_args(arguments)
