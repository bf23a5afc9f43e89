import os
import subprocess
import sys
from pathlib import Path

import pytest

from msops import context
from msops.compat import old_libraries
from msops.testing import plugin
from tests.compat.hook import forgetting_mindspore

SUITE = {
    "conftest.py": """
from mindspore import context
context.set_context(device_id=3)
""",
    "test_a.py": """
import mindspore
from mindspore import context
context.set_context(device_target="Ascend")

def setup_module():
    context.set_context(max_call_depth=7)

def test_changes_it():
    assert mindspore.__version__ == "1.2.0"
    context.set_context(mode=context.GRAPH_MODE)
    context.set_auto_parallel_context(device_num=8)

def test_has_that_of_its_file():
    settings = [context.get_context(name) for name in ("mode", "device_target", "device_id", "max_call_depth")]
    assert settings == [context.PYNATIVE_MODE, "Ascend", 3, 7]
    assert context.get_auto_parallel_context("device_num") == 1
""",
    "test_b.py": """
from mindspore import context
context.set_context(save_graphs=True)

def test_has_nothing_of_another_file():
    settings = [context.get_context(name) for name in ("save_graphs", "device_target", "device_id", "max_call_depth")]
    assert settings == [True, "CPU", 3, 1000]
""",
}
UNTOUCHED = """
import importlib.util, sys

def test_it():
    assert "numpy" not in sys.modules and importlib.util.find_spec("mindspore") is None
"""


def run_pytest(folder, files, *options):
    for name, text in files.items():
        (folder / name).write_text(text)
    variables = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-m", "pytest", "-p", "msops.testing.plugin", *options]
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)


def test_a_legacy_suite_runs_with_its_contexts_apart(tmp_path):
    assert "3 passed" in run_pytest(tmp_path, SUITE, "--msops", "--msops-release", "1.2").stdout


def test_without_the_flag_nothing_happens(tmp_path):
    assert "1 passed" in run_pytest(tmp_path, {"test_it.py": UNTOUCHED}).stdout


@pytest.fixture
def run_here(tmp_path, monkeypatch):
    """In this process, so without the repairs to libraries, which cannot be undone."""
    monkeypatch.setattr(old_libraries, "restore", lambda: None)
    monkeypatch.setattr(os, "environ", {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    with forgetting_mindspore():
        yield lambda *options: pytest.main([str(tmp_path), "--import-mode=importlib", *options], [plugin])


def test_the_settings_of_a_suite_do_not_outlive_it(run_here, tmp_path):
    (tmp_path / "test_legacy.py").write_text(SUITE["test_a.py"].replace("3, 7", "0, 7"))
    assert run_here("--msops-release", "1.2") == 0
    assert context.get_context("device_target") == "CPU"


def test_an_unknown_release_is_a_usage_error(run_here, capsys):
    assert run_here("--msops-release", "2.0") == 4 and "not a release that msops covers" in capsys.readouterr().err
