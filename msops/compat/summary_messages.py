"""`summary_pb2`, for code that reads a summary file back. It decodes steps, tags and scalars, ours and MindSpore's."""

from __future__ import annotations

import struct
from typing import Any, NamedTuple

from ..formats.protobuf import fields

__all__ = ["Event", "Summary"]

_SCALAR_FIELDS = 2, 3  # TensorBoard's number, and MindSpore's


class Value(NamedTuple):
    tag: str
    scalar_value: float
    is_scalar: bool

    def HasField(self, name: str) -> bool:
        if name != "scalar_value":
            raise NotImplementedError(f"msops reads only tags and scalars from a summary, and not {name!r}")
        return self.is_scalar


class Summary(NamedTuple):
    value: list[Value]


class Event(NamedTuple):
    wall_time: float
    step: int
    version: str
    summary: Summary

    @classmethod
    def FromString(cls, data: bytes) -> Event:
        event = dict(_contents(data))
        (wall_time,) = struct.unpack("<d", event.get(1, bytes(8)))
        values = [_value(content) for _, content in _contents(event.get(5, b""))]
        return cls(wall_time, event.get(2, 0), event.get(3, b"").decode(), Summary(values))


def _contents(message: bytes) -> list[tuple[int, Any]]:
    return [(number, message[at] if isinstance(at, slice) else at) for number, at in fields(message)]


def _value(message: bytes) -> Value:
    value = dict(_contents(message))
    scalars = [struct.unpack("<f", value[number])[0] for number in _SCALAR_FIELDS if number in value]
    return Value(value.get(1, b"").decode(), scalars[0] if scalars else 0.0, bool(scalars))
