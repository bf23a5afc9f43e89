"""The two kinds of source: those that can fetch any row, and those that read files from start to end."""

from __future__ import annotations

import copy
import enum
import functools
import glob
import itertools
import math
import operator
import os
from collections.abc import Iterator, Sequence
from typing import Any

from ...core.checks import PositiveInt, checked
from ...core.random.engines import Twister, wide_words
from ...core.settings import differences
from ...formats.streams import BadFile
from .. import config
from ..base import Dataset
from ..files import as_on_linux
from ..rows import Row, listed
from ..running import Run
from ..samplers import (
    BuiltinSampler,
    RandomSampler,
    SampleCount,
    Sampler,
    SequentialSampler,
    SubsetSampler,
    select_sampler,
    within,
)
from ..shuffling import through_buffer
from .cache import DatasetCache

__all__ = ["MappableDataset", "Shuffle", "SourceDataset"]

Path = str | os.PathLike
_BUFFER_ROWS = 10000


class Shuffle(str, enum.Enum):
    """What to shuffle: everything, the order of the files, or the rows inside each file."""

    GLOBAL = "global"
    FILES = "files"
    INFILE = "infile"


class SourceDataset(Dataset):
    """A leaf of the pipeline."""

    column_names: Sequence[str] = ()

    @checked
    def __init__(
        self,
        num_parallel_workers: PositiveInt | None = None,
        num_samples: SampleCount | None = None,
        shuffle: bool | Shuffle | None = True,
        num_shards: PositiveInt | None = None,
        shard_id: int | None = None,
        cache: DatasetCache | None = None,
    ) -> None:
        if (num_shards is None) != (shard_id is None):
            raise RuntimeError("give both 'num_shards' and 'shard_id', or neither")
        super().__init__(None, num_parallel_workers, cache)
        self.num_samples, self.num_shards, self.shard_id = num_samples, num_shards or 1, shard_id or 0
        if not 0 <= self.shard_id < self.num_shards:
            raise ValueError(f"'shard_id' must be from 0 to {self.num_shards - 1}, but got {shard_id}")
        self.shuffle_level = Shuffle.GLOBAL if shuffle is None or shuffle is True else shuffle or None

    def get_col_names(self) -> list[str]:
        return list(self.column_names)


class MappableDataset(SourceDataset):
    """A source whose sampler picks the rows. A subclass defines `load`, which lists them, and `fetch`."""

    @checked
    def __init__(
        self,
        num_parallel_workers: int | None = None,
        sampler: Any = None,
        num_samples: int | None = None,
        shuffle: bool | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_parallel_workers, num_samples, shuffle, num_shards, shard_id, cache)
        self.sampler = select_sampler(num_samples, sampler, shuffle, num_shards, shard_id)

    def load(self) -> Any:
        """A sequence with an entry for each row."""
        raise NotImplementedError

    def fetch(self, entry: Any) -> Row:
        """The row for an entry. Several threads may call this at once."""
        return entry

    def labels(self, column: str) -> Sequence[Any]:
        """Each row's class. As in MindSpore, only a MindDataset lets the sampler name the `column`."""
        raise RuntimeError(f"{type(self).__name__} has no classes for a PKSampler to draw from")

    @functools.cached_property
    def entries(self) -> Any:
        try:
            return self.load()
        except MemoryError:
            raise BadFile(f"{self._place()} is too large for the memory that is left") from None

    def _place(self) -> Any:
        places = map(vars(self).get, ("annotation_file", "dataset_file", "dataset_dir"))
        return next(filter(None, places), "its source")

    def effective_sampler(self) -> BuiltinSampler:
        return self.sampler

    def count(self) -> int:
        return self.effective_sampler().count(len(self.entries), self.labels)

    def opened(self, run: Run) -> Any:
        if self.knows_size() and not len(self.entries):  # loaded before the copy, so that all iterators share them
            raise RuntimeError(f"{type(self).__name__} found no rows in {self._place()}; check its arguments")
        return super().opened(run)

    def start(self) -> None:
        self.orders = self.effective_sampler().orders(len(self.entries), self.labels)

    def rows(self) -> Iterator[Row]:
        chosen = (self.entries[index] for index in self.run.watched(within(next(self.orders), len(self.entries))))
        return self.run.spread(self.fetch, chosen, self.num_parallel_workers)

    @checked
    def add_sampler(self, new_sampler: BuiltinSampler) -> None:
        """Let another sampler choose among the present one's choices."""
        self._put_on_top(new_sampler, self.sampler)

    @checked
    def use_sampler(self, new_sampler: BuiltinSampler) -> None:
        """Replace the last sampler."""
        self._put_on_top(new_sampler, self.sampler.child_sampler)

    def _put_on_top(self, sampler: BuiltinSampler, child: BuiltinSampler | None) -> None:
        self.sampler, self.dataset_size = copy.copy(sampler), None
        self.sampler.add_child(child)

    def fix_order(self, seed: int) -> None:
        self.sampler = _fixed(self.sampler, seed)
        if self.knows_size() and _still_moves(self.sampler):
            self.sampler = SubsetSampler(next(self.effective_sampler().orders(len(self.entries), self.labels)))

    def _part(self, start: int, count: int, seed: int | None) -> Dataset:
        if not self.knows_size():
            return super()._part(start, count, seed)
        part = copy.copy(self)
        if seed is not None:
            part.add_sampler(_fixed(RandomSampler(), seed))
        part.add_sampler(SequentialSampler(start, count))
        part.add_sampler(SequentialSampler())  # the one that `use_sampler` would replace
        return part

    def is_shuffled(self) -> bool:
        return self.sampler.is_shuffled()

    def is_sharded(self) -> bool:
        return self.sampler.is_sharded()


def _fixed(sampler: BuiltinSampler, seed: int) -> BuiltinSampler:
    sampler = copy.copy(sampler)
    sampler.add_child(sampler.child_sampler and _fixed(sampler.child_sampler, seed))
    if isinstance(sampler, RandomSampler) and sampler.seed is None:
        sampler.seed, sampler.reshuffle_each_epoch = seed, False
    return sampler


def _still_moves(sampler: BuiltinSampler) -> bool:
    """Whether a sampler of ours in the chain shuffles, other than the one kind that `_fixed` holds still."""
    moves = sampler.shuffle and not isinstance(sampler, (RandomSampler, Sampler))
    return moves or bool(sampler.child_sampler and _still_moves(sampler.child_sampler))


class StreamedDataset(SourceDataset):
    """A source that reads each of its files in order. A subclass defines `records`, and `parse` if that costs time.

    A shard is a run of the files' rows; the last one goes on into the first file, so that all are equally long.
    """

    dataset_files: list[str]
    _fixed_seed: int | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._lengths: dict[str, int] = {}  # the iterators' copies share it, so a file is counted once
        self._cached: dict[DatasetCache, list[int]] = {}  # likewise, the rows' places in a cache

    def records(self, path: str) -> Iterator[Any]:
        raise NotImplementedError

    def parse(self, record: Any) -> Row:
        return record

    def count_records(self, path: str) -> int:
        return sum(1 for _ in self.records(path))

    def length(self, path: str) -> int:
        if path not in self._lengths:
            self._lengths[path] = self.count_records(path)
        return self._lengths[path]

    def _rows_in_a_shard(self) -> int:
        return math.ceil(sum(map(self.length, self.dataset_files)) / self.num_shards)

    def share(self, files: list[str]) -> list[tuple[str, int, int | None]]:
        """This shard's rows, as (file, start, stop)."""
        if self.num_shards == 1:
            return [(path, 0, None) for path in files]
        each = self._rows_in_a_shard()
        start, stop = self.shard_id * each, (self.shard_id + 1) * each
        runs: list[tuple[str, int, int | None]] = []
        for path in itertools.cycle(files):
            if stop <= 0:
                break
            if start < self.length(path):
                runs.append((path, max(start, 0), min(stop, self.length(path))))
            start, stop = start - self.length(path), stop - self.length(path)
        return runs

    def opened(self, run: Run) -> Any:
        return _Numbered(self).opened(run) if self.cache else super().opened(run)

    def count(self) -> int:
        if self.cache:
            return _Numbered(self).count()
        runs = self.share(self.dataset_files)
        size = sum((self.length(path) if stop is None else stop) - start for path, start, stop in runs)
        return min(size, self.num_samples or size)

    def fix_order(self, seed: int) -> None:
        self._fixed_seed = seed

    def start(self) -> None:
        self._seed, self._passes = config.draw_seed() if self._fixed_seed is None else self._fixed_seed, 0
        self._words, self._files = wide_words(self._seed), list(self.dataset_files)

    def rows(self) -> Iterator[Row]:
        if self._fixed_seed is not None:
            self.start()
        self._passes += 1
        files = self._files
        if self.shuffle_level in (Shuffle.GLOBAL, Shuffle.FILES):
            # Every shard must see the files in the same order.
            Twister(self._seed if self.num_shards == 1 else self._passes).shuffle(files)
        readers = (itertools.islice(self.records(path), start, stop) for path, start, stop in self.share(files))
        records = self.run.watched(_interleaved(readers, self.worker_count()))
        records = itertools.islice(records, self.num_samples or None)
        if self.shuffle_level in (Shuffle.GLOBAL, Shuffle.INFILE):
            records = through_buffer(records, self._buffer_size(), self._words)
        is_empty = True
        for record in records:
            is_empty = False
            yield self.parse(record)
        if is_empty and not self._rows_in_a_shard():
            raise BadFile(f"{type(self).__name__} found no rows in {', '.join(self.dataset_files[:3])}")

    def _buffer_size(self) -> int:
        """It follows from the rows that this shard has of an average file. The order under a seed depends on it."""
        four_files = 4 * (self._rows_in_a_shard() // len(self.dataset_files))
        if differences.FILE_SHUFFLE_IS_WIDE:
            return max(four_files, _BUFFER_ROWS)
        return min(four_files, _BUFFER_ROWS) or _BUFFER_ROWS

    def is_shuffled(self) -> bool:
        return self.shuffle_level is not None

    def is_sharded(self) -> bool:
        return self.num_shards > 1


class _Numbered(MappableDataset):
    """A streamed source under a cache. It is read once, whole and in order, and a sampler shuffles and shards it."""

    def __init__(self, source: StreamedDataset) -> None:
        shards, shard = (source.num_shards, source.shard_id) if source.is_sharded() else (None, None)
        super().__init__(1, None, source.num_samples, source.is_shuffled(), shards, shard, source.cache)
        self.source, self.column_names = source, source.get_col_names()
        if source._fixed_seed is not None:
            self.fix_order(source._fixed_seed)

    def load(self) -> list[int]:
        source = self.source
        if self.cache not in source._cached:
            records = _interleaved(map(source.records, source.dataset_files), source.worker_count())
            source._cached[self.cache] = [self.cache.put(source.parse(record)) for record in records]
        return source._cached[self.cache]

    def fetch(self, entry: int) -> Row:
        return self.cache.get(entry)


def _interleaved(readers: Iterator[Iterator[Any]], workers: int) -> Iterator[Any]:
    """MindSpore dealt the files out to its workers, and took a row from each worker in turn."""
    every = list(readers)
    hands = [itertools.chain(*every[worker::workers]) for worker in range(min(workers, len(every)))]
    turns = itertools.chain.from_iterable(itertools.zip_longest(*hands))
    return filter(functools.partial(operator.is_not, None), turns)


@checked
def matching_files(dataset_files: Path | Sequence[Path]) -> list[str]:
    """The files that these names or glob patterns stand for: sorted as they are spelled, and then made absolute."""
    files = []
    for pattern in map(os.fspath, listed(dataset_files) or [""]):
        candidates = [pattern] if os.path.isfile(pattern) else glob.glob(pattern, recursive=True)
        matches = list(filter(os.path.isfile, candidates))
        if not matches:
            hint = "; it is a folder, so name the files in it" if os.path.isdir(pattern) else ""
            raise ValueError(f"no file matches {pattern!r}{hint}")
        files += matches
    return [os.path.join(os.getcwd(), path) for path in sorted(files, key=as_on_linux)]
