"""The distance between sequences that are stored as sparse tensors."""

from collections import defaultdict

import numpy as np

from ....core.operands import Array, Ints, Numbers, Shape, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw
from ..indexing.sparse import flat_places, sample_sparse


def _levenshtein(first: Array, second: Array) -> int:
    steps = np.arange(len(second) + 1)
    costs = steps
    for item in first:
        replaced_or_deleted = np.append(costs[0] + 1, np.minimum(costs[:-1] + (second != item), costs[1:] + 1))
        costs = np.minimum.accumulate(replaced_or_deleted - steps) + steps  # or inserted, from any earlier place
    return int(costs[-1])


def _sequences(indices: Array, values: Array, shape: tuple[int, ...]) -> dict[tuple[int, ...], Array]:
    """The values along the last axis, by their coordinates on the others."""
    require_rank("values", values, 1)
    require_shape("indices", indices, (len(values), len(shape)))
    flat_places(indices[:, :-1], values, shape[:-1])
    members = defaultdict(list)
    for member in np.lexsort(indices.T[::-1]):
        members[tuple(indices[member, :-1].tolist())].append(member)
    return {place: values[chosen] for place, chosen in members.items()}


@attributes
class EditDistance(Primitive):
    """The Levenshtein distance between the sequences of two sparse tensors; with `normalize`, per item of the truth."""

    blocks_gradient = own_dtype = True

    normalize: bool = True

    def kernel(
        self,
        hypothesis_indices: Ints,
        hypothesis_values: Numbers,
        hypothesis_shape: Shape,
        truth_indices: Ints,
        truth_values: Numbers,
        truth_shape: Shape,
    ) -> Array:
        if len(hypothesis_shape) != len(truth_shape) or len(truth_shape) < 2:
            raise ValueError("the two sparse tensors must have one rank, of 2 or more")
        shape = tuple(map(max, hypothesis_shape, truth_shape))
        hypotheses = _sequences(hypothesis_indices, hypothesis_values, shape)
        truths = _sequences(truth_indices, truth_values, shape)
        out, nothing = np.zeros(shape[:-1], np.float32), np.zeros(0)
        for place in hypotheses.keys() | truths.keys():
            truth = truths.get(place, nothing)
            out[place] = _levenshtein(hypotheses.get(place, nothing), truth)
            out[place] /= len(truth) if self.normalize else 1
        return out

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        def sequences() -> tuple[Array, ...]:
            indices, _ = sample_sparse(draw, (2, 4))
            return indices, draw.ints([len(indices)], 0, 2), np.array([2, 4], np.int64)

        return Call(*sequences(), *sequences(), normalize=draw.boolean())
