"""The import hook, switched on for one test at a time."""

import functools
import importlib
import os
import sys
import traceback

import pytest

import msops
from msops.compat import old_libraries, out_of_scope, paths, switch
from msops.compat.facade import Finder
from msops.core.settings import target
from msops.core.state import state
from tests.compat.hook import forgetting_mindspore, importing_mindspore


@pytest.fixture
def forgetting(monkeypatch):
    monkeypatch.setattr(os, "environ", {"PYTHONPATH": "mine"})
    with forgetting_mindspore():
        yield


@pytest.fixture
def mindspore():
    with importing_mindspore() as module:
        yield module


def test_legacy_paths_give_our_objects_and_none_of_our_modules(mindspore):
    from mindspore.nn.layer.basic import Dense
    from mindspore.nn.loss.loss import _Loss
    from mindspore.nn.optim import thor

    importlib.import_module("mindspore.nn.optim.thor")
    assert Dense is mindspore.nn.Dense is msops.nn.Dense and _Loss is msops.nn.LossBase
    assert mindspore.nn.optim.thor is thor and callable(thor)
    assert {"Dense", "layer"} <= set(dir(mindspore.nn)) and not hasattr(mindspore.nn, "layers")
    assert mindspore.FileWriter is mindspore.mindrecord.FileWriter


def test_every_name_of_every_legacy_module_resolves(mindspore):
    for path in paths.SOURCES:
        module = importlib.import_module(path)
        assert [name for name in dir(module) if not hasattr(module, name)] == []


@pytest.mark.parametrize(
    "path, absent",
    [
        ("mindspore", "np Any wrap state nn numpy dataset install"),
        ("mindspore.context", "Settings in_graph_mode annotations"),
        ("mindspore.common.initializer", "np math checked stream"),
        ("mindspore.ops", "GetItem LSTMScan op operations"),
        ("mindspore.ops.composite", "range max slice"),
    ],
)
def test_a_star_import_brings_no_helper_and_no_submodule(mindspore, path, absent):
    names = {}
    exec(f"from {path} import *", names)
    assert len(names) > 10 and not names.keys() & absent.split()


@pytest.mark.parametrize(
    "path, present",
    [
        ("train.callback", "Callback CheckpointConfig LossMonitor"),
        ("dataset.vision.c_transforms", "Border CutOut Decode HWC2CHW Inter Normalize RandomCropDecodeResize Rescale"),
        ("dataset.vision.py_transforms", "Grayscale Inter RandomErasing RandomPerspective ToPIL ToTensor"),
    ],
)
def test_a_star_import_brings_the_classes_and_no_library(mindspore, path, present):
    names = {}
    exec(f"from mindspore.{path} import *", names)
    assert names.keys() >= set(present.split()) and not names.keys() & {"np", "os", "math", "annotations", "Any"}


def test_a_module_that_outlives_its_import_leads_to_no_endless_chain_of_modules():
    with importing_mindspore() as mindspore:
        ops = mindspore.ops
    assert ops.ops is ops.ops.ops


def test_helpers_are_not_there_by_name_either(mindspore):
    assert not any([hasattr(mindspore, "wrap"), hasattr(mindspore.context, "Any"), hasattr(mindspore.ops, "GetItem")])


def test_a_probe_for_a_missing_module_finds_none_but_an_import_is_told_why(mindspore):
    assert importlib.util.find_spec("mindspore.mint") is None and importlib.util.find_spec("mindspore.nn.layer")
    with pytest.raises(ModuleNotFoundError, match="mindspore.mint came with MindSpore 2"):
        importlib.import_module("mindspore.mint")


def test_the_version_is_the_chosen_release(mindspore, capsys):
    target.choose_release("1.3")
    mindspore.run_check()
    assert mindspore.__version__ == "1.3.0" and "as MindSpore 1.3.0: 6 * 7 = 42" in capsys.readouterr().out


def test_a_traceback_has_one_suggestion(mindspore):
    with pytest.raises(AttributeError) as caught:
        mindspore.nn.Dens(1, 1)
    assert traceback.format_exception(caught.value)[-1].count("Did you mean") == 1


def test_an_import_of_a_later_name_says_so(mindspore):
    with pytest.raises(ImportError, match="mindspore.jit came with MindSpore 2"):
        from mindspore import jit  # noqa: F401


def test_later_names_are_lacking_and_their_forerunners_are_not(mindspore):
    def find(path):
        return functools.reduce(lambda owner, name: getattr(owner, name, None), path.split("."), mindspore)

    assert not any(map(find, [*out_of_scope._LATER, *out_of_scope._LEFT_OUT]))
    assert all(find(name.partition("(")[0]) for name in out_of_scope._LATER.values() if name)


def test_the_switch_prepares_child_processes(forgetting, monkeypatch):
    monkeypatch.setattr(old_libraries, "restore", lambda: None)  # it cannot be undone
    switch.install("1.2")
    switch.install()
    assert sum(isinstance(finder, Finder) for finder in sys.meta_path) == 1
    assert os.environ["PYTHONPATH"].split(os.pathsep) == [switch.STARTUP, "mine"]
    assert (os.environ["MSOPS_RELEASE"], os.environ["RANK_SIZE"]) == ("1.2", "1")


def test_it_is_too_late_after_a_real_import(forgetting):
    sys.modules["mindspore"] = os
    with pytest.raises(RuntimeError, match="already imported"):
        switch.install()


def test_the_tools_start_from_the_environment(forgetting, monkeypatch, capsys):
    at_exit = []
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr("atexit.register", at_exit.append)
    os.environ.update({switch.PROFILE: "1", switch.DETECT_NAN: "1"})
    switch.start_tools()
    with pytest.raises(FloatingPointError, match="Log made a NaN"):
        msops.ops.log(msops.Tensor(-1.0))
    state.observers = ()
    at_exit[0]()
    assert "Log" in capsys.readouterr().err and switch.PROFILE not in os.environ
