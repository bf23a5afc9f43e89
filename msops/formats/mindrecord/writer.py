"""Writing MindRecord shards. All state is in the files, so that several processes can add to one."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from .layout import PLACE_COLUMNS, Fields, blob_fields, framed, read_header

Entry = tuple[bytes, bytes, list[Any]]  # a row's raw part, its blob, and the values of its index fields
_SQL_TYPES = {"int32": "INTEGER", "int64": "INTEGER", "float32": "NUMERIC", "float64": "NUMERIC", "string": "TEXT"}
_RAW, _BLOB = "RAW_DATA", "BLOB_DATA"


def new_header(
    paths: Sequence[str], fields: Fields, description: str, index_fields: Sequence[str], sizes: dict[str, int]
) -> dict[str, Any]:
    return {
        **sizes,
        "index_fields": [{"index_field": name, "schema_id": 0} for name in index_fields],
        "page": [],
        "compression_size": 0,
        "schema": [{"blob_fields": blob_fields(fields), "desc": description, "schema": dict(sorted(fields.items()))}],
        "shard_addresses": [os.path.basename(path) for path in paths],
        "statistics": None,
        "version": "3.0",
    }


def create(path: str, header: dict[str, Any], shard_id: int) -> None:
    """An empty shard, which readers refuse until `finish`."""
    fields, keys = header["schema"][0]["schema"], [field["index_field"] for field in header["index_fields"]]
    columns = [f"{name} INT NOT NULL" for name in ("ROW_ID", *PLACE_COLUMNS[:3], "ROW_GROUP_ID", *PLACE_COLUMNS[3:])]
    columns += [f'INC_{n} INT, "{key}_0" {_SQL_TYPES[fields[key]["type"]]}' for n, key in enumerate(keys)]
    primary = ", ".join(["ROW_ID", *(f"INC_{n}" for n in range(len(keys)))])
    with open(path, "wb") as file:
        _write_header(file, {**header, "shard_id": shard_id, "unfinished": True})
    Path(f"{path}.db").unlink(missing_ok=True)
    with _transaction(path) as index:
        index.execute(f"CREATE TABLE INDEXES({', '.join(columns)}, PRIMARY KEY({primary}))")
        index.execute("CREATE TABLE SHARD_NAME(NAME TEXT NOT NULL)")
        index.execute("INSERT INTO SHARD_NAME VALUES(?)", [os.path.basename(path)])


def append(path: str, entries: Sequence[Entry]) -> None:
    with _transaction(path) as index, open(path, "r+b") as file:
        pages = _Pages(file)
        for raw, blob, keys in entries:
            values = [*pages.add(framed(raw), framed(blob)), *(value for key in keys for value in (0, key))]
            index.execute(f"INSERT INTO INDEXES VALUES({', '.join('?' * len(values))})", values)
        _write_header(file, pages.header)


def finish(path: str, fields: Fields) -> None:
    """Make the shard readable. Only now may it be known which lengths in `fields` vary."""
    with open(path, "r+b") as file:
        header = read_header(file)
        header.pop("unfinished", None)
        header["schema"][0]["schema"] = dict(sorted(fields.items()))
        _write_header(file, header)


def discard(path: str) -> None:
    for name in path, f"{path}.db":
        Path(name).unlink(missing_ok=True)


@contextmanager
def _transaction(path: str) -> Iterator[sqlite3.Connection]:
    """The shard's index, locked against other writers."""
    with closing(sqlite3.connect(f"{path}.db", timeout=600, isolation_level=None)) as index:
        index.execute("PRAGMA synchronous = OFF")
        index.execute("BEGIN IMMEDIATE")
        yield index
        index.execute("COMMIT")


def _write_header(file: BinaryIO, header: dict[str, Any]) -> None:
    content = framed(json.dumps(header, ensure_ascii=False, separators=(",", ":")).encode())
    if len(content) > header["header_size"]:
        raise RuntimeError(f"the header of {file.name} needs {len(content)} bytes; raise it with set_header_size")
    file.seek(0)
    file.write(content)
    if file.seek(0, os.SEEK_END) < header["header_size"]:
        file.truncate(header["header_size"])


class _Pages:
    """Fills a shard's pages. The rows of one blob page are a group, whose raw parts share one raw page."""

    def __init__(self, file: BinaryIO) -> None:
        self.file, self.header = file, read_header(file)
        self.pages = self.header["page"] = self.header["page"] or []
        self.last = {page["page_type"]: page for page in sorted(self.pages, key=lambda page: page["page_type_id"])}

    def add(self, raw: bytes, blob: bytes) -> list[int]:
        """Write a row, and return the start of its line in the index."""
        raw_fits = self._fits(_RAW, raw)
        if not (raw_fits and self._fits(_BLOB, blob)):
            self._open_page(_BLOB)["row_group_ids"].append({"id": 0, "offset": 0})
            raw_page = self.last[_RAW] if raw_fits else self._open_page(_RAW)
            raw_page["row_group_ids"].append({"id": self.last[_BLOB]["page_type_id"], "offset": raw_page["page_size"]})
        group = self.last[_BLOB]
        group["end_row_id"] += 1
        return [group["end_row_id"] - 1, *self._write(_RAW, raw), group["page_type_id"], *self._write(_BLOB, blob)]

    def _fits(self, kind: str, content: bytes) -> bool:
        return kind in self.last and self.last[kind]["page_size"] + len(content) <= self.header["page_size"]

    def _open_page(self, kind: str) -> dict[str, Any]:
        before = self.last.get(kind, {"page_type_id": -1, "end_row_id": 0})
        self.last[kind] = {
            "page_id": len(self.pages),
            "page_type": kind,
            "page_type_id": before["page_type_id"] + 1,
            "page_size": 0,
            "start_row_id": before["end_row_id"],
            "end_row_id": before["end_row_id"],
            "row_group_ids": [],
            "shard_id": self.header["shard_id"],
        }
        self.pages.append(self.last[kind])
        return self.last[kind]

    def _write(self, kind: str, content: bytes) -> tuple[int, int, int]:
        page = self.last[kind]
        self.file.seek(self.header["header_size"] + page["page_id"] * self.header["page_size"] + page["page_size"])
        page["page_size"] += self.file.write(content)
        return page["page_id"], page["page_size"] - len(content), page["page_size"]
