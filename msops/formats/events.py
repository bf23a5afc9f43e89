"""TensorBoard's event files: TFRecords that each hold an `Event` message. The functions here make an event's values."""

from __future__ import annotations

import struct
import time
import zlib
from collections.abc import Iterable

import numpy as np

from .protobuf import bytes_field, int_field, varint
from .tfrecord import framed

_DOUBLE, _STRING = 2, 7  # among TensorFlow's dtypes
_BUCKETS, _IMAGES_IN_A_ROW = 30, 8


def _double_field(number: int, value: float) -> bytes:
    return varint(number << 3 | 1) + struct.pack("<d", value)


def header() -> bytes:
    return framed(_double_field(1, time.time()) + bytes_field(3, b"brain.Event:2"))


def event(step: int, values: Iterable[tuple[str, bytes]]) -> bytes:
    """One record, of values under their tags."""
    summary = b"".join(bytes_field(1, bytes_field(1, tag.encode()) + value) for tag, value in values)
    return framed(_double_field(1, time.time()) + int_field(2, step) + bytes_field(5, summary))


def scalar(array: np.ndarray) -> bytes:
    return varint(2 << 3 | 5) + array.astype("<f4").tobytes()


def tensor(array: np.ndarray) -> bytes:
    shape = b"".join(bytes_field(2, int_field(1, side)) for side in array.shape)
    return bytes_field(8, int_field(1, _DOUBLE) + bytes_field(2, shape) + bytes_field(4, array.astype("<f8").tobytes()))


def text(content: str) -> bytes:
    for_the_text_page = bytes_field(9, bytes_field(1, bytes_field(1, b"text")))
    return bytes_field(8, int_field(1, _STRING) + bytes_field(8, content.encode())) + for_the_text_page


def histogram(array: np.ndarray) -> bytes:
    """Of the finite elements."""
    values = array[np.isfinite(array)].astype(np.float64)
    low, high = (values.min(), values.max()) if values.size else (0, 0)
    counts, edges = np.histogram(values, np.linspace(low, high, _BUCKETS + 1))
    figures = low, high, values.size, values.sum(), values @ values
    buckets = bytes_field(6, edges[1:].astype("<f8").tobytes()) + bytes_field(7, counts.astype("<f8").tobytes())
    return bytes_field(5, b"".join(_double_field(number, x) for number, x in enumerate(figures, 1)) + buckets)


def image(batch: np.ndarray) -> bytes:
    """Grey or RGB images in NCHW, as one picture. Values are stretched to fit, unless they are uint8 or in [0, 1]."""
    if batch.dtype != np.uint8:
        batch = np.nan_to_num(batch.astype(np.float32)).astype(np.float64)
        low, high = (0, 1) if 0 <= batch.min() <= batch.max() <= 1 else (batch.min(), batch.max())
        batch = ((batch - low) * 255 / ((high - low) or 1)).astype(np.uint8)
    count, _, height, width = batch.shape
    across = min(count, _IMAGES_IN_A_ROW)
    tiles = np.zeros((count + -count % across, 3, height, width), np.uint8)
    tiles[:count] = batch
    pixels = tiles.reshape(-1, across, 3, height, width).transpose(0, 3, 1, 4, 2).reshape(-1, across * width, 3)
    sizes = b"".join(int_field(number, side) for number, side in enumerate(pixels.shape, 1))
    return bytes_field(4, sizes + bytes_field(4, _png(pixels)))


def _png(pixels: np.ndarray) -> bytes:
    """Written here, since Pillow is optional."""
    height, width, _ = pixels.shape
    rows = np.pad(pixels.reshape(height, -1), [(0, 0), (1, 0)])  # each starts with its filter, which is none
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(rows.tobytes()),
        b"IEND",
    )
    sealed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(sealed)
