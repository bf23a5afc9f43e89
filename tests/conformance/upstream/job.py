"""One job of the runner: it works through plan.json in the current folder, under msops or a real release.

A job has its own copy of the tests, and forks for every file. It imports mindspore only once, unless the import starts
a thread. The real releases need this file to stay Python 3.7.
"""

import argparse
import gc
import json
import os
import random
import re
import resource
import shutil
import signal
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

# Written over the copy: no mock back end, no C++ build flags, no plotting.
STAND_INS = {
    "tests/ut/python/__init__.py": "",
    "tests/ut/python/parallel/__init__.py": "",
    "tests/security_utils.py": "def security_off_wrap(test):\n    return test\n",
    "matplotlib/__init__.py": "",
    "matplotlib/patches.py": "",
    "matplotlib/pyplot.py": "",
    "pytest.ini": "[pytest]\n",
}
UNUSED_PLUGINS = ["cacheprovider", "doctest", "junitxml", "unraisableexception", "warnings"]
UNUSED_FOLDERS = ["cpp", "fl", "models", "model_zoo_tests", "graph_kernel"]
UNFINISHED = "unfinished"
WHOLE_FILE = ""  # in place of a case's name


def case_name(nodeid):
    return nodeid.partition("::")[2]


def error_line(error):
    while error.__cause__ and type(error).__name__ == "CollectError":
        error = error.__cause__
    message = next((line.strip() for line in str(error).splitlines() if re.search(r"\w", line)), "")
    return f"{type(error).__name__}: {message}".rstrip(": ")


def record(report, case, error):
    with open(report, "a") as lines:
        print(json.dumps([case, error]), file=lines)


def outcomes(report):
    """Map each case to its error line, or to None if it passed."""
    return dict(map(json.loads, report.read_text().splitlines()))


class Recorder:
    """The pytest plugin. It writes at once, so that a crash loses nothing."""

    def __init__(self, report, left_out):
        self.report = report
        self.skipped = {*left_out, *outcomes(report)}

    def skips(self, case):
        function = case.partition("[")[0]
        return case in self.skipped or function in self.skipped

    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if not self.skips(case_name(item.nodeid))]

    def pytest_exception_interact(self, call):
        if call.when == "collect":
            record(self.report, WHOLE_FILE, error_line(call.excinfo.value))

    def pytest_runtest_logstart(self, nodeid):
        record(self.report, case_name(nodeid), UNFINISHED)
        random.seed(0)
        np.random.seed(0)

    def pytest_runtest_makereport(self, item, call):
        if call.when == "call" or (call.when == "setup" and call.excinfo):
            record(self.report, case_name(item.nodeid), call.excinfo and error_line(call.excinfo.value))


def start_mindspore(on_cpu):
    import mindspore
    from mindspore import context

    set_context = context.set_context
    set_context(device_target="CPU")
    if on_cpu:
        context.set_context = mindspore.set_context = lambda **given: set_context(**{**given, "device_target": "CPU"})


def run_pytest(entry, tree, report, options):
    signal.alarm(options.timeout + 10)
    resource.setrlimit(resource.RLIMIT_DATA, (int(options.memory * 2**30),) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        start_mindspore(options.on_cpu)
    except Exception as error:  # noqa: BLE001 (it becomes the file's outcome)
        record(report, WHOLE_FILE, error_line(error))
        return
    sys.path.insert(0, str(tree))
    flags = ["-q", "--tb=short"] if options.verbose else ["-q", "--tb=no", "--assert=plain"]
    flags += ["--noconftest", f"--rootdir={tree}", *(f"-pno:{plugin}" for plugin in UNUSED_PLUGINS)]
    pytest.main([*flags, str(tree / entry["file"])], plugins=[Recorder(report, entry["left_out"].split())])


def run_forked(task, deadline):
    """Return why the child did not finish, or None."""
    child = os.fork()
    if not child:
        try:
            os.setpgid(0, 0)
            task()
            sys.stdout.flush()
            os._exit(0)
        finally:
            traceback.print_exc()
            os._exit(1)
    try:
        while time.monotonic() < deadline:
            ended, status = os.waitpid(child, os.WNOHANG)
            if ended and os.WIFSIGNALED(status):
                return f"crashed: {signal.Signals(os.WTERMSIG(status)).name}"
            if ended:
                return "crashed: exit" if status else None
            time.sleep(0.005)
        return "timed out"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)


def run_file(entry, tree, report, options):
    """After a crash, go on with the next case. Then remove whatever the file wrote."""
    unit_test = entry["file"].startswith("tests/ut/")
    os.chdir(tree / "tests/ut/python" if unit_test else (tree / entry["file"]).parent)

    def files():
        data = (tree / "tests/ut/data").rglob("*") if entry["group"] == "dataset" else ()
        return {*Path.cwd().iterdir(), *data}

    before, deadline = files(), time.monotonic() + options.timeout
    while True:
        fault = run_forked(lambda: run_pytest(entry, tree, report, options), deadline)
        victims = [case for case, error in outcomes(report).items() if error == UNFINISHED]
        if fault or victims:
            for case in [*victims, WHOLE_FILE]:
                record(report, case, fault or "crashed: exit")
        if not victims or time.monotonic() >= deadline:
            break
    for path in files() - before:
        with suppress(OSError):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def probe_for_threads():
    """A thread does not survive a fork, and 1.5.2 waits for ever for one that it starts on import."""
    import mindspore  # noqa: F401

    os._exit(len(os.listdir("/proc/self/task")) > 1)


def copy_tests(source, tree):
    shutil.copytree(source / "tests", tree / "tests", ignore=shutil.ignore_patterns(*UNUSED_FOLDERS))
    for name, text in STAND_INS.items():
        (tree / name).parent.mkdir(exist_ok=True)
        (tree / name).write_text(text)


def work(scratch):
    """A job claims a file by creating the file's report."""
    plan = json.loads((scratch / "plan.json").read_text())
    options = argparse.Namespace(**plan["options"])
    if not run_forked(probe_for_threads, time.monotonic() + options.timeout):
        import mindspore  # noqa: F401
    gc.freeze()
    for number, entry in enumerate(plan["entries"]):
        report, tree = scratch / f"{number}.report", scratch / f"{os.getpid()}-{entry['tag']}"
        try:
            report.touch(exist_ok=False)
        except FileExistsError:
            continue
        if not tree.exists():
            copy_tests(Path(plan["folders"][entry["tag"]]), tree)
        run_file(entry, tree, report, options)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    work(Path.cwd())
