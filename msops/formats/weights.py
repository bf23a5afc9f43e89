"""Named arrays in any of four formats, chosen by the file's suffix."""

from __future__ import annotations

import json
import math
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..core.namespaces import optional
from . import atomic, ckpt
from .ckpt import CheckpointError, Values, check_limits

_MOST_INFLATION = 1100  # deflate, which NumPy uses, cannot pack more tightly
_MOST_HEADER_BYTES = 2**25  # of a safetensors file
_STRINGS = "msops.strings"  # the key, in the metadata, that lists which of its others are entries
_SAFETENSORS_TYPES = {
    **{"I8": "<i1", "I16": "<i2", "I32": "<i4", "I64": "<i8", "U8": "<u1", "U16": "<u2", "U32": "<u4", "U64": "<u8"},
    **{"F16": "<f2", "F32": "<f4", "F64": "<f8", "C64": "<c8", "BOOL": "?"},
}


@contextmanager
def _parsing(path: Path, kind: str) -> Iterator[None]:
    """The libraries raise a dozen kinds of error for a damaged file, and none names it."""
    with ckpt.blaming(path):
        try:
            yield
        except (CheckpointError, MemoryError):
            raise
        except Exception as error:  # noqa: BLE001
            raise CheckpointError(f"not {kind}: {error}") from None


def _read_npz(path: Path) -> Values:
    values: Values = {}
    with open(path, "rb") as file, _parsing(path, "an archive of plain NumPy arrays"), zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        check_limits(count=len(members))
        if sum(member.file_size for member in members) > _MOST_INFLATION * path.stat().st_size:
            raise CheckpointError(f"past the limit of {_MOST_INFLATION:,} times its size when unpacked")
        for member in members:
            if (name := member.filename.removesuffix(".npy")) in values:
                raise ValueError(f"it has two named {name}")
            with archive.open(member) as content:
                values[name] = _npy(name, content, member.file_size)
    return values


def _npy(name: str, content: Any, size: int) -> Any:
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(content) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(content)
    check_limits(name_bytes=len(name.encode()), axes=len(shape))
    if not dtype.hasobject and math.prod(shape) * max(dtype.itemsize, 1) > size:
        raise ValueError(f"{name} claims the shape {shape}, but has {size} bytes")
    content.seek(0)
    array = npy.read_array(content, allow_pickle=False)
    return str(array) if dtype.kind == "U" and not shape else array.astype(dtype.newbyteorder("="), copy=False)


def _write_npz(path: Path, values: Values, source: Path | None) -> None:
    with atomic.replacing(path, source) as file, zipfile.ZipFile(file, "w") as archive:
        for name, value in values.items():  # `np.savez` would take the name "file" for its own argument
            if zipfile.ZipInfo(name).filename != name:
                raise TypeError(f"an archive cannot hold the name {name!r}")
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(value), allow_pickle=False)


def _read_safetensors(path: Path) -> Values:
    """The library checks that the tensors lie end to end. Reading them here spares a copy, and allows bfloat16."""
    with _safetensors(path) as (described, file):
        names, texts = described.offset_keys(), described.metadata() or {}
        check_limits(count=len(names))
        arrays = {name: _tensor(name, described.get_slice(name), file) for name in names}
        strings = {name: texts[name] for name in json.loads(texts.get(_STRINGS, "[]"))}
        if both := arrays.keys() & strings.keys():
            raise ValueError(f"{both.pop()} is both a tensor and a string")
        return arrays | strings


@contextmanager
def _safetensors(path: Path) -> Iterator[tuple[Any, Any]]:
    """The library's view of the file, and the file itself at its first tensor."""
    library = optional("safetensors", "safetensors")
    with open(path, "rb") as file, _parsing(path, "a whole safetensors file"):
        length = int.from_bytes(file.read(8), "little")
        if _MOST_HEADER_BYTES < length < path.stat().st_size:
            raise CheckpointError(f"past the limit of {_MOST_HEADER_BYTES // 2**20} MiB for a header")
        with library.safe_open(path, "np") as described:
            file.seek(length, os.SEEK_CUR)
            yield described, file


def _tensor(name: str, described: Any, file: Any) -> np.ndarray:
    kind, shape = described.get_dtype(), described.get_shape()
    check_limits(name_bytes=len(name.encode()), axes=len(shape))
    if kind != "BF16" and kind not in _SAFETENSORS_TYPES:
        raise CheckpointError(f"too new: it holds {name} as {kind}, a type that MindSpore 1.x lacks")
    array = np.fromfile(file, _SAFETENSORS_TYPES.get(kind, "<u2"), math.prod(shape)).reshape(shape)
    return ckpt.widened_bfloat16(array) if kind == "BF16" else array


def _write_safetensors(path: Path, values: Values, source: Path | None) -> None:
    """Strings go into the metadata, beside that of the source."""
    strings = {name: value for name, value in values.items() if isinstance(value, str)}
    arrays = {name: np.asarray(value, order="C") for name, value in values.items() if name not in strings}
    for name, array in arrays.items():
        if array.dtype not in map(np.dtype, _SAFETENSORS_TYPES.values()):
            raise TypeError(f"safetensors cannot hold {name}, whose dtype is {array.dtype}")
    if "__metadata__" in arrays or _STRINGS in strings:
        raise TypeError(f"in safetensors, the names __metadata__ and {_STRINGS} are taken")
    texts = (metadata(source) if source else {}) | strings | ({_STRINGS: json.dumps(list(strings))} if strings else {})
    content = optional("safetensors.numpy", "safetensors").save(arrays, texts or None)
    if int.from_bytes(content[:8], "little") > _MOST_HEADER_BYTES:
        raise CheckpointError(f"{path} would be past the limit of {_MOST_HEADER_BYTES // 2**20} MiB for a header")
    with atomic.replacing(path, source) as file:
        file.write(content)


def _read_mindir(path: Path) -> Values:
    from .mindir import read_weights

    return read_weights(path)


def _write_mindir(path: Path, *_: Any) -> None:
    raise CheckpointError(f"{path} needs a graph as well as weights; export a network to get one")


_FORMATS: dict[str, tuple[Any, Any]] = {
    ".ckpt": (ckpt.read, ckpt.write),
    ".mindir": (_read_mindir, _write_mindir),
    ".npz": (_read_npz, _write_npz),
    ".safetensors": (_read_safetensors, _write_safetensors),
}


def _format(path: Path) -> tuple[Any, Any]:
    if path.suffix.lower() not in _FORMATS:
        raise CheckpointError(f"{path} must end in one of {', '.join(_FORMATS)}")
    return _FORMATS[path.suffix.lower()]


def read(path: Path) -> Values:
    return _format(path)[0](path)


def metadata(path: Path) -> dict[str, str]:
    """The notes that a safetensors file has beside its entries. The other formats have none."""
    if path.suffix.lower() != ".safetensors":
        return {}
    with _safetensors(path) as (described, _):
        texts = described.metadata() or {}
        entries = set(json.loads(texts.pop(_STRINGS, "[]")))
    return {name: texts[name] for name in sorted(texts.keys() - entries)}


def write(path: Path, values: Values, source: Path | None = None) -> None:
    """`source` is the file that the values came from: a new file is no more open to other users than that."""
    with ckpt.blaming(path):
        ckpt.check_values(values)
    _format(path)[1](path, values, source)
