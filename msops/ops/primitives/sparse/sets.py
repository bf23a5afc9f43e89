"""Tensors whose last axis holds a set."""

import math
from collections.abc import Callable
from typing import Annotated

import numpy as np

from ....core.checks import one_of
from ....core.operands import Array, Ints, Reals, Shape, require_min_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw
from ..indexing.sparse import flat_places
from ._entries import sample_coo
from .coordinates import PARTS

_OPERATIONS: dict[str, Callable[..., Array]] = {
    "a-b": np.setdiff1d,
    "b-a": lambda a, b: np.setdiff1d(b, a),
    "intersection": np.intersect1d,
    "union": np.union1d,
}


@attributes
class SetSize(Primitive):
    """How many different values a sparse tensor lists along its last axis. With `validate_indices`, those ascend."""

    blocks_gradient = True

    validate_indices: bool = True

    def kernel(self, indices: Ints, values: Array, shape: Shape) -> Array:
        places = flat_places(indices, values, shape)
        if len(shape) < 2 or (self.validate_indices and (np.diff(places) <= 0).any()):
            raise ValueError("there must be two axes or more; and with 'validate_indices', the indices must ascend")
        sets = np.unique([places // shape[-1], np.unique(values, return_inverse=True)[1]], axis=1)[0]
        return np.bincount(sets, minlength=math.prod(shape[:-1])).reshape(shape[:-1]).astype(np.int32)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        indices, _, shape = sample_coo(draw)
        return Call(indices, draw.ints([len(indices)], 0, 2), shape)


@attributes
class DenseToDenseSetOperation(Primitive):
    """The difference, intersection or union of each pair of sets, sorted, as a sparse tensor.

    Dense sets have no indices, so `validate_indices` changes nothing.
    """

    outputs = PARTS
    blocks_gradient = True

    set_operation: Annotated[str, one_of(*_OPERATIONS)] = "a-b"
    validate_indices: bool = True

    def kernel(self, x1: Reals, x2: Reals) -> tuple[Array, Array, Array]:
        require_min_rank("x1", x1, 2)
        groups = x1.shape[:-1]
        require_shape("x2", x2, groups + x2.shape[-1:])
        sets = {group: _OPERATIONS[self.set_operation.lower()](x1[group], x2[group]) for group in np.ndindex(groups)}
        indices = np.array([(*group, n) for group, found in sets.items() for n in range(len(found))], np.int64)
        shape = np.array([*groups, max(map(len, sets.values()))], np.int64)
        return indices.reshape(-1, x1.ndim), np.concatenate([*sets.values()]), shape

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        groups = draw.shape(1, 2, 1, 2)
        return Call(*(draw.ints((*groups, n), 0, 4) for n in (3, 2)), set_operation=draw.choice(*_OPERATIONS))


@attributes
class SparseCountSparseOutput(Primitive):
    """How often each value occurs in each row of a sparse tensor, or the sum of its weights, as a sparse tensor.

    Values from `maxlength` on are left out, and the last side is at least `minlength`; -1 sets no limit.
    """

    outputs = PARTS
    blocks_gradient = True

    binary_output: bool = False
    minlength: int = -1
    maxlength: int = -1

    def kernel(self, indices: Ints, values: Ints, shape: Shape, weights: Reals) -> tuple[Array, Array, Array]:
        flat_places(indices, values, shape)
        weights = weights if weights.size else np.ones(values.shape, weights.dtype)
        require_shape("weights", weights, values.shape)
        batched = int(len(shape) > 1)
        kept = (values >= 0) & ((values < self.maxlength) | (self.maxlength <= 0))
        pairs = np.column_stack([indices[:, :batched], values])[kept].astype(np.int64)
        distinct, owners = np.unique(pairs, axis=0, return_inverse=True)
        totals = np.ones(len(distinct)) if self.binary_output else np.bincount(owners.ravel(), weights[kept])
        side = self.maxlength if self.maxlength > 0 else max(pairs[:, -1].max(initial=0) + 1, self.minlength)
        return distinct, totals.astype(weights.dtype), np.array([*shape[:batched], side], np.int64)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        indices, weights, shape = sample_coo(draw)
        limits = draw.choice({}, {"minlength": 6}, {"maxlength": 3})
        return Call(indices, draw.ints(weights.shape, 0, 3), shape, weights, binary_output=draw.boolean(), **limits)
