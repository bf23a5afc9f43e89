"""Train and evaluate whole model-zoo projects by their own unchanged scripts, on synthetic data.

    python -m tests.conformance.projects                                       every project
    python -m tests.conformance.projects --under 1.3.0 --device CPU lenet_v1_3

MINDSPORE_GIT names a clone of MindSpore. The projects import what requirements.txt, in this folder, lists.

Each project keeps its default device, Ascend, unless --device names another. DEVICE_ID, RANK_SIZE and the like are left
unset, as they are for a user who skips the shell launchers.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from ..scoreboard import Scoreboard, known_failures
from ..subject import suite_parser
from .cases import CASES
from .project import Failure, Workspace


def attempt(name: str, options: argparse.Namespace) -> str | None:
    """Return why the project fails, or None."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            CASES[name](Workspace(Path(folder), options))
        except Failure as failure:
            return str(failure)
    return None


def main() -> int:
    parser = suite_parser("projects", __doc__)
    parser.add_argument("names", nargs="*", help=", ".join(CASES))
    parser.add_argument("--device", help="the device_target to ask for; a real release needs CPU")
    parser.add_argument("--timeout", type=int, default=600, help="seconds for one script")
    options = parser.parse_args()
    if unknown := set(options.names) - CASES.keys():
        parser.error(f"no such project: {', '.join(sorted(unknown))}. The projects are {', '.join(CASES)}")

    board = Scoreboard(known_failures("projects") if options.under.is_msops else {})
    for name in options.names or CASES:
        board.run("projects", name, lambda name: attempt(name, options))
    return board.finish()


if __name__ == "__main__":
    sys.exit(main())
