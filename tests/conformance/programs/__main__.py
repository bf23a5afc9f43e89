"""Run generated programs under msops and under a real release, and compare every result and weight.

    python -m tests.conformance.programs --count 2000
    python -m tests.conformance.programs --show 17

What the real release gave is kept in MSOPS_CACHE, so only the first run is slow. The exit status is 1 if a program
differs that `explained.txt` does not list.
"""

import argparse
import hashlib
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from ..cache import cached
from ..subject import Subject
from .generator import program

HERE = Path(__file__).parent
BATCH = 50  # a real release grows slower with every graph that it holds


def results(subject: Subject, options: list[str], files: list[Path], suffix: str) -> list[dict]:
    while due := [file for file in files if not file.with_suffix(suffix).exists()][:BATCH]:
        command = [*subject.command, *options, HERE / "worker.py", suffix, *due]
        done = subprocess.run(command, env=subject.environment, cwd=due[0].parent, capture_output=True, text=True)
        if not due[0].with_suffix(suffix).exists():
            sys.exit(done.stderr)
    return [json.loads(file.with_suffix(suffix).read_text()) for file in files]


def difference(ours: dict, theirs: dict) -> str | None:
    """The first one, among the calls that the real release could make."""
    for call, expected in enumerate(theirs["reports"]):
        if call == len(ours["reports"]):
            return f"call {call} raised {ours['error']}"
        for name, values in expected.items():
            found = ours["reports"][call][name]
            if len(found) != len(values) or not np.allclose(found, values, rtol=2e-3, atol=2e-4, equal_nan=True):
                return f"call {call}, {name}: {np.round(found, 4).tolist()}, not {np.round(values, 4).tolist()}"
    return None


def explained() -> dict[int, str]:
    lines = (HERE / "explained.txt").read_text(encoding="utf-8").splitlines()
    causes = [line.rpartition(":") for line in lines if line and not line.startswith("#")]
    return {int(seed): cause for cause, _, seeds in causes for seed in seeds.split()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--release", default="1.10.0")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one program")
    options = parser.parse_args()
    if options.show is not None:
        print(program(options.show))
        return 0

    folder = cached("programs", Path.mkdir)
    files = []
    for text in map(program, range(options.count)):
        files.append(folder / f"p{hashlib.sha1(text.encode()).hexdigest()[:16]}.py")
        files[-1].write_text(text)
        files[-1].with_suffix(".msops").unlink(missing_ok=True)
    theirs = results(Subject(options.release), [], files, "." + options.release.replace(".", "_"))
    ours = results(Subject(), ["--release", options.release], files, ".msops")

    known, tally = explained() if options.release == "1.10.0" else {}, Counter()
    for seed, (our, their) in enumerate(zip(ours, theirs)):
        if found := difference(our, their):
            tally[known.get(seed, "unexplained")] += 1
            if seed not in known:
                print(f"{seed}: {found}")
        else:
            tally["agree" if not their["error"] else "agree until the real release fails"] += 1
    print(*(f"{count:5} {verdict}" for verdict, count in tally.most_common()), sep="\n")
    return int(tally["unexplained"] > 0)


if __name__ == "__main__":
    sys.exit(main())
