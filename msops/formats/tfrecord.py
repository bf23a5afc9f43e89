"""TFRecord: each record is a length, its checksum, a `tf.train.Example` and its checksum."""

from __future__ import annotations

import functools
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from . import protobuf
from .streams import BadFile, read_exactly, reading

Feature = list[bytes] | np.ndarray
MOST_BYTES = 2**31  # in a record; no protocol buffer is larger
_BLOCK, _BLOCKS_AT_ONCE = 512, 2048
_BYTES_LIST, _FLOAT_LIST, _INT64_LIST = 1, 2, 3


def records(path: str) -> Iterator[tuple[int, bytes]]:
    """Each record's position and content."""
    with reading(path) as file:
        while file.peek(1):
            position = file.tell()
            with blaming(path, position):
                content = _verified(read_exactly(file, _length(file) + 4))
            yield position, content


def count(path: str) -> int:
    """The number of records. It skips their content, and so does not verify that."""
    found = 0
    with reading(path) as file:
        while file.peek(1):
            with blaming(path, file.tell()):
                file.seek(_length(file) + 3, os.SEEK_CUR)
                if not file.read(1):
                    raise ValueError("the file ends before it does")
            found += 1
    return found


def _length(file: Any) -> int:
    header = read_exactly(file, 12)
    if header.startswith(b"\x1f\x8b\x08") and not _is_sound(header):
        raise ValueError("the file is gzipped, so its name must end in .gz")
    length = int.from_bytes(_verified(header), "little")
    if length > MOST_BYTES:
        raise ValueError(f"it claims to have {length:,} bytes, which is past the limit of {MOST_BYTES:,}")
    return length


@contextmanager
def blaming(path: str, position: int, raised: type[Exception] = BadFile) -> Iterator[None]:
    """Name the record whose content is not as expected."""
    try:
        yield
    except ValueError as error:
        raise raised(f"{path}: the TFRecord at byte {position} cannot be read: {error}") from None
    except MemoryError:
        raise raised(f"{path}: the TFRecord at byte {position} is too large for the memory that is left") from None


def _is_sound(data: bytes) -> bool:
    """Whether it ends in its checksum. Writers made for MindSpore, which skipped most checksums, may leave it 0."""
    stored = int.from_bytes(data[-4:], "little")
    return not stored or stored == _checksum(memoryview(data)[:-4])


def _verified(data: bytes) -> bytes:
    if not _is_sound(data):
        raise ValueError("its checksum is wrong")
    return data[:-4]


def framed(content: bytes) -> bytes:
    """A record, as it stands in a file."""
    return b"".join(part + struct.pack("<I", _checksum(part)) for part in (struct.pack("<Q", len(content)), content))


def _checksum(data: bytes | memoryview) -> int:
    crc = crc32c(data)
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32


@functools.cache
def _crc_table() -> np.ndarray:
    """What each byte adds to a block's CRC, for each place in the block."""
    last = np.arange(256, dtype=np.uint32)
    for _ in range(8):
        last = last >> 1 ^ (last & 1) * np.uint32(0x82F63B78)
    rows = [last]
    while len(rows) < _BLOCK:
        rows.append(rows[-1] >> 8 ^ last[rows[-1] & 255])
    return np.array(rows[::-1])


def crc32c(data: bytes | memoryview) -> int:
    """A CRC is linear, so many bytes are looked up at once, and only the blocks are joined in a loop."""
    table = _crc_table()
    message = np.zeros(-(-(len(data) + 1) // _BLOCK) * _BLOCK + 4, np.uint8)  # zeros in front change nothing
    start = len(message) - 4 - len(data)
    message[start:-4] = np.frombuffer(data, np.uint8)
    message[start : start + 4] ^= 255  # the register starts as all ones
    blocks, crc, item = message[:-4].reshape(-1, _BLOCK), 0, table.item
    for first in range(0, len(blocks), _BLOCKS_AT_ONCE):
        places: np.ndarray = blocks[first : first + _BLOCKS_AT_ONCE] + np.arange(0, 256 * _BLOCK, 256, dtype=np.int32)
        for block in np.bitwise_xor.reduce(table.take(places), axis=1).tolist():
            crc = block ^ item(0, crc & 255) ^ item(1, crc >> 8 & 255) ^ item(2, crc >> 16 & 255) ^ item(3, crc >> 24)
    return crc ^ int.from_bytes(message[-4:].tobytes(), "little") ^ 0xFFFFFFFF


def features(example: bytes) -> dict[str, Feature | None]:
    """An Example's features: lists of bytes, float32 or int64 vectors, or None. A bad message is a ValueError."""
    found: dict[str, Feature | None] = {}
    for table in _spans(example, None, 1):
        for entry in _spans(example, table, 1):
            name = b"".join(example[span] for span in _spans(example, entry, 1)).decode()
            found[name] = None
            for feature in _spans(example, entry, 2):
                for kind, span in protobuf.fields(example, feature):
                    found[name] = _values(example, kind, span)
    return found


def _spans(data: bytes, message: slice | None, number: int) -> list[slice]:
    return [span for field, span in protobuf.fields(data, message) if field == number and isinstance(span, slice)]


def _values(data: bytes, kind: int, message: slice | int) -> Feature:
    if kind not in (_BYTES_LIST, _FLOAT_LIST, _INT64_LIST) or isinstance(message, int):
        raise ValueError("a feature is of no known kind")
    items = (item for _, item in protobuf.fields(data, message))
    parts = [data[item] if isinstance(item, slice) else protobuf.varint(item) for item in items]
    if kind == _BYTES_LIST:
        return parts
    return np.frombuffer(b"".join(parts), "<f4") if kind == _FLOAT_LIST else _varints(b"".join(parts))


def _varints(data: bytes) -> np.ndarray:
    """Seven bits a byte, lowest first; a byte under 128 ends a number."""
    digits = np.frombuffer(data, np.uint8)
    if not data or digits.max() < 128:
        return digits.astype(np.int64)
    if digits[-1] >= 128:
        raise ValueError("a list of integers ends in the middle of one")
    starts = np.flatnonzero(np.roll(digits < 128, 1))
    places = np.arange(len(digits)) - np.repeat(starts, np.diff(starts, append=len(digits)))
    return np.add.reduceat((digits & 127).astype(np.int64) << 7 * places, starts)
