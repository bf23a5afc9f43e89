"""The runners' own logic, and two suites, `semantics` and `shapes`. Nothing here needs a clone or a real release."""

import copy
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conformance.scoreboard import KnownFailure, Scoreboard, known_failures
from tests.conformance.subject import ROOT
from tests.conformance.zoo.cases import CASES
from tests.conformance.zoo.comparison import first_difference

HERE = Path(__file__).parent
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the suites that need a clone are for Linux")


def run(name, *arguments, **variables):
    command = [sys.executable, "-m", f"tests.conformance.{name}", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, env={**os.environ, **variables}, capture_output=True, text=True)


def test_msops_behaves_as_the_real_releases_did():
    done = run("semantics")
    assert done.returncode == 0, done.stdout + done.stderr


def test_classes_have_the_shapes_of_the_real_ones():
    done = run("shapes")
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_known_failure_is_no_pass_and_excuses_no_other_error(capsys):
    board = Scoreboard({"file.py": KnownFailure("left out", "^ImportError")})
    assert board.add("ops", "other.py::a", None) == "ok"
    assert board.add("ops", "file.py::a", "ImportError: no audio") == "known failure: left out"
    assert board.finish() == 0
    assert "1 of 2 passed; known failures: 1; other failures: 0" in capsys.readouterr().out
    assert board.add("ops", "file.py::b", "timed out") == "FAILED: timed out"
    assert board.finish() == 1


def test_known_failures_and_recordings_name_cases_that_exist():
    recorded = {path.stem for path in (HERE / "zoo/recorded").iterdir()}
    assert known_failures("zoo").keys() <= recorded <= CASES.keys()
    listed = (HERE / "upstream/files.tsv").read_text().split()
    assert {case.partition("::")[0].rpartition(":")[2] for case in known_failures("upstream")} <= set(listed)


def test_a_changed_output_gradient_or_parameter_differs_from_the_recording():
    expected = json.loads((HERE / "zoo/recorded/lenet.json").read_text())
    result = copy.deepcopy(expected)
    assert first_difference(result, expected, half=False) is None
    result["gradients"]["fc1.bias"][0] *= 1.2
    assert first_difference(result, expected, half=False).startswith("gradient of fc1.bias")
    result["outputs"][0]["samples"][0] += 0.01
    assert first_difference(result, expected, half=False).startswith("output 0")
    del result["parameters"]["fc2.bias"]
    assert first_difference(result, expected, half=False) == "parameter fc2.bias differs"


@on_linux
@pytest.mark.parametrize("command", ["sources v1.3.0", "upstream train", "zoo lenet", "projects lenet_v1_3"])
def test_a_runner_asks_for_the_clone_that_it_lacks(command, tmp_path):
    done = run(*command.split(), MINDSPORE_GIT="", MSOPS_CACHE=str(tmp_path))
    assert done.returncode == 1
    assert done.stderr.startswith("Set MINDSPORE_GIT")


@on_linux
def test_a_crash_costs_one_case_and_a_case_that_never_ran_is_a_failure(tmp_path):
    tests = tmp_path / "upstream-v0/tests"
    (tests / "ut/python").mkdir(parents=True)
    (tests.parent / "ready").touch()
    bodies = {"crash": "os._exit(3)", "good": "pass", "left_out": "pass", "wrong": "raise ValueError('no')"}
    functions = [f"def test_{name}(): {body}" for name, body in bodies.items()]
    (tests / "test_x.py").write_text("\n".join(["import os", *functions]))
    (tmp_path / "list").write_text("group\ttag\tfile\tcases\tleft_out\nops\tv0\ttests/test_x.py\t4\ttest_left_out\n")
    done = run("upstream", "--list", tmp_path / "list", MSOPS_CACHE=str(tmp_path))
    assert done.returncode == 1
    assert "test_crash  FAILED: crashed" in done.stdout
    assert "test_wrong  FAILED: ValueError: no" in done.stdout
    assert "1 of 4 passed" in done.stdout
