"""Random access to the rows of a MindRecord data set."""

from __future__ import annotations

import contextlib
import itertools
import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import quote

import numpy as np

from ...core.checks import describe
from ..streams import BadFile, read_exactly, reading
from .layout import PLACE_COLUMNS, Codec, read_header, unframed

_MALFORMED = (ValueError, KeyError, IndexError, TypeError, AttributeError, OverflowError)


class Shard:
    """One file, and where its index says that each row lies."""

    def __init__(self, path: str) -> None:
        self.path = path
        with reading(path) as file:
            try:
                self.header = read_header(file)
                self.codec = Codec(self.header)
                self.first_page, self.page_size = int(self.header["header_size"]), int(self.header["page_size"])
                # Early releases stored whole paths. This kind of path takes either system's separator.
                self.names = [PureWindowsPath(name).name for name in self.header["shard_addresses"]]
                self.index_fields = [field["index_field"] for field in self.header["index_fields"] or []]
                rows = sum(page["end_row_id"] - page["start_row_id"] for page in self.header["page"] or [])
            except _MALFORMED as error:
                raise BadFile(f"{path} is not a MindRecord file, or its header is damaged: {error}") from None
        if self.header.get("unfinished"):
            raise BadFile(f"{path} is incomplete: its writer never called commit()")
        self.places = self._read_index()
        if len(self.places) != rows:
            raise BadFile(f"{path} has {rows} rows, but {path}.db lists {len(self.places)}")

    def _read_index(self) -> np.ndarray:
        index = Path(f"{self.path}.db")
        if not index.is_file():
            raise BadFile(f"the index {index} is missing; a MindRecord file and its .db must be copied together")
        # `Path.as_uri` would make a host of a Windows share's server, and SQLite refuses hosts.
        address = quote(os.fsencode(index.resolve().as_posix().removeprefix("/")))
        try:
            with contextlib.closing(sqlite3.connect(f"file:///{address}?immutable=1", uri=True)) as database:
                found = database.execute(f"SELECT {', '.join(PLACE_COLUMNS)} FROM INDEXES ORDER BY ROW_ID")
                return np.fromiter(itertools.chain.from_iterable(found), np.int64).reshape(-1, 2, 3)
        except (sqlite3.Error, *_MALFORMED) as error:
            raise BadFile(f"the index {index} is damaged: {error}") from None

    def with_siblings(self) -> list[Shard]:
        """All the shards that were written with this one, in order."""
        if len(self.names) <= 1:
            return [self]
        paths = [os.path.join(os.path.dirname(self.path), name) for name in self.names]
        is_this = [os.path.exists(path) and os.path.samefile(path, self.path) for path in paths]
        if not any(is_this):  # files under the old names may well hold other data by now
            raise BadFile(
                f"{self.path} was written as one of {describe(self.names)}, and has been renamed. "
                "Restore the names, or give a list of all the files"
            )
        return [self if same else Shard(path) for path, same in zip(paths, is_this)]

    def read(self, row: int, names: Sequence[str]) -> dict[str, Any]:
        blobs = [name for name in names if name in self.codec.blobs]
        scalars = [name for name in names if name not in blobs]
        parts = (self.codec.decode_raw, scalars), (self.codec.decode_blob, blobs)
        values: dict[str, Any] = {}
        with reading(self.path) as file:
            for (decode, wanted), (page, start, stop) in zip(parts, self.places[row].tolist()):
                position = self.first_page + page * self.page_size + start
                try:
                    if not 0 <= start <= stop <= self.page_size:
                        raise ValueError("the index puts it outside its page")
                    if wanted:
                        file.seek(position)
                        values.update(decode(unframed(read_exactly(file, stop - start)), wanted))
                except _MALFORMED as error:
                    raise BadFile(f"{self.path}: row {row}, at byte {position}, cannot be read: {error}") from None
        return values


class Reader:
    """One file's name stands for all the shards that were written with it; a list, for just those files."""

    def __init__(self, files: Any) -> None:
        if isinstance(files, (list, tuple)):
            self.shards = [Shard(os.fspath(path)) for path in files]
        else:
            self.shards = Shard(os.fspath(files)).with_siblings()
        first = self.shards[0]
        self.fields, self.index_fields = first.codec.fields, first.index_fields
        for shard in self.shards:
            if shard.codec.fields != self.fields:
                raise BadFile(f"{shard.path} and {first.path} have different schemas")
        self.starts = np.cumsum([0, *(len(shard.places) for shard in self.shards)])

    def __len__(self) -> int:
        return int(self.starts[-1])

    def chosen(self, names: Sequence[str] | None) -> list[str]:
        """These fields, which must exist, or all."""
        for name in names or ():
            if name not in self.fields:
                raise BadFile(f"{self.shards[0].path} has no field {name!r}; its fields are {sorted(self.fields)}")
        return list(names or sorted(self.fields))

    def read(self, row: int, names: Sequence[str]) -> dict[str, Any]:
        shard = int(self.starts.searchsorted(row, side="right")) - 1
        return self.shards[shard].read(row - self.starts[shard], names)

    def column(self, name: str) -> list[Any]:
        names = self.chosen([name])
        return [self.read(row, names)[name] for row in range(len(self))]
