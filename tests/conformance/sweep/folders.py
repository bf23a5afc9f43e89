"""The zoo's folders, and one confined run of each."""

import argparse
import functools
import itertools
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
from pathlib import Path

from ..cache import cached
from ..sandbox import confined
from ..sources import unpack
from ..subject import Subject
from .data import LOADERS, write_data

HERE = Path(__file__).resolve().parent
BRANCH, PARTS = "r1.10", ("official", "research", "community", "benchmark")
PATIENCE = 20  # seconds on the clock for each of CPU time, after which a script is taken to hang
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
ONE_DEVICE = {"DEVICE_ID": "0", "RANK_ID": "0", "RANK_SIZE": "1", "DEVICE_NUM": "1"}
OUTCOMES = {
    "too large": r"MemoryError|bad_alloc|^no result in",
    "lacks a package": r"ModuleNotFoundError: No module named '(?!mindspore|src\b)",
    "failed": "",
}


def zoo() -> Path:
    return cached(f"models-{BRANCH}", lambda folder: unpack(BRANCH, folder, "MODELS_GIT", PARTS))


@functools.cache
def folders() -> list[str]:
    return sorted(script.parent.relative_to(zoo()).as_posix() for script in zoo().rglob("export.py"))


def arguments() -> dict[str, list[str]]:
    lines = (HERE / "arguments.tsv").read_text().splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {name: shlex.split(words) for name, words in rows}


class Sweep:
    """The results of one subject. Each has an `outcome`, a `cause` unless it passed, `seconds`, `megabytes`, and
    under `exports` what the stages made of each call of `export`."""

    def __init__(self, subject: Subject, options: argparse.Namespace, device: str | None, again: str = "") -> None:
        self.subject, self.options, self.device, self.again = subject, options, device, again or options.again
        title = "-".join(filter(None, [re.sub(r"[^\w.]+", "_", subject.name), self.device, options.stages]))
        self.folder = (options.results or cached("sweep", Path.mkdir)) / title
        self.folder.mkdir(parents=True, exist_ok=True)

    def result(self, name: str) -> dict | None:
        file = self.folder / f"{name.replace('/', '--')}.json"
        kept = json.loads(file.read_text()) if file.exists() else None
        stale = not kept or self.again == "all" or (self.again == "failed" and kept["cause"])
        if self.options.kept or not stale:
            return kept
        with tempfile.TemporaryDirectory() as scratch:
            result = self.run(name, Path(scratch), file.with_suffix(".log"))
            if (left := Path(scratch, "kept")).exists():  # what a stage left for `reloading.py`
                shutil.rmtree(file.with_suffix(".kept"), ignore_errors=True)
                shutil.move(left, file.with_suffix(".kept"))
                file.with_suffix(".verdict").unlink(missing_ok=True)
        file.write_text(json.dumps(result))
        if self.options.verbose:
            print(file.with_suffix(".log").read_text(errors="replace"))
        return result

    def run(self, name: str, scratch: Path, log: Path) -> dict:
        project = Path(*Path(name).parts[:3])  # a script may lie deeper, and import from above
        shutil.copytree(zoo() / project, scratch / project)
        write_data(name, scratch / name)
        report, options = scratch / "report.json", self.options
        job = {"report": str(report), "stages": options.stages.split(","), "device": self.device}
        job |= {"project": str(scratch / project), "loader": LOADERS.get(name)}
        limits = ["prlimit", f"--cpu={options.seconds}:{options.seconds + 5}", f"--data={options.gigabytes << 30}"]
        words = arguments().get(name, [])
        settings = list(itertools.takewhile(lambda word: not word.startswith("-"), words))  # NAME=value, as in a shell
        script = [HERE / "worker.py", json.dumps(job), *words[len(settings) :]]
        command = [*confined(scratch), *limits, "--core=0", "env", *settings, *self.subject.command, *script]
        variables = (
            self.subject.environment | ONE_THREAD | ONE_DEVICE | {"PYTHONHASHSEED": "0", "MSOPS_RELEASE": "1.10"}
        )
        with log.open("w") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            process = subprocess.Popen(command, cwd=scratch / name, env=variables, **streams)
        watchdog = threading.Timer(PATIENCE * options.seconds, process.kill)
        watchdog.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            watchdog.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        if report.exists():
            result = json.loads(report.read_text().replace(f"{scratch / name}/", ""))
        elif process.returncode in (128 + signal.SIGXCPU, -signal.SIGKILL):
            result = {"cause": f"no result in {options.seconds} s"}
        else:
            result = {"cause": f"crashed with status {process.returncode}"}
        causes = (outcome for outcome, pattern in OUTCOMES.items() if re.search(pattern, result["cause"]))
        costs = {"seconds": round(usage.ru_utime + usage.ru_stime, 1), "megabytes": usage.ru_maxrss >> 10}
        return {"outcome": next(causes) if result["cause"] else "passed", **costs, **result}
