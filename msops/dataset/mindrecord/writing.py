"""FileWriter, and `Dataset.save`."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from ...core.checks import describe
from ...core.settings import log
from ...formats.mindrecord import layout, writer
from ..rows import Row, is_text
from . import errors
from .errors import SUCCESS, MSRStatus
from .reading import open_reader

__all__ = ["FileWriter"]

_MOST_BYTES_HELD = 2**24


class FileWriter:
    """Give it a schema, then rows, then call `commit`. Each call's rows are spread evenly over the shards."""

    def __init__(self, file_name: str, shard_num: int = 1, overwrite: bool = False) -> None:
        name, count = errors.file_path(file_name), errors.int_within("shard_num", shard_num, 1, 1000)
        digits = len(str(count - 1))
        self._paths = [name] if count == 1 else [f"{name}{shard:0{digits}}" for shard in range(count)]
        self._overwrite, self._sizes = overwrite, {"header_size": 2**24, "page_size": 2**25}
        self._fields: layout.Fields = {}
        self._index_fields: list[str] = []
        self._codec: layout.Codec | None = None  # once the files exist
        self._held: dict[str, list[writer.Entry]] = {}
        self._bytes_held = 0

    @classmethod
    def open_for_append(cls, file_name: str) -> FileWriter:
        appender = cls(file_name)
        appender.init_append(file_name)
        return appender

    def init_append(self, file_name: str, header: Any = None) -> None:
        """The file's own header is used, whatever `header` is."""
        reader = open_reader(file_name)
        self._paths, self._codec = [shard.path for shard in reader.shards], reader.shards[0].codec
        self._fields, self._index_fields = reader.fields, reader.index_fields
        self._sizes["page_size"] = reader.shards[0].page_size

    def add_schema(self, content: layout.Fields, desc: str | None = None) -> int:
        """Declare the fields, as {name: {"type": ...}}, with a "shape" for an array."""
        if self._fields:
            raise errors.MRMInvalidSchemaError("a MindRecord file has one schema, and this one has it already")
        if not content or not isinstance(content, dict):
            raise errors.MRMInvalidSchemaError(f"a schema must be a dict of fields, but got {describe(content)}")
        for name, field in content.items():
            _check_field(name, field)
        self._fields, self._description = content, desc or ""
        return 0

    def add_index(self, index_fields: list[str]) -> MSRStatus:
        """Name the numbers and strings that MindPage can group by. Without this, all of them are indexed."""
        if not index_fields or not isinstance(index_fields, list) or not all(isinstance(f, str) for f in index_fields):
            raise errors.ParamTypeError(f"'index_fields' must be a list of names, but got {describe(index_fields)}")
        self._require_unopened("add_index")
        every = self._index_fields + index_fields
        for name in index_fields:
            if name not in self._scalars() or every.count(name) > 1:
                raise errors.MRMDefineIndexError(f"cannot index {name!r}: each of {self._scalars()} can be, once")
        self._index_fields = every
        return SUCCESS

    def _scalars(self) -> list[str]:
        return sorted(self._fields.keys() - layout.blob_fields(self._fields))

    def set_header_size(self, header_size: int) -> MSRStatus:
        return self._set_size("header_size", header_size, 2**14, 2**27)

    def set_page_size(self, page_size: int) -> MSRStatus:
        return self._set_size("page_size", page_size, 2**15, 2**28)

    def _set_size(self, name: str, size: int, least: int, most: int) -> MSRStatus:
        if errors.int_within(name, size, least, most) % 4:
            raise errors.ParamValueError(f"'{name}' must be a multiple of 4, but got {size}")
        self._require_unopened(f"set_{name}")
        self._sizes[name] = size
        return SUCCESS

    def _require_unopened(self, method: str) -> None:
        if self._codec:
            raise errors.MRMWriteDatasetError(f"{method} must be called before any row is written")

    def open_and_set_header(self) -> MSRStatus:
        """Create the files. Writing does it too; call this first if several processes will write."""
        if self._codec:
            return SUCCESS
        if not self._fields:
            raise errors.MRMInvalidSchemaError("call add_schema before writing")
        self._index_fields = self._index_fields or self._scalars()
        header = writer.new_header(self._paths, self._fields, self._description, self._index_fields, self._sizes)
        codec = layout.Codec(header)
        try:
            for path in self._paths:
                if not self._overwrite and os.path.exists(path) and os.path.getsize(path):
                    raise errors.MRMOpenError(f"{path} exists already; remove it, or pass overwrite=True")
            for shard_id, path in enumerate(self._paths):
                writer.create(path, header, shard_id)
        except OSError as error:
            raise errors.MRMOpenError(f"cannot write {error.filename}: {error.strerror}") from None
        self._codec = codec
        return SUCCESS

    def write_raw_data(self, raw_data: list[dict[str, Any]], parallel_writer: bool = False) -> MSRStatus:
        """Add rows. As in MindSpore, one that does not fit the schema is left out, with a warning."""
        if not isinstance(raw_data, list) or not all(isinstance(row, dict) for row in raw_data):
            raise errors.ParamTypeError(f"'raw_data' must be a list of dicts, but got {describe(raw_data)}")
        self.open_and_set_header()
        entries = [self._entry(row) for number, row in enumerate(raw_data) if self._fits(number, row)]
        if raw_data and not entries:
            raise errors.MRMWriteDatasetError("none of the rows fits the schema; the warnings say why")
        each, extra = divmod(len(entries), len(self._paths))
        remaining = iter(entries)
        for shard, path in enumerate(self._paths[: len(entries)]):
            self._held.setdefault(path, []).extend(itertools.islice(remaining, each + (shard < extra)))
        self._bytes_held += sum(len(raw) + len(blob) for raw, blob, _ in entries)
        if parallel_writer or self._bytes_held > _MOST_BYTES_HELD:
            self._flush()
        return SUCCESS

    def _fits(self, number: int, row: dict[str, Any]) -> bool:
        for name, field in self._fields.items():
            if name not in row or not _is_of(field, row[name]):
                found = describe(row[name]) if name in row else "missing"
                log.warning(f"row {number} is not written: its field {name!r} must be {field}, but is {found}")
                return False
        return True

    def _entry(self, row: dict[str, Any]) -> writer.Entry:
        assert self._codec
        row = {name: value.item() if isinstance(value, np.generic) else value for name, value in row.items()}
        raw, blob = self._codec.encode(row)
        if (size := max(len(raw), len(blob)) + 8) > self._sizes["page_size"]:
            raise errors.MRMWriteDatasetError(f"a row of {size} bytes is larger than a page; call set_page_size")
        return raw, blob, [row[name] for name in self._index_fields]

    def _flush(self) -> None:
        for path in list(self._held):
            writer.append(path, self._held[path])
            del self._held[path]
        self._bytes_held = 0

    def commit(self) -> MSRStatus:
        self.open_and_set_header()
        self._flush()
        for path in self._paths:
            writer.finish(path, self._fields)
        return SUCCESS


def _check_field(name: Any, field: Any) -> None:
    if not isinstance(name, str) or not re.fullmatch(r"\w+", name, re.ASCII):
        raise errors.MRMInvalidSchemaError(f"the field name {name!r} must be made of letters, digits and _")
    keys = set(field) if isinstance(field, dict) else None
    is_scalar = keys == {"type"} and field["type"] in layout.TYPES
    is_array = keys == {"type", "shape"} and field["type"] in layout.NUMBERS and isinstance(field["shape"], list)
    if not (is_scalar or is_array):
        raise errors.MRMInvalidSchemaError(
            f"field {name!r} needs a 'type' of {layout.TYPES}, and numbers may have a list as 'shape', but got {field}"
        )


def _is_of(field: dict[str, Any], value: Any) -> bool:
    if "shape" in field:
        try:
            return isinstance(value, np.ndarray) and value.reshape(field["shape"]).dtype.kind in "biuf"
        except ValueError:
            return False
    if field["type"].startswith("int"):
        limits = np.iinfo(field["type"])
        return isinstance(value, (int, np.integer)) and limits.min <= int(value) <= limits.max
    return isinstance(value, {"string": str, "bytes": bytes}.get(field["type"], (float, np.floating)))


def write_all(target: FileWriter, rows: Iterable[dict[str, Any]], at_a_time: int = 256) -> MSRStatus:
    """Fill new files. A failure removes them, since they could not be read and would block the next attempt."""
    rows = iter(rows)
    target.open_and_set_header()
    try:
        while some := list(itertools.islice(rows, at_a_time)):
            target.write_raw_data(some)
        return target.commit()
    except BaseException:
        for path in target._paths:
            writer.discard(path)
        raise


def save(rows: Iterable[Row], names: list[str], file_name: str, num_files: int) -> None:
    """Write a pipeline's rows, in the schema of the first."""
    rows, names = iter(rows), [re.sub(r"\W", "_", name, flags=re.ASCII) for name in names]
    first = next(rows, None)
    if first is None:
        raise RuntimeError("the data set has no rows to save")
    fields = dict(zip(names, map(_field_for, first)))

    def as_dict(row: Row) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for (name, field), column in zip(fields.items(), row):
            _widen(name, field, _field_for(column))
            if "shape" in field:
                values[name] = column
            else:
                values[name] = column.tobytes() if column.ndim else column.item()
        return values

    target = FileWriter(file_name, num_files)
    target.add_schema(fields)
    write_all(target, map(as_dict, itertools.chain([first], rows)), at_a_time=num_files)


def _widen(name: str, field: dict[str, Any], other: dict[str, Any]) -> None:
    """Make `field` hold `other` too, which can differ in one length."""
    shape, other_shape = field.get("shape", []), other.get("shape", [])
    both = [length if length == other_length else -1 for length, other_length in zip(shape, other_shape)]
    if field["type"] != other["type"] or len(shape) != len(other_shape) or both.count(-1) > 1:
        raise RuntimeError(f"cannot save column {name!r}: it is {field} at first, then {other}")
    shape[:] = both


def _field_for(column: np.ndarray) -> dict[str, Any]:
    if (is_text(column) and column.ndim) or column.dtype == np.uint64:
        raise RuntimeError(f"MindRecord cannot hold {column.dtype} of shape {column.shape}")
    if is_text(column) or (column.dtype == np.uint8 and column.ndim):
        return {"type": "string" if column.dtype.kind == "U" else "bytes"}
    wide = np.result_type(column.dtype, np.float32 if column.dtype.kind == "f" else np.int32).name
    return {"type": wide, "shape": list(column.shape)} if column.ndim else {"type": wide}
