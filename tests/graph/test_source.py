"""A graph runs the text that was loaded, or says that it cannot."""

import importlib
import linecache
import sys

import pytest

import msops as ms
from msops.graph import source

MODEL = """
import msops, helping

class Net(msops.nn.Cell):
    def construct(self):
        return helping.half(7) + 100
"""
HELPING = "def half(n):\n    return n / 2\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "modelling.py").write_text(MODEL)
    (tmp_path / "helping.py").write_text(HELPING)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(source, "_modules_seen", set())
    yield tmp_path
    sys.modules.pop("modelling", None), sys.modules.pop("helping", None)


@pytest.mark.parametrize("edit", [("100", "2000"), ("+", "-"), ("class", "\nclass"), ("):", "")])
def test_an_edit_after_the_import_changes_nothing(folder, edit):
    module = importlib.import_module("modelling")
    (folder / "modelling.py").write_text(MODEL.replace(*edit))
    (folder / "helping.py").write_text(HELPING.replace("/", "*"))
    assert module.Net()() == 103


def test_old_and_new_cells_each_run_their_own_text_after_a_reload(folder):
    module = importlib.import_module("modelling")
    old = module.Net()
    (folder / "modelling.py").write_text(MODEL.replace("100", "2000"))
    assert [importlib.reload(module).Net()(), old()] == [2003, 103]


def test_a_text_that_was_never_seen_is_an_error(folder):
    half = importlib.import_module("helping").half
    (folder / "helping.py").write_text(HELPING.replace("/", "*"))
    with pytest.raises(OSError, match="half.*changed since it was loaded"):
        ms.ms_function(half)(7)


def defined(text, filename):
    exec(compile(text, filename, "exec"), namespace := {})
    return ms.ms_function(namespace["f"])


def test_a_notebook_cell_that_is_run_again(monkeypatch):
    for text, expected in ("def f():\n    return 7 / 2\n", 3), ("def f():\n    return 9 / 2\n", 4):
        monkeypatch.setitem(linecache.cache, "<cell 1>", (len(text), None, text.splitlines(True), "<cell 1>"))
        assert defined(text, "<cell 1>")() == expected


@pytest.mark.parametrize("body", ["return 7 / 2", "return n % 2", "n[0] = 1", "n.append(1)", "a, b = n"])
def test_code_without_source_is_refused_if_the_mode_could_matter(body):
    with pytest.raises(OSError, match="source of f.*PyNative"):
        defined(f"def f(n):\n    {body}", "<nowhere>")(1)


def test_other_code_without_source_runs_and_says_so(monkeypatch):
    monkeypatch.setattr("msops.core.settings.log.warning", (warned := []).append)
    assert defined("def f(n):\n    return n * n", "<nowhere>")(3) == 9
    assert "needs the source" in warned[0]


def test_each_of_two_lambdas_on_a_line_is_itself():
    assert [ms.ms_function(f)(7) for f in (lambda n: n / 2, lambda n: n / 3)] == [3, 2]
