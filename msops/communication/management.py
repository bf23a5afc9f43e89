"""`mindspore.communication`: starting up, and asking who is who."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from ..core import context
from ..core.checks import checked
from . import groups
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
    BACKEND, WORLD_COMM_GROUP = DEFAULT_BACKEND, DEFAULT_WORLD_COMM_GROUP
    INITED, CHECK_ENVS = False, True


@checked
def init(backend_name: Literal["hccl", "nccl", "mccl"] | None = None) -> None:
    """The back end only names the world group."""
    GlobalComm.BACKEND = backend_name or _BACKEND_OF[context.get_context("device_target")]
    GlobalComm.WORLD_COMM_GROUP, GlobalComm.INITED = f"{GlobalComm.BACKEND}_world_group", True


def release() -> None:
    groups.created.clear()
    GlobalComm.INITED = False


@checked
def get_rank(group: str = DEFAULT_WORLD_COMM_GROUP) -> int:
    return groups.find(group).rank


@checked
def get_group_size(group: str = DEFAULT_WORLD_COMM_GROUP) -> int:
    return groups.find(group).size


get_local_rank, get_local_rank_size = get_rank, get_group_size


@checked
def create_group(group: str, rank_ids: Sequence[int]) -> None:
    if list(rank_ids) != [0]:
        raise ValueError(f"there is only rank 0, but group {group!r} asks for {rank_ids}")
    groups.created[group] = groups.Group()


def destroy_group(group: str) -> None:
    if groups.created.pop(group, None) is None:
        raise ValueError(f"{group!r} is not a group that create_group made")


def get_world_rank_from_group_rank(group: str, group_rank_id: int) -> int:
    return groups.find(group).world_ranks[group_rank_id]


def get_group_rank_from_world_rank(world_rank_id: int, group: str) -> int:
    return groups.find(group).world_ranks.index(world_rank_id)
