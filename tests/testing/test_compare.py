"""The other interpreter is played by msops itself, with faults planted in it."""

import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

import msops
from msops.cli import main
from msops.testing import known, recordings, worker

IMPOSTOR = """
import os, runpy, sys, time
sys.path.insert(0, {root!r})
import msops
from msops import ops

assert "mindspore" not in sys.modules and "MSOPS_RELEASE" not in os.environ
msops.install()
print("a banner")
{setup}

def refuse(self, x):
    raise TypeError("Unsupported op [Exp] on CPU")

ops.Neg.__call__ = lambda self, x: x * -1 if x.size < 3 else x
ops.Tanh.grad = lambda self, dout: dout
ops.Exp.__call__ = refuse
ops.Sign.__call__ = lambda self, x: os._exit(9)
ops.Floor.__call__ = lambda self, x: time.sleep(30)
ops.Size.fact = lambda self, x: -1
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.fixture
def compare(tmp_path, capsys):
    def run(*arguments, setup=""):
        script = tmp_path / "impostor.py"
        script.write_text(IMPOSTOR.format(root=str(Path(__file__).parents[2]), setup=setup))
        command = shlex.join([sys.executable, str(script)])
        status = main(["compare", "--against", command, "--calls", "8", *map(str, arguments)])
        return status, "".join(capsys.readouterr())

    return run


def test_each_verdict(compare, tmp_path, monkeypatch):
    monkeypatch.setenv("MSOPS_RELEASE", "1.3")
    folder = tmp_path / "recorded"
    status, report = compare("Sign", "Neg", "Tanh", "Exp", "TensorAdd", "AssignAdd", "Dropout", "--record", folder)
    assert status == 1
    assert "Sign does not run there: it crashed" in report
    assert "Neg differs" in report and "ops.Neg()(Tensor(np.array([" in report
    assert "Tanh differs" in report and "gradients[0]" in report
    assert "Exp has no kernel there" in report
    assert "\nAdd agrees" in report and "Dropout agrees" in report
    assert sorted(file.name for file in folder.iterdir()) == ["Add.json", "AssignAdd.json"]
    assert all(file.stat().st_size < 2500 for file in folder.iterdir())


def test_a_listed_difference_excuses_only_what_it_describes(compare, tmp_path):
    listed = tmp_path / "known.txt"
    listed.write_text("Size if x.size: It counts backwards.\nTanh in output: No.\nNeg if x.size < 3: Nor this.\n")
    status, report = compare("Size", "Tanh", "Neg", "--expected", listed)
    assert status == 1 and "Size differs as listed" in report and "It counts backwards." in report
    assert "Tanh differs: " in report and "Neg differs: " in report


def test_the_example_back_end_fails_only_as_listed(capsys):
    pytest.importorskip("onnxruntime")
    examples = Path(__file__).parents[2] / "docs/examples"
    files = ["--backend", examples / "onnxruntime_backend.py", "--expected", examples / "onnxruntime_failures.txt"]
    assert main(["compare", *map(str, files), "--calls", "12"]) == 0
    assert "\nMatMul " in capsys.readouterr().out


def test_a_hang_is_survived(compare):
    _, report = compare("Floor", "Abs", "--timeout", 1, "--calls", 1)
    assert "Floor does not run there" in report and "hung" in report and "Abs agrees" in report


def test_an_interpreter_that_cannot_fork_is_restarted(compare):
    _, report = compare("Sign", "Abs", "--calls", 2, setup="import random; vars(os).pop('fork', None)")
    assert "Sign does not run there: it crashed" in report and "Abs agrees" in report


def test_a_recording_is_replayed_and_notices_a_change(compare, tmp_path):
    file = tmp_path / "both.json"
    assert compare("Mul", "Concat", "--record", file)[0] == 0
    table = recordings.load(file)
    assert list(table) == ["Concat", "Mul"]
    for entry in table["Mul"]:
        recordings.replay("Mul", entry)
    with pytest.raises(AssertionError, match="MindSpore 1.10.0"):
        recordings.replay("Add", table["Mul"][0])


def test_misuse_is_one_line(compare, tmp_path, capsys):
    notes = tmp_path / "notes.json"
    notes.write_text("mine")
    assert compare("Addd") == (2, "msops compare: msops has no ops.Addd. Did you mean Add?\n")
    assert "is not a recording" in compare("Add", "--record", notes)[1] and notes.read_text() == "mine"
    assert "did not start MindSpore: no luck" in compare("Add", setup="sys.exit('no luck')")[1]
    assert main(["compare", "--against", str(tmp_path / "absent"), "Add"]) == 2
    assert "cannot run" in capsys.readouterr().err


def test_values_survive_the_journey():
    arrays = [np.array([0.1, np.nan, -np.inf], np.float16), np.array(1 + 2j, np.complex64), np.ones((2, 0), bool)]
    value = (arrays, slice(1, None), ..., msops.bool_, msops.int8, None, "same", 1.5)
    back = worker.decode(json.loads(json.dumps(worker.encode(value))), msops)
    assert back[1:] == value[1:]
    for ours, theirs in zip(arrays, back[0]):
        np.testing.assert_array_equal(ours, theirs, strict=True)


def test_known_differences_name_primitives_and_give_reasons():
    assert all(line.names and line.reason for line in known.read(known.KNOWN_DIFFERENCES))
