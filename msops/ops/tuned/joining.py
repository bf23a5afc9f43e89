"""A loop that grows a tensor by concatenation would copy all of it at every step. So such a tensor gets spare room."""

from __future__ import annotations

from collections.abc import Sequence
from weakref import WeakValueDictionary

import numpy as np

from ...core.tuning.attaching import instead_of
from ..primitives.arrays.joining import Concat

_LOPSIDED = 64  # times as much as is added; below that, a copy costs little and keeps the result contiguous

#: The arrays that have just grown, by id. Each is the longest view of its buffer, so no other sees the room after it.
_tips: WeakValueDictionary[int, np.ndarray] = WeakValueDictionary()


@instead_of(Concat.joined)
def _joined(self: Concat, arrays: Sequence[np.ndarray], axis: int) -> np.ndarray:
    first, *rest = arrays
    start, added = first.shape[axis], sum(array.shape[axis] for array in rest)
    if not 0 < _LOPSIDED * added <= start:
        return np.concatenate(arrays, axis)
    if _tips.pop(id(first), None) is None:  # it may be the only time
        grown = np.concatenate(arrays, axis)
    else:
        before, stop, buffer = (slice(None),) * axis, start + added, first.base
        if buffer is None or buffer.shape[axis] < stop:
            buffer = np.empty((*first.shape[:axis], stop + stop // 4, *first.shape[axis + 1 :]), first.dtype)
            buffer[(*before, slice(start))] = first
        np.concatenate(rest, axis, out=buffer[(*before, slice(start, stop))])
        grown = buffer[(*before, slice(stop))]
    _tips[id(grown)] = grown
    return grown
