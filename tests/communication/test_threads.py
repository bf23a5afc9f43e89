"""The letters and collectives of two ranks, as threads over a stand-in for mpi4py. `test_mpi` has real ranks."""

import os
import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from msops.communication import groups, job
from msops.communication.launcher import Place


class World:
    """One rank's view of a communicator of two."""

    size = 2

    def __init__(self, rank, letters, shares):
        self.rank, self.letters, self.shares = rank, letters, shares

    def Dup(self):
        return self

    def isend(self, letter, rank):
        self.letters[self.rank, rank].put(letter)
        return SimpleNamespace(Test=lambda: True)

    def Iprobe(self, rank):
        return not self.letters[rank, self.rank].empty()

    def recv(self, source):
        return self.letters[source, self.rank].get()

    def allgather(self, value):
        self.shares[1 - self.rank].put(value)
        other = self.shares[self.rank].get(timeout=120)
        return [other, value] if self.rank else [value, other]

    def alltoall(self, parts):
        return [offered[self.rank] for offered in self.allgather(parts)]

    def Allreduce(self, values, total):
        total[:] = sum(self.allgather(values))

    def Bcast(self, buffer, root):
        buffer[:] = self.allgather(buffer.copy())[root]


@pytest.fixture
def on_two_ranks(monkeypatch):
    """Runs a function of the group on each rank, and gives their futures."""
    letters = {(sender, receiver): queue.Queue() for sender in (0, 1) for receiver in (0, 1)}
    shares, own = [queue.Queue(), queue.Queue()], threading.local()
    monkeypatch.setenv(job.OWNER, str(os.getpid()))
    monkeypatch.setattr(job, "_start_mpi", lambda _: own.mpi)
    monkeypatch.setattr(job, "_attendance", lambda _: None)
    monkeypatch.setattr(job, "_LONG_SECONDS", 0.02)
    monkeypatch.setattr(job, "atexit", SimpleNamespace(register=lambda leave: setattr(own, "leave", leave)))

    def as_rank(rank, function):
        own.mpi = SimpleNamespace(
            COMM_WORLD=World(rank, letters, shares),
            Get_processor_name=lambda: f"machine {rank}",
            Is_finalized=lambda: False,
            Request=SimpleNamespace(Waitall=list),
        )
        job.connected(here := Place(rank, 2, 0, 1))
        try:
            return function(groups.MpiGroup((0, 1), here))
        finally:
            own.leave()

    def run(function):
        with ThreadPoolExecutor(2) as pool:
            return [pool.submit(as_rank, rank, function) for rank in (0, 1)]

    yield run
    job._started.cache_clear()


@pytest.mark.parametrize(
    ("collective", "expected"),
    [
        (lambda group, x: group.all_reduce(x, "sum"), [[11, 22], [11, 22]]),
        (lambda group, x: group.all_reduce(x, "prod"), [[10, 40], [10, 40]]),
        (lambda group, x: group.all_gather(x), [[[1, 2], [10, 20]]] * 2),
        (lambda group, x: group.broadcast(x, 1), [[10, 20], [10, 20]]),
        (lambda group, x: group.all_to_all(list(x)), [[1, 10], [2, 20]]),
        (lambda group, x: group.send(x, 1 - group.rank, 7) or group.receive(1 - group.rank, 7), [[10, 20], [1, 2]]),
        (lambda group, x: group.send(x, group.rank, 7) or group.receive(group.rank, 7), [[1, 2], [10, 20]]),
        (lambda group, x: group.neighbours(), [[0], [1]]),
    ],
)
def test_collectives(on_two_ranks, collective, expected):
    ranks = on_two_ranks(lambda group: collective(group, np.float32([1, 2]) * 10**group.rank))
    assert [np.array(rank.result()).tolist() for rank in ranks] == expected


def test_ranks_that_disagree_both_raise(on_two_ranks):
    for rank in on_two_ranks(lambda group: group.all_gather(np.zeros(1 + group.rank))):
        with pytest.raises(RuntimeError, match=r"shape \(\d,\).*but rank \d to gather"):
            rank.result()


def test_nobody_waits_for_a_rank_that_has_ended(on_two_ranks):
    waiting, _ = on_two_ranks(lambda group: group.rank or group.all_gather(np.zeros(1)))
    with pytest.raises(RuntimeError, match="rank 1 has ended"):
        waiting.result()


def test_ranks_that_each_receive_first_are_told_so(on_two_ranks):
    ranks = on_two_ranks(lambda group: group.receive(1 - group.rank, 7))
    complaints = [str(rank.exception()) for rank in ranks]
    assert any("in a circle" in text and "rank 0 waits for rank 1 to send" in text for text in complaints)


def test_long_waits_in_turn_are_no_circle(on_two_ranks):
    def slow_in_turn(group):
        for step in range(4):
            time.sleep(0.05 * (step % 2 == group.rank))
            total = group.all_reduce(np.ones(1), "sum")
        return total

    assert [rank.result() for rank in on_two_ranks(slow_in_turn)] == [2, 2]
