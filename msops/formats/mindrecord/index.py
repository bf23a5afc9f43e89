"""The `.db` beside a shard: an SQLite table of where each row lies. It holds nothing that the shard does not."""

from __future__ import annotations

import itertools
import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from .layout import Codec
from .pages import Pages, Place

_RAW = "PAGE_ID_RAW", "PAGE_OFFSET_RAW", "PAGE_OFFSET_RAW_END"
_BLOB = "PAGE_ID_BLOB", "PAGE_OFFSET_BLOB", "PAGE_OFFSET_BLOB_END"
_SQL_TYPES = {"int32": "INTEGER", "int64": "INTEGER", "float32": "NUMERIC", "float64": "NUMERIC", "string": "TEXT"}


def is_current(shard: str, pages: Pages) -> bool:
    """Whether the shard has an index, and that ends where its pages do."""
    count, columns = pages.count(), ("ROW_ID", *_RAW[::2], *_BLOB[::2])
    return count > 0 and _numbers(shard, columns, "DESC LIMIT 1").tolist() == [count - 1, *pages.ends()]


def spans(shard: str, pages: Pages) -> np.ndarray:
    """For each row, the span of its raw part and that of its blob. If the index is lost or stale, the pages tell."""
    count = pages.count()
    found = _numbers(shard, _RAW + _BLOB, f"LIMIT {count + 1}") if is_current(shard, pages) else np.empty(0, np.int64)
    if len(found) != 6 * count:
        found = np.fromiter((n for place in pages.places() for n in place.raw_span + place.blob_span), np.int64)
    return found.reshape(-1, 2, 3)


def _numbers(shard: str, columns: tuple[str, ...], ending: str) -> np.ndarray:
    """The columns' values, row after row, or none if the index cannot be read."""
    # `Path.as_uri` would make a host of a Windows share's server, and SQLite refuses hosts.
    address = quote(os.fsencode(Path(f"{shard}.db").resolve().as_posix().removeprefix("/")))
    try:
        with closing(sqlite3.connect(f"file:///{address}?mode=ro&immutable=1", uri=True)) as database:
            is_table = "SELECT 1 FROM sqlite_master WHERE name = 'INDEXES' AND type = 'table'"  # a view may never end
            query = f"SELECT {', '.join(columns)} FROM INDEXES ORDER BY ROW_ID {ending}"
            rows: Iterable[Any] = database.execute(query) if database.execute(is_table).fetchone() else ()
            return np.fromiter(itertools.chain.from_iterable(rows), np.int64)
    except (sqlite3.Error, ValueError, TypeError, OverflowError):
        return np.empty(0, np.int64)


def extend(draft: Path, shard: str, header: dict[str, Any], places: Iterable[Place]) -> None:
    """Add lines to the draft of a shard's index, which may be an empty file."""
    codec, keys = Codec(header), [field["index_field"] for field in header["index_fields"] or []]
    columns = [f"{name} INT NOT NULL" for name in ("ROW_ID", *_RAW, "ROW_GROUP_ID", *_BLOB)]
    for number, key in enumerate(keys):
        quoted = key.replace('"', '""')
        columns += [f"INC_{number} INT", f'"{quoted}_0" {_SQL_TYPES[codec.fields[key]["type"]]}']
    primary = ", ".join(["ROW_ID", *(f"INC_{number}" for number in range(len(keys)))])

    def line(place: Place) -> list[Any]:
        indexed = [item for value in codec.decode_raw(place.raw, keys).values() for item in (0, value)]
        return [place.row, *place.raw_span, place.group, *place.blob_span, *indexed]

    try:
        with closing(sqlite3.connect(draft)) as database:
            database.executescript(
                f"""PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;
                CREATE TABLE IF NOT EXISTS INDEXES({", ".join(columns)}, PRIMARY KEY({primary}));
                CREATE TABLE IF NOT EXISTS SHARD_NAME(NAME TEXT NOT NULL);
                DELETE FROM SHARD_NAME;"""
            )
            database.execute("INSERT INTO SHARD_NAME VALUES(?)", [os.path.basename(shard)])
            database.executemany(f"INSERT INTO INDEXES VALUES({', '.join('?' * len(columns))})", map(line, places))
            database.commit()
    except sqlite3.Error as error:
        raise OSError(f"cannot write {shard}.db: {error}") from None
