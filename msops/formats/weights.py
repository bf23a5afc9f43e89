"""Named arrays in any of three formats, chosen by the file's suffix."""

from __future__ import annotations

import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from ..core.namespaces import optional
from . import ckpt
from .atomic import replacing
from .ckpt import CheckpointError, Values

_SAFETENSORS_TYPES = {
    **{"I8": "<i1", "I16": "<i2", "I32": "<i4", "I64": "<i8", "U8": "<u1", "U16": "<u2", "U32": "<u4", "U64": "<u8"},
    **{"F16": "<f2", "F32": "<f4", "F64": "<f8", "C64": "<c8", "BOOL": "?"},
}


def _read_npz(path: Path) -> Values:
    try:
        with zipfile.ZipFile(path) as archive:
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
            }
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, MemoryError) as error:
        raise CheckpointError(f"{path} is not an archive of plain NumPy arrays: {error}") from None
    return {name: str(array) if array.dtype.kind == "U" and not array.ndim else array for name, array in arrays.items()}


def _write_npz(path: Path, values: Values) -> None:
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, value in values.items():  # `np.savez` would take the name "file" for its own argument
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(value), allow_pickle=False)


def _read_safetensors(path: Path) -> Values:
    safetensors = optional("safetensors", "safetensors")
    try:
        entries = dict(safetensors.deserialize(path.read_bytes()))
        with safetensors.safe_open(path, "np") as file:
            return {
                **{name: _array(path, name, entries[name]) for name in file.offset_keys()},
                **(file.metadata() or {}),
            }
    except safetensors.SafetensorError as error:
        raise CheckpointError(f"{path} is not a whole safetensors file: {error}") from None


def _array(path: Path, name: str, entry: dict[str, Any]) -> np.ndarray:
    if entry["dtype"] == "BF16":
        return ckpt.widened_bfloat16(np.frombuffer(entry["data"], "<u2")).reshape(entry["shape"])
    if entry["dtype"] not in _SAFETENSORS_TYPES:
        raise CheckpointError(f"{path} holds {name} as {entry['dtype']}, a type that MindSpore 1.x lacks")
    return np.frombuffer(entry["data"], _SAFETENSORS_TYPES[entry["dtype"]]).reshape(entry["shape"])


def _write_safetensors(path: Path, values: Values) -> None:
    """Strings go into the metadata."""
    strings = {name: value for name, value in values.items() if isinstance(value, str)}
    arrays = {name: np.asarray(value, order="C") for name, value in values.items() if name not in strings}
    for name, array in arrays.items():
        if array.dtype not in map(np.dtype, _SAFETENSORS_TYPES.values()):
            raise TypeError(f"safetensors cannot hold {name}, whose dtype is {array.dtype}")
    with replacing(path) as file:
        file.write(optional("safetensors.numpy", "safetensors").save(arrays, strings or None))


_FORMATS: dict[str, tuple[Any, Any]] = {
    ".ckpt": (ckpt.read, ckpt.write),
    ".npz": (_read_npz, _write_npz),
    ".safetensors": (_read_safetensors, _write_safetensors),
}


def _format(path: Path) -> tuple[Any, Any]:
    if path.suffix.lower() not in _FORMATS:
        raise CheckpointError(f"{path} must end in one of {', '.join(_FORMATS)}")
    return _FORMATS[path.suffix.lower()]


def read(path: Path) -> Values:
    return _format(path)[0](path)


def write(path: Path, values: Values) -> None:
    _format(path)[1](path, values)
