"""Converters for operators that move values about, or pick among them."""

# ruff: noqa: ARG001  (every converter has the same first three parameters)

from typing import Any

import numpy as np

from ...core.operands import normal_axes
from ...core.registry import op
from ...core.settings import differences
from ...core.tensor import Tensor, map_tensors, tensors_in
from ...core.tensor import dtype as mstype
from .graph import Graph, Unsupported, converts


@converts("Reshape ExpandDims Squeeze Flatten")
def _reshape(graph: Graph, p: Any, out: Tensor, x: Tensor, *_: Any) -> str:
    return graph.reshaped(x, out.shape)


@converts("Transpose")
def _transpose(graph: Graph, p: Any, out: Tensor, x: Tensor, perm: Any) -> Any:
    return graph.Transpose(x, perm=normal_axes(perm, x.ndim)) if perm else x


@converts("BroadcastTo")
def _broadcast(graph: Graph, p: Any, out: Tensor, x: Tensor) -> str:
    return graph.Expand(x, out.shape)


@converts("Tile")
def _tile(graph: Graph, p: Any, out: Tensor, x: Tensor, multiples: Any) -> Any:
    shape, multiples = ((1,) * (out.ndim - len(sides)) + tuple(sides) for sides in (x.shape, multiples))
    return graph.Tile(graph.reshaped(x, shape), multiples) if shape else x


@converts("Concat")
def _concat(graph: Graph, p: Any, out: Tensor, xs: list[Tensor]) -> str:
    return graph.Concat(*xs, axis=p.axis)


@converts("Stack")
def _stack(graph: Graph, p: Any, out: Tensor, xs: list[Tensor]) -> Tensor:
    return op.Concat(p.axis)([op.expand_dims(x, p.axis) for x in xs])


@converts("Split SplitV Unstack")
def _split(graph: Graph, p: Any, out: tuple[Tensor, ...], x: Tensor) -> list[str]:
    axis = p.split_dim if p.name == "SplitV" else p.axis
    sizes = [1 if p.name == "Unstack" else part.shape[axis] for part in out]
    return [
        graph.reshaped(name, part.shape)
        for name, part in zip(graph.node("Split", [x, sizes], len(out), axis=axis), out)
    ]


@converts("Pad")
def _pad(graph: Graph, p: Any, out: Tensor, x: Tensor) -> str:
    return graph.Pad(x, np.transpose(p.paddings).ravel().astype(np.int64))


@converts("MirrorPad ReverseV2 Roll DepthToSpace SpaceToDepth ExtractImagePatches DiagPart")
@converts("SpaceToBatch SpaceToBatchND BatchToSpace BatchToSpaceND")
def _rearranged(graph: Graph, p: Any, out: Tensor, x: Tensor, *others: Any) -> str:
    """Any operator that copies elements to fixed places, or fills in zeros: run it on their positions, and gather."""
    if any(map(graph.is_variable, tensors_in(others))):
        raise Unsupported("with places that depend on an input")
    places = p(Tensor(np.arange(1.0, x.size + 1).reshape(x.shape)), *others).array.astype(np.int32)
    return graph.Gather(graph.Concat(np.zeros(1, x.array.dtype), graph.reshaped(x, [x.size]), axis=0), places)


@converts("ResizeNearestNeighbor")
def _nearest(graph: Graph, p: Any, out: Tensor, x: Tensor) -> str:
    area = x.shape[2] * x.shape[3]
    places = p(Tensor(np.arange(float(area)).reshape(1, 1, *x.shape[2:]))).array[0, 0].astype(np.int32)
    return graph.Gather(graph.reshaped(x, (*x.shape[:2], area)), places, axis=2)


@converts("Slice")
def _slice(graph: Graph, p: Any, out: Tensor, x: Tensor, begin: Any, size: Any) -> Tensor:
    return op.getitem(x, tuple(slice(start, start + side) for start, side in zip(begin, out.shape)))


@converts("StridedSlice")
def _strided_slice(graph: Graph, p: Any, out: Tensor, x: Tensor, *bounds: Any) -> Tensor:
    return op.getitem(x, p.index(x.ndim, *bounds))


@converts("GetItem")
def _getitem(graph: Graph, p: Any, out: Tensor, x: Tensor, index: Any) -> Any:
    parts = [part for part in (index if isinstance(index, tuple) else [index]) if part is not None]
    arrays = [axis for axis, part in enumerate(parts) if type(part) not in (int, slice, type(...))]
    if any(graph.is_variable(bound) for part in parts if isinstance(part, slice) for bound in (part.start, part.stop)):
        raise Unsupported("with a slice that depends on an input")
    if arrays and not any(map(graph.is_variable, tensors_in(index))):
        return _rearranged(graph, p, out, x, index)
    if arrays:
        return _picked(graph, out, x, parts, arrays)
    at = next((axis for axis, part in enumerate(parts) if part is ...), len(parts))
    parts[at : at + 1] = [slice(None)] * (x.ndim - len(parts) + (at < len(parts)))
    ranges = [
        range(n)[part] if isinstance(part, slice) else range(part % n, part % n + 1) for part, n in zip(parts, x.shape)
    ]
    stops = [span.stop if span.stop >= 0 else -(2**62) for span in ranges]  # -1 would count from the end
    bounds = [span.start for span in ranges], stops, list(range(x.ndim)), [span.step for span in ranges]
    return graph.reshaped(graph.Slice(x, *bounds) if ranges else x, out.shape)


def _picked(graph: Graph, out: Tensor, x: Tensor, parts: list[Any], arrays: list[int]) -> Any:
    """Integer tensors that stand side by side, among whole axes."""
    indices = [parts[axis] for axis in arrays]
    is_plain = all(isinstance(i, Tensor) and i.array.dtype.kind in "iu" for i in indices)
    is_plain &= arrays == list(range(arrays[0], arrays[-1] + 1))
    if not is_plain or any(part != slice(None) for axis, part in enumerate(parts) if axis not in arrays):
        raise Unsupported("with a mask or a mixed index that depends on an input")
    sides = x.shape[arrays[0] : arrays[-1] + 1]
    flat: Any = 0
    for i, side in zip(indices, sides):
        flat = flat * side + i.astype(mstype.int64) % side
    merged = graph.reshaped(x, (*x.shape[: arrays[0]], int(np.prod(sides)), *x.shape[arrays[-1] + 1 :]))
    return graph.reshaped(graph.Gather(merged, flat, axis=arrays[0]), out.shape)


@converts("SetItem")
def _setitem(graph: Graph, p: Any, out: Tensor, x: Tensor, index: Any, value: Tensor) -> Any:
    value = op.cast(value, x.dtype)
    if (
        isinstance(index, Tensor)
        and index.dtype is mstype.bool_
        and index.shape == x.shape
        and value.size in (1, x.size)
    ):
        return op.select(index, value, x)
    if any(map(graph.is_variable, tensors_in(index))):
        raise Unsupported("at an index that depends on an input")
    places = (Tensor(np.arange(start, start + y.size).reshape(y.shape)) for start, y in ((0, x), (x.size, value)))
    sources = graph.Concat(*(graph.reshaped(y, [y.size]) for y in (x, value)), axis=0)
    return graph.Gather(sources, p(next(places), index, next(places)).array.astype(np.int32))


@converts("Gather SparseGatherV2 EmbeddingLookup")
def _gather(graph: Graph, p: Any, out: Tensor, params: Tensor, indices: Tensor, axis: int) -> Any:
    """An index that is out of range gives zeros here, and would be an error in ONNX."""
    indices = indices.astype(mstype.int64)
    if p.name == "EmbeddingLookup":
        indices, axis = indices - axis, 0  # its last input is an offset
    elif not differences.NEGATIVE_GATHER_IS_ZERO:
        indices = op.select(indices < 0, indices + params.shape[axis], indices)
    inside = op.minimum(op.maximum(indices, 0), params.shape[axis] - 1)
    picked = graph.bind(out.array.astype(params.array.dtype), graph.Gather(params, inside, axis=axis))
    return op.keep_where(
        (inside == indices).reshape(*indices.shape, *[1] * (params.ndim - axis % params.ndim - 1)), picked
    )


@converts("GatherNd")
def _gather_nd(graph: Graph, p: Any, out: Tensor, x: Tensor, indices: Tensor) -> str:
    return graph.GatherND(x, graph.cast(indices, np.int64))


@converts("GatherD")
def _gather_d(graph: Graph, p: Any, out: Tensor, x: Tensor, dim: int, index: Tensor) -> str:
    return graph.GatherElements(x, index, axis=dim)


@converts("OneHot")
def _one_hot(graph: Graph, p: Any, out: Tensor, indices: Tensor, depth: int, on: Any, off: Any) -> Tensor:
    axis = p.axis % out.ndim
    classes = Tensor(np.arange(depth).reshape(depth, *[1] * (out.ndim - axis - 1)))
    return op.select(op.expand_dims(indices, axis) == classes, *map_tensors(lambda x: x.reshape(()), (on, off)))


@converts("Argmax Argmin")
def _position(graph: Graph, p: Any, out: Tensor, x: Tensor) -> str:
    (index,) = graph.node("ArgMax" if p.name == "Argmax" else "ArgMin", [x], axis=p.axis, keepdims=0)
    return graph.cast(index, out.array.dtype)


@converts("ArgMaxWithValue ArgMinWithValue")
def _position_and_value(graph: Graph, p: Any, out: tuple[Tensor, Tensor], x: Tensor) -> tuple[Tensor, Tensor]:
    position, reduction = (op.Argmax, op.ReduceMax) if "Max" in p.name else (op.Argmin, op.ReduceMin)
    return position(p.axis)(x).reshape(out[0].shape), reduction(p.keep_dims)(x, p.axis)


@converts("TopK Sort")
def _top(graph: Graph, p: Any, out: tuple[Tensor, Tensor], x: Tensor, k: int | None = None) -> tuple[str, str]:
    axis, largest = (p.axis, p.descending) if k is None else (-1, True)
    values, indices = graph.node("TopK", [x, [out[0].shape[axis]]], 2, axis=axis, largest=largest)
    return values, graph.cast(indices, out[1].array.dtype)
