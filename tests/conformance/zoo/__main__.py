"""Run model-zoo networks unchanged, and compare them with what a real MindSpore computed.

    python -m tests.conformance.zoo                               every case
    python -m tests.conformance.zoo lenet resnet50                some cases
    python -m tests.conformance.zoo --under 1.10.0 --record lenet

MINDSPORE_GIT names a clone of MindSpore. A case with a file in recorded/ must give the same parameter names and
shapes, outputs and weight gradients. One without, which no real release runs on a CPU, must give finite outputs, and
gradients that are not all zero. MSOPS_RELEASE is set for each case, unless it is set already.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from ..scoreboard import Scoreboard, known_failures
from ..sources import copy_of_model
from ..subject import suite_parser
from .cases import CASES
from .comparison import first_difference, implausibility

HERE = Path(__file__).resolve().parent


class NoResult(Exception):
    pass


def recording_of(name: str) -> Path:
    return HERE / "recorded" / f"{name}.json"


def measure(name: str, version: str, options: argparse.Namespace) -> dict:
    """Run a case in a process of its own, in which msops behaves as the release that `version` names."""
    release = re.search(r"\d+\.\d+", version)[0]
    variables = {"MSOPS_RELEASE": "1.10" if release.startswith("2.") else release, **options.under.environment}
    with tempfile.TemporaryDirectory() as scratch:
        model = copy_of_model(CASES[name].tag, CASES[name].folder, Path(scratch))
        report = Path(scratch, "report.json")
        command = [*options.under.command, HERE / "measure.py", name, report]
        streams = {"capture_output": not options.verbose, "text": True, "errors": "replace"}
        try:
            done = subprocess.run(command, cwd=model, env=variables, timeout=options.timeout, **streams)
        except subprocess.TimeoutExpired:
            raise NoResult(f"no result in {options.timeout} s") from None
        if not report.exists():
            lines = (done.stderr or "").strip().splitlines()
            errors = [line for line in lines if "Error" in line.split(":")[0]] or lines or ["no message"]
            raise NoResult(f"exit {done.returncode}: {errors[-1][:240]}")
        return json.loads(report.read_text())


def attempt(name: str, options: argparse.Namespace) -> str | None:
    """Return why the case fails, or None."""
    recording = recording_of(name)
    expected = json.loads(recording.read_text()) if recording.exists() and not options.record else None
    try:
        result = measure(name, expected["recorded_with"] if expected else CASES[name].tag, options)
    except NoResult as error:
        return str(error)
    if fault := implausibility(result):
        return fault
    if options.record:
        if result["recorded_with"] == "msops":
            sys.exit("Only a real release may record: name one with --under.")
        recording.write_text(json.dumps(result, separators=(",", ":")) + "\n")
    return first_difference(result, expected, CASES[name].half) if expected else None


def main() -> int:
    parser = suite_parser("zoo", __doc__)
    parser.add_argument("names", nargs="*", help="functions of cases/")
    parser.add_argument("--record", action="store_true", help="write recorded/ from this run of a real release")
    parser.add_argument("--timeout", type=int, default=300, help="seconds for one case")
    options = parser.parse_args()
    if unknown := set(options.names) - CASES.keys():
        parser.error(f"no such case: {', '.join(sorted(unknown))}. The cases are {', '.join(CASES)}")

    board = Scoreboard(known_failures("zoo") if options.under.is_msops else {})
    for name in options.names or CASES:
        group = "compared with a recording" if recording_of(name).exists() else "checked only for finite results"
        board.run(group, name, lambda name: attempt(name, options))
    return board.finish()


if __name__ == "__main__":
    sys.exit(main())
