"""Writes TFRecord files without msops, whose reader is under test."""

import json
import struct

import numpy as np


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number, payload):
    return _varint(number << 3 | 2) + _varint(len(payload)) + payload


def _crc32c_step(value):
    for _ in range(8):
        value = value >> 1 ^ (0x82F63B78 if value & 1 else 0)
    return value


_CRC32C = [_crc32c_step(byte) for byte in range(256)]


def _with_checksum(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = _CRC32C[(crc ^ byte) & 255] ^ crc >> 8
    crc ^= 0xFFFFFFFF
    return data + struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def _feature(values):
    values = np.ravel(values)
    if values.dtype.kind == "f":
        return _field(2, _field(1, values.astype("<f4").tobytes()))
    return _field(3, _field(1, b"".join(_varint(int(value)) for value in values)))


def write_tfrecord(file, examples):
    """Each example maps names to floats or to integers that are not negative."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as out:
        for example in examples:
            entries = (
                _field(1, _field(1, name.encode()) + _field(2, _feature(values))) for name, values in example.items()
            )
            record = _field(1, b"".join(entries))
            out.write(_with_checksum(struct.pack("<Q", len(record))) + _with_checksum(record))


def write_schema(file, example):
    """The JSON file that tells TFRecordDataset the columns of records like `example`."""
    arrays = {name: np.ravel(values) for name, values in example.items()}
    columns = {
        name: {"type": "float32" if array.dtype.kind == "f" else "int64", "rank": 1, "shape": [array.size]}
        for name, array in arrays.items()
    }
    file.write_text(json.dumps({"datasetType": "TF", "columns": columns}))
