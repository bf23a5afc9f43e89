"""The release that a project's evidence points to."""

import json

import pytest

from msops.compat.survey import commands

OLD = "from mindspore import ops\nops.ControlDepend()\n"  # it went after 1.1
LATER = "from mindspore import ops\nops.cat([])\n"
STOP = "stop"


@pytest.fixture
def release(tmp_path, monkeypatch):
    def of(files, *command):
        for name, text in {".git/HEAD": "", "train.py": "import mindspore", **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        monkeypatch.chdir(tmp_path)
        command = command or ["train.py"]
        verdict = (commands.of_tool(command) if command[1:] else commands.of_script(tmp_path / command[0])).verdict()
        return verdict.release if verdict.line else STOP

    return of


@pytest.mark.parametrize(
    "name, text, expected",
    [
        ("requirements.txt", "MindSpore_Ascend == 1.2.0  # tested\r\n", "1.2.0"),
        ("requirements.txt", "mindspore==1.3.0\n".encode("utf-16"), "1.3.0"),
        ("requirements.txt", "mindspore~=1.6.1", "1.6"),
        ("requirements.txt", "mindspore>=1.1,<1.6", "1.5"),
        ("requirements.txt", "mindspore>=1.1\nmindspore-hub==1.2.0\n# mindspore==1.0", None),
        ("requirements.txt", "mindspore @ https://example.org/mindspore-1.1.1-cp37-cp37m-win_amd64.whl", "1.1.1"),
        ("requirements.txt", "mindspore==1.5.0\nmindspore-gpu==1.3.0", STOP),
        ("requirements.txt", "mindspore>=2.0", STOP),
        ("requirements/gpu.txt", "mindspore-gpu==1.7.0", "1.7.0"),
        ("environment.yml", "dependencies:\n  - mindspore-cpu=1.5.0=py37_0", "1.5.0"),
        ("environment.yml", "dependencies:\n- pip\n- pip:\n  - mindspore-gpu==1.8.0", "1.8.0"),
        ("requirements.txt", "../dist/mindspore_ascend-1.0.1-cp37-cp37m-linux_aarch64.whl", "1.0.1"),
        ("setup.py", "import setuptools\nsetuptools.setup(install_requires=['tqdm', 'mindspore==1.6.1'])", "1.6.1"),
        ("pyproject.toml", '[tool.poetry.dependencies]\nmindspore = "~1.3"', "1.3"),
        ("setup.cfg", "[options]\ninstall_requires =\n  mindspore<=1.8.1", "1.8.1"),
        ("Dockerfile", "FROM mindspore/mindspore-gpu:1.2.1", "1.2.1"),
        ("other/requirements.txt", "mindspore==1.2.1", None),
    ],
)
def test_pins(release, name, text, expected):
    assert release({name: text}) == expected


@pytest.mark.parametrize(
    "files, expected",
    [
        ({"train.py": "import src.net", "src/net.py": OLD}, "1.1"),
        ({"train.py": "import sys\nsys.path.append('lib')\nimport net", "lib/net.py": LATER}, STOP),
        ({"eval.py": OLD}, "1.1"),
        ({"third_party/net.py": OLD, "tests/test_net.py": OLD, "env/pyvenv.cfg": "", "env/net.py": OLD}, None),
        ({"port.py": LATER}, None),
        ({"train.py": "import net", "net.py": "from mindspore import nn\ndef unported():\n  nn.Linear(1, 1)"}, None),
        ({"train.py": OLD + LATER}, STOP),
        ({"train.py": OLD, "requirements.txt": "mindspore==1.5.0"}, STOP),
        ({"train.py": "import mindspore as ms\nif ms.__version__ >= '2':\n  ms.jit"}, None),
        ({"train.py": "import mindspore as ms\nNEW = hasattr(ms, 'jit')\njit = ms.jit if NEW else None"}, None),
        ({"train.py": "try:\n  from mindspore import jit\nexcept ImportError:\n  pass"}, None),
        ({"train.py": "import mindspore\nclass A:\n  def set_strategy(self): ...\nA().set_strategy()"}, None),
    ],
)
def test_names(release, files, expected):
    assert release(files) == expected


@pytest.mark.parametrize(
    "names, count, expected",
    [("is_grad=False", "cfg.epochs", "0.5"), ("is_grad=False", "1", "0.7"), ("", "cfg.epochs", None)],
)
def test_a_repeat_for_each_epoch_tells_0_5_from_the_other_early_releases(release, names, count, expected):
    script = f"""from mindspore import Model, nn
def load(path, passes):
    return read(path).repeat(passes)
Model(net, nn.SoftmaxCrossEntropyWithLogits({names})).train(cfg.epochs, load("data", {count}))"""
    assert release({"train.py": script}) == expected


def test_the_nearest_pin_above_a_script_holds(release):
    files = {
        "requirements.txt": "mindspore==1.5.0",
        "a/requirements.txt": "-r ../old.txt",
        "old.txt": "mindspore==1.2.1",
    }
    files |= {"a/tools/eval.py": "", "b/eval.py": ""}
    assert [release(files, script) for script in ("a/tools/eval.py", "b/eval.py")] == ["1.2.1", "1.5.0"]


@pytest.mark.parametrize(
    "changes, expected",
    [
        ({}, "1.1"),
        ({"fit/net.py": "import mindspore.ops"}, None),
        ({"fit/eval.py": ""}, None),
        ({"fit/README.md": ""}, None),
        ({"score/README.md": ""}, None),
        ({"fit/main.py": LATER}, None),
    ],
)
def test_a_folder_follows_one_beside_it_that_has_a_copy_of_its_network(release, changes, expected):
    files = {"fit/main.py": OLD, "score/eval.py": "import net"}
    files |= dict.fromkeys(["fit/net.py", "score/net.py"], "import mindspore.nn")
    assert release(files | changes, "score/eval.py") == expected


def test_a_launcher_follows_the_scripts_that_it_starts(release):
    assert release({"train.py": OLD, "scripts/go.sh": "python ${BASE}/../train.py &"}, "bash", "scripts/go.sh") == "1.1"


def test_a_notebook_pins_what_it_installs(release):
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": ["!pip install mindspore==1.3.0\n"]}]})
    assert release({"a.ipynb": notebook}, "a.ipynb") == "1.3.0"
