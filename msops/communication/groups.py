"""Groups of processes. Without a launcher there is one process, and every group holds just that."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

HCCL_WORLD_COMM_GROUP, NCCL_WORLD_COMM_GROUP, MCCL_WORLD_COMM_GROUP = WORLD_NAMES = (
    "hccl_world_group",
    "nccl_world_group",
    "mccl_world_group",
)


class Group:
    """The group of one."""

    rank, size = 0, 1
    world_ranks: Sequence[int] = (0,)

    def all_reduce(self, x: np.ndarray, op: str) -> np.ndarray:
        return x

    def all_gather(self, x: np.ndarray) -> list[np.ndarray]:
        return [x]

    def broadcast(self, x: np.ndarray, root: int) -> np.ndarray:
        return x

    def all_to_all(self, parts: list[np.ndarray]) -> list[np.ndarray]:
        return parts


created: dict[str, Group] = {}


def find(name: str) -> Group:
    if name not in (*WORLD_NAMES, *created):
        raise ValueError(f"there is no group {name!r}; make it with create_group")
    return created.get(name) or Group()
