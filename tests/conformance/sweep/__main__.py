"""Run the `export.py` of each folder of the 1.10 model zoo, with seeded weights in place of its checkpoint.

    python -m tests.conformance.sweep                             every folder that has no result yet
    python -m tests.conformance.sweep --again failed lenet 'official/nlp/*'
    python -m tests.conformance.sweep --against 1.10.0 lenet      compare the outputs with a real release's

MODELS_GIT names a clone of mindspore-ai/models. The scripts import what requirements.txt, in this folder, lists, and
arguments.tsv holds the command lines of those that need one. Each runs in a scratch copy under bubblewrap (`bwrap`),
where it has no network and can write nowhere else. Results and logs are kept in MSOPS_CACHE, or in --results.

Where a script calls `export(net, *inputs, ...)`, the functions of stages.py that --stages names run instead. To try
something more on every network, add a function there: what it returns or raises is recorded under its name.
Those that export the network and run the files are in exporting.py.
"""

import argparse
import sys
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

from msops.compat.survey import report

from ..scoreboard import Scoreboard, known_failures
from ..subject import Subject, suite_parser
from .comparison import first_difference
from .folders import Sweep, folders, zoo


def matching(patterns: list[str]) -> list[str]:
    """A pattern is a folder's path or the end of it, and may have wildcards."""
    found = {pattern: [name for name in folders() if fnmatch(f"/{name}", f"*/{pattern}")] for pattern in patterns}
    if unknown := [pattern for pattern, names in found.items() if not names]:
        sys.exit(f"No folder with an export.py is called {', '.join(unknown)}.")
    return list(dict.fromkeys(name for names in found.values() for name in names))


def survey(names: list[str], options: argparse.Namespace) -> int:
    sweep = Sweep(options.under, options, options.device if options.under.is_msops else "CPU")
    board, outcomes = Scoreboard(known_failures("sweep") if options.under.is_msops else {}), Counter()
    for name in names:
        if result := sweep.result(name):
            outcomes[result["outcome"]] += 1
            verdict = board.add(name.partition("/")[0], name, result["cause"])
            print(f"{name:48} {result['seconds']:6.1f} s {result['megabytes']:6} MB  {verdict}", flush=True)
    print("\n" + ", ".join(f"{outcome}: {count}" for outcome, count in outcomes.most_common()))
    return board.finish()


def compare(names: list[str], options: argparse.Namespace) -> int:
    """A real release has only the CPU. Where a network then takes other branches, msops is told so too."""
    ours = [Sweep(options.under, options, device) for device in (None, "CPU")]
    theirs = Sweep(options.against, options, "CPU", again="none")
    board = Scoreboard(known_failures("sweep_outputs"))
    for name in names:
        expected = theirs.result(name)
        if expected and expected["cause"]:
            print(f"{name:48} no witness: {expected['cause']}", flush=True)
        elif expected:
            fault = "no result is kept"
            for result in filter(None, (sweep.result(name) for sweep in ours)):
                if not (fault := result["cause"] or first_difference(result, expected)):
                    break
            print(f"{name:48} {board.add('compared', name, fault)}", flush=True)
    return board.finish()


def check(names: list[str], options: argparse.Namespace) -> int:
    """`msops check export.py` must pass a script that ran, and no script that died on an import."""
    sweep, board = Sweep(options.under, options, None), Scoreboard(known_failures("sweep_check"))
    for name in names:
        result = sweep.result(name)
        died = result and (result["cause"] or "").startswith(("ImportError", "ModuleNotFoundError"))
        if died or (result and not result["cause"]):
            found = report.survey(zoo() / name / "export.py")
            needs = [entry for key in ("missing", "packages", "imports") for entry in found[key]]
            alarm = f"an alarm for {[entry['name'] for entry in needs if not entry.get('optional')]}"
            fault = None if found["ok"] != died else f"all clear, but {result['cause']}" if died else alarm
            print(f"{name:48} {board.add('died on an import' if died else 'ran', name, fault)}", flush=True)
    return board.finish()


def main() -> int:
    parser = suite_parser("sweep", __doc__)
    parser.add_argument("names", nargs="*", default=["*"], help="folders, as official/cv/lenet, lenet or 'nlp/*'")
    parser.add_argument("--again", choices=["none", "failed", "all"], default="none", help="kept results to replace")
    parser.add_argument("--kept", action="store_true", help="run nothing, and show the results that there are")
    parser.add_argument("--against", type=Subject, help="a real release whose outputs to compare with")
    parser.add_argument("--check", action="store_true", help="see whether `msops check` foretells the results")
    parser.add_argument("--stages", default="run", help="functions of stages.py, with commas between (default: run)")
    parser.add_argument("--device", help="the device_target to force; a real release always gets CPU")
    parser.add_argument("--seconds", type=int, default=100, help="of CPU time for one folder (default: 100)")
    parser.add_argument("--gigabytes", type=int, default=10, help="of memory for one folder (default: 10)")
    parser.add_argument("--results", type=Path, help="the folder for results and logs")
    options = parser.parse_args()
    return (compare if options.against else check if options.check else survey)(matching(options.names), options)


if __name__ == "__main__":
    sys.exit(main())
