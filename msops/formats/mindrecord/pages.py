"""Where rows lie in a shard. The rows of one blob page are a group, whose raw parts share one raw page."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from ..streams import read_exactly
from .layout import framed

_RAW, _BLOB = "RAW_DATA", "BLOB_DATA"


class Span(NamedTuple):
    """Bytes of a page: a length, and then that many."""

    page: int
    start: int
    stop: int


class Place(NamedTuple):
    """A row's line in the index, with its raw part, from which the index fields come."""

    row: int
    raw_span: Span
    group: int
    blob_span: Span
    raw: bytes


class Pages:
    """Reads and fills the pages that a header lists. What `add` writes is no part of the file until that header is."""

    def __init__(self, file: BinaryIO, header: dict[str, Any]) -> None:
        self.file, self.header = file, header
        self.pages = header["page"] = header["page"] or []
        self.last = {page["page_type"]: page for page in self._in_order()}

    def _in_order(self) -> list[dict[str, Any]]:
        return sorted(self.pages, key=lambda page: page["page_type_id"])

    def count(self) -> int:
        return sum(page["end_row_id"] - page["start_row_id"] for page in self.pages if page["page_type"] == _BLOB)

    def ends(self) -> list[int]:
        """The page and the byte at which the last row's raw part ends, and then those of its blob."""
        return [self.last[kind][key] for kind in (_RAW, _BLOB) for key in ("page_id", "page_size")]

    def seek(self, page: int, offset: int) -> None:
        self.file.seek(self.header["header_size"] + page * self.header["page_size"] + offset)

    def content(self, span: Span) -> bytes:
        self.seek(span.page, span.start + 8)
        return read_exactly(self.file, span.stop - span.start - 8)

    def places(self) -> Iterator[Place]:
        """Every row, found without the index."""
        raw_pages = [page for page in self._in_order() if page["page_type"] == _RAW]
        starts = {group["id"]: (page, group["offset"]) for page in raw_pages for group in page["row_group_ids"]}
        for page in self._in_order():
            if page["page_type"] == _BLOB and (rows := range(page["start_row_id"], page["end_row_id"])):
                group, blobs = page["page_type_id"], list(self._spans(page, 0, len(rows)))
                if blobs[-1].stop != page["page_size"]:
                    raise ValueError(f"page {page['page_id']} holds more than the rows that the header gives it")
                for row, raw, blob in zip(rows, self._spans(*starts[group], len(rows)), blobs):
                    yield Place(row, raw, group, blob, self.content(raw))

    def _spans(self, page: dict[str, Any], start: int, count: int) -> Iterator[Span]:
        for _ in range(count):
            self.seek(page["page_id"], start)
            stop = start + 8 + int.from_bytes(read_exactly(self.file, 8), "little")
            if stop > min(page["page_size"], self.header["page_size"]):
                raise ValueError(f"a row runs past the end of page {page['page_id']}")
            yield Span(page["page_id"], start, stop)
            start = stop

    def add(self, raw: bytes, blob: bytes) -> Place:
        raw_fits = self._fits(_RAW, raw)
        if not (raw_fits and self._fits(_BLOB, blob)):
            self._open_page(_BLOB)["row_group_ids"].append({"id": 0, "offset": 0})
            raw_page = self.last[_RAW] if raw_fits else self._open_page(_RAW)
            raw_page["row_group_ids"].append({"id": self.last[_BLOB]["page_type_id"], "offset": raw_page["page_size"]})
        group = self.last[_BLOB]
        group["end_row_id"] += 1
        row, raw_span, blob_span = group["end_row_id"] - 1, self._write(_RAW, raw), self._write(_BLOB, blob)
        return Place(row, raw_span, group["page_type_id"], blob_span, raw)

    def _fits(self, kind: str, content: bytes) -> bool:
        return kind in self.last and self.last[kind]["page_size"] + 8 + len(content) <= self.header["page_size"]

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

    def _write(self, kind: str, content: bytes) -> Span:
        page = self.last[kind]
        start = page["page_size"]
        self.seek(page["page_id"], start)
        page["page_size"] += self.file.write(framed(content))
        return Span(page["page_id"], start, page["page_size"])
