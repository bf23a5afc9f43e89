"""Run the tests of libraries that were built on MindSpore, unchanged, and count what passes.

    python -m tests.conformance.clients                     all that libraries.tsv lists
    python -m tests.conformance.clients -v xai              one, with pytest's output
    python -m tests.conformance.clients --under 1.10.0 --on-cpu mindpose

CLIENTS_GIT names a folder with a clone of each, as OWNER+NAME/repo. The list fixes how many tests a library has, so a
test that is skipped, never collected or lost to a crash is a failure.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from ..scoreboard import Scoreboard, known_failures
from ..subject import suite_parser
from . import clones

HERE = Path(__file__).parent
ENVIRONMENT = {"MPLBACKEND": "Agg", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
MOCK = "from unittest import mock\n__getattr__ = mock.MagicMock().__getattr__\n__version__ = '0'\n"
Library = dict[str, str]  # a row of libraries.tsv


def unpack(library: Library, tree: Path) -> None:
    mocks = [(path, MOCK.encode()) for path in library["mocks"].split()]
    for path, content in [*clones.files(library["repository"], library["revision"]), *mocks]:
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        (tree / path).write_bytes(content)
    (tree / "pytest.ini").write_text("[pytest]\n")
    shutil.copy(HERE / "recorder.py", tree / "client_recorder.py")


def outcomes(library: Library, options: argparse.Namespace, scratch: Path) -> dict[str, str | None]:
    """Each test's error line, or None if it passed. A file that cannot be imported counts as one test."""
    tree, report = scratch / "tree", scratch / "report"
    unpack(library, tree)
    report.touch()
    variables = {**options.under.environment, **ENVIRONMENT, "MSOPS_RELEASE": library["release"]}
    variables.update(HOME=str(scratch), TMPDIR=str(scratch), CLIENT_REPORT=str(report))
    variables.update(CLIENT_ON_CPU="1" * options.on_cpu, **dict(x.split("=") for x in library["variables"].split()))
    flags = ["-q", "-pclient_recorder", "-pno:warnings", "--tb=short", "--continue-on-collection-errors"]
    flags += [f"--timeout={options.timeout}", "-k", library["left_out"] and f"not ({library['left_out']})"]
    command = [*options.under.command, "-m", "pytest", *flags, *shlex.split(library["arguments"])]
    output = None if options.verbose else subprocess.DEVNULL
    subprocess.run(command, cwd=tree, env=variables, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    found = {}
    for case, error in map(json.loads, report.read_text().splitlines()):
        found[case] = found.get(case) or error  # a test with subtests is reported for each
    return found


def main() -> int:
    parser = suite_parser("clients", __doc__)
    parser.add_argument("names", nargs="*", help="the libraries to run")
    parser.add_argument("--list", type=Path, default=HERE / "libraries.tsv", help="another such list")
    parser.add_argument("--timeout", type=int, default=300, help="seconds for one test")
    parser.add_argument("--on-cpu", action="store_true", help="turn every device_target into CPU, for a real release")
    options = parser.parse_args()

    libraries = {library["name"]: library for library in clones.table(options.list)}
    if unknown := [name for name in options.names if name not in libraries]:
        parser.error(f"no library is called {unknown[0]}; there are {', '.join(libraries)}")
    board = Scoreboard(known_failures("clients") if options.under.is_msops else {})
    for name in options.names or libraries:
        with tempfile.TemporaryDirectory() as scratch:
            found = list(outcomes(libraries[name], options, Path(scratch)).items())
        found += [("", "not run")] * (int(libraries[name]["tests"]) - len(found))
        verdicts = Counter((case, board.add(name, f"{name}/{case}", error)) for case, error in found)
        for (case, verdict), count in verdicts.items():
            if verdict != "ok":
                print(f"{name}/{case}  {verdict[:200]}{f' ({count} tests)' * (count > 1)}", flush=True)
    return board.finish()


if __name__ == "__main__":
    sys.exit(main())
