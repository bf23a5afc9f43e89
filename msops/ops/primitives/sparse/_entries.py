"""A sparse tensor, whatever form it came in. Coordinates are worked out on arrays, and values move by primitives,
so every operator that is written with it has gradients.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ....core.operands import Array, as_ints, require_rank, require_shape
from ....core.registry import op
from ....core.sampling import Draw
from ....core.tensor import Tensor, wrap
from ..indexing.sparse import flat_places, sample_sparse


def rows_of(pointers: Array, count: int) -> Array:
    """The row of each of `count` values, from the places at which the rows start."""
    require_rank("the pointers", pointers, 1)
    if not pointers.size or pointers[0] or pointers[-1] != count or (np.diff(pointers) < 0).any():
        raise ValueError(f"the pointers must ascend from 0 to {count}, the number of values, but are {pointers}")
    return np.repeat(np.arange(len(pointers) - 1), np.diff(pointers))


def pointers_to(rows: Array, height: int) -> Array:
    """Undoes `rows_of`."""
    return np.append(0, np.bincount(rows, minlength=height).cumsum())


@dataclass
class Entries:
    indices: Array  # a row of coordinates for each value
    values: Tensor
    shape: tuple[int, ...]

    def __post_init__(self) -> None:
        self.places = flat_places(self.indices, self.values.frozen(), self.shape)

    @classmethod
    def from_coo(cls, indices: Tensor, values: Tensor, shape: Any) -> Entries:
        return cls(indices.frozen(), values, as_ints(shape))

    @classmethod
    def from_csr(cls, shape: Tensor, batches: Tensor, rows: Tensor, columns: Tensor, values: Tensor) -> Entries:
        """One matrix, or a batch. `batches` points at each one's values, and each has its own run of `rows`."""
        sides = as_ints(shape)
        if len(sides) not in (2, 3):
            raise ValueError(f"the dense shape must have 2 or 3 sides, but is {sides}")
        batch, height, _ = (1, *sides)[-3:]
        require_rank("the column indices", columns, 1)
        require_shape("the batch pointers", batches, [batch + 1])
        require_shape("the row pointers", rows, [batch * (height + 1)])
        matrices = rows_of(batches.frozen(), len(columns))
        within = np.concatenate(list(map(rows_of, rows.frozen().reshape(batch, -1), np.diff(batches.frozen()))))
        indices = np.stack([matrices, within, columns.frozen()][-len(sides) :], 1)
        return cls(indices.astype(columns.array.dtype), values, sides)

    @classmethod
    def joined(cls, parts: Sequence[Entries]) -> Entries:
        if len(shapes := {part.shape for part in parts}) > 1:
            raise ValueError(f"the sparse tensors must have one shape, but have {sorted(shapes)}")
        indices = np.concatenate([part.indices for part in parts])
        return cls(indices, op.Concat()([part.values for part in parts]), parts[0].shape)

    def coo(self) -> tuple[Tensor, Tensor, Tensor]:
        return wrap(self.indices), self.values, wrap(np.array(self.shape, self.indices.dtype))

    def csr(self) -> tuple[Tensor, ...]:
        if len(self.shape) not in (2, 3):
            raise ValueError(f"the dense shape must have 2 or 3 sides, but is {self.shape}")
        batch, height, width = (1, *self.shape)[-3:]
        rows = self.places // width
        in_rows = self.picked(np.argsort(rows, kind="stable"))
        counts = np.bincount(rows, minlength=batch * height).reshape(batch, height)
        pointers = pointers_to(rows // height, batch), np.pad(counts.cumsum(1), ((0, 0), (1, 0))).ravel()
        layout = self.shape, *pointers, in_rows.indices[:, -1]
        return *[wrap(np.array(part, self.indices.dtype)) for part in layout], in_rows.values

    def dense(self) -> Tensor:
        return op.scatter_nd(wrap(self.indices), self.values, self.shape)

    def with_values(self, values: Tensor) -> Entries:
        return replace(self, values=values)

    def picked(self, which: Array) -> Entries:
        """The entries with these numbers."""
        return Entries(self.indices[which], op.gather(self.values, wrap(which), 0), self.shape)

    def ordered(self) -> Entries:
        return self.picked(np.argsort(self.places, kind="stable"))

    def merged(self) -> Entries:
        """In order, with the values of each place added up."""
        _, first, owners = np.unique(self.places, return_index=True, return_inverse=True)
        values = op.unsorted_segment_sum(self.values, wrap(owners), len(first))
        return Entries(self.indices[first], values, self.shape)

    def window(self, start: Sequence[int], size: Sequence[int]) -> Entries:
        """The slice from `start`, of `size` or as much of it as there is."""
        if not len(start) == len(size) == len(self.shape) or min(start) < 0:
            raise ValueError(f"the start and the size of a slice must be {len(self.shape)} ints of 0 or more")
        moved, sides = (
            self.indices - np.array(start, self.indices.dtype),
            np.minimum(size, np.subtract(self.shape, start)),
        )
        kept = np.flatnonzero(((moved >= 0) & (moved < sides)).all(1))
        return Entries(moved[kept], self.picked(kept).values, as_ints(sides))

    def transposed(self, swap: bool = True, conjugate: bool = False) -> Entries:
        order = [*range(len(self.shape) - 2), *((-1, -2) if swap else (-2, -1))]
        values = conjugated(self.values) if conjugate else self.values
        return Entries(self.indices[:, order], values, tuple(self.shape[axis] for axis in order))

    def softmax(self) -> Entries:
        """Along the last axis, among the listed values alone."""
        distinct, owners = np.unique(self.places // self.shape[-1], return_inverse=True)
        rows, count = wrap(owners), len(distinct)
        highest = op.unsorted_segment_max(op.stop_gradient(self.values), rows, count)
        powers = op.exp(self.values - op.gather(highest, rows, 0))
        return self.with_values(powers / op.gather(op.unsorted_segment_sum(powers, rows, count), rows, 0))

    def times(self, dense: Tensor) -> Tensor:
        """The matrix product, for each matrix of a batch."""
        *batch, height, width = self.shape
        require_shape("the dense factor", dense, (*batch, width, *(dense.shape[-1:] or [1])))
        matrices = self.places // (height * width)
        diagonal = wrap(np.stack([self.places // width, matrices * width + self.indices[:, -1]], 1))
        count = math.prod(batch)  # their number, along the diagonal of one large matrix
        stacked = op.reshape(dense, (count * width, dense.shape[-1]))
        product = op.SparseTensorDenseMatmul()(diagonal, self.values, (count * height, count * width), stacked)
        return op.reshape(product, (*batch, height, dense.shape[-1]))


def conjugated(x: Tensor) -> Tensor:
    return op.Conj()(x) if x.array.dtype.kind == "c" else x


def sample_coo(draw: Draw, shape: tuple[int, ...] | None = None) -> tuple[Array, Array, Array]:
    shape = shape or draw.shape(2, 2, 1, 3)
    return *sample_sparse(draw, shape), np.array(shape, np.int64)


def sample_csr(draw: Draw, shape: tuple[int, ...] | None = None) -> list[Array]:
    indices, values, shape_array = sample_coo(draw, shape or draw.shape(2, 3, 1, 3))
    return [part.frozen() for part in Entries(indices.astype(np.int32), wrap(values), as_ints(shape_array)).csr()]
