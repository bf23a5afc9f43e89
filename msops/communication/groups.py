"""Groups of ranks, and their collectives on arrays. Without a launcher there is one rank, which needs no MPI."""

from __future__ import annotations

import functools
from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from . import job, launcher

HCCL_WORLD_COMM_GROUP, NCCL_WORLD_COMM_GROUP, MCCL_WORLD_COMM_GROUP = WORLD_NAMES = (
    "hccl_world_group",
    "nccl_world_group",
    "mccl_world_group",
)
_COMBINERS = {"sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum}


class Group:
    """The group of one. Ranks count within the group; `world_ranks` has their numbers in the whole job."""

    def __init__(self, world_ranks: tuple[int, ...] = (0,), rank: int = 0) -> None:
        self.world_ranks, self.rank, self.size = world_ranks, rank, len(world_ranks)
        self._to_itself: dict[Hashable, deque[np.ndarray]] = defaultdict(deque)

    def neighbours(self) -> list[int]:
        """The ranks that share this one's machine, and itself."""
        return [0]

    def all_reduce(self, x: np.ndarray, op: str) -> np.ndarray:
        return x

    def all_gather(self, x: np.ndarray, ragged: bool = False) -> list[np.ndarray]:
        """Every rank's array. If `ragged`, their lengths may differ."""
        return [x]

    def broadcast(self, x: np.ndarray, root: int) -> np.ndarray:
        return x

    def all_to_all(self, parts: list[np.ndarray], ragged: bool = False) -> list[np.ndarray]:
        """Part i goes to rank i. Gives what came from each rank."""
        return parts

    def send(self, x: np.ndarray, rank: int, tag: Hashable) -> None:
        """Returns at once, so two ranks may both send before they receive."""
        self._to_itself[tag].append(x)

    def receive(self, rank: int, tag: Hashable) -> np.ndarray:
        if not self._to_itself[tag]:
            raise RuntimeError(f"rank {rank} waits for itself, but has sent nothing with the tag {tag}")
        return self._to_itself[tag].popleft()


class MpiGroup(Group):
    """Several ranks. Each collective starts by comparing what they mean to do, since MPI would not."""

    def __init__(self, world_ranks: tuple[int, ...], here: launcher.Place) -> None:
        super().__init__(world_ranks, world_ranks.index(here.rank))
        self.here = here

    def _agreed(self, action: str, x: np.ndarray, ragged: bool = False) -> Any:
        """The communicator, once every rank has arrived with the same action and the same kind of array."""
        layout = f"rows of shape {x.shape[1:]}" if ragged else f"shape {x.shape}"
        ours = f"{action} {x.dtype} in {layout} among the ranks {list(self.world_ranks)}"
        connection = job.connected(self.here)
        others = [rank for rank in self.world_ranks if rank != self.here.rank]
        for rank in others:
            connection.post(rank, "collective", ours)
        intentions = {rank: connection.collect(rank, "collective", ours) for rank in others}
        for rank, theirs in intentions.items():
            if theirs != ours:
                raise RuntimeError(f"rank {self.here.rank} wants to {ours}, but rank {rank} to {theirs}")
        return connection.communicator(self.world_ranks)

    def neighbours(self) -> list[int]:
        machines = job.connected(self.here).machines
        return [rank for rank in range(self.size) if machines[self.world_ranks[rank]] == machines[self.here.rank]]

    def all_reduce(self, x: np.ndarray, op: str) -> np.ndarray:
        communicator = self._agreed(f"take the {op} of", x)
        if op == "sum" and x.dtype in (np.float32, np.float64):
            total = np.empty(x.shape, x.dtype)
            communicator.Allreduce(x.ravel(), total.ravel())
            return total
        # MPI libraries differ on float16, bool, small integers and NaN, so NumPy does the arithmetic.
        return np.asarray(functools.reduce(_COMBINERS[op], communicator.allgather(x)))

    def all_gather(self, x: np.ndarray, ragged: bool = False) -> list[np.ndarray]:
        return self._agreed("gather", x, ragged).allgather(x)

    def broadcast(self, x: np.ndarray, root: int) -> np.ndarray:
        shared = np.array(x, order="C")
        self._agreed(f"broadcast from rank {root}", x).Bcast(shared.ravel().view(np.uint8), root)
        return shared

    def all_to_all(self, parts: list[np.ndarray], ragged: bool = False) -> list[np.ndarray]:
        return self._agreed("exchange", parts[0], ragged).alltoall(parts)

    def send(self, x: np.ndarray, rank: int, tag: Hashable) -> None:
        if rank == self.rank:
            super().send(x, rank, tag)
        else:
            job.connected(self.here).post(self.world_ranks[rank], (self.world_ranks, tag), x)

    def receive(self, rank: int, tag: Hashable) -> np.ndarray:
        if rank == self.rank:
            return super().receive(rank, tag)
        purpose = f"send something with the tag {tag}"
        return job.connected(self.here).collect(self.world_ranks[rank], (self.world_ranks, tag), purpose)


#: The world ranks of each group that `create_group` has named.
created: dict[str, tuple[int, ...]] = {}


def place() -> launcher.Place:
    """This process's place in the job."""
    here = launcher.place()
    if here and here.rank >= here.size:
        raise ValueError(f"this process is rank {here.rank}, but the ranks of a job of {here.size} count from 0")
    if here:
        return here
    launcher.require_a_known_launcher()
    return launcher.Place(0, 1, 0, 1)


def checked_ranks(ranks: Sequence[int]) -> tuple[int, ...]:
    size = place().size
    if not ranks or len(set(ranks)) < len(ranks) or not all(0 <= rank < size for rank in ranks):
        raise ValueError(f"a group needs distinct ranks below {size}, but got {list(ranks)}")
    return tuple(ranks)


def members(name: str) -> tuple[int, ...]:
    if name in WORLD_NAMES:
        return tuple(range(place().size))
    if name not in created:
        raise ValueError(f"there is no group {name!r}; make it with create_group")
    return created[name]


def find(group: str | Sequence[int]) -> Group:
    """The group with this name, or of these world ranks."""
    return _group_of(members(group) if isinstance(group, str) else checked_ranks(group), place())


@functools.cache
def _group_of(ranks: tuple[int, ...], here: launcher.Place) -> Group:
    if here.rank not in ranks:
        raise ValueError(f"rank {here.rank} is not in the group of ranks {list(ranks)}")
    return Group(ranks) if len(ranks) == 1 else MpiGroup(ranks, here)
