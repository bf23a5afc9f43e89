"""Writing MindRecord shards. Rows gather in drafts, and no file that a reader sees changes before `commit`.

A draft is a shard without an index. All its state is in its file, so that several processes can add to one.
"""

from __future__ import annotations

import os
import shutil
import threading
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...core.settings import log
from .. import atomic, journal
from ..atomic import Draft
from . import index
from .layout import Fields, blob_fields, encoded_header, read_header
from .pages import Pages

Entry = tuple[bytes, bytes]  # a row's raw part, and its blob
_MOST_BYTES_HELD = 2**24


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


class NewShards:
    """Shards that come into being together, at `commit`. After any failure they never do."""

    def __init__(self, paths: Sequence[str], overwrite: bool = False) -> None:
        self.paths, self.folder, self.overwrite = paths, Path(paths[0]).parent, overwrite
        self.is_open = self.has_failed = False
        self._rows = [Draft(path) for path in paths]
        self._drafts = list(self._rows)  # and later those of the indices and headers
        self._held: dict[int, list[Entry]] = defaultdict(list)
        self._bytes_held, self._lock, self._process = 0, threading.RLock(), os.getpid()

    def open(self, header: dict[str, Any]) -> None:
        with self._guarded():
            journal.settle(self.folder)
            self._check_targets()
            for shard_id, draft in enumerate(self._rows):
                draft.create()
                with journal.locked(draft.path):
                    if not draft.path.stat().st_size:  # or another process came first
                        draft.path.write_bytes(encoded_header({**header, "page": [], "shard_id": shard_id}))
            self.is_open = True
            weakref.finalize(self, _abandon, self.folder, self._drafts, self._process)

    def _check_targets(self) -> None:
        for path in self.paths:
            if not self.overwrite and os.path.exists(path) and os.path.getsize(path):
                raise FileExistsError(f"{path} exists already; remove it, or pass overwrite=True")

    def add(self, shares: Iterable[list[Entry]], at_once: bool) -> None:
        """Add a list of rows to each shard."""
        with self._guarded():
            if os.getpid() != self._process:  # a forked worker may end unannounced, and what is held is its parent's
                self._write(dict(enumerate(shares)))
                return
            for shard, entries in enumerate(shares):
                self._held[shard] += entries
                self._bytes_held += sum(len(raw) + len(blob) + 100 for raw, blob in entries)
            if at_once or self._bytes_held > _MOST_BYTES_HELD:
                self._flush()

    def _flush(self) -> None:
        self._write(self._held)
        self._held.clear()
        self._bytes_held = 0

    def _write(self, shares: dict[int, list[Entry]]) -> None:
        for shard, entries in shares.items():
            with journal.locked(self._rows[shard].path), _opened(self._rows[shard].path) as pages:
                for entry in entries:
                    pages.add(*entry)
                _store_header(pages)

    def commit(self, fields: Fields) -> None:
        """Only now may it be known which lengths in `fields` vary."""
        with self._guarded():
            self._flush()
            self._publish(fields)
            self.discard()

    def _publish(self, fields: Fields) -> None:
        for path, draft in zip(self.paths, self._rows):
            with _opened(draft.path) as pages:
                pages.header["schema"][0]["schema"] = dict(sorted(fields.items()))
                _store_header(pages)
                if pages.file.seek(0, os.SEEK_END) < pages.header["header_size"]:
                    pages.file.truncate(pages.header["header_size"])
                index.extend(self._draft(f"{path}.db", draft.path).path, path, pages.header, pages.places())
        with journal.changing(self.folder):
            self._check_targets()
            journal.publish(self.folder, self._drafts)

    def _draft(self, path: str, source: atomic.AnyPath) -> Draft:
        self._drafts.append(draft := Draft(path, source))
        draft.create()
        return draft

    def discard(self) -> None:
        journal.discard(self.folder, self._drafts)
        self._drafts.clear()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock, atomic.naming(self.paths[0]):
            if self.has_failed:
                raise RuntimeError(f"an earlier write to {self.paths[0]} failed; start again with a new FileWriter")
            try:
                yield
            except BaseException:
                self.has_failed = True
                self.discard()
                raise


class AppendedRows(NewShards):
    """At `commit` the rows are copied past the end of each shard's pages, and then a new header takes them in."""

    def _check_targets(self) -> None:
        for path in self.paths:
            open(path, "r+b").close()

    def _publish(self, fields: Fields) -> None:
        with journal.changing(self.folder):
            lengths = {path: os.path.getsize(path) for path in self.paths}
            try:
                heads, indices = zip(*map(self._extended, self.paths, self._rows))
            except BaseException:
                for path, length in lengths.items():  # a full disk gets its room back
                    os.truncate(path, length)
                raise
            journal.publish(self.folder, indices, heads)

    def _extended(self, path: str, rows: Draft) -> tuple[Draft, Draft]:
        """The drafts of the shard's new header and index."""
        head, lines = self._draft(path, path), self._draft(f"{path}.db", path)
        with _opened(Path(path)) as pages, _opened(rows.path) as new:
            if any(pages.header[key] != new.header[key] for key in ("schema", "page_size", "shard_addresses")):
                raise RuntimeError(f"{path} was replaced after it was opened for appending")
            before = pages.file.tell()  # the end of the header
            if index.is_current(path, pages):
                shutil.copyfile(f"{path}.db", lines.path)
            else:
                index.extend(lines.path, path, pages.header, pages.places())
            added = (pages.add(place.raw, new.content(place.blob_span)) for place in new.places())
            index.extend(lines.path, path, pages.header, added)
            head.path.write_bytes(header := encoded_header(pages.header))
            pages.file.seek(before)
            pages.file.write(header[before:])  # unseen so far, but now the disk has room for it
            pages.file.flush()
            os.fsync(pages.file.fileno())
        rows.discard()
        return head, lines


@contextmanager
def _opened(path: Path) -> Iterator[Pages]:
    with open(path, "r+b") as file:
        yield Pages(file, read_header(file))


def _store_header(pages: Pages) -> None:
    pages.file.seek(0)
    pages.file.write(encoded_header(pages.header))


def _abandon(folder: Path, drafts: list[Draft], process: int) -> None:
    if os.getpid() == process and drafts and drafts[0].path.exists():
        log.warning(f"the rows for {drafts[0].target} are not saved, since commit() was never called")
        journal.discard(folder, drafts)
