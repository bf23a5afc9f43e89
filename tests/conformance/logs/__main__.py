"""Train seeded model-zoo projects by their own scripts, and compare the losses with a real release's log.

    python -m tests.conformance.logs                    every project
    python -m tests.conformance.logs --record lenet     train it under its real release, and keep that log

MINDSPORE_GIT names a clone of MindSpore, and MODELS_GIT one of mindspore-ai/models.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from ..projects.project import NUMBER, Failure, Workspace
from ..scoreboard import Scoreboard, known_failures
from ..subject import Subject, suite_parser
from .cases import CASES, Training

HERE = Path(__file__).parent
STEPS, TOLERANCE = 20, 1e-3


def first_losses(training: Training, options: argparse.Namespace) -> list[float]:
    """The script is stopped once it has printed enough."""
    command = [*options.under.command, HERE / "launch.py", training.cores, "train.py"]
    command += [f"--{name}={value}" for name, value in training.flags.items()]
    place = {"cwd": training.project.root, "env": {**training.project.environment(), "PYTHONUNBUFFERED": "1"}}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "errors": "replace"}
    log, losses = "", []
    with subprocess.Popen(list(map(str, command)), **place, **streams) as script:
        alarm = threading.Timer(options.timeout, script.kill)
        alarm.start()
        try:
            while len(losses) < STEPS and (line := script.stdout.readline()):
                log += line
                losses += map(float, re.findall("loss is " + NUMBER, line))
        finally:
            alarm.cancel()
            script.kill()
    if options.verbose:
        print(log)
    if len(losses) < STEPS:
        raise Failure(f"train.py printed {len(losses)} of {STEPS} losses:\n{log[-1500:]}")
    return losses[:STEPS]


def attempt(name: str, options: argparse.Namespace) -> str | None:
    """Return why the project fails, or None."""
    release, prepare = CASES[name]
    recording = HERE / "recorded" / f"{name}.json"
    if options.record:
        options.under = Subject(release)
    options.under.environment["MSOPS_RELEASE"] = release
    with tempfile.TemporaryDirectory() as folder:
        try:
            losses = first_losses(prepare(Workspace(Path(folder), options)), options)
        except Failure as failure:
            return str(failure)
    if options.record:
        recording.write_text(json.dumps({"release": release, "losses": losses}) + "\n")
        return None
    real = json.loads(recording.read_text())["losses"]
    gaps = [round(abs(ours - theirs), 9) for ours, theirs in zip(losses, real)]
    print(f"{name}: from {real[0]:.4g} to {real[-1]:.4g}, and at most {max(gaps):.1e} apart")
    wrong = [step for step, gap in enumerate(gaps) if not gap <= TOLERANCE]
    return f"step {wrong[0] + 1} gave {losses[wrong[0]]}, and in {release} {real[wrong[0]]}" if wrong else None


def main() -> int:
    parser = suite_parser("logs", __doc__)
    parser.add_argument("names", nargs="*", help=", ".join(CASES))
    parser.add_argument("--record", action="store_true", help="replace the recorded logs")
    parser.add_argument("--timeout", type=int, default=600, help="seconds for one script")
    parser.set_defaults(device="CPU")
    options = parser.parse_args()
    if unknown := set(options.names) - CASES.keys():
        parser.error(f"no such project: {', '.join(sorted(unknown))}. The projects are {', '.join(CASES)}")

    board = Scoreboard(known_failures("logs") if options.under.is_msops else {})
    for name in options.names or CASES:
        board.run("logs", name, lambda name: attempt(name, options))
    return board.finish()


if __name__ == "__main__":
    sys.exit(main())
