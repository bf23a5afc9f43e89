import json
import os
import signal
import subprocess
import sys

import pytest

from msops.cli import main

REPORT = "import sys, mindspore; print(sys.argv, sys.path[0], __name__, mindspore.__version__); sys.exit(3)"


@pytest.fixture
def run(tmp_path):
    def launch(*arguments, files=(), launcher=("-m", "msops", "run")):
        for name, text in dict(files).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return subprocess.run([sys.executable, *launcher, *arguments], cwd=tmp_path, capture_output=True, text=True)

    return launch


def test_a_script_sees_what_python_gives_it(run, tmp_path):
    done = run("--release", "1.3", "bin/train", "--release", "-m", "x", files={"bin/train": REPORT})
    assert done.stdout == f"['bin/train', '--release', '-m', 'x'] {tmp_path / 'bin'} __main__ 1.3.0\n"
    assert done.returncode == 3


def test_a_module_sees_what_python_gives_it(run, tmp_path):
    done = run("-m", "job", "-k", "--", "--help", files={"job.py": REPORT})
    assert done.stdout == f"{[str(tmp_path / 'job.py'), '-k', '--', '--help']} {tmp_path} __main__ 1.10.0\n"


@pytest.mark.skipif(os.name != "nt", reason="elsewhere the locale says UTF-8")
def test_a_script_reads_its_files_as_utf8(run, tmp_path):
    (tmp_path / "words").write_text("é", "utf-8")
    assert run("-c", "print(len(open('words').read()))").stdout == "1\n"


def test_a_traceback_has_no_frame_of_the_launcher(run):
    lines = run("fail.py", files={"fail.py": "1 / 0"}).stderr.splitlines()
    assert [line.split(",")[0][-8:] for line in lines if "File" in line] == ['fail.py"']


def test_inner_frames_are_shown_on_request(run):
    program = "from mindspore import Tensor; Tensor([1, 2]) + Tensor([1, 2, 3])"
    assert ["_apply" in run(*flags, "-c", program).stderr for flags in ([], ["--full-traceback"])] == [False, True]


def test_children_inherit_the_switch_and_it_wins_over_a_real_package(run):
    child = "import mindspore.nn, msops, numpy, collections\n"
    child += "print(mindspore.nn.Cell is msops.nn.Cell, numpy.float, collections.Sized)"
    files = {"mindspore/__init__.py": "raise SystemExit('real')", "child.py": child}
    done = run("-c", "import subprocess, sys; subprocess.run([sys.executable, 'child.py'])", files=files)
    assert done.stdout == "True <class 'float'> <class 'collections.abc.Sized'>\n"


def test_a_plain_import_patches_nothing_until_install(run):
    program = """
import importlib.util, sys, msops
print("numpy" in sys.modules)
import numpy
msops.Tensor(1) + 1
print(importlib.util.find_spec("mindspore"), "float" in vars(numpy))
msops.install(release="0.7")
from mindspore.common.initializer import Normal
import mindspore
print(mindspore.__version__, numpy.int)
"""
    assert run("-c", program, launcher=()).stdout == "False\nNone False\n0.7.0 <class 'int'>\n"


def test_every_legacy_path_imports_and_a_missing_name_suggests_the_nearest(run):
    program = """
import importlib
from msops.compat.paths import SOURCES
for path in SOURCES:
    exec(f"from {path} import *", {})
from mindspore.nn import Dens
"""
    assert run("-c", program).stderr.endswith("msops has no mindspore.nn.Dens. Did you mean Dense?\n")


@pytest.fixture
def as_on_windows(monkeypatch):
    monkeypatch.setattr("msops.cli.run.CAN_REPLACE_A_PROCESS", False)


def test_where_a_process_cannot_be_replaced_the_program_is_a_child(as_on_windows, capfd):
    assert main(["run", "--release", "1.3", "-c", REPORT, "two words"]) == 3
    assert capfd.readouterr().out.split() == ["['-c',", "'two", "words']", "__main__", "1.3.0"]


def test_ctrl_c_is_left_to_that_child(as_on_windows, monkeypatch):
    def interrupted(command, env):
        signal.raise_signal(signal.SIGINT)
        return 7

    before = signal.getsignal(signal.SIGINT)
    monkeypatch.setattr(subprocess, "call", interrupted)
    assert main(["run", "--", sys.executable]) == 7 and signal.getsignal(signal.SIGINT) is before


def test_a_command_without_the_dashes_is_not_taken_for_a_script(as_on_windows, monkeypatch, capsys):
    folder, python = os.path.split(sys.executable)
    monkeypatch.setenv("PATH", folder)
    assert main(["run", python, "train.py"]) == 2
    assert f"msops run -- {python} train.py" in capsys.readouterr().err


@pytest.mark.parametrize(
    "name, text, cause",
    [
        ("requirements.txt", "mindspore==2.3.1", "requirements.txt"),
        ("job.py", "import mindspore as ms\nprint('began')\ndef later(f):\n    return ms.jit(f)", "jit"),
    ],
)
def test_a_project_for_mindspore_2_is_not_started(as_on_windows, tmp_path, capfd, name, text, cause):
    for file, content in {"job.py": REPORT, name: text}.items():
        (tmp_path / file).write_text(content)
    assert main(["run", str(tmp_path / "job.py")]) == 2
    printed, said = capfd.readouterr()
    assert not printed and cause in said and "--release" in said


def test_what_the_evidence_rules_out_reaches_the_program(run):
    program = "from msops.core.settings.target import *\n"
    program += "print(Difference('', When(until='1.2'), then='', otherwise='', names='').may_have_held())"
    assert run("-c", program, files={"requirements.txt": "mindspore>=1.5"}).stdout == "False\n"


def test_a_notebook_runs_in_its_folder_as_its_pin_says_until_a_choice_comes_too_late(run, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "profile"))
    cells = ["import mindspore, beside\nprint(mindspore.__version__)", "%env MSOPS_RELEASE=1.5", "print('went on')"]
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})
    done = run("a/b.ipynb", files={"a/b.ipynb": notebook, "a/beside.py": "", "a/requirements.txt": "mindspore==1.2.1"})
    assert (done.returncode, done.stdout) == (1, "1.2.1\nenv: MSOPS_RELEASE=1.5\n")
    assert done.stderr.count("following MindSpore 1.2.1") == 1 and "chosen too late" in done.stderr


def test_a_notebook_runs_its_code_and_magics_as_the_option_says_whatever_its_pin(run, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "profile"))
    code = [
        "%load_ext msops\nimport mindspore",
        "!echo shell",
        "%%capture\nn = 6 * 7",
        "print(n, mindspore.__version__)",
    ]
    cells = [{"cell_type": "markdown", "source": "1 / 0"}, *({"cell_type": "code", "source": x} for x in code)]
    files = {"a.ipynb": json.dumps({"cells": cells}), "requirements.txt": "mindspore==2.1.0"}
    done = run("--release", "1.5", "a.ipynb", files=files)
    assert (done.returncode, done.stdout.split()[-3:]) == (0, ["shell", "42", "1.5.0"])
    assert (tmp_path / "a.ipynb").read_text() == files["a.ipynb"]


def test_the_kernel_loads_msops_with_its_release(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path))
    assert [main(["kernel", "--release", release]) for release in ("1.3", "2.2")] == [0, 2]
    spec = json.loads((tmp_path / "kernels/msops-1.3/kernel.json").read_text())
    assert (spec["argv"][0], spec["argv"][-1], spec["env"]) == (sys.executable, "--ext=msops", {"MSOPS_RELEASE": "1.3"})
