"""Sources that read lines of text."""

from __future__ import annotations

import csv
import functools
import json
import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

import numpy as np

from ...core.checks import Must, checked, describe
from ...core.settings import differences, log
from ...formats.streams import BadFile
from ..files import blaming, lines, tell, tell_of_marks, text_lines
from ..kinds import TextBaseDataset, UnionBaseDataset
from ..rows import Row, unique
from .base import Shuffle, StreamedDataset, matching_files

__all__ = ["CLUEDataset", "CSVDataset", "TextFileDataset"]

Delimiter = Annotated[str, Must("one character, not a quote or line end", lambda d: len(d) == 1 and d not in '"\r\n')]
MOST_CELL_CHARACTERS = 2**24
_LARGEST_FLOAT = 2.0**128 - 2.0**103  # from here on, float32 rounds to infinity


class TextFileDataset(StreamedDataset, TextBaseDataset):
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
        tell_of_marks(self.dataset_files)

    def records(self, path: str) -> Iterator[tuple[str, str]]:
        found = text_lines(path, any_bytes=bool(differences.STRINGS_ARE_BYTES))
        return ((path, text) for line in found if (text := line.rstrip("\r\n")))

    def parse(self, record: tuple[str, str]) -> Row:
        with blaming(record[0]):
            return (np.array(record[1]),)


def csv_records(
    path: str, delimiter: str, width: int | None = None, any_bytes: bool = False
) -> Iterator[tuple[str, list[str]]]:
    """Each record's place and cells. All must be as wide as the first, or as `width`, but for blank lines."""
    csv.field_size_limit(max(csv.field_size_limit(), MOST_CELL_CHARACTERS))  # the setting is the whole program's
    reader = csv.reader(text_lines(path, "", any_bytes), delimiter=delimiter, strict=True)
    try:
        with blaming(path):
            for cells in filter(None, reader):
                if len(cells) == 1 != width and cells[0].isspace():
                    continue
                if len(cells) != (width := width or len(cells)):
                    raise csv.Error(f"it has {len(cells)} fields separated by {delimiter!r}, but {width} are expected")
                yield f"{path}, line {reader.line_num}", cells
    except csv.Error as error:
        raise BadFile(f"{path}, line {reader.line_num}: {error}") from None


class CSVDataset(StreamedDataset, UnionBaseDataset):
    """The types of `column_defaults` make columns int32, float32 or text; those after them are text.

    Without `column_names`, each file starts with a header.
    """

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
        self._told: set[str] = set()  # the iterators' copies share it, so a file is warned of once

    @functools.cached_property
    def _header(self) -> list[str]:
        return list(self.column_names) or next(self._records(self.dataset_files[0]), ("", []))[1]

    @functools.cached_property
    def _names(self) -> list[str]:
        path, names = self.dataset_files[0], list(self._header)
        while not self.column_names and len(names) > len(self.column_defaults) and not names[-1]:
            names.pop()  # each line ends in a separator
        cut = f"{path} has the columns {describe(names)} when cut at field_delim={self.field_delim!r}"
        if len(names) < len(self.column_defaults):
            raise BadFile(f"{cut}, but there are {len(self.column_defaults)} 'column_defaults'")
        if len(names) == 1 and set(names[0]) & set(",;\t|"):
            log.warning(f"{cut}; is its separator another?")
        try:
            return unique(names)
        except RuntimeError as error:
            raise BadFile(f"{path}: {error}") from None

    def get_col_names(self) -> list[str]:
        return list(self._names)

    def _records(self, path: str, width: int | None = None) -> Iterator[tuple[str, list[str]]]:
        """A spreadsheet saves an empty row as bare separators. It is a row only where all columns are text."""
        has_numbers = not all(isinstance(example, str) for example in self.column_defaults)
        for place, cells in csv_records(path, self.field_delim, width, bool(differences.STRINGS_ARE_BYTES)):
            is_empty = len(cells) > 1 and not any(cells)
            if is_empty and path not in self._told:
                self._told.add(path)
                tell(f"rows of empty cells are {'left out' if has_numbers else 'kept, as in MindSpore'}", [place])
            if not (is_empty and has_numbers):
                yield place, cells

    def records(self, path: str) -> Iterator[tuple[str, list[str]]]:
        records = self._records(path, len(self._header))
        if not self.column_names and (header := next(records, ("", self._header))[1]) != self._header:
            raise BadFile(f"{path} has the columns {header}, but {self.dataset_files[0]} has {self._header}")
        yield from records

    def parse(self, record: tuple[str, list[str]]) -> Row:
        (place, cells), width = record, len(self._names)
        with blaming(place):
            if any(cells[width:]):
                raise ValueError(f"it has more values than the first line has names: {describe(self._names)}")
            return *map(_typed, cells, self.column_defaults), *map(np.array, cells[len(self.column_defaults) : width])


def _typed(cell: str, example: Any) -> np.ndarray:
    if isinstance(example, str):
        return np.array(cell)
    try:
        number = float(cell.replace("_", "?"))  # Python would also read "1_2"
    except ValueError:
        advice = "'field_delim' separates the cells, and 'column_defaults' gives their types but fills in no value"
        raise ValueError(f"{describe(cell)} is not a number; {advice}") from None
    if isinstance(example, float):
        return _float32(number)
    if not number.is_integer() or abs(number + 0.5) > 2**31:
        raise ValueError(f"{cell!r} is not an int32; give its column a float or a str in 'column_defaults'")
    return np.array(number, np.int32)


def _float32(number: float) -> np.ndarray:
    if _LARGEST_FLOAT <= abs(number) < math.inf:
        raise ValueError(f"{number} is too large for float32")
    return np.array(number, np.float32)


class CLUEDataset(StreamedDataset, TextBaseDataset):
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
            return tuple(_from_json(name, example[name]) for name in self.column_names)


def _from_json(name: str, value: Any) -> np.ndarray:
    """An integer is uint32 unless it is negative, as in MindSpore."""
    if type(value) is int and -(2**31) <= value < 2**32:
        return np.array(value, np.int32 if value < 0 else np.uint32)
    if isinstance(value, float):
        return _float32(value)
    if not all(isinstance(item, str) for item in (value if isinstance(value, list) else [value])):
        raise ValueError(f"{name!r} must be text, a list of texts or a number of 32 bits, but is {describe(value)}")
    return np.array(value, str)
