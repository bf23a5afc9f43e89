"""`mindspore.communication`: starting up, and asking who is who."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from ..core.checks import checked
from ..core.settings import context
from . import groups, job
from .groups import HCCL_WORLD_COMM_GROUP, MCCL_WORLD_COMM_GROUP, NCCL_WORLD_COMM_GROUP

__all__ = [
    "DEFAULT_BACKEND",
    "DEFAULT_WORLD_COMM_GROUP",
    "HCCL_WORLD_COMM_GROUP",
    "MCCL_WORLD_COMM_GROUP",
    "NCCL_WORLD_COMM_GROUP",
    "GlobalComm",
    "create_group",
    "destroy_group",
    "get_group_rank_from_world_rank",
    "get_group_size",
    "get_local_rank",
    "get_local_rank_size",
    "get_rank",
    "get_world_rank_from_group_rank",
    "init",
    "release",
]

DEFAULT_BACKEND, DEFAULT_WORLD_COMM_GROUP = "hccl", HCCL_WORLD_COMM_GROUP
_BACKEND_OF = {"Ascend": "hccl", "GPU": "nccl", "CPU": "mccl"}


class GlobalComm:
    """The backend and the world's group, and whether `init` has been called."""

    BACKEND, WORLD_COMM_GROUP = DEFAULT_BACKEND, DEFAULT_WORLD_COMM_GROUP
    INITED, CHECK_ENVS = False, True


@checked
def init(backend_name: Literal["hccl", "nccl", "mccl"] | None = None) -> None:
    """Join the launcher's other ranks, if there are any. Every back end is MPI, and only names the world group."""
    if (here := groups.place()).size > 1 and not job.is_child_of_a_rank():
        job.connected(here)
    GlobalComm.BACKEND = backend_name or _BACKEND_OF[context.get_context("device_target")]
    GlobalComm.WORLD_COMM_GROUP, GlobalComm.INITED = f"{GlobalComm.BACKEND}_world_group", True


def release() -> None:
    """Forget the groups. MPI cannot start twice, so it stays up until the process ends."""
    groups.created.clear()
    GlobalComm.INITED = False


@checked
def get_rank(group: str = DEFAULT_WORLD_COMM_GROUP) -> int:
    """This process's number within the group, from 0."""
    return groups.find(group).rank


@checked
def get_group_size(group: str = DEFAULT_WORLD_COMM_GROUP) -> int:
    """How many processes the group has."""
    return groups.find(group).size


@checked
def get_local_rank(group: str = DEFAULT_WORLD_COMM_GROUP) -> int:
    """This rank's number among those of the group that are on its machine."""
    return groups.find(group).neighbours().index(get_rank(group))


@checked
def get_local_rank_size(group: str = DEFAULT_WORLD_COMM_GROUP) -> int:
    """How many of the group's processes run on this machine."""
    return len(groups.find(group).neighbours())


@checked
def create_group(group: str, rank_ids: Sequence[int]) -> None:
    """Name some ranks, which count from 0 in this order. Those outside the group need not call this."""
    ranks = groups.checked_ranks(rank_ids)
    if group in groups.WORLD_NAMES or groups.created.setdefault(group, ranks) != ranks:
        raise ValueError(f"there is a group {group!r} already, of the ranks {list(groups.members(group))}")


@checked
def destroy_group(group: str) -> None:
    """Forget a group that `create_group` made."""
    if groups.created.pop(group, None) is None:
        raise ValueError(f"{group!r} is not a group that create_group made")


@checked
def get_world_rank_from_group_rank(group: str, group_rank_id: int) -> int:
    """The number in the whole job of a process that has this number within the group."""
    ranks = groups.members(group)
    if not 0 <= group_rank_id < len(ranks):
        raise ValueError(f"group {group!r} has {len(ranks)} ranks, so none is number {group_rank_id}")
    return ranks[group_rank_id]


@checked
def get_group_rank_from_world_rank(world_rank_id: int, group: str) -> int:
    """The number within the group of a process that has this number in the whole job."""
    ranks = groups.members(group)
    if world_rank_id not in ranks:
        raise ValueError(f"rank {world_rank_id} is not in group {group!r}, which has {list(ranks)}")
    return ranks.index(world_rank_id)


def device_count() -> int:
    """Among how many devices a batch is shared: `device_num` if that is set, or else all ranks."""
    if context.parallel.get("parallel_mode") == context.ParallelMode.STAND_ALONE:
        return 1
    return context.parallel.given.get("device_num") or get_group_size()


def device_rank() -> int:
    if context.parallel.get("parallel_mode") == context.ParallelMode.STAND_ALONE:
        return 0
    return context.parallel.given.get("global_rank", get_rank())
