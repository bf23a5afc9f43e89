"""A list of tensors that a graph can write to."""

from collections import UserList
from collections.abc import Sequence

import numpy as np

from ...core.checks import NonNegativeInt, checked, describe
from ...core.operands import require_shape
from ...core.registry import op
from ...core.state import note_effect
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ..cell import Cell

__all__ = ["TensorArray"]


class TensorArray(Cell):
    """Holds tensors of one type and shape; at most `size` unless `dynamic_size`. A place that was skipped is zero."""

    @checked
    def __init__(
        self,
        dtype: mstype.DType,
        element_shape: Sequence[NonNegativeInt],
        dynamic_size: bool = True,
        size: NonNegativeInt = 0,
        name: str = "TA",
    ) -> None:
        super().__init__()
        self.name, self._limit = name, None if dynamic_size else size
        self._blank = Tensor(np.zeros(element_shape), dtype)
        self._held: UserList[Tensor] = UserList()  # a list would be a constant to a graph

    @property
    def _items(self) -> UserList[Tensor]:
        note_effect()
        return self._held

    def write(self, index: int | Tensor, value: Tensor | float) -> bool:
        """Store a tensor at this position."""
        place = int(index)
        if place < 0 or (self._limit is not None and place >= self._limit):
            raise RuntimeError(f"{self.name} has no place {place}")
        value = Tensor(value, self._blank.dtype) if isinstance(value, (int, float)) else value
        if not isinstance(value, Tensor) or value.dtype != self._blank.dtype:
            raise TypeError(f"{self.name} holds tensors of {self._blank.dtype}, but got {describe(value)}")
        require_shape("value", value, self._blank.shape)
        self._items.extend([self._blank] * (place + 1 - len(self._items)))
        self._items[place] = Tensor(value)
        return True

    def read(self, index: int | Tensor) -> Tensor:
        """The tensor at this position."""
        if not 0 <= int(index) < len(self._items):
            raise RuntimeError(f"{self.name} holds {len(self._items)} tensors, so it has none at {int(index)}")
        return Tensor(self._items[int(index)])

    def stack(self) -> Tensor:
        """All of them, on a new first axis. An array of fixed size is filled up with zeros."""
        items = self._items.data + [self._blank] * ((self._limit or 0) - len(self._items))
        return op.Stack()(items) if items else Tensor(np.zeros((0, *self._blank.shape)), self._blank.dtype)

    def size(self) -> Tensor:
        """The number of tensors, as a tensor."""
        return Tensor(len(self._items), mstype.int64)

    def clear(self) -> bool:
        """Drop every tensor."""
        self._items.clear()
        return True

    close = clear
