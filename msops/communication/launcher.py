"""What a launcher tells a process through its environment. It runs as Python starts, so it imports next to nothing."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from ..core.tuning.cores import usable_cores

_MPI_VARIABLES = [
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"),
    ("MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"),
    ("PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"),  # MPICH and its relatives
]
# Only `srun` sets a step's variables. A batch script has the others too, but is one process.
_SLURM_VARIABLES = ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE")
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
#: Tells apart the jobs of two shell loops. The process that runs a loop hands it down.
JOB = "MSOPS_JOB"


class Place(NamedTuple):
    """A process's number among all ranks, and among those on its machine."""

    rank: int
    size: int
    local_rank: int
    local_size: int


def place() -> Place | None:
    """None if no launcher started this process."""
    in_a_terminal = "SLURM_PTY_PORT" in os.environ  # `srun --pty` gives a shell to the first task alone
    return _place_under_mpi() or place_in_a_loop() or (None if in_a_terminal else _place_from(_SLURM_VARIABLES))


def _place_under_mpi() -> Place | None:
    return next(filter(None, map(_place_from, _MPI_VARIABLES)), None)


def _place_from(names: tuple[str, ...]) -> Place | None:
    rank, size, local_rank, local_size = map(_number, names)
    if rank is None or not size:
        return None
    if local_rank is None or not local_size or local_size == size:  # Open MPI may shuffle local ranks on one machine
        local_rank, local_size = rank, size
    return Place(rank, size, local_rank, local_size)


def _number(variable: str) -> int | None:
    digits = re.match(r"\s*(\d+)", os.environ.get(variable, ""))  # Slurm writes "4(x2)"
    return int(digits[1]) if digits else None


def rank_table() -> str | None:
    """The file that listed the chips of an Ascend job."""
    return os.environ.get("RANK_TABLE_FILE") or os.environ.get("MINDSPORE_HCCL_CONFIG_PATH")


def place_in_a_loop() -> Place | None:
    """Ascend's launchers are shell loops, which start each rank by itself."""
    table, rank = rank_table(), _number("RANK_ID")
    if not table or rank is None or _place_under_mpi():
        return None
    size = _number("RANK_SIZE") or _ranks_in(table)
    return Place(rank, size, rank, size) if size > 1 else None


def _ranks_in(table: str) -> int:
    """Both formats of the table name each chip once. Nothing else in it is ever used."""
    try:
        with open(table, "rb") as file:
            return file.read().count(b'"device_id"')
    except OSError:
        return 0


def require_a_known_launcher() -> None:
    """Raise if there are signs of other ranks that cannot be reached. Each would train as if it were alone."""
    sizes = {name: _number(name) or 0 for name in ("RANK_SIZE", "MS_WORKER_NUM", "WORLD_SIZE")}
    signs = [f"{name} is {size}" for name, size in sizes.items() if size > 1]
    signs += [f"{name} is set" for name in ("PMIX_RANK", "PALS_RANKID", "MS_SCHED_HOST") if name in os.environ]
    if signs:
        raise RuntimeError(
            f"{signs[0]}, but this process has no way to reach the other ranks. Start them all at once with: "
            f"mpirun -n {max(2, *sizes.values())} msops run train.py; or give each its RANK_ID and RANK_SIZE, and all "
            f"the same RANK_TABLE_FILE, which may be empty. To run alone, unset {signs[0].split()[0]}"
        )


def rank_variables() -> dict[str, str]:
    """What the Ascend launch scripts exported for each rank, and its threads unless the user has chosen them."""
    here = place()
    if here is None:
        return {}
    values = {"RANK_ID": here.rank, "RANK_SIZE": here.size, "DEVICE_ID": here.local_rank, "DEVICE_NUM": here.size}
    values["ASCEND_DEVICE_ID"] = here.local_rank
    if place_in_a_loop():
        values = {name: value for name, value in values.items() if name not in os.environ}
    if not any(name in os.environ for name in THREAD_VARIABLES):
        values.update(dict.fromkeys(THREAD_VARIABLES, _share_of_cores(here.local_size)))
    return {name: str(value) for name, value in values.items()}


def job_variables() -> dict[str, str]:
    """A name for the job, from a process that is no rank, and so may be about to start some."""
    return {} if JOB in os.environ or place() else {JOB: os.urandom(8).hex()}


def _share_of_cores(ranks: int) -> int:
    """The launcher's cores are divided, since it may have bound this process to its share already."""
    return max(min(usable_cores(), usable_cores(os.getppid()) // ranks), 1)
