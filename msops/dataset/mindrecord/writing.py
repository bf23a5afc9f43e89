"""FileWriter, and `Dataset.save`."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from ...core.checks import describe
from ...formats.mindrecord import layout, writer
from ..rows import Row, is_text
from . import errors
from .errors import SUCCESS, MSRStatus
from .reading import open_reader

__all__ = ["FileWriter"]

_MOST_INDEXED = 100  # by default, since SQLite's tables have a limited width


class FileWriter:
    """Give it a schema, then rows, then call `commit`. Each call's rows are spread evenly over the shards.

    Until `commit` succeeds, no file is made, replaced or added to.
    """

    def __init__(self, file_name: str, shard_num: int = 1, overwrite: bool = False) -> None:
        name = errors.file_path(file_name)
        count = errors.int_within("shard_num", shard_num, 1, layout.MOST_SHARDS)
        digits = len(str(count - 1))
        self._paths = [name] if count == 1 else [f"{name}{shard:0{digits}}" for shard in range(count)]
        self._shards = writer.NewShards(self._paths, overwrite)
        self._sizes = {"header_size": 2**24, "page_size": 2**25}
        self._fields: layout.Fields = {}
        self._index_fields: list[str] = []
        self._header: dict[str, Any] = {}  # once it is settled

    @classmethod
    def open_for_append(cls, file_name: str) -> FileWriter:
        """A writer that adds rows to an existing data set."""
        appender = cls(file_name)
        appender.init_append(file_name)
        return appender

    def init_append(self, file_name: str, header: Any = None) -> None:
        """The file's own header is used, whatever `header` is."""
        reader = open_reader(file_name)
        self._paths, self._header = [shard.path for shard in reader.shards], reader.shards[0].header
        self._fields, self._shards = reader.fields, writer.AppendedRows(self._paths)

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
        every = [name.lower() for name in self._index_fields + index_fields]
        for name in index_fields:
            if name not in self._scalars() or every.count(name.lower()) > 1:
                raise errors.MRMDefineIndexError(f"cannot index {name!r}: each of {self._scalars()} can be, once")
        self._index_fields += index_fields
        return SUCCESS

    def _scalars(self) -> list[str]:
        return sorted(self._fields.keys() - layout.blob_fields(self._fields))

    def set_header_size(self, header_size: int) -> MSRStatus:
        """Set the bytes that each file keeps for its header."""
        return self._set_size("header_size", header_size, 2**14, layout.MOST_HEADER_BYTES)

    def set_page_size(self, page_size: int) -> MSRStatus:
        """Set the bytes in a page of rows."""
        return self._set_size("page_size", page_size, 2**15, layout.MOST_PAGE_BYTES)

    def _set_size(self, name: str, size: int, least: int, most: int) -> MSRStatus:
        if errors.int_within(name, size, least, most) % 4:
            raise errors.ParamValueError(f"'{name}' must be a multiple of 4, but got {size}")
        self._require_unopened(f"set_{name}")
        self._sizes[name] = size
        return SUCCESS

    def _require_unopened(self, method: str) -> None:
        if self._header:
            raise errors.MRMWriteDatasetError(f"{method} must be called before any row is written")

    def open_and_set_header(self) -> MSRStatus:
        """Settle the schema and the sizes, and see that the files can be written. Writing does it too."""
        if self._shards.is_open:
            return SUCCESS
        if not self._fields:
            raise errors.MRMInvalidSchemaError("call add_schema before writing")
        if not self._header:
            distinct = {name.lower(): name for name in self._scalars()}  # to SQLite, "x" and "X" are one name
            indexed = self._index_fields or list(distinct.values())[:_MOST_INDEXED]
            self._header = writer.new_header(self._paths, self._fields, self._description, indexed, self._sizes)
        self._codec = layout.Codec(self._header)
        try:
            self._shards.open(self._header)
        except OSError as error:
            raise errors.MRMOpenError(str(error)) from None
        return SUCCESS

    def write_raw_data(self, raw_data: list[dict[str, Any]], parallel_writer: bool = False) -> MSRStatus:
        """Add rows. If one does not fit the schema, that is an error, and this call adds none."""
        if not isinstance(raw_data, list) or not all(isinstance(row, dict) for row in raw_data):
            raise errors.ParamTypeError(f"'raw_data' must be a list of dicts, but got {describe(raw_data)}")
        return self._add(enumerate(raw_data), parallel_writer)

    def _add(self, numbered: Iterable[tuple[int, dict[str, Any]]], at_once: bool = False) -> MSRStatus:
        self.open_and_set_header()
        entries = [self._entry(number, row) for number, row in numbered]
        (each, extra), remaining = divmod(len(entries), len(self._paths)), iter(entries)
        counts = [each + (shard < extra) for shard in range(min(len(self._paths), len(entries)))]
        self._shards.add([list(itertools.islice(remaining, count)) for count in counts], at_once)
        return SUCCESS

    def _entry(self, number: int, row: dict[str, Any]) -> writer.Entry:
        values = {}
        # MindSpore cut the fractions off an array if the row had other blobs too, and otherwise stored nonsense.
        truncates = len(self._codec.blobs) > 1
        for name, field in self._fields.items():
            values[name] = _stored(field, row.get(name), truncates)
            if values[name] is None:
                found = describe(row[name]) if name in row else "missing"
                raise errors.MRMWriteDatasetError(
                    f"cannot write row {number} to {self._paths[0]}: its field {name!r} must fit {field}, "
                    f"but is {found}. Correct the row or the schema, or leave the row out"
                )
        raw, blob = self._codec.encode(values)
        if (size := max(len(raw), len(blob)) + 8) > self._header["page_size"]:
            raise errors.MRMWriteDatasetError(
                f"cannot write row {number} to {self._paths[0]}: its {size} bytes do not fit a page; call set_page_size"
            )
        return raw, blob

    def commit(self) -> MSRStatus:
        """Make the rows part of the files, all at once. Rows that follow are appended by the next `commit`."""
        self.open_and_set_header()
        self._shards.commit(self._fields)
        self._shards = writer.AppendedRows(self._paths)
        return SUCCESS


def _check_field(name: Any, field: Any) -> None:
    if not isinstance(name, str) or not re.fullmatch(r"\w+", name, re.ASCII):
        raise errors.MRMInvalidSchemaError(f"the field name {name!r} must be made of ASCII letters, digits and _")
    keys = set(field) if isinstance(field, dict) else None
    is_scalar = keys == {"type"} and field["type"] in layout.TYPES
    is_array = keys == {"type", "shape"} and field["type"] in layout.NUMBERS and isinstance(field["shape"], list)
    if not (is_scalar or is_array):
        raise errors.MRMInvalidSchemaError(
            f"field {name!r} needs a 'type' of {layout.TYPES}, and numbers may have a list as 'shape', but got {field}"
        )


def _stored(field: dict[str, Any], value: Any, truncates: bool) -> Any:
    """The value as the field keeps it, or None if the field cannot."""
    kind = field["type"]
    if "shape" in field:
        return value if isinstance(value, np.ndarray) and _array_fits(field, value, truncates) else None
    value = value.item() if isinstance(value, np.generic) else value
    if kind in layout.RANGES:
        return int(value) if isinstance(value, int) and int(value) in layout.RANGES[kind] else None
    if kind in layout.NUMBERS:
        return float(value) if isinstance(value, (int, float)) and layout.holds(kind, np.array(float(value))) else None
    return value if isinstance(value, str if kind == "string" else bytes) else None


def _array_fits(field: dict[str, Any], array: np.ndarray, truncates: bool) -> bool:
    try:
        array.reshape(field["shape"])
    except ValueError:
        return False
    if array.dtype.kind not in "biuf" or not layout.holds(field["type"], array):
        return False
    return truncates or array.dtype.kind != "f" or field["type"] not in layout.RANGES or not (array % 1).any()


def write_all(files: dict[FileWriter, Iterable[dict[str, Any]]], at_a_time: int = 256) -> MSRStatus:
    """Fill new files. None is committed until all are full, so that a failure leaves none to block the next attempt."""
    try:
        for target in files:
            target.open_and_set_header()
        for target, rows in files.items():
            numbered = enumerate(rows)
            while some := list(itertools.islice(numbered, at_a_time)):
                target._add(some)
        for target in files:
            target.commit()
    finally:
        for target in files:
            target._shards.discard()
    return SUCCESS


def field_names(columns: Iterable[str]) -> list[str]:
    """Each column's name as a field: as in MindSpore, punctuation becomes _."""
    found: dict[str, str] = {}
    for column in columns:
        name = re.sub(r"\W", "_", column)
        if name in found:
            raise errors.MRMInvalidSchemaError(f"{found[name]!r} and {column!r} would both be {name!r}; rename one")
        found[name] = column
    return list(found)


def save(rows: Iterable[Row], names: list[str], file_name: str, num_files: int) -> None:
    """Write a pipeline's rows, in the schema of the first."""
    rows, names = iter(rows), field_names(names)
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
    write_all({target: map(as_dict, itertools.chain([first], rows))}, at_a_time=num_files)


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
