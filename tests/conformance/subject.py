"""What a suite is run under: this checkout's msops, or whatever `--under` names."""

import argparse
import os
import shlex
import shutil
import sys
from pathlib import Path

from . import reference

ROOT = Path(__file__).resolve().parents[2]


class Subject:
    """A command that stands in for `python` from any folder, and the environment that it needs."""

    def __init__(self, under: str = "msops") -> None:
        self.name, self.is_msops = under, under == "msops"
        self.environment = dict(os.environ)
        if self.is_msops:
            self.command = [sys.executable, "-m", "msops", "run"]
            self.environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
        elif under in reference.DISTRIBUTIONS:
            home = reference.installed(under)
            self.command = [str(home / "bin/python")]
            self.environment = reference.environment(home)
        else:
            words = shlex.split(under)
            program = words and shutil.which(words[0])
            if not program:
                releases = ", ".join(reference.DISTRIBUTIONS)
                raise argparse.ArgumentTypeError(f"{under!r} is neither a command nor one of {releases}")
            self.command = [os.path.abspath(program), *words[1:]]


def suite_parser(suite: str, description: str) -> argparse.ArgumentParser:
    """The command line that the suites have in common."""
    parser = argparse.ArgumentParser(
        prog=f"python -m tests.conformance.{suite}",
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--under",
        type=Subject,
        default="msops",
        help="a real release, such as 1.10.0, or a command that stands in for `python` (default: this checkout)",
    )
    parser.add_argument("--verbose", "-v", action="store_true", help="show each case's own output")
    return parser
