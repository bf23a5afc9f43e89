"""The fields of MindIR's messages. A tensor's bytes are little-endian, in C order."""

from __future__ import annotations

import struct
from typing import Any

import numpy as np

from ..ckpt import CheckpointError
from ..protobuf import WireError, bytes_field, fields, int_field, ints, varint


def _numbered(text: str) -> dict[str, int]:
    words = text.split()
    return dict(zip(words[::2], map(int, words[1::2])))


MODEL = _numbered("ir_version 1 producer_name 2 model_version 5 graph 7 functions 8 little_endian 10 primitives 12")
MODEL["mind_ir_version"] = 13
GRAPH = _numbered("node 1 name 2 parameter 3 input 5 output 6")
NODE = _numbered("input 1 output 2 name 3 op_type 4 attribute 5")
PRIMITIVE = _numbered("name 1 op_type 2 attribute 3")
VALUE_INFO = _numbered("name 1 tensor 2 denotation 4 attr_info 5")
TENSOR = _numbered("dims 1 data_type 2 name 7 raw_data 9 external_data 12 ref_key 13")
EXTERNAL = _numbered("location 1 offset 2 length 3")
ATTRIBUTE = _numbered("name 1 f 2 i 3 d 4 s 5 floats 8 doubles 9 ints 10 strings 11 tensors 12")
ATTRIBUTE |= _numbered("ref_attr_name 15 type 16 values 17")

#: The codes of dtypes, which also say of what kind an attribute is.
CODES = _numbered("float32 1 uint8 2 int8 3 uint16 4 int16 5 int32 6 int64 7 bool 9 float16 10 float64 11 uint32 12")
CODES |= _numbered("uint64 13 complex64 14 complex128 15")
DTYPES = {code: np.dtype(name) for name, code in CODES.items()} | {17: np.dtype(np.float64)}
STRING, TENSORS, TUPLE, LIST, NONE = 8, 19, 20, 21, 25
MONADS = (23, 24)
PRODUCER = "msops"


class MindIRError(CheckpointError):
    """The file cannot be read or run as MindIR. The message names the file and says why."""


class Message:
    """One level of a message. A field that is absent reads as empty."""

    def __init__(self, schema: dict[str, int], data: Any, span: slice | None = None) -> None:
        self.schema, self.data = schema, data
        self._found: dict[int, list[Any]] = {}
        for number, value in fields(data, span):
            self._found.setdefault(number, []).append(value)

    def __contains__(self, name: str) -> bool:
        return self.schema[name] in self._found

    def spans(self, name: str) -> list[slice]:
        found = self._found.get(self.schema[name], [])
        if not all(isinstance(value, slice) for value in found):
            raise WireError(f"the field '{name}' holds a number")
        return found

    def texts(self, name: str) -> list[str]:
        return [self.data[span].decode() for span in self.spans(name)]

    def text(self, name: str) -> str:
        return ["", *self.texts(name)][-1]

    def ints(self, name: str) -> list[int]:
        numbers = (number for item in self._found.get(self.schema[name], []) for number in ints(self.data, item))
        return [(number + 2**63) % 2**64 - 2**63 for number in numbers]

    def number(self, name: str) -> int:
        return [0, *self.ints(name)][-1]

    def floats(self, name: str, dtype: str) -> list[float]:
        content = b"".join(self.data[span] for span in self.spans(name))
        if len(content) % np.dtype(dtype).itemsize:
            raise WireError(f"the field '{name}' holds part of a float")
        return [float(str(value)) for value in np.frombuffer(content, dtype)]  # 0.1, and not 0.10000000149

    def children(self, name: str, schema: dict[str, int]) -> list[Message]:
        return [Message(schema, self.data, span) for span in self.spans(name)]


def encoded(schema: dict[str, int], **values: Any) -> bytes:
    """A message. A list stands for a repeated field, and bytes for an inner message."""
    return b"".join(
        _field(schema[name], item)
        for name, value in values.items()
        for item in (value if type(value) is list else [value])
    )


def _field(number: int, value: Any) -> bytes:
    if isinstance(value, float):
        return varint(number << 3 | 5) + struct.pack("<f", np.float32(value))
    if isinstance(value, (str, bytes)):
        return bytes_field(number, value.encode() if isinstance(value, str) else value)
    return int_field(number, int(value))
