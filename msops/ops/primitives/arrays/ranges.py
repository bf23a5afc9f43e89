"""Evenly spaced numbers, and grids of them."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np

from ....core.checks import Must, NonNegativeInt, PositiveInt, one_of
from ....core.operands import Array, Floats, Ints, Reals, Shape, require_rank
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype
from ....core.tensor.dtype import DType


def _number(name: str, x: Array) -> float:
    if x.size != 1:
        raise ValueError(f"'{name}' must have one element")
    return x.item()


def _step_count(start: float, limit: float, delta: float) -> int:
    if delta == 0 or (limit - start) * delta < 0:
        raise ValueError(f"steps of {delta} do not lead from {start} to {limit}")
    return math.ceil((limit - start) / delta)


@attributes
class Range(Primitive, aliases=["RangeV2"], functions=["range", "tensor_range"]):
    """start, start + delta, and so on, up to but without `limit`."""

    blocks_gradient = True

    maxlen: PositiveInt = 1000000

    def kernel(self, start: Reals, limit: Reals, delta: Reals) -> Array:
        first, last, step = _number("start", start), _number("limit", limit), _number("delta", delta)
        count = _step_count(first, last, step)
        if start.dtype.kind == "f":  # in its own precision, so that 0.3 / 0.1 is not a little above 3
            count = math.ceil(((limit - start) / delta).item())
        if count > self.maxlen:
            raise RuntimeError(f"that makes {count} numbers, but 'maxlen' is {self.maxlen}")
        return (first + step * np.arange(count)).astype(start.dtype)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        bounds = draw.integer(-3, 3), draw.integer(4, 8), draw.integer(1, 3)
        dtype = draw.dtype("if")
        return Call(*(np.array(number, dtype) for number in bounds))


class RangeAt(Primitive):
    """start + x · delta: the numbers of a range at the positions x. This was `_inner_ops.Range`."""

    blocks_gradient = True

    def __init__(self, start: float, limit: float | None = None, delta: float = 1.0) -> None:
        self.start, self.limit, self.delta = (0.0, start, delta) if limit is None else (start, limit, delta)
        if not _step_count(self.start, self.limit, delta):
            raise ValueError(f"For 'Range', 'start' and 'limit' must differ, but both are {self.start}")

    def kernel(self, x: Reals) -> Array:
        return np.asarray(self.start + x * self.delta).astype(x.dtype)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape(1, 1)), start=draw.number(0, 2), limit=8.0, delta=draw.number(1, 2))


class LinSpace(Primitive, functions=["linspace"]):
    """`num` evenly spaced numbers, from `start` to `stop`."""

    blocks_gradient = True

    def kernel(self, start: Floats, stop: Floats, num: PositiveInt) -> Array:
        return np.linspace(_number("start", start), _number("stop", stop), num)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(()), draw.floats(()), draw.integer(1, 5))


class LinSpaceAt(Primitive):
    """The numbers of a `LinSpace` at the positions `assist`. This was `_inner_ops.LinSpace`."""

    blocks_gradient = True

    def kernel(self, assist: Floats, start: Floats, stop: Floats, num: PositiveInt) -> Array:
        return start + assist * (stop - start) / max(num - 1, 1)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        start, stop, num = LinSpace.sample(draw).inputs
        return Call(np.arange(num, dtype=start.dtype), start, stop, num)


@attributes
class LogSpace(Primitive):
    """`base` to the power of `steps` evenly spaced numbers, from `start` to `end`."""

    blocks_gradient = own_dtype = True

    steps: NonNegativeInt = 10
    base: int = 10
    dtype: DType = mstype.float32

    def kernel(self, start: Floats, end: Floats) -> Array:
        return np.logspace(_number("start", start), _number("end", end), self.steps, True, self.base, self.dtype.numpy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(()), draw.floats(()), steps=draw.integer(1, 5), base=draw.integer(2, 3))


@attributes
class Meshgrid(Primitive):
    """Vector i, repeated along every axis but i. With "xy", the first two axes change places."""

    widens = False

    indexing: Annotated[str, one_of("xy", "ij")] = "xy"

    def kernel(self, xs: Sequence[Array]) -> Sequence[Array]:
        if len(xs) < 2:
            raise ValueError("there must be two vectors or more")
        for x in xs:
            require_rank("xs", x, 1)
        return np.meshgrid(*xs, indexing="xy" if self.indexing.lower() == "xy" else "ij")

    def grad(self, dout: tuple[Tensor, ...]) -> list[Tensor]:
        axes = [1, 0, *range(2, len(dout))] if self.indexing.lower() == "xy" else list(range(len(dout)))
        return [op.reduce_sum(dy, [other for other in axes if other != axis]) for dy, axis in zip(dout, axes)]

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(tuple(draw.array([n]) for n in draw.shape(2, 3, 1, 3)), indexing=draw.choice("xy", "ij"))


class UnravelIndex(Primitive):
    """The coordinates in shape `dims` of flat positions, a row for each axis."""

    blocks_gradient = True

    def kernel(self, indices: Ints, dims: Shape) -> Array:
        require_rank("indices", indices, 0, 1)
        if ((indices < 0) | (indices >= math.prod(dims))).any():
            raise ValueError(f"an index lies outside shape {dims}")
        return np.array(np.unravel_index(indices, dims), indices.dtype)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        dims = draw.shape(min_rank=1, min_side=1)
        indices = draw.indices(math.prod(dims), draw.shape(1, 1, 1))
        return Call(indices, np.array(dims, indices.dtype))


@attributes
class RaggedRange(Primitive):
    """Several ranges, end to end: where each starts and the last ends, as `Tsplits`, and then their values."""

    outputs = ("splits", "values")
    blocks_gradient = True

    Tsplits: Annotated[DType, Must("int32 or int64", lambda dtype: dtype in (mstype.int32, mstype.int64))]

    def kernel(self, starts: Reals, limits: Reals, deltas: Reals) -> tuple[Array, Array]:
        starts, limits, deltas = np.atleast_1d(*np.broadcast_arrays(starts, limits, deltas))
        require_rank("starts", starts, 1)
        if not deltas.all():
            raise ValueError("'deltas' must not hold 0")
        counts = np.ceil((limits - starts) / deltas).clip(0).astype(int)
        splits = np.append(0, counts.cumsum())
        steps = np.arange(splits[-1]) - splits[:-1].repeat(counts)
        values = starts.repeat(counts) + steps * deltas.repeat(counts)
        return splits.astype(self.Tsplits.numpy), values.astype(starts.dtype)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        starts, deltas = draw.ints([2], -3, 3), np.array([draw.choice(1, 2), draw.choice(-2, 3)], np.int32)
        return Call(starts, starts + deltas * draw.integer(1, 3), deltas, Tsplits=mstype.int64)
