"""Every writer, with each of its writes failing in turn."""

import builtins
import errno
import io
import itertools
import multiprocessing
import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import numpy as np
import pytest

import msops as ms
import msops.dataset as ds
from msops import nn
from msops.cli import main
from msops.dataset import mindrecord as mr
from msops.formats import atomic, journal, tfrecord, weights
from tests.helpers import tensor

posix = pytest.mark.skipif(os.name != "posix", reason="needs permissions, pipes or fork")


def rows(*numbers):
    return [{"n": n, "data": bytes(12000)} for n in numbers]


def new_writer(shards=2):
    writer = mr.FileWriter("rows", shards, overwrite=True)
    writer.set_header_size(2**14)
    writer.set_page_size(2**15)
    writer.add_schema({"n": {"type": "int32"}, "data": {"type": "bytes"}})
    return writer


def overwrite(n, writer=None):
    writer = writer or new_writer()
    writer.write_raw_data(rows(*range(10 * n, 10 * n + 3)))
    writer.commit()


def append(n):
    overwrite(n, mr.FileWriter.open_for_append("rows0") if n else None)


def numbers(folder="."):
    return [row["n"] for row in mr.FileReader(Path(folder, "rows1")).get_next()]


def content(name):
    return lambda folder: Path(folder, name).read_bytes()


def of_weights(name):
    def read(folder):
        return weights.read(Path(folder, name))["w"].tolist()

    return lambda n: weights.write(Path(name), {"w": np.full(3, n)}), read


#: What writes version n of some files, and what reads them from a folder.
WRITERS = {
    "checkpoint": (lambda n: ms.save_checkpoint([{"name": "w", "data": tensor(n)}], "w"), content("w.ckpt")),
    "npz": of_weights("w.npz"),
    "safetensors": of_weights("w.safetensors"),
    "mindrecord": (overwrite, numbers),
    "append": (append, numbers),
    "pipeline": (lambda n: ds.serialize(ds.NumpySlicesDataset([n]), "p.json"), content("p.json")),
    "onnx": (
        lambda n: ms.export(nn.ReLU(), tensor([0] * (n + 1)), file_name="n", file_format="ONNX"),
        content("n.onnx"),
    ),
    "explanation": (lambda n: ms.explain(lambda x: x * x, tensor(n)).save("e.svg"), content("e.svg")),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # only for speed
    umask = os.umask(0o022)
    yield tmp_path / "work"
    os.umask(umask)


def before_each_change(patch, visit):
    """Call `visit` before a file is renamed, deleted or synced, and in the middle of each write."""

    class Halting(io.FileIO):
        def write(self, data):
            data = memoryview(data).cast("B")
            count = super().write(data[: len(data) // 2])
            visit()
            return count + super().write(data[count:])

    def opened(path, mode="r", *args, real=open, **kwargs):
        if mode not in ("wb", "ab", "r+b"):
            return real(path, mode, *args, **kwargs)
        return (io.BufferedRandom if "+" in mode else io.BufferedWriter)(Halting(path, mode))

    for module in builtins, io:
        patch.setattr(module, "open", opened)
    for name, function in {"replace": os.replace, "remove": os.remove, "fsync": os.fsync}.items():
        patch.setattr(os, name, lambda *args, real=function: (visit(), real(*args))[1])


@pytest.mark.parametrize("writer", WRITERS)
def test_a_kill_at_any_point_leaves_the_old_or_the_new(writer, folder, monkeypatch):
    (write, read), copies, copying = WRITERS[writer], [], []

    def copy():
        if not copying:
            copying.append(True)
            copies.append(shutil.copytree(folder, folder.with_name(str(len(copies)))))
            copying.clear()

    write(0)
    old = read(folder)
    with monkeypatch.context() as patch:
        before_each_change(patch, copy)
        write(1)
    found, new = list(map(read, copies)), read(folder)
    assert [version for version, _ in itertools.groupby([*found, new])] == [old, new]


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()], ids=["full", "ctrl-c"])
@pytest.mark.parametrize("writer", ["checkpoint", "npz", "mindrecord", "append"])
def test_a_failure_at_any_point_leaves_the_old_or_the_new(writer, failure, folder, monkeypatch):
    write, read = WRITERS[writer]
    write(0)
    old, names, first = read(folder), sorted(os.listdir()), shutil.copytree(folder, folder.with_name("first"))
    write(1)
    new = read(folder)
    for point in itertools.count():
        monkeypatch.chdir(shutil.copytree(first, folder.with_name(str(point))))
        calls, error = itertools.count(), None

        def fail(calls=calls, point=point):
            if next(calls) == point:
                raise type(failure)(*failure.args)

        with monkeypatch.context() as patch:
            before_each_change(patch, fail)
            try:
                write(1)
            except (OSError, mr.MRMOpenError, KeyboardInterrupt) as raised:
                error = raised
        assert read(".") in ([new] if error is None else [old, new] if type(error) is KeyboardInterrupt else [old])
        if isinstance(error, (OSError, RuntimeError)) and "kept in" not in str(error):
            assert sorted(os.listdir()) == names
        if next(calls) <= point:
            break
    assert point > 2


def test_a_torn_summary_record_is_taken_back(monkeypatch):
    with ms.SummaryRecord(".") as record:
        for step in 1, 2, 3:
            record.add_value("scalar", "x", tensor(step))
            with monkeypatch.context() as patch:
                before_each_change(patch, lambda step=step: 1 / (step - 2))
                pytest.raises(ZeroDivisionError, record.record, step) if step == 2 else record.record(step)
    assert len(list(tfrecord.records(record.log_dir))) == 3  # the header, and two steps


def test_rows_that_were_never_committed_change_nothing(folder):
    overwrite(0)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for make in new_writer, lambda: mr.FileWriter.open_for_append("rows0"):
        make().write_raw_data(rows(7, 8), parallel_writer=True)
        assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_two_appenders_and_many_threads_lose_no_row():
    overwrite(0)
    appenders = [mr.FileWriter.open_for_append("rows0") for _ in range(2)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: appenders[n % 2].write_raw_data(rows(n), n % 3 == 0), range(3, 30)))
    for appender in appenders:
        appender.commit()
    assert sorted(numbers()) == list(range(30))


def test_one_writer_at_a_time_changes_a_folder(folder):
    def enter():
        with journal.changing(Path()):
            pass

    with ThreadPoolExecutor(1) as pool:
        with journal.changing(folder):
            second = pool.submit(enter)
            assert not wait([second], 0.2).done
        second.result(60)


@posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_workers_add_their_own_rows_and_finish_their_own_saves():
    def work(n):
        writer.write_raw_data(rows(n))
        ms.save_checkpoint(nn.Dense(1, 1), str(n), async_save=True)
        os._exit(0)

    writer = new_writer()
    writer.write_raw_data(rows(0))
    ms.save_checkpoint(nn.Dense(1, 1), "0", async_save=True)
    workers = [multiprocessing.get_context("fork").Process(target=work, args=[n]) for n in (1, 2)]
    for step in "start", "join":
        for worker in workers:
            getattr(worker, step)()
    writer.commit()
    assert sorted(numbers()) == [0, 1, 2]
    assert sorted(path.stem for path in Path().glob("*.ckpt")) == ["0", "1", "2"]


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664])
@pytest.mark.parametrize("writer", WRITERS)
def test_replaced_files_keep_their_permissions_and_no_draft_is_more_open(writer, mode, folder, monkeypatch):
    def modes():
        files = (path for path in folder.iterdir() if not path.read_bytes().startswith(b"[["))  # a journal has no data
        return {stat.S_IMODE(path.stat().st_mode) for path in files if path.stat().st_size}

    write, seen = WRITERS[writer][0], set()
    write(0)
    assert modes() == {0o644}
    for path in folder.iterdir():
        path.chmod(mode)
    before_each_change(monkeypatch, lambda: seen.update(modes()))
    write(1)
    assert modes() == {mode}
    assert seen <= {mode, 0o600}


@posix
def test_what_is_made_from_a_private_file_is_private():
    overwrite(0)
    weights.write(Path("a.npz"), {"w": np.ones(1)})
    os.remove("rows0.db")
    for name in "rows0", "a.npz":
        os.chmod(name, 0o600)
    append(1)
    assert main(["ckpt", "convert", "a.npz", "a.ckpt"]) == 0
    assert [stat.S_IMODE(os.stat(name).st_mode) for name in ("rows0.db", "a.ckpt")] == [0o600, 0o600]


@posix
def test_a_link_and_a_pipe_stay_what_they_are():
    os.symlink("real", "link")
    os.mkfifo("pipe")
    end = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    for name in "link", "pipe":
        atomic.write_text(name, "new")
    assert (os.readlink("link"), Path("real").read_text(), os.read(end, 9)) == ("real", "new", b"new")
    os.close(end)
