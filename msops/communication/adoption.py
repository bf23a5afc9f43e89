"""Making one MPI job of ranks that a shell loop has started.

MPICH's launcher for one machine gives each of its children a socket, through which they find each other. So rank 0 has
it start a stand-in for each rank, which passes that socket on. MPI's connect and accept would be shorter, but from
MPICH 5 they refuse processes that no launcher started. The ranks then talk through shared memory.
"""

from __future__ import annotations

import importlib.metadata
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .attendance import Attendance

_LAUNCHER, _HANDOVER_SECONDS = "mpiexec.gforker", 120
_LOOPBACK = "lo" if sys.platform == "linux" else "lo0"
_THIS_MACHINE_ONLY = {"UCX_TLS": "self,sm", "FI_PROVIDER": "tcp", "FI_TCP_IFACE": _LOOPBACK}
_STAND_IN = """
import os, socket, sys
with socket.socket(socket.AF_UNIX) as rank:
    rank.connect(f"{sys.argv[1]}.{os.environ['PMI_RANK']}")
    socket.send_fds(rank, [b"1"], [int(os.environ["PMI_FD"])])
    rank.recv(1)  # until the rank ends
"""


@contextmanager
def as_if_launched(attendance: Attendance) -> Iterator[None]:
    """Wait for the other ranks. MPI, if it is started within the block, then finds them."""
    here, launcher = attendance.here, _find_launcher()
    address = Path(f"{attendance.path}.{here.rank}")
    with socket.socket(socket.AF_UNIX) as door:
        address.unlink(missing_ok=True)
        door.bind(str(address))
        try:
            door.listen()
            attendance.wait_for_all()
            attendance.watch()
            if here.rank == 0:
                _start_stand_ins(launcher, attendance)
            door.settimeout(_HANDOVER_SECONDS)
            stand_in = door.accept()[0]
        except TimeoutError:
            raise RuntimeError(f"{launcher} did not start a process for rank {here.rank}") from None
        finally:
            address.unlink()
    [descriptor] = socket.recv_fds(stand_in, 1, 1)[1]
    stand_in.detach()  # it stays open for as long as this process lives
    variables = {"PMI_FD": str(descriptor), "PMI_RANK": str(here.rank), "PMI_SIZE": str(here.size)}
    defaults = {"MPI4PY_LIBMPI": str(launcher.parents[1] / "lib"), **_THIS_MACHINE_ONLY}
    variables |= {name: value for name, value in defaults.items() if name not in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)


def _start_stand_ins(launcher: Path, attendance: Attendance) -> None:
    command = [launcher, "-n", str(attendance.here.size), sys.executable, "-I", "-S", "-c", _STAND_IN]
    variables = {name: value for name, value in os.environ.items() if not name.startswith("MPIEXEC_")}
    nowhere = subprocess.DEVNULL
    started = subprocess.Popen(
        [*map(str, command), attendance.path], stdin=nowhere, stdout=nowhere, stderr=nowhere, env=variables
    )
    started.returncode = 0  # nobody waits for it: it ends after the last rank


def _find_launcher() -> Path:
    with suppress(importlib.metadata.PackageNotFoundError):
        for file in importlib.metadata.files("mpich") or ():
            if file.name == _LAUNCHER:
                return Path(file.locate()).resolve()
    if on_path := shutil.which(_LAUNCHER):
        return Path(on_path).resolve()
    raise ModuleNotFoundError("ranks from a shell loop need MPICH; run: pip install mpi4py mpich")
