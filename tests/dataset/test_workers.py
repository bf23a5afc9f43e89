import os
import random
import subprocess
import sys
import threading
import time
import traceback

import numpy as np
import psutil
import pytest

import msops.dataset as ds
from msops.dataset.workers import crew, process
from tests.dataset.rows import column, epochs, numbers, table

HOME = os.getpid()
needs_fork = pytest.mark.skipif(not process.can_fork(), reason="workers are forked only on Linux")


@pytest.fixture(autouse=True)
def started(monkeypatch):
    """Any work is worth processes. These are the ones that were started."""
    for name in "_WORTH_SENDING", "_FOR_A_BYTE", "_WORTH_A_FORK", "_TASK_SECONDS":
        monkeypatch.setattr(crew, name, 0)
    monkeypatch.setattr(crew, "usable_cores", lambda: 2)
    made, begin = [], process.Process.__init__
    monkeypatch.setattr(process.Process, "__init__", lambda self, *pipes: made.append(self) or begin(self, *pipes))
    return made


class Rows:
    def __init__(self, make, count=20):
        self.make, self.count = make, count

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        return (np.array(self.make(index)),)


def source(make, count=20, workers=2, **options):
    return ds.GeneratorDataset(Rows(make, count), "x", shuffle=False, num_parallel_workers=workers, **options)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def where(index):
    return np.array([index, os.getpid()])


@needs_fork
@pytest.mark.parametrize(
    "make",
    [
        lambda: source(where, workers=3),
        lambda: numbers(20).map(where, python_multiprocessing=True),
        lambda: numbers(20).batch(1, per_batch_map=lambda x, _: ([where(x[0])],), python_multiprocessing=True),
    ],
    ids=["source", "map", "per_batch_map"],
)
def test_rows_come_in_order_from_processes_that_end_with_each_epoch(make):
    for epoch in epochs(make()):
        indices, pids = np.reshape(epoch, (20, 2)).T.tolist()
        assert indices == list(range(20))
        assert len(set(pids) - {HOME}) == 2
        assert not any(os.path.exists(f"/proc/{pid}") for pid in set(pids) - {HOME})


def test_no_process_starts_unless_the_script_asks(started):
    for data in source(where, workers=1), source(where, python_multiprocessing=False), numbers(20).map(where):
        assert {pid for _, pid in column(data)} == {HOME}
    assert not started


@pytest.mark.parametrize("cores", [1, 2])
def test_a_seeded_source_draws_as_mindspores_workers_did_wherever_it_runs(monkeypatch, cores):
    monkeypatch.setattr(crew, "usable_cores", lambda: cores)
    ds.config.set_seed(1)
    found = epochs(source(lambda _: np.random.randint(1000), count=5))
    assert found == [[37, 37, 235, 235, 908], [72, 908, 767, 72, 905]]  # from 1.3.0 and 1.10.0
    assert np.random.randint(1000) == 37


@pytest.mark.parametrize("data_seed", [2, 5489], ids=["a data seed", "the script's own seeds"])
def test_other_draws_are_repeatable_and_never_alike(monkeypatch, data_seed):
    def drawn(cores):
        monkeypatch.setattr(crew, "usable_cores", lambda: cores)
        ds.config.set_seed(data_seed)  # 5489 means none, but seeds the two generators
        data = source(lambda _: random.random(), workers=3)
        data = data.map(lambda x: np.append(x, np.random.rand()), num_parallel_workers=5, python_multiprocessing=True)
        return np.ravel([epochs(data), epochs(data)]).tolist()

    alone = drawn(1)
    assert alone == drawn(2)
    assert len(set(alone)) == 160


def test_reading_ahead_does_not_change_what_a_drawing_generator_leaves_to_training(monkeypatch):
    def drawn(cores):
        monkeypatch.setattr(crew, "usable_cores", lambda: cores)
        ds.config.set_seed(2)
        data = ds.GeneratorDataset(lambda: ((np.random.rand(),) for _ in range(80)), "x")
        data = data.map(np.negative, num_parallel_workers=2, python_multiprocessing=True)
        return [(float(x), np.random.rand()) for (x,) in data.create_tuple_iterator(output_numpy=True)]

    assert drawn(1) == drawn(2)


def test_a_source_that_keeps_count_or_holds_a_file_or_a_lock_stays_here(tmp_path, started):
    seen, lock = [], threading.Lock()
    assert column(source(lambda index: seen.append(index) or len(seen))) == list(range(1, 21))
    assert column(source(lambda index: index + lock.locked())) == list(range(20))
    (tmp_path / "bytes").write_bytes(bytes(range(20)))
    with open(tmp_path / "bytes", "rb", buffering=0) as file:
        assert column(source(lambda _: file.read(1)[0])) == list(range(20))
    assert not started


def test_a_change_between_epochs_reaches_the_workers():
    offset = [0]
    iterator = source(lambda index: index + offset[0]).create_tuple_iterator(num_epochs=2, output_numpy=True)
    for offset[0] in 0, 100:
        assert [int(x) for (x,) in iterator] == list(range(offset[0], offset[0] + 20))


def test_an_error_comes_after_the_rows_before_it_with_its_own_traceback(capsys):
    def fragile(index):
        print(index)
        return int(index) // int(index != 13)

    seen = []
    with pytest.raises(RuntimeError, match="ZeroDivisionError") as caught:
        seen.extend(int(x) for (x,) in source(fragile))
    assert seen == list(range(13))
    assert sorted(map(int, capsys.readouterr().out.split())) == list(range(14))
    assert traceback.extract_tb(caught.value.__cause__.__traceback__)[-1].name == "fragile"


def test_stop_iteration_in_a_row_does_not_end_the_epoch():
    with pytest.raises(RuntimeError, match="row 9 raised StopIteration"):
        column(source(lambda index: next(iter(range(index, 9)))))


@pytest.mark.parametrize("mishap", [lambda: os._exit(1), lambda: time.sleep(60)], ids=["dies", "hangs"])
def test_the_rows_of_a_lost_worker_are_made_here(monkeypatch, mishap):
    monkeypatch.setattr(crew, "_PATIENCE_SECONDS", 0.3)
    data = source(lambda index: mishap() if index == 9 and os.getpid() != HOME else index)
    assert column(data) == list(range(20))


@needs_fork
def test_a_dropped_iterator_ends_its_workers():
    iterator = source(where, 1000).create_tuple_iterator(output_numpy=True)
    pids = {int(next(iterator)[0][1]) for _ in range(10)} - {HOME}
    assert len(pids) == 2
    del iterator
    assert not any(map(is_running, pids))


def test_a_pass_that_was_cut_short_is_followed_by_a_whole_one():
    assert table(source(lambda index: index).take(7).repeat(3)) == [[row] for row in range(7)] * 3


SCRIPT = """
import os, time, settings, mindspore as ms, mindspore.dataset as ds
from msops.dataset.workers import crew
crew._WORTH_SENDING = crew._FOR_A_BYTE = crew._WORTH_AN_INTERPRETER = crew._TASK_SECONDS = 0
crew.usable_cores = lambda: 2
vars(os).pop("fork", None)
settings.OFFSET = 100
print(os.getpid(), flush=True)

class Rows:
    def __len__(self):
        return 12
    def __getitem__(self, index):
        time.sleep(60 * (index == 11))
        return ms.Tensor(index + settings.OFFSET), os.getpid() * (index > 2)

for x, pid in ds.GeneratorDataset(Rows(), ["x", "pid"], shuffle=False, num_parallel_workers=2):
    print(int(x), int(pid), flush=True)
"""


def test_without_fork_a_script_needs_no_guard_and_its_workers_do_not_outlive_a_kill(tmp_path):
    (tmp_path / "settings.py").write_text("OFFSET = 0")
    (tmp_path / "train.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "msops", "run", tmp_path / "train.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as script:
        home, *lines = (script.stdout.readline() for _ in range(10))
        psutil.Process(int(home)).kill()
    rows, pids = zip(*(map(int, line.split()) for line in lines))
    workers = set(pids) - {0, int(home)}
    assert (rows, len(workers)) == (tuple(range(100, 109)), 2)
    deadline = time.monotonic() + 10
    while any(map(is_running, workers)) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not any(map(is_running, workers))
