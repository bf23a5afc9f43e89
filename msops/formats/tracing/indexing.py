"""Operators that move values about, in terms of reshaping, slicing, joining and gathering."""

# ruff: noqa: ARG001  (every converter has the same first three parameters)

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.operands import normal_axes
from ...core.registry import op
from ...core.tensor import Tensor, map_tensors, tensors_in
from ...core.tensor import dtype as mstype
from .formulas import like
from .graph import Graph, Unsupported, formula
from .hidden import is_variable, revealed

WHOLE = slice(None)


def reshaped(x: Tensor, shape: Sequence[int]) -> Tensor:
    return x if x.shape == tuple(shape) else op.reshape(x, tuple(shape))


def along(x: Tensor, axis: int, part: Any) -> Tensor:
    return op.getitem(x, (*[WHOLE] * (axis % x.ndim), part))


def counting(*shape: int) -> Tensor:
    """0, 1, 2, ... in this shape."""
    return Tensor(np.arange(math.prod(shape), dtype=np.int32).reshape(shape))


@formula("ExpandDims Squeeze Unsqueeze Flatten")
def _reshape(graph: Graph, p: Any, out: Tensor, x: Tensor, *_: Any) -> Tensor:
    return op.reshape(x, out.shape)


@formula("DynamicBroadcastTo")
def _broadcast(graph: Graph, p: Any, out: Tensor, x: Tensor, shape: Any) -> Tensor:
    return op.BroadcastTo(tuple(out.shape))(x)


@formula("Stack")
def _stack(graph: Graph, p: Any, out: Tensor, xs: list[Tensor]) -> Tensor:
    return op.Concat(p.axis)([op.expand_dims(x, p.axis) for x in xs])


@formula("Meshgrid")
def _meshgrid(graph: Graph, p: Any, out: tuple[Tensor, ...], xs: list[Tensor]) -> list[Tensor]:
    axes = [1, 0, *range(2, len(xs))] if p.indexing == "xy" and len(xs) > 1 else range(len(xs))
    spread = op.BroadcastTo(tuple(out[0].shape))
    return [spread(x.reshape([-1 if other == axis else 1 for other in range(len(xs))])) for x, axis in zip(xs, axes)]


@formula("Slice")
def _slice(graph: Graph, p: Any, out: Tensor, x: Tensor, begin: Any, size: Any) -> Tensor:
    stops = [None if start + side == length else start + side for start, side, length in zip(begin, out.shape, x.shape)]
    return op.getitem(x, tuple(map(slice, begin, stops)))


@formula("StridedSlice")
def _strided_slice(graph: Graph, p: Any, out: Tensor, x: Tensor, *bounds: Any) -> Tensor:
    return op.getitem(x, p.index(x.ndim, *bounds))


def _by_axis(index: Any, rank: int) -> tuple[list[Any], bool]:
    """An int, a slice or a tensor of ints for each axis; and whether the ints and tensors stand side by side."""
    parts: list[Any] = []
    for part in index if isinstance(index, tuple) else [index]:
        if isinstance(part, (list, tuple, np.ndarray, bool, np.bool_)):
            part = Tensor(np.asarray(part, None if np.size(part) else int))
        if isinstance(part, Tensor) and part.dtype is mstype.bool_:
            if is_variable(part) or not part.ndim:
                raise Unsupported("with a mask that depends on an input, or a bool")
            parts += map(Tensor, part.array.nonzero())
        elif isinstance(part, slice):
            bounds = part.start, part.stop, part.step
            parts.append(slice(*[bound if bound is None or isinstance(bound, int) else int(bound) for bound in bounds]))
        else:
            parts.append(int(part) if isinstance(part, np.integer) else part)
    picks = [place for place, part in enumerate(parts) if isinstance(part, (int, Tensor))]
    parts = [part for part in parts if part is not None]
    at = next((axis for axis, part in enumerate(parts) if part is ...), len(parts))
    parts[at : at + 1] = [WHOLE] * (rank - len(parts) + (at < len(parts)))
    return parts, not picks or picks[-1] - picks[0] < len(picks)


def _levels_off(part: Any) -> bool:
    """Whether the length of a slice does not keep pace with that of its axis, as in `[:16]`, `[-16:]` and `[::2]`."""
    if not isinstance(part, slice):
        return False
    start, stop = (bound if type(bound) is int else 0 for bound in (part.start, part.stop))
    return stop > 1 or start < -1 if part.step in (None, 1) else part != slice(None, None, -1)


@formula("GetItem")
def _getitem(graph: Graph, p: Any, out: Tensor, x: Tensor, index: Any) -> Tensor:
    """First the slices, and then one gathering from the axes that tensors index, merged."""
    parts, are_adjacent = _by_axis(index, x.ndim)
    spans = [slice(part, part + 1 or None) if isinstance(part, int) else part for part in parts]
    spans = [WHOLE if isinstance(span, Tensor) else span for span in spans]
    if any(hasattr(side, "sizes") and _levels_off(part) for part, side in zip(parts, x.shape)):
        raise Unsupported("with a step or a fixed length on a side that may vary")
    if any(span != WHOLE for span in spans):
        x = graph.sliced(x, spans) if is_variable(x) or x.node in graph.known else op.getitem(x, tuple(spans))
    if not any(isinstance(part, Tensor) for part in parts):
        return reshaped(x, out.shape)

    axes = [axis for axis, part in enumerate(parts) if not isinstance(part, slice)]
    flat: Any = None
    for axis in axes:
        if isinstance(parts[axis], Tensor):
            places = op.cast(parts[axis], mstype.int32) % x.shape[axis]
            flat = places if flat is None else flat * x.shape[axis] + places
    first = axes[0] if are_adjacent else 0
    if not are_adjacent:
        x = op.transpose(x, (*axes, *(axis for axis in range(x.ndim) if axis not in axes)))
    last = first + len(axes)
    merged = reshaped(x, (*x.shape[:first], math.prod(x.shape[first:last]), *x.shape[last:]))
    return reshaped(op.gather(merged, flat, first), out.shape)


@formula("SetItem")
def _setitem(graph: Graph, p: Any, out: Tensor, x: Tensor, index: Any, value: Tensor) -> Tensor:
    value = op.cast(value, x.dtype)
    is_mask = isinstance(index, Tensor) and index.dtype is mstype.bool_ and index.shape == x.shape
    if is_mask and (value.size == 1 or value.shape == x.shape):
        return op.select(index, value.reshape(()) if value.size == 1 else value, x)
    parts, _ = _by_axis(index, x.ndim)
    shape = op.getitem(revealed(x), map_tensors(revealed, index)).shape
    if not math.prod(shape):
        return x
    value = op.BroadcastTo(tuple(shape))(value.reshape(value.shape[max(value.ndim - len(shape), 0) :]))
    if all(isinstance(part, int) or (isinstance(part, slice) and part.step in (None, 1)) for part in parts):
        spans = [range(n)[part] if isinstance(part, slice) else range(n)[part:][:1] for part, n in zip(parts, x.shape)]
        return _inset(x, reshaped(value, [*map(len, spans)]), spans)
    places, values = op.getitem(counting(*x.shape), index).reshape(-1), value.reshape(-1)
    if not is_variable(places):  # of several values for one place, the last stays
        distinct, from_the_end = np.unique(places.array[::-1], return_index=True)
        if len(distinct) < len(places):
            places, values = Tensor(distinct), values[Tensor(len(places) - 1 - from_the_end)]
    return op.TensorScatterUpdate()(x.reshape(-1), places.reshape(-1, 1), values).reshape(x.shape)


def _inset(x: Tensor, block: Tensor, spans: list[range], axis: int = 0) -> Tensor:
    if axis == x.ndim:
        return block
    span, side = spans[axis], x.shape[axis]
    if len(span) == side:
        return _inset(x, block, spans, axis + 1)
    middle = _inset(along(x, axis, slice(span.start, span.stop)), block, spans, axis + 1)
    before = [along(x, axis, slice(span.start))] if span.start else []
    after = [along(x, axis, slice(span.stop, None))] if span.stop < side else []
    return op.Concat(axis)([*before, middle, *after])


@formula("ReverseV2")
def _reverse(graph: Graph, p: Any, out: Tensor, x: Tensor) -> Tensor:
    axes = normal_axes(p.axis, x.ndim)
    return op.getitem(x, tuple(slice(None, None, -1) if axis in axes else WHOLE for axis in range(x.ndim)))


@formula("MirrorPad Roll")
def _axis_by_axis(graph: Graph, p: Any, out: Tensor, x: Tensor, *others: Any) -> Tensor:
    """Run the operator on each axis's positions, and gather those."""
    moved = x
    for axis, side in enumerate(x.shape):
        positions = np.arange(side, dtype=np.int32).reshape(-1, *[1] * (x.ndim - axis - 1))
        places = np.moveaxis(p(Tensor(np.broadcast_to(positions, x.shape)), *others).array, axis, -1)
        if places.size and not np.array_equal(places := places[(0,) * (x.ndim - 1)], np.arange(side)):
            moved = op.gather(moved, Tensor(places), axis)
    return moved


@formula("DepthToSpace SpaceToDepth")
def _blocks(graph: Graph, p: Any, out: Tensor, x: Tensor) -> Tensor:
    deep, n = (x if p.name == "DepthToSpace" else out), p.block_size
    (batch, channels, height, width) = x.shape
    if deep is x:
        return x.reshape(batch, n, n, channels // n**2, height, width).transpose(0, 3, 4, 1, 5, 2).reshape(out.shape)
    return x.reshape(batch, channels, height // n, n, width // n, n).transpose(0, 3, 5, 1, 2, 4).reshape(out.shape)


@formula("SpaceToBatch SpaceToBatchND BatchToSpace BatchToSpaceND Diag DiagPart")
def _rearranged(graph: Graph, p: Any, out: Tensor, x: Tensor) -> Tensor:
    """Any operator that copies elements to fixed places, or fills in zeros: run it on their positions, and gather."""
    places = p(Tensor(np.arange(1.0, x.size + 1).reshape(x.shape))).astype(mstype.int32)
    return op.gather(op.Concat(0)([like(x, [0]), x.reshape(-1)]), places, 0)


@formula("ExtractImagePatches ExtractVolumePatches Im2Col")
def _rearranged_within_samples(graph: Graph, p: Any, out: Tensor, x: Tensor) -> Tensor:
    size = math.prod(x.shape[1:])
    places = p(Tensor(np.arange(1.0, size + 1).reshape(1, *x.shape[1:]))).astype(mstype.int32)
    if len(places) != 1 or len(out) != len(x):
        return _rearranged(graph, p, out, x)
    return op.gather(op.Pad(((0, 0), (1, 0)))(x.reshape(len(x), size)), places[0], 1)


@formula("Tril Triu MatrixBandPart")
def _band(graph: Graph, p: Any, out: Tensor, x: Tensor, *bounds: Any) -> Tensor:
    return op.keep_where(p(Tensor(np.ones(x.shape[-2:], bool)), *bounds), x)


@formula("ReverseSequence")
def _reverse_sequence(graph: Graph, p: Any, out: Tensor, x: Tensor, lengths: Tensor) -> Tensor:
    axes = normal_axes((p.batch_dim, p.seq_dim), x.ndim)
    order = (*axes, *(axis for axis in range(x.ndim) if axis not in axes))
    x, lengths = op.transpose(x, order), op.cast(lengths, mstype.int32).reshape(-1, 1)
    steps = counting(x.shape[1])
    moved = x[counting(len(x), 1), op.select(steps < lengths, lengths - 1 - steps, steps)]
    return op.transpose(moved, np.argsort(order).tolist())


@formula("SparseGatherV2")
def _sparse_gather(graph: Graph, p: Any, out: Tensor, params: Tensor, indices: Tensor, axis: int) -> Tensor:
    return op.gather(params, indices, axis)


@formula("EmbeddingLookup")
def _lookup(graph: Graph, p: Any, out: Tensor, params: Tensor, indices: Tensor, offset: int) -> Tensor:
    rows = op.cast(indices, mstype.int64) - offset
    return _rows_or_zeros(params, rows, (rows >= 0) & (rows < len(params)))


def _rows_or_zeros(table: Tensor, rows: Tensor, is_inside: Tensor) -> Tensor:
    picked = op.gather(table, op.keep_where(is_inside, rows), 0)
    return op.keep_where(is_inside.reshape((*rows.shape, *[1] * (table.ndim - 1))), picked)


def as_rows(x: Tensor, indices: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """x with the axes merged on which `indices` holds coordinates; the row of each index; and whether it is in x."""
    sides, indices = x.shape[: indices.shape[-1]], op.cast(indices, mstype.int64)
    steps = like(indices, [math.prod(sides[axis + 1 :]) for axis in range(len(sides))])
    is_inside = ((indices >= 0) & (indices < like(indices, sides))).all(-1)
    return x.reshape((math.prod(sides), *x.shape[len(sides) :])), (indices * steps).sum(-1), is_inside


@formula("GatherNd")
def _gather_nd(graph: Graph, p: Any, out: Tensor, x: Tensor, indices: Tensor) -> Tensor:
    return _rows_or_zeros(*as_rows(x, indices))


@formula("ScatterNd")
def _scatter_nd(graph: Graph, p: Any, out: Tensor, indices: Tensor, updates: Tensor, shape: Any) -> Tensor:
    updates = updates.reshape((*indices.shape[:-1], *shape[indices.shape[-1] :]))
    return op.TensorScatterAdd()(like(updates, np.zeros(shape)), indices, updates)


@formula("TensorScatterSub")
def _scatter_sub(graph: Graph, p: Any, out: Tensor, x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    return op.TensorScatterAdd()(x, indices, 0 - updates)


@formula("UnsortedSegmentSum")
def _segment_sum(graph: Graph, p: Any, out: Tensor, x: Tensor, ids: Tensor, count: int) -> Tensor:
    return op.ScatterNd()(ids.reshape(-1, 1), x, tuple(out.shape))


@formula("OneHot")
def _one_hot(graph: Graph, p: Any, out: Tensor, indices: Tensor, depth: int, *values: Tensor) -> Tensor:
    axis = p.axis % out.ndim
    is_hot = op.expand_dims(indices, axis) == counting(depth, *[1] * (out.ndim - axis - 1))
    return op.select(is_hot, *[value.reshape(()) for value in tensors_in(values)])


@formula("SequenceMask")
def _sequence_mask(graph: Graph, p: Any, out: Tensor, lengths: Tensor, maxlen: int) -> Tensor:
    return counting(maxlen) < op.expand_dims(lengths, -1)


@formula("SearchSorted")
def _search(graph: Graph, p: Any, out: Tensor, sequence: Tensor, values: Tensor) -> Tensor:
    sequence, values = op.expand_dims(sequence, -2) if sequence.ndim > 1 else sequence, op.expand_dims(values, -1)
    is_after = sequence <= values if p.right else sequence < values
    is_after |= (values != values) & ((sequence == sequence) | p.right)  # NaN sorts last
    return op.reduce_sum(op.cast(is_after, mstype.int32), -1)


@formula("ArgMaxWithValue ArgMinWithValue")
def _position_and_value(graph: Graph, p: Any, out: tuple[Tensor, Tensor], x: Tensor) -> tuple[Tensor, Tensor]:
    position, reduction = (op.Argmax, op.ReduceMax) if "Max" in p.name else (op.Argmin, op.ReduceMin)
    return position(p.axis)(x).reshape(out[0].shape), reduction(p.keep_dims)(x, p.axis)
