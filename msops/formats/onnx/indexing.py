"""Converters for operators that move values about, or pick among them."""

# ruff: noqa: ARG001  (every converter has the same first three parameters)

from typing import Any

import numpy as np

from ...core.operands import normal_axes
from ...core.registry import op
from ...core.settings import differences
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ..tracing.hidden import is_variable
from ..tracing.indexing import as_rows
from .graph import Graph, converts


@converts("Reshape")
def _reshape(graph: Graph, p: Any, out: Tensor, x: Tensor, shape: Any) -> str:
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


@converts("Split SplitV Unstack")
def _split(graph: Graph, p: Any, out: tuple[Tensor, ...], x: Tensor) -> list[str]:
    axis = p.split_dim if p.name == "SplitV" else p.axis
    sizes = [1 if p.name == "Unstack" else part.shape[axis] for part in out]
    names = graph.node("Split", [x, sizes], len(out), axis=axis)
    return [graph.Squeeze(name, [axis]) for name in names] if p.name == "Unstack" else names


@converts("Pad")
def _pad(graph: Graph, p: Any, out: Tensor, x: Tensor) -> Any:
    return graph.Pad(x, np.transpose(p.paddings).ravel().astype(np.int64)) if x.ndim else x


@converts("Gather")
def _gather(graph: Graph, p: Any, out: Tensor, params: Tensor, indices: Tensor, axis: int) -> Any:
    """An index that is out of range gives zeros here, and would be an error in ONNX."""
    indices, side = op.cast(indices, mstype.int64), params.shape[axis]
    if not side:
        return out.snapshot()
    is_inside = (indices >= (0 if differences.NEGATIVE_GATHER_IS_ZERO else -side)) & (indices < side)
    if not is_variable(is_inside) and is_inside.array.all():
        return graph.Gather(params, indices, axis=axis)
    picked = graph.declare(out.array, graph.Gather(params, op.keep_where(is_inside, indices), axis=axis))
    return op.keep_where(is_inside.reshape((*indices.shape, *[1] * (params.ndim - axis % params.ndim - 1))), picked)


@converts("GatherD")
def _gather_d(graph: Graph, p: Any, out: Tensor, x: Tensor, dim: int, index: Tensor) -> str:
    return graph.GatherElements(x, graph.cast(index, np.int64), axis=dim)


@converts("TensorScatterUpdate TensorScatterAdd TensorScatterMul")
def _scatter(graph: Graph, p: Any, out: Tensor, x: Tensor, indices: Tensor, updates: Tensor) -> str:
    """An update whose index is out of range goes to a spare row, which is then cut off."""
    table, rows, is_inside = as_rows(x, indices)
    rows = op.select(is_inside, rows, Tensor(len(table), rows.dtype)).reshape(-1, 1)
    padded = op.Pad(((0, 1), *[(0, 0)] * (table.ndim - 1)))(table)
    reduction = {"Update": "none", "Add": "add", "Mul": "mul"}[p.name.removeprefix("TensorScatter")]
    scattered = graph.ScatterND(padded, rows, updates.reshape((len(rows), *table.shape[1:])), reduction=reduction)
    return graph.reshaped(graph.Slice(scattered, [0], [-1]), x.shape)


@converts("Argmax Argmin")
def _position(graph: Graph, p: Any, out: Tensor, x: Tensor) -> str:
    if x.dtype in (mstype.int64, mstype.uint32):
        x = x == (op.ReduceMax if p.name == "Argmax" else op.ReduceMin)(True)(x, p.axis)
        return graph.name(op.Argmax(p.axis, out.dtype)(x))
    [index] = graph.node("ArgMax" if p.name == "Argmax" else "ArgMin", [x], axis=p.axis, keepdims=0)
    return graph.cast(index, out.array.dtype)


@converts("TopK Sort")
def _top(graph: Graph, p: Any, out: tuple[Tensor, Tensor], x: Tensor, k: int | None = None) -> tuple[str, str]:
    axis, largest = (p.axis, p.descending) if k is None else (-1, True)
    count = [out[0].shape[axis]]
    values, indices = graph.node("TopK", [x, count], 2, axis=axis, largest=largest)
    if k is not None and not p.sorted and differences.UNSORTED_TOP_K_KEEPS_PLACES:
        indices = graph.node("TopK", [indices, count], 2, largest=False)[0]
        values = graph.GatherElements(x, indices, axis=-1)
    return values, graph.cast(indices, out[1].array.dtype)
