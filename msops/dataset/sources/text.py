"""Sources that read lines of text."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

import numpy as np

from ...core.checks import Must, checked
from ...formats.streams import BadFile
from ..files import blaming, lines, text_lines
from ..rows import Row, unique
from .base import Shuffle, StreamedDataset, matching_files

__all__ = ["CLUEDataset", "CSVDataset", "TextFileDataset"]

Delimiter = Annotated[str, Must("one character, not a quote or line end", lambda d: len(d) == 1 and d not in '"\r\n')]
_JSON_TYPES = {int: np.int32, float: np.float32}


class TextFileDataset(StreamedDataset):
    """A row for each line that is not empty."""

    column_names = ("text",)

    def __init__(
        self,
        dataset_files: Any,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: Any = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_parallel_workers, num_samples, shuffle, num_shards, shard_id, cache)
        self.dataset_files = matching_files(dataset_files)

    def records(self, path: str) -> Iterator[str]:
        return (text for _, text in lines(path))

    def parse(self, record: str) -> Row:
        return (np.array(record),)


def csv_records(path: str, delimiter: str, width: int | None = None) -> Iterator[tuple[str, list[str]]]:
    """Each record's place and cells. All must be as wide as the first, or as `width`."""
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(text_lines(path), delimiter=delimiter, strict=True)
    try:
        for cells in filter(None, reader):
            width = width or len(cells)
            if len(cells) != width:
                raise csv.Error(f"it has {len(cells)} fields separated by {delimiter!r}, where {width} are expected")
            yield f"{path}, line {reader.line_num}", cells
    except csv.Error as error:
        raise BadFile(f"{path}, line {reader.line_num}: {error}") from None


class CSVDataset(StreamedDataset):
    """The types of `column_defaults` make columns int32, float32 or text. Without names, each file has a header."""

    @checked
    def __init__(
        self,
        dataset_files: Any,
        field_delim: Delimiter | None = ",",
        column_defaults: list[str | float] | None = None,
        column_names: list[str] | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: Any = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        num_samples = None if num_samples == -1 else num_samples  # the default in 0.7
        super().__init__(num_parallel_workers, num_samples, shuffle, num_shards, shard_id, cache)
        self.dataset_files, self.field_delim = matching_files(dataset_files), field_delim or ","
        self.column_defaults, self.column_names = column_defaults or [], column_names or []

    def get_col_names(self) -> list[str]:
        names = list(self.column_names) or next(csv_records(self.dataset_files[0], self.field_delim), ("", []))[1]
        if self.column_defaults and len(names) != len(self.column_defaults):
            raise BadFile(
                f"{self.dataset_files[0]} has the columns {names} when cut at field_delim={self.field_delim!r}, "
                f"but there are {len(self.column_defaults)} 'column_defaults'"
            )
        return unique(names)

    def records(self, path: str) -> Iterator[tuple[str, list[str]]]:
        names = self.get_col_names()
        records = csv_records(path, self.field_delim, len(names))
        if not self.column_names and (header := next(records, ("", names))[1]) != names:
            raise BadFile(f"{path} has the columns {header}, but {self.dataset_files[0]} has {names}")
        return records

    def parse(self, record: tuple[str, list[str]]) -> Row:
        place, cells = record
        with blaming(place):
            return tuple(map(_typed, cells, self.column_defaults or cells))


def _typed(cell: str, example: Any) -> np.ndarray:
    if isinstance(example, str):
        return np.array(cell)
    try:
        number = float(cell)
    except ValueError:
        raise ValueError(f"{cell!r} is not a number; 'column_defaults' gives types, and fills in no value") from None
    if isinstance(example, float):
        return np.array(number, np.float32)
    if not number.is_integer() or abs(number + 0.5) > 2**31:
        raise ValueError(f"{cell!r} is not an int32; give its column a float or a str in 'column_defaults'")
    return np.array(number, np.int32)


class CLUEDataset(StreamedDataset):
    """The Chinese language benchmark: a line of JSON for each example."""

    # For each task: the keys of every example, those with answers, and those that stand in for answers in a test.
    _keys = {
        "AFQMC": ("sentence1 sentence2", "label", "id"),
        "CMNLI": ("sentence1 sentence2", "label", "id"),
        "CSL": ("id abst keyword", "label", ""),
        "IFLYTEK": ("sentence", "label label_des", "id"),
        "TNEWS": ("sentence keywords", "label label_desc", "id"),
        "WSC": ("span1_index span2_index span1_text span2_text idx text", "label", ""),
    }
    column_names: Sequence[str]

    @checked
    def __init__(
        self,
        dataset_files: Any,
        task: Literal["AFQMC", "CMNLI", "CSL", "IFLYTEK", "TNEWS", "WSC"] = "AFQMC",
        usage: Literal["train", "test", "eval"] = "train",
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: Any = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_parallel_workers, num_samples, shuffle, num_shards, shard_id, cache)
        self.dataset_files = matching_files(dataset_files)
        given, answers, stand_ins = self._keys[task]
        self.column_names = sorted(f"{given} {stand_ins if usage == 'test' else answers}".split())

    def records(self, path: str) -> Iterator[tuple[str, str]]:
        return lines(path)

    def parse(self, record: tuple[str, str]) -> Row:
        with blaming(record[0]):
            example = json.loads(record[1])
            example = {**example, **example.get("target", {})}  # WSC nests its spans
            values = [example[name] for name in self.column_names]
            return tuple(np.array(value, _JSON_TYPES.get(type(value), str)) for value in values)
