import os
import runpy
import sys
from pathlib import Path

import pytest

from msops.compat import cloud
from msops.compat.cloud import buckets, files


@pytest.fixture(autouse=True)
def bucket(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data/train/empty").mkdir(parents=True)
    Path("data/train/a.txt").write_text("A")
    monkeypatch.setenv(buckets.VARIABLE, buckets.variable_with(["obs://b/flowers/=data", "s3://b=rest"]))


def test_a_url_leads_to_the_folder_of_its_longest_entry():
    files.copy_parallel("s3://b/flowers/", "obs://b/flowers2/copy")
    assert Path("rest/flowers2/copy/train/a.txt").read_text() == "A"
    assert files.list_directory("rest/flowers2/copy", recursive=True) == ["train", "train/a.txt", "train/empty"]
    assert next(files.walk("obs://b/flowers/train")) == ("obs://b/flowers/train", ["empty"], ["a.txt"])


@pytest.mark.parametrize(
    "source, target, error",
    [
        ("data", "obs://other/x", "--bucket obs://other=FOLDER"),
        ("obs://other/x", "out", "--bucket obs://other=FOLDER"),
        ("data", "obs://b/../x", "out of its bucket"),
        ("gone", "out/x", "gone"),
        ("", "out/x", "''"),
    ],
)
def test_a_copy_that_cannot_be_made_leaves_nothing(source, target, error):
    with pytest.raises((RuntimeError, ValueError, FileNotFoundError), match=error):
        files.copy_parallel(source, target)
    assert os.listdir() == ["data"]


def test_a_copy_joins_what_the_target_already_holds():
    for _ in range(2):
        files.make_dirs("results/train")
    with files.File("results/train/log", "w") as log:
        log.write("so far")
    files.copy_parallel(src_url="data", dst_url="results")
    files.copy("results/train/log", "results/log copy")
    assert files.list_directory("results/train") == ["a.txt", "empty", "log"]
    assert (files.read("results/log copy"), files.exists("results/train/a.txt")) == ("so far", True)


def test_a_folder_may_be_copied_onto_itself_or_into_itself():
    for target in "data", "data/out", "data/out":
        files.copy_parallel("data", target)
    assert sorted(path.as_posix() for path in Path().rglob("a.txt")) == ["data/out/train/a.txt", "data/train/a.txt"]
    assert files.read("data/train/a.txt") == "A"


def test_files_are_written_moved_and_removed():
    files.write("obs://b/logs/a", "数")
    files.append("obs://b/logs/a", b"!", binary=True)
    files.rename("obs://b/logs/a", "obs://b/kept/b")
    assert Path("rest/kept/b").read_bytes() == "数!".encode() and files.get_size("rest", recursive=True) == 4
    with pytest.raises(OSError):
        files.remove("obs://b/kept")
    files.remove("obs://b/kept", recursive=True)
    assert not files.exists("rest/kept")


def test_shift_lets_pythons_own_functions_take_urls(monkeypatch):
    for module, names in files._SHIFTED.items():
        for name in names.split():
            monkeypatch.setattr(module, name, getattr(module, name))
    files.shift("os", "mox")
    with open("obs://b/flowers/train/a.txt") as file:
        assert file.read() == "A" and os.listdir("s3://b/flowers") == ["train"]
    with pytest.raises(buckets.UnmappedBucket):
        os.path.exists("obs://other/a")


@pytest.mark.parametrize(
    "handler, mapping, is_found",
    [("found = False", "", False), ("found = False", "obs://b=.", True), ("pass", "", True)],
)
def test_a_script_that_asks_whether_it_is_on_the_cloud_is_told_no(monkeypatch, handler, mapping, is_found):
    monkeypatch.setenv(buckets.VARIABLE, mapping)
    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path, cloud.Finder()])
    script = Path("job.py").resolve()
    script.write_text(f"try:\n  import moxing\n  found = bool(moxing.file.copy)\nexcept ImportError:\n  {handler}")
    try:
        assert runpy.run_path(str(script))["found"] is is_found
    finally:
        for name in cloud.MODULES:
            sys.modules.pop(name, None)
