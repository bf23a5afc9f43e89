"""This process's connection to MPI, and the letters by which ranks keep in step.

MPI waits for ever for a rank that has ended. So a rank says goodbye as it exits, and whoever waits for it raises.
"""

from __future__ import annotations

import atexit
import functools
import os
import signal
import sys
import time
from collections import defaultdict, deque
from collections.abc import Hashable
from typing import Any

from ..core.namespaces import optional
from .launcher import Place, place

# Child processes inherit the launcher's variables, but only the process with this id is the rank.
OWNER = "MSOPS_RANK_PROCESS"
_GOODBYE = "goodbye"
_EAGER_SECONDS, _NAP_SECONDS = 1e-3, 2e-4


def is_child_of_a_rank() -> bool:
    return os.environ.get(OWNER, str(os.getpid())) != str(os.getpid())


@functools.cache
def end_the_job_on_error() -> None:
    """From now on, an uncaught exception in one of several ranks is printed, and then stops them all."""
    here, print_error = place(), sys.excepthook
    if here is None or here.size == 1:
        return

    def abort(*error: Any) -> None:
        print_error(*error)
        if is_child_of_a_rank():
            return
        print(f"msops: rank {here.rank} failed, which ends the job", file=sys.stderr, flush=True)
        sys.stdout.flush()
        time.sleep(0.2)  # a launcher drops the output that it has not passed on yet
        if OWNER in os.environ:
            optional("mpi4py.MPI", "mpi").COMM_WORLD.Abort(1)
        # Before MPI has started, MPICH's launcher takes notice of nothing but death by a signal.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)

    sys.excepthook = abort


class Job:
    def __init__(self, here: Place) -> None:
        self.mpi = optional("mpi4py.MPI", "mpi")
        self.world = self.mpi.COMM_WORLD.Dup()  # a script's own use of mpi4py never meets our messages
        if self.world.size != here.size:
            raise RuntimeError(
                f"the launcher started {here.size} ranks, but {self.mpi.get_vendor()[0]} sees {self.world.size}. "
                "Use the mpirun that came with that library, or give the path of the launcher's libmpi in MPI4PY_LIBMPI"
            )
        os.environ[OWNER] = str(os.getpid())
        self.machines: list[str] = self.world.allgather(self.mpi.Get_processor_name())
        self.inbox: dict[tuple[int, Hashable], deque[Any]] = defaultdict(deque)
        self.in_flight: list[Any] = []
        self.communicators = {tuple(range(here.size)): self.world}
        end_the_job_on_error()
        atexit.register(self._leave)

    def communicator(self, ranks: tuple[int, ...]) -> Any:
        """The first call must be made by all of `ranks`, and by them alone."""
        if ranks not in self.communicators:
            self.communicators[ranks] = self.world.Create_group(self.world.group.Incl(ranks))
        return self.communicators[ranks]

    def post(self, rank: int, subject: Hashable, content: Any) -> None:
        """Send without waiting."""
        self.in_flight = [request for request in self.in_flight if not request.Test()]
        self.in_flight.append(self.world.isend((subject, content), rank))

    def collect(self, rank: int, subject: Hashable, purpose: str) -> Any:
        """The oldest letter from `rank` on this subject."""
        while not self.inbox[rank, subject]:
            if self.inbox[rank, _GOODBYE]:
                raise RuntimeError(
                    f"rank {rank} has ended, but rank {self.world.rank} waits for it to {purpose}. "
                    "Every rank must take the same number of steps"
                )
            arrived, content = self._next_letter(rank)
            self.inbox[rank, arrived].append(content)
        return self.inbox[rank, subject].popleft()

    def _next_letter(self, rank: int) -> tuple[Hashable, Any]:
        """MPI's own wait spins, which takes the core from a rank that has work to do, and is deaf to Ctrl-C."""
        start = time.monotonic()
        while not self.world.Iprobe(rank):
            if time.monotonic() - start > _EAGER_SECONDS:
                time.sleep(_NAP_SECONDS)
        return self.world.recv(source=rank)

    def _leave(self) -> None:
        if is_child_of_a_rank() or self.mpi.Is_finalized():
            return
        for rank in range(self.world.size):
            self.post(rank, _GOODBYE, None)
        for rank in range(self.world.size):
            self.collect(rank, _GOODBYE, "end")
        self.mpi.Request.Waitall(self.in_flight)


_started = functools.cache(Job)


def connected(here: Place) -> Job:
    """MPI starts at the first call, which returns once every rank has made it."""
    if is_child_of_a_rank():
        raise RuntimeError(f"a process that rank {here.rank} started cannot communicate; only the rank itself can")
    return _started(here)
