"""How a header and a row are laid out.

A row has two parts, in pages of two kinds. The raw part is a MessagePack map of its numbers and strings. The blob
holds its bytes and arrays, each after its length if there are several.
"""

from __future__ import annotations

import json
import struct
from typing import Any

import numpy as np

from ...core.namespaces import optional
from ..streams import read_exactly

Fields = dict[str, dict[str, Any]]  # by name: a "type", and for an array a "shape"
NUMBERS = ("int32", "int64", "float32", "float64")
TYPES = (*NUMBERS, "string", "bytes")
MOST_HEADER_BYTES, MOST_PAGE_BYTES, MOST_SHARDS = 2**27, 2**28, 1000  # MindSpore's own limits
_KINDS: dict[str, Any] = {"string": str, "int32": int, "int64": int, "float32": (float, int), "float64": (float, int)}
RANGES = {"int32": range(-(2**31), 2**31), "int64": range(-(2**63), 2**63)}
_SHIFTS = np.array([6, 4, 2, 0], np.uint8)


def framed(content: bytes) -> bytes:
    return struct.pack("<Q", len(content)) + content


def unframed(data: bytes) -> bytes:
    if int.from_bytes(data[:8], "little") != len(data) - 8:
        raise ValueError("its length is not what the index says")
    return data[8:]


def read_header(file: Any) -> dict[str, Any]:
    file.seek(0)
    length = int.from_bytes(read_exactly(file, 8), "little")
    if length > MOST_HEADER_BYTES:
        raise ValueError("it does not start with a MindRecord header")
    header = json.loads(read_exactly(file, length))
    if not (0 < header["header_size"] <= MOST_HEADER_BYTES and 0 < header["page_size"] <= MOST_PAGE_BYTES):
        raise ValueError("it gives a size of over 128 MiB for the header, or 256 MiB for a page")
    return header


def encoded_header(header: dict[str, Any]) -> bytes:
    content = framed(json.dumps(header, ensure_ascii=False, separators=(",", ":")).encode())
    if len(content) > header["header_size"]:
        name = header["shard_addresses"][0]
        raise RuntimeError(f"the header of {name} needs {len(content)} bytes; raise it with set_header_size")
    return content


def blob_fields(fields: Fields) -> list[str]:
    return sorted(name for name, field in fields.items() if "shape" in field or field["type"] == "bytes")


def holds(kind: str, numbers: np.ndarray) -> bool:
    """Whether the type's range takes them all, so that none would wrap around or become infinite."""
    if not numbers.size or np.can_cast(numbers.dtype, kind):
        return True
    if kind in RANGES:
        return bool(np.isfinite(numbers).all()) and all(int(n) in RANGES[kind] for n in (numbers.min(), numbers.max()))
    with np.errstate(over="ignore"):
        return np.array_equal(np.isinf(numbers.astype(kind)), np.isinf(numbers))


class Codec:
    """Turns a dict of values into a row's two parts, and back."""

    def __init__(self, header: dict[str, Any]) -> None:
        self.fields: Fields = header["schema"][0]["schema"]
        self.blobs: list[str] = header["schema"][0]["blob_fields"] or []
        if any(field["type"] not in TYPES for field in self.fields.values()) or set(self.blobs) - set(self.fields):
            raise ValueError("its schema is not valid")
        self.scalars = sorted(self.fields.keys() - self.blobs)
        self._packs_integers = header.get("version", "") >= "3.0"
        self._msgpack = optional("msgpack", "mindrecord")

    def _is_packed(self, name: str) -> bool:
        return self._packs_integers and self.fields[name]["type"] in ("int32", "int64")

    def encode(self, row: dict[str, Any]) -> tuple[bytes, bytes]:
        scalars = {name: row[name] for name in self.scalars}
        parts = []
        for name in self.blobs:
            content = row[name]
            if not isinstance(content, bytes):
                array = np.asarray(content).astype(self.fields[name]["type"])
                content = pack_integers(array) if self._is_packed(name) else array.tobytes()
            parts += [struct.pack(">Q", len(content)), content] if len(self.blobs) > 1 else [content]
        # Neither part may be missing, so MindSpore filled in these.
        return self._msgpack.packb(scalars or {"id": 0}), b"".join(parts) if parts else bytes(4)

    def decode_raw(self, raw: bytes, names: list[str]) -> dict[str, Any]:
        scalars = self._msgpack.unpackb(raw, unicode_errors="surrogateescape")
        for name in names:
            kind, value = self.fields[name]["type"], scalars[name]
            if not isinstance(value, _KINDS[kind]) or (kind in RANGES and value not in RANGES[kind]):
                raise ValueError(f"its field {name!r} is not of type {kind}")
        return {name: scalars[name] for name in names}

    def decode_blob(self, blob: bytes, names: list[str]) -> dict[str, Any]:
        values, start, wanted = {}, 0, set(names)
        for name in self.blobs:
            length = len(blob)
            if len(self.blobs) > 1:
                length, start = int.from_bytes(blob[start : start + 8], "big"), start + 8
            if start + length > len(blob):
                raise ValueError(f"its field {name!r} runs past the end of the row")
            if name in wanted:
                values[name] = self._value(name, blob[start : start + length])
            start += length
        return values

    def _value(self, name: str, content: bytes) -> Any:
        field = self.fields[name]
        if field["type"] == "bytes":
            return content
        array = unpack_integers(content) if self._is_packed(name) else np.frombuffer(content, field["type"])
        if not holds(field["type"], array):
            raise ValueError(f"its field {name!r} is not of type {field['type']}")
        return array.astype(field["type"]).reshape(field["shape"])


def pack_integers(array: np.ndarray) -> bytes:
    """The count; two bits for each number, which say if it takes 1, 2, 4 or 8 bytes; then those bytes."""
    numbers = array.astype("<i8").ravel()
    magnitudes = np.where(numbers < 0, ~numbers, numbers)
    codes = np.zeros(len(numbers) + -len(numbers) % 4, np.uint8)
    codes[: len(numbers)] = np.searchsorted([2**7, 2**15, 2**31], magnitudes, side="right")
    bitmap = np.bitwise_or.reduce(codes.reshape(-1, 4) << _SHIFTS, axis=1)
    kept = np.arange(8) < 1 << codes[: len(numbers), None]
    return struct.pack(">I", len(numbers)) + bitmap.tobytes() + numbers.view(np.uint8).reshape(-1, 8)[kept].tobytes()


def unpack_integers(content: bytes) -> np.ndarray:
    count = int.from_bytes(content[:4], "big")
    start = 4 + -(-count // 4)
    if start + count > len(content):
        raise ValueError(f"an array claims {count} numbers, but has only {len(content)} bytes")
    data = np.frombuffer(content, np.uint8)
    widths = (1 << (data[4:start, None] >> _SHIFTS & 3).ravel()[:count]).astype(np.int64)
    if widths.sum() != len(data) - start:
        raise ValueError("an array's widths do not add up to its length")
    # Each number's bytes go at the top of an int64, so that shifting them down brings the sign along.
    digits = np.zeros((count, 8), np.uint8)
    digits[np.arange(8) >= 8 - widths[:, None]] = data[start:]
    return digits.view("<i8").ravel() >> 64 - 8 * widths
