"""The wire format of protocol buffers. The library cannot read past 2 GiB, and copies every byte that it reads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

_VARINT, _DELIMITED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


class WireError(ValueError):
    """The bytes are not a valid message."""


class Truncated(WireError):
    """A field runs past the end of its message."""


def read_varint(data: Any, position: int, end: int) -> tuple[int, int]:
    """The unsigned number at `position`, and the position after it."""
    value = 0
    chunk = data[position : min(position + 10, end)]
    for count, byte in enumerate(chunk):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, position + count + 1
    raise (Truncated if len(chunk) < 10 else WireError)(f"the number at byte {position} does not end")


def fields(data: Any, span: slice | None = None) -> Iterator[tuple[int, int | slice]]:
    """Each field of the message in `data[span]`: its number, and either an int or the slice of `data` that holds it."""
    position, end = (0, len(data)) if span is None else (span.start, span.stop)
    while position < end:
        key, start = read_varint(data, position, end)
        number, kind = divmod(key, 8)
        if number == 0 or kind not in (_VARINT, _DELIMITED, *_FIXED_SIZES):
            raise WireError(f"no field can start as byte {position} does")
        if kind == _VARINT:
            value, position = read_varint(data, start, end)
            yield number, value
        else:
            length, start = (_FIXED_SIZES[kind], start) if kind in _FIXED_SIZES else read_varint(data, start, end)
            if start + length > end:
                raise Truncated(f"the field at byte {position} needs {length} bytes, but {end - start} are left")
            position = start + length
            yield number, slice(start, position)


def ints(data: Any, item: int | slice) -> Iterator[int]:
    """The numbers in one item of a repeated field, which holds one or has several packed."""
    if isinstance(item, int):
        yield item
    else:
        position = item.start
        while position < item.stop:
            number, position = read_varint(data, position, item.stop)
            yield number


def varint(value: int) -> bytes:
    value &= (1 << 64) - 1
    encoded = bytearray()
    while value >= 0x80:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*encoded, value])


def int_field(number: int, value: int) -> bytes:
    return varint(number << 3 | _VARINT) + varint(value)


def bytes_field(number: int, content: bytes, more: int = 0) -> bytes:
    """A string, bytes or an inner message. The caller appends `more` further bytes of it, to spare a copy of those."""
    return varint(number << 3 | _DELIMITED) + varint(len(content) + more) + content
