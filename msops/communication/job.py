"""This process's connection to MPI, and the letters by which ranks keep in step.

MPI waits for ever for a rank that has ended. So a rank says goodbye as it exits, and whoever waits for it raises.
A rank that has waited long says so, and those that wait for it pass that on. If it comes back, they form a circle.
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
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ..core.namespaces import optional
from .launcher import Place, place, place_in_a_loop

if TYPE_CHECKING:
    from .attendance import Attendance

# Child processes inherit the launcher's variables, but only the process with this id is the rank.
OWNER = "MSOPS_RANK_PROCESS"
_GOODBYE, _WAITING = "goodbye", "waiting"
_EAGER_SECONDS, _NAP_SECONDS, _LONG_SECONDS = 1e-3, 2e-4, 2


def is_child_of_a_rank() -> bool:
    return os.environ.get(OWNER, str(os.getpid())) != str(os.getpid())


@functools.cache
def end_the_job_on_error() -> None:
    """From now on, an uncaught exception in one of several ranks is printed, and then stops them all."""
    here, print_error = place(), sys.excepthook
    if here is None or here.size == 1:
        return
    if not is_child_of_a_rank():
        with suppress(OSError):  # `init` will raise it
            _attendance(here)

    def abort(*error: Any) -> None:
        print_error(*error)
        if is_child_of_a_rank() or (place_in_a_loop() and OWNER not in os.environ):  # it may be a mere helper
            return
        print(f"msops: rank {here.rank} failed, which ends the job", file=sys.stderr, flush=True)
        sys.stdout.flush()
        if place_in_a_loop():
            os._exit(1)  # the others notice
        time.sleep(0.2)  # a launcher drops the output that it has not passed on yet
        if OWNER in os.environ:
            optional("mpi4py.MPI", "mpi").COMM_WORLD.Abort(1)
        # Before MPI has started, MPICH's launcher takes notice of nothing but death by a signal.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)

    sys.excepthook = abort


@functools.cache
def _attendance(here: Place) -> Attendance | None:
    """The first call signs this process in. None on Windows, which lacks the locks."""
    from .attendance import Attendance

    return Attendance(here) if hasattr(os, "lockf") else None


def _start_mpi(here: Place) -> Any:
    if "mpi4py.MPI" in sys.modules:  # the script has started it
        return sys.modules["mpi4py.MPI"]
    optional("mpi4py", "mpi")
    if present := _attendance(here):
        present.take_seat()
        if present.in_a_loop:
            from .adoption import as_if_launched

            with as_if_launched(present):
                return optional("mpi4py.MPI", "mpi")
        present.wait_for_all()
    return optional("mpi4py.MPI", "mpi")


class Job:
    def __init__(self, here: Place) -> None:
        self.here, self.mpi = here, _start_mpi(here)
        self.world = self.mpi.COMM_WORLD.Dup()  # a script's own use of mpi4py never meets our messages
        if self.world.size != here.size:
            raise RuntimeError(
                f"the launcher started {here.size} ranks, but {self.mpi.get_vendor()[0]} sees {self.world.size}. "
                "Use the mpirun that came with that library, give srun its --mpi option, or give the path of the "
                "launcher's libmpi in MPI4PY_LIBMPI. A script that imports mpi4py itself needs such a launcher"
            )
        os.environ[OWNER] = str(os.getpid())
        self.machines: list[str] = self.world.allgather(self.mpi.Get_processor_name())
        if present := _attendance(here):
            present.close_the_door()
        self.inbox: dict[tuple[int, Hashable], deque[Any]] = defaultdict(deque)
        self.in_flight: list[Any] = []
        self.waits = 0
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
        self.waits += 1
        start, this_wait = time.monotonic(), (self.here.rank, self.waits, f"rank {rank} to {purpose}")
        chains: list[tuple[Any, ...]] = [()]  # of waits, each held up by the one before; this one extends them all
        while not self.inbox[rank, subject]:
            if self.inbox[rank, _GOODBYE]:
                raise RuntimeError(
                    f"rank {rank} has ended, but rank {self.here.rank} waits for it to {purpose}. "
                    "Every rank must take the same number of steps"
                )
            # MPI's own wait spins, which takes the core from a rank that has work to do, and is deaf to Ctrl-C.
            if self.world.Iprobe(rank):
                arrived, content = self.world.recv(source=rank)
                (chains if arrived == _WAITING else self.inbox[rank, arrived]).append(content)
            elif (waited := time.monotonic() - start) > _EAGER_SECONDS:
                while chains and waited > _LONG_SECONDS and subject != _GOODBYE:
                    self._pass_on(chains.pop(), this_wait)
                time.sleep(_NAP_SECONDS)
        return self.inbox[rank, subject].popleft()

    def _pass_on(self, chain: tuple[Any, ...], this_wait: tuple[Any, ...]) -> None:
        if chain and chain[0] == this_wait:
            circle = "; ".join(f"rank {waiter} waits for {what}" for waiter, _, what in reversed(chain))
            raise RuntimeError(f"the ranks wait for each other in a circle: {circle}")
        if all(waiter != self.here.rank for waiter, *_ in chain):
            for rank in {*range(self.here.size)} - {self.here.rank}:
                self.post(rank, _WAITING, (*chain, this_wait))

    def _leave(self) -> None:
        if is_child_of_a_rank() or self.mpi.Is_finalized():
            return
        for rank in range(self.world.size):
            self.post(rank, _GOODBYE, None)
        for rank in range(self.world.size):
            self.collect(rank, _GOODBYE, "end")
        self.mpi.Request.Waitall(self.in_flight)
        if present := _attendance(self.here):
            present.finish()


_started = functools.cache(Job)


def connected(here: Place) -> Job:
    """MPI starts at the first call, which returns once every rank has made it."""
    if is_child_of_a_rank():
        raise RuntimeError(f"a process that rank {here.rank} started cannot communicate; only the rank itself can")
    return _started(here)
