"""Sources that read TFRecord and MindRecord files."""

from __future__ import annotations

import functools
import itertools
import math
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...core.checks import NonNegativeInt, checked, renamed
from ...core.settings import differences
from ...formats import tfrecord
from ...formats.mindrecord.reader import Reader
from ...formats.streams import BadFile
from .. import config
from ..files import existing_file
from ..kinds import UnionBaseDataset
from ..rows import Names, Row, listed
from ..samplers import BuiltinSampler
from ..schema import Column, Schema, as_schema
from ._mindrecord_samplers import ByFile, RunOfRows, adapted
from .base import MappableDataset, Shuffle, StreamedDataset, matching_files

__all__ = ["MindDataset", "TFRecordDataset"]


class TFRecordDataset(StreamedDataset, UnionBaseDataset):
    """Without a schema, each feature is a vector of uint8, float32 or int64. Shards are whole files by default."""

    @checked
    def __init__(
        self,
        dataset_files: Any,
        schema: Schema | str | os.PathLike | None = None,
        columns_list: Names | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: Any = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        shard_equal_rows: bool = False,
        cache: Any = None,
    ) -> None:
        self.schema = None if schema is None else as_schema(schema)
        num_samples = num_samples or (self.schema.num_rows if self.schema else None)
        super().__init__(num_parallel_workers, num_samples, shuffle, num_shards, shard_id, cache)
        self.dataset_files, self.columns_list = matching_files(dataset_files), listed(columns_list)
        self.shard_equal_rows = shard_equal_rows

    @functools.cached_property
    def _columns(self) -> dict[str, Column]:
        schema = self.schema if self.schema and self.schema.columns else self._schema_of_first_record()
        try:
            return schema.chosen(self.columns_list)
        except RuntimeError as error:
            raise BadFile(f"{schema.schema_file or self.dataset_files[0]}: {error}") from None

    def _schema_of_first_record(self) -> Schema:
        first = next(itertools.chain.from_iterable(map(self.records, self.dataset_files)), None)
        if first is None:
            raise BadFile(f"{self.dataset_files[0]} has no records")
        path, position, example = first
        with tfrecord.blaming(path, position):
            features = tfrecord.features(example)
        schema = Schema()
        for name, values in sorted(features.items()):
            schema.add_column(name, values.dtype.name if isinstance(values, np.ndarray) else "uint8")
        return schema

    def get_col_names(self) -> list[str]:
        return list(self._columns)

    def share(self, files: list[str]) -> list[tuple[str, int, int | None]]:
        if self.shard_equal_rows:
            return super().share(files)
        if len(files) < self.num_shards:
            raise RuntimeError(f"{len(files)} files cannot make {self.num_shards} shards; pass shard_equal_rows=True")
        return [(path, 0, None) for path in files[self.shard_id :: self.num_shards]]

    def records(self, path: str) -> Iterator[tuple[str, int, bytes]]:
        return ((path, *record) for record in tfrecord.records(path))

    def count_records(self, path: str) -> int:
        return tfrecord.count(path)

    def parse(self, record: tuple[str, int, bytes]) -> Row:
        path, position, example = record
        with tfrecord.blaming(path, position):
            features = tfrecord.features(example)
            return tuple(_as_column(name, features.get(name), column) for name, column in self._columns.items())


def _as_column(name: str, values: tfrecord.Feature | None, column: Column) -> np.ndarray:
    dtype, shape = column.dtype, [-1] if column.shape is None else column.shape
    if values is None:
        raise ValueError(f"it has no feature {name!r}, or one of no kind")
    if isinstance(values, list) and dtype.kind == "U":
        errors = "surrogateescape" if differences.STRINGS_ARE_BYTES else "strict"
        values = np.array([text.decode("utf-8", errors) for text in values], str)
    elif isinstance(values, list) and dtype.name in ("uint8", "int8"):
        values = np.frombuffer(_padded(name, values, shape), dtype)
    elif isinstance(values, list) or dtype.kind == "U" or (values.dtype.kind == "f") != (dtype.kind == "f"):
        raise ValueError(f"its feature {name!r} holds {getattr(values, 'dtype', 'bytes')}, but the schema says {dtype}")
    elif values.dtype != dtype:
        values = _narrowed(name, values, dtype)
    if column.may_be_scalar and column.shape is None and values.size == 1:
        shape = []
    try:
        return values.astype(dtype).reshape(shape)
    except ValueError:
        raise ValueError(f"its feature {name!r} has {values.size} values, but the schema's shape is {shape}") from None


def _narrowed(name: str, values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """No value may wrap, except into uint64, which the format stores as the int64 of the same bits."""
    with np.errstate(over="ignore"):
        narrow = values.astype(dtype)
    lost = np.isinf(narrow) != np.isinf(values) if dtype.kind == "f" else narrow.astype(np.int64) != values
    if lost.any():
        raise ValueError(f"its feature {name!r} holds {values[lost][0]}, which does not fit the schema's {dtype}")
    return narrow


def _padded(name: str, strings: list[bytes], shape: list[int]) -> bytes:
    """Strings that are read as bytes are padded with spaces: to a row of the shape, or else to the longest."""
    longest = max(map(len, strings), default=0)
    width = math.prod(shape[1:]) if len(shape) > 1 and shape[0] == -1 else longest
    if width < longest:
        raise ValueError(f"its feature {name!r} has a string of {longest} bytes, but the schema's shape is {shape}")
    if width * len(strings) > tfrecord.MOST_BYTES:
        raise ValueError(f"its feature {name!r}, when padded, is past the limit of {tfrecord.MOST_BYTES:,} bytes")
    return b"".join(text.ljust(width) for text in strings)


class MindDataset(MappableDataset, UnionBaseDataset):
    """One file's name stands for all its shards; a list, for just those files. Bytes come as a vector of uint8.

    `num_padded` copies of `padded_sample` follow the last row, to make shards equal.
    """

    _is_part = False  # of a split, and not about to be split again

    @renamed(dataset_files="dataset_file")
    @checked
    def __init__(
        self,
        dataset_file: Any,
        columns_list: Names | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        sampler: Any = None,
        padded_sample: dict | None = None,
        num_padded: NonNegativeInt | None = None,
        num_samples: int | None = None,
        cache: Any = None,
        block_reader: bool = False,
    ) -> None:
        if isinstance(sampler, bool):  # in 0.5, `block_reader` stood here
            if padded_sample is not None:
                raise TypeError("this call has the order of 0.5; give 'sampler' and the arguments after it by name")
            block_reader, sampler = sampler, None
        self._level = shuffle if shuffle in (Shuffle.FILES, Shuffle.INFILE) else None
        if self._level and num_samples:
            raise ValueError(f"'num_samples' cannot be combined with shuffle={self._level}")
        shuffle = False if block_reader else True if isinstance(shuffle, Shuffle) else shuffle
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        paths = [str(existing_file("dataset_file", path)) for path in listed(dataset_file) or [""]]
        self.dataset_file = paths if isinstance(dataset_file, (list, tuple)) else paths[0]
        self.columns_list = listed(columns_list)
        self.padded_sample, self.num_padded = padded_sample, num_padded or 0
        if (padded_sample is None) != (num_padded is None):
            raise RuntimeError("give both 'padded_sample' and 'num_padded', or neither")
        if padded_sample is not None and not (columns_list and padded_sample.keys() >= set(self.columns_list)):
            raise RuntimeError("'padded_sample' needs a 'columns_list', and a value for each of those columns")

    @functools.cached_property
    def _reader(self) -> Reader:
        return Reader(self.dataset_file)

    def get_col_names(self) -> list[str]:
        return self._reader.chosen(self.columns_list)

    def load(self) -> range:
        size = len(self._reader) + self.num_padded
        if self.num_padded and size % (shards := getattr(self.sampler, "num_shards", 1)):
            raise RuntimeError(f"with 'num_padded' there are {size} rows, which do not make {shards} equal shards")
        return range(size)

    def fetch(self, entry: int) -> Row:
        names = self.get_col_names()
        values = self._reader.read(entry, names) if entry < len(self._reader) else self.padded_sample or {}
        return tuple(_as_array(values[name], self._reader.fields[name]) for name in names)

    def labels(self, column: str) -> list[Any]:
        return self._reader.column(column)

    def _refuse_if_shuffled_by_file(self) -> None:
        if self._level:
            raise RuntimeError(f"shuffle={self._level} cannot be combined with split or another sampler")

    def _put_on_top(self, sampler: BuiltinSampler, child: BuiltinSampler | None) -> None:
        self._refuse_if_shuffled_by_file()
        super()._put_on_top(sampler, child)

    def fix_order(self, seed: int) -> None:
        self._refuse_if_shuffled_by_file()
        super().fix_order(seed + 1)  # as its first pass would be
        self._is_part = False

    def _part(self, start: int, count: int, seed: int | None) -> Any:
        part: Any = super()._part(start, count, seed)
        part._is_part = True
        return part

    def effective_sampler(self) -> BuiltinSampler:
        if self._level is None:
            return adapted(self.sampler, self._is_part)
        seed = 0 if self.is_sharded() else config.draw_seed()
        by_file = ByFile(self._reader.starts.tolist(), self._level, seed)
        shard = RunOfRows(self.num_shards, self.shard_id, shuffle=False)
        shard.add_child(by_file)
        return shard


def _as_array(value: Any, field: dict[str, Any]) -> np.ndarray:
    if field["type"] == "bytes":
        return np.frombuffer(value.encode() if isinstance(value, str) else bytes(value), np.uint8)
    if field["type"] == "string":
        return np.array(value.decode() if isinstance(value, bytes) else value, str)
    return np.array(value).astype(field["type"]).reshape(field.get("shape", ()))
