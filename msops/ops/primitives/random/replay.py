"""The replay buffer of reinforcement learning: a ring of the latest experiences.

`data` has a tensor for each field of an experience, such as state and reward. `count` rows are in use, and the oldest
is row `head`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ....core.checks import NonNegativeInt, PositiveInt, describe
from ....core.operands import Array, Ints, require_shape
from ....core.primitive import Primitive
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype
from ._base import Random

Shapes = Sequence[Sequence[PositiveInt]]


class OnBuffer(Primitive, family=True):
    blocks_gradient = own_dtype = True
    follows_precision = False

    def __init__(self, capacity: PositiveInt, buffer_shape: Shapes, buffer_dtype: Sequence[mstype.DType]) -> None:
        if not 0 < len(buffer_shape) == len(buffer_dtype):
            raise ValueError(f"For '{self.name}', 'buffer_shape' and 'buffer_dtype' need an entry for each field")
        self.capacity, self.buffer_shape, self.buffer_dtype = capacity, buffer_shape, buffer_dtype

    def require_fields(self, name: str, fields: Any, *rows: int) -> None:
        """The fields have dtypes of their own, which an annotation cannot say."""
        if not isinstance(fields, (tuple, list)) or not all(isinstance(field, Tensor) for field in fields):
            raise TypeError(f"'{name}' must be a tuple or list of tensors, but got {describe(fields)}")
        if len(fields) != len(self.buffer_shape):
            raise ValueError(f"'{name}' must have {len(self.buffer_shape)} fields, but has {len(fields)}")
        for position, (field, shape, dtype) in enumerate(zip(fields, self.buffer_shape, self.buffer_dtype)):
            require_shape(f"{name}[{position}]", field, (*rows, *shape))
            if field.dtype != dtype:
                raise TypeError(f"'{name}[{position}]' must be {dtype}, but is {field.dtype}")

    def extent(self, data: Any, count: Array, head: Array) -> tuple[int, int]:
        """`count` and `head` as numbers."""
        self.require_fields("data", data, self.capacity)
        if count.size != 1 or head.size != 1:
            raise ValueError("'count' and 'head' must each hold one number")
        if not (0 <= count.item() <= self.capacity and 0 <= head.item() < self.capacity):
            raise ValueError(f"a 'count' of {count} and a 'head' of {head} do not fit a capacity of {self.capacity}")
        return count.item(), head.item()

    def experiences(self, data: Sequence[Tensor], places: Any) -> tuple[Array, ...]:
        """Copies, so that the next append need not copy the whole buffer."""
        return tuple(field.frozen().take(places % self.capacity, 0) for field in data)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        capacity, shapes = draw.integer(1, 4), [draw.shape(1, 2, 1, 2), (1,)]
        data = draw.floats((capacity, *shapes[0])), draw.ints((capacity, 1), 0, 9)
        count = draw.integer(1, capacity)
        head = draw.integer(0, capacity - 1) if count == capacity else 0
        layout = {"buffer_shape": shapes, "buffer_dtype": [mstype.FROM_NUMPY[field.dtype] for field in data]}
        return Call(data, np.array(count, np.int32), np.array(head, np.int32), capacity=capacity, **layout)


class BufferAppend(OnBuffer):
    """Add one experience, or a batch of them, over the oldest if the buffer is full. It gives the new count."""

    writes = ("data", "count", "head")

    def kernel(self, data: Any, exp: Any, count: Ints, head: Ints) -> Array:
        used, oldest = self.extent(data, count, head)
        first = exp[0] if isinstance(exp, (tuple, list)) and exp else None
        batch = first.shape[:1] if isinstance(first, Tensor) and first.ndim == data[0].ndim else ()
        self.require_fields("exp", exp, *batch)
        added = batch[0] if batch else 1
        if added > self.capacity:
            raise ValueError(f"{added} experiences do not fit a capacity of {self.capacity}")
        for field, new in zip(data, exp):
            field.writable()[(oldest + used + np.arange(added)) % self.capacity] = new.frozen()
        dropped = max(used + added - self.capacity, 0)
        count[...], head[...] = used + added - dropped, (oldest + dropped) % self.capacity
        return count

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = super().sample(draw)
        data, count, head = call.inputs
        batch = draw.choice((), (draw.integer(1, len(data[0])),))
        exp = draw.floats((*batch, *data[0].shape[1:])), draw.ints((*batch, 1), 0, 9)
        return Call(data, exp, count, head, **call.attributes)


class BufferGetItem(OnBuffer):
    """Experience number `index`, counted from the oldest; -1 is the newest."""

    def kernel(self, data: Any, count: Ints, head: Ints, index: int) -> tuple[Array, ...]:
        used, oldest = self.extent(data, count, head)
        if not -used <= index < used:
            raise RuntimeError(f"'index' is {index}, but the buffer holds {used} experiences")
        return self.experiences(data, oldest + index % used)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = super().sample(draw)
        return Call(*call.inputs, draw.axis(int(call.inputs[1])), **call.attributes)


class BufferSample(OnBuffer, Random):
    """`batch_size` experiences at random, with repeats unless `unique`."""

    def __init__(
        self,
        capacity: PositiveInt,
        batch_size: PositiveInt,
        buffer_shape: Shapes,
        buffer_dtype: Sequence[mstype.DType],
        seed: NonNegativeInt = 0,
        unique: bool = False,
    ) -> None:
        super().__init__(capacity, buffer_shape, buffer_dtype)
        if batch_size > capacity:
            raise ValueError(f"For 'BufferSample', 'batch_size' must be at most {capacity}, but got {batch_size}")
        self.batch_size, self.unique, self.seed, self.seed2 = batch_size, unique, seed, 0

    def kernel(self, data: Any, count: Ints, head: Ints) -> tuple[Array, ...]:
        used, oldest = self.extent(data, count, head)
        if self.batch_size > used:
            raise RuntimeError(f"'batch_size' is {self.batch_size}, but the buffer holds {used} experiences")
        return self.experiences(data, oldest + self.generator.choice(used, self.batch_size, replace=not self.unique))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = super().sample(draw)
        batch_size = draw.integer(1, int(call.inputs[1]))
        return Call(*call.inputs, **call.attributes, batch_size=batch_size, unique=draw.boolean())
