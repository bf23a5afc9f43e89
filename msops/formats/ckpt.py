"""MindSpore's `.ckpt`, a protocol buffer:

    Checkpoint {repeated Value value = 1}
    Value      {string tag = 1; Tensor tensor = 2}
    Tensor     {repeated int64 dims = 1; string tensor_type = 2; bytes tensor_content = 3}

Content is little-endian, in C order. A scalar has the dims [0], or none in 2.x. A large tensor is cut into
consecutive records, each with the same tag and the full dims. 2.x may append a CRC-32 of the whole.
"""

from __future__ import annotations

import math
import os
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby, islice
from typing import Any, BinaryIO

import numpy as np

from ..core.tensor import dtype as mstype
from .atomic import replacing
from .protobuf import Truncated, WireError, bytes_field, fields, int_field, ints

Path = str | os.PathLike[str]
Values = dict[str, Any]  # arrays, and strings

SLICE_BYTES = 512 * 2**20
MOST_ENTRIES, MOST_AXES, MOST_NAME_BYTES = 250_000, 32, 4096  # in each format of weights
_CRC_MARK, _CRC_DIGITS = b"crc_num", 10
_STORED_AS = {dtype.name: dtype.numpy.newbyteorder("<") for dtype in mstype.all_types}
_STORED_AS |= {"BFloat16": np.dtype("<u2"), "str": np.dtype("<u4")}
_FOREIGN = {
    b"version https://git-lfs": "a Git LFS pointer, not the weights; run `git lfs pull`",
    b"PK\x03\x04": "a zip archive, such as a PyTorch or NumPy file",
    b"\x80": "a pickle, such as a PyTorch file",
    b"\x89HDF": "an HDF5 file, such as Keras writes",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"\xd8\x5e\x3a\x7f": "encrypted; decrypt it with a real MindSpore, by loading it with its key and saving it again",
    b"<": "a web page, such as a failed download leaves",
}


class CheckpointError(ValueError):
    """The file cannot be read as weights. The message names the file and says why."""


def check_limits(count: int = 0, name_bytes: int = 0, axes: int = 0) -> None:
    limits = {"entries": (count, MOST_ENTRIES), "bytes in a name": (name_bytes, MOST_NAME_BYTES)}
    for unit, (found, most) in {**limits, "axes": (axes, MOST_AXES)}.items():
        if found > most:
            raise CheckpointError(f"past the limit of {most:,} {unit}")


def check_values(values: Mapping[str, Any]) -> None:
    """Nothing is written that could not be read back."""
    for name, value in values.items():
        check_limits(len(values), len(name.encode()), getattr(value, "ndim", 0))


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Put the file's name before what is wrong with it."""
    try:
        yield
    except Truncated as error:
        raise CheckpointError(f"{path} is truncated or corrupt: {error}") from None
    except (WireError, UnicodeDecodeError) as error:
        raise CheckpointError(f"{path} is corrupt: {error}") from None
    except CheckpointError as error:
        raise CheckpointError(f"{path} is {error}") from None
    except MemoryError:
        raise CheckpointError(f"{path} is too large for the memory that is left") from None


def write(path: Path, values: Mapping[str, Any], source: Path | None = None) -> None:
    """A new file is no more open to other users than `source`."""
    with blaming(path):
        check_values(values)
    with replacing(path, source) as file:
        for name, value in values.items():
            type_name, dims, array = _encoded(name, value)
            content = array.reshape(-1).view(np.uint8)
            description = b"".join(int_field(1, side) for side in dims) + bytes_field(2, type_name.encode())
            for start in range(0, max(len(content), 1), SLICE_BYTES):
                part = content[start : start + SLICE_BYTES]
                tensor = bytes_field(2, description + bytes_field(3, b"", len(part)), len(part))
                file.write(bytes_field(1, bytes_field(1, name.encode()) + tensor, len(part)))
                file.write(part.data)


def _encoded(name: str, value: Any) -> tuple[str, tuple[int, ...], np.ndarray]:
    if isinstance(value, str):
        return "str", (0,), np.frombuffer((value or "\0").encode("utf-32-le"), np.uint8)
    dtype = mstype.FROM_NUMPY.get(value.dtype.newbyteorder("="))
    if dtype is None:
        raise TypeError(f"a checkpoint cannot hold {name}, whose dtype is {value.dtype}")
    return dtype.name, value.shape or (0,), np.ascontiguousarray(value, _STORED_AS[dtype.name])


def read(path: Path, wanted: Callable[[str], bool] = lambda _: True) -> Values:
    """The arrays and strings by name. Each is read straight into its array, and bfloat16 becomes float32."""
    with open(path, "rb") as file, blaming(path):
        data, values = _FileBytes(file), {}
        _refuse_foreign(data)
        for name, slices in groupby(_records(data, _checked_length(data)), lambda record: record.name):
            if name in values:
                raise WireError(f"it has two entries named {name}")
            if wanted(name):
                values[name] = _value(file, list(slices))
        return values


class _FileBytes:
    """A file that can be sliced like bytes."""

    def __init__(self, file: BinaryIO) -> None:
        self.file, self.length = file, file.seek(0, os.SEEK_END)

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, span: slice) -> bytes:
        self.file.seek(span.start)
        return self.file.read(span.stop - span.start)


def _refuse_foreign(data: _FileBytes) -> None:
    head = data[0:32]
    if not head:
        raise CheckpointError("empty")
    if head[4:9] == b"\0\0\0\0{":
        raise CheckpointError("a safetensors file; name it *.safetensors, and use `msops ckpt convert`")
    if head[0] not in b"\x0a\x12":  # a Value, or the model type that 0.5 wrote
        refuse_foreign(head)
        raise CheckpointError("not a MindSpore checkpoint")


def refuse_foreign(head: bytes) -> None:
    """Name what a file is, if it begins as one of those that are often mistaken for a model."""
    for magic, kind in _FOREIGN.items():
        if head.startswith(magic):
            raise CheckpointError(kind)


def _checked_length(data: _FileBytes) -> int:
    """The length without the CRC trailer, which must match if it is there."""
    length = len(data) - len(_CRC_MARK) - _CRC_DIGITS
    trailer = data[length : len(data)] if length > 0 else b""
    if not trailer.startswith(_CRC_MARK):
        return len(data)
    crc = 0
    for start in range(0, length, 2**20):
        crc = zlib.crc32(data[start : min(start + 2**20, length)], crc)
    if crc != int.from_bytes(trailer[-_CRC_DIGITS:], "big"):
        raise WireError("its content does not match its CRC")
    return length


class _Record:
    """The description of one tensor, or of one slice of it, and where its content lies."""

    def __init__(self, data: _FileBytes, span: int | slice) -> None:
        value = dict(_few(fields(data, _span(span))))
        self.name = _text(data, value.get(1))
        if 3 in value:
            raise CheckpointError(f"from MindSpore 2.x, and holds {self.name} as a MapParameter, which msops lacks")
        tensor = _few(fields(data, _span(value.get(2))))
        self.dims = _few(side for number, item in tensor if number == 1 for side in ints(data, item))
        check_limits(axes=len(self.dims))
        self.type_name = _text(data, dict(tensor).get(2))
        self.content = _span(dict(tensor).get(3))


def _records(data: _FileBytes, length: int) -> Iterator[_Record]:
    found = list(islice(fields(data, slice(0, length)), MOST_ENTRIES + 1))
    check_limits(count=len(found))
    for number, span in found:
        if number not in (1, 2):
            raise WireError(f"it has a field {number}, which no checkpoint has")
        if number == 1:
            yield _Record(data, span)


def _few(items: Iterator[Any]) -> list[Any]:
    """The parts of a record. Only its dims can be many."""
    found = list(islice(items, MOST_AXES + 3))
    check_limits(axes=len(found) - 2)
    return found


def _text(data: _FileBytes, item: int | slice | None) -> str:
    span = _span(item)
    check_limits(name_bytes=span.stop - span.start)
    return data[span].decode()


def _span(item: int | slice | None) -> slice:
    if not isinstance(item, slice):
        raise WireError("a record lacks its name, its type or its content")
    return item


def _value(file: Any, slices: list[_Record]) -> Any:
    first = slices[0]
    if first.type_name not in _STORED_AS:
        raise CheckpointError(f"corrupt or too new: {first.name} has the unknown type {first.type_name[:20]!r}")
    if any((part.type_name, part.dims) != (first.type_name, first.dims) for part in slices):
        raise WireError(f"the slices of {first.name} disagree about its type or shape")
    dtype, size = _STORED_AS[first.type_name], sum(part.content.stop - part.content.start for part in slices)
    shape = [] if first.dims == [0] and size else first.dims
    if first.type_name == "str":
        shape = [size // dtype.itemsize]
    if math.prod(side or 1 for side in shape) >= 2**56:
        raise WireError(f"{first.name} has an impossible shape")
    if (needed := math.prod(shape) * dtype.itemsize) != size:
        raise (Truncated if size < needed else WireError)(f"{first.name} needs {needed} bytes, but has {size}")

    array = np.empty(shape, dtype)  # no larger than the bytes that the file was just seen to hold
    unread = array.reshape(-1).view(np.uint8)
    for part in slices:
        file.seek(part.content.start)
        unread = unread[file.readinto(unread[: part.content.stop - part.content.start]) :]
    if len(unread):
        raise Truncated("it shrank while it was being read")
    if first.type_name == "str":
        return array.tobytes().decode("utf-32-le").rstrip("\0")
    return widened_bfloat16(array) if first.type_name == "BFloat16" else array.astype(dtype.type, copy=False)


def widened_bfloat16(bits: np.ndarray) -> np.ndarray:
    """bfloat16 is the upper half of a float32, so nothing is lost."""
    wide = bits.astype(np.uint32)
    wide <<= np.uint32(16)
    return wide.view(np.float32)
