"""The strategy file of a model-parallel run, which says how each parameter was cut among the devices."""

from __future__ import annotations

from collections import defaultdict
from typing import Any, NamedTuple

from . import protobuf


class Layout(NamedTuple):
    """The devices form a grid. `tensor_map` gives the grid axis that cuts each axis, counted from the last, or -1."""

    dev_matrix: list[int]
    tensor_map: list[int]
    field: int = 0  # if positive, each device holds a share of the rows of this many fields
    opt_weight_shard_step: int = 0


def layouts(data: bytes) -> dict[str, Layout]:
    """File {repeated Item = 3}; Item {name = 1; Layout = 2}; Layout {grid = 1; cuts = 2; field = 5; shard step = 6}."""
    found = {}
    for item in _grouped(data, None)[3]:
        entry = _grouped(data, item)
        if not (entry[1] and entry[2]):
            raise protobuf.WireError("a layout lacks its name or its content")
        parts = _grouped(data, entry[2][0])
        grid, cuts = _numbers(data, parts[1]), _numbers(data, parts[2])
        field, shard_step = (_signed(parts[number][0]) if parts[number] else 0 for number in (5, 6))
        found[data[entry[1][0]].decode()] = Layout(grid, cuts, field, shard_step)
    return found


def _numbers(data: bytes, lists: list[Any]) -> list[int]:
    return [_signed(number) for span in lists for number in _grouped(data, span)[1]]


def _grouped(data: bytes, span: Any) -> dict[int, list[Any]]:
    if isinstance(span, int):
        raise protobuf.WireError("a number stands where a message should")
    groups = defaultdict(list)
    for number, value in protobuf.fields(data, span):
        groups[number].append(value)
    return groups


def _signed(value: Any) -> int:
    if not isinstance(value, int):
        raise protobuf.WireError("a message stands where a number should")
    return value - (1 << 64) if value >> 63 else value
