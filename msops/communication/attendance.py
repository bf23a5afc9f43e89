"""Which ranks of a job are running on this machine. MPI would wait for ever for one that is not.

The ranks share a small file, in which each holds locks on bytes of its own. A lock ends with its process, however
that ends, so no earlier job leaves anything behind that counts.
"""

from __future__ import annotations

import hashlib
import os
import sys
import tempfile
import threading
import time
from pathlib import Path

from . import launcher
from .launcher import Place

#: How long a rank may have no process, while the others wait for it. Ascend's own variable overrules it.
PATIENCE_SECONDS, PATIENCE_VARIABLE = 30, "HCCL_CONNECT_TIMEOUT"
_START_SECONDS, _POLL_SECONDS = 3, 0.05
_RUNS, _HAS_JOINED = 0, 1  # a rank's two locks
_STARTED, _JOINED, _FINISHED = b"s", b"j", b"f"  # what its first byte says


class Attendance:
    """This process's entry in the file, and its view of the others'."""

    def __init__(self, here: Place) -> None:
        self.here, self.in_a_loop = here, launcher.place_in_a_loop() is not None
        self.others = [rank for rank in range(here.local_size) if rank != here.local_rank]
        job = _job_of_the_loop() if self.in_a_loop else f"launched by {os.getppid()}"
        self.path = _private_folder() / hashlib.sha256(os.fsencode(f"{job} {here.size}")).hexdigest()[:16]
        self.file = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        if self._lock(here.local_rank, _RUNS, os.F_TLOCK):  # otherwise this is a child of the rank
            self._mark(_STARTED)

    def _lock(self, rank: int, which: int, action: int) -> bool:
        os.lseek(self.file, 2 * rank + which, os.SEEK_SET)
        try:
            os.lockf(self.file, action, 1)
        except (BlockingIOError, PermissionError):
            return False
        return True

    def _holds(self, rank: int, which: int) -> bool:
        return not self._lock(rank, which, os.F_TEST)

    def _mark(self, stage: bytes) -> None:
        os.pwrite(self.file, stage, 2 * self.here.local_rank)

    def _stage(self, rank: int) -> bytes:
        return os.pread(self.file, 1, 2 * rank).strip(b"\0")

    def take_seat(self) -> None:
        if not self._lock(self.here.local_rank, _HAS_JOINED, os.F_TLOCK):
            raise RuntimeError(
                f"another process is rank {self.here.rank} of this job already. Give each rank a RANK_ID of its own, "
                "and each job a RANK_TABLE_FILE of its own"
            )

    def wait_for_all(self) -> None:
        """Return once every rank on this machine has come this far. One that is running may take its time."""
        self._mark(_JOINED)
        patience, start = float(os.environ.get(PATIENCE_VARIABLE) or PATIENCE_SECONDS), time.monotonic()
        last_seen = dict.fromkeys(self.others, start)
        while last_seen:
            now = time.monotonic()
            for rank in list(last_seen):
                if self._holds(rank, _HAS_JOINED) and self._stage(rank) == _JOINED:
                    del last_seen[rank]
                elif self._holds(rank, _RUNS):
                    last_seen[rank] = now
                elif not self.in_a_loop and not self._stage(rank) and now - start > _START_SECONDS:
                    return  # each rank has a parent of its own, so they cannot see each other here
                elif now - last_seen[rank] > patience:
                    raise RuntimeError(self._absence(rank, patience))
            time.sleep(_POLL_SECONDS)

    def _absence(self, rank: int, patience: float) -> str:
        event = "ended before it called init(); see its log" if self._stage(rank) else "never started on this machine"
        return (
            f"rank {rank - self.here.local_rank + self.here.rank} of {self.here.size} {event}. Rank {self.here.rank} "
            f"has waited {patience:g} s for it; set {PATIENCE_VARIABLE} to wait longer"
        )

    def watch(self) -> None:
        """From now on, end this process if another rank dies. No launcher will, and MPI cannot be interrupted."""

        def watch() -> None:
            running = self.others
            while running := [rank for rank in running if self._stage(rank) != _FINISHED]:
                for rank in running:
                    if not self._holds(rank, _HAS_JOINED) and self._stage(rank) != _FINISHED:
                        _end_at_once(f"msops: rank {rank} has died, which ends rank {self.here.rank}")
                time.sleep(4 * _POLL_SECONDS)

        threading.Thread(target=watch, name="msops ranks", daemon=True).start()

    def close_the_door(self) -> None:
        """Everyone has the file open by now, and the next job makes a new one."""
        if self.here.local_rank == 0:
            self.path.unlink(missing_ok=True)

    def finish(self) -> None:
        self._mark(_FINISHED)


def _end_at_once(reason: str) -> None:
    """An orderly exit would wait for the other ranks."""
    try:
        print(reason, file=sys.stderr, flush=True)
        sys.stdout.flush()
    finally:
        os._exit(1)


def _job_of_the_loop() -> str:
    """Some loops give each rank a copy of the table, so its path counts only where the job has no name."""
    table = Path(launcher.rank_table() or "")
    return f"{os.environ.get(launcher.JOB) or table.resolve()} {table.is_file() and table.read_bytes()!r}"


def _private_folder() -> Path:
    folder = Path(tempfile.gettempdir(), f"msops-ranks-{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    if (status := folder.lstat()).st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(f"the ranks meet in {folder}, which must be yours alone; set TMPDIR to another place")
    return folder
