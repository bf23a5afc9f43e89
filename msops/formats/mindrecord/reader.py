"""Random access to the rows of a MindRecord data set."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ...core.checks import describe
from .. import journal
from ..streams import BadFile, read_exactly
from . import index
from .layout import MOST_SHARDS, Codec, read_header, unframed
from .pages import Pages

_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError, MemoryError)


class Shard:
    """One file, and where each of its rows lies."""

    def __init__(self, path: str) -> None:
        self.path = str(Path(path).absolute())
        with self._opened("is not a MindRecord file, or its header is damaged", settled=True) as file:
            self._stamp, self.header = _stamp(file), read_header(file)
            self.codec = Codec(self.header)
            self.first_page, self.page_size = int(self.header["header_size"]), int(self.header["page_size"])
            self.index_fields = [field["index_field"] for field in self.header["index_fields"] or []]
            self.count, addresses = Pages(file, self.header).count(), self.header["shard_addresses"]
            if not 0 <= 8 * self.count <= file.seek(0, os.SEEK_END):
                raise ValueError(f"it is too short for the {self.count:,} rows that it claims")
            if not isinstance(addresses, list) or len(addresses) > MOST_SHARDS:
                raise ValueError(f"it must list its shards, and at most {MOST_SHARDS:,}")
        if self.header.get("unfinished"):  # msops 0.1 wrote in place
            raise BadFile(f"{self.path} is incomplete: its writer never called commit()")

    @contextmanager
    def _opened(self, fault: str, settled: bool = False) -> Iterator[BinaryIO]:
        try:
            if settled:
                journal.settle(Path(self.path).parent)
            with open(self.path, "rb") as file:
                yield file
        except OSError as error:
            raise BadFile(f"cannot read {self.path}: {error.strerror or error}") from None
        except _MALFORMED as error:
            raise BadFile(f"{self.path} {fault}: {str(error) or 'it needs more memory than there is'}") from None

    @functools.cached_property
    def spans(self) -> np.ndarray:
        with self._opened("is cut short or damaged") as file:
            return index.spans(self.path, Pages(file, self.header))

    def with_siblings(self) -> list[Shard]:
        """All the shards that were written with this one, in order."""
        # Early releases stored whole paths, with either system's separator.
        names = [re.split(r"[/\\]", str(address))[-1] for address in self.header["shard_addresses"]]
        if len(names) <= 1:
            return [self]
        if len(set(names)) < len(names):
            raise BadFile(f"{self.path} lists one shard twice")
        paths = [os.path.join(os.path.dirname(self.path), name) for name in names]
        is_this = [os.path.exists(path) and os.path.samefile(path, self.path) for path in paths]
        if not any(is_this):  # files under the old names may well hold other data by now
            raise BadFile(
                f"{self.path} was written as one of {describe(names)}, and has been renamed. "
                "Restore the names, or give a list of all the files"
            )
        return [self if same else Shard(path) for path, same in zip(paths, is_this)]

    def read(self, row: int, names: Sequence[str]) -> dict[str, Any]:
        in_blob = set(self.codec.blobs)
        blobs, scalars = [name for name in names if name in in_blob], [name for name in names if name not in in_blob]
        parts = (self.codec.decode_raw, scalars), (self.codec.decode_blob, blobs)
        values: dict[str, Any] = {}
        with self._opened(f"has a damaged row {row}") as file:
            self._require_same(file)
            for (decode, wanted), (page, start, stop) in zip(parts, self.spans[row].tolist()):
                position = self.first_page + page * self.page_size + start
                try:
                    if not 0 <= start <= stop <= self.page_size:
                        raise ValueError("the index puts it outside its page")
                    if wanted:
                        file.seek(position)
                        values.update(decode(unframed(read_exactly(file, stop - start)), wanted))
                except (ValueError, KeyError) as error:
                    raise BadFile(f"{self.path}: row {row}, at byte {position}, cannot be read: {error}") from None
        return values

    def _require_same(self, file: BinaryIO) -> None:
        """Rows may have been appended since the file was opened, but the earlier ones must lie where they did."""
        if _stamp(file) != self._stamp:
            now = Shard(self.path)
            if now.codec.fields != self.codec.fields or not np.array_equal(now.spans[: self.count], self.spans):
                raise BadFile(f"{self.path} was replaced after it was opened; open it again")
            self._stamp = now._stamp


def _stamp(file: BinaryIO) -> tuple[int, int, int]:
    status = os.fstat(file.fileno())
    return status.st_ino, status.st_size, status.st_mtime_ns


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
        self.starts = np.cumsum([0, *(shard.count for shard in self.shards)])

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
