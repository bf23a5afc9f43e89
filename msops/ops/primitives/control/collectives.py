"""Operators that pass tensors between the ranks of a group."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from ....communication import groups
from ....core.checks import NonNegativeInt, PositiveInt
from ....core.operands import Array, Ints, normal_axis, require_min_rank, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ....core.tensor.dtype import FROM_NUMPY, DType

WORLD = groups.HCCL_WORLD_COMM_GROUP
Combination = Literal["sum", "max", "min", "prod"]


class Collective(Primitive, family=True):
    group: Any = WORLD  # a name, or for the host's operators a list of world ranks

    def peers(self) -> groups.Group:
        return groups.find(self.group)

    def peer(self, name: str, rank: int) -> int:
        if rank >= self.peers().size:
            raise ValueError(f"'{name}' is {rank}, but the group has {self.peers().size} ranks")
        return rank

    def received(self, rank: int, tag: Any, shape: Sequence[int], dtype: DType) -> Array:
        x = self.peers().receive(rank, tag)
        if (x.shape, FROM_NUMPY[x.dtype]) != (tuple(shape), dtype):
            raise ValueError(f"it expects {dtype} of shape {tuple(shape)}, but rank {rank} sent {x.dtype} of {x.shape}")
        return x

    def parts(self, x: Array, axis: int = 0) -> list[Array]:
        """One equal part for each rank."""
        if x.shape[normal_axis(axis, x.ndim)] % self.peers().size:
            raise ValueError(f"axis {axis} cannot be shared evenly among {self.peers().size} ranks")
        return np.split(x, self.peers().size, axis)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.numbers(draw.shape(min_rank=1)))


@attributes
class AllReduce(Collective):
    """The sum, maximum, minimum or product of every rank's x."""

    op: Combination = "sum"
    group: str = WORLD

    def kernel(self, x: Array) -> Array:
        return self.peers().all_reduce(x, self.op)

    def grad(self, dout: Tensor, x: Tensor, out: Tensor) -> Tensor:
        total = AllReduce("sum", self.group)(dout)
        if self.op == "sum":
            return total
        return total * out / x if self.op == "prod" else op.keep_where(x == out, total)


@attributes
class AllGather(Collective):
    """Every rank's x, joined along the first axis."""

    group: str = WORLD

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
        return self.gathering()(dout)

    def gathering(self) -> Primitive:
        return AllGather(self.group)


@attributes
class Broadcast(Collective):
    """The root rank's tensors. As in MindSpore, each rank keeps its own gradient."""

    root_rank: NonNegativeInt
    group: str = WORLD

    def __call__(self, xs: Sequence[Tensor]) -> tuple[Tensor, ...]:  # type: ignore[override]
        if not isinstance(xs, (tuple, list)):
            raise TypeError("For 'Broadcast', the input must be a tuple of tensors")
        return tuple(map(super().__call__, xs))  # one by one, since their dtypes may differ

    def kernel(self, x: Array) -> Array:
        return self.peers().broadcast(x, self.peer("root_rank", self.root_rank))

    def grad(self, dout: Tensor) -> Tensor:
        return dout

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call([draw.numbers(draw.shape())], root_rank=0)


@attributes
class AlltoAll(Collective, aliases=["_AlltoAll"]):
    """Cuts x along `split_dim`, sends part i to rank i, and joins what arrives along `concat_dim`."""

    split_count: PositiveInt
    split_dim: int
    concat_dim: int
    group: str = WORLD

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


class HostAllGather(AllGather, aliases=["_HostAllGather"]):
    """AllGather among the world ranks that `group` lists."""

    group: Any

    def __init__(self, group: Sequence[NonNegativeInt]) -> None:
        self.group = group

    def grad(self, dout: Tensor) -> Tensor:
        return HostReduceScatter("sum", self.group)(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.numbers(draw.shape(min_rank=1)), group=(0,))


class HostReduceScatter(ReduceScatter, aliases=["_HostReduceScatter"]):
    """ReduceScatter among the world ranks that `group` lists."""

    group: Any

    def __init__(self, op: Combination = "sum", group: Sequence[NonNegativeInt] | None = None) -> None:
        if group is None:
            raise ValueError("For 'HostReduceScatter', 'group' must list the ranks")
        self.op, self.group = op, group

    def gathering(self) -> Primitive:
        return HostAllGather(self.group)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.numbers(draw.shape(min_rank=1)), group=(0,))


@attributes
class AllSwap(Collective, aliases=["_AllSwap"]):
    """Sends rank i the next `send_size[i]` values of a matrix, and joins what arrives in rows of the same width."""

    group: str = WORLD

    def kernel(self, x: Array, send_size: Ints, recv_size: Ints) -> Array:
        require_rank("x", x, 2)
        require_shape("send_size", send_size, [self.peers().size])
        if send_size.sum() != x.size or (send_size < 0).any():
            raise ValueError(f"'send_size' must share out all {x.size} values, but is {send_size.tolist()}")
        parts = self.peers().all_to_all(np.split(x.ravel(), np.cumsum(send_size[:-1], dtype=int)), ragged=True)
        if (sizes := [part.size for part in parts]) != recv_size.tolist() or sum(sizes) % x.shape[1]:
            raise ValueError(f"{sizes} values arrived, which must be 'recv_size' and fill rows of {x.shape[1]}")
        return np.concatenate(parts).reshape(-1, x.shape[1])

    def grad_x(self, dout: Tensor, send_size: Tensor, recv_size: Tensor) -> Tensor:
        return self(dout, recv_size, send_size)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.numbers(draw.shape(2, 2, min_side=1))
        return Call(x, np.array([x.size]), np.array([x.size]))


class NeighborExchange(Collective):
    """Sends each tensor to its rank in `send_rank_ids`, and gives one from each of `recv_rank_ids`."""

    widens = False

    def __init__(
        self,
        send_rank_ids: Sequence[NonNegativeInt],
        recv_rank_ids: Sequence[NonNegativeInt],
        recv_shapes: Sequence[Sequence[NonNegativeInt]],
        send_shapes: Sequence[Sequence[NonNegativeInt]],
        recv_type: DType,
        group: str = WORLD,
    ) -> None:
        if (len(send_rank_ids), len(recv_rank_ids)) != (len(send_shapes), len(recv_shapes)):
            raise ValueError("For 'NeighborExchange', each rank that it sends to or receives from needs one shape")
        self.send_rank_ids, self.send_shapes, self.group = send_rank_ids, send_shapes, group
        self.recv_rank_ids, self.recv_shapes, self.recv_type = recv_rank_ids, recv_shapes, recv_type

    def kernel(self, xs: Sequence[Array] = ()) -> tuple[Array, ...]:
        if [x.shape for x in xs] != [tuple(shape) for shape in self.send_shapes]:
            raise ValueError(f"the tensors must have the 'send_shapes', {self.send_shapes}")
        targets = [self.peer("send_rank_ids", rank) for rank in self.send_rank_ids]
        sources = [self.peer("recv_rank_ids", rank) for rank in self.recv_rank_ids]
        for x, rank in zip(xs, targets):
            self.peers().send(x, rank, self.name)
        return tuple(self.received(r, self.name, shape, self.recv_type) for r, shape in zip(sources, self.recv_shapes))

    def grad(self, dout: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        ranks, shapes = (self.recv_rank_ids, self.send_rank_ids), (self.send_shapes, self.recv_shapes)
        return NeighborExchange(*ranks, *shapes, self.recv_type, self.group)(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape())
        shapes = {"recv_shapes": (x.shape,), "send_shapes": (x.shape,)}
        return Call([x], send_rank_ids=(0,), recv_rank_ids=(0,), **shapes, recv_type=FROM_NUMPY[x.dtype])


# Neither of these two is a valid call without the other, so they stay out of the registry and its generated tests.


class Send(Collective, family=True):
    """Passes x to the Receive with the same tag on `dest_rank`, and gives x. Its gradient comes from there."""

    widens = False

    def __init__(
        self, sr_tag: NonNegativeInt, dest_rank: NonNegativeInt, group: str = WORLD, group_back: str | None = None
    ) -> None:
        self.sr_tag, self.rank, self.group, self.group_back = sr_tag, dest_rank, group, group_back or group

    def kernel(self, x: Array) -> Array:
        self.peers().send(x, self.peer("dest_rank", self.rank), self.sr_tag)
        return x

    def grad(self, x_shape: tuple[int, ...], x_dtype: DType) -> Tensor:
        return Receive(self.sr_tag, self.rank, x_shape, x_dtype, self.group_back, self.group)()


class Receive(Collective, family=True):
    """What the Send with the same tag on `src_rank` passed. The gradient goes back if that of `x` is asked for."""

    widens, own_dtype = False, True

    def __init__(
        self,
        sr_tag: NonNegativeInt,
        src_rank: NonNegativeInt,
        shape: Sequence[NonNegativeInt],
        dtype: DType,
        group: str = WORLD,
        group_back: str | None = None,
    ) -> None:
        self.tag, self.rank, self.shape, self.dtype = sr_tag, src_rank, shape, dtype
        self.group, self.group_back = group, group_back or group

    def kernel(self, x: Array | None = None) -> Array:
        return self.received(self.peer("src_rank", self.rank), self.tag, self.shape, self.dtype)

    def grad(self, dout: Tensor) -> None:
        Send(self.tag, self.rank, self.group_back, self.group)(dout)
