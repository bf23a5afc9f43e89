"""What `mpirun` tells a process through its environment. This runs as Python starts, so it imports next to nothing."""

from __future__ import annotations

import os
from typing import NamedTuple

_VARIABLES = [
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"),
    ("PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"),  # MPICH and its relatives
]
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class Place(NamedTuple):
    """A process's number among all ranks, and among those on its machine."""

    rank: int
    size: int
    local_rank: int
    local_size: int


def place() -> Place | None:
    """None if no launcher started this process."""
    for names in _VARIABLES:
        rank, size, local_rank, local_size = map(os.environ.get, names)
        if not (rank and size):
            continue
        if not (local_rank and local_size) or local_size == size:  # Open MPI may shuffle local ranks on one machine
            local_rank, local_size = rank, size
        return Place(int(rank), int(size), int(local_rank), int(local_size))
    return None


def rank_variables() -> dict[str, str]:
    """What the Ascend launch scripts exported for each rank, and its threads unless the user has chosen them."""
    here = place()
    if here is None:
        return {}
    values = {"RANK_ID": here.rank, "RANK_SIZE": here.size, "DEVICE_ID": here.local_rank, "DEVICE_NUM": here.size}
    if not any(name in os.environ for name in THREAD_VARIABLES):
        values.update(dict.fromkeys(THREAD_VARIABLES, _share_of_cores(here.local_size)))
    return {name: str(value) for name, value in values.items()}


def _share_of_cores(ranks: int) -> int:
    """The launcher's cores are divided, since it may have bound this process to its share already."""
    try:
        own, launchers = (len(os.sched_getaffinity(process)) for process in (0, os.getppid()))
    except (AttributeError, OSError):  # only Linux tells
        own = launchers = os.cpu_count() or 1
    return max(min(own, launchers // ranks), 1)
