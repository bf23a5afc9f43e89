"""Sharing the process with other threads, with forks, and with the rest of the program."""

import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from msops import Parameter, Tensor, dataset, nn, ops
from msops.core import forks, tensor
from msops.core.tuning import blas, buffers, cores, threads

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def holds_in_a_fork(claim):
    if not (child := os.fork()):
        threading.Timer(20, os._exit, [2]).start()
        try:
            os._exit(0 if claim() else 1)
        finally:
            os._exit(3)
    return os.waitpid(child, 0)[1] == 0


def side_by_side(work, count):
    results = [None] * count
    workers = [threading.Thread(target=lambda i=i: results.__setitem__(i, work(i))) for i in range(count)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    return results


def test_two_threads_that_name_a_weight_at_once_agree(monkeypatch):
    weight, both_inside, make = Parameter(Tensor([1.0])), threading.Barrier(2, timeout=20), tensor.Node
    vars(weight).pop("node", None)
    monkeypatch.setattr(tensor, "Node", lambda *layout: (both_inside.wait(), make(*layout))[1])
    first, second = side_by_side(lambda _: weight.node, 2)
    assert first is second is weight.node


def test_a_thread_s_gradient_belongs_to_its_own_forward_pass(both_modes):
    """The gradient of a dropout of ones is its output, but only with the mask of that very call."""
    both_ran = threading.Barrier(2, timeout=20)

    class Step(nn.Cell):
        def __init__(self):
            super().__init__()
            self.net, self.grad = nn.Dropout(0.5).set_train().set_grad(), ops.GradOperation()

        def construct(self, x):
            out = self.net(x)
            both_ran.wait()
            return out, self.grad(self.net)(x)

    step, ones = Step(), Tensor(np.ones(64, np.float32))
    for out, gradient in side_by_side(lambda _: step(ones), 2):
        np.testing.assert_array_equal(gradient.asnumpy(), out.asnumpy())


def test_a_limit_from_threadpoolctl_holds_for_its_block():
    before = threads.team.size
    with threadpool_limits(1):
        assert set(threads.each(lambda _: (time.sleep(0.01), threading.get_ident()), range(4))) == {
            (None, threading.get_ident())
        }
    assert threads.team.size == before


def test_another_thread_can_set_a_limit_after_a_kernel():
    def limited(_):
        with threadpool_limits(1):
            return threads.team.size

    threads.each(abs, [1, 2])
    assert side_by_side(limited, 1) == [1]


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {"cpu.max": "max 100000"}, 8),
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/job/step", {"job/cpu.max": "300000 100000", "job/step/cpu.max": "max 100000"}, 3),
        ("4:cpu,cpuacct:/docker/a", {"cpu,cpuacct/cpu.cfs_quota_us": "50", "cpu,cpuacct/cpu.cfs_period_us": "100"}, 1),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
    ],
)
def test_a_container_s_quota(tmp_path, monkeypatch, membership, files, expected):
    for name, text in {**files, "membership": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(cores, "_MEMBERSHIPS", tmp_path / "membership")
    monkeypatch.setattr(cores, "_CONTROL_GROUPS", tmp_path)
    monkeypatch.setattr(cores, "_quotas", cores._quotas.__wrapped__)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(blas.one_blas_thread, "limit", lambda: 8)
    assert cores.usable_cores() == threads.team.size == expected


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setattr(buffers, "_pool", buffers._Pool())
    return buffers._pool


def test_a_buffer_is_used_again_only_when_its_last_view_is_gone(pool):
    first = buffers.empty((512, 512), np.float32)
    address, corner = first.ctypes.data, first[:1, :1].T
    del first
    second = buffers.empty((512, 512), np.float32)
    assert second.ctypes.data != address
    del corner
    assert buffers.empty((400, 256), np.float64).ctypes.data == address


def test_the_pool_is_bounded(pool, monkeypatch):
    monkeypatch.setattr(buffers, "MOST_BYTES", 4 * buffers.SMALLEST)
    alive = [buffers.empty([buffers.SMALLEST], np.uint8) for _ in range(9)]
    assert pool.size == 4 * buffers.SMALLEST
    alive.clear()
    buffers.empty([3 * buffers.SMALLEST], np.uint8)
    assert [*map(len, pool.buffers)] == [3 * buffers.SMALLEST]


def test_an_array_that_the_program_holds_is_not_the_pool_s(pool):
    kept = ops.relu(Tensor(np.ones(1 << 19, np.float32))).asnumpy()
    ops.relu(Tensor(np.zeros(1 << 19, np.float32)))
    assert pool.buffers and kept.all() and not any(np.shares_memory(kept, buffer) for buffer in pool.buffers)


@needs_fork
def test_a_fork_in_the_middle_of_a_kernel_gets_its_threads_back():
    before = blas._counts()
    with blas.one_blas_thread, blas.one_blas_thread.lock:
        assert holds_in_a_fork(lambda: blas._counts() == before and threads.each(abs, [-1, -2]) == [1, 2])


@needs_fork
def test_a_fork_waits_for_a_module_that_another_thread_is_importing(tmp_path, monkeypatch):
    (tmp_path / "slow_to_import.py").write_text("import time\ntime.sleep(0.2)\ndone = True\n")
    monkeypatch.syspath_prepend(tmp_path)
    threading.Thread(target=exec, args=["import slow_to_import", {"__name__": forks.__name__}]).start()
    while "slow_to_import" not in sys.modules:
        time.sleep(0.001)
    assert holds_in_a_fork(lambda: __import__("slow_to_import").done)
    del sys.modules["slow_to_import"]


@needs_fork
def test_a_fork_reads_a_data_set_anew_but_not_its_parent_s_iterator():
    data = dataset.NumpySlicesDataset(np.arange(200), shuffle=False)
    rows = data.create_tuple_iterator(output_numpy=True)
    next(rows), next(rows)

    def in_the_child():
        with pytest.raises(RuntimeError, match="fork"):
            list(rows)
        return len(list(data.create_tuple_iterator())) == 200

    assert holds_in_a_fork(in_the_child)
    assert len(list(rows)) == 198


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_that_the_program_frees_goes_back():
    program = """
import numpy as np, msops
pages = lambda: int(open("/proc/self/statm").read().split()[1])
msops.ops.relu(msops.Tensor([1.0]))
before, arrays, peak = pages(), [np.ones(1 << 19) for _ in range(20)], pages()
del arrays
assert pages() - before < (peak - before) / 2
"""
    subprocess.run([sys.executable, "-c", program], check=True)
