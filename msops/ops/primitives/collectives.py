"""Operators that every rank of a group calls together."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ...communication import groups
from ...core.checks import NonNegativeInt, PositiveInt
from ...core.operands import Array, normal_axis, require_min_rank
from ...core.primitive import Primitive
from ...core.registry import op
from ...core.sampling import Call, Draw
from ...core.tensor import Tensor

WORLD = groups.HCCL_WORLD_COMM_GROUP
Combination = Literal["sum", "max", "min", "prod"]


class Collective(Primitive, family=True):
    group = WORLD

    def peers(self) -> groups.Group:
        return groups.find(self.group)

    def parts(self, x: Array, axis: int = 0) -> list[Array]:
        """One equal part for each rank."""
        if x.shape[normal_axis(axis, x.ndim)] % self.peers().size:
            raise ValueError(f"axis {axis} cannot be shared evenly among {self.peers().size} ranks")
        return np.split(x, self.peers().size, axis)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.numbers(draw.shape(min_rank=1)))


class AllReduce(Collective):
    """The sum, maximum, minimum or product of every rank's x."""

    def __init__(self, op: Combination = "sum", group: str = WORLD) -> None:
        self.op, self.group = op, group

    def kernel(self, x: Array) -> Array:
        return self.peers().all_reduce(x, self.op)

    def grad(self, dout: Tensor, x: Tensor, out: Tensor) -> Tensor:
        total = AllReduce("sum", self.group)(dout)
        if self.op == "sum":
            return total
        return total * out / x if self.op == "prod" else op.keep_where(x == out, total)


class AllGather(Collective):
    """Every rank's x, joined along the first axis."""

    def __init__(self, group: str = WORLD) -> None:
        self.group = group

    def kernel(self, x: Array) -> Array:
        require_min_rank("x", x, 1)
        return np.concatenate(self.peers().all_gather(x))

    def grad(self, dout: Tensor) -> Tensor:
        return ReduceScatter("sum", self.group)(dout)


class ReduceScatter(AllReduce):
    """This rank's share, along the first axis, of what AllReduce gives."""

    def kernel(self, x: Array) -> Array:
        return self.parts(super().kernel(x))[self.peers().rank]

    def grad(self, dout: Tensor) -> Tensor:  # type: ignore[override]
        if self.op != "sum":
            raise RuntimeError(f"ReduceScatter has a gradient only for 'sum', not for {self.op!r}")
        return AllGather(self.group)(dout)


class Broadcast(Collective):
    """The root rank's tensors. As in MindSpore, each rank keeps its own gradient."""

    def __init__(self, root_rank: NonNegativeInt, group: str = WORLD) -> None:
        self.root_rank, self.group = root_rank, group

    def __call__(self, xs: Sequence[Tensor]) -> tuple[Tensor, ...]:  # type: ignore[override]
        if not isinstance(xs, (tuple, list)):
            raise TypeError("For 'Broadcast', the input must be a tuple of tensors")
        return tuple(map(super().__call__, xs))  # one by one, since their dtypes may differ

    def kernel(self, x: Array) -> Array:
        if self.root_rank >= self.peers().size:
            raise ValueError(f"'root_rank' is {self.root_rank}, but the group has {self.peers().size} ranks")
        return self.peers().broadcast(x, self.root_rank)

    def grad(self, dout: Tensor) -> Tensor:
        return dout

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call([draw.numbers(draw.shape())], root_rank=0)


class AlltoAll(Collective, aliases=["_AlltoAll"]):
    """Cuts x along `split_dim`, sends part i to rank i, and joins what arrives along `concat_dim`."""

    def __init__(self, split_count: PositiveInt, split_dim: int, concat_dim: int, group: str = WORLD) -> None:
        self.split_count, self.split_dim, self.concat_dim, self.group = split_count, split_dim, concat_dim, group

    def kernel(self, x: Array) -> Array:
        if self.split_count != self.peers().size:
            raise ValueError(f"'split_count' is {self.split_count}, but the group has {self.peers().size} ranks")
        return np.concatenate(self.peers().all_to_all(self.parts(x, self.split_dim)), self.concat_dim)

    def grad(self, dout: Tensor) -> Tensor:
        return AlltoAll(self.split_count, self.concat_dim, self.split_dim, self.group)(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.numbers(draw.shape(min_rank=1))
        return Call(x, split_count=1, split_dim=draw.axis(x.ndim), concat_dim=draw.axis(x.ndim))
