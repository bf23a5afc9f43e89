import json
import re
import sys
from textwrap import dedent

import pytest

from msops.cli import main


@pytest.fixture
def check(tmp_path, capsys):
    def run(source, *flags, files=(), path="."):
        for name, text in {"train.py": dedent(source), **dict(files)}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        status = main(["check", str(tmp_path / path), *flags])
        printed = capsys.readouterr().out
        return status, json.loads(printed) if flags else printed

    return run


@pytest.mark.parametrize(
    "source, lacking",
    [
        ("import mindspore.nn as nn\nnn.Dens(1, 2)", ["nn.Dens"]),
        ("import mindspore.nn\nmindspore.ops.operations.Nope()", ["ops.operations.Nope"]),
        ("from mindspore.nope.deep import thing", ["nope"]),
        ("import mindspore.nn.Dense", ["nn.Dense"]),
        ("from mindspore import ops\nP = ops.operations\ndef f():\n  return P.Nope, P.Add", ["ops.operations.Nope"]),
        ("def f():\n  return ms.nope\nimport mindspore as ms", ["nope"]),
        ("from mindspore.context import ParallelMode as M\nM.DATA_PARALLEL, M.NOPE", ["context.ParallelMode.NOPE"]),
        ("from mindspore import nn\nnn.Dense(1, 2, has_bias=True, biased=True)", ["nn.Dense(biased=)"]),
        ("from mindspore import ops\nops.MaxPool(ksize=2, padding='same')", []),
        ("from mindspore import dataset as ds\ndef f(ds):\n  return ds.nope", []),
        ("from mindspore import dataset as ds\ndef f():\n  ds = make()\n  ds.nope\nds.never", ["dataset.never"]),
        ("from mindspore import ops\n[ops.nope for ops in []]\nclass A:\n  ops = 1\nops.never", ["ops.never"]),
        ("from mindspore.nn.layer.conv import _check_input_3d, _check_nope", ["nn.layer.conv._check_nope"]),
        ("from mindspore.dataset.vision.validators import check_crop", []),
        (
            "from mindspore.nn.layer.image import _create_window\n_create_window(3, 1)",
            ["nn.layer.image._create_window"] * 2,
        ),
        ("try:\n  from mindspore import nope\nexcept ImportError:\n  pass", []),
        ("try:\n  from mindspore import nope\nexcept ImportError:\n  raise", ["nope"]),
        ("import mindspore as ms\nms.__version__, ms.float32.nope, 'ms.nope'  # ms.nope", []),
    ],
)
def test_names_are_followed_through_aliases_and_scopes(check, source, lacking):
    status, report = check(source, "--json")
    assert [entry["name"] for entry in report["missing"]] == [f"mindspore.{name}" for name in lacking]
    assert status == bool(lacking) != report["ok"]


def test_the_report_gives_file_line_and_nearest_name_and_runs_nothing(check):
    status, printed = check("raise SystemExit", files={"src/net.py": "from mindspore.nn import (Cell,\n Dens)"})
    assert status == 1 and "src/net.py:2: mindspore.nn.Dens (did you mean Dense?)" in printed


def test_packages_go_by_pips_names_and_the_projects_own_are_not_listed(check):
    source = """
        import os, numpy, helper, src.net, imp, pywt.data
        from . import sibling
        try:
            import absent_speedup
        except ImportError:
            pass
        def on_the_cloud():
            import moxing
    """
    files = {
        "sibling.py": "",
        "src/net.py": "",
        "src/helper.py": "",
        "env/pyvenv.cfg": "",
        "env/lib.py": "import absent_too",
    }
    status, report = check(source, "--json", files=files)
    found = {package["name"]: package["optional"] for package in report["packages"]}
    assert (status, found) == (1, {"absent_speedup": True, "PyWavelets": False})
    assert "pip install PyWavelets)" in check(source)[1]


def test_one_file_is_checked_alone_but_knows_its_neighbours(check):
    assert check("import src, moxing", files={"src/net.py": "import absent"}, path="train.py")[0] == 0


def test_a_file_that_cannot_be_read_is_reported_and_the_rest_is_checked(check):
    files = {
        "two.py": "\nprint 'a'",
        "bytes.py": b"x = '\xff'",
        "null.py": b"\0",
        "gbk.py": "# coding: gbk\nx = '数'".encode("gbk"),
        "bom.py": b"\xef\xbb\xbfx = '\\d'\r\n",
    }
    status, report = check("import mindspore", "--json", files=files)
    assert (status, [entry["file"] for entry in report["unread"]]) == (0, ["bytes.py", "null.py", "two.py"])
    assert "two.py:2: " in check("")[1]


@pytest.mark.parametrize(
    "source, first, last",
    [
        ("import mindspore", "0.5", "1.10"),
        ("import mindspore.dataset.transforms.vision.c_transforms", "0.5", "0.7"),
        ("from mindspore import nn, ops, set_seed\nops.ControlDepend, nn.LSTM(1, 1)", "1.0", "1.1"),
        ("from mindspore import load_checkpoint, nn\nnn.LSTM(1, 1)", "1.1", "1.10"),
    ],
)
def test_the_report_gives_the_releases_that_fit(check, source, first, last):
    release = check(source, "--json")[1]["release"]
    assert (release["first"], release["last"]) == (first, last)


def test_the_differences_that_the_project_meets_are_listed_for_its_own_release_only(check):
    source = "from mindspore import Tensor\nTensor([-0.5])"
    assert "float64" not in check(source)[1]
    printed = check(source, files={"requirements.txt": "numpy\nmindspore-gpu==1.2.1\n"})[1]
    assert "following MindSpore 1.2.1, since requirements.txt:2" in printed
    assert "train.py:2: `Tensor(0.5)`, `Tensor([0.5])`: float64" in printed and "LSTM" not in printed


def test_no_older_release_is_named_without_evidence(check):
    source = "from mindspore import Model, context, nn\ncontext.set_context(mode=0)\n"
    status, printed = check(source + "Model(net, nn.L1Loss(), nn.Lamb(weights, 1)).train(3, rows)\nnn.BatchNorm2d(1)")
    assert (status, set(re.findall(r"\b[01]\.\d+", printed)) - {"1.10"}) == (0, set())


def test_a_package_of_the_project_above_a_script_is_not_left_to_pip(check):
    files = {"kit/models/__init__.py": "", "kit/scripts/export.py": "import sys\nsys.path += ['..']\nimport models"}
    assert check("", "--json", files=files, path="kit/scripts/export.py")[1]["packages"] == []
    assert "pip install" not in check("", path="kit/scripts/export.py")[1]


def test_a_script_that_run_would_stop_is_named_until_a_release_is(check):
    files = {
        "requirements.txt": "mindspore==1.2.1",
        "a.py": "import mindspore",
        "new.py": "from mindspore import set_context",
    }
    status, printed = check("import mindspore", files=files)
    assert status == 1 and "For new.py: `msops run` stops" in printed
    status, report = check("import mindspore", "--json", "--release", "1.7")
    assert (status, report["release"]["last"]) == (0, "1.7")


def test_a_path_without_code_is_a_usage_error(tmp_path, capsys):
    assert main(["check", str(tmp_path)]) == main(["check", str(tmp_path / "absent")]) == 2
    assert capsys.readouterr().err.count(str(tmp_path)) == 2


def test_code_for_mindspore_2_is_called_so(check):
    status, printed = check("from mindspore import mint\nmint.ones(1)")
    assert status == 1 and "train.py:1: mindspore.mint came with MindSpore 2" in printed and "did you" not in printed
    assert "stops unless it is given --release: train.py:1 has mindspore.mint (MindSpore 2)" in printed


def test_pip_is_advised_only_for_names_that_are_known_or_listed(check):
    status, printed = check("import mindpsore, listed_kit, pywt", files={"requirements.txt": "Listed-Kit>=1"})
    assert status == 1 and "(pip install Listed-Kit PyWavelets)" in printed
    assert "train.py:1: mindpsore (did you mean mindspore?)" in printed


@pytest.mark.parametrize(
    "source, reason",
    [
        ("from src.gone import Net", "has no src/gone.py"),
        ("from src.net import Gone", "is not defined in src/net.py"),
        ("from src import gone", "has no gone.py"),
        ("from src.relative import x", "has no gone.py"),
        ("import aside", "found only with tools on PYTHONPATH"),
        ("from json import gone\nimport collections.gone\nfrom collections import Sized", "fails with ImportError"),
        ("import moxing as mox\nmox.file.copy_parallel\nmox.run()", "only on Huawei's cloud"),
        ("from src.net import Net\nfrom src.starred import anything\nfrom src import net", None),
        ("import sys\nsys.path.append('tools')\nimport aside", None),
        ("from moxing.framework import file\nfile.exists", None),
    ],
)
def test_an_import_passes_exactly_if_it_would_succeed(check, source, reason):
    files = {"src/net.py": "class Net: ...", "src/starred.py": "from os import *", "tools/aside.py": ""}
    status, report = check(source, "--json", files=files | {"src/relative.py": "from .gone import x"}, path="train.py")
    assert status == bool(reason) and "Sized" not in str(report["imports"])
    assert reason in report["imports"][0]["reason"] if reason else not report["imports"]


def test_a_script_is_not_held_up_by_code_that_it_never_reaches(check):
    tools = "def used(): ...\ndef plot():\n  import pywt\nif __name__ == '__main__':\n  import absent\n  plot()"
    assert check("from tools import used", files={"tools.py": tools}, path="train.py")[0] == 0
    assert check("import tools\ntools.plot()", path="train.py")[0] == 1


def test_an_imported_file_that_does_not_parse_is_no_all_clear(check):
    assert check("import two", files={"two.py": "print 'a'"})[0] == 1


def test_tools_for_huaweis_devices_fail_only_themselves(check):
    status, report = check("import mindspore", "--json", files={"infer/sdk.py": "import StreamManagerApi"})
    assert (status, report["scripts"]) == (0, {"train.py": True, "infer/sdk.py": False})
    assert check("", path="infer/sdk.py")[0] == check("import te")[0] == 1


def test_a_notebook_is_read_through_its_magics(check):
    cells = ["%%bash\nimport shell_text", "files = !ls\n%time import mindspore as ms", "ms.Tensor?\nms.nope"]
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})
    status, printed = check("", files={"a.ipynb": notebook})
    assert status == 1 and "a.ipynb:cell 3:2: mindspore.nope" in printed and "shell_text" not in printed


def test_the_projects_own_code_is_never_imported_even_if_python_could(check, tmp_path, monkeypatch):
    files = {"lib/own_kit/net.py": f"open({str(tmp_path / 'ran')!r}, 'w')"}
    check("", files=files)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "lib"))
    monkeypatch.setattr("sys.path", [*sys.path, str(tmp_path / "lib")])
    assert check("import own_kit.net", path="train.py")[0] == 0 and not (tmp_path / "ran").exists()


def test_a_lambda_in_a_table_is_a_branch(check):
    net = "from mindspore import ops\nKINDS = {'a': lambda: ops.Nope, 'b': lambda: ops.Add}"
    status, printed = check("import net\nnet.KINDS['b']()", files={"net.py": net}, path="train.py")
    assert status == 0 and "may never run:\n  net.py:2: mindspore.ops.Nope" in printed


def test_a_lacking_name_behind_a_branch_of_an_imported_file_is_listed_but_passes(check):
    net = "from mindspore import ops\ndef block():\n  ops.Nope\ndef net(wide):\n  if wide:\n    block()"
    status, printed = check("import net\nnet.net(0)", files={"net.py": net}, path="train.py")
    assert status == 0 and "may never run:\n  net.py:3: mindspore.ops.Nope" in printed
    assert check("import net\nnet.block()", path="train.py")[0] == 1
