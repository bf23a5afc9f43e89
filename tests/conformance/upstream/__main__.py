"""Run the files of MindSpore's own test suite that files.tsv lists, unchanged, and count what passes.

    python -m tests.conformance.upstream                         all of them
    python -m tests.conformance.upstream nn probability          some groups
    python -m tests.conformance.upstream v1.7.0                  what is new or changed in one later tag
    python -m tests.conformance.upstream -v gpu/test_conv2d_op   the files whose path holds this text
    python -m tests.conformance.upstream --under 1.5.2 --on-cpu --sample 20

MINDSPORE_GIT names a clone of MindSpore. The list fixes how many cases a file has, so a case that is skipped, never
collected or lost to a timeout is a failure.
"""

import argparse
import csv
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ..scoreboard import Scoreboard, known_failures
from ..sources import unpacked
from ..subject import suite_parser
from . import job

ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "PYTHONHASHSEED": "0",
}
#: The release that msops is told to be. The commit is `master` of July 2022, which became 1.9.
RELEASES = {"v1.7.0": "1.7", "f02867e3": "1.9"}
Entry = dict[str, str]  # a row of files.tsv


def read_list(path: Path) -> list[Entry]:
    rows = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    return list(csv.DictReader(rows, delimiter="\t", restval=""))


def select(entries: list[Entry], filters: list[str], sample: int | None) -> list[Entry]:
    wanted = []
    for text in filters:
        in_group = [entry for entry in entries if text in (entry["group"], entry["tag"])]
        matching = in_group or [entry for entry in entries if text in entry["file"]]
        if not matching:
            sys.exit(f"No group or file matches {text}.")
        wanted += matching
    if filters:
        entries = [entry for entry in entries if entry in wanted]
    if sample:
        drawn = random.Random(0).sample(entries, min(sample, len(entries)))
        entries = [entry for entry in entries if entry in drawn]
    return entries


def run_jobs(entries: list[Entry], release: str, options: argparse.Namespace, scratch: Path) -> None:
    """Leave in `scratch` a report for each entry, and the jobs' log."""
    folders = {entry["tag"]: str(unpacked(entry["tag"])) for entry in entries}
    settings = {name: getattr(options, name) for name in ("timeout", "memory", "on_cpu", "verbose")}
    (scratch / "plan.json").write_text(json.dumps({"entries": entries, "folders": folders, "options": settings}))
    command = [*options.under.command, job.__file__]
    variables = {**options.under.environment, **ENVIRONMENT, "MSOPS_RELEASE": release, "TMPDIR": str(scratch)}
    with open(scratch / "log", "a") as log:
        output = None if options.verbose else log
        jobs = [
            subprocess.Popen(
                command, cwd=scratch, env=variables, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
            for _ in entries[: options.jobs]
        ]
        try:
            for process in jobs:
                process.wait()
        finally:
            for process in jobs:
                process.terminate()
                process.wait()


def outcomes_of(entry: Entry, report: Path) -> Iterator[tuple[str, str | None]]:
    """Yield (case, error line or None) exactly as many times as the list says."""
    if report.exists():
        found = job.outcomes(report)
    else:
        last_words = report.with_name("log").read_text(errors="replace").strip().rpartition("\n")[2]
        found = {job.WHOLE_FILE: f"job died: {last_words}"}
    fault = found.pop(job.WHOLE_FILE, "not collected")
    file = f"{entry['tag']}:{entry['file']}" if entry["tag"] in RELEASES else entry["file"]
    reported = ((f"{file}::{case}", error) for case, error in found.items())
    for _ in range(int(entry["cases"])):
        yield next(reported, (file, fault))


def main() -> int:
    parser = suite_parser("upstream", __doc__)
    parser.add_argument("filters", nargs="*", help="names of groups or tags, or parts of paths")
    parser.add_argument("--list", type=Path, default=Path(__file__).with_name("files.tsv"), help="another such list")
    parser.add_argument("--sample", type=int, help="run this many of the files, always the same ones")
    parser.add_argument("--jobs", "-j", type=int, default=os.cpu_count(), help="files to run at a time")
    parser.add_argument("--timeout", type=int, default=120, help="seconds for one file")
    parser.add_argument("--memory", type=float, default=4, help="GiB for one file")
    parser.add_argument("--on-cpu", action="store_true", help="turn every device_target into CPU, for a real release")
    options = parser.parse_args()

    entries = select(read_list(options.list), options.filters, options.sample)
    board = Scoreboard(known_failures("upstream") if options.under.is_msops else {})
    lines = Counter()
    for release in "1.5", *RELEASES.values():
        batch = [entry for entry in entries if RELEASES.get(entry["tag"], "1.5") == release]
        with tempfile.TemporaryDirectory() as folder:
            run_jobs(batch, release, options, Path(folder))
            for number, entry in enumerate(batch):
                for case, error in outcomes_of(entry, Path(folder, f"{number}.report")):
                    verdict = board.add(f"{release} {entry['group']}", case, error)
                    if verdict != "ok":
                        lines[f"{case}  {verdict[:200]}"] += 1
    for line, count in lines.items():
        print(line if count == 1 else f"{line} ({count} cases)")
    return board.finish()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
