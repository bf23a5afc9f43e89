"""Sources that read TFRecord and MindRecord files."""

from __future__ import annotations

import functools
import itertools
import math
import os
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...core.checks import NonNegativeInt, checked, renamed
from ...formats import tfrecord
from ...formats.mindrecord.reader import Reader
from ...formats.streams import BadFile
from .. import config, samplers
from ..rows import Names, Row, listed
from ..samplers import BuiltinSampler, Labels, Orders
from ..schema import Column, Schema, as_schema
from ..shuffling import Minimal
from ._files import existing_file
from .base import MappableDataset, Shuffle, StreamedDataset, matching_files

__all__ = ["MindDataset", "TFRecordDataset"]


class TFRecordDataset(StreamedDataset):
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
        schema = self.schema or Schema()
        if not schema.columns:
            schema = Schema()
            first = next(itertools.chain.from_iterable(map(self.records, self.dataset_files)), None)
            if first is None:
                raise BadFile(f"{self.dataset_files[0]} has no records")
            for name, values in sorted(self._features(first).items()):
                schema.add_column(name, "uint8" if isinstance(values, list) else values.dtype.name)
        return schema.chosen(self.columns_list)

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

    def _features(self, record: tuple[str, int, bytes]) -> dict[str, tfrecord.Feature]:
        try:
            return tfrecord.features(record[2])
        except ValueError as error:
            raise tfrecord.corrupt(*record[:2], error) from None

    def parse(self, record: tuple[str, int, bytes]) -> Row:
        features = self._features(record)
        try:
            return tuple(_as_column(name, features.get(name), column) for name, column in self._columns.items())
        except ValueError as error:
            raise tfrecord.corrupt(*record[:2], error) from None


def _as_column(name: str, values: tfrecord.Feature | None, column: Column) -> np.ndarray:
    dtype, shape = column.dtype, [-1] if column.shape is None else column.shape
    if values is None:
        raise ValueError(f"it has no feature {name!r}")
    if isinstance(values, list) and dtype.kind == "U":
        values = np.array([text.decode() for text in values], str)
    elif isinstance(values, list) and dtype.name in ("uint8", "int8"):  # several strings are padded with spaces
        width = math.prod(shape[1:]) if len(shape) > 1 and shape[0] == -1 else max(map(len, values), default=0)
        width = width if -1 in shape or len(values) != 1 else math.prod(shape)
        values = np.frombuffer(b"".join(text.ljust(width) for text in values), dtype)
    elif isinstance(values, list) or dtype.kind == "U" or (values.dtype.kind == "f") != (dtype.kind == "f"):
        raise ValueError(f"its feature {name!r} holds {getattr(values, 'dtype', 'bytes')}, but the schema says {dtype}")
    try:
        return values.astype(dtype).reshape(shape)
    except ValueError:
        raise ValueError(f"its feature {name!r} has {values.size} values, but the schema's shape is {shape}") from None


class MindDataset(MappableDataset):
    """One file's name stands for all its shards; a list, for just those files. Bytes come as a vector of uint8.

    `num_padded` copies of `padded_sample` follow the last row, to make shards equal.
    """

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
        self._level = shuffle if shuffle in (Shuffle.FILES, Shuffle.INFILE) else None
        if self._level and num_samples:
            raise ValueError(f"'num_samples' cannot be combined with shuffle={self._level}")
        shuffle = False if block_reader else True if isinstance(shuffle, Shuffle) else shuffle
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        for path in listed(dataset_file) or [""]:
            existing_file("dataset_file", path)
        self.dataset_file, self.columns_list = dataset_file, listed(columns_list)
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

    def effective_sampler(self) -> BuiltinSampler:
        if self._level is None:
            return _adapted(self.sampler)
        if self.sampler.child_sampler:
            raise RuntimeError(f"shuffle={self._level} cannot be combined with split or another sampler")
        seed = 0 if self.is_sharded() else config.draw_seed()
        by_file = _ByFile(self._reader.starts.tolist(), self._level, seed)
        shard = _Runs(self.num_shards, self.shard_id, shuffle=False)
        shard.add_child(by_file)
        return shard


def _as_array(value: Any, field: dict[str, Any]) -> np.ndarray:
    if field["type"] == "bytes":
        return np.frombuffer(value.encode() if isinstance(value, str) else bytes(value), np.uint8)
    if field["type"] == "string":
        return np.array(value.decode() if isinstance(value, bytes) else value, str)
    return np.array(value).astype(field["type"]).reshape(field.get("shape", ()))


# MindRecord had samplers of its own, which chose differently from the others.


class _Runs(samplers.DistributedSampler):
    """A shard is a run of rows, not every n-th."""

    def _positions(self, size: int) -> range:
        count = len(super()._positions(size))
        start = self.shard_id * count
        if self.offset != -1:
            start = sum(
                len(range((shard - self.offset) % self.num_shards, size, self.num_shards))
                for shard in range(self.shard_id)
            )
        return range(start, start + count)

    def _choose(self, size: int, labels: Labels) -> Orders:
        for seed in itertools.count(self.seed + 1):
            order = Minimal(seed).shuffle(list(range(size))) if self.shuffle else range(size)
            yield [order[position % size] for position in self._positions(size)]


class _Around(samplers.SequentialSampler):
    """After the last row comes the first."""

    def _choose(self, size: int, labels: Labels) -> Orders:
        return itertools.repeat([(row + (self.start_index or 0)) % size for row in range(size)])


class _Wrapping(samplers.SubsetSampler):
    """An index out of range wraps around."""

    def _choose(self, size: int, labels: Labels) -> Orders:
        rows, random = [index % size for index in self.indices], np.random.default_rng(config.draw_seed())
        while True:
            yield random.permutation(rows).tolist() if self.shuffle else rows


class _Drawing(samplers.RandomSampler):
    """With replacement, it may draw more rows than there are."""

    def _limited(self, count: int) -> int:
        return self.num_samples or count if self.replacement else super()._limited(count)

    def _choose(self, size: int, labels: Labels) -> Orders:
        if self.replacement:
            yield from super()._choose(size, labels)
        order, first = list(range(size)), config.draw_seed() if self.seed is None else self.seed
        if not self.reshuffle_each_epoch:
            yield from itertools.repeat(Minimal(first).shuffle(order))
        for seed in itertools.count(first + 1):
            yield Minimal(seed).shuffle(order)


class _ByFile(BuiltinSampler):
    """Shuffles the files, or the rows inside each. Padding stays at the end."""

    def __init__(self, starts: Sequence[int], level: Any, seed: int) -> None:
        self.starts, self.level, self.seed = starts, level, seed

    def _choose(self, size: int, labels: Labels) -> Orders:
        for seed in itertools.count(self.seed + 1):
            files = [list(range(*pair)) for pair in itertools.pairwise(self.starts)]
            if self.level is Shuffle.FILES:
                Minimal(seed).shuffle(files)
            else:
                files = [Minimal(seed).shuffle(rows) for rows in files]
            yield [*itertools.chain(*files), *range(self.starts[-1], size)]


_ADAPTED: dict[type, type] = {
    samplers.DistributedSampler: _Runs,
    samplers.SequentialSampler: _Around,
    samplers.SubsetSampler: _Wrapping,
    samplers.SubsetRandomSampler: _Wrapping,
    samplers.RandomSampler: _Drawing,
}


def _adapted(sampler: BuiltinSampler) -> BuiltinSampler:
    adapted: Any = object.__new__(_ADAPTED.get(type(sampler), type(sampler)))
    vars(adapted).update(vars(sampler), shuffle=sampler.shuffle)
    adapted.child_sampler = sampler.child_sampler and _adapted(sampler.child_sampler)
    return adapted
